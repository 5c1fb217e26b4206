"""Reads and writes vectors and forms as text, such as `x - 1/2 g` and `f1 - f0 - <g, d> + 1/2 |d|^2 - 1`."""

import re
from collections.abc import Iterator
from fractions import Fraction

from ratecert.certificates.core.errors import InputError, quoted
from ratecert.certificates.core.forms import Form, Vector, weighted
from ratecert.certificates.format.fields import Field, without_repeats
from ratecert.certificates.format.rationals import parse_rational, sum_text

SPACE, ONE = "x", "1"
NAME = r"[A-Za-z][A-Za-z0-9_]{0,39}"
_TERM = re.compile(
    rf" ?(?P<sign>[-+]) ?(?:(?P<weight>[0-9][0-9./]*(?:e-?[0-9]+)?)(?: (?![-+])|(?= [-+]|$)))?"
    rf"(?:(?P<name>{NAME})|<(?P<left>{NAME}), (?P<right>{NAME})>|\|(?P<square>{NAME})\|\^2)?(?= [-+]|$)"
)


def is_name(text: str) -> bool:
    return re.fullmatch(NAME, text) is not None


def named_lines(field: Field, separator: str) -> dict[str, Field]:
    """Read a list of lines that each open with a name. Unlike an object's members, they keep their order."""
    lines = [(*node.text().rpartition(separator), node.where) for node in field.elements()]
    return without_repeats([(name, Field(rest, where)) for name, _, rest, where in lines])


def _terms(field: Field) -> Iterator[tuple[Fraction, re.Match[str]]]:
    text, position = field.text() if field.text().startswith("-") else f"+{field.text()}", 0
    while position < len(text):
        found = _TERM.match(text, position)
        if found is None or found.lastgroup == "sign":
            raise InputError(f"{field.where} cannot be read from {quoted(text[position:])} on")
        yield parse_rational(found["sign"] + (found["weight"] or "1"), field.where), found
        position = found.end()


def read_form(field: Field) -> Form:
    def part(term: re.Match[str]) -> Form:
        if left := term["left"] or term["square"]:
            return Vector.basis(SPACE, left).dot(Vector.basis(SPACE, term["right"] or left))
        return Form.value(term["name"] or ONE)

    return weighted((weight, part(term)) for weight, term in _terms(field))


def read_vector(field: Field) -> Vector:
    form = read_form(field)
    if form.products or ONE in form.values:
        raise InputError(f"{field.where} must be a combination of vectors")
    return Vector(SPACE, form.values)


def vector_text(vector: Vector) -> str:
    return sum_text(vector.coefficients)


def form_text(form: Form) -> str:
    terms = {name: x for name, x in form.values.items() if name != ONE}
    terms |= {f"|{a}|^2" if a == b else f"<{a}, {b}>": x for (_, a, b), x in form.products.items()}
    text = sum_text(terms | {"": form.values.get(ONE, Fraction(0))})
    # The constant has an empty name, which leaves out a weight of 1.
    return text + ONE if abs(form.values.get(ONE, 0)) == 1 else text.rstrip()
