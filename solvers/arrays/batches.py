"""Defines the vectors that a step runs on: one array for all the runs, which rounds each fraction to a double."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from ratecert.certificates.methods.symbols import ArrayLike
from ratecert.solvers.arrays.nodes import Node


def as_plain(value: Fraction | int) -> int | float:
    """Return a parameter as a running step is given it. A whole number stays one, since it may count or index."""
    return int(value) if value.denominator == 1 and abs(value.numerator) < 2**53 else float(value)


def _number(factor: Any) -> Any:
    """Return a float, or a node as it is: in a kernel, a decaying step depends on the step's number."""
    return factor if isinstance(factor, Node) else float(factor)


class Batch(ArrayLike):
    __array_ufunc__ = None

    def __init__(self, array: Any, space: str = "x") -> None:
        self.array, self.space = array, space

    def __add__(self, other: Any) -> Batch:
        return Batch(self.array + getattr(other, "array", other), self.space)

    def __sub__(self, other: Any) -> Batch:
        return Batch(self.array - getattr(other, "array", other), self.space)

    def __rsub__(self, other: Any) -> Batch:
        return Batch(other - self.array, self.space)

    def __mul__(self, factor: Any) -> Batch:
        return Batch(self.array * _number(factor), self.space)

    def __truediv__(self, divisor: Any) -> Batch:
        return Batch(self.array / _number(divisor), self.space)

    def __neg__(self) -> Batch:
        return Batch(-self.array, self.space)

    def copy(self) -> Batch:
        return Batch(self.array, self.space)

    __radd__, __rmul__, __pos__ = __add__, __mul__, copy
