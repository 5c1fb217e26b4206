"""Finds the exact rank of a design. Only the lines that doubles leave in doubt are combined exactly."""

import math
from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from ratecert.certificates.core.errors import InputError
from ratecert.solvers.arrays.backends import EPSILON
from ratecert.solvers.arrays.exact import binary_size
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.arrays.sparse import with_columns
from ratecert.solvers.problems.data.lines import Combination, Lines
from ratecert.solvers.problems.data.separation import Columns, Separation, Suspect

# A line that is smaller, or has a larger share of error, is rounded afresh from the exact one.
SMALLEST, ROUGHEST = 1e-100, 1e-8
MAX_ROUNDS, MAX_ELIMINATED = 200, 1000
# An exact combination comes rounded, and with its weights.
Rounded = Mapping[int, tuple[Floats, Combination]]


def _simplest(value: Fraction, doubt: Fraction) -> Fraction:
    """Return a short fraction or decimal within the doubt of the value, if there is one, or else the value."""
    fraction = value.limit_denominator(max(1, math.isqrt(int(1 / (64 * doubt)))))
    decimal = round(value, -math.ceil(binary_size(64 * doubt) * math.log10(2)))
    return next((near for near in (fraction, decimal) if abs(near - value) <= doubt), value)


def _replaced(columns: Columns, rounded: Rounded) -> Columns:
    if not rounded:
        return columns
    places, vectors = list(rounded), np.column_stack([vector for vector, _ in rounded.values()])
    errors = columns.errors.copy()
    errors[places] = 3 * EPSILON * np.linalg.norm(vectors, axis=0)
    return Columns.of(with_columns(columns.matrix, places, vectors), errors)


class Rank:
    """The `relations` are combinations that are exactly 0, each under a line that it takes and no later one does.

    The other lines are independent if the basis of the `separation` is. That is made of columns which are the lines,
    or else the `combinations` of them. The `scaled` columns are the lines, each times a positive `factors` entry or 1.
    """

    separation: Separation

    def __init__(self, lines: Lines, progress: Progress) -> None:
        self._lines, self._progress, self.relations = lines, progress, dict[int, Combination]()
        progress("multiplying the columns", 0, None)
        plain = Columns.of(lines.matrix, lines.errors)
        rough = np.flatnonzero((plain.norms < SMALLEST) | (lines.errors > ROUGHEST * plain.norms)).tolist()
        rescaled = self._rounded({index: {index: Fraction(1)} for index in rough})
        self.scaled, self._rescaled = _replaced(plain, rescaled), {index: x for index, (_, x) in rescaled.items()}
        self.factors = {index: weights[index] / lines.unit(index) for index, weights in self._rescaled.items()}
        self._sizes = np.log2(np.maximum(self.scaled.norms, SMALLEST))
        self._sizes[list(self.factors)] -= list(map(binary_size, self.factors.values()))
        self.combinations = dict(self._rescaled)
        if self.value:
            self._settle()

    @property
    def value(self) -> int:
        return int(self._lines.count - len(self.relations))

    def _rounded(self, combinations: Mapping[int, Combination]) -> Rounded:
        """Work out the combinations, and note those that are 0 as relations."""
        found = {}
        for done, (index, weights) in enumerate(combinations.items()):
            self._progress("finding the rank", done, len(combinations))
            if rounded := self._lines.combined(weights):
                found[index] = rounded
            else:
                self.relations[index] = weights
        return found

    def _weights(self, column: int) -> Combination:
        return self.combinations.get(column) or {column: self._lines.unit(column)}

    def _guessed(self, suspect: Suspect) -> Combination:
        """Combine the lines as the doubles suggest, with simple weights where there are such, as in most relations."""
        total = dict(own := self._weights(suspect.column))
        for other, weight, doubt in zip(suspect.others.tolist(), suspect.weights, suspect.doubts, strict=True):
            share = Fraction(weight)
            if len(theirs := self._weights(other)) == len(own) == 1:
                unit = abs(sum(theirs.values(), Fraction(0)) / sum(own.values()))
                share = _simplest(share * unit, Fraction(doubt or abs(weight)) * unit) / unit
            for index, x in theirs.items():
                total[index] = total.get(index, 0) + share * x
        return {index: x for index, x in total.items() if x}

    def _eliminated(self, involved: set[int]) -> dict[int, Combination]:
        if len(involved) > MAX_ELIMINATED:
            raise InputError(
                f"the rank is in doubt among {len(involved)} {'rows' if self._lines.are_rows else 'columns'} with no "
                f"simple relation, past the limit of {MAX_ELIMINATED}: remove some that depend on the others"
            )
        return self._lines.relations(sorted(involved, key=lambda index: -self._sizes[index]), self._progress)

    def _settle(self) -> None:
        """Replace each suspect by an exact combination, until none is left. Each round gains about 50 bits."""
        columns, independent = self.scaled, set[int]()
        for _ in range(MAX_ROUNDS):
            kept = np.setdiff1d(np.arange(self._lines.count), list(self.relations)).astype(np.int64)
            independent -= self.relations.keys()
            self.separation = Separation(columns, kept, self._sizes, self._progress)
            guesses = {suspect.column: self._guessed(suspect) for suspect in self.separation.suspects}
            involved = {index for weights in guesses.values() for index in weights}
            # A relation that the first guesses missed may have long weights, which only elimination finds.
            if columns is not self.scaled and not involved <= independent:
                independent |= involved
                if found := self._eliminated(independent):
                    self.relations |= found
                    columns, self.combinations = self.scaled, dict(self._rescaled)
                    continue
            if not (rounded := self._rounded(guesses)):
                return
            columns = _replaced(columns, rounded)
            self.combinations |= {index: weights for index, (_, weights) in rounded.items()}
        raise InputError("the features are too nearly dependent for their eigenvalues to be enclosed")
