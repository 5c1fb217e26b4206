"""Writes a polynomial in the distances to a variable's bounds, where nonnegative coefficients show it nonnegative.

Taking the variables in turn gives the Bernstein coefficients on the box that their bounds map onto.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ratecert.certificates.core.polynomials import ONE, Polynomial, total
from ratecert.certificates.core.rules import Line
from ratecert.certificates.core.statements import NONNEGATIVE, POSITIVE
from ratecert.verify.formulas.algebra import by_power
from ratecert.verify.formulas.deduction import Deduction

Row = Sequence[Polynomial]


class Bound(NamedTuple):
    """A bound is a line that says t = direction * slope * x + offset >= 0, with the slope positive."""

    line: Line
    slope: Line
    direction: int
    offset: Polynomial

    @property
    def strict(self) -> bool:
        return self.line.sign == POSITIVE


def _convolved(left: Row, right: Row) -> list[Polynomial]:
    places = range(len(left) + len(right) - 1)
    return [total(a * right[k - i] for i, a in enumerate(left) if 0 <= k - i < len(right)) for k in places]


def _substituted(p: Polynomial, variable: str, numerator: Row, denominator: Row) -> list[Polynomial]:
    """Return the coefficients of denominator^n p(numerator/denominator), by Horner's rule."""
    *lower, top = by_power(p, variable)
    result, scale = [top], [ONE]
    for coefficient in reversed(lower):
        scale = _convolved(scale, denominator)
        result = [a + coefficient * b for a, b in zip(_convolved(result, numerator), scale, strict=True)]
    return result


def from_bound(p: Polynomial, variable: str, t: Bound) -> list[Polynomial]:
    """Return the c_k such that slope^n p is the sum of c_k t^k, where n is the degree of p in the variable."""
    return _substituted(p, variable, [t.offset * -t.direction, ONE * t.direction], [t.slope.polynomial, Polynomial()])


def between_bounds(p: Polynomial, variable: str, t: Bound, s: Bound) -> list[Polynomial]:
    """Return the b_k with width^n p = sum of b_k t^k s^(n - k), where width = s.slope t + t.slope s is free of x."""
    position = [t.offset * -t.direction, s.offset * t.direction]
    return _substituted(p, variable, position, [t.slope.polynomial, s.slope.polynomial])


def _divided(rules: Deduction, line: Line, positive: Line, times: int, p: Polynomial) -> Line:
    return line if positive.polynomial == ONE else rules.divide(line, rules.multiply(*[positive] * times), p)


def proof_from_bound(rules: Deduction, p: Polynomial, t: Bound, coefficients: Sequence[Line]) -> Line:
    terms = [rules.multiply(c, *[t.line] * k) if k else c for k, c in enumerate(coefficients) if c.polynomial]
    return _divided(rules, rules.add(*terms), t.slope, len(coefficients) - 1, p)


def proof_between(
    rules: Deduction, p: Polynomial, variable: str, t: Bound, s: Bound, coefficients: Sequence[Line]
) -> Line:
    """Prove p >= 0 from its coefficients between two bounds. Split off t = 0, since the width may be 0 there."""
    n, distance = len(coefficients) - 1, t.line.polynomial
    inside = t.line if t.strict else rules.assume(distance, POSITIVE)
    terms = [rules.multiply(b, *[inside] * k, *[s.line] * (n - k)) for k, b in enumerate(coefficients) if b.polynomial]
    width = rules.add(rules.multiply(s.slope, inside), rules.multiply(t.slope, s.line))
    line = _divided(rules, rules.add(*terms), width, n, p)
    if t.strict:
        return line
    at_bound = rules.both(t.line, rules.assume(-distance, NONNEGATIVE))
    rest = total(c * distance**k for k, c in enumerate(from_bound(p, variable, t)[1:]))
    return rules.split(
        distance, line, _divided(rules, rules.add(coefficients[0], rules.scale(at_bound, rest)), t.slope, n, p)
    )


def halves(rules: Deduction, t: Bound, s: Bound) -> tuple[Polynomial, tuple[Bound, Bound], tuple[Bound, Bound]]:
    """Return a polynomial that changes sign at the middle, and the bounds of its positive half and of the other."""
    cut = s.slope.polynomial * t.line.polynomial - t.slope.polynomial * s.line.polynomial
    slope = rules.multiply(rules.constant(ONE * 2), t.slope, s.slope)
    offset = s.slope.polynomial * t.offset - t.slope.polynomial * s.offset
    past = Bound(rules.assume(cut, POSITIVE), slope, t.direction, offset)
    return cut, (past, s), (t, Bound(rules.assume(-cut, NONNEGATIVE), slope, s.direction, -offset))
