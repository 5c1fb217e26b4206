"""Reads JSON from a user's file. The text is bounded before it is parsed, and each field can say where it stands."""

import json
import re
from collections.abc import Callable, Collection, Iterable
from fractions import Fraction
from math import lcm
from typing import Any

from ratecert.certificates.core.errors import InputError, quoted, require_known
from ratecert.certificates.format.rationals import MAX_DIGITS, Weights, parse_rational

MAX_DEPTH = 32
MAX_ENTRIES = 50_000


class Field:
    """A field is a JSON value that knows where it stands, so that an error can say so."""

    def __init__(self, value: object, where: str) -> None:
        self.value, self.where = value, where

    def members(self) -> dict[str, "Field"]:
        if not isinstance(self.value, dict):
            raise InputError(f"{self.where or 'a certificate'} must be a JSON object")
        return {
            key: Field(value, f"{self.where}.{key if key.isidentifier() else quoted(key)}"[:200].lstrip("."))
            for key, value in self.value.items()
        }

    def __getitem__(self, key: str) -> "Field":
        members = self.members()
        if key not in members:
            raise InputError(f"{self.where or 'the certificate'} lacks the field {key!r}")
        return members[key]

    def only(self, *fields: str) -> "Field":
        """Refuse any other field, since one that the checker would skip could mislead a reader of the file."""
        for key in self.members():
            require_known(f"field of {self.where or 'a certificate'}", key, fields)
        return self

    def elements(self) -> list["Field"]:
        if not isinstance(self.value, list):
            raise InputError(f"{self.where} must be a JSON list")
        return [Field(value, f"{self.where}[{index}]") for index, value in enumerate(self.value)]

    def text(self) -> str:
        if not isinstance(self.value, str):
            raise InputError(f"{self.where} must be a string; exact numbers too are written in quotes")
        return self.value

    def number(self) -> Fraction:
        return parse_rational(self.text(), self.where)

    def count(self) -> int:
        if type(self.value) is not int:
            raise InputError(f"{self.where} must be a whole number, without quotes")
        return self.value

    def __contains__(self, key: str) -> bool:
        return key in self.members()

    def weights(self) -> dict[str, Fraction]:
        return {name: node.number() for name, node in self.members().items()}

    def choice(self, options: Collection[str]) -> str:
        require_known(f"value of {self.where}", self.text(), options)
        return self.text()


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise InputError(f"{quoted(key)} stands twice in one place")
        found[key] = value
    return found


def parse(text: str) -> Field:
    depth = entries = 0
    for token in re.finditer(r'"(?:[^"\\]|\\.)*+"?|[\[\]{},]', text):
        entries += token[0] in "[{,"
        if entries > MAX_ENTRIES:
            raise InputError(f"it has more than the limit of {MAX_ENTRIES:,} entries")
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth > MAX_DEPTH:
            raise InputError(f"it is nested past the limit of {MAX_DEPTH} levels")
    try:
        return Field(json.loads(text, object_pairs_hook=without_repeats, parse_int=lambda n: int(n[:20])), "")
    except json.JSONDecodeError as error:
        raise InputError(f"it is truncated or not JSON ({error.msg}: line {error.lineno})") from None


def spelt(weights: Weights, spell: Callable[[Fraction], str] = str) -> dict[str, str]:
    return {name: spell(value) for name, value in weights.items()}


def require_common_denominator(values: Iterable[Fraction]) -> None:
    """Refuse many unrelated denominators, which would make an exact sum too long to work with."""
    common, limit = 1, 10**MAX_DIGITS
    for denominator in {value.denominator for value in values}:
        common = lcm(common, denominator)
        if common >= limit:
            raise InputError(f"the weights' common denominator is past the limit of {MAX_DIGITS} digits")


def nested_weights(field: Field) -> dict[str, Weights]:
    return {name: part.weights() for name, part in field.members().items()}
