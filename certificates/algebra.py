"""Linear combinations of named vectors, and the quadratic forms that their inner products make."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

from ratecert.certificates.errors import InputError

Coefficient = Fraction | int
Matrix = list[list[Fraction]]
Key = TypeVar("Key")


def _collect(terms: Iterable[tuple[Key, Fraction]]) -> dict[Key, Fraction]:
    total: dict[Key, Fraction] = {}
    for key, coefficient in terms:
        total[key] = total[key] + coefficient if key in total else coefficient
    return {key: coefficient for key, coefficient in total.items() if coefficient}


def _exact(factor: object) -> Fraction:
    if not isinstance(factor, Fraction | int):
        raise InputError(f"a traced quantity can be scaled only by an exact number, not by {type(factor).__name__}")
    return Fraction(factor)


@dataclass(frozen=True)
class Vector:
    """The sum of coefficient * basis vector. Vectors of different spaces may differ in dimension, and never meet."""

    space: str
    coefficients: Mapping[str, Fraction]

    @staticmethod
    def basis(space: str, name: str) -> Vector:
        return Vector(space, {name: Fraction(1)})

    @staticmethod
    def of(space: str, coordinates: Iterable[Fraction]) -> Vector:
        """A concrete vector, in the orthonormal basis "0", "1", ..."""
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
        return Vector(self.space, _collect([*self.coefficients.items(), *other.coefficients.items()]))

    def __mul__(self, factor: Coefficient) -> Vector:
        scale = _exact(factor)
        return Vector(self.space, _collect((name, scale * value) for name, value in self.coefficients.items()))

    __rmul__ = __mul__

    def __neg__(self) -> Vector:
        return self * -1

    def __sub__(self, other: Vector) -> Vector:
        return self + -other

    def __truediv__(self, divisor: Coefficient) -> Vector:
        return self * (1 / _exact(divisor))

    def dot(self, other: Vector) -> Form:
        self._require_same_space(other)
        products = (
            ((self.space, min(left, right), max(left, right)), a * b)
            for left, a in self.coefficients.items()
            for right, b in other.coefficients.items()
        )
        return Form({}, _collect(products))

    def squared(self) -> Form:
        return self.dot(self)

    def substitute(self, vectors: Mapping[str, Vector]) -> Vector:
        return sum((value * vectors[name] for name, value in self.coefficients.items()), Vector(self.space, {}))


@dataclass(frozen=True)
class Form:
    """A linear combination of function values and of inner products, keyed (space, left, right)."""

    values: Mapping[str, Fraction]
    products: Mapping[tuple[str, str, str], Fraction]

    def __add__(self, other: Form) -> Form:
        return Form(
            _collect([*self.values.items(), *other.values.items()]),
            _collect([*self.products.items(), *other.products.items()]),
        )

    def __mul__(self, factor: Coefficient) -> Form:
        scale = _exact(factor)
        return Form(
            _collect((name, scale * value) for name, value in self.values.items()),
            _collect((pair, scale * value) for pair, value in self.products.items()),
        )

    __rmul__ = __mul__

    def __neg__(self) -> Form:
        return self * -1

    def __sub__(self, other: Form) -> Form:
        return self + -other

    def __truediv__(self, divisor: Coefficient) -> Form:
        return self * (1 / _exact(divisor))

    def matrix(self, space: str) -> Matrix:
        """The symmetric matrix of the inner products in one space."""
        entries = {(left, right): value for (where, left, right), value in self.products.items() if where == space}
        names = sorted({name for pair in entries for name in pair})
        return [[entries.get((min(i, j), max(i, j)), Fraction(0)) / (1 if i == j else 2) for j in names] for i in names]


ZERO = Form({}, {})


def is_semidefinite(symmetric: Matrix) -> bool:
    """Whether z' M z >= 0 for all z, by elimination: a pivot is positive, or its whole row is zero."""
    rest = symmetric
    while rest:
        pivot, *row = rest[0]
        if pivot < 0 or (pivot == 0 and any(row)):
            return False
        factors = [entry / pivot if entry else entry for entry in row]
        rest = [
            [entry - factor * above for entry, above in zip(line[1:], row, strict=True)]
            for line, factor in zip(rest[1:], factors, strict=True)
        ]
    return True
