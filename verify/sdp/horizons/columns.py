"""Holds a program's columns in floating point, in coordinates that follow the search.

Worst cases span many scales: fifty steps may shrink the iterate by 1e-100. So the change of coordinates is kept in high
precision, and the doubles are rebuilt from the exact vectors whenever it has moved far.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np
from flint import arb_mat, ctx
from numpy.typing import NDArray

from ratecert.solvers.arrays.exact import rational_matrix, to_floats
from ratecert.solvers.arrays.floats import Floats
from ratecert.verify.sdp.horizons.program import Program

PRECISION = 1024
# At this condition number, a change of coordinates in doubles is folded into the precise one.
DRIFT = 1e2
CHUNK = 1500
# Matrices with fewer entries than this are written out, which spares the time of importing SciPy.
FLAT_UP_TO = 400
Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Frame:
    """A frame gives coordinates: the symbols are the rows of `precise @ recent`, and `vectors` has the named ones."""

    precise: arb_mat
    recent: Floats
    vectors: Floats

    def symbols(self, factor: Floats) -> arb_mat:
        with ctx.workprec(PRECISION):
            return (self.precise * arb_mat(self.recent.tolist()) * arb_mat(factor.tolist())).mid()


class Squares:
    """Squares hold some columns as sums of orthogonal squares, so that nothing cancels when two are multiplied."""

    def __init__(self, vectors: Floats, weights: Floats) -> None:
        basis, triangle = np.linalg.qr(vectors.transpose(0, 2, 1))
        values, turns = np.linalg.eigh(triangle @ weights @ triangle.transpose(0, 2, 1))
        owner, rank = np.nonzero(np.abs(values) > 1e-15 * np.abs(values).max(axis=1, keepdims=True))
        self._rows = (basis @ turns)[owner, :, rank]
        self._owner, self._weights = owner, values[owner, rank]
        self.norms: Floats = np.linalg.norm(values, axis=1)

    def combined(self, y: Floats) -> Floats:
        matrix: Floats = self._rows.T @ ((y[self._owner] * self._weights)[:, None] * self._rows)
        return matrix

    def at(self, matrix: Floats) -> Floats:
        squares = ((self._rows @ matrix) * self._rows).sum(axis=1)
        return np.bincount(self._owner, self._weights * squares, len(self.norms)).astype(float)

    def overlaps(self, scale: Floats) -> Floats:
        """Return the inner products of the columns, each times its scale."""
        weights, (first, second) = self._weights * scale[self._owner], np.triu_indices(self._rows.shape[1])
        if len(first) < FLAT_UP_TO:
            owners, starts = np.unique(self._owner, return_index=True)
            flat = np.zeros((len(scale), len(first)))
            products = weights[:, None] * self._rows[:, first] * self._rows[:, second]
            flat[owners] = np.add.reduceat(products, starts) * np.where(first == second, 1, np.sqrt(2))
            return flat @ flat.T
        from scipy import sparse

        fold = sparse.csc_array((weights, (self._owner, np.arange(len(weights)))), (len(scale), len(weights)))
        parts = (slice(start, start + CHUNK) for start in range(0, len(self._rows), CHUNK))
        total = np.zeros((len(scale), len(scale)))
        for part in parts:
            total += fold[:, part] @ (fold @ np.square(self._rows @ self._rows[part].T)).T
        return total


@lru_cache(maxsize=1024)
def _completed_squares(entries: tuple[tuple[int, int, Fraction], ...], size: int) -> tuple[Floats, Floats]:
    """Return B and D with the form equal to B' D B. Large terms that cancel do so here, exactly, and not in doubles."""
    rest, mixing, open_rows = np.full((size, size), Fraction(0)), np.eye(size), set(range(size))
    for i, j, weight in entries:
        rest[i, j] += weight / 2
        rest[j, i] += weight / 2
    while open_rows and rest[(pivot := max(open_rows, key=lambda i: abs(rest[i, i]))), pivot]:
        open_rows.remove(pivot)
        mixing[pivot] = shares = rest[pivot] / rest[pivot, pivot]
        for i in filter(shares.__getitem__, open_rows):
            rest[i] -= shares[i] * rest[pivot]
        rest[pivot, list(open_rows)] = Fraction(0)
    return mixing, rest.astype(float)


class Columns:
    def __init__(self, program: Program, sizes: Mapping[str, Fraction]) -> None:
        """`sizes` gives the length that each symbol is expected to have."""
        self.program, self.symbols = program, list(program.symbols)
        place = {name: index for index, name in enumerate(program.vectors)}
        forms = [column.form for column in program.columns]
        supports = [sorted({place[name] for _, *pair in form.products for name in pair}) for form in forms]
        width = max(1, *map(len, supports))
        self._support = np.array([support + [0] * (width - len(support)) for support in supports])
        local = (
            tuple((support.index(place[a]), support.index(place[b]), x) for (_, a, b), x in form.products.items())
            for support, form in zip(supports, forms, strict=True)
        )
        self._mixing, self._weights = map(
            np.array, zip(*(_completed_squares(part, width) for part in local), strict=True)
        )
        self.values = list(dict.fromkeys(value for form in forms for value in form.values))
        row = {value: index for index, value in enumerate(self.values)}
        entries = [(float(x), row[value], j) for j, form in enumerate(forms) for value, x in form.values.items()]
        data, rows, columns = zip(*entries, strict=True)
        self.equations = np.zeros((len(row), len(forms)))
        self.equations[rows, columns] = data
        self._equation_sizes = np.abs(self.equations)
        self.totals = np.array([float(program.totals.get(value, 0)) for value in self.values])
        self.costs = np.array([float(column.cost) for column in program.columns])
        self.free = np.array([column.free for column in program.columns])
        self.reach = np.array([column.reach for column in program.columns])
        # A symbol that nothing uses keeps the matrices from being empty.
        exact = [[v.coefficients.get(symbol, 0) for symbol in self.symbols or [""]] for v in program.vectors.values()]
        self.rational_vectors = rational_matrix(exact or [[0]])
        with ctx.workprec(PRECISION):
            self.exact_vectors = arb_mat(self.rational_vectors)
        self.start = self._frame(arb_mat(np.diag([float(sizes[s]) for s in self.symbols] or [1.0]).tolist()))

    def _frame(self, precise: arb_mat) -> Frame:
        with ctx.workprec(PRECISION):
            return Frame(precise, np.eye(precise.nrows()), to_floats(self.exact_vectors * precise))

    def moved(self, frame: Frame, change: Floats) -> Frame:
        recent = frame.recent @ change
        if np.linalg.cond(recent) < DRIFT:
            return Frame(frame.precise, recent, frame.vectors @ change)
        return self._frame(frame.symbols(change))

    def squares(self, frame: Frame, chosen: Indices) -> Squares:
        return Squares(self._mixing[chosen] @ frame.vectors[self._support[chosen]], self._weights[chosen])

    def combined(self, vectors: Floats, chosen: Indices, y: Floats) -> Floats:
        """Return the weighted sum of the chosen columns, in coordinates that give the named vectors these rows."""
        mixed = self._mixing[chosen] @ vectors[self._support[chosen]]
        return np.tensordot(mixed, y[:, None, None] * self._weights[chosen] @ mixed, ((0, 1), (0, 1)))

    def between(self, chosen: Indices, left: Floats, right: Floats) -> Floats:
        """Return each chosen column's matrix between two sets of directions, as a row."""
        first, second = (self._mixing[chosen] @ vectors[self._support[chosen]] for vectors in (left, right))
        matrices: Floats = first.transpose(0, 2, 1) @ self._weights[chosen] @ second
        return matrices.reshape(len(chosen), -1)

    def slacks(self, vectors: Floats, values: Floats) -> tuple[Floats, Floats]:
        """Return how far each column stays below its cost, and the size of the terms that were added up."""
        mixed = self._mixing @ vectors[self._support]
        parts = self._weights * (mixed @ mixed.transpose(0, 2, 1))
        slack = self.costs - parts.sum(axis=(1, 2)) - values @ self.equations
        return slack, self.costs + np.abs(parts).sum(axis=(1, 2)) + np.abs(values) @ self._equation_sizes
