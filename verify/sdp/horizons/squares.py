"""Holds the matrices of a program's columns as sums of squares, one diagonal block at a time."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from typing import Self

import numpy as np

from ratecert.certificates.core.forms import Form
from ratecert.solvers.arrays.floats import Floats, Indices

# A block is written out while its size^4 times the columns is below this, in pieces of about so many entries.
# A larger one goes by chunks of so many squares.
WRITTEN, IN_CACHE, CHUNK = 3e9, 30_000, 256
# A slope that was found by finite differences has noise below this share.
NEGLIGIBLE = 1e-7
ROOT_TWO = 2**0.5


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

    @classmethod
    def of_matrices(cls, block: slice, owners: Indices, support: Indices, matrices: Floats) -> Self:
        """Return pieces with these matrices between the same named vectors, less their smallest eigenvalues."""
        pieces, (values, turns) = cls.__new__(cls), np.linalg.eigh(matrices)
        sizes = np.abs(values)
        rank = max(1, (sizes > NEGLIGIBLE * sizes.max(axis=1, keepdims=True)).sum(axis=1).max())
        kept = np.argsort(-sizes, axis=1)[:, :rank]
        pieces.block, pieces.owners, pieces._support = block, owners, np.tile(support, (len(owners), 1))
        pieces._mixing = np.take_along_axis(turns.transpose(0, 2, 1), kept[:, :, None], axis=1)
        pieces.weights = np.take_along_axis(values, kept, axis=1)[:, :, None] * np.eye(rank)
        return pieces

    def among(self, positions: Indices) -> tuple[Indices, Indices]:
        """Return the pieces whose owners have a position, and those positions. The other columns have -1."""
        kept = np.flatnonzero(positions[self.owners] >= 0)
        return kept, positions[self.owners[kept]]

    def mixed(self, vectors: Floats, kept: Indices | slice = slice(None)) -> Floats:
        """Return for each piece the vectors between which `weights` is its matrix, given the named ones."""
        mixed: Floats = self._mixing[kept] @ vectors[self._support[kept]]
        return mixed


Part = tuple[Indices, Floats, Floats]


@cache
def _triangle(size: int) -> Indices:
    """Return where the upper triangle's entries lie in a flat matrix, the diagonal first."""
    first, second = np.triu_indices(size, 1)
    return np.append(np.arange(size) * (size + 1), first * size + second)


class _Written:
    """A small block has each column's matrix written out as a row, in which an entry off the diagonal counts twice."""

    def __init__(self, size: int, parts: Iterable[Part], count: int) -> None:
        self._size, self._entries, stride = size, _triangle(size), IN_CACHE // size**2 + 1
        self._rows = np.zeros((count, len(self._entries)))
        for owners, vectors, weights in parts:
            left, right = vectors.transpose(0, 2, 1), weights @ vectors * ROOT_TWO
            for some in (slice(start, start + stride) for start in range(0, len(owners), stride)):
                self._rows[owners[some]] = (left[some] @ right[some]).reshape(-1, size**2).take(self._entries, axis=1)
        self._rows[:, :size] /= ROOT_TWO
        self._factors = np.where(np.arange(len(self._entries)) < size, 1, ROOT_TWO)
        self.squared_norms: Floats = np.vecdot(self._rows, self._rows)

    def combined(self, y: Floats) -> Floats:
        upper = np.zeros((self._size, self._size))
        upper.flat[self._entries] = y @ self._rows * self._factors / 2
        return upper + upper.T

    def at(self, matrix: Floats) -> Floats:
        return self._rows @ (matrix.take(self._entries) * self._factors)

    def overlaps(self, scale: Floats) -> Floats:
        return self._rows @ self._rows.T * scale * scale[:, None]


class _Factored:
    """A large block has orthogonal squares for each column, so that nothing cancels when two are multiplied."""

    def __init__(self, _: int, parts: Iterable[Part], count: int) -> None:
        found = []
        for owners, vectors, weights in parts:
            basis, triangle = np.linalg.qr(vectors.transpose(0, 2, 1))
            values, turns = np.linalg.eigh(triangle @ weights @ triangle.transpose(0, 2, 1))
            piece, rank = np.nonzero(np.abs(values) > 1e-15 * np.abs(values).max(axis=1, keepdims=True))
            found.append((owners[piece], (basis @ turns)[piece, :, rank], values[piece, rank]))
        self._count, (self._owner, self._rows, self._weights) = count, map(np.concatenate, zip(*found, strict=True))
        self.squared_norms = self._by_owner(self._weights**2)

    def _by_owner(self, terms: Floats) -> Floats:
        return np.bincount(self._owner, terms, self._count).astype(float)

    def combined(self, y: Floats) -> Floats:
        matrix: Floats = self._rows.T @ ((y[self._owner] * self._weights)[:, None] * self._rows)
        return matrix

    def at(self, matrix: Floats) -> Floats:
        return self._by_owner(self._weights * np.einsum("ij,ij->i", self._rows @ matrix, self._rows))

    def overlaps(self, scale: Floats) -> Floats:
        """Take each chunk of squares against itself and the later ones, and mirror the result."""
        from scipy import sparse

        rows, weights = self._rows, self._weights * scale[self._owner]
        fold = sparse.csc_array((weights, (self._owner, np.arange(len(weights)))), (self._count, len(weights)))
        half = np.zeros((self._count, self._count))
        for start in range(0, len(rows), CHUNK):
            products = rows[start:] @ rows[start : start + CHUNK].T
            products *= products
            products[:CHUNK] /= 2
            owners = np.unique(self._owner[start : start + CHUNK])
            half[owners] += fold[:, start : start + CHUNK][owners] @ (fold[:, start:] @ products).T
        return half + half.T


class Squares:
    """Squares hold the columns that have `positions`, in coordinates that give the named vectors these rows."""

    def __init__(self, groups: Sequence[Pieces], vectors: Floats, positions: Indices) -> None:
        parts: dict[tuple[int, int], list[Part]] = {}
        for pieces in groups:
            kept, owners = pieces.among(positions)
            if len(kept):
                part = owners, pieces.mixed(vectors[:, pieces.block], kept), pieces.weights[kept]
                parts.setdefault((pieces.block.start, pieces.block.stop), []).append(part)
        self._size, self._count = vectors.shape[1], int(positions.max()) + 1
        self._blocks = [self._block(slice(*ends), listed) for ends, listed in parts.items()]
        self.norms: Floats = np.sqrt(self._by_column(block.squared_norms for _, _, block in self._blocks))

    def _block(self, place: slice, parts: list[Part]) -> tuple[slice, Indices | slice, _Written | _Factored]:
        """Number a block's columns afresh if it has few of them, since a question may have dozens of small blocks."""
        held: Indices | slice = slice(None)
        size, count = place.stop - place.start, self._count
        if 2 * sum(len(part[0]) for part in parts) < count:
            held = np.sort(np.concatenate([part[0] for part in parts]))
            parts, count = [(np.searchsorted(held, owners), a, b) for owners, a, b in parts], len(held)
        return place, held, (_Written if size**4 * count <= WRITTEN else _Factored)(size, parts, count)

    def _by_column(self, terms: Iterable[Floats]) -> Floats:
        total = np.zeros(self._count)
        for (_, held, _), term in zip(self._blocks, terms, strict=True):
            total[held] += term
        return total

    def combined(self, y: Floats) -> Floats:
        matrix = np.zeros((self._size, self._size))
        for place, held, block in self._blocks:
            matrix[place, place] = block.combined(y[held])
        return matrix

    def at(self, matrix: Floats) -> Floats:
        return self._by_column(block.at(matrix[place, place]) for place, _, block in self._blocks)

    def overlaps(self, scale: Floats) -> Floats:
        """Return the inner products of the columns, each times its scale."""
        total = np.zeros((self._count, self._count))
        for _, held, block in self._blocks:
            total[held if isinstance(held, slice) else np.ix_(held, held)] += block.overlaps(scale[held])
        return total
