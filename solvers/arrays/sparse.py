"""Does to a table's rows what SciPy's sparse arrays and NumPy's spell differently."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ratecert.solvers.arrays.floats import Floats

CACHED = 30_000


def is_sparse(matrix: Any) -> bool:
    return hasattr(matrix, "tocsr")


def dense(matrix: Any) -> Floats:
    return np.asarray(matrix.toarray() if is_sparse(matrix) else matrix)


def scaled_rows(matrix: Any, weights: Floats) -> Any:
    scaled = matrix * np.reshape(weights, (-1, 1))
    return scaled.tocsr() if is_sparse(scaled) else scaled


def widest_in_columns(matrix: Any) -> Floats:
    return np.maximum(dense(matrix.max(axis=0)), -dense(matrix.min(axis=0))).ravel()


def squares_of_rows(matrix: Any) -> Floats:
    return np.asarray((matrix**2).sum(axis=1) if is_sparse(matrix) else np.einsum("ij,ij->i", matrix, matrix))


def with_columns(matrix: Any, places: Sequence[int], columns: Floats) -> Any:
    """Return a copy of the matrix in which these columns stand at those places."""
    if not is_sparse(matrix):
        copy = matrix.copy()
        copy[:, places] = columns
        return copy
    from scipy.sparse import csc_array, hstack

    order = np.arange(matrix.shape[1])
    order[list(places)] = len(order) + np.arange(len(places))
    return hstack([matrix, csc_array(columns)], format="csc")[:, order]


def squares_about(matrix: Any, weights: Floats, centre: Floats) -> float:
    """Sum the squared distances of the weighted rows from the centre."""
    if not is_sparse(matrix):
        # Parts that stay in the processor's cache are several times as fast as the whole.
        count = min(len(matrix), 1 + matrix.size // CACHED)
        parts = zip(np.array_split(matrix, count), np.array_split(weights, count), strict=True)
        return float(sum(squares_of_rows(scaled_rows(rows, shares) - centre).sum() for rows, shares in parts))
    matrix = scaled_rows(matrix, weights)
    zeros = matrix.shape[0] - np.bincount(matrix.indices, minlength=len(centre))
    return float(((matrix.data - centre[matrix.indices]) ** 2).sum() + zeros @ centre**2)
