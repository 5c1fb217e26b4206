"""Defines the mean of log(1 + exp(-a_i x)) over the rows a_i, each times its label, plus (l2/2)|x|^2."""

from typing import Any

import numpy as np

from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.recall import recalling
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
        self._doubts, self._losses = _doubts(self._xp, self._margins), _softplus(self._xp, -self._margins)
        self.level = float(_softplus(np, -(rows @ solution)).mean() + l2 * (solution**2).sum() / 2)
        self.steepness = float(np.sqrt(squares_of_rows(rows)).mean())
        self._changes = recalling(lambda x: self._rows @ (x - self._solution))
        self._pull, self._rise = recalling(self._mean_pull), recalling(self._mean_rise)

    def _mean_pull(self, x: Array) -> Array:
        return self._rows.T @ _doubts(self._xp, self._margins + self._changes(x)) / self._count

    def _mean_rise(self, x: Array) -> Array:
        """Return the height above the tangent. Near the solution, a difference of losses would be all rounding."""
        xp, change = self._xp, self._changes(x)
        rise = xp.log1p(self._doubts * xp.expm1(-xp.clip(change, -1.0, 1.0)))
        if not isinstance(change, np.ndarray) or max(change.max(), -change.min()) >= 1:
            far = _softplus(xp, -self._margins - change) - self._losses
            rise = xp.where(xp.abs(change) < 1, rise, far)
        return xp.mean(rise + self._doubts * change, axis=0)

    def gradient(self, x: Array) -> Array:
        return self._l2 * x - self._pull(x)

    def excess(self, x: Array) -> Array:
        offset = x - self._solution
        return self._rise(x) + self._l2 / 2 * self._xp.sum(offset * offset, axis=0)
