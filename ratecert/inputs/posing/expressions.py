"""Defines the points, scalars and comparisons in which a question is written."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any, NoReturn, Self

from ratecert.certificates.core.errors import InputError, quoted
from ratecert.certificates.core.forms import ONE, Form, Vector
from ratecert.certificates.format.forms import form_text, vector_text
from ratecert.certificates.settings.posed import Condition
from ratecert.inputs.posing.sheet import ORIGIN, Sheet

Number = Fraction | Decimal | int | float


class Linear:
    """A linear thing of one question can be added to its like, and scaled by a number."""

    # NumPy's numbers then leave the product to this class.
    __array_ufunc__ = None

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet

    def _plus(self, other: Any) -> Self:
        raise NotImplementedError

    def _times(self, factor: Fraction) -> Self:
        raise NotImplementedError

    def _number(self, value: object) -> Fraction:
        if not isinstance(value, Real | Decimal):
            kinds = (f"a {type(each).__name__.lower()}" for each in (self, value))
            raise InputError("{} can be scaled only by a number, not by {}".format(*kinds))
        return self._sheet.numbers(value)

    def __add__(self, other: Any) -> Self:
        return self if isinstance(other, Real) and other == 0 else self._plus(other)

    def __radd__(self, other: Any) -> Self:
        return self.__add__(other)

    def __neg__(self) -> Self:
        return self._times(Fraction(-1))

    def __pos__(self) -> Self:
        return self

    def __sub__(self, other: Any) -> Self:
        return -(-self).__add__(other)

    def __rsub__(self, other: Any) -> Self:
        return (-self).__add__(other)

    def __mul__(self, other: Any) -> Any:
        return self._times(self._number(other))

    def __rmul__(self, other: Any) -> Any:
        return self * other

    def __truediv__(self, other: Any) -> Self:
        if not (divisor := self._number(other)):
            raise InputError("a division by zero")
        return self._times(1 / divisor)


def own(sheet: Sheet, thing: Any, kind: type[Linear]) -> Any:
    """Return the thing if it is of this kind and of this question. Otherwise refuse it."""
    if not isinstance(thing, kind):
        found = f"a {type(thing).__name__.lower()}" if isinstance(thing, Linear) else quoted(thing)
        raise InputError(f"a {kind.__name__.lower()} is needed here, not {found}")
    if thing._sheet is not sheet:
        raise InputError(f"this {kind.__name__.lower()} belongs to another question")
    return thing


class Point(Linear):
    """A point is a vector of any dimension. `x @ y` or `x * y` is an inner product, and `x**2` a squared length."""

    def __init__(self, sheet: Sheet, vector: Vector) -> None:
        super().__init__(sheet)
        self._vector = vector

    def _short(self, stem: str = "x") -> Vector:
        """Name the point, so that later ones are written in its terms."""
        self._vector = self._sheet.short(self._vector, stem)
        return self._vector

    def _plus(self, other: Any) -> Self:
        return type(self)(self._sheet, self._vector + point(self._sheet, other)._vector)

    def _times(self, factor: Fraction) -> Self:
        return type(self)(self._sheet, self._vector * factor)

    def __matmul__(self, other: Point) -> Scalar:
        return Scalar(self._sheet, self._short("d").dot(point(self._sheet, other)._short("d")))

    def __mul__(self, other: Any) -> Any:
        return self @ other if isinstance(other, Point) else super().__mul__(other)

    def __pow__(self, power: object) -> Scalar:
        if power != 2:
            raise InputError(f"a point has only the power 2, its squared length, and not {quoted(power)}")
        return self @ self

    def __abs__(self) -> NoReturn:
        raise InputError("a length is no quadratic form: use its square, x**2")

    def __repr__(self) -> str:
        return vector_text(self._vector)


def point(sheet: Sheet, thing: object) -> Point:
    """Take a point of this question, or the number 0 for the origin."""
    found: Point = Point(sheet, ORIGIN) if isinstance(thing, Real) and thing == 0 else own(sheet, thing, Point)
    return found


@dataclass(frozen=True)
class Comparison:
    _sheet: Sheet
    _condition: Condition

    def __bool__(self) -> NoReturn:
        raise InputError("a comparison has no truth value yet: assume it, and write a <= b <= c as two")

    def __repr__(self) -> str:
        return str(self._condition)


def condition(sheet: Sheet, thing: object) -> Condition:
    if not isinstance(thing, Comparison):
        advice = "; write x == y for points as (x - y)**2 <= 0" if isinstance(thing, bool) else ""
        raise InputError(f"a condition compares scalars by <=, >= or ==, and {quoted(thing)} is none{advice}")
    if thing._sheet is not sheet:
        raise InputError("this condition belongs to another question")
    return thing._condition


class Scalar(Linear):
    """A scalar combines values, inner products and a constant. A strict comparison is taken as a weak one."""

    def __init__(self, sheet: Sheet, form: Form) -> None:
        super().__init__(sheet)
        self._form = form

    def _plus(self, other: Any) -> Self:
        return type(self)(self._sheet, self._form + scalar(self._sheet, other)._form)

    def _times(self, factor: Fraction) -> Self:
        return type(self)(self._sheet, self._form * factor)

    def __pow__(self, power: object) -> NoReturn:
        raise InputError("a scalar has no powers, but s**2 <= t is the same as [[t, s], [s, 1]] being semidefinite")

    def __ge__(self, other: Scalar | Number) -> Comparison:
        return Comparison(self._sheet, Condition((self - other)._form))

    def __le__(self, other: Scalar | Number) -> Comparison:
        return Comparison(self._sheet, Condition((-self + other)._form))

    def __eq__(self, other: object) -> Comparison:  # type: ignore[override]
        return Comparison(self._sheet, Condition((self - other)._form, equality=True))

    __gt__, __lt__ = __ge__, __le__

    def __repr__(self) -> str:
        return form_text(self._form)


def scalar(sheet: Sheet, thing: object) -> Scalar:
    """Take a scalar of this question, or a number."""
    is_number = isinstance(thing, Real | Decimal)
    found: Scalar = Scalar(sheet, sheet.numbers(thing) * ONE) if is_number else own(sheet, thing, Scalar)
    return found
