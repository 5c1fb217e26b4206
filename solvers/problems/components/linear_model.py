"""Defines the mean of loss(a_i x, i) over a table's rows a_i, plus a ridge, with bounds that allow for rounding."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from ratecert.certificates.format.rationals import UP, Weights, rounded
from ratecert.certificates.methods.tunings import root
from ratecert.solvers.arrays.backends import EPSILON, Array, Backend
from ratecert.solvers.arrays.floats import Floats, Indices
from ratecert.solvers.arrays.sparse import dense, scaled_rows, squares_about
from ratecert.solvers.problems.components.base import DIGITS, Components, above
from ratecert.solvers.problems.components.picked import Picked
from ratecert.solvers.problems.data.spectrum import above_spectrum

# A slope gives the derivative of the loss, from the array module, the products a_i x and the targets.
Slope = Callable[[Any, Array, Array], Array]
# A move this small leaves an error of about its square.
NEWTON_STEPS, NEWTON_TOLERANCE = 300, 1e-10


class LinearModel(Components):
    """The loss is convex, with a curvature of at most `bend` <= 1. `solution` need only be near a minimiser.

    Co-coercivity gives E|grad f_i(x) - grad f_i(x*)|^2 <= 2 L (f(x) - f*). So the variance at x is at most twice that
    at x* plus 4 L (f(x) - f*), and PL turns the gradient at `solution` into a bound on the variance at x*.
    `curvature` gives the loss's second derivative from its first. It must not grow with the distance from 0.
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
        curvature: Callable[[Array], Array] = lambda _: 1.0,
    ) -> None:
        rows, target = table
        self._on_host, self._bend, self._curvature = rows, bend, curvature
        self._backend, self._slope, self.n, self.ridge = backend, slope, len(target), ridge
        self._rows, self._target, self._ridge = backend.to_device(rows), backend.to_device(target), float(ridge)
        x, widest, squares = solution[:, 0], dense(abs(rows).max(axis=0)).ravel(), (rows**2).sum(axis=1)
        self.L = above(bend * Fraction(squares.max()))
        slopes = slope(np, rows @ x, target)
        # Each entry is within 8 roundings of its column's widest, whether or not the table was standardized.
        misplaced = (len(x) + 16) * (widest @ np.abs(x) + np.abs(target).max())
        error = np.linalg.norm(widest) * (misplaced + (self.n + 16) * np.abs(slopes).max())
        error = EPSILON * (error + 4 * self._ridge * np.linalg.norm(x))
        mean = rows.T @ slopes / self.n
        # This is no less than the norm of the true gradient at `solution`.
        self.residual = float(np.linalg.norm(mean + self._ridge * x) + error)
        spread = np.sqrt(squares_about(scaled_rows(rows, slopes), mean) / self.n)
        self.variance_at_solution = above((spread + 2 * error + float(self.L / pl) ** 0.5 * self.residual) ** 2)
        self.variances = {"sigma2": 2 * self.variance_at_solution, "sigma2_gap": 4 * self.L}

    def gradient(self, oracle: str, points: Sequence[Array], rows: Indices) -> Array:
        (x,), batch = points, Picked(self._backend, self._rows, self._target, rows)
        return batch.mean(self._slope(self._backend.xp, batch.times(x), batch.target)) + self._ridge * x

    def smoothness(self, of_mean: Weights) -> dict[str, Fraction]:
        """A gradient changes by (c a a' + ridge) d for some c from 0 to `bend`, whose square is greatest at `bend`.

        So L_rms^2 - ridge^2 is at most the top eigenvalue of the mean of (bend^2 |a|^2 + 2 bend ridge) a a'.
        """
        L, (n, size) = self.L + self.ridge, self._on_host.shape
        # In these units no row is longer than 1, so nothing overflows.
        rows = self._on_host / float(self.L / self._bend) ** 0.5
        weights = float(self.L / L) * (rows**2).sum(axis=1) + float(2 * self.ridge / L)
        moments = dense(scaled_rows(rows, weights).T @ rows) / n
        # This covers the roundings in the table's entries and in these sums.
        error = Fraction(64 * EPSILON * (n + size) * np.trace(moments))
        square = self.L * L * (above_spectrum((moments + moments.T) / 2) + error) + self.ridge**2
        return {"L": rounded(L, DIGITS, UP), "L_rms": above(root(square))}

    def prox(self, v: Array, step: float, rows: Indices) -> Array:
        """Solve for z = a_i x. Newton's method from 0, where the loss bends most, moves towards it from one side."""
        xp, row, shrink = (
            self._backend.xp,
            Picked(self._backend, self._rows, self._target, rows),
            1 + step * self._ridge,
        )
        a = row.mean(xp.ones_like(row.target))
        aim, reach = row.times(v) / shrink, row.times(a) * (step / shrink)
        z = xp.zeros_like(aim)
        for _ in range(NEWTON_STEPS):
            slope = self._slope(xp, z, row.target)
            move = (aim - z - reach * slope) / (1 + reach * self._curvature(slope))
            z = z + move
            if not xp.any(xp.abs(move) > NEWTON_TOLERANCE * (xp.abs(z) + xp.abs(aim))):
                break
        return (v - step * self._slope(xp, z, row.target) * a) / shrink
