"""Reads back a formula of scalars as `plain` prints it, so that a claim can hold it in the notation of its readers."""

import re

from ratecert.certificates.core.errors import InputError, quoted
from ratecert.certificates.core.sorts import POW, RELATIONS, SCALAR
from ratecert.certificates.core.terms import Term, build, joined, named, number
from ratecert.certificates.format.fields import Field
from ratecert.certificates.format.prefix import NAME
from ratecert.certificates.format.rationals import is_number, parse_rational

FUNCTIONS, MAX_NESTING = ("sqrt", "abs", "min", "max"), 60
_TOKEN = re.compile(rf"{NAME}|[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?|[<>]=|\S")


class Reader:
    def __init__(self, text: str) -> None:
        self._tokens, self._depth = ["", *reversed(_TOKEN.findall(text))], 0

    def takes(self, *options: str) -> str | None:
        return self._tokens.pop() if self._tokens[-1] in options else None

    def expect(self, *options: str) -> str:
        if (token := self.takes(*options)) is None:
            raise InputError(f"{quoted(self._tokens[-1])} is not expected" if self._tokens[-1] else "it ends too soon")
        return token

    def sum(self) -> Term:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise InputError(f"it is nested past the limit of {MAX_NESTING} levels")
        terms = [build("-", self._product()) if self.takes("-") else self._product()]
        while sign := self.takes("+", "-"):
            terms.append(self._product() if sign == "+" else build("-", self._product()))
        self._depth -= 1
        return joined("+", terms)

    def _product(self) -> Term:
        factors = [self._power()]
        while sign := self.takes("*", "/"):
            factors.append(self._power() if sign == "*" else build("/", self._power()))
        return joined("*", factors)

    def _power(self) -> Term:
        base = self._atom()
        if not self.takes("^"):
            return base
        exponent = self._atom()
        if "N" in exponent.symbols:
            return build(POW, base, exponent)
        is_negative = exponent.op == "-" and exponent.args[0].op == "number"
        return build("^", base, number(-exponent.args[0].value) if is_negative else exponent)

    def _atom(self) -> Term:
        if is_number(token := self._tokens[-1]):
            return number(parse_rational(self._tokens.pop(), "a number"))
        if re.fullmatch(NAME, token) and token not in FUNCTIONS:
            return named(self._tokens.pop(), SCALAR)
        function = self.takes(*FUNCTIONS)
        self.expect("(")
        args = [self.sum()]
        while function and self.takes(","):
            args.append(self.sum())
        self.expect(")")
        return build(function, *args) if function else args[0]

    def whole(self, *, relation: bool) -> Term:
        term = self.sum()
        term = build(self.expect(*RELATIONS), term, self.sum()) if relation else term
        self.expect("")
        return term


def from_plain(text: str, *, relation: bool = False) -> Term:
    return Reader(text).whole(relation=relation)


def read_formula(field: Field, *, relation: bool = False) -> Term:
    text = field.text()
    try:
        return from_plain(text, relation=relation)
    except InputError as error:
        raise InputError(f"{field.where} is no formula: {error}") from None


def read_formulas(field: Field) -> dict[str, Term]:
    return {name: read_formula(part) for name, part in field.members().items()}
