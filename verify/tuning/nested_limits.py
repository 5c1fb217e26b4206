"""Finds the largest steps that the theorem's conditions allow, and which condition limits each step."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from ratecert.certificates.axioms.nested.constants import Constants, constants_of, inner_factor, loop_of, root_above
from ratecert.certificates.axioms.nested.facts import theorem_of
from ratecert.certificates.axioms.nested.setting import Nesting
from ratecert.certificates.axioms.nested.theorem import CONDITIONS, Theorem
from ratecert.certificates.format.rationals import DOWN, UP, decimal_text, rounded


def best_beta(c: Constants) -> Fraction:
    """Return the beta past which the inner step contracts less, and adds more noise."""
    return min(2 / (c.mu + c.l_g), c.mu / (c.mu**2 + c.w1))


def largest_alphas(theorem: Theorem, room: Any, root: Callable[[Any], Any]) -> dict[str, Any]:
    """Return each condition's largest alpha, in fractions or floats. `room` is 1/p^T - 1, or None if p = 0."""
    found = {"C2": 1 / (4 * theorem.Q)}
    if room is not None:
        found["C3"] = 2 * room / (theorem.linear + root(theorem.linear**2 + 4 * theorem.quadratic * room))
    return found


def _edge_of_theta(theorem: Theorem, inside: Fraction, outside: Fraction) -> Fraction:
    for _ in range(20):
        middle = rounded(root_above(inside * outside), 8)
        inside, outside = (middle, outside) if theorem.lost(middle) < 1 else (inside, middle)
    return inside


def limits(nesting: Nesting) -> dict[str, dict[str, Any]]:
    """Return for alpha and beta, with all else fixed, the `condition` that each meets first and its `largest` value."""
    c, alpha, beta = constants_of(nesting), nesting["alpha"], nesting["beta"]
    found = {"beta": ("C1", 2 / (c.mu + c.l_g))}
    if inner_factor(c, beta) < 1:
        theorem, shrink = theorem_of(nesting), loop_of(c, beta, int(nesting["T"])).shrink
        alphas = largest_alphas(theorem, max(1 / shrink - 1, Fraction(0)) if shrink else None, root_above)
        name, most = min(alphas.items(), key=lambda pair: pair[1])
        if 0 < alpha < most and theorem.lost(alpha) < 1 <= theorem.lost(most):
            name, most = "C4", _edge_of_theta(theorem, alpha, most)
        found = {"alpha": (name, most), **found}
    if c.w1 and (edge := 2 * c.mu / (c.mu**2 + c.w1)) < found["beta"][1]:
        found["beta"] = "C3", edge
    return {
        step: {"condition": name, "text": CONDITIONS[name], "largest": rounded(most, 6, DOWN)}
        for step, (name, most) in found.items()
    }


def limits_text(nesting: Nesting, found: dict[str, dict[str, Any]]) -> str:
    def line(step: str, limit: dict[str, Any]) -> str:
        most, named = limit["largest"], f"({limit['condition']}) {limit['text']}"
        share = f", and {step} is {decimal_text(nesting[step] / most, digits=3)} times that" if most else ""
        return f"  {named} allows {step} up to {decimal_text(most, DOWN)}{share}."

    return "\n".join(["Limits in the theorem:", *(line(step, limit) for step, limit in found.items())])


def failures_text(nesting: Nesting) -> str | None:
    c = constants_of(nesting)
    if (p := inner_factor(c, nesting["beta"])) >= 1:
        first = f"(C1) {CONDITIONS['C1']} fails, and " if nesting["beta"] * (c.mu + c.l_g) > 2 else ""
        return f"{first}(C3) {CONDITIONS['C3']} fails: the inner step has the factor p = {decimal_text(p, UP)}"
    theorem, alpha = theorem_of(nesting), nesting["alpha"]
    sides = {name: condition.left for name, condition in theorem.conditions(alpha).items()}
    sides |= {"C1": 2 * sides["C1"], "C4": 1 - sides["C4"]}
    failed = (
        f"({name}) {CONDITIONS[name]} fails, with {decimal_text(sides[name], DOWN if name == 'C4' else UP)} on the left"
        for name in theorem.failures(alpha)
    )
    return "; ".join(failed) or None
