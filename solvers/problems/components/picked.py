"""Picks some rows of a table for each run, or all of them, on arrays or in a kernel."""

import numpy as np

from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.floats import Indices
from ratecert.solvers.arrays.nodes import Node
from ratecert.solvers.arrays.sparse import dense, is_sparse


class Picked:
    def __init__(self, backend: Backend, features: Array, target: Array, rows: Indices | Node | None) -> None:
        self._xp, self._features, self._rows, self.target = backend.xp, features, rows, target[:, None]
        if isinstance(rows, Node):
            self.target = rows.picked_times(target, np.ones((1, 1)))
        elif rows is not None:
            flat, xp = backend.to_device(rows.reshape(-1)), backend.xp
            picked = dense(features[flat]) if is_sparse(features) else xp.take(features, flat, axis=0)
            self._features = xp.reshape(picked, (*rows.shape, -1))
            self.target = xp.reshape(xp.take(target, flat), rows.shape)

    def times(self, v: Array) -> Array:
        """Return a_i v for each picked row a_i."""
        if isinstance(self._rows, Node):
            return self._rows.picked_times(self._features, v)
        if self._rows is None:
            return self._features @ v
        # This is `vecdot`, which CuPy lacks.
        return (self._features[..., None, :] @ v.T[..., None])[..., 0, 0]

    def mean(self, weights: Array) -> Array:
        """Return the mean of weight_i a_i over the picked rows a_i."""
        features, count = self._features, weights.shape[0]
        if isinstance(self._rows, Node):
            return self._rows.picked_sum(features, weights) / count
        return (
            features.T @ weights if self._rows is None else self._xp.sum(features * weights[..., None], axis=0).T
        ) / count
