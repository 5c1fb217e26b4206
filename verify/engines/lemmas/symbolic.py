"""Proves the lemmas for all parameters: SymPy reduces each to signs of rational functions, which z3 proves."""

from collections.abc import Iterator
from typing import NamedTuple

import sympy

from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.engines.lemmas import gd
from ratecert.verify.engines.lemmas.agda import Lemma, Multipliers, Parameters, by_young, k1, k2, noise
from ratecert.verify.engines.lemmas.base import ConcreteLemma, Number
from ratecert.verify.engines.lemmas.concrete import AgdaLemma
from ratecert.verify.engines.lemmas.smt import why_unproved


class Sign(NamedTuple):
    """A sign says that `claim` is nonnegative for all positive parameters at which every `given` is."""

    name: str
    claim: Number
    given: list[Number]


def _one_step(
    name: str, p: Parameters, m: Multipliers, weight: Number, bound: tuple[Number, ...]
) -> Iterator[tuple[str, Number]]:
    """Yield what must be nonnegative for E[a' + weight b'] <= bound . (a, b, s2) to follow from the six facts.

    hh, hu and uu are the inner products of h and u, `between` is b at (x', y), and vv is |grad_y f|^2 there.
    """
    quantities = sympy.symbols("a b s2 a_next b_next between vv hh hu uu")
    a, b, s2, a_next, b_next, between, vv, hh, hu, uu = quantities
    facts = Multipliers(
        descent_g=a - a_next - p.tau1 * hu + p.L_g * p.tau1**2 / 2 * (uu + s2),
        descent_x=(a_next - between) - (a - b) + p.tau1 * uu + p.L * p.tau1**2 / 2 * (uu + s2),
        ascent_y=between - b_next - p.tau2 * vv + p.L * p.tau2**2 / 2 * (vv + s2),
        pl_y=vv - 2 * p.mu * between,
        pl_g=hh - 2 * p.mu * a,
        tracking=2 * p.L**2 / p.mu * b - (hh - 2 * hu + uu),
    )
    goal = bound[0] * a + bound[1] * b + bound[2] * s2 - (a_next + weight * b_next)
    remainder = goal - sum(multiplier * fact for multiplier, fact in zip(m, facts, strict=True))
    # The remainder is homogeneous and linear in the quantities, and each but hu is nonnegative.
    left = {quantity: remainder.diff(quantity) for quantity in quantities}
    for fact, multiplier in m._asdict().items():
        yield f"{name}: the multiplier of {fact}", multiplier
    for quantity in quantities:
        if quantity != hu:
            yield f"{name}: what is left on {quantity}", left[quantity]
    yield f"{name}: the determinant of what is left in h and u", 4 * left[hh] * left[uu] - left[hu] ** 2


def _key_hypotheses(p: Parameters, weight: Number) -> dict[str, Number]:
    return {
        "mu <= L": p.L - p.mu,
        "tau1 <= 1/L_g": 1 / p.L_g - p.tau1,
        "tau2 <= 1/L": 1 / p.L - p.tau2,
        "lambda q (3 + 2 tau1 L) <= 1": 1 - weight * p.q * (3 + 2 * p.tau1 * p.L),
    }


def signs(lemma: Lemma) -> Iterator[Sign]:
    """Yield the signs that together give the lemma."""
    p = Parameters(*sympy.symbols("mu L tau1 tau2", positive=True))
    coupling = [p.L - p.mu, *(limit - getattr(p, step) for step, _, limit in lemma.hypotheses(p))]
    rate, weight = 1 - lemma.gap(p), lemma.weight
    yield Sign("the rate is not negative", rate, coupling)
    # The reciprocal is taken, since a weight of 0 must not pass either.
    yield Sign("the weight is positive", 1 / weight, coupling)
    if lemma.multipliers is not by_young:
        bound = rate, rate * weight, noise(p, weight)
        for name, claim in _one_step("one step", p, lemma.multipliers(p, weight), weight, bound):
            yield Sign(name, claim, coupling)
        return
    free = sympy.Symbol("lambda", positive=True)
    bound = k1(p, free), k2(p, free) * free, noise(p, free)
    for name, claim in _one_step("key inequality", p, by_young(p, free), free, bound):
        yield Sign(name, claim, list(_key_hypotheses(p, free).values()))
    for name, claim in _key_hypotheses(p, weight).items():
        yield Sign(f"the coupling gives {name}", claim, coupling)
    yield Sign("k1 <= rate", rate - k1(p, weight), coupling)
    yield Sign("k2 <= rate", rate - k2(p, weight), coupling)


def _gd_signs() -> Iterator[Sign]:
    """Yield the signs that give the lemma on gradient descent. `gap` is f(x) - f*, and gg is |grad f(x)|^2."""
    mu, L, tau, growth, s2, gap, gap_next, gg = sympy.symbols("mu L tau growth s2 gap gap_next gg", positive=True)
    given, rate, weight = [L - mu, 2 / L - tau], 1 - gd.gap(mu, L, tau, growth), gd.pl_weight(L, tau)
    descent, pl = gap - gap_next - tau * gg + L * tau**2 / 2 * (gg + s2 + growth * gap), gg - 2 * mu * gap
    remainder = rate * gap + gd.noise_weight(L, tau) * s2 - gap_next - descent - weight * pl
    yield Sign("the rate is not negative", rate, given)
    yield Sign("the multiplier of pl", weight, given)
    for quantity in gap, gap_next, gg, s2:
        yield Sign(f"what is left on {quantity}", remainder.diff(quantity), given)


def judge_signs(lemma: ConcreteLemma, progress: Progress) -> dict[str, str | None]:
    """Map each sign's name to the reason why z3 did not prove it, or to None if it did."""
    owed, reasons = list(signs(lemma.lemma) if isinstance(lemma, AgdaLemma) else _gd_signs()), {}
    for done, sign in enumerate(owed):
        progress("proving signs", done, len(owed))
        reasons[sign.name] = why_unproved(sign.claim, sign.given)
    return reasons
