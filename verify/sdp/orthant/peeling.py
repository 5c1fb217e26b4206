"""Drops the unknowns that signs alone force to zero, such as squares outside the Newton polytope."""

from dataclasses import replace
from typing import Any

import numpy as np
from flint import fmpq
from scipy import sparse
from scipy.optimize import linprog

from ratecert.verify.sdp.orthant.program import Program


def owners(program: Program) -> tuple[Any, Any]:
    """Give for each column the two places that it lies between, counting scalars and then the frames' vectors."""
    left, right, first = [np.arange(len(program.scalars))], [np.arange(len(program.scalars))], len(program.scalars)
    for size in (len(block.frame) for block in program.blocks):
        left.append(first + np.repeat(np.arange(size), size))
        right.append(first + np.tile(np.arange(size), size))
        first += size
    return np.concatenate(left), np.concatenate(right)


def balanced(program: Program) -> tuple[Any, Any]:
    """Return the matrix with entries as near to 1 as scaling makes them, and the scale of each place."""
    matrix, (left, right) = program.matrix.tocoo(), owners(program)
    rows, left, right, logs = matrix.row, left[matrix.col], right[matrix.col], np.log2(abs(matrix.data))
    by_row, by_place = (
        np.zeros(matrix.shape[0]),
        np.zeros(len(program.scalars) + sum(len(b.frame) for b in program.blocks)),
    )
    in_row, at_place = np.bincount(rows), np.maximum(np.bincount(left, minlength=len(by_place)), 1)
    for _ in range(25):
        by_row -= np.bincount(rows, logs + by_row[rows] + by_place[left] + by_place[right]) / in_row
        by_place -= (
            np.bincount(left, logs + by_row[rows] + by_place[left] + by_place[right], len(by_place)) / at_place / 2
        )
    scales = 2.0 ** np.round(by_place)
    values = matrix.data * scales[left] * scales[right]
    values /= np.sqrt(np.bincount(rows, values**2))[rows]
    return sparse.csr_array((values, (rows, matrix.col)), matrix.shape), scales


def _by_signs(matrix: Any, signed: Any, alive: Any) -> Any:
    """A row with one column, or with signed columns of one sign alone, forces them to zero."""
    positive, negative = ((side * matrix > 0).astype(float) for side in (1, -1))
    ups, downs, loose = positive @ alive, negative @ alive, (positive + negative) @ (alive & ~signed)
    forcing = (ups + downs == 1) | ((loose == 0) & (ups * downs == 0))
    return alive & ((positive + negative).T @ forcing > 0)


def _by_sums(matrix: Any, signed: Any, loose: Any, alive: Any) -> Any:
    """So does a sum of rows. A linear program finds the one that forces the most."""
    usable = matrix[abs(matrix) @ (alive & loose) == 0].tocsc()
    met = alive & (np.diff(usable.indptr) > 0)
    bounded, free = usable[:, met & signed].T, usable[:, met & ~signed].T
    count, rows = bounded.shape
    forced = np.zeros(len(alive), bool)
    if count:
        found = linprog(
            np.r_[np.zeros(rows), -np.ones(count)],
            sparse.hstack([-bounded, sparse.eye_array(count)]),
            np.zeros(count),
            sparse.hstack([free, sparse.csr_array((free.shape[0], count))]),
            np.zeros(free.shape[0]),
            [(-1e5, 1e5)] * rows + [(0, 1)] * count,
        )
        forced[met & signed] = found.status == 0 and found.x[rows:] > 0.5
    return forced


def kept(program: Program, places: Any) -> Program:
    first, blocks = len(program.scalars), []
    for block in program.blocks:
        own, first = places[first : first + len(block.frame)], first + len(block.frame)
        if own.any():
            blocks.append(block if own.all() else block.narrowed({int(i): fmpq(1)} for i in np.flatnonzero(own)))
    return replace(
        program, scalars=[s for s, stays in zip(program.scalars, places, strict=False) if stays], blocks=blocks
    )


def peeled(program: Program, *, thoroughly: bool = True) -> Program:
    (matrix, scales), (left, right) = balanced(program), owners(program)
    places, signed = np.ones(len(scales), bool), left == right
    signed[: len(program.scalars)] = [not scalar.is_free for scalar in program.scalars]
    while True:
        alive = places[left] & places[right]
        forced = _by_signs(matrix, signed, alive) & (left == right)
        if thoroughly and not forced.any():
            forced = _by_sums(matrix, signed, left != right, alive)
        if not forced.any():
            return kept(program, places)
        places[left[forced]] = False
