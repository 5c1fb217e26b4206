"""Turns a term into a SymPy expression, from its leaves up. A vector is a column of n rows."""

from functools import reduce
from operator import add, mul
from typing import Any

import sympy

from ratecert.certificates.core.terms import Term
from ratecert.certificates.text.notation import plain


def _dot(u: Any, v: Any) -> Any:
    return sympy.Trace(u.T * v)


def _equal(left: Any, right: Any) -> Any:
    columns = [side for side in (left, right) if side.is_Matrix]
    zero = sympy.ZeroMatrix(*columns[0].shape) if len(columns) == 1 else None
    return sympy.Eq(*((left, right) if zero is None else (columns[0], zero)), evaluate=False)


OPERATIONS: dict[str, Any] = {
    "+": lambda *args: reduce(add, args),
    "*": lambda *args: reduce(mul, args),
    "-": lambda arg: -arg,
    "/": lambda arg: 1 / arg,
    "^": sympy.Pow,
    "sqrt": sympy.sqrt,
    "abs": sympy.Abs,
    "min": lambda *args: sympy.Min(*args, evaluate=False),
    "max": lambda *args: sympy.Max(*args, evaluate=False),
    "dot": _dot,
    "norm": lambda u: sympy.sqrt(_dot(u, u)),
    "E": sympy.Function("E", real=True),
    "=": _equal,
}


def _expression(term: Term, args: list[Any]) -> Any:
    if term.op == "number":
        return sympy.Rational(term.value.numerator, term.value.denominator)
    if term.vector and term.op in ("name", "call", "E"):
        return sympy.MatrixSymbol(plain(term), sympy.Symbol("n", integer=True, positive=True), 1)
    if term.name:
        return sympy.Function(term.name, real=True)(*args) if args else sympy.Symbol(term.name, real=True)
    return OPERATIONS[term.op](*args) if term.op in OPERATIONS else sympy.Rel(*args, term.op, evaluate=False)


def to_sympy(term: Term) -> Any:
    return term.fold(_expression)
