"""Writes a user's formula for V in the terms of the class."""

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import reduce
from operator import add, mul
from typing import Any

from ratecert.certificates.claims.contraction import MAX_LOOKAHEAD
from ratecert.certificates.claims.theorems.bounds import CONSTANT, RECORD
from ratecert.certificates.core.errors import InputError, Rejected, quoted
from ratecert.certificates.core.forms import ONE, Form, Vector
from ratecert.certificates.core.quotients import variable
from ratecert.certificates.core.regions import evaluated
from ratecert.certificates.core.terms import Term
from ratecert.certificates.methods.equations import solve
from ratecert.certificates.methods.recurrence import MAX_CALLS
from ratecert.certificates.settings.families import Family
from ratecert.verify.theorems.regions import Piece

_UNFIT = (
    "V must be a sum of multiples of f(z) - f_star and of inner products of offsets and gradients, where z is the "
    "iterate or a point at which the next steps call an oracle"
)


class _Reading:
    def __init__(self, family: Family, piece: Piece, lookahead: int, *, is_rate: bool) -> None:
        self._cell = piece.cell if is_rate else {**piece.cell, "k": variable("k")}
        setting = family.at(piece.cell, variable("k"))
        self._family, self._member = family, setting.function_class.unknown()
        self._state = self._member.any_state(setting.recurrence)
        self.terms = self._member.terms(setting.recurrence, self._state, lookahead)
        self.terms |= {} if is_rate else {CONSTANT: ONE, RECORD: Form.value(RECORD)}
        solution = {f"{space}_star": self._member.solution()[f"{space}*"] for space in setting.function_class.spaces}
        least = {f"{name}_star": Form.value(f"{name}*") for name in self._member.term_names}
        self._known: dict[str, Any] = self.terms | least | solution | self._state

    def _call(self, term: Term) -> Any:
        member: Any = self._member
        names, (first, *others) = list(member.term_names), term.args
        if (
            term.name == "grad"
            and (of := first.name.removeprefix("of_")) in names
            and len(others) == 1
            and member.spaces == "x"
        ):
            return member.gradient(names.index(of), self.value(others[0]))
        if term.name in names and not others and member.spaces == "x":
            point, slope = self.value(first), member.solution()[f"{term.name}*"]
            tangent = Form.value(f"{term.name}*") + slope.dot(point - member.solution()["x*"])
            return member.excess(names.index(term.name), point) + tangent
        raise InputError(f"V cannot call {quoted(term.name)} in this way: {_UNFIT}")

    def value(self, term: Term) -> Any:
        if term.symbols <= {*self._cell, *self._family.parameters}:
            return evaluated(self._family.written_out(term), self._cell)
        if term.op == "^" and term.args[0].op == "norm" and term.args[1].value == 2:
            return self.value(term.args[0].args[0]).squared()
        if term.op == "call":
            return self._call(term)
        if term.op == "name" and term.name in self._known:
            return self._known[term.name]
        if term.op not in ("+", "*", "-", "dot"):
            raise InputError(f"V has {quoted(term.name or term.op)} in it: {_UNFIT}")
        args = list(map(self.value, term.args))
        if term.op == "*" and sum(isinstance(each, Form | Vector) for each in args) > 1:
            raise InputError(_UNFIT)
        if term.op == "+" and any(isinstance(each, Form) for each in args):
            args = [each if isinstance(each, Form) else each * ONE for each in args]
        return (
            -args[0]
            if term.op == "-"
            else args[0].dot(args[1])
            if term.op == "dot"
            else reduce(add if term.op == "+" else mul, args)
        )

    def entries(self, form: Form) -> Mapping[Any, Any]:
        whole = form.substitute(self._member.definitions)
        return {**whole.values, **whole.products}


def weights_of(formula: Term, family: Family, piece: Piece, *, is_rate: bool) -> dict[str, Term]:
    calls = max(1, len(family.at(piece.cell).recurrence.calls))
    for lookahead in range(1, 1 + min(MAX_LOOKAHEAD if is_rate else 1, MAX_CALLS // calls)):
        reading = _Reading(family, piece, lookahead, is_rate=is_rate)
        if not isinstance(whole := reading.value(formula), Form):
            break
        # Of two names for one term, the one that speaks of the iterate is taken.
        names = sorted(reading.terms, key=lambda name: len(re.findall(r"\[\d", name)))
        columns = [reading.entries(form) for form in (*map(reading.terms.__getitem__, names), whole)]
        keys = dict.fromkeys(key for column in columns for key in column)
        try:
            found = solve(([column.get(key, Fraction(0)) for column in columns] for key in keys), len(names))
        except Rejected:
            continue
        if found is not None:
            return {name: piece.formula(weight) for name, weight in zip(names, found, strict=True) if weight}
    raise InputError(_UNFIT)
