"""Splits robust least squares by rows, as f_i = n ((a_i x - y_i)^2 - w (y_i - t_i)^2)."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from ratecert.certificates.methods.tunings import root
from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.floats import Floats, Indices
from ratecert.solvers.problems.components.base import Components, above
from ratecert.solvers.problems.components.linear_model import LinearModel


class RobustRows(Components):
    """With c = w/(w - 1) and y = argmax + e, the misfit A x - y is c (A x* - t) + c A (x - x*) - e.

    There a = c |A (x - x*)|^2 and b = (w - 1)|e|^2, and `plain`, the table's least squares, bounds the first part.
    """

    def __init__(self, backend: Backend, table: tuple[Floats, Floats], w: Fraction, plain: LinearModel) -> None:
        self._backend, self._w, self.n = backend, float(w), plain.n
        self._A, self._target = backend.to_device(table[0]), backend.to_device(table[1][:, None])
        n, c = self.n, w / (w - 1)
        self.L = 2 * n * max(plain.L, above(root(plain.L)), w - 1)
        self.variances = {
            "sigma2_x": above(8 * n**2 * c**2 * plain.variance_at_solution),
            "sigma2_xa": above(16 * n * plain.L * c),
            "sigma2_xb": above(16 * n * plain.L / (w - 1)),
            "sigma2_yb": 4 * n * (w - 1),
        }

    def gradient(self, oracle: str, points: Sequence[Array], rows: Indices) -> Array:
        (x, y), runs = points, rows.shape[1]
        counts = np.bincount((rows * runs + np.arange(runs)).reshape(-1), minlength=self.n * runs).reshape(-1, runs)
        weights, misfit = self._backend.to_device(counts * (2 * self.n / len(rows))), self._A @ x - y
        if oracle == "grad_x":
            return self._A.T @ (weights * misfit)
        return weights * (self._w * (self._target - y) - misfit)
