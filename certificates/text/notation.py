"""Prints a term in the plain notation, with no more brackets than it needs."""

from __future__ import annotations

from typing import NamedTuple

from ratecert.certificates.core.rationals import exact_text
from ratecert.certificates.core.terms import RELATIONS, Term

SUM, PRODUCT, POWER, ATOM = range(4)


class _Printed(NamedTuple):
    """`binds` says how tightly the text holds together. A negative or a reciprocal keeps its `operand` too."""

    text: str
    binds: int
    op: str = ""
    operand: _Printed | None = None

    def at(self, level: int) -> str:
        return self.text if self.binds >= level else f"({self.text})"

    def following(self, sign: str, inverse: str, level: int) -> str:
        """Write the operand of an inverse after the inverse's sign, as in a - b for a + (-b)."""
        return inverse + self.operand.at(level) if self.operand and self.op in inverse else sign + self.at(level)


def _printed(term: Term, parts: list[_Printed]) -> _Printed:
    op = term.op
    if op == "number":
        text = exact_text(term.value)
        return _Printed(text, SUM if term.value < 0 else PRODUCT if "/" in text else ATOM)
    if op == "name":
        return _Printed(term.name, ATOM)
    first, *later = parts
    if op == "+":
        return _Printed(first.at(SUM) + "".join(part.following(" + ", " - ", PRODUCT) for part in later), SUM)
    if op == "*":
        return _Printed(first.at(PRODUCT) + "".join(part.following("*", "/", POWER) for part in later), PRODUCT)
    if op == "-":
        return _Printed(f"-{first.at(PRODUCT)}", SUM, op, first)
    if op == "/":
        return _Printed(f"1/{first.at(POWER)}", PRODUCT, op, first)
    if op == "^":
        return _Printed(f"{first.at(ATOM)}^{later[0].at(ATOM)}", POWER)
    if op in RELATIONS:
        return _Printed(f"{first.text} {op} {later[0].text}", SUM)
    inside = ", ".join(part.text for part in parts)
    return _Printed(f"E[{inside}]" if op == "E" else f"{term.name or op}({inside})", ATOM)


def plain(term: Term) -> str:
    return term.fold(_printed).text
