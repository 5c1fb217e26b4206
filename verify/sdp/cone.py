"""Stores block-diagonal symmetric matrices as vectors: single signs first, then each block's upper triangle."""

from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from ratecert.solvers.arrays.floats import Floats
from ratecert.verify.sdp.pencil import triangle

# Factors are kept to this many bits, so that a sum of two products of their entries is exact in a double.
FACTOR_BITS = 25


@dataclass(frozen=True)
class Whitening:
    """A whitening is the map S -> W S W', held as a factor for each sign and a matrix on each block's triangle."""

    signs: Floats
    blocks: list[Floats]


class Cone:
    def __init__(self, signs: int, sizes: list[int]) -> None:
        self.signs, self.sizes = signs, sizes
        self._triangles = [tuple(np.array(triangle(size)).T) for size in sizes]
        ends = accumulate([signs, *(len(rows) for rows, _ in self._triangles)], initial=0)
        self.rows = [slice(start, end) for start, end in pairwise(ends)]
        self.identity: Floats = np.concatenate([np.ones(signs), *(1.0 * (i == j) for i, j in self._triangles)])
        self.isometry: Floats = np.sqrt(2 - self.identity)

    def split(self, stacked: Floats) -> tuple[Floats, list[Floats]]:
        """Return the signs, and each block as a full symmetric matrix. Further axes are kept."""
        signs, *parts = (stacked[rows] for rows in self.rows)
        blocks = [np.zeros((size, size, *stacked.shape[1:])) for size in self.sizes]
        for block, part, (i, j) in zip(blocks, parts, self._triangles, strict=True):
            block[i, j] = block[j, i] = part
        return signs, blocks

    def eigenvalues(self, point: Floats) -> Floats:
        signs, blocks = self.split(point)
        return np.concatenate([signs, *map(np.linalg.eigvalsh, blocks)])

    def contains(self, point: Floats) -> bool:
        """Return whether the matrix is positive definite, as far as Cholesky's method can tell."""
        signs, blocks = self.split(point)
        return bool(signs.min() > 0) and all(dpotrf(block, lower=True)[1] == 0 for block in blocks)

    def whitening(self, definite: Floats, *, exact: bool = False) -> Whitening:
        """Return a congruence that takes the matrix to the identity; if `exact`, only near it, but free of rounding."""
        signs, blocks = self.split(definite)
        maps = []
        for block, (i, j) in zip(blocks, self._triangles, strict=True):
            w = dtrtri(dpotrf(block, lower=True)[0], lower=True)[0]
            if exact:
                grid = np.exp2(np.ceil(np.log2(np.abs(w).max(axis=1, keepdims=True))) - FACTOR_BITS)
                w = np.round(w / grid) * grid
            upper, lower = w[i], w[j]
            maps.append(upper[:, i] * lower[:, j] + upper[:, j] * lower[:, i] * (i != j))
        return Whitening(np.exp2(-np.round(np.log2(signs))) if exact else 1 / signs, maps)

    def whiten(self, whitening: Whitening, data: Floats) -> Floats:
        signs, *parts = (data[rows] for rows in self.rows)
        blocks = (matrix @ part for matrix, part in zip(whitening.blocks, parts, strict=True))
        return np.vstack([whitening.signs[:, None] * signs, *blocks])

    def orthonormaliser(self, data: Floats) -> Floats:
        """Return T such that the columns of `data @ T` are orthonormal, as far as one step in doubles can make them."""
        scale = 1 / np.abs(data).max(axis=0)
        _, singular, directions = np.linalg.svd(data * scale * self.isometry[:, None], full_matrices=False)
        change: Floats = scale[:, None] * directions.T / np.maximum(singular, 1e-12 * singular[0])
        return change
