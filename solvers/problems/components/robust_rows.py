"""Splits robust least squares by rows, as f_i = n ((a_i x - y_i)^2 - w (y_i - t_i)^2)."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.methods.tunings import root
from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.floats import Floats, Indices
from ratecert.solvers.arrays.sparse import dense, is_sparse
from ratecert.solvers.problems.components.base import Components, above
from ratecert.solvers.problems.components.linear_model import LinearModel


class RobustRows(Components):
    """With c = w/(w - 1) and y = argmax + e, the misfit A x - y is c (A x* - t) + c A (x - x*) - e.

    There a = c |A (x - x*)|^2 and b = (w - 1)|e|^2, and `plain`, the table's least squares, bounds the first part.
    """

    def __init__(self, backend: Backend, table: tuple[Floats, Floats], w: Fraction, plain: LinearModel) -> None:
        self._backend, self._w, self.n = backend, float(w), plain.n
        self._plain, self._excess, self._places = plain, w - 1, backend.to_device(np.arange(plain.n)[:, None])
        self._A, self._target = backend.to_device(table[0]), backend.to_device(table[1][:, None])
        n, c = self.n, w / (w - 1)
        self.L = 2 * n * max(plain.L, above(root(plain.L)), w - 1)
        self.variances = {
            "sigma2_x": above(8 * n**2 * c**2 * plain.variance_at_solution),
            "sigma2_xa": above(16 * n * plain.L * c),
            "sigma2_xb": above(16 * n * plain.L / (w - 1)),
            "sigma2_yb": 4 * n * (w - 1),
        }

    def smoothness(self, of_mean: Weights) -> dict[str, Fraction]:
        """The component i sees only y_i, and its grad_y is the i-th entry of the mean's, times n.

        So in the mean square grad_y has sqrt(n) times the mean's constants, and grad_x in y 1/sqrt(n) of a component's.
        """
        n, plain = self.n, self._plain.smoothness({})
        each = {"L_xx": 2 * n * plain["L"], "L_xy": 2 * n * above(root(plain["L"])), "L_yy": 2 * n * self._excess}
        squares = {"L_xy": 4 * n * plain["L"], "L_yx": n * of_mean["L_xy"] ** 2, "L_yy": n * of_mean["L_yy"] ** 2}
        rms = {f"{block}_rms": above(root(square)) for block, square in squares.items()}
        return each | {"L_xx_rms": 2 * n * plain["L_rms"]} | rms

    def _of_one(self, oracle: str, x: Array, y: Array, rows: Indices) -> Array:
        """Touch only one row of the table in each run."""
        xp, to_device, runs = self._backend.xp, self._backend.to_device, len(rows)
        picked, y_i = to_device(rows), xp.take(xp.reshape(y, (-1,)), to_device(rows * runs + np.arange(runs)))
        a = (dense(self._A[picked]) if is_sparse(self._A) else xp.take(self._A, picked, axis=0)).T
        misfit = xp.sum(a * x, axis=0) - y_i
        if oracle == "grad_x":
            return a * (2.0 * self.n * misfit)
        slope = 2.0 * self.n * (self._w * (xp.take(self._target[:, 0], picked) - y_i) - misfit)
        return xp.where(self._places == picked, slope, xp.zeros_like(slope))

    def gradient(self, oracle: str, points: Sequence[Array], rows: Indices) -> Array:
        (x, y), runs = points, rows.shape[1]
        if isinstance(rows, np.ndarray) and len(rows) == 1:
            return self._of_one(oracle, x, y, rows[0])
        counts = np.bincount((rows * runs + np.arange(runs)).reshape(-1), minlength=self.n * runs).reshape(-1, runs)
        weights, misfit = self._backend.to_device(counts * (2 * self.n / len(rows))), self._A @ x - y
        if oracle == "grad_x":
            return self._A.T @ (weights * misfit)
        return weights * (self._w * (self._target - y) - misfit)
