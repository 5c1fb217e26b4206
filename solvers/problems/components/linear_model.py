"""Defines the mean of loss(a_i x, i) over a table's rows a_i, plus a ridge, with bounds that allow for rounding."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from ratecert.certificates.format.rationals import UP, Weights, rounded
from ratecert.certificates.methods.tunings import root
from ratecert.solvers.arrays.backends import EPSILON, Array, Backend
from ratecert.solvers.arrays.definite import above_eigenvalues
from ratecert.solvers.arrays.floats import Floats, Indices
from ratecert.solvers.arrays.sparse import dense, scaled_rows, squares_about, squares_of_rows, widest_in_columns
from ratecert.solvers.problems.components.base import DIGITS, Components, above
from ratecert.solvers.problems.components.picked import Picked

# A slope gives the derivative of the loss, from the array module, the products a_i x and the targets.
Slope = Callable[[Any, Array, Array], Array]
# A move this small leaves an error of about its square.
NEWTON_STEPS, NEWTON_TOLERANCE = 300, 1e-10
# This is above the length of any row whose squares underflow.
UNDERFLOW = 1e-150


class LinearModel(Components):
    """The loss is convex, with a curvature of at most `bend` <= 1. `solution` need only be near a minimiser.

    Co-coercivity gives E|grad f_i(x) - grad f_i(x*)|^2 <= 2 L (f(x) - f*). So the variance at x is at most twice that
    at x* plus 4 L (f(x) - f*), and PL turns the gradient at `solution` into a bound on the variance at x*.
    `curvature` gives the loss's second derivative from its first. It must not grow with the distance from 0.
    Each entry of the rows is within `blur` of the exact one, relative to its column's widest.
    """

    def __init__(
        self,
        backend: Backend,
        table: tuple[Floats, Floats],
        slope: Slope,
        *,
        blur: float,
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
        x, widest, self._squares = solution[:, 0], widest_in_columns(rows), squares_of_rows(rows)
        # No row is further than this from the exact one, in norm.
        self._row_error = blur * float(np.linalg.norm(widest)) + UNDERFLOW
        self.L = above(bend * Fraction(self._squares.max() ** 0.5 + self._row_error) ** 2)
        slopes, roundings = slope(np, rows @ x, target), 8 + max(8, blur / EPSILON)
        misplaced = (len(x) + roundings) * (widest @ np.abs(x) + np.abs(target).max())
        error = np.linalg.norm(widest) * (misplaced + (self.n + roundings) * np.abs(slopes).max())
        error = EPSILON * (error + 4 * self._ridge * np.linalg.norm(x))
        mean = rows.T @ slopes / self.n
        # This is no less than the norm of the true gradient at `solution`.
        self.residual = float(np.linalg.norm(mean + self._ridge * x) + error)
        spread = np.sqrt(squares_about(rows, slopes, mean) / self.n)
        self.variance_at_solution = above((spread + 2 * error + float(self.L / pl) ** 0.5 * self.residual) ** 2)
        self.variances = {"sigma2": 2 * self.variance_at_solution, "sigma2_gap": 4 * self.L}

    def gradient(self, oracle: str, points: Sequence[Array], rows: Indices) -> Array:
        (x,), batch = points, Picked(self._backend, self._rows, self._target, rows)
        return batch.mean(self._slope(self._backend.xp, batch.times(x), batch.target)) + self._ridge * x

    def smoothness(self, of_mean: Weights) -> dict[str, Fraction]:
        """A gradient changes by (c a a' + ridge) d for some c from 0 to `bend`, whose square is greatest at `bend`.

        So L_rms^2 - ridge^2 is at most the top eigenvalue of the mean of (bend^2 |a|^2 + 2 bend ridge) a a'.
        """
        L, (n, size), longest = self.L + self.ridge, self._on_host.shape, float(self.L / self._bend)
        # In these units no row is longer than 1, so nothing overflows.
        weights = float(self.L / L) * self._squares / longest + float(2 * self.ridge / L)
        rows = scaled_rows(self._on_host, np.sqrt(weights / n) / longest**0.5)
        # Both products have the same nonzero eigenvalues.
        moments = dense(rows.T @ rows if n >= size else rows @ rows.T)
        # This covers the roundings in these sums, and the errors in the table's entries.
        error = 64 * EPSILON * (n + size) * np.trace(moments) + 16 * self._row_error / longest**0.5
        square = self.L * L * Fraction(above_eigenvalues(moments, error)) + self.ridge**2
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
