"""Does to a table's rows what SciPy's sparse arrays and NumPy's spell differently."""

from typing import Any

import numpy as np

from ratecert.solvers.arrays.floats import Floats


def is_sparse(matrix: Any) -> bool:
    return hasattr(matrix, "tocsr")


def dense(matrix: Any) -> Floats:
    return np.asarray(matrix.toarray() if is_sparse(matrix) else matrix)


def scaled_rows(matrix: Any, weights: Floats) -> Any:
    scaled = matrix * np.reshape(weights, (-1, 1))
    return scaled.tocsr() if is_sparse(scaled) else scaled


def squares_about(matrix: Any, centre: Floats) -> float:
    """Sum the squared distances of the rows from the centre."""
    if not is_sparse(matrix):
        return float(((matrix - centre) ** 2).sum())
    zeros = matrix.shape[0] - np.bincount(matrix.indices, minlength=len(centre))
    return float(((matrix.data - centre[matrix.indices]) ** 2).sum() + zeros @ centre**2)
