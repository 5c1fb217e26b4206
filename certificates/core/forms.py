"""Defines linear combinations of named vectors, and the quadratic forms that their inner products make."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, combinations_with_replacement
from math import lcm
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from ratecert.certificates.core.errors import InputError

if TYPE_CHECKING:
    # A form has rational coefficients unless it says otherwise. Before Python 3.13, only type checkers can say that.
    Ring = TypeVar("Ring", default=Fraction)
else:
    Ring = TypeVar("Ring")

Coefficient = Fraction | int
Matrix = list[list[Fraction]]
Key = TypeVar("Key")
_ONE, _MINUS_ONE = Fraction(1), Fraction(-1)


class Symbolic:
    """A symbolic number stands for many exact ones at once."""


def _collect(terms: Iterable[tuple[Key, Any]]) -> dict[Key, Any]:
    total: dict[Key, Any] = {}
    for key, coefficient in terms:
        total[key] = total[key] + coefficient if key in total else coefficient
    return {key: coefficient for key, coefficient in total.items() if coefficient}


def _merged(first: Mapping[Key, Any], second: Mapping[Key, Any]) -> dict[Key, Any]:
    total = {**first, **second}
    for key in first.keys() & second.keys() if len(total) < len(first) + len(second) else ():
        total[key] = first[key] + second[key]
        if not total[key]:
            del total[key]
    return total


def _product(a: Fraction, b: Fraction) -> Fraction:
    """Multiply, with a short cut for the shared objects 1 and -1, since most coefficients are those."""
    if a is _ONE or b is _ONE:
        return b if a is _ONE else a
    if a is _MINUS_ONE or b is _MINUS_ONE:
        return _ONE if a is b else -(b if a is _MINUS_ONE else a)
    return a * b


def _times(terms: Mapping[Key, Any], scale: Fraction) -> dict[Key, Any]:
    return {key: _product(scale, value) for key, value in terms.items() if value} if scale else {}


def exact(factor: object) -> Fraction:
    """Return an exact number as a fraction, unless it is symbolic."""
    if not isinstance(factor, Fraction | int | Symbolic):
        raise InputError(f"a traced quantity can be scaled only by an exact number, not by {type(factor).__name__}")
    return Fraction(factor) if isinstance(factor, int) else cast(Fraction, factor)


def _scaled(value: Coefficient, multiple: int) -> int:
    return value.numerator * (multiple // value.denominator)


def _added(line: list[int], factor: int, other: list[int]) -> list[int]:
    return [entry + factor * addend for entry, addend in zip(line, other, strict=True)] if factor else line


@dataclass(frozen=True)
class Vector:
    """A vector is a weighted sum of basis vectors. Spaces may differ in dimension, and their vectors never meet."""

    space: str
    coefficients: Mapping[str, Fraction]

    @staticmethod
    def basis(space: str, name: str) -> Vector:
        return Vector(space, {name: _ONE})

    @staticmethod
    def of(space: str, coordinates: Iterable[Fraction]) -> Vector:
        """Return the concrete vector with these coordinates in the orthonormal basis "0", "1", ..."""
        return Vector(space, _collect((str(index), value) for index, value in enumerate(coordinates)))

    def coordinate(self, index: int) -> Fraction:
        return self.coefficients.get(str(index), Fraction(0))

    def __hash__(self) -> int:
        return hash((self.space, frozenset(self.coefficients)))

    def _require_same_space(self, other: Vector) -> None:
        if self.space != other.space:
            raise InputError(f"a vector of the space {self.space} meets one of the space {other.space}")

    def __add__(self, other: Vector) -> Vector:
        self._require_same_space(other)
        return Vector(self.space, _merged(self.coefficients, other.coefficients))

    def __mul__(self, factor: Coefficient) -> Vector:
        return Vector(self.space, _times(self.coefficients, exact(factor)))

    __rmul__ = __mul__

    def __neg__(self) -> Vector:
        return self * _MINUS_ONE

    def __sub__(self, other: Vector) -> Vector:
        return self + -other

    def __truediv__(self, divisor: Coefficient) -> Vector:
        return self * (1 / exact(divisor))

    def dot(self, other: Vector) -> Form:
        self._require_same_space(other)
        products = (
            ((self.space, min(left, right), max(left, right)), _product(a, b))
            for left, a in self.coefficients.items()
            for right, b in other.coefficients.items()
        )
        return Form({}, _collect(products))

    def squared(self) -> Form:
        return self.dot(self)

    def substitute(self, vectors: Mapping[str, Any]) -> Any:
        """Return the same combination of other vectors, symbolic or not."""
        parts = [value * vectors[name] for name, value in self.coefficients.items()]
        return sum(parts[1:], parts[0]) if parts else 0 * next(v for v in vectors.values() if v.space == self.space)


@dataclass(frozen=True)
class Form(Generic[Ring]):
    """A form is a linear combination of named values and of inner products, which are keyed (space, left, right).

    The value "1" stands for itself. The coefficients are fractions, or polynomials in a parameter.
    """

    values: Mapping[str, Ring]
    products: Mapping[tuple[str, str, str], Ring]

    @staticmethod
    def value(name: str) -> Form:
        return Form({name: Fraction(1)}, {})

    def mapped(self, change: Callable[[Ring], Any]) -> Form[Any]:
        """Apply the change to each coefficient."""
        values = _collect((name, change(x)) for name, x in self.values.items())
        return Form(values, _collect((pair, change(x)) for pair, x in self.products.items()))

    def __hash__(self) -> int:
        return hash((frozenset(self.values), frozenset(self.products)))

    def __add__(self, other: Form[Ring]) -> Form[Ring]:
        return Form(_merged(self.values, other.values), _merged(self.products, other.products))

    def __mul__(self, factor: Coefficient) -> Form[Ring]:
        scale = exact(factor)
        return Form(_times(self.values, scale), _times(self.products, scale))

    __rmul__ = __mul__

    def __neg__(self) -> Form[Ring]:
        return self * _MINUS_ONE

    def __sub__(self, other: Form[Ring]) -> Form[Ring]:
        return self + -other

    def __truediv__(self, divisor: Coefficient) -> Form[Ring]:
        return self * (1 / exact(divisor))

    def substitute(self: Form, vectors: Mapping[str, Vector]) -> Form:
        """Write out the named vectors. The work is in integers, since fifty steps make long fractions."""
        if not vectors:
            return self
        written = (vectors[name].coefficients for pair in self.products for name in pair[1:] if name in vectors)
        if any(isinstance(x, Symbolic) for x in chain(self.products.values(), *(each.values() for each in written))):
            spelt = ([vectors.get(name, Vector.basis(space, name)) for name in pair] for space, *pair in self.products)
            dots = weighted(zip(self.products.values(), (left.dot(right) for left, right in spelt), strict=True))
            return Form(self.values, dots.products)
        products: dict[tuple[str, str, str], Fraction] = {}
        for space in self.spaces():
            pairs = {(left, right): value for (where, left, right), value in self.products.items() if where == space}
            used = {name: vectors.get(name, Vector.basis(space, name)).coefficients for pair in pairs for name in pair}
            names = sorted({name for row in used.values() for name in row})
            unit = lcm(*(value.denominator for row in used.values() for value in row.values()))
            scale = lcm(*(value.denominator for value in pairs.values()))
            rows = {key: [_scaled(row.get(name, 0), unit) for name in names] for key, row in used.items()}
            partners = {left: [0] * len(names) for left, _ in pairs}
            for (left, right), value in pairs.items():
                partners[left] = _added(partners[left], _scaled(value, scale), rows[right])
            total = [[0] * len(names) for _ in names]
            for left, partner in partners.items():
                total = [_added(line, factor, partner) for line, factor in zip(total, rows[left], strict=True)]
            for i, j in combinations_with_replacement(range(len(names)), 2):
                if entry := (total[i][j] if i == j else total[i][j] + total[j][i]):
                    products[space, names[i], names[j]] = Fraction(entry, scale * unit**2)
        return Form(self.values, products)

    def spaces(self) -> list[str]:
        return sorted({space for space, _, _ in self.products})

    def matrix(self: Form, space: str) -> Matrix:
        """Return the symmetric matrix of the inner products in one space."""
        pairs = ((left, right, x) for (where, left, right), x in self.products.items() if where == space)
        entries, zero = {(left, right): x if left == right else x / 2 for left, right, x in pairs}, Fraction(0)
        names = sorted({name for pair in entries for name in pair})
        return [[entries.get((i, j) if i < j else (j, i), zero) for j in names] for i in names]


ZERO: Form = Form({}, {})
ONE = Form.value("1")


def weighted(parts: Iterable[tuple[Ring, Form[Any]]]) -> Form[Ring]:
    """Return the sum of weight * form, in one pass."""
    listed = list(parts)
    return Form(
        _collect((name, weight * value) for weight, form in listed for name, value in form.values.items()),
        _collect((pair, weight * value) for weight, form in listed for pair, value in form.products.items()),
    )
