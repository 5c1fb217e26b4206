"""Converts between Python's fractions and python-flint's matrices, and does exact linear algebra on those."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from flint import arb, arb_mat, fmpq, fmpq_mat

from ratecert.solvers.arrays.floats import Floats


def to_fmpq(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def rational_matrix(rows: Sequence[Sequence[Fraction | int]]) -> fmpq_mat:
    return fmpq_mat([[to_fmpq(entry) if entry else 0 for entry in row] for row in rows])


def to_fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def midpoint(ball: arb) -> Fraction:
    mantissa, exponent = ball.mid().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def to_floats(matrix: arb_mat | fmpq_mat) -> Floats:
    return np.array(list(map(float, matrix.entries()))).reshape(matrix.nrows(), matrix.ncols())


def reduced(matrix: fmpq_mat) -> tuple[list[list[fmpq]], list[int]]:
    """Return the nonzero rows of the reduced row echelon form, and the pivot column of each."""
    echelon, rank = matrix.rref()
    rows = echelon.tolist()[:rank]
    return rows, [next(column for column, entry in enumerate(row) if entry) for row in rows]


def kernel(system: fmpq_mat) -> tuple[fmpq_mat, list[int]]:
    """Return a basis of the solutions with one vector for each free unknown, and those unknowns."""
    (echelon, pivots), width = reduced(system), system.ncols()
    free = [column for column in range(width) if column not in pivots]
    basis = fmpq_mat(width, len(free))
    for index, column in enumerate(free):
        basis[column, index] = 1
        for row, pivot in zip(echelon, pivots, strict=False):
            basis[pivot, index] = -row[column]
    return basis, free


def binary_size(value: Fraction) -> int:
    """Return log2 |value| to within 1, even for a number past the range of floats."""
    return value.numerator.bit_length() - value.denominator.bit_length()
