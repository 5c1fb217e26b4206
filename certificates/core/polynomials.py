"""Defines polynomials with rational coefficients. A monomial is the sorted tuple of its variables, with repeats."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property

from ratecert.certificates.core.errors import InputError

Monomial = tuple[str, ...]
Rational = Fraction | int
MAX_PAIRS = 300_000


class Polynomial:
    def __init__(self, terms: Iterable[tuple[Monomial, Rational]] = ()) -> None:
        total: dict[Monomial, Rational] = {}
        for monomial, coefficient in terms:
            total[monomial] = total[monomial] + coefficient if monomial in total else coefficient
        # Whole coefficients are kept as integers, which are many times faster.
        self.terms = {m: c.numerator if c.denominator == 1 else c for m, c in total.items() if c}

    @staticmethod
    def of(value: Polynomial | Rational) -> Polynomial:
        return value if isinstance(value, Polynomial) else Polynomial([((), value)])

    @staticmethod
    def monomial(*variables: str) -> Polynomial:
        return Polynomial([(tuple(sorted(variables)), 1)])

    @cached_property
    def variables(self) -> frozenset[str]:
        return frozenset[str]().union(*self.terms)

    @cached_property
    def _hash(self) -> int:
        return hash(frozenset(self.terms.items()))

    @property
    def constant(self) -> Rational:
        return self.terms.get((), 0)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self.terms == other.terms

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: Polynomial | Rational) -> Polynomial:
        return Polynomial([*self.terms.items(), *Polynomial.of(other).terms.items()])

    def __neg__(self) -> Polynomial:
        return self * -1

    def __sub__(self, other: Polynomial | Rational) -> Polynomial:
        return self + -other

    def __mul__(self, other: Polynomial | Rational) -> Polynomial:
        if not isinstance(other, Polynomial):
            return self if other == 1 else Polynomial((monomial, c * other) for monomial, c in self.terms.items())
        if len(self.terms) * len(other.terms) > MAX_PAIRS:
            raise InputError(f"a product expands past the limit of {MAX_PAIRS:,} terms")
        pairs = other.terms.items()
        return Polynomial((tuple(sorted(m + n)), a * b) for m, a in self.terms.items() for n, b in pairs)

    __radd__, __rmul__ = __add__, __mul__

    def __pow__(self, exponent: int) -> Polynomial:
        return product([self] * exponent)

    def __str__(self) -> str:
        return " + ".join(" ".join([str(c), *monomial]) for monomial, c in sorted(self.terms.items())) or "0"


def total(parts: Iterable[Polynomial]) -> Polynomial:
    return Polynomial(term for part in parts for term in part.terms.items())


def product(factors: Iterable[Polynomial]) -> Polynomial:
    result = None
    for factor in factors:
        result = factor if result is None else result * factor
    return ONE if result is None else result


ONE = Polynomial.of(1)
