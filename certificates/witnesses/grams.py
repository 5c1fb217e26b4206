"""Replays the witness of a posed question, which gives its vectors by their inner products.

Equations between inner products seldom have a solution in rational coordinates, while a rational matrix can meet them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import lcm
from operator import mul
from typing import Any, Self

from ratecert.certificates.core.errors import InputError, Rejected, quoted
from ratecert.certificates.core.forms import Form, Vector
from ratecert.certificates.core.matrices import is_semidefinite
from ratecert.certificates.format.fields import Field, require_common_denominator, spelt
from ratecert.certificates.format.forms import named_lines
from ratecert.certificates.format.rationals import Weights, exact_text, parse_rational
from ratecert.certificates.settings.posed import MAX_VECTORS, Posed


@dataclass(frozen=True)
class Grams:
    """Each of the `blocks` gives each of its vectors its products with the earlier ones and with itself.

    Vectors of different blocks are orthogonal. A vector or a value that is left out is 0.
    """

    blocks: Sequence[Mapping[str, Sequence[Fraction]]]
    values: Weights

    @classmethod
    def read(cls, node: Field) -> Self:
        blocks = [
            {name: [parse_rational(x, row.where) for x in row.text().split()] for name, row in block.items()}
            for block in (named_lines(each, ": ") for each in node.only("products", "values")["products"].elements())
        ]
        names = [name for block in blocks for name in block]
        if len(set(names)) < len(names) or any(len(block) > MAX_VECTORS for block in blocks):
            raise InputError(f"a vector of the witness stands twice, or a block has over {MAX_VECTORS} of them")
        if any(len(row) != count for block in blocks for count, row in enumerate(block.values(), 1)):
            raise InputError("the products of the witness must form triangles")
        require_common_denominator(x for block in blocks for row in block.values() for x in row)
        return cls(blocks, node["values"].weights())

    def write(self) -> dict[str, Any]:
        blocks = [[f"{name}: {' '.join(map(exact_text, row))}" for name, row in block.items()] for block in self.blocks]
        return {"products": blocks, "values": spelt(self.values, exact_text)}


def symmetric(block: Mapping[str, Sequence[Fraction]]) -> list[list[Fraction]]:
    rows = list(block.values())
    return [[rows[max(i, j)][min(i, j)] for j in range(len(rows))] for i in range(len(rows))]


class Evaluation:
    """An evaluation gives each form its value on the witness. It works in integers, which need no reducing."""

    def __init__(self, grams: Grams, written: Mapping[str, Vector]) -> None:
        self._written, self._values = written, {**grams.values, "1": Fraction(1)}
        self._unit = lcm(*(x.denominator for block in grams.blocks for row in block.values() for x in row))
        self._rows = {
            name: dict(zip(block, (int(x * self._unit) for x in row), strict=True))
            for block in grams.blocks
            for name, row in zip(block, symmetric(block), strict=True)
        }
        self._scaled: dict[str, tuple[int, dict[str, int], dict[str, int]]] = {}
        self._products: dict[tuple[str, str], Fraction] = {}

    def _vector(self, name: str) -> tuple[int, dict[str, int], dict[str, int]]:
        """Return a scale, the vector's whole coefficients at that scale, and its products with the unknown vectors."""
        if name not in self._scaled:
            shares = self._written[name].coefficients if name in self._written else {name: Fraction(1)}
            scale = lcm(*(x.denominator for x in shares.values()))
            whole, products = {symbol: int(x * scale) for symbol, x in shares.items()}, dict[str, int]()
            for symbol, factor in whole.items():
                for other, entry in self._rows.get(symbol, {}).items():
                    products[other] = products.get(other, 0) + factor * entry
            self._scaled[name] = scale, whole, products
        return self._scaled[name]

    def _product(self, left: str, right: str) -> Fraction:
        if (left, right) not in self._products:
            (a, whole, _), (b, _, products) = self._vector(left), self._vector(right)
            total = sum(map(mul, whole.values(), (products.get(symbol, 0) for symbol in whole)))
            self._products[left, right] = Fraction(total, a * b * self._unit)
        return self._products[left, right]

    def __call__(self, form: Form) -> Fraction:
        terms = [weight * self._values.get(name, 0) for name, weight in form.values.items()]
        return sum((x * self._product(a, b) for (_, a, b), x in form.products.items()), sum(terms, Fraction(0)))


def attained(posed: Posed, grams: Grams) -> Fraction:
    """Return the least of the quantities on a witness that obeys every hypothesis."""
    if not all(is_semidefinite(symmetric(block)) for block in grams.blocks):
        raise Rejected("no vectors have the inner products of the witness")
    value = Evaluation(grams, posed.written)
    for name, fact in posed.facts.items():
        if (slack := value(fact.build())) < 0 or (slack and fact.equality):
            raise Rejected(f"the witness breaks {quoted(name)}")
    return min(map(value, posed.quantities))
