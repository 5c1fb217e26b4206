"""Factors a polynomial, and says nearly where it vanishes if that is at no rational function of one variable."""

from fractions import Fraction
from math import gcd, prod

import numpy as np

from ratecert.certificates.core.factors import leading, probe
from ratecert.certificates.core.polynomials import Polynomial
from ratecert.certificates.core.quotients import Number, factored, parts, sign, variable
from ratecert.certificates.format.rationals import rounded
from ratecert.certificates.methods.tunings import root
from ratecert.verify.formulas import algebra

# A cut lies this much further out than an irrational boundary, which is found to so many digits.
MARGIN, DIGITS = Fraction(1, 200), 4


def factors_of(whole: Polynomial) -> tuple[Fraction, list[tuple[Polynomial, int]]]:
    found = [(f if f.terms[leading(f.terms)] > 0 else -f, n) for f, n in algebra.factors(whole)[1]]
    return Fraction(probe(whole)) / prod(probe(f) ** n for f, n in found), found


def by_powers(factor: Polynomial, name: str) -> dict[int, Number]:
    rows = enumerate(algebra.by_power(factor, name))
    return {power: factored(whole, (part for part, _ in factors_of(whole)[1])) for power, whole in rows if whole}


def _of_square(powers: dict[int, Number]) -> list[Number]:
    if set(powers) != {0, 2} or sign(square := -powers[0] / powers[2]) < 0:
        return []
    constant, factors = parts(square)
    halves = (factored(factor) ** (power // 2) for factor, power in factors.items())
    return [] if any(n % 2 for n in factors.values()) else [prod(halves, start=rounded(root(constant), DIGITS))]


def _of_one_monomial(factor: Polynomial, name: str) -> list[Number]:
    """Where the factor is a polynomial in one monomial, solve for that, and then for the variable."""
    names = sorted(factor.variables, key=lambda other: other != name)
    first, *others = sorted([monomial.count(each) for each in names] for monomial in factor.terms)
    steps = np.array(others) - first
    direction = steps[0] // gcd(*steps[0])
    if direction[0] != 1 or (steps != np.outer(steps[:, 0], direction)).any():
        return []
    terms = {monomial.count(name): float(c) for monomial, c in factor.terms.items()}
    found = np.roots([terms.get(power, 0) for power in range(max(terms), -1, -1)])
    unit = prod(variable(other) ** -int(power) for other, power in zip(names[1:], direction[1:], strict=True))
    # A root far out is one that a cut was made for already.
    near = (x.real for x in found if not x.imag and 4 * MARGIN < x.real < 1 / (4 * MARGIN))
    return [rounded(Fraction(x), DIGITS) * unit for x in near]


def beside_boundaries(factor: Polynomial, name: str) -> list[Number]:
    """Return values of the variable on either side of each place where the factor vanishes."""
    boundaries = _of_square(by_powers(factor, name)) or _of_one_monomial(factor, name)
    return [boundary * (1 + side * MARGIN) for boundary in boundaries for side in (1, -1)]
