"""Guesses the fractions and the rational subspaces that approximations stand for. Only an exact test confirms one."""

from dataclasses import dataclass
from fractions import Fraction
from math import isqrt

import numpy as np
from flint import arb_mat, ctx, fmpq_mat

from ratecert.solvers.arrays.exact import midpoint, rational_matrix, to_floats
from ratecert.solvers.arrays.floats import Floats

# An irrational number is taken for a fraction about once in so many times.
ODDS = 100


def recognised(value: Fraction, error: Fraction) -> Fraction | None:
    """Return the fraction within the error of the value, if there is one too short to lie so near by chance."""
    longest = isqrt(int(1 / (ODDS * error)))
    nearest = value.limit_denominator(longest) if longest else None
    return nearest if nearest is not None and abs(nearest - value) <= error else None


@dataclass(frozen=True)
class Span:
    """A span is a subspace, with a basis whose rows at the `pivots` make the identity."""

    basis: fmpq_mat
    pivots: list[int]

    @property
    def complement(self) -> fmpq_mat:
        """Return a basis of the vectors that are orthogonal to the subspace."""
        others = [row for row in range(self.basis.nrows()) if row not in self.pivots]
        basis = fmpq_mat(self.basis.nrows(), len(others))
        for column, row in enumerate(others):
            basis[row, column] = 1
            for index, pivot in enumerate(self.pivots):
                basis[pivot, column] = -self.basis[row, index]
        return basis


def part(matrix: arb_mat, rows: list[int], columns: list[int]) -> arb_mat:
    return arb_mat(len(rows), len(columns), [matrix[i, j] for i in rows for j in columns])


def _pivots(matrix: arb_mat, rank: int, sizes: Floats) -> tuple[list[int], list[int]]:
    """Return the rows and the columns that elimination with complete pivoting takes."""
    rows, columns = list[int](), list[int]()
    for _ in range(rank):
        entries = np.abs(to_floats(matrix)) / sizes[:, None]
        entries[rows] = -1
        i, j = divmod(int(entries.argmax()), matrix.ncols())
        rows.append(i)
        columns.append(j)
        across, down = part(matrix, [i], list(range(matrix.ncols()))), part(matrix, list(range(len(sizes))), [j])
        matrix = (matrix - down * across / matrix[i, j]).mid()
    return rows, columns


class Spans:
    """Spans watch a sequence of matrices whose columns come ever nearer to spanning a subspace of a given rank."""

    def __init__(self, first: arb_mat, rank: int, sizes: Floats) -> None:
        """`sizes` tells how large each row is expected to be."""
        self._rows, self._columns = _pivots(first, rank, sizes)
        self._last, self._hardest = self._reduced(first), 0

    def _reduced(self, matrix: arb_mat) -> arb_mat:
        across = part(matrix, list(range(matrix.nrows())), self._columns)
        if not self._rows:
            return across
        corner = part(matrix, self._rows, self._columns)
        return corner.transpose().solve(across.transpose(), nonstop=True, algorithm="approx").transpose().mid()

    def recognised(self, matrix: arb_mat) -> Span | None:
        """Take in the next matrix. How far an entry has moved since the last one bounds its error."""
        before, self._last = self._last, self._reduced(matrix)
        noise, pairs = (
            Fraction(1, 2 ** (ctx.prec * 3 // 4)),
            list(zip(before.entries(), self._last.entries(), strict=True)),
        )
        entries = [Fraction(0)] * len(pairs)
        # The entry that was no fraction last time is the likeliest to be none now.
        for index in [*range(self._hardest, len(pairs)), *range(self._hardest)]:
            old, new = pairs[index]
            self._hardest = index
            if not (old.is_finite() and new.is_finite()):
                return None
            if (entry := recognised(midpoint(new), abs(midpoint(new - old)) + noise)) is None:
                return None
            entries[index] = entry
        return Span(fmpq_mat(matrix.nrows(), len(self._rows), rational_matrix([entries]).entries()), self._rows)
