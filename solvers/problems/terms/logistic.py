"""Defines the mean of log(1 + exp(-a_i x)) over the rows a_i, each times its label, plus (l2/2)|x|^2."""

from typing import Any

import numpy as np

from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.sparse import squares_of_rows
from ratecert.solvers.problems.terms.base import Term

# The exponential of this is still a double.
WIDEST_MARGIN = 700.0


def _softplus(xp: Any, t: Array) -> Array:
    """Return log(1 + exp(t)). NumPy's `logaddexp` is not vectorised, and takes several times as long."""
    size = xp.abs(t)
    return (t + size) / 2 + xp.log1p(xp.exp(-size))


def _doubts(xp: Any, margins: Array) -> Array:
    """Return 1/(1 + exp(margin)) without overflow."""
    return 1 / (1 + xp.exp(xp.clip(margins, None, WIDEST_MARGIN)))


def loss_slope(xp: Any, margins: Array, _: Array) -> Array:
    return -_doubts(xp, margins)


def loss_curvature(slope: Array) -> Array:
    return -slope * (1 + slope)


class Logistic(Term):
    def __init__(self, backend: Backend, rows: Floats, l2: float, solution: Floats) -> None:
        self._xp, self._l2, self._count = backend.xp, l2, rows.shape[0]
        self._rows, self._solution, self.slope = map(backend.to_device, (rows, solution, 0 * solution))
        self._margins = self._rows @ self._solution
        self._doubts = _doubts(self._xp, self._margins)
        self.level = float(_softplus(np, -(rows @ solution)).mean() + l2 * (solution**2).sum() / 2)
        self.steepness = float(np.sqrt(squares_of_rows(rows)).mean())

    def gradient(self, x: Array) -> Array:
        return self._l2 * x - self._rows.T @ _doubts(self._xp, self._rows @ x) / self._count

    def excess(self, x: Array) -> Array:
        """Return the height above the tangent. Near the solution, a difference of losses would be all rounding."""
        xp, offset = self._xp, x - self._solution
        change = self._rows @ offset
        near = xp.log1p(self._doubts * xp.expm1(-xp.clip(change, -1.0, 1.0)))
        far = _softplus(xp, -self._margins - change) - _softplus(xp, -self._margins)
        rise = xp.where(xp.abs(change) < 1, near, far) + self._doubts * change
        return xp.mean(rise, axis=0) + self._l2 / 2 * xp.sum(offset * offset, axis=0)
