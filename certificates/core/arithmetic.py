"""Completes the arithmetic of a symbolic number."""

from fractions import Fraction
from typing import Any

from ratecert.certificates.core.forms import Symbolic


class Arithmetic(Symbolic):
    """A subclass defines sums, products and whole powers."""

    def __radd__(self: Any, other: Any) -> Any:
        return self.__add__(other)

    def __rmul__(self: Any, other: Any) -> Any:
        return self.__mul__(other)

    def __neg__(self: Any) -> Any:
        return self * -1

    def __sub__(self: Any, other: Any) -> Any:
        return self + -other

    def __rsub__(self: Any, other: Any) -> Any:
        return -self + other

    def __truediv__(self: Any, other: Any) -> Any:
        return self * (Fraction(1) / other)

    def __rtruediv__(self: Any, other: Any) -> Any:
        return self**-1 * other
