"""Looks for values and a member of the class that break a conjecture. Only an exact replay makes one count."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from typing import Any

from ratecert.certificates.claims.theorems.conjectures import Conjecture
from ratecert.certificates.claims.theorems.exception import Exceptional
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.format.rationals import DOWN, UP, Weights, rounded
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.settings.unroll import iterates_counted
from ratecert.certificates.witnesses.families import Quadratic, Witness
from ratecert.certificates.witnesses.far import MAX_NOISY_STEPS, MAX_STEPS, attained_far, stirred
from ratecert.certificates.witnesses.horizons import attained
from ratecert.certificates.witnesses.surds import nearly
from ratecert.solvers.arrays.progress import Progress, silent
from ratecert.verify.engines.base import objection
from ratecert.verify.engines.horizon_search import HorizonSearch
from ratecert.verify.sdp.backends import Solver, SolverFailure
from ratecert.verify.theorems.estimates import Estimates
from ratecert.verify.theorems.points import FAR, NEAR, Region
from ratecert.verify.witnesses.cones import slower_on_two_curvatures
from ratecert.verify.witnesses.cycles import find_cycle
from ratecert.verify.witnesses.quadratics import slow_members, worst_over_horizon
from ratecert.verify.witnesses.slowest import slower_than, slowest

# The costlier witnesses are sought at so many of the points where no certificate is found.
SUSPECTS = 4
HORIZONS, FAR_HORIZONS = (2, 3, 4, 9, 16), (25, 49, 256, 900, 4096, 16384, 65536)
_FAULTS = (Rejected, InputError, ArithmeticError, SolverFailure)
# A candidate is a limit, the witness that reaches it, and the count of noisy steps if it takes noise.
Candidate = tuple[Fraction, Witness | None, int]


def _shortest_above(value: Fraction, least: Fraction) -> Fraction:
    """Round down to few digits that stay above the other number."""
    return next((near for digits in (4, 8, 16, 40, 200) if (near := rounded(value, digits, DOWN)) > least), value)


class Refuter:
    def __init__(self, region: Region, estimates: Estimates, progress: Progress) -> None:
        self._region, self._estimates, self._progress = region, estimates, progress
        self._conjecture: Any = region.conjecture
        # This is the first point at which the searches of `certify` fall short, and how.
        self.doubt: tuple[Weights, str] | None = None

    def _stated(self, name: str, point: Weights) -> Fraction:
        return nearly(self._conjecture.at(name, point))

    def _on_quadratics(self, setting: Setting, point: Weights) -> Iterator[Candidate]:
        conjecture, metric = self._conjecture, setting.function_class.metric_name
        if not conjecture.is_rate:
            measure = conjecture.measure(int(point["N"]))
            for witness in worst_over_horizon(setting, measure):
                yield _shortest_above(attained(setting, measure, witness), self._stated("bound", point)), witness, 0
        elif "rate" not in conjecture.formulas:
            yield (found := slowest(setting, metric)).limit, found.witness, 0
        elif slower := slower_than(setting, metric, self._stated("rate", point)):
            yield slower.limit, slower.witness, 0

    def _with_noise(self, setting: Setting, point: Weights) -> Iterator[Candidate]:
        conjecture = self._conjecture
        if not setting.has_floor or "floor" not in conjecture.formulas:
            return
        floor, metric = self._stated("floor", point), setting.function_class.metric_name
        steps = (
            int(point["N"])
            if not conjecture.is_rate
            else min(MAX_STEPS // 4, 4 + int(4 / max(self._estimates.gap(setting), Fraction(1, 100))))
        )
        for coefficients in slow_members(setting) if conjecture.is_rate or steps <= MAX_NOISY_STEPS else ():
            size = 1 + any(name.endswith("spin") for name in coefficients)
            witness = Quadratic(coefficients, {name: [Fraction(0)] * size for name in setting.recurrence.spaces})
            means = stirred(setting, metric if conjecture.is_rate else conjecture.metric, witness, steps)
            if conjecture.is_rate:
                first = next((k for k, mean in enumerate(means) if mean > floor), steps)
                yield _shortest_above(means[first], floor), witness, first
            else:
                counted = [means[k] for k in iterates_counted(setting, conjecture.measure(steps))]
                mean = min(counted) if conjecture.over == "best" else sum(counted, Fraction(0)) / len(counted)
                yield _shortest_above(mean, floor), witness, steps

    def _beyond_quadratics(self, setting: Setting, point: Weights) -> Iterator[Candidate]:
        if not self._conjecture.is_rate:
            if not isinstance(
                bound := HorizonSearch(setting, self._conjecture.measure(int(point["N"]))).best(silent), str
            ):
                yield bound.limit, bound.witness, 0
            return
        yield (
            (bent := slower_on_two_curvatures(setting, slowest(setting, setting.function_class.metric_name))).limit,
            bent.witness,
            0,
        )
        if not self._estimates.gap(setting) and (cycle := find_cycle(setting, Solver("clarabel"), self._progress)):
            yield cycle.limit, cycle.witness, 0

    def _far(self, setting: Setting, point: Weights) -> Iterator[Candidate]:
        """Short coefficients keep the numbers of a long run within bounds."""
        measure, bound = self._conjecture.measure(int(point["N"])), self._stated("bound", point)
        if measure.horizon > MAX_STEPS and (len(setting.schedule) > 1 or measure.over != "last"):
            return
        for witness in worst_over_horizon(setting, measure):
            for side in DOWN, UP:
                short = Quadratic(
                    {name: rounded(x, 2, side) for name, x in witness.coefficients.items()}, witness.start
                )
                with suppress(Rejected):
                    yield _shortest_above(attained_far(setting, measure, short), bound), short, 0
                    break

    def _at(self, points: Iterable[Weights], *ways: Any) -> Exceptional | None:
        for done, point in enumerate(points):
            self._progress("looking for a counterexample", done, None)
            for way in ways:
                with suppress(*_FAULTS):
                    setting = self._conjecture.setting(point)
                    for limit, witness, steps in way(setting, point):
                        is_enough = (
                            limit > self._stated("floor", point)
                            if steps
                            else self._conjecture.is_broken_by(limit, setting, point)
                        )
                        if (
                            witness
                            and is_enough
                            and not objection(claim := Exceptional(self._conjecture, point, limit, witness, steps))
                        ):
                            return claim
        return None

    def _suspects(self, points: Iterable[Weights]) -> Iterator[Weights]:
        conjecture: Conjecture = self._conjecture
        for point in points:
            with suppress(*_FAULTS):
                is_stated = ("rate" if conjecture.is_rate else "bound") in conjecture.formulas
                if is_stated and "floor" in conjecture.formulas:
                    shortfall = self._estimates.shortfall(conjecture, point)
                else:
                    shortfall = (
                        None
                        if not conjecture.is_rate or self._estimates.gap(conjecture.setting(point))
                        else "the SDP finds no rate"
                    )
                if shortfall:
                    self.doubt = self.doubt or (point, shortfall)
                    yield point

    def quickly(self) -> Exceptional | None:
        """Try what costs little beside a proof: the middle of each cell, and quadratics a little away from that."""
        region, is_rate = self._region, self._conjecture.is_rate
        found = self._at(region.points(NEAR if is_rate else (), (2, 9)), self._on_quadratics)
        middles = () if is_rate else region.points((), (4,))
        return found or self._at(self._suspects(middles), self._beyond_quadratics, self._with_noise)

    def thoroughly(self) -> Exceptional | None:
        region, is_rate = self._region, self._conjecture.is_rate
        horizons = HORIZONS[::2]
        found = self._at(region.points(FAR, horizons, corners=True), self._on_quadratics)
        nearer = [*region.points((), HORIZONS), *region.points((*NEAR, FAR[1]), HORIZONS[:3:2], corners=True)]
        suspects = islice(self._suspects(nearer), 4 * SUSPECTS)
        found = found or self._at(islice(suspects, SUSPECTS), self._with_noise, self._beyond_quadratics)
        found = found or self._at(suspects, self._with_noise, *([] if is_rate else [self._beyond_quadratics]))
        if found or is_rate:
            return found
        near, far = (region.points((), horizons) for horizons in (FAR_HORIZONS[:2], FAR_HORIZONS[2:]))
        return self._at(self._suspects(near), self._beyond_quadratics) or self._at(
            (p for p in far if p["N"] > 1), self._far
        )
