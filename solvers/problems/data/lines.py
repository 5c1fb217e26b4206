"""Presents the columns of a design, or its rows if they are fewer, as vectors that can be combined exactly."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np
from flint import fmpq_mat, fmpz_mat, nmod_mat

from ratecert.solvers.arrays.exact import binary_size, kernel, to_fraction
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.problems.data.design import Design
from ratecert.solvers.problems.data.numbers import COLUMNS, ROOM, ROWS, Exact

# This is above the error of a number that underflows, even after it has been standardized.
UNDERFLOW = 1e-170
NUMBERS_AT_ONCE, MODEST_BITS = 200_000, 12
TWO = Fraction(2)
# Doubles hold a sum of MAX_CELLS products of its residues exactly.
PRIME = 8191
# A combination has the weight of each line that it takes.
Combination = Mapping[int, Fraction]


def _sum(terms: Sequence[tuple[Fraction, Exact]], length: int) -> Exact:
    shares = [weight * line.unit for weight, line in terms]
    unit = Fraction(math.gcd(*(x.numerator for x in shares)) or 1, math.lcm(*(x.denominator for x in shares)))
    scaled = [(int(share / unit), line) for share, (_, line) in zip(shares, terms, strict=True)]
    kind = np.int64 if sum(abs(factor) * (line.widest + 1) for factor, line in scaled) < ROOM else object
    wholes = np.zeros(length, kind)
    for factor, line in scaled:
        wholes[line.at] += line.wholes.astype(kind, copy=False) * factor
    return Exact(wholes, unit)


class Lines:
    """The lines are the columns of `matrix`, which is A or A'. Each is within its `errors`, in norm, of the exact one.

    That is its `unit` times a line of the table. Combinations are of the table's lines, where weights are simple.
    """

    def __init__(self, design: Design) -> None:
        rows, columns = design.features.shape
        self._design, self.are_rows = design, rows - design.is_centred < columns
        self.matrix = design.features.T if self.are_rows else design.features
        self.length, self.count = self.matrix.shape
        errors = design.blurs * design.widest + UNDERFLOW
        self.errors: Floats = np.full(rows, np.hypot.reduce(errors)) if self.are_rows else errors * rows**0.5
        self._units = np.ones(rows) if self.are_rows else design.scales
        self._exact: dict[int, Exact] = {}

    def unit(self, index: int) -> Fraction:
        return Fraction(self._units[index])

    def _line(self, index: int) -> Exact:
        if index not in self._exact:
            self._exact[index] = self._design.numbers.exact(ROWS if self.are_rows else COLUMNS, index)
        return self._exact[index]

    @cached_property
    def _mean(self) -> Exact:
        return _sum([(Fraction(1, self.count), self._line(index)) for index in range(self.count)], self.length)

    def _combined(self, weights: Combination) -> Exact:
        is_centred = self._design.is_centred
        if is_centred and self.are_rows and len(weights) == self.count and len(set(weights.values())) == 1:
            # Centred rows sum to 0, whatever they hold.
            return _sum([], self.length)
        terms = [(weight, self._line(index)) for index, weight in weights.items()]
        if is_centred and self.are_rows and (total := sum(weights.values(), Fraction(0))):
            terms.append((-total, self._mean))
        found = _sum(terms, self.length)
        if is_centred and not self.are_rows:
            mean = Exact(np.ones(self.length, np.int64), found.unit * Fraction(sum(found.wholes.tolist()), self.length))
            return _sum([(Fraction(1), found), (Fraction(-1), mean)], self.length)
        return found

    def combined(self, weights: Combination) -> tuple[Floats, Combination] | None:
        """Combine lines exactly, and round the result. Return it at about size 1, with its weights, or None if it is 0.

        Its error is within 3 EPSILON of its norm.
        """
        found = self._combined(weights)
        if not (bits := found.widest.bit_length()):
            return None
        # The weights change only by a power of two, or their digits would multiply from round to round.
        power = binary_size(found.unit)
        doubles = (found.wholes.astype(object) / 2**bits).astype(float) * float(found.unit / TWO**power)
        doubles *= self._design.scales if self.are_rows else 1
        exponent = math.frexp(np.abs(doubles).max())[1]
        factor = TWO ** -(power + bits + exponent)
        return np.ldexp(doubles, -exponent), {index: weight * factor for index, weight in weights.items()}

    def _with_modest_weights(self, relations: dict[int, Combination]) -> dict[int, Combination]:
        """Swap a dependent line for one that outweighs it by far. Else the lines that are left are nearly dependent."""
        waiting = list(relations)
        while waiting:
            weights = relations[own := waiting.pop()]
            sizes = {index: binary_size(x) - binary_size(self.unit(index)) for index, x in weights.items()}
            if sizes[heaviest := max(sizes, key=sizes.__getitem__)] > sizes[own] + MODEST_BITS:
                del relations[own]
                for index, other in relations.items():
                    if share := other.get(heaviest, 0) / weights[heaviest]:
                        less = {i: other.get(i, 0) - share * weights.get(i, 0) for i in {*other, *weights}}
                        relations[index] = {i: x for i, x in less.items() if x}
                relations[heaviest] = weights
                waiting = list(relations)
        return relations

    def relations(self, indices: Sequence[int], progress: Progress) -> dict[int, Combination]:
        """Return a combination that is 0 for each of as many of these lines as depend on the others."""
        lines = [self._combined({index: Fraction(1)}) for index in indices]
        residues = np.array([(line.wholes % PRIME).astype(float) for line in lines])
        # Lines that are independent modulo a prime are so outright, and that is far quicker to find.
        if nmod_mat((residues @ residues.T).astype(np.int64).tolist(), PRIME).rank() == len(lines):
            return {}
        gram, length = fmpz_mat(len(lines), len(lines)), max(1, NUMBERS_AT_ONCE // len(lines))
        for first in range(0, self.length, length):
            progress("finding the rank exactly", first, self.length)
            part = fmpz_mat([line.wholes[first : first + length].tolist() for line in lines])
            gram += part * part.transpose()
        basis, free = kernel(fmpq_mat(gram))
        found: dict[int, Combination] = {
            indices[place]: {i: to_fraction(x) / line.unit for i, x, line in zip(indices, row, lines, strict=True) if x}
            for place, row in zip(free, basis.transpose().tolist(), strict=True)
        }
        return self._with_modest_weights(found)
