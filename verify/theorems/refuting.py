"""Looks for values and a member of the class that break a conjecture. Only an exact replay makes one count."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import chain, islice
from typing import Any

from ratecert.certificates.claims.theorems.exception import Exceptional
from ratecert.certificates.claims.theorems.geometric import has_powers
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.terms import number
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.witnesses.surds import nearly
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.engines.base import objection
from ratecert.verify.sdp.backends import SolverFailure
from ratecert.verify.theorems.breaking import BoundBreaker, RateBreaker, Way
from ratecert.verify.theorems.estimates import Estimates
from ratecert.verify.theorems.points import FAR, NEAR, Region
from ratecert.verify.witnesses.slowest import slower_than

# The costliest witnesses are sought at so many of the points where no certificate is found.
SUSPECTS = 4
FEW_POINTS, MANY_POINTS = 9, 250
HORIZONS, LONG_HORIZONS, FAR_HORIZONS = (2, 3, 4, 9), (16, 25, 49), (256, 900, 4096, 16384, 65536)
_FAULTS = (Rejected, InputError, ArithmeticError, SolverFailure)


class Refuter:
    def __init__(self, region: Region, estimates: Estimates, progress: Progress) -> None:
        self._region, self._conjecture, self._estimates, self._progress = region, region.conjecture, estimates, progress
        kind = RateBreaker if region.conjecture.is_rate else BoundBreaker
        self._breaker: Any = kind(region.conjecture, estimates, progress)
        # This is the first point at which the searches of `certify` fall short, and how.
        self.doubt: tuple[Weights, str] | None = None

    def _exceptions(self, point: Weights, way: Way) -> Iterator[Exceptional]:
        conjecture = self._conjecture
        with suppress(*_FAULTS):
            for limit, witness, steps in way(setting := conjecture.setting(point), point):
                if witness and (steps or conjecture.is_broken_by(limit, setting, point)):
                    yield Exceptional(conjecture, point, limit, witness, steps)

    def _at(self, points: Iterable[Weights], *ways: Way) -> Exceptional | None:
        for done, point in enumerate(points):
            self._progress("looking for a counterexample", done, None)
            for exception in (each for way in ways for each in self._exceptions(point, way)):
                if not objection(exception):
                    return exception
        return None

    def _suspects(self, points: Iterable[Weights]) -> Iterator[Weights]:
        for point in points:
            with suppress(*_FAULTS):
                if shortfall := self._estimates.shortfall(self._conjecture, point):
                    self.doubt = self.doubt or (point, shortfall)
                    yield point

    def _outrun(self) -> Iterator[Weights]:
        """Yield long horizons where a quadratic is slower than the bound's fall, which a large factor can hide."""
        for point in islice(self._region.points(NEAR, (2,)), FEW_POINTS):
            with suppress(*_FAULTS):
                setting, ratio = self._conjecture.setting(point), nearly(self._conjecture.at("ratio", point))
                if not setting.schedule[1:] and slower_than(setting, setting.metric_name, ratio):
                    later = ({**point, "N": Fraction(n)} for n in (*LONG_HORIZONS[-1:], *FAR_HORIZONS))
                    yield from (each for each in later if not self._conjecture.failures(each))

    def quickly(self) -> Exceptional | None:
        """Try what costs little beside a proof: the middle of each cell, and quadratics a little away from that."""
        region, breaker, is_rate = self._region, self._breaker, self._conjecture.is_rate
        middles, around = (islice(region.points(*how), FEW_POINTS) for how in (((), (2,)), ((*NEAR, FAR[1]), (9,))))
        found = self._at(chain(middles, around), breaker.on_quadratics)
        if has_powers(self._conjecture.formulas.get("bound", number(1))):
            found = found or self._at(islice(self._outrun(), 3 * len(FAR_HORIZONS)), breaker.far_out)
        suspects = self._suspects(() if is_rate else islice(region.points((), (2,)), 2))
        return found or self._at(suspects, breaker.beyond_quadratics, breaker.with_noise)

    @cached_property
    def nearby(self) -> Exceptional | None:
        """Search all over the region, once, at short horizons."""
        region, breaker, is_rate = self._region, self._breaker, self._conjecture.is_rate
        everywhere = list(region.points(FAR, (2, 9), corners=True))
        found = self._at(everywhere[:: 1 + len(everywhere) // MANY_POINTS], breaker.on_quadratics)
        nearer = chain(region.points((), HORIZONS), region.points((*NEAR, FAR[1]), (2, 4), corners=True))
        suspects = islice(self._suspects(islice(nearer, MANY_POINTS // 2)), 4 * SUSPECTS)
        found = found or self._at(islice(suspects, SUSPECTS), breaker.with_noise, breaker.beyond_quadratics)
        return found or self._at(suspects, breaker.with_noise, *([] if is_rate else [breaker.beyond_quadratics]))

    def thoroughly(self) -> Exceptional | None:
        if self.nearby or self._conjecture.is_rate:
            return self.nearby
        region, breaker = self._region, self._breaker
        long, far = ((p for p in region.points((), each) if p["N"] in each) for each in (LONG_HORIZONS, FAR_HORIZONS))
        found = self._at(self._suspects(islice(long, len(LONG_HORIZONS))), breaker.beyond_quadratics)
        return found or self._at(islice(far, 2 * len(FAR_HORIZONS)), breaker.far_out)
