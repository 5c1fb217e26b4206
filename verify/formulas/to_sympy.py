"""A tree as a SymPy expression, built node by node. A vector is a column of n rows."""

from functools import reduce
from operator import add, mul
from typing import Any

import sympy

from ratecert.certificates.core.terms import Node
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


def to_sympy(node: Node) -> Any:
    if node.op == "number":
        return sympy.Rational(node.value.numerator, node.value.denominator)
    if node.vector and node.op in ("name", "call", "E"):
        return sympy.MatrixSymbol(plain(node), sympy.Symbol("n", integer=True, positive=True), 1)
    args = [to_sympy(argument) for argument in node.args]
    if node.name:
        return sympy.Function(node.name, real=True)(*args) if args else sympy.Symbol(node.name, real=True)
    return OPERATIONS[node.op](*args) if node.op in OPERATIONS else sympy.Rel(*args, node.op, evaluate=False)
