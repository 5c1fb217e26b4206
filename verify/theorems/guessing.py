"""Guesses the form of a rate, a floor or a bound from estimates at points, and proves it with the best constant."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

import sympy

from ratecert.certificates.axioms.noise import NOISE_BLOCKS
from ratecert.certificates.axioms.quantities import SIZES
from ratecert.certificates.claims.theorems.conjectures import Conjecture, exactly
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.terms import Term, joined, minus, number
from ratecert.certificates.format.notation import plain
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.text.settings import assigned
from ratecert.certificates.witnesses.surds import nearly
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.targets import logarithm
from ratecert.verify.theorems.constants import ConstantSearch
from ratecert.verify.theorems.deciding import Decision, proved
from ratecert.verify.theorems.estimates import Estimates
from ratecert.verify.theorems.fitting import powers_for
from ratecert.verify.theorems.points import FAR, NEAR, Region
from ratecert.verify.theorems.proving import MAX_DEGREE, Prover
from ratecert.verify.theorems.quadratics import quadratic_rates
from ratecert.verify.theorems.spelling import expression, spelt

# A found constant is within about this share of the best that its form allows.
CLOSENESS = Fraction(1, 12)
HORIZONS, TIGHT = (2, 3, 4, 6, 9, 12, 16), 2e-3
VARIANCES = ("sigma2", *NOISE_BLOCKS["sigma2"])
_N = sympy.Symbol("N")
Samples = Sequence[tuple[Weights, float]]


def _with(conjecture: Conjecture, **formulas: Term) -> Conjecture:
    return replace(conjecture, formulas={**conjecture.formulas, **formulas})


def _without_variances(conjecture: Conjecture) -> Conjecture:
    """Put 0 for each constant variance, and drop what is said of those."""
    family, quiet = conjecture.family, dict.fromkeys(conjecture.family.parameters.keys() & VARIANCES, number(0))
    if any(not formula.symbols.isdisjoint(quiet) for name, formula in family.defined.items() if name not in quiet):
        raise InputError("the steps depend on the variance, so state the rate or the bound")
    given = [each for each in family.given if each.symbols.isdisjoint(quiet)]
    return _with(
        replace(conjecture, family=replace(family, parameters={**family.parameters, **quiet}, given=given)),
        floor=number(0),
    )


class Guesser:
    def __init__(self, progress: Progress, keep: Callable[[Decision], None]) -> None:
        self._progress, self._keep, self.estimates = progress, keep, Estimates(progress)

    def _features(self, conjecture: Conjecture, rates: Sequence[Any]) -> list[Any]:
        """List the factors that a formula may have: the names, and those of the hypotheses, the steps and the rates."""
        family = conjecture.family
        slacks = [minus(*each.args) for each in conjecture.hypotheses if each.op in ("<", ">")]
        formulas = [*slacks, *(x for x in family.parameters.values() if "k" not in x.symbols)]
        roots = [part for formula in formulas for part in formula.walk() if part.op == "sqrt"]
        variances = sum(expression(x) for name, x in family.parameters.items() if name in VARIANCES)
        wholes = [*map(expression, [*formulas, *roots]), *(1 - rate for rate in rates), sympy.sympify(variances)]
        factors = (
            f
            for whole in wholes
            for side in sympy.fraction(sympy.together(whole))
            for f, _ in sympy.factor_list(side)[1]
        )
        sides = (each.args for each in conjecture.hypotheses if each.op == "<=")
        ordered = [(expression(b), expression(a)) for a, b in sides if a.op == b.op == "name"]
        shifted = [] if conjecture.is_rate else [_N + 1, _N + 2, _N + 3, 2 * _N + 1, _N + 5]
        sums = (a + weight * b for a, b in ordered for weight in (1, 2, 4))
        return list(dict.fromkeys([*map(sympy.Symbol, conjecture.names), *factors, *shifted, *sums]))

    def _forms(self, features: Sequence[Any], samples: Samples) -> Iterator[Any]:
        """Yield the product that fits best and then, for a bound, those that fall more slowly with N."""
        usable = {}
        for feature in features:
            with suppress(Rejected):
                values = [nearly(exactly(spelt(feature), point)) for point, _ in samples]
                if min(values) > 0 or max(values) < 0:
                    usable[feature if values[0] > 0 else -feature] = [logarithm(abs(value)) for value in values]
        logs, targets = list(zip(*usable.values(), strict=True)), [math.log(value) for _, value in samples]
        prices = [0.25 if feature.is_Symbol else 1 for feature in usable]
        orders = [0.5 if "sqrt(N" in str(f) else float(sympy.degree(f, _N)) for f in usable]
        order: float | None = None
        while order is None or order < 0:
            if (fit := powers_for(logs, targets, prices, orders, order if order is None else order + 1)) is None:
                return
            order = sum(power * each for power, each in zip(fit[0], orders, strict=True))
            if order >= -MAX_DEGREE:
                yield math.prod(
                    (feature**power for feature, power in zip(usable, fit[0], strict=True)), start=sympy.Integer(1)
                )

    def _best(self, conjecture: Conjecture, name: str, forms: Iterator[Any], *, is_final: bool) -> Decision:
        reason = "no short formula fits the values at points"
        for form in forms:

            def stated(constant: Fraction, form: Any = form) -> Conjecture:
                formula = spelt(sympy.Rational(constant) * form)
                return _with(conjecture, **{name: minus(number(1), formula) if name == "rate" else formula})

            def keep(decision: Decision) -> None:
                self._keep(replace(decision, value=None)) if is_final else None

            search = ConstantSearch(stated, 1 if name == "rate" else -1, self.estimates, self._progress, keep)
            limit = search.limit()
            found = search.best(limit if limit is None or limit > 0 else None, CLOSENESS)
            if not isinstance(found, str):
                return replace(found, value=None)
            reason = (
                f"the points suggest a {'gap' if name == 'rate' else name} of the order {plain(spelt(form))}; {found}"
            )
        return Decision(conjecture, reason=reason)

    def _tight(self, rates: Sequence[Any], samples: Samples) -> Term | None:
        """Return the largest of a few rates on quadratics, if that is the best rate at every point."""
        matches = {}
        for rate in map(spelt, rates):
            with suppress(Rejected):
                gaps = [1 - nearly(exactly(rate, point)) for point, _ in samples]
                matches[rate] = {i for i, (_, best) in enumerate(samples) if abs(gaps[i] - best) <= TIGHT * best}
        chosen, left = [], set(range(len(samples)))
        while (
            left
            and (rate := max(matches, key=lambda each: len(matches[each] & left), default=None))
            and matches[rate] & left
        ):
            chosen, left = [*chosen, rate], left - matches[rate]
        return None if left else joined("max", chosen)

    def rate(self, conjecture: Conjecture, *, is_final: bool) -> Decision:
        region = Region(conjecture)
        points = region.points((*NEAR, FAR[1], FAR[2]), corners=len(region.pieces[0].variables) < 4)
        samples = [(point, float(self.estimates.gap(conjecture.setting(point)))) for point in points]
        if stuck := [point for point, gap in samples if not gap]:
            return Decision(conjecture, reason=f"at {assigned(stuck[0])} the SDP finds no rate")
        rates = [] if region.pieces[0].fault else quadratic_rates(conjecture.family, region.pieces[0])
        if (tight := self._tight(rates, samples)) and (
            found := proved(Region(_with(conjecture, rate=tight)), Prover(self._progress))
        ).claim:
            return found
        return self._best(
            conjecture, "rate", self._forms(self._features(conjecture, rates), samples), is_final=is_final
        )

    def _measures(self, conjecture: Any, size: Fraction = Fraction(1)) -> Samples:
        region = Region(_with(conjecture, **{name: number(1) for name in ("bound", "floor")}))
        points = [*region.points((), HORIZONS), *region.points((*NEAR, FAR[1]), (4, 9))]
        samples = []
        for point in points:
            setting = conjecture.setting(point)
            if not setting.function_class.homogeneous:
                raise InputError(
                    f"on {setting.class_name} a bound trades off against a floor: state --bound and --floor"
                )
            sized = replace(setting, parameters={**setting.parameters, SIZES[conjecture.initial]: size})
            samples.append((point, self.estimates.measure(conjecture, sized, int(point["N"])) * float(size)))
        return samples

    def bound(self, conjecture: Conjecture, *, is_final: bool) -> Decision:
        samples = self._measures(conjecture)
        if stuck := [point for point, bound in samples if bound == math.inf]:
            return Decision(conjecture, reason=f"at {assigned(stuck[0])} the SDP finds no bound")
        forms = self._forms(
            self._features(conjecture, ()), [sample for sample in samples if sample[1] > 0] or [(samples[0][0], 1)]
        )
        return self._best(conjecture, "bound", forms, is_final=is_final)

    def floor(self, conjecture: Conjecture) -> Decision:
        region, rates = Region(_with(conjecture, floor=number(0))), []
        if conjecture.is_rate:
            points = region.points((*NEAR, FAR[1]))
            samples: Samples = [
                (p, self.estimates.floor(conjecture.setting(p), nearly(conjecture.at("rate", p)))) for p in points
            ]
            rates = [expression(conjecture.family.written_out(conjecture.formulas["rate"]))]
        else:
            samples = [s for s in self._measures(conjecture, Fraction(1, 10**6)) if conjecture.setting(s[0]).has_floor]
        if not (samples := [sample for sample in samples if 0 < sample[1] < math.inf]):
            return proved(region, Prover(self._progress))
        return self._best(conjecture, "floor", self._forms(self._features(conjecture, rates), samples), is_final=True)

    def completed(self, conjecture: Conjecture) -> Decision:
        """Find the rate or the bound without the constant part of the noise, and then the floor that this adds."""
        name, is_final = "rate" if conjecture.is_rate else "bound", "floor" in conjecture.formulas
        if name not in conjecture.formulas:
            quiet = conjecture if is_final else _without_variances(conjecture)
            found = (self.rate if conjecture.is_rate else self.bound)(quiet, is_final=is_final)
            if is_final or not found.claim:
                return found if found.claim else replace(found, conjecture=conjecture)
            conjecture = _with(conjecture, **{name: found.conjecture.formulas[name]})
        return self.floor(conjecture)
