"""Makes a table's features A and target t in doubles, with bounds on how far those lie from the exact ones."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ratecert.certificates.core.errors import InputError, quoted
from ratecert.solvers.arrays.backends import EPSILON
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.sparse import is_sparse, squares_of_rows, widest_in_columns
from ratecert.solvers.problems.data.numbers import COLUMNS, Numbers

# A column that is this many times its spread, as a timestamp is, would lose digits if it were shifted in doubles.
FAR_OFF = 256
LEAST_SPREAD = 1e-150


@dataclass(frozen=True, eq=False)
class Design:
    """The `features`, perhaps sparse, stand for the exact `numbers`, centred if `is_centred`, times the `scales`.

    But for underflow, each entry is within its column's `blurs` of that, relative to the column's widest entry.
    A differs from that by a factor in each column, which is within `scale_error` of 1.
    """

    features: Any
    target: Floats
    numbers: Numbers
    scales: Floats
    blurs: Floats
    scale_error: float = 0.0
    is_centred: bool = False

    @cached_property
    def widest(self) -> Floats:
        return widest_in_columns(self.features)

    @property
    def blur(self) -> float:
        """Bound the distance of any entry from A's, relative to its column's widest entry."""
        return float(self.blurs.max()) + 2 * self.scale_error

    @property
    def longest(self) -> float:
        """Bound the norm of any column of A."""
        rows, errors = len(self.target), self.blur * self.widest + LEAST_SPREAD
        norms = np.sqrt(squares_of_rows(self.features.T)) * (1 + (rows + 8) * EPSILON)
        return float((norms + 2 * rows**0.5 * errors).max())


def as_given(numbers: Numbers) -> Design:
    ones = np.ones(numbers.features.shape[1])
    return Design(numbers.features, numbers.target, numbers, ones, EPSILON * ones)


def _depth(rows: int) -> int:
    """Bound the roundings that a term passes through in `_sums`."""
    return 2 * math.isqrt(rows) + 4


def _sums(matrix: Floats, power: int) -> Floats:
    """Sum a power of each column's entries in two stages, so that the error grows only as the root of their count."""
    parts = np.array_split(matrix, math.isqrt(len(matrix)))
    return np.asarray(np.sum([(part**power).sum(axis=0) for part in parts], axis=0))


def centred(numbers: Numbers) -> Design:
    """Take each column's mean from it. A constant column becomes exactly 0."""
    features = numbers.features - numbers.features[0]
    sizes, spreads = widest_in_columns(numbers.features), widest_in_columns(features)
    for column in np.flatnonzero(sizes > FAR_OFF * spreads).tolist():
        wholes, unit, _ = numbers.exact(COLUMNS, column)
        features[:, column] = (wholes.astype(object) - int(wholes[0])) * unit.numerator / unit.denominator
        sizes[column] = spreads[column] = np.abs(features[:, column]).max()
    features -= _sums(features, 1) / len(features)
    errors = EPSILON * (sizes + (_depth(len(features)) + 4) * spreads)
    # A centred column's widest entry is at least half its spread about any of its entries.
    blurs = errors / np.where(spreads, spreads, 1) * 2.01
    return replace(as_given(numbers), features=features, blurs=blurs, is_centred=True)


def standardized(numbers: Numbers) -> Design:
    if is_sparse(numbers.features):
        raise InputError("standardize would make sparse features dense: scale them yourself, and leave it out")
    design = centred(numbers)
    features, norms = design.features, np.sqrt(_sums(design.features, 2))
    for column in np.flatnonzero(norms < LEAST_SPREAD).tolist():
        wholes = numbers.exact(COLUMNS, column).wholes
        fault = "is constant" if (wholes == wholes[0]).all() else f"varies by less than {LEAST_SPREAD:g}"
        raise InputError(f"the column {quoted(numbers.names[column])} {fault}, so it cannot be standardized: remove it")
    features *= (scales := 1 / norms)
    blurs, rows = design.blurs + EPSILON, len(features)
    # Each exact column then has the norm 1, but for the errors in its entries and in the sum of their squares.
    scale_error = float((blurs * widest_in_columns(features)).max()) * rows**0.5 + (_depth(rows) + 8) * EPSILON
    return replace(design, scales=scales, blurs=blurs, scale_error=2 * scale_error)
