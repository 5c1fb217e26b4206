"""Provides the operations on polynomials and rationals that the searches need beyond the checker's arithmetic."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

from flint import fmpq_mpoly_ctx

from ratecert.certificates.core.polynomials import Polynomial
from ratecert.solvers.arrays.exact import to_fmpq, to_fraction


@lru_cache(maxsize=20_000)
def by_power(p: Polynomial, variable: str) -> tuple[Polynomial, ...]:
    """Return the coefficients of 1, x, x^2 and so on in p, where x is the variable."""
    rows: dict[int, list[Any]] = {}
    for monomial, coefficient in p.terms.items():
        rest = tuple(other for other in monomial if other != variable)
        rows.setdefault(len(monomial) - len(rest), []).append((rest, coefficient))
    return tuple(Polynomial(rows.get(power, ())) for power in range(max(rows, default=0) + 1))


def degree_in(p: Polynomial, variable: str) -> int:
    return len(by_power(p, variable)) - 1


def height(p: Polynomial) -> Fraction:
    """Return the largest absolute value of a coefficient."""
    return Fraction(max(max(p.terms.values()), -min(p.terms.values())))


def content(p: Polynomial) -> Fraction:
    """Return the positive number that, divided out of p, leaves whole coefficients with no common factor."""
    numerators, denominators = ([getattr(c, part) for c in p.terms.values()] for part in ("numerator", "denominator"))
    return Fraction(math.gcd(*numerators) or 1, math.lcm(*denominators))


def _in_flint(*polynomials: Polynomial) -> tuple[list[Any], Callable[[Any], Polynomial]]:
    names = sorted(frozenset[str]().union(*(p.variables for p in polynomials)))
    ring = fmpq_mpoly_ctx.get(("x", len(names)), "lex")
    converted = [
        ring.from_dict({tuple(map(m.count, names)): to_fmpq(c) for m, c in p.terms.items()}) for p in polynomials
    ]

    def back(p: Any) -> Polynomial:
        return Polynomial(
            (tuple(name for name, power in zip(names, powers, strict=True) for _ in range(power)), to_fraction(c))
            for powers, c in p.terms()
        )

    return converted, back


@lru_cache(maxsize=5000)
def factors(p: Polynomial) -> tuple[Fraction, list[tuple[Polynomial, int]]]:
    (converted,), back = _in_flint(p)
    constant, found = converted.factor()
    return to_fraction(constant), [(back(factor), int(power)) for factor, power in found]


def exact_quotient(p: Polynomial, divisor: Polynomial) -> Polynomial | None:
    if not divisor.variables:
        return p * (1 / Fraction(divisor.constant))
    (dividend, converted), back = _in_flint(p, divisor)
    quotient, remainder = divmod(dividend, converted)
    return back(quotient) if remainder.is_zero() else None


def simplest(low: Fraction, high: Fraction) -> Fraction:
    """Return the rational of least denominator, and then of least size, strictly between `low` and `high`."""
    if low < 0 < high:
        return Fraction(0)
    if high <= 0:
        return -simplest(-high, -low)
    # Expand a/b and c/d as continued fractions while they agree. p/q and r/s are the last two convergents.
    a, b, c, d = map(int, (low.numerator, low.denominator, high.numerator, high.denominator))
    p, q, r, s = 1, 0, 0, 1
    while ((whole := a // b) + 1) * d >= c:
        a, b, c, d = d, c - whole * d, b, a - whole * b
        p, q, r, s = whole * p + r, whole * q + s, p, q
    return Fraction((whole + 1) * p + r, (whole + 1) * q + s)


def triangular_order(
    constraints: Sequence[tuple[Polynomial, bool]], penalty: Callable[[str], float], needs: Mapping[str, Iterable[str]]
) -> list[str]:
    """Order the variables so that each constraint tends to bound its last one linearly.

    Each constraint comes with whether it is an equation. The order is built from the end: the next is the variable
    that the fewest constraints still mention. One that `needs` others follows them.
    """
    mentions: dict[str, set[int]] = {variable: set() for last, first in needs.items() for variable in (last, *first)}
    for index, (p, _) in enumerate(constraints):
        for variable in p.variables:
            mentions.setdefault(variable, set()).add(index)
    waiting = Counter(variable for first in needs.values() for variable in set(first))

    def weight(variable: str, index: int) -> float:
        p, equation = constraints[index]
        parts = by_power(p, variable)
        if len(p.variables) == 1 and not equation:
            return 0.01
        return (2 if equation else 1) * (6 if len(parts) > 2 else 1.2 if parts[1].variables else 1)

    weights = {variable: {index: weight(variable, index) for index in found} for variable, found in mentions.items()}
    order: list[str] = []
    while weights:
        # A variable that is no longer in any constraint is left for the front.
        ready = (variable for variable in sorted(weights) if not waiting[variable])
        order.append(last := min(ready, key=lambda v: sum(weights[v].values()) + penalty(v) if weights[v] else 99))
        waiting.subtract(set(needs.get(last, ())))
        for index in weights.pop(last):
            for variable in constraints[index][0].variables & weights.keys():
                del weights[variable][index]
    return order[::-1]
