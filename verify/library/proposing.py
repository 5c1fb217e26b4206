"""Reads off a theorem's proof the V and the multipliers of an ordinary rate, which the checker then judges afresh."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.certificates.claims.contraction import Contraction, Proof, Requirement, requirements
from ratecert.certificates.claims.theorems.conjectures import Potential
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.settings.setting import Setting
from ratecert.verify.library.applying import Applicable
from ratecert.verify.library.locating import Place, concrete


def _place(theorem: Applicable, parameters: Weights) -> Place:
    if (place := theorem.place(parameters)).proof is None:
        raise InputError("at these values a root in the theorem is irrational: choose them so that it is a fraction")
    return place


def contraction_at(
    theorem: Applicable, parameters: Weights, rate: Fraction | None = None, potential: Potential | None = None
) -> Contraction:
    """Return what the theorem gives at its own rate or a larger one, with V scaled to be at least the metric."""
    point, own = theorem.point(parameters), theorem.gap(parameters)
    potential = potential or _place(theorem, parameters).proof.potential
    share, gap = theorem.value(potential.share, point), own if rate is None else 1 - rate
    weights = {name: x for name, formula in potential.weights.items() if (x := theorem.value(formula, point) / share)}
    return Contraction(weights, 1 - gap, theorem.floor(parameters) * own / (gap * share), potential.lookahead)


def lemma_contraction(lemma: Applicable, parameters: Weights, rate: Fraction | None = None) -> Contraction:
    """A lemma states its V, so its proof need not be read."""
    return contraction_at(lemma, parameters, rate, Potential(lemma.conjecture.lyapunov or {}))


def with_signs(owed: Requirement, contraction: Contraction, multipliers: Weights) -> Weights:
    """Let the facts that a function value is not negative take up what is left of it."""
    found = defaultdict(Fraction, multipliers)
    for value, spare in owed.remainder(contraction, multipliers).values.items():
        signs = [name for name, fact in owed.facts.items() if fact.values.keys() == {value} and fact.values[value] > 0]
        if value != "1" and signs:
            name = min(signs, key=lambda name: len(owed.facts[name].products))
            found[name] += spare / owed.facts[name].values[value]
    return {name: weight for name, weight in found.items() if weight}


def _weights(theorem: Applicable, parameters: Weights, demand: str, owed: Requirement) -> dict[str, Fraction]:
    """A sharper inequality stands in for the descent lemma, and one with constants by blocks for the joint one."""
    place, point, found = _place(theorem, parameters), theorem.point(parameters), defaultdict[str, Fraction](Fraction)
    if (identity := place.proof.identities.get(demand)) is None:
        return found
    unit = concrete(identity.scale, place.variables) * theorem.value(place.proof.potential.share, point)
    for name, weight in identity.weights.items():
        ratio = point["mu"] / Blocks.read(parameters).mu_y if name.startswith("tracking") and "mu" in point else 1
        sharp = name if name in owed.facts else name.partition("-")[2]
        found[sharp] += ratio * concrete(weight, place.variables) / unit
    return found


def decrease_at(theorem: Applicable, parameters: Weights, owed: Requirement, contraction: Contraction) -> Weights:
    """A rate above the theorem's leaves a multiple of V over, which is at least the metric and so not negative."""
    found, spare = _weights(theorem, parameters, "decrease", owed), contraction.rate - 1 + theorem.gap(parameters)
    for name, weight in _weights(theorem, parameters, "domination", owed).items() if spare else ():
        found[name] += spare * weight
    return with_signs(owed, contraction, found)


def others_at(
    theorem: Applicable, parameters: Weights, owed: Mapping[str, Requirement], contraction: Contraction
) -> dict[str, Weights]:
    """Return the multipliers of the requirements besides the step's."""
    return {
        name: with_signs(each, contraction, _weights(theorem, parameters, name, each))
        for name, each in owed.items()
        if name != "decrease"
    }


def proposed(
    theorem: Applicable, setting: Setting, parameters: Weights, rate: Fraction | None, *, start: bool = False
) -> Proof:
    """With `start`, V is taken to be at most the initial quantity, as a lemma's is."""
    contraction = replace(contraction_at(theorem, parameters, rate), start=Fraction(1) if start else None)
    owed = requirements(setting, contraction.lookahead, start=start)
    decrease = decrease_at(theorem, parameters, owed["decrease"], contraction)
    return contraction, {"decrease": decrease, **others_at(theorem, parameters, owed, contraction)}
