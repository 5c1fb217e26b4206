"""Takes one step of a primal-dual interior-point method, with Nesterov-Todd scaling and Mehrotra's corrector."""

import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from flint import arb_mat

from ratecert.solvers.arrays.floats import Floats, Indices
from ratecert.verify.sdp.horizons.columns import Columns, Frame

# A step goes this share of the way to the boundary.
BOLDNESS, CAUTION = 0.95, 0.75
STRETCH = 2
REGULARISATION = 1e-15
REFINEMENTS, SMALL = 3, 350
# A direction is refined while it misses its equations by this share. With a leash, even small rows must be met.
MISS, ROUGHLY = 1e-11, 1e-3


@dataclass(frozen=True)
class Iterate:
    """An iterate has a frame in which the Gram matrix and the remainder are both the diagonal matrix `spectrum`.

    Only the `active` columns have a weight `y`, a slack `z` and a `leash`.
    """

    frame: Frame
    spectrum: Floats
    values: Floats
    active: Indices
    y: Floats
    z: Floats
    # A column's leash is 1 over the square of the size within which its weight is drawn, or else 0.
    leash: Floats
    # This change of coordinates led here from the iterate before.
    change: Floats | None = None

    @property
    def gap(self) -> float:
        return float(self.spectrum @ self.spectrum + self.y @ self.z)

    @property
    def mean_gap(self) -> float:
        return self.gap / (len(self.spectrum) + np.count_nonzero(self.z))

    @property
    def centrality(self) -> float:
        """Return the least product of a weight and its slack, or of two eigenvalues, over their mean."""
        return float(np.append(self.spectrum**2, (self.y * self.z)[self.z > 0]).min() / self.mean_gap)

    @property
    def vectors(self) -> Floats:
        return self.frame.vectors * np.sqrt(self.spectrum)

    @property
    def symbols(self) -> arb_mat:
        return self.frame.symbols(np.diag(np.sqrt(self.spectrum)))


class _Direction(NamedTuple):
    gram: Floats
    remainder: Floats
    values: Floats
    y: Floats
    z: Floats


def _solver(system: Floats) -> Callable[[Floats], Floats]:
    """Return a solver for the system. A small one is factorised at each use, which is faster than importing SciPy."""
    if len(system) <= SMALL and "scipy.linalg" not in sys.modules:
        return partial(np.linalg.solve, system)
    from scipy.linalg import lu_factor, lu_solve

    with warnings.catch_warnings(action="ignore"):  # A singular system shows itself in the step.
        return partial(lu_solve, lu_factor(system, check_finite=False), check_finite=False)


class Newton:
    def __init__(self, columns: Columns, at: Iterate, damping: float = REGULARISATION) -> None:
        self._damping = damping
        self._columns, self._at, self._signed = columns, at, ~columns.free[at.active]
        self._squares, self._equations = columns.squares(at.frame, at.active), columns.equations[:, at.active]
        self._diagonal, self._safe_y = np.diag(at.spectrum), np.where(self._signed, at.y, 1)
        self._unmatched = self._squares.combined(at.y) - self._diagonal
        self._unbalanced = columns.totals - self._equations @ at.y
        self._excess = columns.costs[at.active] - self._squares.at(self._diagonal) - at.values @ self._equations - at.z
        # Equations can leave the worst case next to no room. A penalty on their weights lets them give a little.
        # Past a `STRETCH` of the leash it grows only as a logarithm, so a weight that has to be large can become so.
        self._give = at.mean_gap * at.leash / (1 + at.leash * (at.y / STRETCH) ** 2)
        self._excess += self._give * at.y
        self._root = np.sqrt(np.outer(at.spectrum, at.spectrum))
        self.cost = float(columns.costs[at.active] @ at.y)
        self.worst_case = float(columns.totals @ at.values)

    def _least(self, matrix: Floats) -> float:
        """Return the least eigenvalue of a change in the matrices, as a share of their present size."""
        shares = matrix / self._root
        return float(min(np.linalg.eigvalsh(shares[block, block])[0] for block in self._columns.blocks))

    @cached_property
    def proves(self) -> bool:
        """Return whether the weights make a proof, with room for rounding."""
        # Equations may force the weights of other equations to 0, and there no relative error is small.
        leash, sizes = self._at.leash, np.abs(self._at.y)
        sizes[~self._signed] += 1e-3 / np.sqrt(leash[~self._signed])
        balanced = np.abs(self._unbalanced) <= 1e-11 * (np.abs(self._equations) @ sizes)
        return bool(balanced.all() and (not self._columns.symbols or self._least(self._unmatched) > -0.5))

    @cached_property
    def infeasibility(self) -> float:
        """Return a measure that is below 1 when the vectors and values obey the active inequalities."""
        room = np.where(self._signed, self._at.z, self._at.mean_gap / np.maximum(np.abs(self._at.y), 1e-300))
        return float(np.abs(self._excess / room).max())

    @property
    def _caution(self) -> float:
        """Return a brake on the gap: if it closes before both sides are feasible, no room is left to make them so."""
        return 0.02 if self._at.gap > abs(self.worst_case) or (self.proves and self.infeasibility < 0.5) else 0.5

    def _factorise(self) -> None:
        at = self._at
        self._barrier = at.z / self._safe_y + self._give
        self._scale = 1 / np.maximum(np.hypot(self._squares.norms, np.sqrt(self._barrier)), 1e-300)
        rows = self._equations * self._scale
        largest = np.abs(rows).max(axis=1)
        self._row_scale = 1 / np.where(largest > 0, largest, 1)
        rows *= self._row_scale[:, None]
        hessian = self._squares.overlaps(self._scale) + np.diag(self._barrier * self._scale**2 + self._damping)
        self._solve = _solver(np.block([[hessian, rows.T], [rows, -REGULARISATION * np.eye(len(rows))]]))

    def _direction(self, target: Floats, products: Floats, miss: float) -> _Direction:
        """Return the direction whose changes in the matrices add up to `target`, and in y z to `products`."""
        at, squares, count = self._at, self._squares, len(self._at.y)
        pull = np.where(self._signed, products, 0) / self._safe_y
        y, values, remainder = np.zeros(count), np.zeros(len(at.values)), self._unmatched
        allowed = 0.0
        for _ in range(REFINEMENTS):
            first = squares.at(target - remainder) + values @ self._equations + pull - self._barrier * y - self._excess
            second = self._unbalanced - self._equations @ y
            missing = np.append(first * self._scale, second * self._row_scale)
            if (size := float(np.abs(missing).max())) < allowed:
                break
            allowed, change = allowed or miss * size, self._solve(missing)
            y, values = y + change[:count] * self._scale, values - change[count:] * self._row_scale
            remainder = remainder + squares.combined(change[:count] * self._scale)
        return _Direction(target - remainder, remainder, values, y, pull - self._barrier * y)

    def _lengths(self, d: _Direction, boldness: float) -> tuple[float, float]:
        """Return the step's lengths for the worst case and for the proof."""

        def length(matrix: Floats, change: Floats, now: Floats) -> float:
            steepest = min(self._least(matrix), (change[self._signed] / now[self._signed]).min())
            return min(1.0, boldness / max(-steepest, 1e-9))

        return length(d.gram, d.z, self._at.z), length(d.remainder, d.y, self._at.y)

    def step(self) -> Iterate:
        at, diagonal = self._at, self._diagonal
        self._factorise()
        bold = self._direction(-diagonal, -at.y * at.z, ROUGHLY)
        primal, dual = self._lengths(bold, BOLDNESS)
        left = float(np.sum((diagonal + primal * bold.gram) * (diagonal + dual * bold.remainder)))
        left += float((at.z + primal * bold.z * self._signed) @ (at.y + dual * bold.y))
        aim = at.mean_gap * min(1.0, max(self._caution, left / at.gap)) ** 2
        mixed = bold.gram @ bold.remainder
        sums = np.add.outer(at.spectrum, at.spectrum)
        target = (2 * aim * np.eye(len(diagonal)) - 2 * diagonal**2 - mixed - mixed.T) / sums
        d = self._direction(target, aim - at.y * at.z - bold.y * bold.z, 0 if at.leash.any() else MISS)
        primal, dual = self._lengths(d, CAUTION + (0.99 - CAUTION) * min(primal, dual))
        grams, remainders = diagonal + primal * d.gram, diagonal + dual * d.remainder
        change, spectrum = np.zeros_like(diagonal), np.zeros_like(at.spectrum)
        for block in self._columns.blocks:
            gram, remainder = np.linalg.cholesky(grams[block, block]), np.linalg.cholesky(remainders[block, block])
            _, spectrum[block], turn = np.linalg.svd(remainder.T @ gram)
            change[block, block] = gram @ turn.T / np.sqrt(spectrum[block])
        frame = self._columns.moved(at.frame, change)
        y, z = at.y + dual * d.y, at.z + primal * d.z * self._signed
        return Iterate(frame, spectrum, at.values + primal * d.values, at.active, y, z, at.leash, change)
