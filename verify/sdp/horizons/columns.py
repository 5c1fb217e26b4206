"""Holds a program's columns in floating point, in coordinates that follow the search.

Worst cases span many scales: fifty steps may shrink the iterate by 1e-100. So the change of coordinates is kept in high
precision, and the doubles are rebuilt from the exact vectors whenever it has moved far. Each space has its own.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate, pairwise, starmap
from typing import Self

import numpy as np
from flint import arb_mat, ctx

from ratecert.certificates.core.forms import Form
from ratecert.solvers.arrays.exact import rational_matrix, to_floats
from ratecert.solvers.arrays.floats import Floats, Indices
from ratecert.verify.sdp.horizons.program import Program
from ratecert.verify.sdp.horizons.reserve import Reserve
from ratecert.verify.sdp.horizons.squares import Pieces, Squares

PRECISION, LEAST_PRECISION = 1024, 128
# At about this condition number, a change of coordinates in doubles is folded into the precise one.
DRIFT = 1e3
# Forms in more vectors than this are kept apart, or all others would be padded to their size.
NARROW = 8
# So few columns are all active from the start.
FEW_COLUMNS = 400


def balls(array: Floats) -> arb_mat:
    return arb_mat(*array.shape, array.ravel().tolist())


@dataclass(frozen=True)
class Frame:
    """A frame gives coordinates: the symbols are the rows of `precise @ recent`, and `vectors` has the named ones.

    Both factors are block-diagonal, and `precise` lists its blocks. So many `bits` are enough for them.
    """

    precise: Sequence[arb_mat]
    recent: Floats
    vectors: Floats
    bits: int = LEAST_PRECISION

    def _blocks(self) -> Iterator[tuple[arb_mat, slice]]:
        ends = pairwise(accumulate((precise.nrows() for precise in self.precise), initial=0))
        return zip(self.precise, starmap(slice, ends), strict=True)

    def symbols(self, directions: Floats) -> arb_mat:
        """Return the symbols along these directions, which are columns in the frame's coordinates."""
        near = self.recent @ directions
        with ctx.workprec(PRECISION):
            parts = [(precise * balls(near[block])).mid() for precise, block in self._blocks()]
        return arb_mat(*near.shape, [entry for part in parts for entry in part.entries()])

    def pulled(self, slopes: arb_mat) -> Floats:
        """Return slopes with respect to the symbols as slopes in the frame's coordinates."""
        rows, width = slopes.tolist(), slopes.ncols()
        parts = (
            (arb_mat(precise.nrows(), width, [x for row in rows[block] for x in row]).transpose() * precise).transpose()
            for precise, block in self._blocks()
        )
        return self.recent.T @ np.vstack(list(map(to_floats, parts)))


class Columns:
    def __init__(self, program: Program, sizes: Mapping[str, Fraction], reserve: Reserve | None = None) -> None:
        """`sizes` gives the length that each symbol is expected to have. The `reserve` is numbered last."""
        self._reserve = Reserve({}) if reserve is None else reserve.copy()
        spaces = program.symbols
        counts = Counter(spaces.values())
        order = {space: index for index, space in enumerate(counts)}
        self.program, self.symbols = program, sorted(spaces, key=lambda symbol: order[spaces[symbol]])
        # A symbol that nothing uses keeps the matrices from being empty.
        self.blocks = [slice(*ends) for ends in pairwise(accumulate(counts.values() or [1], initial=0))]
        self._spaces = dict(zip(counts, self.blocks, strict=False))
        self.values = list(dict.fromkeys(value for column in program.columns for value in column.form.values))
        self.totals = np.array([float(program.totals.get(value, 0)) for value in self.values])
        self._read()
        reach = np.array([column.reach for column in program.columns])
        self.nearby = np.flatnonzero((reach <= 2) | self.free | (len(reach) <= FEW_COLUMNS))
        self._in_reserve = self._reserve.gauge(list(program.vectors), self.values)
        exact = self._exact(program)
        self.rational_vectors = rational_matrix(exact)
        # Each block has the named vectors that it holds, and their coordinates in it.
        self._held = [[i for i, row in enumerate(exact) if any(row[block])] or [0] for block in self.blocks]
        with ctx.workprec(PRECISION):
            self.exact_vectors = arb_mat(self.rational_vectors)
            self._exact_blocks = [
                arb_mat(rational_matrix([exact[i][block] for i in held]))
                for block, held in zip(self.blocks, self._held, strict=True)
            ]
        lengths = np.array([float(sizes[symbol]) for symbol in self.symbols] or [1.0])
        unit = [arb_mat(np.diag(lengths[block]).tolist()) for block in self.blocks]
        self.start = self.moved(Frame(unit, np.eye(len(lengths)), np.zeros((len(exact), len(lengths)))), None)

    def _read(self) -> None:
        columns, row = self.program.columns, {value: index for index, value in enumerate(self.values)}
        forms = [column.form for column in columns]
        self._groups = self._grouped(forms, self._spaces)
        entries = [(float(x), row[value], j) for j, form in enumerate(forms) for value, x in form.values.items()]
        data, *places = zip(*entries, strict=True)
        self.equations = np.zeros((len(row), len(forms)))
        self.equations[tuple(places)] = data
        self.costs = np.array([float(column.cost) for column in columns])
        self.free = np.array([column.free for column in columns])

    def are_all(self, chosen: Indices) -> bool:
        """Say whether the chosen columns leave out no inequality."""
        return len(chosen) == len(self.costs) and self._reserve.is_empty

    def by_urgency(self, nearness: Floats) -> Indices:
        """Order the columns, the broken first. Those at one sample say much the same, so the samples take turns."""
        count = len(self.costs)
        ranks = np.append(np.zeros(count, np.intp), self._reserve.ranks(nearness[count:]))
        return np.lexsort((nearness, np.where(nearness < 0, ranks, len(ranks))))

    def built(self, chosen: Indices) -> Indices:
        """Return the numbers of these columns, once those that were in the reserve have joined the program."""
        count = len(self.costs)
        if taken := self._reserve.take(chosen[chosen >= count] - count):
            self.program = replace(self.program, columns=[*self.program.columns, *taken])
            self._read()
        return np.append(chosen[chosen < count], np.arange(count, len(self.costs)))

    def remainder(self, program: Program, weights: Mapping[str, float], symbols: arb_mat) -> tuple[Floats, Floats]:
        """Return the matrix and the values of a weighted sum of columns, for a program that has the same symbols."""
        place, row = ({name: i for i, name in enumerate(names)} for names in (program.vectors, self.values))
        forms, half, values = {c.name: c.form for c in program.columns}, np.zeros((len(place),) * 2), 0 * self.totals
        for name, weight in weights.items():
            for (_, a, b), x in forms[name].products.items():
                half[place[a], place[b]] += weight * x.numerator / x.denominator / 2
            for value, x in forms[name].values.items():
                values[row[value]] += weight * x.numerator / x.denominator
        with ctx.workprec(PRECISION):
            named = to_floats(arb_mat(rational_matrix(self._exact(program))) * symbols)[: len(place)]
        return named.T @ (half + half.T) @ named, values

    def with_pairs(self, frame: Frame, pairs: Sequence[tuple[Floats, Floats]]) -> tuple[Self, Frame]:
        """Add columns of no cost, each a matrix in the frame and values. The weights of each two add up to 1."""
        more, count, (named, size) = copy(self), len(pairs), frame.vectors.shape
        matrices, values = map(np.array, zip(*pairs, strict=True))
        owners, axes = len(self.costs) + np.arange(count), named + np.arange(size)
        pieces = [Pieces.of_matrices(block, owners, axes[block], matrices[:, block, block]) for block in self.blocks]
        sums = np.eye(count // 2).repeat(2, axis=1)
        more._groups, more.totals = [*self._groups, *pieces], np.append(self.totals, np.ones(len(sums)))
        more.equations = np.block([[self.equations, values.T], [np.zeros((len(sums), len(self.costs))), sums]])
        more.costs, more.free = np.append(self.costs, np.zeros(count)), np.append(self.free, np.zeros(count, bool))
        return more, replace(frame, vectors=np.vstack([frame.vectors, np.eye(size)]))

    def adopted(self, frame: Frame) -> Frame:
        """Return the frame of another program with the same symbols, holding the named vectors of this one."""
        return self.moved(replace(frame, vectors=self.start.vectors), None)

    def _exact(self, program: Program) -> list[list[Fraction | int]]:
        vectors = (vector.coefficients for vector in program.vectors.values())
        return [[vector.get(symbol, 0) for symbol in self.symbols or [""]] for vector in vectors] or [[0]]

    def _grouped(self, forms: Sequence[Form], blocks: Mapping[str, slice]) -> list[Pieces]:
        place = {name: index for index, name in enumerate(self.program.vectors)}
        groups = defaultdict[tuple[str, bool], dict[int, Form]](dict)
        for owner, form in enumerate(forms):
            for space in filter(blocks.__contains__, form.spaces()):
                products = {key: x for key, x in form.products.items() if key[0] == space}
                is_wide = len({name for _, *pair in products for name in pair}) > NARROW
                groups[space, is_wide][owner] = Form({}, products)
        return [Pieces(blocks[space], pieces, place) for (space, _), pieces in groups.items()]

    def moved(self, frame: Frame, change: Floats | None) -> Frame:
        """Apply a block-diagonal change of coordinates. With none, rebuild the doubles."""
        precise, recent, vectors, lost = list(frame.precise), frame.recent.copy(), frame.vectors.copy(), 0
        for index, (block, held) in enumerate(zip(self.blocks, self._held, strict=True)):
            step = np.eye(block.stop - block.start) if change is None else change[block, block]
            recent[block, block], vectors[:, block] = recent[block, block] @ step, frame.vectors[:, block] @ step
            if change is None or (drift := np.linalg.cond(recent[block, block], "fro") / len(step)) >= DRIFT:
                lost = max(lost, 0 if change is None else 2 * math.ceil(math.log2(min(drift * len(step), 1e30))))
                with ctx.workprec(min(frame.bits + lost, PRECISION)):
                    precise[index] = (precise[index] * balls(recent[block, block])).mid()
                    vectors[held, block] = to_floats(self._exact_blocks[index] * precise[index])
                recent[block, block] = np.eye(len(step))
        return Frame(precise, recent, vectors, frame.bits + lost)

    def named(self, symbols: arb_mat) -> Floats:
        with ctx.workprec(PRECISION):
            return to_floats(self.exact_vectors * symbols)

    def _positions(self, chosen: Indices) -> Indices:
        positions = np.full(len(self.costs), -1)
        positions[chosen] = np.arange(len(chosen))
        return positions

    def squares(self, frame: Frame, chosen: Indices) -> Squares:
        return Squares(self._groups, frame.vectors, self._positions(chosen))

    def combined(self, vectors: Floats, chosen: Indices, y: Floats) -> Floats:
        """Return the weighted sum of the chosen columns, in coordinates that give the named vectors these rows."""
        total, positions = np.zeros((vectors.shape[1],) * 2), self._positions(chosen)
        for pieces in self._groups:
            kept, owners = pieces.among(positions)
            mixed = pieces.mixed(vectors, kept)
            total += np.tensordot(mixed, y[owners, None, None] * pieces.weights[kept] @ mixed, ((0, 1), (0, 1)))
        return total

    def between(self, chosen: Indices, left: Floats, right: Floats) -> Floats:
        """Return each chosen column's matrix between two sets of directions, as a row."""
        matrices, positions = np.zeros((len(chosen), left.shape[1], right.shape[1])), self._positions(chosen)
        for pieces in self._groups:
            kept, owners = pieces.among(positions)
            first, second = pieces.mixed(left, kept), pieces.mixed(right, kept)
            matrices[owners] += first.transpose(0, 2, 1) @ pieces.weights[kept] @ second
        return matrices.reshape(len(chosen), -1)

    def slacks(self, vectors: Floats, values: Floats) -> tuple[Floats, Floats]:
        """Return how far each column stays below its cost, and how large its terms would be for parallel vectors."""
        slack, size = self.costs - values @ self.equations, np.abs(self.costs) + np.abs(values) @ np.abs(self.equations)
        for pieces in self._groups:
            mixed = pieces.mixed(vectors[:, pieces.block])
            lengths = np.linalg.norm(mixed, axis=2)
            slack[pieces.owners] -= (pieces.weights * (mixed @ mixed.transpose(0, 2, 1))).sum(axis=(1, 2))
            size[pieces.owners] += np.einsum("ija,ij,ia->i", np.abs(pieces.weights), lengths, lengths)
        return slack, size

    def all_slacks(self, vectors: Floats, values: Floats) -> tuple[Floats, Floats]:
        """Do as `slacks` does, for the columns and then for the reserve."""
        slack, size = np.hstack([self.slacks(vectors, values), self._in_reserve(vectors, values)])
        return slack, size
