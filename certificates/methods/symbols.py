"""Defines the vector that a step function is traced on. All that is not linear is refused, with the reason."""

from __future__ import annotations

import math
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from operator import add, mul, sub, truediv
from typing import Any, NoReturn, cast

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.forms import Symbolic, Vector

NUMBER_ADVICE = "if one of them is a number, put it after a * in the signature, or compute it from k"


def number(value: object) -> Fraction:
    """Make a number exact. A float stands for the decimal that it prints as, unless it carries its `exact` value."""
    if isinstance(value, Symbol):
        raise InputError(f"a product or a quotient of iterates cannot be traced; {NUMBER_ADVICE}")
    value = getattr(value, "exact", value)
    if isinstance(value, Symbolic):
        return cast(Fraction, value)
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if not isinstance(value, Real | Decimal) or not math.isfinite(value):
        found = value if isinstance(value, float) else f"a value of the type {type(value).__name__}"
        raise InputError(f"an iterate can be scaled only by a finite number, not by {found}")
    return Fraction(str(value))


def _refusal(what: str) -> Any:
    def refuse(*_: object, **__: object) -> NoReturn:
        raise InputError(f"{what} cannot be traced: a step may only add iterates, scale them, and call oracles")

    return refuse


def _in_place(operation: Callable[[Any, Any], Any]) -> Any:
    def change(self: Any, other: Any) -> Any:
        vars(self).update(vars(operation(self, other)))
        return self

    return change


class ArrayLike:
    """An array-like value is changed in place by `+=` and its kin, under every name that it has."""

    __iadd__, __isub__, __imul__, __itruediv__ = map(_in_place, (add, sub, mul, truediv))


class Symbol(ArrayLike):
    def __init__(self, vector: Vector) -> None:
        self.vector = vector

    def _addend(self, other: object) -> Vector:
        if isinstance(other, Symbol):
            return other.vector
        if isinstance(other, Real) and other == 0:
            return 0 * self.vector
        raise InputError(f"an iterate can be added only to another; {NUMBER_ADVICE}")

    def __add__(self, other: object) -> Symbol:
        return Symbol(self.vector + self._addend(other))

    def __sub__(self, other: object) -> Symbol:
        return Symbol(self.vector - self._addend(other))

    def __rsub__(self, other: object) -> Symbol:
        return -(self - other)

    def __mul__(self, factor: object) -> Symbol:
        return Symbol(self.vector * number(factor))

    def __truediv__(self, divisor: object) -> Symbol:
        return Symbol(self.vector / number(divisor))

    def __neg__(self) -> Symbol:
        return Symbol(-self.vector)

    def copy(self) -> Symbol:
        return Symbol(self.vector)

    def __array_ufunc__(self, function: Any, method: str, *inputs: object, **options: object) -> Symbol:
        """NumPy sends the product with one of its own numbers here."""
        if (function.__name__, method, options) == ("multiply", "__call__", {}) and inputs[1] is self:
            return self * inputs[0]
        raise _refusal(f"the NumPy call {function.__name__}")()

    def __array_function__(self, function: Any, *_: object) -> NoReturn:
        raise _refusal(f"the NumPy call {function.__name__}")()

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_") or name == "exact":
            raise AttributeError(name)
        raise _refusal(f"the array attribute .{name}")()

    __radd__, __rmul__, __pos__ = __add__, __mul__, copy
    __bool__ = __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _refusal("a branch on a value")
    __matmul__ = __rmatmul__ = __pow__ = __rpow__ = _refusal("a product of iterates, or with a matrix,")
    __rtruediv__ = __floordiv__ = __mod__ = _refusal("a division by an iterate")
    __abs__ = __float__ = __int__ = __round__ = _refusal("a function of an iterate's value")
    __getitem__ = __setitem__ = __iter__ = __len__ = _refusal("a look at an iterate's coordinates")
    __array__ = _refusal("a NumPy call")
