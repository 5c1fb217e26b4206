"""Turns a term into a SymPy expression, from its leaves up. A vector is a column of n rows."""

from functools import reduce
from operator import add, mul
from typing import Any

import sympy

from ratecert.certificates.core import sorts
from ratecert.certificates.core.terms import Term
from ratecert.certificates.format.notation import plain

ROWS = sympy.Symbol("n", integer=True, positive=True)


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
    sorts.POW: sympy.Pow,
    sorts.EXP: sympy.exp,
    sorts.LOG: sympy.log,
    sorts.TRANSPOSE: lambda matrix: matrix.T,
    sorts.INVERSE: lambda matrix: matrix.I,
    sorts.IDENTITY: lambda: sympy.Identity(ROWS),
    sorts.SUM: lambda index, low, high, body: sympy.Sum(body, (index, low, high)),
}


def _expression(term: Term, args: list[Any]) -> Any:
    if term.op == "number":
        return sympy.Rational(term.value.numerator, term.value.denominator)
    is_opaque = term.op in (sorts.GIVEN, sorts.PAST, sorts.LEAST, sorts.GREATEST)
    if term.sort.shape != sorts.SCALAR and (is_opaque or term.op in ("name", "call", "E", sorts.SUM)):
        return sympy.MatrixSymbol(plain(term), ROWS, 1 if term.vector else ROWS)
    if is_opaque or (term.op == "norm" and term.args[0].matrix):
        return sympy.Symbol(plain(term), real=True)
    if term.name:
        name = term.name.replace("_{#}", "")
        return sympy.Function(name, real=True)(*args) if args else sympy.Symbol(name, real=True)
    if term.matrix and term.op in sorts.RELATIONS and term.op != "=":
        small, large = args if "<" in term.op else args[::-1]
        least = sympy.Function("least_eigenvalue", real=True)(large - small)
        return sympy.Rel(least, 0, term.op.replace("<", ">"), evaluate=False)
    return OPERATIONS[term.op](*args) if term.op in OPERATIONS else sympy.Rel(*args, term.op, evaluate=False)


def to_sympy(term: Term) -> Any:
    return term.fold(_expression)
