"""Defines polynomials with rational coefficients. A monomial is the sorted tuple of its variables, with repeats."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction
from functools import cached_property
from math import isqrt, prod
from zlib import crc32

from ratecert.certificates.core.errors import InputError

Monomial = tuple[str, ...]
Rational = Fraction | int
MAX_PAIRS = 300_000


def _leading(terms: Collection[Monomial]) -> Monomial:
    """Return the greatest monomial, in an order that multiplication keeps."""
    return max(zip(map(len, terms), terms, strict=True))[1]


def _over(terms: Mapping[Monomial, Rational], divisor: Polynomial) -> tuple[Monomial, int] | None:
    """Divide one leading term by the other."""
    rest = list(leading := _leading(terms))
    for name in divisor.leading:
        if name not in rest:
            return None
        rest.remove(name)
    whole, left = divmod(terms[leading], divisor.terms[divisor.leading])
    return None if left else (tuple(rest), whole)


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

    @cached_property
    def leading(self) -> Monomial:
        return _leading(self.terms)

    @cached_property
    def degrees(self) -> dict[str, int]:
        return {name: max(monomial.count(name) for monomial in self.terms) for name in self.variables}

    @cached_property
    def probe(self) -> Rational:
        """Return the value at one fixed point of positive integers, which tells most polynomials apart at once."""
        point = {name: 100 + crc32(name.encode()) % 900 for name in self.variables}
        return sum(prod(map(point.__getitem__, monomial), start=c) for monomial, c in self.terms.items())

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

    def divided(self, divisor: Polynomial) -> Polynomial | None:
        """Return the quotient, if there is one with whole coefficients."""
        if divisor.probe and self.probe % divisor.probe:
            return None
        rest, found = dict(self.terms), []
        while rest:
            if (term := _over(rest, divisor)) is None:
                return None
            found.append(term)
            for monomial, c in divisor.terms.items():
                if left := rest.pop(key := tuple(sorted(monomial + term[0])), 0) - c * term[1]:
                    rest[key] = left
        return Polynomial(found)

    def root(self) -> Polynomial | None:
        """Return a square root, if there is one with whole coefficients."""
        root = first = Polynomial([(self.leading[::2], isqrt(abs(int(self.terms[self.leading]))))])
        if (first * first).terms != {self.leading: self.terms[self.leading]}:
            return None
        while (rest := self - root * root) and (term := _over(rest.terms, 2 * first)):
            root += Polynomial([term])
        return None if rest else root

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
