"""Follows the central path towards a solution of greatest rank of A x = 0, x semidefinite.

The problem is its own self-dual embedding: x and the dual s = A'y start at the identity and stay bounded. In the
scaling of Nesterov and Todd, a step needs nothing but the projection on the rows of A.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ratecert.verify.sdp.orthant.peeling import balanced
from ratecert.verify.sdp.orthant.program import Program
from ratecert.verify.sdp.orthant.projections import Projection, Rows, Stacks, congruent, flat, turned

MAX_ITERATIONS, CENTRINGS = 60, 3
# Below the first mu the normal equations lose their digits. The path ends at the second or, if precise, the third.
DELICATE, ROUGH_END, PRECISE_END = 3e-6, 1e-9, 1e-12


class Point(NamedTuple):
    """A point has the scalars and the matrices of x and of s, in balanced units. A free scalar has no dual."""

    mu: float
    is_feasible: bool
    scalars: Any
    matrices: Sequence[Any]
    dual_scalars: Any
    dual_matrices: Sequence[Any]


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
        self._count, self._order = count, [index for members in by_size.values() for index in members]
        shapes = [(count + len(self._free), 1, 1), *((len(members), n, n) for n, members in by_size.items())]
        entries = [column for index in self._order for column in range(*program.offsets[index : index + 2])]
        matrix = matrix.tocsc()
        self._rows = Rows(sparse.hstack([matrix[:, :count], -matrix[:, self._free], matrix[:, entries]]), shapes)
        self._is_delicate = False
        self._values = [np.ones(shape[:2]) for shape in shapes]
        self._factors, self._inverses = list(map(_diagonal, self._values)), list(map(_diagonal, self._values))

    def _least(self, *directions: Any) -> float:
        """Return the least eigenvalue of the directions, relative to the present point."""
        least = 0.0
        for stack, values in zip(self._rows.stacks(np.array(directions)), self._values, strict=True):
            relative = stack / np.sqrt(values[:, :, None] * values[:, None, :])
            least = min(least, (np.linalg.eigvalsh(relative) if values.shape[1] > 1 else relative).min(initial=0))
        return least

    def _move(self, primal: Any, dual: Any) -> None:
        for index, (x, s) in enumerate(zip(self._rows.stacks(primal), self._rows.stacks(dual), strict=True)):
            if x.shape[1] == 1:
                forth, back, self._values[index] = (x / s) ** 0.25, (s / x) ** 0.25, np.sqrt(x * s)[:, 0]
            else:
                first, second = (np.linalg.cholesky((each + turned(each)) / 2) for each in (x, s))
                left, self._values[index], right = np.linalg.svd(turned(second) @ first)
                roots = np.sqrt(self._values[index])[:, None, :]
                forth, back = first @ turned(right) / roots, second @ left / roots
            self._factors[index], self._inverses[index] = self._factors[index] @ forth, self._inverses[index] @ back

    def _unscaled(self, factors: Stacks, vector: Any, *, is_dual: bool) -> tuple[Any, list[Any]]:
        first, *others = congruent(factors, self._rows.stacks(vector))
        scalars = first.ravel()[: self._count].copy()
        scalars[self._free] = 0 if is_dual else scalars[self._free] - first.ravel()[self._count :]
        found = dict(zip(self._order, (matrix for stack in others for matrix in stack), strict=True))
        return scalars, [found[index] for index in range(len(found))]

    def _residual(self, vector: Any) -> float:
        return float(np.linalg.norm(self._rows.matrix @ flat(congruent(self._factors, self._rows.stacks(vector)))))

    def _projected(self, here: Any, mu: float) -> tuple[Projection, Any] | None:
        """A projection that leaves much of the residual has lost its digits, and then the precise one takes over."""
        self._is_delicate |= mu < DELICATE
        project = self._rows.projection(self._factors, precisely=self._is_delicate)
        if self._residual(here - (residual := project(here))) <= 1e-3 * self._residual(here) + 1e-13:
            return project, residual
        was_delicate, self._is_delicate = self._is_delicate, True
        return None if was_delicate else self._projected(here, mu)

    def _step(self, here: Any, residual: Any, project: Projection, mu: float, *, only_centres: bool) -> None:
        """Take Mehrotra's step, which lowers the residuals as fast as mu."""
        goal, centring = -here, 1.0
        if not only_centres:
            centring = max((1 - 1 / max(1, -self._least(-residual, residual - here))) ** 3, 1e-3)
            parts = zip(self._rows.stacks(-residual), self._rows.stacks(residual - here), self._values, strict=True)
            goal = goal - flat([(x @ s + s @ x) / (v[:, :, None] + v[:, None, :]) for x, s, v in parts])
        goal = goal + centring * mu * flat([_diagonal(1 / values) for values in self._values])
        shifted = goal + (1 - centring) * here
        primal = shifted - project(shifted) - (1 - centring) * residual
        length = 1 / max(1, -self._least(primal, goal - primal) / 0.9)
        self._move(here + length * primal, here + length * (goal - primal))

    def points(self, *, precise: bool) -> Iterator[Point]:
        """Yield the points of the path while it makes progress. A feasible one has been projected on the equations."""
        last, centrings, end = np.inf, 0, PRECISE_END if precise and self._rows.allows_qr else ROUGH_END
        with suppress(np.linalg.LinAlgError):
            for _ in range(MAX_ITERATIONS):
                here = flat(list(map(_diagonal, self._values)))
                mu = float(here @ here) / sum(values.size for values in self._values)
                if (projected := self._projected(here, mu)) is None:
                    return
                project, residual = projected
                is_feasible = self._least(-residual) > -0.5
                primal = self._unscaled(self._factors, here - residual if is_feasible else here, is_dual=False)
                yield Point(mu, is_feasible, *primal, *self._unscaled(self._inverses, here, is_dual=True))
                is_done = bool(centrings) or mu < end or 0.8 * last < mu < DELICATE
                if is_done and (centrings == CENTRINGS or not precise):
                    return
                last, centrings = mu, centrings + is_done
                self._step(here, residual, project, mu, only_centres=is_done)
