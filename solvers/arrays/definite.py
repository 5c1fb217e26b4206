"""Bounds the eigenvalues of symmetric matrices of doubles rigorously, at the speed of BLAS.

Lanczos's method proposes a bound, and a Cholesky factorisation proves it. If that runs to its end on S of side n, in
any order of summation, then R'R = S + D with |D| <= g |R'||R| for g of about n + 1 roundings (Higham, Accuracy and
Stability of Numerical Algorithms, theorem 10.3). So no eigenvalue of S is below -g trace(S)/(1 - g).
EPSILON is two roundings, which leaves room for the terms of second order and for underflow beside numbers near 1.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import blas, eigvalsh_tridiagonal, lapack

from ratecert.solvers.arrays.backends import EPSILON
from ratecert.solvers.arrays.floats import Floats

MAX_STEPS, STEPS_AT_ONCE, SETTLED = 400, 8, 1e-9
MARGINS = tuple(2.0**power for power in range(-24, 25, 3))


def about_greatest(times: Callable[[Floats], Floats], size: int) -> float:
    """Estimate the greatest eigenvalue of a semidefinite map, from below."""
    basis = np.empty((min(size, MAX_STEPS), size))
    vector, found = np.random.default_rng(0).standard_normal(size), 0.0
    diagonal, beside = list[float](), [float(np.linalg.norm(vector))]
    for count in range(1, len(basis) + 1):
        basis[count - 1] = vector / beside[-1]
        vector = times(basis[count - 1])
        diagonal.append(float(vector @ basis[count - 1]))
        for _ in range(2):
            vector -= basis[:count] @ vector @ basis[:count]
        beside.append(float(np.linalg.norm(vector)))
        is_last = count == len(basis) or beside[-1] <= 1e-12 * max(diagonal)
        if is_last or count % STEPS_AT_ONCE == 0:
            before, found = found, float(eigvalsh_tridiagonal(diagonal, beside[1:-1], lapack_driver="sterf")[-1])
            if is_last or found - before <= SETTLED * found:
                break
    return found


def _cholesky(matrix: Floats, shift: Floats | float) -> Floats | None:
    """Factor the symmetric matrix less a diagonal, in its place, or return None if that breaks down."""
    matrix[np.diag_indices_from(matrix)] -= shift
    factor, fault = lapack.dpotrf(matrix.T, overwrite_a=True)
    return None if fault or not np.isfinite(np.diagonal(factor)).all() else np.asarray(factor)


def _least_proved(estimate: float, difference: Callable[[float], tuple[Floats, Floats | float]]) -> float | None:
    """Return a number a little above the estimate at which a matrix, less a diagonal, is proved semidefinite."""
    for margin in MARGINS:
        matrix, shift = difference(bound := estimate * (1 + margin))
        own = EPSILON * (len(matrix) + 4) * np.abs(np.diagonal(matrix)).sum()
        if _cholesky(matrix, (shift + own) * (1 + 8 * EPSILON)) is not None:
            return bound
    return None


def above_eigenvalues(matrix: Floats, error: float) -> float:
    """Bound the eigenvalues of any semidefinite matrix within `error` of this one, whose size is near 1, in norm."""

    def difference(bound: float) -> tuple[Floats, float]:
        negated = -matrix
        negated[np.diag_indices_from(matrix)] += bound
        return negated, 0.0

    found = _least_proved(about_greatest(matrix.__matmul__, len(matrix)), difference)
    return float(((found or len(matrix) * np.abs(matrix).max()) + error) * (1 + 2 * EPSILON))


def above_ratios(top: Floats, raised: float, bottom: Floats, lowered: Floats) -> float | None:
    """Return an s with top + raised I <= s (bottom - diag(lowered)), or None. The diagonal of `bottom` is near 1."""
    if (root := _cholesky(bottom.copy(), lowered)) is None:
        return None

    def times(vector: Floats) -> Floats:
        vector = blas.dtrsv(root, vector)
        return np.asarray(blas.dtrsv(root, blas.dsymv(1.0, top.T, vector) + raised * vector, trans=1))

    def difference(bound: float) -> tuple[Floats, Floats]:
        forming = 2 * EPSILON * (np.linalg.norm(bottom) + np.linalg.norm(top) / bound)
        return bottom - top / bound, lowered + raised / bound + forming

    return _least_proved(about_greatest(times, len(top)), difference)
