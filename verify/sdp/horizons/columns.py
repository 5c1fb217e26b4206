"""Holds a program's columns in floating point, in coordinates that follow the search.

Worst cases span many scales: fifty steps may shrink the iterate by 1e-100. So the change of coordinates is kept in high
precision, and the doubles are rebuilt from the exact vectors whenever it has moved far. Each space has its own.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, pairwise, product

import numpy as np
from flint import arb_mat, ctx

from ratecert.certificates.core.forms import Form
from ratecert.solvers.arrays.exact import rational_matrix, to_floats
from ratecert.solvers.arrays.floats import Floats
from ratecert.verify.sdp.horizons.program import Program
from ratecert.verify.sdp.horizons.squares import Indices, Pieces, Squares

PRECISION = 1024
# At this condition number, a change of coordinates in doubles is folded into the precise one.
DRIFT = 1e2
# Forms in more vectors than this are kept apart, or all others would be padded to their size.
NARROW = 8


@dataclass(frozen=True)
class Frame:
    """A frame gives coordinates: the symbols are the rows of `precise @ recent`, and `vectors` has the named ones.

    Both factors are block-diagonal, and `precise` lists its blocks.
    """

    precise: Sequence[arb_mat]
    recent: Floats
    vectors: Floats

    def symbols(self, lengths: Floats) -> arb_mat:
        """Return the symbols, where the axes have these lengths."""
        whole, start = arb_mat(len(lengths), len(lengths)), 0
        for precise in self.precise:
            block = slice(start, start + precise.nrows())
            with ctx.workprec(PRECISION):
                part = precise * arb_mat(self.recent[block, block].tolist()) * arb_mat(np.diag(lengths[block]).tolist())
            for (i, j), entry in zip(product(range(start, block.stop), repeat=2), part.entries(), strict=True):
                whole[i, j] = entry.mid()
            start = block.stop
        return whole


class Columns:
    def __init__(self, program: Program, sizes: Mapping[str, Fraction]) -> None:
        """`sizes` gives the length that each symbol is expected to have."""
        spaces = program.symbols
        counts = Counter(spaces.values())
        order = {space: index for index, space in enumerate(counts)}
        self.program, self.symbols = program, sorted(spaces, key=lambda symbol: order[spaces[symbol]])
        # A symbol that nothing uses keeps the matrices from being empty.
        self.blocks = [slice(*ends) for ends in pairwise(accumulate(counts.values() or [1], initial=0))]
        forms = [column.form for column in program.columns]
        self._groups = self._grouped(forms, dict(zip(counts, self.blocks, strict=False)))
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
        exact = [[v.coefficients.get(symbol, 0) for symbol in self.symbols or [""]] for v in program.vectors.values()]
        exact = exact or [[0]]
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
        precise, recent, vectors = list(frame.precise), frame.recent.copy(), frame.vectors.copy()
        for index, (block, held) in enumerate(zip(self.blocks, self._held, strict=True)):
            before, step = frame.recent[block, block], (frame.recent if change is None else change)[block, block]
            recent[block, block], vectors[:, block] = before @ step, frame.vectors[:, block] @ step
            if change is None or np.linalg.cond(recent[block, block]) >= DRIFT:
                with ctx.workprec(PRECISION):
                    precise[index] = (precise[index] * arb_mat(before.tolist()) * arb_mat(step.tolist())).mid()
                    vectors[held, block] = to_floats(self._exact_blocks[index] * precise[index])
                recent[block, block] = np.eye(len(step))
        return Frame(precise, recent, vectors)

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
        """Return how far each column stays below its cost, and the size of the terms that were added up."""
        slack, size = self.costs - values @ self.equations, np.abs(self.costs) + np.abs(values) @ self._equation_sizes
        for pieces in self._groups:
            mixed = pieces.mixed(vectors[:, pieces.block])
            parts = pieces.weights * (mixed @ mixed.transpose(0, 2, 1))
            slack[pieces.owners] -= parts.sum(axis=(1, 2))
            size[pieces.owners] += np.abs(parts).sum(axis=(1, 2))
        return slack, size
