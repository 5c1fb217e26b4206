"""Chooses the monomials of each unknown of a system, which makes it a homogeneous semidefinite program."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, product
from math import prod
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from scipy import sparse

from ratecert.verify.sdp.orthant.scales import Scaling, restored
from ratecert.verify.sdp.orthant.system import EQUALITY, SCALE, TERM, Exponents, Label, Row, System, ring

# A program is not even written out if it may have more equations.
MAX_ROWS = 60_000


class TooLarge(Exception):
    """The program would take too long to solve."""


class Shape(NamedTuple):
    """In one variable, the identity has `extra` degree, and a potential that is sought has its `own` degree.

    With `squares`, the remainder is a sum of squares of polynomials. Otherwise each of its coefficients is.
    """

    extra: int = 0
    own: int = 0
    squares: bool = False


class Scalar(NamedTuple):
    """A scalar is one coefficient of a group's unknown, and has its `values` in these `rows`."""

    label: Label
    exponents: Exponents
    rows: Any
    values: Sequence[Any]
    rough: Any

    @property
    def is_free(self) -> bool:
        return self.label.role in (EQUALITY, TERM)


@dataclass(frozen=True, eq=False)
class Block:
    """An element is a symbol times the root of a monomial, and two elements meet in one of the `rows`.

    The unknown is a semidefinite matrix over the `frame`, whose vectors are combinations of the elements.
    """

    demand: str
    space: str
    elements: Sequence[tuple[str, Exponents]]
    rows: Any
    frame: Sequence[Mapping[int, Any]]

    @cached_property
    def entries(self) -> tuple[Any, Any, Any, Any]:
        """Return the row, the two places in the matrix, and the value of each term."""
        terms = [(place, index, float(x)) for place, vector in enumerate(self.frame) for index, x in vector.items()]
        places, indices, values = map(np.array, zip(*terms, strict=True))
        left, right = np.meshgrid(places, places, indexing="ij")
        rows = self.rows[np.ix_(indices, indices)]
        return rows.ravel(), left.ravel(), right.ravel(), -np.outer(values, values).ravel()

    def column(self, i: int, j: int) -> dict[int, Any]:
        """Return the exact coefficients of the matrix's entry, which stands on both sides of the diagonal."""
        found = defaultdict[int, Any](fmpq)
        for (a, x), (b, y) in product(self.frame[i].items(), self.frame[j].items()):
            found[int(self.rows[a, b])] -= x * y * (1 if i == j else 2)
        return {row: x for row, x in found.items() if x}

    def narrowed(self, vectors: Iterable[Mapping[int, Any]]) -> Block:
        """Keep these combinations of the frame's vectors."""
        frame = []
        for vector in vectors:
            found = defaultdict[int, Any](fmpq)
            for place, weight in vector.items():
                for index, x in self.frame[place].items():
                    found[index] += weight * x
            frame.append({index: x for index, x in found.items() if x})
        return replace(self, frame=frame)


@dataclass(frozen=True, eq=False)
class Program:
    """The scalars and the blocks must add up to zero in each row, and some scalar of the goal must be positive."""

    scalars: Sequence[Scalar]
    blocks: Sequence[Block]

    @property
    def has_goal(self) -> bool:
        return any(scalar.label.role == SCALE for scalar in self.scalars)

    @cached_property
    def offsets(self) -> list[int]:
        """List the column at which each block's matrix begins, and then the count of columns."""
        return list(np.cumsum([len(self.scalars), *(len(block.frame) ** 2 for block in self.blocks)]))

    @cached_property
    def matrix(self) -> Any:
        """Return the rows that are in use, in floating point."""
        parts = [(s.rows, np.full(len(s.rows), index), s.rough) for index, s in enumerate(self.scalars)]
        for block, offset in zip(self.blocks, self.offsets, strict=False):
            rows, left, right, values = block.entries
            parts.append((rows, offset + left * len(block.frame) + right, values))
        rows, columns, values = map(np.concatenate, zip(*parts, strict=True))
        used, rows = np.unique(rows, return_inverse=True)
        whole, sizes = (
            sparse.csr_array((each, (rows, columns)), (len(used), self.offsets[-1])) for each in (values, abs(values))
        )
        whole.data[abs(whole.data) < 1e-13 * sizes.data] = 0
        whole.eliminate_zeros()
        return whole[np.diff(whole.indptr) > 0]


def _degrees(entries: Iterable[Any], size: int) -> Any:
    return np.max([[0] * size, *(list(map(int, entry.degrees()))[:size] for entry in entries)], axis=0)


def _box(low: Iterable[int], high: Iterable[int]) -> list[Exponents]:
    return list(product(*(range(a, b + 1) for a, b in zip(low, high, strict=True))))


class _Builder:
    def __init__(self, system: System, shapes: Mapping[int, Shape], ways: Sequence[Scaling]) -> None:
        self._ways, self._count = ways, len(system.variables)
        listed = [shapes.get(place, Shape()) if place in system.open else Shape() for place in range(self._count)]
        self._extra, self._own, self._squares = (np.array([s[i] for s in listed], dtype=int) for i in range(3))
        self._groups, self._ring = system.groups, ring(system.variables)
        self._is_sought = any(label.role == TERM for label in system.groups)
        self._demands = list(dict.fromkeys(row.demand for rows in system.groups.values() for row in rows))
        if self._is_sought and "k" in system.variables:
            self._own[system.variables.index("k")] = 0
        self._denominators, self._elevations = system.denominators, dict[str, Any]()
        self._tops = {demand: self._top(demand) for demand in self._demands}
        sizes = np.max([np.zeros(self._count, int), *self._tops.values()], axis=0) + 1
        self._strides, self._size = np.cumprod([1, *sizes])[:-1], int(np.prod(sizes))
        self._numbers = defaultdict[Row, int](count().__next__)
        self._spans: dict[Row, tuple[Any, Any]] = {}

    def _top(self, demand: str) -> Any:
        """Return the degrees of the demand's identity. A variable that it lacks takes no extra degree."""

        def degrees(*, of_goal: bool) -> Any:
            chosen = (rows for label, rows in self._groups.items() if (label.role in (TERM, SCALE)) == of_goal)
            return _degrees((x for rows in chosen for row, x in rows.items() if row.demand == demand), self._count)

        goal = degrees(of_goal=True) + self._own * self._is_sought
        top = np.maximum(goal, degrees(of_goal=False))
        top = top + self._extra * (top > 0)
        self._elevations[demand] = self._elevation(demand, top - goal) if self._is_sought else 1
        return top

    def _elevation(self, demand: str, room: Any) -> Any:
        """Return the factor on a sought goal: the facts' denominators as far as there is room, and then sums 1 + p."""
        used: list[Any] = []
        for listed in (self._denominators.get(label, ()) for label in self._groups if label.demand == demand):
            for place, factor in enumerate(listed):
                degrees = _degrees([factor], self._count)
                if used.count(factor) <= listed[:place].count(factor) and degrees.any() and (degrees <= room).all():
                    used, room = [*used, factor], room - degrees
        sums = ((1 + p) ** int(power) for p, power in zip(self._ring.gens(), room, strict=False))
        return prod([*used, *sums])

    def scalars(self, label: Label) -> list[Scalar]:
        rows = self._groups[label]
        if not rows:
            return []
        if self._is_sought and label.role in (TERM, SCALE):
            rows, reach = {row: entry * self._elevations[row.demand] for row, entry in rows.items()}, self._own
        else:
            reach = self._tops[next(iter(rows)).demand] - _degrees(rows.values(), self._count)
        places, values = [], []
        for row, entry in rows.items():
            exponents = np.array([list(map(int, each)) for each in entry.monoms()])[:, : self._count]
            low, high = exponents.min(axis=0), exponents.max(axis=0) + reach
            known = self._spans.get(row, (low, high))
            self._spans[row] = np.minimum(low, known[0]), np.maximum(high, known[1])
            places.append(self._numbers[row] * self._size + exponents @ self._strides)
            values += entry.coeffs()
        first, rough = np.concatenate(places), np.array(list(map(float, values)))
        shifts = _box([0] * self._count, reach)
        return [Scalar(label, e, first + int(np.dot(e, self._strides)), values, rough) for e in shifts]

    def blocks(self) -> list[Block]:
        classes = defaultdict[Any, list[tuple[str, Exponents]]](list)
        for row, span in self._spans.items():
            for exponents in _box(*span) if row.space and row.left == row.right else ():
                whole = restored(exponents, row[:3], self._ways)
                apart = tuple(e for e, squares in zip(exponents, self._squares, strict=True) if not squares)
                classes[row.demand, row.space, apart, tuple(e % 2 for e in whole)].append((row.left, exponents))
        return [self._block(key[0], key[1], elements) for key, elements in classes.items()]

    def _block(self, demand: str, space: str, elements: Sequence[tuple[str, Exponents]]) -> Block:
        symbols, which = np.unique([symbol for symbol, _ in elements], return_inverse=True)
        numbers = np.array([[self._numbers[Row(demand, space, *sorted((a, b)))] for b in symbols] for a in symbols])
        places = np.array([int(np.dot(exponents, self._strides)) for _, exponents in elements])
        rows = numbers[np.ix_(which, which)] * self._size + (places[:, None] + places) // 2
        return Block(demand, space, elements, rows, [{index: fmpq(1)} for index in range(len(elements))])

    def require_modest(self) -> None:
        rows = {row for rows in self._groups.values() for row in rows}
        if sum(int(np.prod(self._tops[row.demand] + 1)) for row in rows) > MAX_ROWS:
            raise TooLarge


def program_of(system: System, shapes: Mapping[int, Shape], ways: Sequence[Scaling] = ()) -> Program:
    builder = _Builder(system, shapes, ways)
    builder.require_modest()
    scalars = [scalar for label in system.groups for scalar in builder.scalars(label)]
    return Program(scalars, builder.blocks())
