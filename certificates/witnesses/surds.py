"""Defines exact real numbers built from rationals and square roots, so that a norm is replayed without rounding."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, total_ordering
from itertools import count

from ratecert.certificates.core.terms import Term, build, joined, number
from ratecert.certificates.methods.tunings import root as rough_root

MAX_ROOTS = 6
_serials = count()


class Undefined(Exception):
    """A value is undefined if it divides by zero, is the root of a negative number, or is too long to work with."""


@dataclass(frozen=True, eq=False)
class Root:
    """A root is the square root of a positive number that holds only roots of a lower serial."""

    radicand: Real
    serial: int


@total_ordering
class Surd:
    """A surd is a + b root, where a and b hold only lower roots. The roots need not be independent."""

    def __init__(self, a: Real, b: Real, root: Root) -> None:
        self.a, self.b, self.root = a, b, root
        inner = (part.roots for part in (a, b, root.radicand) if isinstance(part, Surd))
        self.roots: frozenset[Root] = frozenset([root]).union(*inner)
        if len(self.roots) > MAX_ROOTS:
            raise Undefined(f"a number has more than {MAX_ROOTS} square roots")

    def _aligned(self, other: Real | int) -> tuple[Root, Real, Real, Real, Real]:
        root = other.root if isinstance(other, Surd) and other.root.serial > self.root.serial else self.root
        return root, *_over(root, self), *_over(root, other)

    def __add__(self, other: Real | int) -> Real:
        root, a, b, c, d = self._aligned(other)
        return _surd(a + c, b + d, root)

    def __mul__(self, other: Real | int) -> Real:
        root, a, b, c, d = self._aligned(other)
        return _surd(a * c + b * d * root.radicand, a * d + b * c, root)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Real:
        return Surd(-self.a, -self.b, self.root)

    def __sub__(self, other: Real | int) -> Real:
        return self + -other

    def __rsub__(self, other: Real | int) -> Real:
        return -self + other

    @property
    def field_norm(self) -> Real:
        return self.a * self.a - self.b * self.b * self.root.radicand

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Surd | Fraction | int) and sign(self - other) == 0

    def __lt__(self, other: Real | int) -> bool:
        return sign(self - other) < 0

    def __float__(self) -> float:
        return float(self.a) + float(self.b) * math.sqrt(max(float(self.root.radicand), 0))


Real = Fraction | Surd


def _over(root: Root, value: Real | int) -> tuple[Real, Real]:
    if isinstance(value, Surd):
        return (value.a, value.b) if value.root is root else (value, Fraction(0))
    return Fraction(value), Fraction(0)


def _surd(a: Real, b: Real, root: Root) -> Real:
    return Surd(a, b, root) if isinstance(b, Surd) or b else a


def sign(value: Real) -> int:
    if not isinstance(value, Surd):
        return (value.numerator > 0) - (value.numerator < 0)
    a, b = sign(value.a), sign(value.b)
    return (a or b) if a * b >= 0 else a * sign(value.field_norm)


def reciprocal(value: Real) -> Real:
    if sign(value) == 0:
        raise Undefined("a divisor is zero")
    if not isinstance(value, Surd):
        return 1 / value
    norm = value.field_norm
    # A norm of zero means that the two parts are equal.
    return Surd(value.a, -value.b, value.root) * reciprocal(norm) if sign(norm) else reciprocal(2 * value.a)


@lru_cache(maxsize=4096)
def _whole_root(n: int) -> Root:
    return Root(Fraction(n), next(_serials))


def square_root(value: Real) -> Real:
    if sign(value) < 0:
        raise Undefined("a radicand is negative")
    if isinstance(value, Surd):
        return Surd(Fraction(0), Fraction(1), Root(value, next(_serials))) if sign(value) else Fraction(0)
    n, outside = value.numerator * value.denominator, Fraction(1, value.denominator)
    if math.isqrt(n) ** 2 == n:
        return outside * math.isqrt(n)
    for factor in 2, 3, 5, 7:
        while n % factor**2 == 0:
            n, outside = n // factor**2, outside * factor
    return Surd(Fraction(0), outside, _whole_root(n))


def nearly(value: Real) -> Fraction:
    """Return the value with each root good to 30 digits."""
    return (
        nearly(value.a) + nearly(value.b) * rough_root(nearly(value.root.radicand))
        if isinstance(value, Surd)
        else value
    )


def as_node(value: Real) -> Term:
    if not isinstance(value, Surd):
        return number(value)
    size = value.b if sign(value.b) > 0 else -value.b
    term = joined("*", [*([] if size == 1 else [as_node(size)]), build("sqrt", as_node(value.root.radicand))])
    return joined(
        "+", [*([as_node(value.a)] if sign(value.a) else []), build("-", term) if sign(value.b) < 0 else term]
    )
