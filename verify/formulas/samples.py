"""Polynomials in floating point at points where the hypotheses hold, to drop a false subgoal before any work on it."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from ratecert.certificates.errors import InputError
from ratecert.certificates.formulas.atoms import Atoms
from ratecert.certificates.formulas.points import Evaluation
from ratecert.certificates.formulas.polynomials import Monomial, Polynomial
from ratecert.certificates.formulas.surds import Undefined
from ratecert.certificates.formulas.tree import Node
from ratecert.solvers.exact import Floats
from ratecert.verify.formulas.algebra import height

OUTCOMES = DIMENSION = 4
TOLERANCE = 1e-9


class Pool:
    """Values have the axes (point, outcome, coordinate), padded to one size. NaN stands for undefined."""

    def __init__(self, points: Sequence[Evaluation]) -> None:
        self.points = points
        self.probabilities = np.zeros((len(points), OUTCOMES, 1))
        for row, at in zip(self.probabilities, points, strict=True):
            row[: len(at.point.probabilities), 0] = list(map(float, at.point.probabilities))
        self._values: dict[Node, Floats] = {}

    def values(self, node: Node) -> Floats:
        if node not in self._values:
            table = self._values[node] = np.full((len(self.points), OUTCOMES, DIMENSION if node.vector else 1), np.nan)
            for row, at in zip(table, self.points, strict=True):
                with suppress(Undefined, OverflowError, InputError):
                    found = [list(map(float, at.value(node, outcome))) for outcome in at.outcomes(node)]
                    row[:] = 0
                    row[:, : len(found[0])] = found + found[:1] * (OUTCOMES - len(found))
        return self._values[node]


class Samples:
    """A first axis holds each value, and what it would be if nothing cancelled: the scale of its rounding error."""

    def __init__(self, pool: Pool, atoms: Atoms) -> None:
        self._pool, self._atoms = pool, atoms
        self._products: dict[Monomial, Floats] = {(): np.ones((2, *pool.probabilities.shape))}
        self._kept = np.ones(pool.probabilities.size, dtype=bool)

    def _atom(self, label: str) -> Floats:
        atom = self._atoms[label]
        if atom.node is not None:
            return np.stack([values := self._pool.values(atom.node), np.abs(values)])
        inside = self._product(atom.parts)
        if atom.kind == "dot":
            return np.asarray(inside.sum(axis=3, keepdims=True))
        if atom.kind == "mean":
            return np.repeat((inside * self._pool.probabilities).sum(axis=2, keepdims=True), OUTCOMES, axis=2)
        return inside * np.nan

    def _product(self, monomial: Monomial) -> Floats:
        if monomial not in self._products:
            first, rest = monomial[:1], monomial[1:]
            self._products[monomial] = self._product(first) * self._product(rest) if rest else self._atom(*first)
        return self._products[monomial]

    def _relative(self, p: Polynomial) -> tuple[Floats, Floats]:
        """The value, and the least term that is not zero, each over the sum of the terms' sizes."""
        with np.errstate(all="ignore"):
            largest = height(p)
            terms = np.array([float(c / largest) * self._product(m).reshape(2, -1) for m, c in p.terms.items()])
            sizes = np.abs(terms[:, 1])
            scale = sizes.sum(axis=0) + 1e-200
            return terms[:, 0].sum(axis=0) / scale, np.where(sizes > 0, sizes, np.inf).min(axis=0) / scale

    def rule_out(self, p: Polynomial, strict: bool) -> bool:
        """A sum that rounds to zero is taken as zero only if no term of it is small enough to have been lost."""
        if not p.variables:
            return p.constant < 0 or (strict and not p)
        values, least = self._relative(p)
        return bool(((values < -TOLERANCE) | (strict & (values == 0) & (least > 1e-5)))[self._kept].any())

    def where_zero(self, p: Polynomial) -> "Samples":
        fewer = Samples(self._pool, self._atoms)
        fewer._products, fewer._kept = (
            self._products,
            self._kept & (np.abs(self._relative(p)[0]) < TOLERANCE if p else True),
        )
        return fewer
