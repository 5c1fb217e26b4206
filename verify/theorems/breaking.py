"""Proposes members of the class that may break a conjecture at one point."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple

from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.format.rationals import DOWN, UP, Weights, rounded
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.settings.unroll import iterates_counted
from ratecert.certificates.witnesses.families import Quadratic, Witness
from ratecert.certificates.witnesses.far import MAX_NOISY_STEPS, MAX_STEPS, attained_far, stirred
from ratecert.certificates.witnesses.horizons import attained
from ratecert.certificates.witnesses.members import member_of
from ratecert.certificates.witnesses.surds import nearly
from ratecert.solvers.arrays.progress import Progress, silent
from ratecert.verify.engines.horizon_search import HorizonSearch
from ratecert.verify.sdp.backends import Solver
from ratecert.verify.theorems.estimates import Estimates
from ratecert.verify.witnesses.cones import slower_on_two_curvatures
from ratecert.verify.witnesses.cycles import find_cycle
from ratecert.verify.witnesses.quadratics import slow_members, worst_over_horizon
from ratecert.verify.witnesses.slowest import slower_than, slowest

# A stated V is tried on states whose later variables have these values, beside 1 or 0 for the first.
ENTRIES = tuple(map(Fraction, (0, 1, -1, 10, -10)))
# A noisy run is followed until about so many times its gap's reciprocal.
SETTLING = 4


class Candidate(NamedTuple):
    limit: Fraction
    witness: Witness | None
    noisy_steps: int = 0


Way = Callable[[Setting, Weights], Iterator[Candidate]]


def _shortest_above(value: Fraction, least: Fraction) -> Fraction:
    """Round down to few digits that stay above the other number."""
    return next((near for digits in (4, 8, 16, 40, 200) if (near := rounded(value, digits, DOWN)) > least), value)


def _at_solution(setting: Setting) -> Iterator[Quadratic]:
    for coefficients in slow_members(setting):
        sizes = member_of(setting.function_class, coefficients).dimensions
        yield Quadratic(coefficients, {name: [Fraction(0)] * sizes[s] for name, s in setting.recurrence.spaces.items()})


class Breaker:
    def __init__(self, conjecture: Any, estimates: Estimates, progress: Progress) -> None:
        self.conjecture, self.estimates, self.progress = conjecture, estimates, progress

    def stated(self, name: str, point: Weights) -> Fraction:
        return nearly(self.conjecture.at(name, point))

    def has_floor(self, setting: Setting) -> bool:
        return setting.has_floor and "floor" in self.conjecture.formulas


class RateBreaker(Breaker):
    def on_quadratics(self, setting: Setting, point: Weights) -> Iterator[Candidate]:
        metric = setting.metric_name
        if "rate" not in self.conjecture.formulas:
            found = slowest(setting, metric)
            yield Candidate(found.limit, found.witness)
        elif slower := slower_than(setting, metric, self.stated("rate", point)):
            yield Candidate(slower.limit, slower.witness)
        elif self.conjecture.lyapunov is not None:
            yield from self._in_one_step(setting, point)

    def _in_one_step(self, setting: Setting, point: Weights) -> Iterator[Candidate]:
        for zero in _at_solution(setting):
            for entries in product(ENTRIES[:2], *[ENTRIES] * min(len(zero.start) - 1, 2)):
                moved = {name: [x, *zero.start[name][1:]] for name, x in zip(zero.start, entries, strict=False)}
                witness = Quadratic(zero.coefficients, {**zero.start, **moved})
                if growth := self.conjecture.growth(setting, point, witness):
                    yield Candidate(_shortest_above(growth, self.stated("rate", point)), witness)

    def with_noise(self, setting: Setting, point: Weights) -> Iterator[Candidate]:
        for witness in _at_solution(setting) if self.has_floor(setting) else ():
            floor, gap = self.stated("floor", point), max(self.estimates.gap(setting), Fraction(1, 60))
            means = stirred(setting, setting.metric_name, witness, SETTLING + int(SETTLING / gap))
            if first := next((k for k, mean in enumerate(means) if mean > floor), None):
                yield Candidate(_shortest_above(means[first], floor), witness, first)

    def beyond_quadratics(self, setting: Setting, _: Weights) -> Iterator[Candidate]:
        bent = slower_on_two_curvatures(setting, slowest(setting, setting.metric_name))
        yield Candidate(bent.limit, bent.witness)
        if not self.estimates.gap(setting) and (cycle := find_cycle(setting, Solver("clarabel"), self.progress)):
            yield Candidate(cycle.limit, cycle.witness)


class BoundBreaker(Breaker):
    def on_quadratics(self, setting: Setting, point: Weights) -> Iterator[Candidate]:
        measure = self.conjecture.measure(int(point["N"]))
        for witness in worst_over_horizon(setting, measure):
            yield Candidate(_shortest_above(attained(setting, measure, witness), self.stated("bound", point)), witness)

    def with_noise(self, setting: Setting, point: Weights) -> Iterator[Candidate]:
        measure = self.conjecture.measure(int(point["N"]))
        for witness in _at_solution(setting) if self.has_floor(setting) and measure.horizon <= MAX_NOISY_STEPS else ():
            means = stirred(setting, measure.metric, witness, measure.horizon)
            mean = measure.of([means[k] for k in iterates_counted(setting, measure)])
            yield Candidate(_shortest_above(mean, self.stated("floor", point)), witness, measure.horizon)

    def beyond_quadratics(self, setting: Setting, point: Weights) -> Iterator[Candidate]:
        bound = HorizonSearch(setting, self.conjecture.measure(int(point["N"])), silent).best()
        if not isinstance(bound, str):
            yield Candidate(bound.limit, bound.witness)

    def far_out(self, setting: Setting, point: Weights) -> Iterator[Candidate]:
        """Short coefficients keep the numbers of a long run within bounds."""
        measure, bound = self.conjecture.measure(int(point["N"])), self.stated("bound", point)
        if measure.horizon > MAX_STEPS and (len(setting.schedule) > 1 or measure.over != "last"):
            return
        for witness in worst_over_horizon(setting, measure):
            for side in DOWN, UP:
                coefficients = {name: rounded(x, 2, side) for name, x in witness.coefficients.items()}
                with suppress(Rejected):
                    short = Quadratic(coefficients, witness.start)
                    yield Candidate(_shortest_above(attained_far(setting, measure, short), bound), short)
                    break
