"""Holds the matrices of a program's columns as sums of squares, one diagonal block at a time."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ratecert.certificates.core.forms import Form
from ratecert.solvers.arrays.floats import Floats

CHUNK = 1500
# Matrices with fewer entries than this are written out, which spares the time of importing SciPy.
FLAT_UP_TO = 400
Indices = NDArray[np.intp]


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


class Pieces:
    """Pieces are the parts within one `block` of some columns, their `owners`. Each has few named vectors."""

    def __init__(self, block: slice, forms: Mapping[int, Form], place: Mapping[str, int]) -> None:
        self.block, self.owners = block, np.array(list(forms))
        supports = [sorted({place[name] for _, *pair in form.products for name in pair}) for form in forms.values()]
        width = max(map(len, supports))
        self._support = np.array([support + support[:1] * (width - len(support)) for support in supports])
        local = (
            tuple((support.index(place[a]), support.index(place[b]), x) for (_, a, b), x in form.products.items())
            for support, form in zip(supports, forms.values(), strict=True)
        )
        self._mixing, self.weights = map(np.array, zip(*(_completed_squares(x, width) for x in local), strict=True))

    def among(self, positions: Indices) -> tuple[Indices, Indices]:
        """Return the pieces whose owners have a position, and those positions. The other columns have -1."""
        kept = np.flatnonzero(positions[self.owners] >= 0)
        return kept, positions[self.owners[kept]]

    def mixed(self, vectors: Floats, kept: Indices | slice = slice(None)) -> Floats:
        """Return for each piece the vectors between which `weights` is its matrix, given the named ones."""
        mixed: Floats = self._mixing[kept] @ vectors[self._support[kept]]
        return mixed


class _Block:
    """A block has orthogonal squares for each column, so that nothing cancels when two columns are multiplied."""

    def __init__(self, place: slice, parts: Iterable[tuple[Indices, Floats, Floats]]) -> None:
        found = []
        for owners, vectors, weights in parts:
            basis, triangle = np.linalg.qr(vectors.transpose(0, 2, 1))
            values, turns = np.linalg.eigh(triangle @ weights @ triangle.transpose(0, 2, 1))
            piece, rank = np.nonzero(np.abs(values) > 1e-15 * np.abs(values).max(axis=1, keepdims=True))
            found.append((owners[piece], (basis @ turns)[piece, :, rank], values[piece, rank]))
        self.place = place, place
        self.owner, self.rows, self.weights = map(np.concatenate, zip(*found, strict=True))

    def add_overlaps(self, total: Floats, scale: Floats) -> None:
        weights, (first, second) = self.weights * scale[self.owner], np.triu_indices(self.rows.shape[1])
        if len(first) < FLAT_UP_TO:
            starts = np.flatnonzero(np.diff(self.owner, prepend=-1))
            products = weights[:, None] * self.rows[:, first] * self.rows[:, second]
            flat = np.add.reduceat(products, starts) * np.where(first == second, 1, np.sqrt(2))
            total[np.ix_(self.owner[starts], self.owner[starts])] += flat @ flat.T
            return
        from scipy import sparse

        fold = sparse.csc_array((weights, (self.owner, np.arange(len(weights)))), (len(scale), len(weights)))
        for part in (slice(start, start + CHUNK) for start in range(0, len(self.rows), CHUNK)):
            total += fold[:, part] @ (fold @ np.square(self.rows @ self.rows[part].T)).T


class Squares:
    """Squares hold the columns that have `positions`, in coordinates that give the named vectors these rows."""

    def __init__(self, groups: Sequence[Pieces], vectors: Floats, positions: Indices) -> None:
        parts: dict[tuple[int, int], list[tuple[Indices, Floats, Floats]]] = {}
        for pieces in groups:
            kept, owners = pieces.among(positions)
            if len(kept):
                part = owners, pieces.mixed(vectors[:, pieces.block], kept), pieces.weights[kept]
                parts.setdefault((pieces.block.start, pieces.block.stop), []).append(part)
        blocks = (_Block(slice(*ends), listed) for ends, listed in parts.items())
        self._blocks = [block for block in blocks if len(block.owner)]
        self._size, self._count = vectors.shape[1], int(positions.max()) + 1
        self.norms: Floats = np.sqrt(self._by_owner([block.weights**2 for block in self._blocks]))

    def _by_owner(self, terms: Sequence[Floats]) -> Floats:
        sums = (np.bincount(block.owner, term, self._count) for block, term in zip(self._blocks, terms, strict=True))
        return sum((each.astype(float) for each in sums), np.zeros(self._count))

    def combined(self, y: Floats) -> Floats:
        matrix = np.zeros((self._size, self._size))
        for block in self._blocks:
            matrix[block.place] = block.rows.T @ ((y[block.owner] * block.weights)[:, None] * block.rows)
        return matrix

    def at(self, matrix: Floats) -> Floats:
        return self._by_owner([b.weights * ((b.rows @ matrix[b.place]) * b.rows).sum(axis=1) for b in self._blocks])

    def overlaps(self, scale: Floats) -> Floats:
        """Return the inner products of the columns, each times its scale."""
        total = np.zeros((len(scale), len(scale)))
        for block in self._blocks:
            block.add_overlaps(total, scale)
        return total
