"""Reads parameters as exact numbers, or as formulas in one another. A formula is parsed and never run."""

import ast
import numbers
import operator
import re
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import TypeVar

from ratecert.certificates.core.errors import InputError, quoted, require_known, suggestion
from ratecert.certificates.format.rationals import MAX_DIGITS, Value, bits, is_number, parse_rational

Given = TypeVar("Given")
MAX_FORMULA = 300
MAX_BITS = 4 * MAX_DIGITS
_ARITHMETIC: dict[type[ast.operator], Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def merged(*parts: Iterable[tuple[str, Given]]) -> dict[str, Given]:
    values: dict[str, Given] = {}
    for name, value in (pair for part in parts for pair in part):
        if name in values:
            raise InputError(f"{quoted(name)} is given twice")
        values[name] = value
    return values


def with_mu(method: str, values: Mapping[str, Value]) -> Mapping[str, Value]:
    """Rename sigma to mu for Katyusha, whose paper writes sigma."""
    if method != "katyusha":
        return values
    return merged(
        (("mu" if name == "sigma" else name), (re.sub(r"\bsigma\b", "mu", x) if isinstance(x, str) else x))
        for name, x in values.items()
    )


def assignments(arguments: Iterable[str]) -> dict[str, Value]:
    """Read the NAME=VALUE arguments of a command line."""
    parts = [argument.partition("=") for argument in arguments]
    for name, equals, value in parts:
        if not (name.strip() and value.strip()):
            raise InputError(f"a parameter is written NAME=VALUE with no spaces, not {quoted(name + equals + value)}")
    return merged((name.strip(), value) for name, _, value in parts)


def _formula(name: str, text: str, look_up: Callable[[str], Fraction]) -> Fraction:
    if len(text) > MAX_FORMULA:
        raise InputError(f"the formula for {name} is longer than the limit of {MAX_FORMULA} characters")
    source = text.replace("^", "**")
    unreadable = InputError(
        f"{name} must be a finite number such as 0.1, 1e-4 or 1/34, or a formula with + - * / ^, not {quoted(text)}"
    )
    too_long = InputError(f"the formula for {name} gives a number past the limit of {MAX_DIGITS} digits")

    def power(base: Fraction, exponent: Fraction) -> Fraction:
        if exponent.denominator != 1:
            raise InputError(f"the formula for {name} has a power that is not whole, so its value is not exact")
        if bits(base) * abs(exponent) > MAX_BITS:
            raise too_long
        return base**exponent.numerator

    def value(node: ast.expr) -> Fraction:
        match node:
            case ast.Constant(int() | float()):
                return parse_rational(ast.get_source_segment(source, node) or "", name)
            case ast.Name(other) if other.lower() not in ("nan", "inf", "infinity"):
                return look_up(other)
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                return -value(operand) if isinstance(sign, ast.USub) else value(operand)
            case ast.BinOp(left, operation, right) if type(operation) in (*_ARITHMETIC, ast.Pow):
                result = _ARITHMETIC.get(type(operation), power)(value(left), value(right))
                if bits(result) > MAX_BITS:
                    raise too_long
                return result
        raise unreadable

    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval")
    except (SyntaxError, ValueError):
        raise unreadable from None
    if "#" in source:
        raise unreadable
    try:
        return value(tree.body)
    except ZeroDivisionError:
        raise InputError(f"the formula for {name} divides by zero") from None


def exact(name: str, value: Value, look_up: Callable[[str], Fraction]) -> Fraction:
    if isinstance(value, bool) or not isinstance(value, numbers.Real | Decimal | str):
        raise InputError(f"{name} must be a number or a formula, not {quoted(value)}")
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    text = str(value).strip()
    return parse_rational(text, name) if is_number(text) else _formula(name, text, look_up)


class Parameters:
    """Parameters are the given values, which may refer to one another and to the `known` ones."""

    def __init__(self, given: Mapping[str, Value], names: Collection[str], known: Mapping[str, Fraction]) -> None:
        for name in given:
            require_known("parameter", name, names)
        self._given, self._known = given, known
        self._values: dict[str, Fraction] = {}
        self._pending: list[str] = []

    def look_up(self, name: str) -> Fraction:
        if name in self._pending:
            raise InputError(f"the formulas go round in a circle: {' needs '.join([*self._pending, name])}")
        if name in self._given and name not in self._values:
            self._pending.append(name)
            self._values[name] = exact(name, self._given[name], self.look_up)
            self._pending.pop()
        if name not in self._given and name not in self._known:
            subject = f"the value of {self._pending[-1]}" if self._pending else "a formula"
            others = [other for other in (*self._given, *self._known) if other not in self._pending]
            advice = suggestion(name, others) if others else ""
            raise InputError(f"{subject} uses {quoted(name)}, which is not a number and has no value{advice}")
        return self._values[name] if name in self._given else self._known[name]

    def values(self, names: Iterable[str]) -> dict[str, Fraction]:
        """Return the values of those `names` that were given."""
        return {name: self.look_up(name) for name in names if name in self._given}
