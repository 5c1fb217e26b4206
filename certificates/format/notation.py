"""Prints a term in the plain notation, with no more brackets than it needs."""

from __future__ import annotations

import re
from typing import NamedTuple

from ratecert.certificates.core import sorts
from ratecert.certificates.core.sorts import RELATIONS
from ratecert.certificates.core.terms import Term
from ratecert.certificates.format.rationals import exact_text

SUM, PRODUCT, POWER, ATOM = range(4)
# A scalar is stated to be whole by equating it with an index that has this prefix.
WHOLE = "whole_"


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
        return (
            inverse + self.operand.at(level) if self.operand and self.op == inverse.strip() else sign + self.at(level)
        )


def subscripted(name: str, subscripts: list[str]) -> str:
    """Put the subscripts into the places that a sequence's name has for them."""
    for text in subscripts:
        name = name.replace("#", text.replace(" ", ""), 1)
    return re.sub(r"_\{([A-Za-z0-9]+)\}", r"_\1", name) if subscripts else name


def _quantified(term: Term, first: _Printed, rest: _Printed) -> _Printed:
    """Write "b, if a and c, for all k", keeping the relation b as the operand."""
    if term.op == sorts.ALL:
        return _Printed(f"{rest.text}, {'' if rest.op == sorts.ALL else 'for all '}{first.text}", SUM, term.op)
    condition = f"({first.text})" if first.op in (sorts.ALL, sorts.IMPLIES) else first.text
    if rest.operand and rest.op == sorts.IMPLIES:
        others = rest.text.removeprefix(f"{rest.operand.text}, if ")
        return _Printed(f"{rest.operand.text}, if {condition} and {others}", SUM, term.op, rest.operand)
    rest = _Printed(f"({rest.text})", ATOM) if rest.op == sorts.ALL else rest
    return _Printed(f"{rest.text}, if {condition}", SUM, term.op, rest)


def _printed(term: Term, parts: list[_Printed]) -> _Printed:
    op = term.op
    if op == "number":
        text = exact_text(term.value)
        return _Printed(text, SUM if term.value < 0 else PRODUCT if "/" in text else ATOM)
    if op == "name":
        return _Printed(term.name, ATOM)
    if op == sorts.IDENTITY:
        return _Printed("I", ATOM)
    first, *later = parts
    if op in (sorts.ALL, sorts.IMPLIES):
        return _quantified(term, *parts)
    if op in sorts.BINDERS:
        word = {sorts.LEAST: "min", sorts.GREATEST: "max"}.get(op, "sum")
        return _Printed(f"{word}({later[2].text} for {first.text} = {later[0].text} to {later[1].text})", ATOM)
    if op == sorts.GIVEN:
        return _Printed(f"E[{first.text} | {', '.join(part.text for part in later)}]", ATOM)
    if op == "+":
        return _Printed(first.at(SUM) + "".join(part.following(" + ", " - ", PRODUCT) for part in later), SUM)
    if op == "*":
        return _Printed(first.at(PRODUCT) + "".join(part.following("*", "/", POWER) for part in later), PRODUCT)
    if op == "-":
        return _Printed(f"-{first.at(PRODUCT)}", SUM, op, first)
    if op == "/":
        return _Printed(f"1/{first.at(POWER)}", PRODUCT, op, first)
    if op in ("^", sorts.POW):
        return _Printed(f"{first.at(ATOM)}^{later[0].at(ATOM)}", POWER)
    if op in RELATIONS:
        return _Printed(f"{first.text} {op} {later[0].text}", SUM)
    count, texts = len(term.subscripts), [part.text for part in parts]
    head, inside = subscripted(term.name, texts[:count]) or op.lstrip("@"), ", ".join(texts[count:])
    return _Printed(f"E[{inside}]" if op == "E" else f"{head}({inside})" if inside else head, ATOM)


def plain(term: Term) -> str:
    return term.fold(_printed).text
