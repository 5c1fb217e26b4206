"""Holds a table's rows, for batches on the device and for moments in ball arithmetic."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import cached_property

import numpy as np
from flint import arb, arb_mat, ctx

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import DOWN, UP, rounded
from ratecert.solvers.arrays.backends import Backend
from ratecert.solvers.arrays.exact import midpoint
from ratecert.solvers.arrays.floats import Floats, Indices
from ratecert.solvers.arrays.sparse import is_sparse
from ratecert.solvers.problems.components.picked import Picked
from ratecert.solvers.problems.data.design import Design

DIGITS, PRECISION, SQUARINGS = 4, 256, 12
MAX_FEATURES = 500


@contextmanager
def precise() -> Iterator[None]:
    with ctx.workprec(PRECISION):
        yield


def above(ball: arb) -> Fraction:
    return rounded(max(midpoint(ball.upper()), Fraction(0)), DIGITS, UP)


def as_ball(value: Fraction) -> arb:
    return arb(value.numerator) / value.denominator


def identity(size: int) -> arb_mat:
    return arb_mat(np.eye(size).tolist())


def greatest(matrix: arb_mat) -> arb:
    """Bound every eigenvalue of a semidefinite matrix from above by an exact number, from the trace of a high power."""
    unit = matrix.trace().upper()
    if not unit > 0:
        return arb(0)
    power = matrix / unit
    for _ in range(SQUARINGS):
        power = power * power
    return min(unit, (unit * power.trace().abs_upper().root(2**SQUARINGS)).upper())


def inverse(matrix: arb_mat) -> arb_mat:
    try:
        return matrix.inv()
    except ZeroDivisionError:
        raise InputError(f"the problem is too nearly singular for {PRECISION} bits: rescale the columns") from None


def least(matrix: arb_mat) -> Fraction:
    """Bound every eigenvalue of a definite matrix from below."""
    return rounded(midpoint((1 / greatest(inverse(matrix))).lower()), DIGITS, DOWN)


class Moments:
    """Moments are means over the rows a_i of a matrix of balls."""

    def __init__(self, rows: arb_mat) -> None:
        self.rows, self.n = rows, rows.nrows()

    @cached_property
    def squares(self) -> list[arb]:
        """Return |a_i|^2 for each row."""
        return [sum((x * x for x in row), arb(0)) for row in self.rows.tolist()]

    @cached_property
    def second(self) -> arb_mat:
        return self.rows.transpose() * self.rows / self.n

    def weighted(self, weights: list[arb]) -> arb_mat:
        """Return the mean of weight_i a_i a_i'."""
        scaled = arb_mat([[weight * x for x in row] for weight, row in zip(weights, self.rows.tolist(), strict=True)])
        return self.rows.transpose() * scaled / self.n

    @cached_property
    def spread(self) -> arb_mat:
        """Return the mean square of a_i a_i' less its mean."""
        return self.weighted(self.squares) - self.second * self.second


class Rows:
    def __init__(self, backend: Backend, features: Floats, target: Floats) -> None:
        if (width := features.shape[1]) > MAX_FEATURES:
            raise InputError(f"the table has {width} features, past this problem's limit of {MAX_FEATURES}")
        self._backend, self.features, self.target = backend, features, target
        self._on_device = backend.to_device(features), backend.to_device(target)

    def __len__(self) -> int:
        return len(self.features)

    def batch(self, rows: Indices | None) -> Picked:
        return Picked(self._backend, *self._on_device, rows)

    @cached_property
    def moments(self) -> Moments:
        return Moments(arb_mat(self.features.tolist()))


def held_out(backend: Backend, design: Design, signs: Floats | float = 1.0) -> tuple[Rows, Rows]:
    """Split off every third row for validation, and the others for training. Each row is multiplied by its sign."""
    if is_sparse(design.features):
        raise InputError("this problem's constants need every cell of the table: give X.toarray() for a sparse X")
    if len(design.target) < 3:
        raise InputError("the table needs 3 rows or more, since every third one is kept for validation")
    features, third = design.features * np.reshape(signs, (-1, 1)), np.arange(len(design.target)) % 3 == 2
    return Rows(backend, features[third], design.target[third]), Rows(backend, features[~third], design.target[~third])
