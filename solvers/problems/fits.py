"""Minimises the logistic loss, and |F x - p|^2/2 with a ridge, a 1-norm or a sign constraint, in any shape."""

import numpy as np
from scipy.linalg import lu_factor, lu_solve

from ratecert.solvers.arrays.active_set import RIDGE, least_weights
from ratecert.solvers.arrays.definite import about_greatest
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.hessians import Matrix, hessian_of
from ratecert.solvers.arrays.sparse import dense, scaled_rows
from ratecert.solvers.problems.terms.logistic import loss_curvature, loss_slope

REFINEMENTS, ROUGH_STEPS, POLISHINGS, NEWTON_STEPS, HALVINGS = 3, 2000, 100, 200, 40
# A slope counts as 0 at this share of the terms that it sums.
TOLERANCE = 1e-14


def solved(square: Floats, ridge: float, right: Floats) -> Floats:
    """Solve (square + ridge I) x = right for a semidefinite matrix, even one that rounding leaves singular."""
    scale = 1 / np.sqrt(np.maximum(np.diagonal(square) + ridge, 1e-300))[:, None]
    system = square * scale * scale.T
    system[np.diag_indices_from(system)] = 1 + RIDGE
    factors, x = lu_factor(system.T, overwrite_a=True, check_finite=False), np.zeros_like(right)
    for _ in range(REFINEMENTS):
        x += scale * lu_solve(factors, scale * (right - square @ x - ridge * x), check_finite=False)
    return x


def ridge_fit(factor: Floats, projected: Floats, ridge: float) -> Floats:
    if 2 * len(factor) < factor.shape[1]:
        return factor.T @ solved(factor @ factor.T, ridge, projected)
    return solved(factor.T @ factor, ridge, factor.T @ projected)


def logistic_fit(rows: Floats, l2: float) -> Floats:
    """Minimise the mean loss by Newton's method, with each step halved until the gradient shrinks."""
    count, size = rows.shape
    if count < size:
        # The minimiser lies in the span of the rows.
        span, triangle = np.linalg.qr(dense(rows).T)
        return np.asarray(span @ logistic_fit(triangle.T, l2))

    def at(x: Floats) -> tuple[Floats, Floats, Floats]:
        slopes = loss_slope(np, rows @ x, None)
        return x, slopes, l2 * x + rows.T @ slopes / count

    x, slopes, gradient = at(np.zeros((size, 1)))
    for _ in range(NEWTON_STEPS):
        bent = scaled_rows(rows, np.sqrt(loss_curvature(slopes) / count))
        step = solved(dense(bent.T @ bent), l2, gradient)
        # So short a step leaves nothing but rounding to mend.
        is_last = bool(np.all(np.abs(step) <= TOLERANCE**0.75 * np.abs(x).max()))
        tries = (at(x - step / 2**halvings) for halvings in range(1 if is_last else HALVINGS))
        better = next((each for each in tries if np.linalg.norm(each[2]) < np.linalg.norm(gradient)), None)
        x, slopes, gradient = better or (x, slopes, gradient)
        if is_last or better is None:
            break
    return x


class _Lasso:
    """This problem is in the units in which each column has norm 1, so each coordinate has a weight of its own."""

    def __init__(self, factor: Floats, projected: Floats, weights: Floats, *, nonnegative: bool) -> None:
        self._factor, self._weights, self._lowest = factor, weights, np.where(nonnegative, -np.inf, -weights)
        self._hessian: Matrix = hessian_of(factor)
        self._pull = factor.T @ projected

    def _descent(self, x: Floats) -> Floats:
        return np.asarray(self._pull - (self._hessian @ x[:, None])[:, 0])

    def _faults(self, x: Floats, descent: Floats) -> Floats:
        """Return how far each slope is from those of a solution, less what rounding explains."""
        allowed = np.where(x, self._weights * np.sign(x), np.clip(descent, self._lowest, self._weights))
        return np.asarray(np.abs(descent - allowed) - TOLERANCE * (np.abs(x).sum() + np.abs(self._pull)))

    def rough(self) -> Floats:
        """Take accelerated proximal steps, which find the solution if it is well conditioned, and else its support."""
        step = 0.99 / about_greatest(lambda v: (self._hessian @ v[:, None])[:, 0], len(self._pull))
        x, ahead, age = np.zeros_like(self._pull), np.zeros_like(self._pull), 0
        for _ in range(ROUGH_STEPS):
            moved = ahead + step * (descent := self._descent(ahead))
            if self._faults(ahead, descent).max() <= 0:
                return np.where(np.isinf(self._lowest), np.maximum(ahead, 0), ahead)
            new = moved - np.clip(moved, step * self._lowest, step * self._weights)
            age = 0 if (ahead - new) @ (new - x) > 0 else age + 1
            x, ahead = new, new + age / (age + 3) * (new - x)
        return x

    def polished(self, x: Floats) -> Floats:
        """Solve exactly on the support and the worst other coordinates, until none is at fault."""
        most = len(self._factor)
        for _ in range(POLISHINGS):
            if (faults := self._faults(x, descent := self._descent(x))).max() <= 0:
                break
            held = np.argsort(-np.abs(x), kind="stable")[: min(most, np.count_nonzero(x))]
            entering = np.argsort(-faults, kind="stable")[: min(most, np.count_nonzero(faults > 0))]
            places, signs = np.union1d(held, entering), np.sign(np.where(x, x, descent))
            start, columns = np.zeros_like(x), self._factor[:, places] * signs[places]
            start[held], x = np.abs(x[held]), np.zeros_like(x)
            pull = (signs * self._pull - self._weights)[places]
            x[places] = signs[places] * least_weights(columns.T @ columns, pull, start=start[places])
        return x


def lasso_fit(factor: Floats, projected: Floats, weight: float, *, nonnegative: bool = False) -> Floats:
    """Add weight |x|_1, and return a minimiser as a column."""
    norms = np.linalg.norm(factor, axis=0)
    x, used = np.zeros((len(norms), 1)), np.flatnonzero(norms)
    if len(used):
        problem = _Lasso(factor[:, used] / norms[used], projected[:, 0], weight / norms[used], nonnegative=nonnegative)
        x[used, 0] = problem.polished(problem.rough()) / norms[used]
    return x
