"""Estimates how large the unknowns of a posed question are, from its coefficients alone."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from ratecert.solvers.arrays.floats import Floats
from ratecert.verify.sdp.horizons.columns import Columns
from ratecert.verify.sdp.horizons.program import Program

# What the coefficients leave open is drawn towards 1 with this weight.
PRIOR = 1e-8
# In a scaled program, a number below this is taken for the rounding of floats.
ROUNDING = 1e-13


@dataclass(frozen=True)
class Sizes:
    symbols: dict[str, Fraction]
    values: dict[str, float]

    def of_values(self, columns: Columns) -> Floats:
        return np.array([self.values[name] for name in columns.values])


def _logarithm(value: Fraction) -> float:
    return math.log2(abs(value.numerator)) - math.log2(value.denominator)


def estimated_sizes(program: Program) -> Sizes:
    """Fit the logarithms by least squares, so that the terms of each column and of each vector are about alike."""
    equations: list[tuple[list[object], object, Fraction, float]] = []
    for index, column in enumerate(program.columns):
        form = column.form
        terms: list[tuple[list[object], Fraction]] = [([("value", name)], x) for name, x in form.values.items()]
        terms += [([a, b], x) for (_, a, b), x in form.products.items()]
        terms.append(([], column.cost))
        equations += [(factors, index, x, len(terms) ** -0.5) for factors, x in terms if x]
    for name, vector in program.vectors.items():
        equations += [([symbol], name, x, 1 / len(vector.coefficients)) for symbol, x in vector.coefficients.items()]
    place: dict[object, int] = {}
    entries = [
        (weight * sign, row, place.setdefault(unknown, len(place)))
        for row, (factors, whole, _, weight) in enumerate(equations)
        for unknown, sign in [*((factor, 1) for factor in factors), (whole, -1)]
    ]
    data, rows, columns = zip(*entries, strict=True)
    matrix = sparse.csc_array((data, (rows, columns)))
    right = np.array([-weight * _logarithm(x) for _, _, x, weight in equations])
    logarithms = spsolve((matrix.T @ matrix + PRIOR * sparse.eye_array(len(place))).tocsc(), matrix.T @ right)
    size = dict(zip(place, (2.0 ** round(x) for x in np.atleast_1d(logarithms)), strict=True))
    values = {name: size["value", name] for column in program.columns for name in column.form.values}
    return Sizes({symbol: Fraction(size[symbol]) for symbol in program.symbols}, values)


class Scaled:
    """A scaled program has unknowns of size 1, and columns whose terms add up to about 1."""

    def __init__(self, program: Program) -> None:
        self.sizes = sizes = estimated_sizes(program)
        self.columns = columns = Columns(program, sizes.symbols)
        self.squares = columns.squares(columns.start, np.arange(len(columns.costs)))
        self.values = [name for name in columns.values if name not in program.totals]
        is_free = [name not in program.totals for name in columns.values]
        equations = (sizes.of_values(columns)[:, None] * columns.equations)[is_free]
        norms = self.squares.norms + np.abs(equations).sum(axis=0)
        self.scale = 1 / np.where(norms > 0, norms, 1)
        self.equations = equations * self.scale
