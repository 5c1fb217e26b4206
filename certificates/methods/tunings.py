"""Rounds irrational coefficients to decimals. The rounded ones are what is certified and what runs."""

from fractions import Fraction
from functools import cache
from math import isqrt

from ratecert.certificates.format.rationals import rounded

# Stored certificates are traced again when they are checked, so these never change.
DIGITS = 12
_PLACES = 10**30


def root(value: Fraction) -> Fraction:
    """Return the square root to 30 digits or more, and exactly for the square of a fraction."""
    return Fraction(isqrt(value.numerator * value.denominator * _PLACES**2), value.denominator * _PLACES)


_THETAS = [Fraction(1)]


def theta(k: int, growth: int = 4) -> Fraction:
    """Return theta_k = (1 + sqrt(1 + growth theta_(k-1)^2))/2, where theta_0 = 1 and the growth is 4 before k."""

    def after(previous: Fraction, growth: int) -> Fraction:
        return rounded((1 + root(1 + growth * previous**2)) / 2, 2 * DIGITS)

    while len(_THETAS) < k:
        _THETAS.append(after(_THETAS[-1], 4))
    return after(_THETAS[k - 1], growth) if k else _THETAS[0]


def quotient(top: Fraction, bottom: Fraction) -> Fraction:
    return rounded(top / bottom, DIGITS)


@cache
def silver_ratio(power: int) -> Fraction:
    """Return (1 + sqrt 2)^power, rounded."""
    return rounded((1 + root(Fraction(2))) ** power, DIGITS)
