"""Projects on the rows of a program in the scaled space of an interior point, where x = R x~ R' in each matrix."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import linalg, sparse

# Up to the first amount of work the rows are held dense. Up to the second, QR may replace the normal equations, and
# keeps twice their digits.
DENSE_WORK, QR_WORK, SMALL_BLOCK = 2e7, 2e9, 10
Stacks = Sequence[Any]
Projection = Callable[[Any], Any]


def turned(stack: Any) -> Any:
    return stack.swapaxes(-1, -2)


def flat(stacks: Stacks) -> Any:
    return np.concatenate([stack.ravel() for stack in stacks])


def congruent(factors: Stacks, stacks: Stacks) -> list[Any]:
    """Return R x R' for each pair."""
    return [r @ x @ turned(r) if r.shape[1] > 1 else x * r**2 for r, x in zip(factors, stacks, strict=True)]


class Rows:
    """The columns are the entries of matrices, and those of one size make a stack of one of the `shapes`."""

    def __init__(self, matrix: Any, shapes: Sequence[tuple[int, int, int]]) -> None:
        self.shapes, work = shapes, matrix.shape[0] ** 2 * matrix.shape[1]
        self._ends = np.cumsum([0, *map(np.prod, shapes)]).tolist()
        self.allows_qr, self._is_dense = work < QR_WORK, work < DENSE_WORK
        _, pivots, rank, _ = linalg.lapack.dpstrf((matrix @ matrix.T).toarray(), tol=1e-13)
        self.matrix = matrix.tocsr()[np.sort(pivots[:rank] - 1)]

    def stacks(self, vector: Any) -> list[Any]:
        spans = zip(self._ends, self._ends[1:], self.shapes, strict=False)
        return [vector[..., first:end].reshape(*vector.shape[:-1], *shape) for first, end, shape in spans]

    @cached_property
    def _dense(self) -> list[Any]:
        return [np.ascontiguousarray(stack) for stack in self.stacks(self.matrix.toarray())]

    @cached_property
    def _triangles(self) -> tuple[Any, Any, Any]:
        """Return the places of the entries on and above the diagonals, those of their mirror images, and weights."""
        places = self.stacks(np.arange(self._ends[-1]))
        here, mirrored = flat(places), flat(list(map(turned, places)))
        upper = here <= mirrored
        return here[upper], mirrored[upper], np.where(here == mirrored, 1, np.sqrt(2))[upper]

    @cached_property
    def _pieces(self) -> list[Any]:
        """Give each stack of small matrices its columns, and each large matrix the rows that it occurs in."""
        pieces, columns = [], self.matrix.tocsc()
        for first, (count, n, _) in zip(self._ends, self.shapes, strict=False):
            large = []
            for start in range(first, first + count * n * n, n * n) if n > SMALL_BLOCK else ():
                own = columns[:, start : start + n * n].tocsr()
                rows = np.flatnonzero(np.diff(own.indptr))
                large.append((rows, own[rows], own[rows].reshape((-1, n)).tocsr()))
            pieces.append(large or columns[:, first : first + count * n * n].tocsr())
        return pieces

    def _schur(self, factors: Stacks) -> Any:
        total = np.zeros((self.matrix.shape[0],) * 2)
        for piece, factor, (count, n, _) in zip(self._pieces, factors, self.shapes, strict=True):
            weights = factor @ turned(factor)
            if n <= SMALL_BLOCK:
                products = np.einsum("bij,bkl->bikjl", weights, weights).reshape(count, n * n, n * n)
                middle = sparse.bsr_array((products, np.arange(count), np.arange(count + 1))).tocsr()
                total += (piece @ middle @ piece.T).toarray()
                continue
            for (rows, wide, tall), weight in zip(piece, weights, strict=True):
                total[np.ix_(rows, rows)] += wide @ (weight @ (tall @ weight).reshape(-1, n, n)).reshape(-1, n * n).T
        return total

    def _by_qr(self, factors: Stacks) -> Projection:
        upper, mirrored, weights = self._triangles
        scaled = congruent(list(map(turned, factors)), self._dense)
        rows = np.concatenate([each.reshape(len(each), np.prod(each.shape[1:])) for each in scaled], axis=1)
        basis = linalg.qr((rows[:, upper] * weights).T, mode="economic", overwrite_a=True, check_finite=False)[0]

        def project(vector: Any) -> Any:
            found = np.empty_like(vector)
            found[upper] = found[mirrored] = basis @ ((vector[upper] * weights) @ basis) / weights
            return found

        return project

    def projection(self, factors: Stacks, *, precisely: bool) -> Projection:
        if self._is_dense or (precisely and self.allows_qr):
            return self._by_qr(factors)
        schur, transposes = self._schur(factors), list(map(turned, factors))
        schur[np.diag_indices_from(schur)] *= 1 + 1e-14
        cholesky = linalg.cho_factor(schur, overwrite_a=True, check_finite=False)

        def project(vector: Any) -> Any:
            found = 0 * vector
            for _ in range(3 if precisely else 1):
                left = self.matrix @ flat(congruent(factors, self.stacks(vector - found)))
                dual = self.matrix.T @ linalg.cho_solve(cholesky, left, check_finite=False)
                found = found + flat(congruent(transposes, self.stacks(dual)))
            return found

        return project
