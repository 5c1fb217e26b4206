"""Defines terms whose gradient or prox has a closed form."""

import sys
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from ratecert.certificates.format.rationals import UP, Weights, rounded
from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.hessians import Matrix, placed, resolvent
from ratecert.solvers.arrays.recall import recalling
from ratecert.solvers.problems.terms.base import Term


class Linear(Term):
    """A linear term's gradient, or operator, is slope + matrix (x - solution). `diagonal` bounds that matrix's."""

    def __init__(self, backend: Backend, matrix: Matrix, solution: Floats, slope: Floats) -> None:
        self._xp, self.steepness = backend.xp, float(np.linalg.norm(slope))
        self._solution, self.slope = backend.to_device(solution), backend.to_device(slope)
        self._matrix, self.diagonal = placed(backend, matrix), float(matrix.diagonal().max())
        self._pushed = recalling(lambda x: self._matrix @ (x - self._solution))
        self._inverse = lru_cache(8)(lambda step: placed(backend, resolvent(matrix, step)))

    def gradient(self, x: Array) -> Array:
        return self.slope + self._pushed(x)

    def prox(self, v: Array, step: float) -> Array:
        return self._solution + self._inverse(step) @ (v - self._solution - step * self.slope)

    def line_search(self, x: Array, direction: Array) -> Array:
        slope, bend = (self._xp.sum(direction * v, axis=0) for v in (self.gradient(x), self._matrix @ direction))
        return x - direction * (slope / (bend + sys.float_info.min))

    def along_coordinates(self) -> Fraction | None:
        return self.L and min(self.L, rounded(Fraction(self.diagonal * (1 + 1e-12)), 4, UP))

    def excess(self, x: Array) -> Array:
        return self._xp.sum((x - self._solution) * self._pushed(x), axis=0) / 2


class Box(Term):
    """A box is the indicator of the points with every coordinate in [low, high]. Without limits it is zero."""

    indicator = True

    def __init__(
        self, backend: Backend, solution: Floats, slope: Floats, low: float | None, high: float | None
    ) -> None:
        self._xp, self._limits, self.steepness = backend.xp, (low, high), float(np.linalg.norm(slope))
        self._solution, self.slope = backend.to_device(solution), backend.to_device(slope)

    def prox(self, v: Array, step: float) -> Array:
        return v if self._limits == (None, None) else self._xp.clip(v, *self._limits)

    def excess(self, x: Array) -> Array:
        return self._xp.sum(self.slope * (self._solution - x), axis=0)


class OneNorm(Term):
    def __init__(self, backend: Backend, weight: float, slope: Floats) -> None:
        self._xp, self._weight, self.slope = backend.xp, weight, backend.to_device(slope)
        self.steepness = weight * len(slope) ** 0.5

    def gradient(self, x: Array) -> Array:
        return self._weight * self._xp.sign(x)

    def prox(self, v: Array, step: float) -> Array:
        return v - self._xp.clip(v, -step * self._weight, step * self._weight)

    def excess(self, x: Array) -> Array:
        return self._xp.sum(x * (self.gradient(x) - self.slope), axis=0)

    def value(self, x: Array, solution: Array, xp: Any) -> Array:
        return xp.sum(x * self.gradient(x), axis=0)


class ResidualNorm(Term):
    """This term is sqrt(|factor (x - solution)|^2 + least^2)."""

    def __init__(self, backend: Backend, factor: Floats, solution: Floats, least: float, M: Fraction) -> None:
        self._xp, self._least, self.M, self.steepness = backend.xp, max(least, 1e-150), M, float(M)
        self._factor, self._solution, self.slope = map(backend.to_device, (factor, solution, 0 * solution))
        self.level = least

    def _parts(self, x: Array) -> tuple[Array, Array, Array]:
        residual = self._factor @ (x - self._solution)
        square = self._xp.sum(residual * residual, axis=0)
        return residual, square, self._xp.sqrt(square + self._least**2)

    def gradient(self, x: Array) -> Array:
        residual, _, norm = self._parts(x)
        return self._factor.T @ residual / norm

    def excess(self, x: Array) -> Array:
        _, square, norm = self._parts(x)
        return square / (norm + self._least)


class Displacement(Term):
    """This term is I - T, where the nonexpansive T is a term's longest gradient step, or its reflected resolvent."""

    operator = True

    def __init__(self, term: Term, L: Fraction) -> None:
        self._term, self._step, self.slope = term, float(1 / L), 0.0 * term.slope
        self.steepness = 2 * self._step * term.steepness

    def gradient(self, x: Array) -> Array:
        return 2 * (x - self._term.prox(x, self._step) if self._term.operator else self._step * self._term.gradient(x))

    def constants(self, kind: str) -> Weights | None:
        return {} if kind == "nonexpansive" else None


class Moved(Term):
    """A moved term is a term on the host whose solution has been moved from 0 to `origin`."""

    def __init__(self, term: Term, origin: Floats) -> None:
        self._term, self._origin, self.slope, self.steepness = term, origin, term.slope, term.steepness

    def gradient(self, x: Floats) -> Floats:
        return np.asarray(self._term.gradient(x - self._origin))

    def prox(self, v: Floats, step: float) -> Floats:
        return np.asarray(self._origin + self._term.prox(v - self._origin, step))

    def excess(self, x: Floats) -> Floats:
        return np.asarray(self._term.excess(x - self._origin))

    def value(self, x: Floats, solution: Floats, xp: Any) -> Floats:
        return np.asarray(self._term.value(x - self._origin, solution - self._origin, xp))


class Mapped(Moved):
    """A mapped term is taken at `matrix` x, and has its solution at the image of the `origin`."""

    def __init__(self, term: Term, matrix: Floats, origin: Floats) -> None:
        super().__init__(term, matrix @ origin)
        self._matrix = matrix

    def map(self, x: Floats) -> Floats:
        return self._matrix @ x

    def adjoint(self, y: Floats) -> Floats:
        return self._matrix.T @ y
