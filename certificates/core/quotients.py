"""Defines rational functions of positive variables, which stand in for numbers when a claim is made for all of them.

A comparison answers only if its answer is the same for all positive values, and a divisor must be nowhere zero. So code
that runs on these numbers takes the path, and gives the result, that it would at each single point.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache
from math import gcd, inf, lcm, prod
from typing import Any

from ratecert.certificates.core import polynomials
from ratecert.certificates.core.arithmetic import Arithmetic
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.factors import degrees, divided, end_of, leading, probe
from ratecert.certificates.core.polynomials import Polynomial, product

# A number is a fraction or a quotient. Code that was written for fractions is handed either.
Number = Any
MAX_DEGREE, MAX_EXPANDED, MAX_TERMS, MAX_ELEVATIONS = 400, 100_000, 4000, 24


class Undecided(Rejected):
    """The `factor` is not seen to keep one sign or, under a root, to be a square."""

    def __init__(self, factor: Polynomial, *, under_root: bool = False) -> None:
        super().__init__("a square root is not rational" if under_root else "a sign is not the same throughout")
        self.factor, self.under_root = factor, under_root


@lru_cache(maxsize=4096)
def is_positive(factor: Polynomial) -> bool:
    """Say whether no coefficient is negative, if need be after multiplying by sums 1 + p, as Polya did."""
    if min(factor.terms.values()) > 0 or not factor.variables:
        return min(factor.terms.values()) > 0
    if not all(is_positive(end_of(factor, name, end)[1]) for name in factor.variables for end in (min, max)):
        return False
    sums = product(Polynomial.monomial(name) + 1 for name in factor.variables)
    for _ in range(MAX_ELEVATIONS):
        if min(factor.terms.values()) > 0:
            return True
        if len(factor.terms) > MAX_TERMS or min(probe(factor), sum(factor.terms.values())) <= 0:
            break
        factor *= sums
    return False


def _made(constant: Fraction, factors: Mapping[Polynomial, int]) -> Number:
    kept = {factor: power for factor, power in factors.items() if power}
    if sum(max(degrees(factor).values()) * abs(power) for factor, power in kept.items()) > MAX_DEGREE:
        raise Rejected("a formula is past the limit of degree")
    return Quotient(constant, kept) if constant and kept else constant


def parts(number: Number) -> tuple[Fraction, Mapping[Polynomial, int]]:
    return (number.constant, number.factors) if isinstance(number, Quotient) else (Fraction(number), {})


def variables_in(numbers: Iterable[Number]) -> set[str]:
    return {name for number in numbers for factor in parts(number)[1] for name in factor.variables}


def factored(whole: Polynomial, likely: Iterable[Polynomial] = ()) -> Number:
    """Make a number of a polynomial, and take out those factors that are likely to cancel later."""
    if not whole:
        return Fraction(0)
    values = whole.terms.values()
    constant = Fraction(gcd(*(c.numerator for c in values)), lcm(*(c.denominator for c in values)))
    constant *= 1 if whole.terms[leading(whole.terms)] > 0 else -1
    whole, factors = whole * (1 / constant), dict[Polynomial, int]()
    singles = [Polynomial.monomial(name) + shift for name in sorted(whole.variables) for shift in (0, 1)]
    for factor in dict.fromkeys([*singles, *likely]):
        while whole.variables and (rest := divided(whole, factor)):
            whole, factors[factor] = rest, factors.get(factor, 0) + 1
    return _made(constant, factors | {whole: 1}) if whole.variables else _made(constant * whole.constant, factors)


def expanded(factors: Mapping[Polynomial, int]) -> Polynomial:
    highest = Counter[str]()
    for factor, power in factors.items():
        highest.update({name: power * degree for name, degree in degrees(factor).items()})
    if min(prod(n + 1 for n in highest.values()), prod(len(f.terms) ** n for f, n in factors.items())) > MAX_EXPANDED:
        raise Rejected(f"a formula may expand past the limit of {MAX_EXPANDED:,} terms")
    return product(sorted((f for f, power in factors.items() for _ in range(power)), key=lambda f: len(f.terms)))


def total(numbers: Iterable[Number]) -> Number:
    """Add up in whole coefficients, leaving outside what all terms have in common."""
    listed = [parts(number) for number in numbers if number]
    factors = dict.fromkeys(factor for _, own in listed for factor in own)
    common = {factor: min(own.get(factor, 0) for _, own in listed) for factor in factors}
    unit = lcm(*(constant.denominator for constant, _ in listed))
    whole = polynomials.total(
        expanded({factor: own.get(factor, 0) - power for factor, power in common.items()}) * int(constant * unit)
        for constant, own in listed
    )
    return factored(whole, factors) * _made(Fraction(1, unit), common)


def sign(number: Number) -> int:
    constant, factors = parts(number)
    for factor in factors:
        if not is_positive(factor):
            raise Undecided(factor)
    return (constant > 0) - (constant < 0)


def variable(name: str) -> Number:
    return factored(Polynomial.monomial(name))


class Quotient(Arithmetic):
    """A quotient is a constant times powers of polynomials. It is not identically zero."""

    def __init__(self, constant: Fraction, factors: Mapping[Polynomial, int]) -> None:
        self.constant, self.factors = constant, factors

    @cached_property
    def _probe(self) -> Fraction:
        return prod((Fraction(probe(factor)) ** power for factor, power in self.factors.items()), start=self.constant)

    def __hash__(self) -> int:
        return hash(self._probe)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Quotient | Fraction | int) and hash(self) == hash(other) and not self - other

    def __add__(self, other: Number) -> Number:
        return total([self, other]) if isinstance(other, Quotient | Fraction | int) else NotImplemented

    def __mul__(self, other: Number) -> Number:
        if not isinstance(other, Quotient | Fraction | int):
            return NotImplemented
        constant, factors = parts(other)
        powers = {factor: self.factors.get(factor, 0) + power for factor, power in factors.items()}
        return _made(self.constant * constant, {**self.factors, **powers})

    def __pow__(self, exponent: int) -> Number:
        if exponent < 0:
            sign(self)
        if abs(exponent) > MAX_DEGREE:
            raise Rejected("a formula is past the limit of degree")
        return _made(self.constant**exponent, {factor: power * exponent for factor, power in self.factors.items()})

    def __abs__(self) -> Number:
        return self * sign(self)

    def _beside(self, other: Number) -> int:
        return -1 if other == inf else 1 if other == -inf else sign(self - other)

    def __lt__(self, other: Number) -> bool:
        return self._beside(other) < 0

    def __gt__(self, other: Number) -> bool:
        return self._beside(other) > 0

    def __le__(self, other: Number) -> bool:
        return not self > other

    def __ge__(self, other: Number) -> bool:
        return not self < other


def substituted(number: Number, values: Mapping[str, Number]) -> Number:
    """Put positive numbers for some of the variables."""
    constant, factors = parts(number)

    def at(factor: Polynomial) -> Number:
        known = {name: values[name] if name in values else variable(name) for name in factor.variables}
        return total(prod(map(known.__getitem__, monomial), start=c) for monomial, c in factor.terms.items())

    return prod((at(factor) ** power for factor, power in factors.items()), start=constant)
