"""Measures a certificate's V on the states of a min-max run, with the error that rounding may cause."""

from typing import NamedTuple

import numpy as np

from ratecert.certificates.claims import Setting, Weights
from ratecert.certificates.classes.blocks import Blocks
from ratecert.certificates.methods import METHODS
from ratecert.solvers.backends import Array
from ratecert.solvers.exact import Floats
from ratecert.solvers.problems.base import Enclosure, SaddleProblem

EPSILON = 2.0**-52
# Roundings allowed in a step and in measuring V, for each unit of 8 + sqrt(dimension).
ROUNDINGS = 8


class Reading(NamedTuple):
    """low <= V <= high, and one step's rounding may move sqrt(V) by `allowance`."""

    low: Floats
    high: Floats
    allowance: Floats


class Gauge:
    """Rounding is scaled by the energy L_g |x|^2 + L_yy |y|^2, which is a value of f in any units."""

    def __init__(self, problem: SaddleProblem, setting: Setting, lyapunov: Weights) -> None:
        self._problem, self._blocks = problem, Blocks.read(setting.parameters)
        self._weights = {term: float(weight) for term, weight in lyapunov.items()}
        c, spaces = self._blocks, METHODS[setting.method].steps
        self._curvatures = {"x": float(c.L_g), "y": float(c.L_yy)}
        sizes = {"a": 1.0, "b": float(c.L_yy / c.mu_y)}
        for space, curvature in self._curvatures.items():
            sizes |= dict(zip(_quadratic_terms(space), (1 / curvature, 2, 2 * curvature), strict=True))
        self._per_energy = sum(abs(weight) * sizes[term] for term, weight in self._weights.items())
        self._amplification = 1 + sum(float(s) * self._curvatures[spaces[name]] for name, s in setting.steps.items())
        self._solution = None if set(lyapunov) <= {"a", "b"} else problem.solution
        self._magnitude = problem.magnitude + (self._energy(*self._solution)[0] if self._solution else 0)

    def _energy(self, x: Array, y: Array) -> Floats:
        squares = self._problem.backend.squares
        return self._curvatures["x"] * squares(x) + self._curvatures["y"] * squares(y)

    def _terms(self, x: Array, y: Array) -> dict[str, Enclosure]:
        problem, dots = self._problem, self._problem.backend.dots
        terms = dict(zip("ab", problem.gaps(x, y, self._blocks), strict=True))
        if self._solution:
            offsets, gradients = (
                (x - self._solution[0], y - self._solution[1]),
                (problem.grad_x(x, y), problem.grad_y(x, y)),
            )
            for space, offset, gradient in zip("xy", offsets, gradients, strict=True):
                values = dots(offset, offset), dots(offset, gradient), dots(gradient, gradient)
                terms |= zip(_quadratic_terms(space), map(Enclosure.exactly, values), strict=True)
        return terms

    def read(self, x: Array, y: Array) -> Reading:
        terms, error = self._terms(x, y), EPSILON * ROUNDINGS * (8 + np.sqrt(x.shape[0] + y.shape[0]))
        parts = np.array([weight * np.array(terms[term]) for term, weight in self._weights.items()])
        cancelled = error * np.abs(parts).max(axis=1).sum(axis=0)
        low, high = parts.min(axis=1).sum(axis=0) - cancelled, parts.max(axis=1).sum(axis=0) + cancelled
        # V is at least its metric, which is all that is known from below where wide enclosures meet negative weights.
        metric = terms["|x - x*|^2"].low + terms["|y - y*|^2"].low if self._solution else 0
        allowance = error * self._amplification * np.sqrt(self._per_energy * (self._energy(x, y) + self._magnitude))
        return Reading(np.maximum(low, metric), np.maximum(high, 0), allowance)


def _quadratic_terms(space: str) -> tuple[str, str, str]:
    return f"|{space} - {space}*|^2", f"<{space} - {space}*, grad_{space} f>", f"|grad_{space} f|^2"
