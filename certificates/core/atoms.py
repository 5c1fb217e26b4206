"""Defines the variables of the polynomials, and the two linear operations on them: inner products and expectations.

A vector is a polynomial with exactly one vector atom in each term. A scalar has none.
"""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from ratecert.certificates.core.errors import Rejected, quoted
from ratecert.certificates.core.forms import Form
from ratecert.certificates.core.polynomials import Monomial, Polynomial, total

if TYPE_CHECKING:
    from ratecert.certificates.core.terms import Term


class Atom(NamedTuple):
    """An atom is a "dot" or a "mean" of the atoms `parts`, or a "name", "call", "root", "extreme" or "reciprocal"."""

    kind: str
    vector: bool
    random: bool
    parts: Monomial = ()
    node: Term | None = None


class Atoms(dict[str, Atom]):
    """Atoms are held by label. No name holds the characters that the labels of other atoms are made with."""

    def __missing__(self, label: str) -> Atom:
        raise Rejected(f"the claim has no quantity {quoted(label)}")

    def is_random(self, polynomial: Polynomial) -> bool:
        return any(self[label].random for label in polynomial.variables)

    def is_vector(self, polynomial: Polynomial) -> bool:
        return any(self[label].vector for label in polynomial.variables)

    def _directions(self, vector: Polynomial) -> dict[str, Polynomial]:
        """Return the coefficient of each vector atom."""
        found: dict[str, Polynomial] = {}
        for monomial, coefficient in vector.terms.items():
            vectors = [label for label in monomial if self[label].vector]
            if len(vectors) != 1:
                raise Rejected("an inner product is taken of something that is not a vector")
            scalars = tuple(label for label in monomial if label != vectors[0])
            found[vectors[0]] = Polynomial([(scalars, coefficient)]) + found.get(vectors[0], 0)
        return found

    def _gram_entry(self, first: str, second: str) -> Polynomial:
        parts = min(first, second), max(first, second)
        label = "<{}|{}>".format(*parts)
        self.setdefault(label, Atom("dot", False, self[first].random or self[second].random, parts))
        return Polynomial.monomial(label)

    def dot(self, left: Polynomial, right: Polynomial) -> Polynomial:
        others = self._directions(right).items()
        return total(a * b * self._gram_entry(u, v) for u, a in self._directions(left).items() for v, b in others)

    def _mean(self, parts: Monomial) -> Polynomial:
        """Return the expectation of a product of random atoms."""
        if not parts:
            return Polynomial.of(1)
        first = self[parts[0]]
        if len(parts) == 1 and first.kind == "dot" and not all(self[part].random for part in first.parts):
            return self.dot(*(self.mean(Polynomial.monomial(part)) for part in first.parts))
        vectors = sum(self[part].vector for part in parts)
        if vectors > 1:
            raise Rejected("an expectation is taken of a product of vectors")
        label = f"E[{';'.join(parts)}]"
        self.setdefault(label, Atom("mean", vectors == 1, False, parts))
        return Polynomial.monomial(label)

    def mean(self, polynomial: Polynomial) -> Polynomial:
        """Return the expectation. Fixed factors move out of it, from within an inner product too."""
        return total(
            Polynomial([(tuple(label for label in monomial if not self[label].random), coefficient)])
            * self._mean(tuple(label for label in monomial if self[label].random))
            for monomial, coefficient in polynomial.terms.items()
        )

    def form_of(self, polynomial: Polynomial) -> Form:
        """Read each inner product as one, and any other monomial as a value of which nothing is known."""
        values, products = {}, {}
        for monomial, coefficient in polynomial.terms.items():
            if len(monomial) == 1 and (atom := self[monomial[0]]).kind == "dot":
                products["vectors", atom.parts[0], atom.parts[1]] = Fraction(coefficient)
            else:
                values[" ".join(monomial) or "1"] = Fraction(coefficient)
        return Form(values, products)
