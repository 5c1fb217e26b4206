"""Applies a theorem on a finite sum: chooses what is left out, and has the checker derive the rate."""

import math
from collections.abc import Collection
from dataclasses import replace
from fractions import Fraction
from functools import partial

from ratecert.certificates.axioms.finite_sums import THEOREMS
from ratecert.certificates.axioms.finite_sums.base import FiniteSum
from ratecert.certificates.claims.theorem import FiniteSumRate, theorem_summary
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import DOWN, UP, Weights, decimal_text, rate_text, rounded
from ratecert.certificates.methods.tunings import root
from ratecert.certificates.text.theorem import theorem_text
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.engines.base import Answer, Engine, Pending, objection
from ratecert.verify.questions import require_rate
from ratecert.verify.targets import Target, logarithm

DIGITS = 6
# A restart is made to shrink the bound by one of these factors. Near e, a given accuracy costs the fewest steps.
HALVING, CHEAPEST = Fraction(2), Fraction(272, 100)


def _over_n_to_two_thirds(n: Fraction) -> Fraction:
    """Return a short decimal x with x^3 n^2 <= 1."""
    guess = rounded(Fraction(math.exp(-2 * logarithm(n) / 3)), DIGITS)
    return guess if guess**3 * n**2 <= 1 else rounded(guess * Fraction(999999, 10**6), DIGITS, DOWN)


def _short(value: Fraction) -> Fraction:
    return value if value.denominator < 10**DIGITS else rounded(value, DIGITS, DOWN)


def _completed(rule: type[FiniteSum], given: Weights, target: Target | None) -> FiniteSum:
    """Return the theorem with its largest steps for those that are left out."""
    rule.require_given(given)
    p, mu, L, n = dict(given), given["mu"], given["L"], given["n"]
    if rule.name == "katyusha":
        p.setdefault("m", 2 * n)
        p.setdefault("tau", _short(min(root(p["m"] * mu / (3 * L)), Fraction(1, 2))))
        return rule(p)
    if rule.name == "svrg":
        gain = mu * p.setdefault("eta", _short(_over_n_to_two_thirds(n) / (2 * L)))
    else:
        tau2 = p.setdefault("tau2", _short(_over_n_to_two_thirds(n) / (4 * L)))
        gain = mu * p.setdefault("tau1", _short(mu**2 * tau2 / (36 * L**2))) / 2
    epochs = math.ceil((CHEAPEST if target else HALVING) / (gain * n))
    if target and target.iterations:
        restarts = max(1, round(target.iterations / (epochs * n)))
        epochs = max(target.iterations // (restarts * n), math.ceil(HALVING / (gain * n)))
    p.setdefault("Te", Fraction(epochs))
    return rule(p)


def _checked(theorem: FiniteSum, rate: Fraction | None, target: Target | None) -> FiniteSumRate | str:
    """Return a claim that has passed the checker, as it will be stored, or the reason why there is none."""
    if failures := theorem.failures():
        return f"outside the theorem: {'; '.join(failures)}"
    least = theorem.rate()
    if least >= 1:
        advice = ": raise Te" if "Te" in theorem.steps else ""
        return (
            f"the theorem gives the factor {decimal_text(least, UP)} for each {theorem.round}, which is no rate{advice}"
        )
    if least.denominator >= 10**DIGITS:
        least = 1 - rounded(1 - least, DIGITS, DOWN) if least > 0.5 else rounded(least, DIGITS, UP)
    if rate is not None and rate < theorem.rate():
        return f"the theorem gives only the rate {rate_text(least)}"
    claim = FiniteSumRate(theorem.name, theorem.class_name, theorem.parameters, least if rate is None else rate)
    if target:
        claim = replace(claim, forecast=target.forecast(claim.outlook, theorem.period))
        if claim.forecast is None:
            return "the accuracy would take more than 1e100 iterations"
    return objection(claim) or claim


def _answer(theorem: FiniteSum, rate: Fraction | None, target: Target | None, _: Progress) -> Answer:
    found = _checked(theorem, rate, target)
    if isinstance(found, str):
        wording = theorem_text(theorem)
        return Answer("theorem", theorem, theorem_summary(theorem), wording, engine="lemma", reason=found)
    return Answer.of(found, engine="lemma")


class TheoremEngine(Engine):
    def names(self, given: Collection[str]) -> tuple[str, ...]:
        return THEOREMS[self.method].names()

    def pose(self, given: Weights, rate: Fraction | None = None) -> Pending:
        rule, options = THEOREMS[self.method], self.options
        options.require_plain(f"the theorem on {rule.name} is", self.class_ or rule.class_name, rule.class_name)
        options.require_no_estimator()
        if options.lemma or options.schedule == "decaying":
            raise InputError(
                f"{rule.name} has a theorem of its own, for constant steps: leave out --lemma and --schedule"
            )
        target = options.target_by_gap(given)
        theorem = _completed(rule, given, target)
        return Pending(rule.class_name, theorem.parameters, partial(_answer, theorem, require_rate(rate), target))

    @staticmethod
    def listing() -> dict[str, dict[str, str]]:
        def line(rule: type[FiniteSum]) -> str:
            return f"{rule.summary} Steps: {' '.join(rule.steps)}. Constants: {' '.join(rule.constants)}. By a theorem"

        return {"methods": {name: line(rule) for name, rule in THEOREMS.items()}}
