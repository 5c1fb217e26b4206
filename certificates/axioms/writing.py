"""Lets axioms and derivations write the core's terms with Python's operators."""

from __future__ import annotations

from fractions import Fraction

from ratecert.certificates.core import sorts
from ratecert.certificates.core.terms import Term, build, implication, named, number

Quantity = Term | Fraction | int


class Written(Term):
    """A written term builds larger ones by arithmetic, and relations by <= and >=. `==` still compares spellings."""

    def __add__(self, other: Quantity) -> Written:
        kept = [part for part in (self, written(other)) if part.spelling != "0"]
        return applied("+", *kept) if kept[1:] else next(iter(kept), self)

    def __radd__(self, other: Quantity) -> Written:
        return written(other) + self

    def __neg__(self) -> Written:
        return applied("-", self)

    def __sub__(self, other: Quantity) -> Written:
        return self + -written(other)

    def __mul__(self, other: Quantity) -> Written:
        if not isinstance(other, Term):
            return other * self
        return applied("*", self, other)

    def __rmul__(self, factor: Fraction | int) -> Written:
        if factor == 0 and self.sort.shape == sorts.SCALAR:
            return written(0)
        # The laws spell a multiple of the identity with its factor.
        return self if factor == 1 and self.op != sorts.IDENTITY else applied("*", factor, self)

    def __truediv__(self, divisor: Fraction | int) -> Written:
        return (1 / Fraction(divisor)) * self

    def __le__(self, other: Quantity) -> Written:
        return applied("<=", self, other)

    def __ge__(self, other: Quantity) -> Written:
        return applied(">=", self, other)

    def equals(self, other: Quantity) -> Written:
        return applied("=", self, other)

    def dot(self, other: Term) -> Written:
        return applied("dot", self, other)

    def squared(self) -> Written:
        """Return the square of a scalar, or of a vector's norm."""
        return applied("^", applied("norm", self) if self.vector else self, 2)

    def transposed(self) -> Written:
        return applied(sorts.TRANSPOSE, self)

    def mean(self, *conditions: Term) -> Written:
        return applied(sorts.GIVEN if conditions else "E", self, *conditions)


Axioms = dict[str, Written]


def written(value: Quantity) -> Written:
    return value if isinstance(value, Written) else Written(**vars(value if isinstance(value, Term) else number(value)))


def applied(op: str, *args: Quantity) -> Written:
    return written(build(op, *map(written, args)))


def symbol(name: str, kind: str, *args: Quantity) -> Written:
    return written(named(name, kind, *map(written, args)))


def symbols(names: str, kind: str) -> list[Written]:
    return [symbol(name, kind) for name in names.split()]


def squares(*vectors: Written) -> Written:
    """Return the squared norm of the vector that has these blocks."""
    return sum((vector.squared() for vector in vectors), written(0))


def summed(index: Written, count: Quantity, body: Term) -> Written:
    """Return the sum of the body over the indices from 0 to count - 1."""
    return applied(sorts.SUM, index, 0, written(count) - 1, body)


def for_all(*parts: Written) -> Written:
    """State the last part for all values of the others. An index runs from 0 up."""
    *variables, formula = parts
    for variable in reversed(variables):
        formula = applied(sorts.ALL, variable, implication(variable >= 0, formula) if variable.sort.whole else formula)
    return formula


def provided(*formulas: Term) -> Written:
    """State that the last formula holds if all before it do."""
    return written(implication(*formulas))
