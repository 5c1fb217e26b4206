"""Reads a table's features A and target t: in doubles for the run, and as an exact Gram matrix for the constants."""

from dataclasses import dataclass
from decimal import MAX_PREC, Decimal, localcontext
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat

from ratecert.certificates.core.errors import InputError, quoted
from ratecert.solvers.arrays.exact import diagonal, to_fraction
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.problems.data.table import Columns


@dataclass(frozen=True)
class Design:
    """A design's `gram` is exactly [B t]' [B t], where A is B with each column divided by the root of its divisor.

    The features may be a sparse array.
    """

    features: Any
    target: Floats
    gram: fmpq_mat
    divisors: list[fmpq]


def as_integers(column: list[Decimal]) -> tuple[int, list[int]]:
    """Return the column's decimal places, and its numbers in units of the last place."""
    # An exact sum has the exponent of its finest term.
    places = -min(0, int(sum(column, Decimal(0)).as_tuple().exponent))
    return places, list(map(int, map(Decimal(10**places).__mul__, column)))


def exact_gram(columns: list[list[Decimal]]) -> fmpq_mat:
    """Return the exact Gram matrix of the columns and of a last column of ones."""
    places, scaled = zip(*map(as_integers, columns), strict=True)
    integers = fmpz_mat([*scaled, [1] * len(columns[0])])
    units = diagonal([fmpq(1, 10**n) for n in [*places, 0]])
    return units * (integers * integers.transpose()) * units


def read_design(table: Columns, progress: Progress, *, standardize: bool) -> Design:
    width = len(table.names) - 1
    gram, blocks = fmpq_mat(width + 2, width + 2), []
    origin: list[Decimal] = []
    with localcontext(prec=MAX_PREC):
        for columns in table.chunks(progress):
            if standardize:
                # An exact shift keeps the digits that rounding would lose in a column such as a timestamp.
                origin = origin or [column[0] for column in columns[:-1]]
                columns[:-1] = ([cell - first for cell in cells] for cells, first in zip(columns, origin, strict=False))
            gram += exact_gram(columns)
            blocks.append(np.array([list(map(float, column)) for column in columns]).T)
    features, target = np.vstack([b[:, :-1] for b in blocks]), np.concatenate([b[:, -1] for b in blocks])
    change = fmpq_mat([[int(i == j) for j in range(width + 1)] for i in range(width + 2)])
    if not standardize:
        return Design(features, target, change.transpose() * gram * change, [fmpq(1)] * width)
    means = [gram[width + 1, column] / len(target) for column in range(width)]
    for column, mean in enumerate(means):
        change[width + 1, column] = -mean
    gram = change.transpose() * gram * change
    divisors = [gram[column, column] for column in range(width)]
    for name, divisor in zip(table.names, divisors, strict=False):
        if float(to_fraction(divisor)) < 1e-300:
            fault = "varies by less than 1e-150" if divisor else "is constant"
            raise InputError(f"the column {quoted(name)} {fault}, so it cannot be standardized: remove it")
    features -= np.array([float(to_fraction(mean)) for mean in means])
    features /= np.sqrt([float(to_fraction(divisor)) for divisor in divisors])
    return Design(features, target, gram, divisors)
