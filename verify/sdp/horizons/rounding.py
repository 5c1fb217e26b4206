"""Turns iterates in doubles into exact weights, and into exact samples."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from flint import arb_mat

from ratecert.certificates.axioms.classes.base import Unknown
from ratecert.certificates.format.rationals import UP, rounded
from ratecert.certificates.witnesses.families import Interpolated
from ratecert.certificates.witnesses.samples import Assignment
from ratecert.solvers.arrays.exact import midpoint, rational_matrix, reduced, to_floats, to_fraction
from ratecert.solvers.arrays.floats import Floats
from ratecert.verify.sdp.horizons.columns import Columns
from ratecert.verify.sdp.horizons.newton import Iterate
from ratecert.verify.sdp.horizons.program import BOUND, FLOOR, Program

BOUND_DIGITS, DIGITS = 6, 15


def _balanced(program: Program, weights: dict[int, Fraction], fixed: set[int]) -> dict[str, Fraction] | None:
    """Adjust the weights so that the values cancel exactly. The heaviest columns move, since they feel it least."""
    forms = {index: program.columns[index].form.values for index in weights}
    movable = [index for index in weights if forms[index] and index not in fixed]
    movable.sort(key=lambda index: -abs(weights[index]) * max(map(abs, forms[index].values())))
    missing = dict(program.totals)
    for index, weight in weights.items():
        for value, share in forms[index].items():
            missing[value] = missing.get(value, Fraction(0)) - weight * share
    system = [[*(forms[index].get(value, 0) for index in movable), rest] for value, rest in missing.items()]
    for row, pivot in zip(*reduced(rational_matrix(system)), strict=True):
        if pivot == len(movable):
            return None
        weights[movable[pivot]] += to_fraction(row[-1])
    return {program.columns[index].name: weight for index, weight in weights.items() if weight}


def _raised(program: Program, y: Floats, proofs: list[Floats], bound: int, short: float) -> Floats | None:
    """Mix in a worse proof, to raise the bound. That raises a floor too, so the mix is taken that raises it least."""
    mixes = (
        y + (short - y[bound]) / (worse[bound] - y[bound]) * (worse - y) for worse in proofs if worse[bound] > short
    )
    floor = next((index for index, column in enumerate(program.columns) if column.name == FLOOR), None)
    return next(mixes, None) if floor is None else min(mixes, key=lambda mix: mix[floor], default=None)


def exact_weights(program: Program, proofs: list[tuple[float, Iterate]]) -> Iterator[dict[str, Fraction]]:
    """Yield exact weights by column, best proof first. Mixing in a worse proof makes the bound a short decimal."""
    ordered = sorted(proofs, key=lambda pair: pair[0])
    full: list[Floats] = [np.bincount(at.active, at.y, len(program.columns)).astype(float) for _, at in ordered]
    bound = next((index for index, column in enumerate(program.columns) if column.name == BOUND), None)
    for y in (full[index] for index in (0, 1, 2, 4, 8, 16) if index < len(full)):
        fixed = {}
        if bound is not None:
            short = rounded(Fraction(y[bound]), BOUND_DIGITS, UP)
            if (raised := _raised(program, y, full, bound, float(short))) is not None:
                y, fixed = raised, {bound: short}
        weights = {int(index): rounded(Fraction(y[index]), DIGITS) for index in np.flatnonzero(y)} | fixed
        if exact := _balanced(program, weights, set(fixed)):
            yield exact


def exact_samples(columns: Columns, symbols: arb_mat, heights: Floats, member: Unknown) -> Interpolated:
    """Round the samples, with enough digits for the shortest named vector, which is a difference of longer symbols."""
    lengths = dict(zip(columns.symbols, np.abs(to_floats(symbols)).max(axis=1), strict=False))
    loss = max(
        sum(abs(float(share)) * lengths[symbol] for symbol, share in vector.coefficients.items()) / length
        for vector, length in zip(
            columns.program.vectors.values(), np.abs(columns.named(symbols)).max(axis=1), strict=True
        )
        if length
    )
    vectors = {}
    for (symbol, length), row in zip(lengths.items(), symbols.tolist(), strict=False):
        unit = Fraction(10) ** (math.floor(math.log10(length or 1) - math.log10(loss)) - DIGITS + 2)
        vectors[symbol] = [round(midpoint(entry) / unit) * unit for entry in row]
    others = {"1", *columns.program.totals}
    values = {
        name: rounded(Fraction(x), DIGITS)
        for name, x in zip(columns.values, heights, strict=True)
        if name not in others
    }
    equations = [column.form for column in columns.program.columns if column.free]
    value = Assignment(member, Interpolated(vectors, dict(values)))
    for form in equations:
        for name, share in form.values.items():
            values[name] -= value(form) / share
    return Interpolated(vectors, values)
