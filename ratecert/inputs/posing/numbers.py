"""Reads the floats of a script as the exact numbers that they are meant to be."""

from fractions import Fraction
from functools import lru_cache
from math import isqrt

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import rounded
from ratecert.certificates.methods.symbols import number

# A float may be this far from what it stands for, relatively, after a few dozen operations.
ERROR = Fraction(1, 2**47)
# A short decimal has so many digits, and so has the product of a short fraction's two parts. Hardly one in a thousand
# irrational numbers lies that near to either.
DIGITS = 11


@lru_cache(maxsize=2**16)
def _short(value: float) -> Fraction | None:
    exact = Fraction(value)
    size = min(abs(exact), 1 / abs(exact))
    nearest = size.limit_denominator(isqrt(int(10**DIGITS / size)))
    fraction = (1 / nearest if nearest and abs(exact) > 1 else nearest) * (1 if value > 0 else -1)
    return next((x for x in (rounded(exact, DIGITS), fraction) if abs(x - exact) <= ERROR * abs(exact)), None)


class Numbers:
    """Numbers read `1/3` as a third. A float near no short number is the decimal that it prints as."""

    def __init__(self) -> None:
        self.is_rounded = False

    def __call__(self, value: object) -> Fraction:
        if isinstance(value, bool):
            raise InputError("a number is needed here, not True or False")
        exact = number(value)
        if not isinstance(value, float) or hasattr(value, "exact") or not value:
            return exact
        short = _short(float(value))
        self.is_rounded |= short is None
        return exact if short is None else short
