"""Finds a rate, a floor or a bound that was left out: guesses its form from points, and proves its best constant."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import sympy

from ratecert.certificates.axioms.classes import FINITE
from ratecert.certificates.axioms.noise import VARIANCES
from ratecert.certificates.axioms.quantities import size_name
from ratecert.certificates.claims.theorems.conjectures import Conjecture
from ratecert.certificates.claims.theorems.geometric import has_powers
from ratecert.certificates.claims.theorems.rates import RateConjecture
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.sorts import POW, SCALAR
from ratecert.certificates.core.terms import Term, build, minus, named, number
from ratecert.certificates.format.notation import plain
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.methods.base import COUNTERS
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.text.settings import assigned
from ratecert.certificates.witnesses.surds import nearly
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.hints import hints
from ratecert.verify.theorems.constants import ConstantSearch
from ratecert.verify.theorems.deciding import Decision, proved
from ratecert.verify.theorems.estimates import Estimates, unit
from ratecert.verify.theorems.forms import Samples, factors_for, forms, largest_of
from ratecert.verify.theorems.points import FAR, NEAR, Region
from ratecert.verify.theorems.proving import Prover
from ratecert.verify.theorems.quadratics import quadratic_rates
from ratecert.verify.theorems.spelling import expression, spelt

# A found constant is within about this share of the best that its form allows.
CLOSENESS = Fraction(1, 12)
HORIZONS, FASTEST = (2, 3, 4, 6, 9, 12, 16), 3
SHORT = (1, 2, 4)
NEGLIGIBLE = 1e-9
STARTS = (Fraction(1, 10**4), Fraction(1, 4), Fraction(2))


def _with(conjecture: Conjecture, **formulas: Term) -> Conjecture:
    return replace(conjecture, formulas={**conjecture.formulas, **formulas})


def _of_form(conjecture: Conjecture, name: str, form: Any, fall: Term | None, constant: Fraction) -> Conjecture:
    formula = spelt(sympy.Rational(constant) * form)
    if fall is not None:
        formula = fall if formula == number(1) else build("*", formula, fall)
    return _with(conjecture, **{name: minus(number(1), formula) if name == "rate" else formula})


def _power(rate: Term) -> Term:
    """Write rate^N, with the square of a rate in the exponent."""
    horizon = named("N", SCALAR)
    constant, factors = sympy.factor(expression(rate)).as_coeff_mul()
    if constant == 1 and all(factor.as_base_exp()[1] % 2 == 0 for factor in factors):
        root = sympy.Mul(*(base ** (power // 2) for base, power in (factor.as_base_exp() for factor in factors)))
        return build(POW, spelt(root), build("*", number(2), horizon))
    return build(POW, rate, horizon)


def _is_steady(conjecture: Any) -> bool:
    """Say whether a bound is about the last iterate of one step that is repeated, as a rate is."""
    return bool(conjecture.over == "last" and conjecture.family.symbols.isdisjoint(COUNTERS))


def _waiting(conjecture: Conjecture) -> list[Any]:
    """Guess rates on a finite sum, where the steps that descent takes add to those that renew a table or a snapshot."""
    known = {name: expression(formula) for name, formula in conjecture.family.parameters.items()}
    if not (conjecture.family.class_name.startswith(FINITE) and {"mu", "tau"} <= known.keys()):
        return []
    return [1 - 1 / (1 / (known["mu"] * known["tau"]) + (1 / known["p"] if "p" in known else known["n"]))]


def _without_variances(conjecture: Conjecture) -> Conjecture:
    """Put 0 for each constant variance, and drop what is said of those."""
    family, quiet = conjecture.family, dict.fromkeys(conjecture.family.parameters.keys() & VARIANCES, number(0))
    if any(not formula.symbols.isdisjoint(quiet) for name, formula in family.defined.items() if name not in quiet):
        raise InputError("the steps depend on the variance, so state the rate or the bound")
    given = [each for each in family.given if each.symbols.isdisjoint(quiet)]
    family = replace(family, parameters={**family.parameters, **quiet}, given=given)
    return _with(replace(conjecture, family=family), floor=number(0))


class Guesser:
    def __init__(self, progress: Progress, keep: Callable[[Decision], None], estimates: Estimates) -> None:
        self._progress, self._keep, self.estimates = progress, keep, estimates
        # A theorem is worth keeping only once it has all its formulas.
        self._is_final = True

    def _kept(self, decision: Decision) -> None:
        if self._is_final:
            self._keep(replace(decision, value=None))

    def _best(self, conjecture: Conjecture, name: str, candidates: Iterable[Any], fall: Term | None = None) -> Decision:
        """Prove the first form that can be proved, times any geometric `fall`, with its best constant."""
        reasons = []
        for form in candidates:
            stated, direction = partial(_of_form, conjecture, name, form, fall), 1 if name == "rate" else -1
            search = ConstantSearch(stated, direction, self.estimates, self._progress, self._kept)
            limit = search.limit()
            found = search.best(limit if limit is None or limit > 0 else None, CLOSENESS)
            if not isinstance(found, str):
                return replace(found, value=None)
            reasons.append(f"points suggest a {'gap' if name == 'rate' else name} like {plain(spelt(form))}; {found}")
        return Decision(conjecture, reason=reasons[0])

    def _rate(self, conjecture: Conjecture) -> Decision:
        region = Region(conjecture)
        points = region.points((*NEAR, FAR[1], FAR[2]), corners=len(region.pieces[0].variables) < 4)
        samples = [(point, float(self.estimates.gap(conjecture.setting(point)))) for point in points]
        if stuck := [point for point, gap in samples if not gap]:
            return Decision(conjecture, reason=f"at {assigned(stuck[0])} the SDP finds no rate")
        rates = [] if region.pieces[0].fault else quadratic_rates(conjecture.family, region.pieces[0])
        if tight := largest_of(rates, samples):
            found = proved(Region(_with(conjecture, rate=tight)), Prover(self._progress))
            if found.claim:
                return found
        return self._best(conjecture, "rate", forms(factors_for(conjecture, [*rates, *_waiting(conjecture)]), samples))

    def _measures(self, conjecture: Any, horizons: Iterable[int]) -> Iterator[tuple[Weights, Setting]]:
        region = Region(_with(conjecture, bound=number(1), floor=number(1)))
        for point in *region.points((), [*horizons]), *region.points((*NEAR, FAR[1]), (4, 9)):
            setting = conjecture.setting(point)
            if not setting.function_class.homogeneous:
                raise InputError(f"on {setting.class_name} a bound trades off against a floor: give both formulas")
            yield point, setting

    def _excess(self, conjecture: Any, point: Weights, setting: Setting) -> float:
        """Estimate how far the measure passes the bound, from starts around the size that the noise can add."""
        power, bound = setting.quantity(conjecture.initial).curvature_power - 2, nearly(conjecture.at("bound", point))
        variance = max(each.constant for each in setting.noise.values())
        noise = point["N"] * variance * hints(setting).curvatures["x"] ** power

        def at(size: Fraction) -> float:
            sized = replace(setting, parameters={**setting.parameters, size_name(conjecture.initial): size})
            return (self.estimates.measure(conjecture, sized, int(point["N"])) - float(bound)) * float(size)

        return max(at(noise * share) for share in STARTS)

    def _reachable(self, conjecture: Conjecture, point: Weights, setting: Setting) -> float:
        """Estimate the bound. A fall that is faster than a power of N is left out of the fit."""
        first = self.estimates.measure(conjecture, conjecture.setting({**point, "N": Fraction(1)}), 1)
        return max(self.estimates.measure(conjecture, setting, int(point["N"])), first / int(point["N"]) ** FASTEST)

    def _geometric(self, conjecture: Any) -> Decision | None:
        """Where the method has a linear rate, the bound is a power of that times a factor without N."""
        if not _is_steady(conjecture):
            return None
        linear = RateConjecture(_without_variances(conjecture).family, {"floor": number(0)})
        example = next(iter(Region(linear).points(NEAR)), None)
        linear = replace(linear, is_governed=example is not None and linear.setting(example).is_governed)
        aside = Guesser(self._progress, lambda _: None, self.estimates)._rate(linear)
        if not aside.claim:
            return None

        def factor(point: Weights) -> float:
            """Where a method is fast the factor nears 0, and following that would only make the formula long."""
            rate, setting = float(aside.conjecture.at("rate", point)), linear.setting(point)
            ratios = (self.estimates.measure(conjecture, setting, n) / rate**n for n in SHORT if rate)
            return max([unit(setting, conjecture.metric, conjecture.initial), *ratios])

        samples = [(point, factor(point)) for point in Region(aside.conjecture).points((*NEAR, FAR[1]))]
        if not (samples := [sample for sample in samples if sample[1] < math.inf]):
            return None
        fall = _power(aside.conjecture.formulas["rate"])
        return self._best(conjecture, "bound", forms(factors_for(aside.conjecture), samples), fall)

    def _bound(self, conjecture: Conjecture) -> Decision:
        if (found := self._geometric(conjecture)) and found.claim:
            return found
        places = self._measures(conjecture, HORIZONS)
        samples = [(point, self._reachable(conjecture, point, each)) for point, each in places]
        if stuck := [point for point, bound in samples if bound == math.inf]:
            return Decision(conjecture, reason=f"at {assigned(stuck[0])} the SDP finds no bound")
        least = NEGLIGIBLE * samples[0][1]
        if not (samples := [sample for sample in samples if sample[1] > least]):
            return proved(Region(_with(conjecture, bound=number(0))), Prover(self._progress))
        return self._best(conjecture, "bound", forms(factors_for(conjecture), samples))

    def _settled(self, linear: Conjecture, metric: str | None) -> tuple[list[Any], Samples]:
        """Return the factors for the floor of a rate, and its values in the units of the metric."""

        def floor(point: Weights) -> float:
            setting = linear.setting(point)
            own = setting.metric_name
            return unit(setting, metric or own, own) * self.estimates.floor(setting, nearly(linear.at("rate", point)))

        points = Region(_with(linear, floor=number(0))).points((*NEAR, FAR[1]))
        return factors_for(linear, [expression(linear.evaluable["rate"])]), [(point, floor(point)) for point in points]

    def _floor(self, conjecture: Any) -> Decision:
        if conjecture.is_rate:
            factors, samples = self._settled(conjecture, None)
        elif _is_steady(conjecture) and has_powers(conjecture.formulas["bound"]):
            linear = RateConjecture(conjecture.family, {"rate": conjecture.evaluable["ratio"]})
            factors, samples = self._settled(linear, conjecture.metric)
        else:
            places = (place for place in self._measures(conjecture, HORIZONS[::2]) if place[1].has_floor)
            factors, samples = factors_for(conjecture), [(p, self._excess(conjecture, p, each)) for p, each in places]
        if not (samples := [sample for sample in samples if 0 < sample[1] < math.inf]):
            return proved(Region(_with(conjecture, floor=number(0))), Prover(self._progress))
        return self._best(conjecture, "floor", forms(factors, samples))

    def completed(self, conjecture: Conjecture) -> Decision:
        """Find the rate or the bound without the constant part of the noise, and then the floor that this adds."""
        name, find = ("rate", self._rate) if conjecture.is_rate else ("bound", self._bound)
        if name not in conjecture.formulas:
            self._is_final = "floor" in conjecture.formulas
            found = find(conjecture if self._is_final else _without_variances(conjecture))
            if self._is_final or not found.claim:
                return found if found.claim else replace(found, conjecture=conjecture)
            conjecture, self._is_final = _with(conjecture, **{name: found.conjecture.formulas[name]}), True
        return self._floor(conjecture)
