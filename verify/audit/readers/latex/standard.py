"""Writes the inequalities of each class that a paper may cite as terms, at two points x and y.

The gradients at x and y are g and h, the values are a and b, and the least value is `least`.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

from ratecert.certificates.axioms.inequalities import Inequality, Sample
from ratecert.certificates.axioms.kinds import KINDS
from ratecert.certificates.axioms.kinds.base import Citable
from ratecert.certificates.core.forms import ONE, ZERO, Form
from ratecert.certificates.core.sorts import SCALAR, VECTOR
from ratecert.certificates.core.terms import Term, build, named, number

# A search meets hypotheses in this order, and those of any other class after them.
FIRST = ("smooth", "convex", "strongly-convex", "lipschitz", "pl")


@dataclass(frozen=True)
class _Written:
    """Arithmetic on a written value builds a term, as arithmetic on a vector builds a form."""

    term: Term

    def _joined(self, op: str, other: Term) -> _Written:
        return _Written(build(op, *(self.term.args if self.term.op == op else [self.term]), other))

    def __add__(self, other: _Operand) -> _Written:
        return self._joined("+", _term(other))

    def __sub__(self, other: _Operand) -> _Written:
        return self._joined("+", build("-", _term(other)))

    def __neg__(self) -> _Written:
        return _Written(build("-", self.term))

    def __mul__(self, other: _Operand) -> _Written:
        return self if other is ONE else self._joined("*", _term(other))

    def __rmul__(self, other: _Operand) -> _Written:
        return _Written(_term(other)) * self

    def __truediv__(self, other: _Operand) -> _Written:
        return self._joined("*", build("/", _term(other)))

    def __pow__(self, exponent: int) -> _Written:
        return _Written(build("^", self.term, number(exponent)))

    def dot(self, other: _Written) -> _Written:
        return _Written(build("dot", self.term, other.term))

    def squared(self) -> _Written:
        return _Written(build("norm", self.term)) ** 2


_Operand = _Written | Form | Fraction | int


def _term(operand: _Operand) -> Term:
    if isinstance(operand, Form):
        return number({ZERO: 0, ONE: 1}[operand])
    return operand.term if isinstance(operand, _Written) else number(operand)


class _Constants:
    def __getattr__(self, name: str) -> _Written:
        return _Written(named(name, SCALAR))


def _relations(inequalities: Callable[[Any, Sample, Sample], list[Inequality]]) -> list[Term]:
    def sample(point: str, gradient: str, value: str) -> Sample:
        return Sample(point, *map(_Written, (named(point, VECTOR), named(gradient, VECTOR), named(value, SCALAR))))

    return [
        build("<=" if at_most else ">=", _term(left if factor is None else factor * left), _term(right))
        for left, right, at_most, factor in inequalities(_Constants(), sample(*"xga"), sample(*"yhb"))
    ]


def citable() -> list[Citable]:
    listed = [kind.citable for kind in KINDS.values() if kind.citable]
    return sorted(listed, key=lambda each: FIRST.index(each.name) if each.name in FIRST else len(FIRST))


@cache
def signatures() -> dict[str, str]:
    """Give for each name that can be cited what follows the function, in the brackets."""
    return {each.name: each.constant for each in citable()} | {"minimiser": "star"}


@cache
def consequences() -> dict[str, list[Term]]:
    """Give the relations by the names that must be cited for them, with "least" if the least value must have a name."""
    found = {needs: _relations(each) for cited in citable() for needs, each in cited.consequences.items()}
    for cited in (cited for cited in citable() if cited.constant):
        found[cited.name].insert(0, build(">=" if cited.may_vanish else ">", named(cited.constant, SCALAR), number(0)))
    found["least"] = [build(">=", named("a", SCALAR), named("least", SCALAR))]
    return dict(sorted(found.items(), key=lambda pair: (" " in pair[0], " " in pair[0] and "least" not in pair[0])))


@cache
def interpolations() -> dict[str, list[Term]]:
    """Give the further relations under which values belong to a real function of the class."""
    return {needs: _relations(each) for cited in citable() for needs, each in cited.interpolation.items()}
