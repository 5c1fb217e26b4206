"""Makes the columns of a matrix well conditioned in doubles, and sets aside those that rounding leaves in doubt.

A pivoted Cholesky factor picks the columns that stand well apart. The others lose their part in the span of those, and
what is left of them is sorted in the same way. These choices are not trusted: only the bounds on the errors are.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky, lapack, solve_triangular

from ratecert.solvers.arrays.backends import EPSILON
from ratecert.solvers.arrays.floats import Floats, Indices
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.arrays.sparse import dense, is_sparse

# Rounding may loosen the least eigenvalue by about this share, and by this one through a round of residuals.
LOOSENESS, RESIDUAL_LOOSENESS = 1e-5, 1e-4
# A weight is in doubt by at most this share of what would change its column altogether.
WIDEST_DOUBT = 1e-6
NUMBERS_AT_ONCE = 4_000_000


@dataclass(frozen=True, eq=False)
class Columns:
    """Each column of the `matrix` is within its `errors`, in norm, of an exact one. `gram` has their products."""

    matrix: Any
    errors: Floats
    gram: Floats

    @staticmethod
    def of(matrix: Any, errors: Floats) -> "Columns":
        return Columns(matrix, errors, dense(matrix.T @ matrix))

    @property
    def norms(self) -> Floats:
        return np.sqrt(np.diagonal(self.gram))

    @property
    def terms(self) -> int:
        """Bound the roundings in the Gram matrix of the columns at norm 1, in the spectral norm."""
        return int(self.matrix.nnz if is_sparse(self.matrix) else self.matrix.size) + 8 * len(self.errors)


class Suspect(NamedTuple):
    """A suspect column cancels, as far as doubles can tell, against `others` with about these `weights`."""

    column: int
    others: Indices
    weights: Floats
    doubts: Floats


def _apart(gram: Floats, sizes: Floats, error: float) -> Indices:
    """Pick columns of norm 1 whose Gram matrix, which has about this error, has an inverse that is small enough."""
    most = max(min(LOOSENESS / error, 1e7), 16 * len(gram))
    # Larger columns go first, so that the weights by which others depend on them are modest.
    favour = 2 - np.argsort(np.argsort(-sizes, kind="stable")) / len(sizes)
    factor, order, rank, _ = lapack.dpstrf((gram * favour * favour[:, None]).T, tol=1 / most, overwrite_a=True)
    order = order[:rank] - 1
    inverse, _ = lapack.dtrtri(np.triu(factor[:rank, :rank]) / favour[order], overwrite_c=True)
    traces = np.cumsum(np.einsum("ij,ij->j", inverse, inverse))
    return np.sort(order[traces <= most]).astype(np.int64)


class Separation:
    """The basis N = matrix @ `weights` has columns of about norm 1, each within its `errors` of the exact product.

    N has the rounded Gram matrix `gram`, with the Cholesky factor `root`. Each of the `kept` columns either leads one
    of N, whose weights take only it and the leaders before it, or is among the `suspects`.
    """

    def __init__(self, columns: Columns, kept: Indices, sizes: Floats, progress: Progress) -> None:
        self._columns, self._norms, self.terms = columns, columns.norms, columns.terms
        norms, errors = self._norms[kept], columns.errors[kept] / self._norms[kept]
        gram = columns.gram[np.ix_(kept, kept)] / norms / norms[:, None]
        apart = _apart(gram, sizes[kept], EPSILON * self.terms + errors.max())
        self._first, self._later = kept[apart], np.empty((columns.matrix.shape[0], 0))
        self.gram, self.errors, self.suspects = gram[np.ix_(apart, apart)], errors[apart], list[Suspect]()
        self.weights = self._picking(self._first)
        self.root, waiting = cholesky(self.gram, check_finite=False), np.delete(kept, apart)
        while len(waiting):
            progress("separating the columns", len(kept) - len(waiting), len(kept))
            waiting = self._extend(waiting, sizes)

    def _picking(self, columns: Indices) -> Floats:
        weights = np.zeros((len(self._norms), len(columns)))
        weights[columns, np.arange(len(columns))] = 1 / self._norms[columns]
        return weights

    def products(self, vectors: Any) -> Floats:
        """Return N' vectors."""
        matrix = self._columns.matrix
        whole = self._columns.gram if vectors is matrix else dense(matrix.T @ vectors)
        return np.vstack([whole[self._first] / self._norms[self._first, None], (vectors.T @ self._later).T])

    def times(self, shares: Floats) -> Floats:
        """Return N shares."""
        first, later = np.split(shares, [len(self._first)])
        return np.asarray(self._columns.matrix @ (self.weights[:, : len(first)] @ first) + self._later @ later)

    def _residuals(self, columns: Indices) -> tuple[Floats, Floats, Floats]:
        """Take the span of N out of the columns, twice, and return the weights, the residuals and their errors."""
        matrix, weights = self._columns.matrix, self._picking(columns)
        residuals = dense(matrix[:, columns]) / self._norms[columns]
        for _ in range(2):
            weights -= self.weights @ cho_solve((self.root, False), self.products(residuals), check_finite=False)
            residuals = matrix @ weights
        roundings = EPSILON * (np.count_nonzero(weights, axis=0) + 2)
        return weights, residuals, self._columns.errors @ np.abs(weights) + roundings * (self._norms @ np.abs(weights))

    def _suspect(self, columns: Indices, weights: Floats, sizes: Floats) -> None:
        """Set columns aside whose exact residuals are at most of these sizes, which bounds the doubt in each weight."""
        reach = np.linalg.norm(solve_triangular(self.root, self.weights.T, trans="T", check_finite=False), axis=0)
        widest = WIDEST_DOUBT / np.where(self._norms, self._norms, 1)
        for column, found, size in zip(columns.tolist(), weights.T, sizes, strict=True):
            doubts, own = np.minimum(2 * size * reach, widest), found[column]
            others = np.setdiff1d(np.flatnonzero(np.abs(found) > doubts), column)
            self.suspects.append(Suspect(column, others, found[others] / own, doubts[others] / own))

    def _extend(self, waiting: Indices, sizes: Floats) -> Indices:
        """Add to N the residuals that stand well apart, and return the columns that must wait for another round."""
        parts, batches = [], -(-len(waiting) * len(self._later) // max(NUMBERS_AT_ONCE, self.terms // 4))
        for batch in np.array_split(waiting, batches):
            weights, residuals, errors = self._residuals(batch)
            norms = np.linalg.norm(residuals, axis=0)
            is_clear = errors * len(waiting) < RESIDUAL_LOOSENESS * norms
            parts.append((weights, norms, errors, is_clear, residuals[:, is_clear]))
        weights, norms, errors, is_clear, residuals = map(np.hstack, zip(*parts, strict=True))
        if not is_clear.all():
            self._suspect(waiting[~is_clear], weights[:, ~is_clear], (norms + errors)[~is_clear])
        if not is_clear.any():
            return waiting[:0]
        waiting, norms = waiting[is_clear], norms[is_clear]
        # The scaled weights are rounded again, which the errors allow for.
        weights, errors, residuals = weights[:, is_clear] / norms, errors[is_clear] / norms, residuals / norms
        gram = residuals.T @ residuals
        apart = _apart(gram, sizes[waiting] + np.log2(norms), EPSILON * self.terms + errors.max())
        across = self.products(residuals := residuals[:, apart])
        self.gram = np.block([[self.gram, across], [across.T, gram[np.ix_(apart, apart)]]])
        self.root, self.terms = cholesky(self.gram, check_finite=False), self.terms + 2 * residuals.size
        self.weights, self.errors = np.hstack([self.weights, weights[:, apart]]), np.append(self.errors, errors[apart])
        self._later = np.hstack([self._later, residuals])
        return np.delete(waiting, apart)
