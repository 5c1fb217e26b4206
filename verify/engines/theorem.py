"""Applies a listed theorem: chooses what is left out, and has the checker test the hypotheses."""

import math
from dataclasses import replace
from fractions import Fraction

from ratecert.certificates.axioms.cited import Citation
from ratecert.certificates.axioms.cited.base import FiniteSum
from ratecert.certificates.checker import verify_as_stored
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.rationals import DOWN, UP, decimal_text, rate_text, rounded
from ratecert.certificates.methods.tunings import root
from ratecert.certificates.settings.setting import Weights
from ratecert.verify.targets import Target, logarithm

DIGITS = 6
# The factor by which a restart is made to shrink the bound. Near e, a given accuracy costs the fewest steps.
HALVING, CHEAPEST = Fraction(2), Fraction(272, 100)


def _over_n_to_two_thirds(n: Fraction) -> Fraction:
    """A short decimal x with x^3 n^2 <= 1."""
    guess = rounded(Fraction(math.exp(-2 * logarithm(n) / 3)), DIGITS)
    return guess if guess**3 * n**2 <= 1 else rounded(guess * Fraction(999999, 10**6), DIGITS, DOWN)


def _short(value: Fraction) -> Fraction:
    return value if value.denominator < 10**DIGITS else rounded(value, DIGITS, DOWN)


def completed(rule: type[FiniteSum], given: Weights, target: Target | None) -> FiniteSum:
    """With the theorem's largest steps."""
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


def answer(theorem: FiniteSum, rate: Fraction | None, target: Target | None) -> Citation | str:
    """A citation that has passed the checker, as it will be stored; or the reason why there is none."""
    if failures := theorem.failures():
        return f"outside the theorem: {'; '.join(failures)}"
    least = theorem.rate()
    if least >= 1:
        advice = ": raise Te" * ("Te" in theorem.steps)
        return (
            f"the theorem gives the factor {decimal_text(least, UP)} for each {theorem.round}, which is no rate{advice}"
        )
    if least.denominator >= 10**DIGITS:
        least = 1 - rounded(1 - least, DIGITS, DOWN) if least > 0.5 else rounded(least, DIGITS, UP)
    if rate is not None and rate < theorem.rate():
        return f"the theorem gives only the rate {rate_text(least)}"
    citation = Citation(theorem.name, theorem.class_name, theorem.parameters, least if rate is None else rate)
    if target:
        citation = replace(citation, forecast=target.forecast(citation.outlook, theorem.period))
        if citation.forecast is None:
            return "the accuracy would take more than 1e100 iterations"
    try:
        verify_as_stored(citation)
    except (Rejected, InputError) as error:
        return f"the checker turned down what was proposed: {error}"
    return citation
