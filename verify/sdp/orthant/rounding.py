"""Turns an interior point into an exact solution: most unknowns are rounded, and the equations give the others."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from heapq import heapify, heappop, heappush
from itertools import combinations_with_replacement
from math import floor, log10
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from ratecert.certificates.core.forms import Matrix
from ratecert.certificates.core.matrices import is_semidefinite
from ratecert.solvers.arrays.exact import to_fraction
from ratecert.verify.sdp.orthant.path import Point
from ratecert.verify.sdp.orthant.program import Program, TooLarge
from ratecert.verify.sdp.orthant.system import SCALE, TERM

DIGITS, MAX_OPERATIONS = (2, 3, 5, 8, 12, 15), 20_000_000
# A pivot may be this much smaller than the largest entry of its row.
THRESHOLD = 0.02


class Solution(NamedTuple):
    program: Program
    scalars: Sequence[Any]
    matrices: Sequence[Matrix]


def _echelon(
    columns: Sequence[Mapping[int, Any]], sizes: Sequence[float], last: set[int]
) -> list[tuple[int, dict[int, Any]]]:
    """Eliminate short rows first. The columns in `last` become pivots only of rows that have no other."""
    rows, holders = defaultdict[int, dict[int, Any]](dict), [set(column) for column in columns]
    for index, entries in enumerate(columns):
        for number, value in entries.items():
            rows[number][index] = value

    def cost(row: int) -> int:
        return min(len(holders[c]) - 1 for c in rows[row]) * len(rows[row]) if rows[row] else 0

    waiting, pivots, operations = [(cost(row), row) for row in rows], [], 0
    heapify(waiting)
    while waiting:
        priority, number = heappop(waiting)
        if (now := cost(number)) > priority:
            heappush(waiting, (now, number))
            continue
        if not (row := rows.pop(number)):
            continue
        weights = {c: abs(float(row[c])) * sizes[c] for c in row.keys() - last or row}
        least = THRESHOLD * max(weights.values())
        pivot = min(
            (c for c, weight in weights.items() if weight >= least), key=lambda c: (len(holders[c]), -weights[c])
        )
        for column in row:
            holders[column].discard(number)
        lead = row.pop(pivot)
        pivots.append((pivot, row := {column: -value / lead for column, value in row.items()}))
        if (operations := operations + len(row) * len(holders[pivot])) > MAX_OPERATIONS:
            raise TooLarge
        for other in holders[pivot]:
            factor = (target := rows[other]).pop(pivot)
            for column, value in row.items():
                if entry := target.pop(column, 0) + factor * value:
                    target[column] = entry
                    holders[column].add(other)
                else:
                    holders[column].discard(other)
    return pivots


def _short(value: float, size: float, digits: int) -> Any:
    unit = fmpq(10) ** (floor(log10(size)) + 1 - digits)
    return round(value / float(unit)) * unit


class Rounding:
    def __init__(self, program: Program, point: Point, scales: Any) -> None:
        self._program, first = program, len(program.scalars)
        self._columns = [dict(zip(s.rows.tolist(), s.values, strict=True)) for s in program.scalars]
        unit = max(
            x
            for s, x in zip(program.scalars, point.scalars * scales[:first] ** 2, strict=True)
            if s.label.role == SCALE
        )
        self._values = list(point.scalars * scales[:first] ** 2 / unit)
        free = [scalar.is_free for scalar in program.scalars]
        self._sizes = list(np.maximum(abs(point.scalars), np.multiply(free, 0.01)) * scales[:first] ** 2 / unit)
        for block, matrix in zip(program.blocks, point.matrices, strict=True):
            own, first = scales[first : first + len(matrix)], first + len(matrix)
            whole = matrix * np.outer(own, own) / unit
            for i, j in combinations_with_replacement(range(len(matrix)), 2):
                self._columns.append(block.column(i, j))
                self._values.append(whole[i, j])
                self._sizes.append(np.sqrt(whole[i, i] * whole[j, j]))
        # The potential is rounded on its own, so that its weights can be short.
        is_sought = any(scalar.label.role == TERM for scalar in program.scalars)
        self._own = {i for i, s in enumerate(program.scalars) if is_sought and s.label.role in (TERM, SCALE)}
        self._pivots = _echelon(self._columns, self._sizes, self._own)

    def _completed(self, digits: int) -> list[Any]:
        values = [_short(value, size, digits) for value, size in zip(self._values, self._sizes, strict=True)]
        for pivot, row in reversed(self._pivots):
            values[pivot] = sum((weight * values[column] for column, weight in row.items()), fmpq(0))
        return values

    def _solution(self, values: Sequence[Any]) -> Solution | None:
        scalars, matrices = self._program.scalars, []
        if any(value <= 0 and not scalar.is_free for scalar, value in zip(scalars, values, strict=False)):
            return None
        entries = map(to_fraction, values[len(scalars) :])
        for size in (len(block.frame) for block in self._program.blocks):
            upper = dict(zip(combinations_with_replacement(range(size), 2), entries, strict=False))
            matrices.append([[upper[min(i, j), max(i, j)] for j in range(size)] for i in range(size)])
            if not is_semidefinite(matrices[-1]):
                return None
        return Solution(self._program, values[: len(scalars)], matrices)

    def solution(self) -> Solution | None:
        return next(filter(None, (self._solution(self._completed(digits)) for digits in DIGITS)), None)

    def scalars(self) -> Iterator[list[Any]]:
        """Yield ever longer roundings of the scalars. They meet the equations, but perhaps not the signs."""
        for digits in 1, *DIGITS:
            yield self._completed(digits)[: len(self._program.scalars)]
