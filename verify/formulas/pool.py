"""Evaluates formulas in floating point at many points at once, to find the few that are worth an exact look."""

from collections.abc import Sequence
from contextlib import suppress
from functools import reduce

import numpy as np

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.terms import Term
from ratecert.certificates.witnesses.points import Evaluation
from ratecert.certificates.witnesses.surds import Undefined
from ratecert.solvers.arrays.floats import Floats

OUTCOMES = DIMENSION = 4
TOLERANCE = 1e-9


class Pool:
    """A pool estimates terms at its points, in arrays that are padded to one size and have NaN for undefined.

    The axes are (2, point, outcome, coordinate). The first holds the value, and what it would be if nothing
    cancelled: the scale of its rounding error.
    """

    def __init__(self, points: Sequence[Evaluation]) -> None:
        self.points = points
        self.probabilities = np.zeros((len(points), OUTCOMES, 1))
        for row, at in zip(self.probabilities, points, strict=True):
            row[: len(at.point.probabilities), 0] = list(map(float, at.point.probabilities))
        self.ones = np.ones((2, *self.probabilities.shape))
        self._estimates: dict[Term, Floats] = {}

    def mean(self, estimate: Floats) -> Floats:
        return np.repeat((estimate * self.probabilities).sum(axis=2, keepdims=True), OUTCOMES, axis=2)

    def _exact(self, node: Term) -> Floats:
        table = np.full((len(self.points), OUTCOMES, DIMENSION if node.vector else 1), np.nan)
        for row, at in zip(table, self.points, strict=True):
            with suppress(Undefined, OverflowError, InputError):
                found = [list(map(float, at.value(node, outcome))) for outcome in at.outcomes(node)]
                row[:] = 0
                row[:, : len(found[0])] = found + found[:1] * (OUTCOMES - len(found))
        return np.stack([table, np.abs(table)])

    def _power(self, base: Term, exponent: int) -> Floats:
        if base.op == "norm" and exponent > 0 and exponent % 2 == 0:
            return np.asarray((self.estimate(base.args[0]) ** 2).sum(axis=3, keepdims=True) ** (exponent // 2))
        value, size = self.estimate(base)
        if exponent < 0:
            value, size = np.where(np.abs(value) > 1e-14 * size, 1 / value, np.nan), size / value**2
        return np.asarray(np.stack([value, size]) ** abs(exponent))

    def _estimate(self, node: Term) -> Floats:
        if node.op == "number" and node.bits < 1000:
            return np.asarray(self.ones * np.reshape([float(node.value), float(abs(node.value))], (2, 1, 1, 1)))
        if node.op in ("/", "^"):
            return self._power(node.args[0], -1 if node.op == "/" else int(node.args[1].value))
        if node.op not in ("+", "*", "-", "dot", "E"):
            return self._exact(node)
        parts = [self.estimate(argument) for argument in node.args]
        if node.op == "-":
            return np.stack([-parts[0][0], parts[0][1]])
        whole: Floats = reduce(np.add if node.op == "+" else np.multiply, parts)
        return self.mean(whole) if node.op == "E" else whole.sum(axis=3, keepdims=True) if node.op == "dot" else whole

    def estimate(self, node: Term) -> Floats:
        if node not in self._estimates:
            with np.errstate(all="ignore"):
                self._estimates[node] = self._estimate(node)
        return self._estimates[node]

    def slack(self, relation: Term) -> Floats:
        """Return by how much the relation holds at each point, relative to its terms. An equation has at most 0."""
        small, large = map(self.estimate, relation.args if "<" in relation.op else relation.args[::-1])
        with np.errstate(all="ignore"):
            relative = (large[0] - small[0]) / (large[1] + small[1] + 1e-200)
        return np.asarray((-np.abs(relative) if relation.op == "=" else relative).min(axis=(1, 2)))

    def suspects(self, relations: Sequence[Term]) -> list[Evaluation]:
        """Return the points at which a relation seems to fail."""
        doubts = [self.slack(r) < (TOLERANCE if r.op in ("<", ">") else -TOLERANCE) for r in relations]
        return [at for at, doubt in zip(self.points, np.any(doubts, axis=0), strict=True) if doubt]
