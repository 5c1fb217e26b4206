"""Defines the number that a step is traced on when its parameters stay open. It records arithmetic as a term."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real
from typing import Any, NoReturn

from ratecert.certificates.core import terms
from ratecert.certificates.core.arithmetic import Arithmetic
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.terms import Term, build
from ratecert.certificates.format.notation import plain
from ratecert.certificates.methods.symbols import number


def as_term(value: Any) -> Term:
    return value.term if isinstance(value, Formula) else terms.number(number(value))


def _factors(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "*" else (term,)


@dataclass(frozen=True, eq=False)
class Formula(Arithmetic):
    term: Term

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, Formula | Real):
            return NotImplemented
        return Formula(build("+", self.term, as_term(other))) if isinstance(other, Formula) or other else self

    def __radd__(self, other: Any) -> Any:
        return Formula(build("+", as_term(other), self.term)) if other else self

    def __mul__(self, other: Any) -> Any:
        if not isinstance(other, Formula | Real):
            return NotImplemented
        if not isinstance(other, Formula) and number(other) in (0, 1, -1):
            negative = self.term.args[0] if self.term.op == "-" else build("-", self.term)
            return {0: Fraction(0), 1: self, -1: Formula(negative)}[int(number(other))]
        first, second = (self.term, other.term) if isinstance(other, Formula) else (as_term(other), self.term)
        if "-" in (first.op, second.op):
            return -(-self * other) if self.term.op == "-" else -(self * -other)
        return Formula(build("*", *_factors(first), *_factors(second)))

    def __truediv__(self, other: Any) -> Any:
        return self * (other**-1 if isinstance(other, Formula) else 1 / number(other))

    def __pow__(self, exponent: Any) -> Formula:
        if isinstance(exponent, Formula) or (power := number(exponent)).denominator > 2:
            self._refuse()
        base = self.term if power.denominator == 1 else build("sqrt", self.term)
        raised = base if abs(power.numerator) == 1 else build("^", base, terms.number(abs(power.numerator)))
        return Formula(build("/", raised) if power < 0 else raised)

    def __abs__(self) -> Formula:
        return Formula(build("abs", self.term.args[0] if self.term.op == "-" else self.term))

    def sqrt(self) -> Formula:
        return self ** Fraction(1, 2)

    def __str__(self) -> str:
        return plain(self.term)

    def __bool__(self) -> bool:
        """The tracer may ask whether a coefficient is there at all, but a user's step may not branch on one."""
        if not sys._getframe(1).f_globals.get("__name__", "").startswith("ratecert."):
            self._refuse()
        return True

    def _refuse(self, *_: object) -> NoReturn:
        raise InputError("a theorem needs coefficients that are made by + - * /, powers and roots, with no branch")

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __float__ = __index__ = __round__ = _refuse
    __rpow__ = __mod__ = __rmod__ = __floordiv__ = __rfloordiv__ = __and__ = __hash__ = _refuse
