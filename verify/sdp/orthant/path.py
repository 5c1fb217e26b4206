"""Follows the central path towards a solution of greatest rank of A x = 0, x semidefinite.

The problem is its own self-dual embedding: x and the dual s = A'y start at the identity and stay bounded. In the
scaling of Nesterov and Todd, a step needs nothing but the projection on the rows of A.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, sparse

from ratecert.verify.sdp.orthant.peeling import balanced
from ratecert.verify.sdp.orthant.program import Program

# Up to this much work a projection is by QR, which keeps twice the digits that the normal equations do.
DENSE_WORK, SMALL_BLOCK, MAX_ITERATIONS = 2e8, 10, 60
Stacks = Sequence[Any]


class Point(NamedTuple):
    """A point has the scalars and the matrices of x and of s, in balanced units. A free scalar has no dual."""

    mu: float
    is_feasible: bool
    scalars: Any
    matrices: Sequence[Any]
    dual_scalars: Any
    dual_matrices: Sequence[Any]


def _turned(stack: Any) -> Any:
    return stack.swapaxes(-1, -2)


def _flat(stacks: Stacks) -> Any:
    return np.concatenate([stack.ravel() for stack in stacks])


def _diagonal(values: Any) -> Any:
    return values[:, :, None] * np.eye(values.shape[1])


class Path:
    """Matrices of one size are held in one stack. A free scalar is the difference of two that are positive."""

    def __init__(self, program: Program) -> None:
        matrix, self.scales = balanced(program)
        count, self._free = len(program.scalars), np.flatnonzero([scalar.is_free for scalar in program.scalars])
        by_size = defaultdict[int, list[int]](list)
        for index, block in enumerate(program.blocks):
            by_size[len(block.frame)].append(index)
        self._count, self._members = count, list(by_size.values())
        self._shapes = [(count + len(self._free), 1, 1), *((len(each), n, n) for n, each in by_size.items())]
        order = [np.arange(*program.offsets[i : i + 2]) for each in self._members for i in each]
        matrix = matrix.tocsc()
        matrix = sparse.hstack(
            [
                matrix[:, :count],
                -matrix[:, self._free],
                matrix[:, np.concatenate([order[0][:0] if order else np.arange(0), *order])],
            ]
        )
        self._is_dense = matrix.shape[0] ** 2 * matrix.shape[1] < DENSE_WORK
        if self._is_dense:
            basis, triangle, _ = linalg.qr(matrix.T.toarray(), mode="economic", pivoting=True)
            self._rows = np.ascontiguousarray(basis[:, abs(triangle.diagonal()) > 1e-11].T)
        else:
            _, pivots, rank, _ = linalg.lapack.dpstrf((matrix @ matrix.T).toarray(), tol=1e-13)
            self._rows = matrix.tocsr()[np.sort(pivots[:rank] - 1)]
            self._pieces = self._split_rows()
        self._factors, self._inverses = ([_diagonal(np.ones(shape[:2])) for shape in self._shapes] for _ in "xs")
        self._values = [np.ones(shape[:2]) for shape in self._shapes]

    def _stacks(self, vector: Any) -> list[Any]:
        ends = np.cumsum([np.prod(shape) for shape in self._shapes])[:-1]
        parts = zip(np.split(vector, ends, axis=-1), self._shapes, strict=True)
        return [part.reshape(*vector.shape[:-1], *shape) for part, shape in parts]

    def _split_rows(self) -> list[Any]:
        """Give each stack of small matrices its columns, and each large matrix the rows that it occurs in."""
        pieces, first, columns = [], 0, self._rows.tocsc()
        for count, n, _ in self._shapes:
            own, first = columns[:, first : first + count * n * n], first + count * n * n
            each = [own[:, i * n * n : (i + 1) * n * n].tocsr() for i in range(count if n > SMALL_BLOCK else 0)]
            used = [np.flatnonzero(np.diff(part.indptr)) for part in each]
            large = [
                (rows, part[rows], part[rows].reshape((-1, n)).tocsr()) for rows, part in zip(used, each, strict=True)
            ]
            pieces.append(large or own.tocsr())
        return pieces

    def _schur(self) -> Any:
        total = np.zeros((self._rows.shape[0],) * 2)
        for piece, factor, (count, n, _) in zip(self._pieces, self._factors, self._shapes, strict=True):
            weights = factor @ _turned(factor)
            if n <= SMALL_BLOCK:
                products = np.einsum("bij,bkl->bikjl", weights, weights).reshape(count, n * n, n * n)
                middle = sparse.bsr_array((products, np.arange(count), np.arange(count + 1))).tocsr()
                total += (piece @ middle @ piece.T).toarray()
                continue
            for (rows, flat, tall), weight in zip(piece, weights, strict=True):
                total[np.ix_(rows, rows)] += flat @ (weight @ (tall @ weight).reshape(-1, n, n)).reshape(-1, n * n).T
        return total

    def _projection(self) -> Callable[[Any], Any]:
        factors = self._factors
        if self._is_dense:
            scaled = [
                _turned(r) @ a @ r if r.shape[1] > 1 else a * r**2
                for r, a in zip(factors, self._stacks(self._rows), strict=True)
            ]
            rows = np.concatenate([each.reshape(len(each), np.prod(each.shape[1:])) for each in scaled], axis=1)
            basis = linalg.qr(rows.T, mode="economic", check_finite=False)[0]
            return lambda vector: basis @ (vector @ basis)
        schur = self._schur()
        schur[np.diag_indices_from(schur)] *= 1 + 1e-14
        cholesky = linalg.cho_factor(schur, overwrite_a=True, check_finite=False)

        def project(vector: Any) -> Any:
            found = 0 * vector
            for _ in range(3):
                left = _flat([r @ x @ _turned(r) for r, x in zip(factors, self._stacks(vector - found), strict=True)])
                dual = self._stacks(self._rows.T @ linalg.cho_solve(cholesky, self._rows @ left, check_finite=False))
                found = found + _flat([_turned(r) @ s @ r for r, s in zip(factors, dual, strict=True)])
            return found

        return project

    def _least(self, *directions: Any) -> float:
        """Return the least eigenvalue of the directions, relative to the present point."""
        least = 0.0
        for stack, values in zip(self._stacks(np.array(directions)), self._values, strict=True):
            relative = stack / np.sqrt(values[:, :, None] * values[:, None, :])
            least = min(least, (np.linalg.eigvalsh(relative) if values.shape[1] > 1 else relative).min(initial=0))
        return least

    def _move(self, primal: Any, dual: Any) -> None:
        for index, (x, s) in enumerate(zip(self._stacks(primal), self._stacks(dual), strict=True)):
            if x.shape[1] == 1:
                ratio, self._values[index] = (x / s) ** 0.25, np.sqrt(x * s)[:, 0]
                self._factors[index], self._inverses[index] = (
                    self._factors[index] * ratio,
                    self._inverses[index] / ratio,
                )
                continue
            first, second = (np.linalg.cholesky((each + _turned(each)) / 2) for each in (x, s))
            left, self._values[index], right = np.linalg.svd(_turned(second) @ first)
            roots = np.sqrt(self._values[index])[:, None, :]
            self._factors[index] = self._factors[index] @ first @ _turned(right) / roots
            self._inverses[index] = self._inverses[index] @ second @ left / roots

    def _unscaled(self, factors: Stacks, vector: Any, sign: int) -> tuple[Any, list[Any]]:
        first, *others = (r @ x @ _turned(r) for r, x in zip(factors, self._stacks(vector), strict=True))
        scalars = first.ravel()[: self._count].copy()
        scalars[self._free] = sign * (scalars[self._free] - first.ravel()[self._count :])
        found = {
            i: x
            for members, stack in zip(self._members, others, strict=True)
            for i, x in zip(members, stack, strict=True)
        }
        return scalars, [found[index] for index in range(len(found))]

    def _step(self, here: Any, project: Callable[[Any], Any], mu: float, *, only_centres: bool) -> None:
        residual, goal, centring = project(here), -here, 1.0
        inverse = _flat([_diagonal(1 / values) for values in self._values])
        if not only_centres:
            reach = 1 / max(1, -self._least(-residual, residual - here))
            centring, parts = (
                max((1 - reach) ** 3, 1e-3),
                zip(self._stacks(-residual), self._stacks(residual - here), self._values, strict=True),
            )
            goal = goal - _flat([(x @ s + s @ x) / (v[:, :, None] + v[:, None, :]) for x, s, v in parts])
        goal = goal + centring * mu * inverse
        shifted = goal + (1 - centring) * here
        primal = shifted - project(shifted) - (1 - centring) * residual
        length = 1 / max(1, -self._least(primal, goal - primal) / 0.9)
        self._move(here + length * primal, here + length * (goal - primal))

    def points(self, *, precise: bool = True) -> Iterator[Point]:
        """Yield the points of the path while it makes progress. A feasible one has been projected on the equations."""
        last, centrings = np.inf, 0
        for _ in range(MAX_ITERATIONS):
            here = _flat(list(map(_diagonal, self._values)))
            mu = float(here @ here) / sum(values.size for values in self._values)
            try:
                project = self._projection()
                residual = project(here)
                is_feasible = self._least(-residual) > -0.5
                primal = self._unscaled(self._factors, here - residual if is_feasible else here, 1)
                yield Point(mu, is_feasible, *primal, *self._unscaled(self._inverses, here, 0))
                is_done = (
                    mu < (1e-12 if self._is_dense and precise else 1e-9) or (mu < 1e-5 and mu > 0.8 * last) or centrings
                )
                if is_done and (centrings == 3 or not precise):
                    return
                last, centrings = mu, centrings + bool(is_done)
                self._step(here, project, mu, only_centres=bool(is_done))
            except np.linalg.LinAlgError:
                return
