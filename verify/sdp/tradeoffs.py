"""Chooses among certificates at fixed steps, where a greater gap costs a higher floor or a larger V at the start."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from ratecert.certificates.claims.contraction import Contraction, Proof
from ratecert.certificates.format.rationals import DOWN, rounded
from ratecert.solvers.arrays.exact import rational_matrix
from ratecert.solvers.arrays.floats import Floats
from ratecert.verify.sdp.backends import BREAKDOWNS
from ratecert.verify.sdp.centres import Centre, Path
from ratecert.verify.sdp.pencil import START
from ratecert.verify.sdp.ratios import least_ratio
from ratecert.verify.sdp.recognition import recognised
from ratecert.verify.sdp.search import CLOSELY, FEW_UNKNOWNS, GAP_DIGITS, TOLERANCE, RateSearch
from ratecert.verify.targets import Target, logarithm

# These shares of the greatest gap are tried in turn, until the merit falls.
SHARES = ("1", "0.998", "0.99", "0.97", "0.94", "0.9", "0.85", "0.8", "0.7", "0.6", "0.5", "0.35", "0.2", "0.1")
FEW_SHARES = ("0.98", "0.9", "0.75", "0.5", "0.2")


@dataclass(frozen=True)
class Option:
    gap: Fraction
    floor: Fraction
    merit: float
    y: Floats


def _untargeted(gap: Fraction, floor: Fraction) -> float:
    return logarithm(gap / floor if floor > 0 else gap)


def merit(target: Target | None, contraction: Contraction) -> float:
    """Return the contraction's merit for the target or, without one, the logarithm of the gap over the floor."""
    return target.merit_of(contraction) if target else _untargeted(1 - contraction.rate, contraction.floor)


class Tradeoff:
    def __init__(self, search: RateSearch, path: Path, target: Target | None, tolerance: float) -> None:
        self._search, self._path, self._target, self._tolerance = search, path, target, tolerance
        width = len(path.local.pencil.sizes)
        self._scale = path.local.row(rational_matrix([[0] * (width - 1) + [1]]))

    def _least(self, centre: Centre, gap: Fraction, per_start: Fraction) -> tuple[Fraction, Fraction, Floats]:
        """Return the floor and the start for which floor + per_start x start is least, and their point y."""
        local, (scale, unit) = self._path.local, self._scale
        floors = self._search.floor_prices(gap)
        rows = [
            local.row(local.pencil.cost(prices, gap))
            for prices in (floors | {(START, START): per_start}, floors, {(START, START): Fraction(1)})
        ]
        y = least_ratio(local, centre, rows[0][0], scale, self._tolerance)
        floor, start = (Fraction(float(row @ y / (scale @ y))) * size / unit for row, size in rows[1:])
        return floor, start, y

    def at(self, gap: Fraction) -> Option | None:
        centre, target = self._path.centre_at(gap), self._target
        if centre is None or gap <= 0:
            return None
        if target is None:
            floor, _, y = self._least(centre, gap, Fraction(0))
            return Option(gap, floor, _untargeted(gap, floor), y)
        if not self._search.variances:
            floor, start, y = self._least(centre, gap, Fraction(1))
        elif target.accuracy is None:
            floor, start, y = self._least(centre, gap, target.per_start(gap))
        else:  # Take Dinkelbach's steps towards the least start/(accuracy - floor).
            floor, start, y = self._least(centre, gap, Fraction(0))
            for _ in range(2 if floor < target.accuracy else 0):
                floor, start, y = self._least(centre, gap, max(target.accuracy - floor, Fraction(0)) / start)
        return Option(gap, floor, target.merit(gap, floor, start), y)

    def options(self, shares: Sequence[str]) -> Iterator[Option]:
        greatest, best = self._path.climb(self._tolerance), None
        gaps = (rounded(greatest * Fraction(share), GAP_DIGITS, DOWN) for share in shares)
        for option in filter(None, map(self.at, gaps)):
            yield option
            if best is not None and option.merit < best - 10 * self._tolerance:
                return
            best = option.merit if best is None else max(best, option.merit)


def estimate(search: RateSearch, path: Path, target: Target | None, tolerance: float) -> Option | None:
    """Return the best option for the target, or the greatest gap, by floating point. That proves nothing."""
    if target is None:
        gap = path.climb(tolerance / 3)
        return Option(gap, Fraction(0), logarithm(gap), path.last.y) if gap > 0 else None
    options = Tradeoff(search, path, target, tolerance).options(FEW_SHARES)
    return max(options, key=lambda option: option.merit, default=None)


def _with_tight_floor(search: RateSearch, path: Path) -> Proof | None:
    """Return a proof with the least floor at the path's first gap, if that floor is found to be a fraction."""
    if len(path.local.pencil.sizes) > FEW_UNKNOWNS:
        return None
    with suppress(*BREAKDOWNS):
        option = Tradeoff(search, path, None, float(CLOSELY)).at(path.local.gap)
        if option and option.floor > 0 and (floor := recognised(option.floor, 100 * CLOSELY * option.floor)):
            return search.with_floor(path.local, floor)
    return None


def best(
    search: RateSearch, target: Target | None, rate: Fraction | None, rivals: Sequence[Contraction]
) -> Proof | None:
    """Return the best proof, at `rate` if given. If it can be, it is no worse than any rival in gap or in floor."""
    path = search.path(Fraction(0) if rate is None else 1 - rate)
    if path is None:
        return None
    if rate is not None and target is None and (tight := _with_tight_floor(search, path)):
        return tight
    tradeoff = Tradeoff(search, path, target, TOLERANCE / 4)
    if rate is not None:
        options = list(filter(None, [tradeoff.at(1 - rate)]))
    else:
        options = list(tradeoff.options(SHARES))
        for rival in rivals:
            if not any(option.gap >= 1 - rival.rate and option.floor <= rival.floor for option in options):
                options += [option for option in [tradeoff.at(1 - rival.rate)] if option]

    def standing(option: Option) -> tuple[int, float]:
        return sum(option.gap >= 1 - rival.rate and option.floor <= rival.floor for rival in rivals), option.merit

    ranked = sorted(options, key=standing, reverse=True)
    return next(filter(None, (search.shortened(path.local, option.y, option.gap) for option in ranked)), None)
