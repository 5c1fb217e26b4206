"""Writes exact numbers, sums and names as TeX, and that TeX as plain text."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction

from ratecert.certificates.format.rationals import exact_text

# Smaller or larger numbers get a power of ten.
POSITIONAL = range(-6, 10)
_PLAIN = {
    r"\langle ": "<",
    r" \rangle": ">",
    r"\|": "|",
    r"\,": " ",
    r"\_": "_",
    r"\cdot": "*",
    r"\nabla": "grad",
    r"\partial": "subgrad",
    r"\star": "*",
    r"\le": "<=",
    r"\ge": ">=",
    r"\quad": " ",
}


def number(value: Fraction | int) -> str:
    text = exact_text(Fraction(value))
    if "/" in text:
        return rf"{'-' if value < 0 else ''}\frac{{{text.lstrip('-').replace('/', '}{')}}}"
    if "e" not in text:
        return text
    digits, exponent = text.split("e")
    return format(Decimal(text), "f") if int(exponent) in POSITIONAL else rf"{digits} \cdot 10^{{{exponent}}}"


def rate(value: Fraction) -> str:
    """Write a rate, through its gap where that is the more readable."""
    return f"(1 - {number(1 - value)})" if Fraction(99, 100) < value < 1 else number(value)


def total(terms: Iterable[tuple[Fraction | int, str]]) -> str:
    """Write the sum of weight * term. An empty term is 1."""
    parts = []
    for weight, term in terms:
        if weight:
            factor = "" if abs(weight) == 1 and term else number(abs(Fraction(weight)))
            parts.append(f"{'-' if weight < 0 else '+'} " + r"\,".join(filter(None, [factor, term])))
    text = " ".join(parts) or "+ 0"
    return text[0].strip("+") + text[2:]


def square(vector: str) -> str:
    return rf"\|{vector}\|^2"


def inner(left: str, right: str) -> str:
    return square(left) if left == right else rf"\langle {left}, {right} \rangle"


def variable(name: str) -> str:
    """Write a method's variable. Its own typeface keeps it apart from the symbols of a proof."""
    if name in ("x", "y"):
        return name
    letters = (r"\_" if c == "_" else c if c.isascii() and c.isalnum() else f"[U+{ord(c):04X}]" for c in name)
    return rf"\mathtt{{{''.join(letters)}}}"


def plain(tex: str) -> str:
    text = re.sub(r" \\cdot 10\^\{(-?\d+)\}", r"e\1", tex).replace(r"_\star", "*")
    text = re.sub(r"\\frac\{(\w+)\}\{(\w+)\}", r"\1/\2", text)
    text = re.sub(r"\\(?:math(?:tt|rm|bb)|operatorname)\{([^{}]*)\}", r"\1", text)
    text = re.sub(r"\\(hat|bar)\{\\?(\w+)\}", r"\2_\1", text)
    for command, shown in _PLAIN.items():
        text = text.replace(command, shown)
    return re.sub(r"([_^])\{(\w+)\}", r"\1\2", text).replace("\\", "")


def _grouped(pieces: Iterable[str], is_open: Callable[[str], object]) -> list[list[str]]:
    groups: list[list[str]] = []
    for piece in pieces:
        if groups and is_open(" ".join(groups[-1])):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return groups


def _in_group(tex: str) -> bool:
    return tex.count("{") + tex.count(r"\left") > tex.count("}") + tex.count(r"\right")


def _in_bracket(tex: str) -> bool:
    return bool(tex.count(r"\|") % 2) or tex.count("(") + tex.count(r"\langle") > tex.count(")") + tex.count(r"\rangle")


def _width(tex: str) -> int:
    """Estimate the typeset width, in which a fraction is stacked."""
    return len(plain(re.sub(r"\\frac\{\w+\}\{(\w+)\}", r"\1", tex)))


def wrapped(tex: str, width: int, *, typeset: bool) -> list[str]:
    """Break TeX before a plus or a minus: within brackets only if they fill a row, and never within a TeX group."""

    def fits(row: str) -> bool:
        return (_width(row) if typeset else len(plain(row))) <= width

    rows: list[str] = []
    for term in _grouped(map(" ".join, _grouped(re.split(r" (?=[+-] )", tex), _in_group)), _in_bracket):
        whole = " ".join(term)
        for index, piece in enumerate([whole] if fits(whole) else term):
            if rows and (index or fits(whole)) and fits(f"{rows[-1]} {piece}"):
                rows[-1] += f" {piece}"
            else:
                rows.append(piece)
    return rows
