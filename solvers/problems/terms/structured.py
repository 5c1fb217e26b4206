"""Defines terms with more structure than a gradient and a prox: a vertex oracle, a linear map, or a kernel."""

from fractions import Fraction

import numpy as np

from ratecert.certificates.format.rationals import UP, Weights, rounded
from ratecert.solvers.arrays.backends import EPSILON, Array, Backend
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.hessians import LowRank
from ratecert.solvers.problems.terms.base import Term
from ratecert.solvers.problems.terms.simple import Linear

DIGITS = 4


class OneBall(Term):
    """This term is the indicator of the ball of the 1-norm that has the solution on its boundary."""

    indicator = True

    def __init__(self, backend: Backend, solution: Floats, slope: Floats) -> None:
        self._xp, self._radius, self.steepness = backend.xp, float(np.abs(solution).sum()), float(np.linalg.norm(slope))
        self._solution, self.slope = backend.to_device(solution), backend.to_device(slope)
        self.D = rounded(Fraction(2 * self._radius * (1 + 1e-12)), DIGITS, UP)

    def inside(self, x: Floats) -> Floats:
        return x * min(1.0, self._radius / (float(np.abs(x).sum()) or 1.0))

    def lmo(self, g: Array) -> Array:
        """Where several vertices tie, their mean is as good."""
        xp = self._xp
        best = xp.where(xp.abs(g) >= xp.max(xp.abs(g), axis=0), xp.ones_like(g), xp.zeros_like(g))
        return -self._radius * xp.sign(g) * best / xp.sum(best, axis=0)

    def excess(self, x: Array) -> Array:
        return self._xp.sum(self.slope * (self._solution - x), axis=0)


class SquaresOfMap(Linear):
    """This term is |z - b|^2/2 at z = K x. K is the root of a quadratic's Hessian, and `slope` that one's gradient."""

    def __init__(self, backend: Backend, hessian: LowRank, norm: Fraction, solution: Floats, slope: Floats) -> None:
        root, least = hessian.mapped(np.sqrt), (float(norm) * EPSILON * len(hessian)) ** 2
        inverse = hessian.mapped(lambda values: np.where(values > least, values, np.inf) ** -0.5)
        super().__init__(backend, LowRank(np.empty((0, len(hessian))), 1.0), root @ solution, inverse @ slope)
        self._root, self.quadratic = root.on(backend), True
        self.mu = self.pl = self.L = Fraction(1)
        self.norm = rounded(norm, DIGITS, UP)

    def map(self, x: Array) -> Array:
        return self._root @ x

    adjoint = map


class RelativeEntropy(Term):
    """This term is the divergence of A x from A x*, for a positive matrix A whose columns sum to at most 1.

    Its kernel is the entropy, sum x log x, and relative to that it is smooth with L = 1.
    """

    def __init__(self, backend: Backend, matrix: Floats, solution: Floats) -> None:
        self._xp, self._matrix, self._solution = backend.xp, backend.to_device(matrix), backend.to_device(solution)
        self._target, self.slope = self._matrix @ self._solution, 0 * self._solution

    def _divergence(self, a: Array, b: Array) -> Array:
        change = (a - b) / b
        return self._xp.sum(b * ((1 + change) * self._xp.log1p(change) - change), axis=0)

    def gradient(self, x: Array) -> Array:
        return self._matrix.T @ self._xp.log1p((self._matrix @ x - self._target) / self._target)

    def excess(self, x: Array) -> Array:
        return self._divergence(self._matrix @ x, self._target)

    def mirror(self, x: Array, shift: Array) -> Array:
        return x * self._xp.exp(-shift)

    def divergence(self, x: Array, solution: Array) -> Array:
        return self._divergence(solution, x)

    def constants(self, kind: str) -> Weights | None:
        return {"L": Fraction(1)} if kind == "relatively-smooth" else None
