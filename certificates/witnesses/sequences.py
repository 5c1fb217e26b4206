"""Decides exactly how fast a linearly recurrent sequence decays. Polynomials list the leading coefficient first."""

from collections.abc import Sequence
from fractions import Fraction

Polynomial = list[Fraction]


def minimal_polynomial(terms: list[Fraction]) -> Polynomial:
    """Find the least recurrence by Berlekamp-Massey. The first 2n terms determine one of order up to n."""
    current, previous = [Fraction(1)], [Fraction(1)]
    order, shift, previous_miss = 0, 1, Fraction(1)
    for index in range(len(terms)):
        miss = sum((current[lag] * terms[index - lag] for lag in range(min(order + 1, len(current)))), Fraction(0))
        if miss:
            mended = current + [Fraction(0)] * (len(previous) + shift - len(current))
            for lag, coefficient in enumerate(previous, shift):
                mended[lag] -= miss / previous_miss * coefficient
            if 2 * order <= index:
                order, previous, previous_miss, shift = index + 1 - order, current, miss, 0
            current = mended
        shift += 1
    return (current + [Fraction(0)] * order)[: order + 1]


def product(left: Sequence[Fraction], right: Sequence[Fraction]) -> Polynomial:
    total = [Fraction(0)] * (len(left) + len(right) - 1)
    for i, a in enumerate(left):
        for j, b in enumerate(right):
            total[i + j] += a * b
    return total


def with_squared_roots(polynomial: Polynomial) -> Polynomial:
    """Square the roots by Graeffe's step: p(z) p(-z) is a polynomial in z^2."""
    return product(polynomial, [(-1) ** lag * coefficient for lag, coefficient in enumerate(polynomial)])[::2]


def has_root_outside(polynomial: Polynomial, radius: Fraction) -> bool:
    """Say whether some root has modulus >= radius > 0, by the Schur-Cohn recursion."""
    scaled = [coefficient / radius**lag for lag, coefficient in enumerate(polynomial)]
    while len(scaled) > 1:
        reflection = scaled[-1] / scaled[0]
        if abs(reflection) >= 1:
            return True
        scaled = [a - reflection * b for a, b in zip(scaled, reversed(scaled), strict=True)][:-1]
    return False
