"""Reads the returns of some assets, with a row for each period, from a CSV file, or makes synthetic ones."""

from dataclasses import dataclass

import numpy as np

from ratecert.certificates.core.errors import InputError, quoted
from ratecert.solvers.arrays.draws import Draws
from ratecert.solvers.arrays.exact import rational_matrix, reduced
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.problems.data.design import centred
from ratecert.solvers.problems.data.lines import Lines
from ratecert.solvers.problems.data.numbers import Numbers
from ratecert.solvers.problems.data.rank import Rank

PERIODS, ASSETS = 240, 8


@dataclass(frozen=True)
class Returns:
    table: Floats
    warnings: tuple[str, ...] = ()


def synthetic() -> Returns:
    """Make returns in which each asset is a multiple of one market, plus a return of its own."""
    market, own = np.split(Draws(0, range(PERIODS)).normals(1 + ASSETS).T, [1], axis=1)
    table = np.linspace(0.5, 1.5, ASSETS) * (0.006 + 0.04 * market) + 0.002 + 0.05 * own
    return Returns(
        table.round(4), ("these returns are synthetic, from a seeded one-factor model: give --data for yours",)
    )


def read_returns(numbers: Numbers, progress: Progress) -> Returns:
    """Take returns, and refuse a singular covariance. Its rank is exact."""
    periods, width = numbers.features.shape
    if periods <= width:
        raise InputError(f"the covariance is singular: {width} assets need more than {periods} rows")
    if relations := Rank(Lines(centred(numbers)), progress).relations:
        # Read from the right, the last row of the echelon form is the relation that ends soonest.
        backwards = [[weights.get(column, 0) for column in reversed(range(width))] for weights in relations.values()]
        name = numbers.names[width - 1 - reduced(rational_matrix(backwards))[1][-1]]
        raise InputError(
            f"the covariance is singular: the column {quoted(name)} is constant, or a constant plus a combination "
            "of the columns before it; remove it"
        )
    return Returns(numbers.features)
