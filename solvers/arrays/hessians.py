"""Holds a Hessian F'F + ridge I in no more memory than a few copies of F take, however wide that is."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ratecert.solvers.arrays.backends import HOST, Array, Backend
from ratecert.solvers.arrays.floats import Floats


class LowRank:
    """This matrix is rest I + rows' diag(weights) rows. It is made on the host, and `on` puts it on a device."""

    def __init__(self, rows: Floats, rest: float, weights: Floats | float = 1.0, backend: Backend = HOST) -> None:
        self._rows, self._rest, self._weights = rows, rest, np.reshape(weights, (-1, 1))
        self._placed = backend.to_device(rows), backend.to_device(self._weights)

    def __len__(self) -> int:
        return int(self._rows.shape[1])

    def __matmul__(self, x: Array) -> Array:
        rows, weights = self._placed
        return self._rest * x + rows.T @ (weights * (rows @ x)) if len(self._rows) else self._rest * x

    def on(self, backend: Backend) -> "LowRank":
        return LowRank(self._rows, self._rest, self._weights, backend)

    def diagonal(self) -> Floats:
        return np.asarray(self._rest + (self._weights * self._rows**2).sum(axis=0))

    @cached_property
    def _axes(self) -> tuple[Floats, Floats]:
        _, singular, axes = np.linalg.svd(np.sqrt(self._weights) * self._rows, full_matrices=False)
        return singular**2 + self._rest, axes

    def mapped(self, function: Callable[[Floats], Floats]) -> "LowRank":
        """Apply the function to each eigenvalue. The weights must not be negative."""
        (values, axes), rest = self._axes, function(np.array(self._rest))
        return LowRank(axes, float(rest), function(values) - rest)


Matrix = Floats | LowRank


def hessian_of(factor: Floats, ridge: float = 0.0) -> Matrix:
    """Multiply the factor out, unless it is so wide that two products with it cost less than one with the square."""
    if 2 * len(factor) < factor.shape[1]:
        return LowRank(factor, ridge)
    square = factor.T @ factor
    square[np.diag_indices_from(square)] += ridge
    return square


def placed(backend: Backend, matrix: Matrix) -> Array:
    return matrix.on(backend) if isinstance(matrix, LowRank) else backend.to_device(matrix)


def resolvent(matrix: Matrix, step: float) -> Matrix:
    """Return the inverse of I + step matrix."""
    if isinstance(matrix, LowRank):
        return matrix.mapped(lambda values: 1 / (1 + step * values))
    return np.asarray(np.linalg.inv(np.eye(len(matrix)) + step * matrix), float)
