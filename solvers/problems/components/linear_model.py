"""Defines the mean of loss(a_i x, i) over a table's rows a_i, plus a ridge, with bounds that allow for rounding."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from ratecert.solvers.arrays.backends import EPSILON, Array, Backend
from ratecert.solvers.arrays.floats import Floats, Indices
from ratecert.solvers.problems.components.base import Components, above
from ratecert.solvers.problems.components.picked import Picked

# A slope gives the derivative of the loss, from the array module, the products a_i x and the targets.
Slope = Callable[[Any, Array, Array], Array]


class LinearModel(Components):
    """The loss is convex, with a curvature of at most `bend` <= 1. `solution` need only be near a minimiser.

    Co-coercivity gives E|grad f_i(x) - grad f_i(x*)|^2 <= 2 L (f(x) - f*). So the variance at x is at most twice that
    at x* plus 4 L (f(x) - f*), and PL turns the gradient at `solution` into a bound on the variance at x*.
    """

    def __init__(
        self,
        backend: Backend,
        table: tuple[Floats, Floats],
        slope: Slope,
        *,
        bend: Fraction,
        ridge: Fraction,
        pl: Fraction,
        solution: Floats,
    ) -> None:
        rows, target = table
        self._backend, self._slope, self.n, self.ridge = backend, slope, len(rows), ridge
        self._rows, self._target, self._ridge = backend.to_device(rows), backend.to_device(target), float(ridge)
        x, widest, squares = solution[:, 0], np.abs(rows).max(axis=0), (rows**2).sum(axis=1)
        self.L = above(bend * Fraction(squares.max()))
        slopes = slope(np, rows @ x, target)
        # Each entry is within 8 roundings of its column's widest, whether or not the table was standardized.
        misplaced = (len(x) + 16) * (widest @ np.abs(x) + np.abs(target).max())
        error = np.linalg.norm(widest) * (misplaced + (self.n + 16) * np.abs(slopes).max())
        error = EPSILON * (error + 4 * self._ridge * np.linalg.norm(x))
        mean = rows.T @ slopes / self.n
        # This is no less than the norm of the true gradient at `solution`.
        self.residual = float(np.linalg.norm(mean + self._ridge * x) + error)
        spread = np.sqrt(((rows * slopes[:, None] - mean) ** 2).sum() / self.n)
        self.variance_at_solution = above((spread + 2 * error + float(self.L / pl) ** 0.5 * self.residual) ** 2)
        self.variances = {"sigma2": 2 * self.variance_at_solution, "sigma2_gap": 4 * self.L}

    def gradient(self, oracle: str, points: Sequence[Array], rows: Indices) -> Array:
        (x,), batch = points, Picked(self._backend, self._rows, self._target, rows)
        return batch.mean(self._slope(self._backend.xp, batch.times(x), batch.target)) + self._ridge * x
