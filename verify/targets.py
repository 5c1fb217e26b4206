"""Defines what the user wants of a run: the least bound after so many iterations, or an accuracy in the fewest."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING

from ratecert.certificates.claims.forecasts import MAX_ITERATIONS, Forecast, Outlook
from ratecert.certificates.format.rationals import UP, rounded

if TYPE_CHECKING:
    from ratecert.certificates.claims.contraction import Contraction

ACCURACY_DIGITS = 5
# The merit of an accuracy that is out of reach begins below that of any count of iterations.
OUT_OF_REACH = -1000.0
UNBOUNDED_START = "a rate holds, but the initial quantity does not bound its V: leave out --iterations and --accuracy"


def logarithm(value: Fraction | float) -> float:
    """Return the natural logarithm, also of a number past the range of doubles."""
    top, bottom = value.as_integer_ratio() if value < math.inf else (1, 0)
    return -math.inf if top <= 0 else math.log(top) - math.log(bottom) if bottom else math.inf


def decrement(gap: Fraction) -> Fraction:
    """Return about -log(1 - gap)."""
    return gap if gap < 1e-9 else Fraction(-math.log1p(-min(float(gap), 1 - 1e-15)))


def best_share(merit: Callable[[Fraction], float]) -> Fraction:
    """Return the short decimal from 1e-60 to 1 of greatest merit, on a grid of logarithms that closes in."""
    known = cache(merit)
    best = max((rounded(Fraction(math.exp(-5 * j)), 3) for j in range(29)), key=known)
    for spacing in 0.5, 0.05, 0.005:
        centre = best
        for side in spacing, -spacing:
            for share in (rounded(centre * Fraction(math.exp(side * j)), 3) for j in range(1, 11)):
                if share > 1 or known(share) < known(best):
                    break
                best = max(best, share, key=known)
    return best


@dataclass(frozen=True)
class Target:
    """A target sets one of `iterations` and `accuracy`, for a start of the given `size`."""

    iterations: int | None
    accuracy: Fraction | None
    size: Fraction

    def _exponent(self, gap: Fraction, most: int) -> float:
        return max(float(min((self.iterations or 0) * decrement(gap), Fraction(most))), 1e-300)

    def per_start(self, gap: Fraction) -> Fraction:
        """Return what a unit of start costs in the bound, in units of floor, capped so that the floor still counts."""
        return self.size * Fraction(min(1 / math.expm1(self._exponent(gap, 700)), 10))

    def merit(self, gap: Fraction, floor: Fraction, start: Fraction) -> float:
        """Return minus the logarithm of the iterations or of the bound; a bound that barely falls counts its fall."""
        first = start * self.size
        if floor >= (limit := first if self.accuracy is None else self.accuracy):
            return OUT_OF_REACH - logarithm(floor / limit)
        if self.accuracy is not None:
            return logarithm(decrement(gap)) - math.log(max(logarithm((first - floor) / (limit - floor)), 1e-3))
        exponent = self._exponent(gap, 700 if floor else 10**300)
        fall = logarithm((first - floor) / first) + math.log(-math.expm1(-exponent))
        return fall - (
            logarithm(floor + Fraction(math.exp(-exponent)) * (first - floor)) if floor else logarithm(first) - exponent
        )

    def merit_of(self, contraction: "Contraction") -> float:
        return self.merit(1 - contraction.rate, contraction.floor, contraction.start or Fraction(1))

    def forecast(self, outlook: Outlook, period: int = 1) -> Forecast | None:
        """Return the forecast in whole periods, or None if no number of iterations is enough."""
        if self.accuracy is None:
            iterations = (self.iterations or 0) // period * period
            return Forecast(iterations, rounded(outlook(iterations), ACCURACY_DIGITS, UP))
        too_few, enough = -1, 0
        while outlook(enough * period) > self.accuracy:
            too_few, enough = enough, 2 * enough + 1
            if enough * period > MAX_ITERATIONS:
                return None
        while enough - too_few > 1:
            middle = (too_few + enough) // 2
            too_few, enough = (middle, enough) if outlook(middle * period) > self.accuracy else (too_few, middle)
        return Forecast(enough * period, self.accuracy)
