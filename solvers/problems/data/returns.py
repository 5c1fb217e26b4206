"""Reads the returns of some assets, with a row for each period, from a CSV file, or makes synthetic ones."""

from dataclasses import dataclass
from decimal import MAX_PREC, localcontext

import numpy as np
from flint import fmpq_mat

from ratecert.certificates.core.errors import InputError, quoted
from ratecert.solvers.arrays.draws import Draws
from ratecert.solvers.arrays.exact import reduced
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.problems.data.design import exact_gram
from ratecert.solvers.problems.data.table import Columns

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


def read_returns(table: Columns, progress: Progress) -> Returns:
    """Read returns, and refuse a singular covariance. Its rank is found exactly, from the decimals in the file."""
    width = len(table.names)
    gram, blocks = fmpq_mat(width + 1, width + 1), []
    with localcontext(prec=MAX_PREC):
        for columns in table.chunks(progress):
            gram += exact_gram(columns)
            blocks.append(np.array([list(map(float, column)) for column in columns]).T)
    if (periods := sum(map(len, blocks))) <= width:
        raise InputError(f"the covariance is singular: {width} assets need more than {periods} rows")
    # With the column of ones first, a column that is no pivot is a combination of it and of earlier ones.
    _, pivots = reduced(fmpq_mat([[row[-1], *row[:-1]] for row in gram.tolist()]))
    for column, name in enumerate(table.names, 1):
        if column not in pivots:
            raise InputError(
                f"the covariance is singular: the column {quoted(name)} is constant, or a constant plus a combination "
                "of the columns before it; remove it"
            )
    return Returns(np.vstack(blocks))
