"""Finds the rays along which a worst case can run off without end, since they leave a proof no room.

Along a ray the remainder of every proof vanishes, and a column that gains slack has no weight. Floating point finds the
ray, and exact vectors then stand for it. A mistake costs a proof or its tightness, and never truth.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.linalg import qr
from scipy.optimize import linprog

from ratecert.certificates.core.forms import Form, Vector, weighted
from ratecert.certificates.format.rationals import Weights
from ratecert.solvers.arrays.exact import kernel, rational_matrix, to_floats, to_fraction
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.sdp.horizons.columns import NARROW, Columns
from ratecert.verify.sdp.horizons.path import Scales, follow
from ratecert.verify.sdp.horizons.program import Column, Program, with_vectors
from ratecert.verify.sdp.horizons.reduction import with_interior, without_row
from ratecert.verify.sdp.horizons.sizes import ROUNDING, Scaled
from ratecert.verify.sdp.horizons.symmetries import without_symmetries

# The margin of a proof is found to this accuracy. On a ray of length 1, squares and slacks below the second are 0.
ACCURACY, VANISHING = 1e-11, 1e-6
MARGIN = "#margin"
# A ray that no vectors of the program describe may still be made of fractions with such denominators.
SHORT = 50


def _without(program: Program, idle: Floats, directions: dict[str, Weights | None]) -> Program:
    kept = [column for column, is_idle in zip(program.columns, idle, strict=True) if not is_idle]
    program = with_vectors(kept, program.vectors, program.totals)
    for symbol, direction in directions.items():
        program = without_row(program, symbol, direction)
    return program


def _without_axes(program: Program, scaled: Scaled) -> Program | None:
    """Let orthogonal symbols and the values grow without end. A column that gains slack by that can have no weight."""
    free, symbols = scaled.columns.free, scaled.columns.symbols
    diagonals = [scaled.squares.at(np.diag(axis)) * scaled.scale for axis in np.eye(len(symbols))]
    dense = np.reshape(diagonals, (len(symbols), len(free))).T
    squares, slacks = sparse.csr_array(dense * (np.abs(dense) > ROUNDING)), sparse.eye_array(len(free))
    # A length and a slack each have a part up to 1, which counts, and a part beyond.
    matrix = sparse.hstack([squares, slacks, squares, slacks, sparse.csr_array(scaled.equations.T)])
    counted = np.append(np.ones(len(symbols)), ~free)
    upper = np.concatenate([counted, np.where(counted, np.inf, 0), np.full(len(scaled.values), np.inf)])
    lower = np.append(np.zeros(2 * len(counted)), np.full(len(scaled.values), -np.inf))
    gain = np.append(counted, np.zeros(len(upper) - len(counted)))
    found = linprog(-gain, A_eq=matrix, b_eq=np.zeros(len(free)), bounds=np.column_stack([lower, upper]))
    if not found.success or found.fun > -0.5:
        return None
    long, slack = np.split(found.x[: len(counted)] > 0.5, [len(symbols)])
    return _without(program, slack, {symbols[index]: None for index in np.flatnonzero(long)})


def _ray(program: Program, scaled: Scaled, progress: Progress) -> tuple[Floats, Floats] | None:
    """Seek the weights whose remainder has the widest margin. If that is 0, return a ray's symbols and its slacks."""
    columns = [
        replace(
            c, cost=Fraction(0), form=Form(values | ({} if c.free else {MARGIN: 1 / Fraction(scale)}), c.form.products)
        )
        for c, scale in zip(program.columns, np.exp2(np.round(np.log2(scaled.scale))), strict=True)
        for values in [{name: x for name, x in c.form.values.items() if name not in program.totals}]
    ]
    lengths = weighted(
        (scaled.sizes.symbols[s] ** -2, Vector.basis(space, s).squared()) for s, space in program.symbols.items()
    )
    # The weight of the lengths is the margin with its sign changed. A further cost of 1 lets tolerances be relative.
    extra = [
        Column("#unit", Form.value("#unit"), cost=Fraction(1)),
        Column("#length", lengths, free=True, cost=Fraction(1)),
    ]
    widest = Columns(
        with_vectors(columns + extra, program.vectors, {MARGIN: Fraction(1), "#unit": Fraction(1)}),
        scaled.sizes.symbols,
    )
    sizes = np.array([scaled.sizes.values.get(name, 1.0) for name in widest.values])
    found = follow(widest, Scales(sizes, 1, 10, leashed=True), (1 - 100 * ACCURACY, math.inf), ACCURACY, progress)
    at = found.history[-1]
    if found.cost < 1 - 50 * ACCURACY or at.gap > VANISHING**1.2:
        return None
    rows = to_floats(at.symbols)[list(map(widest.symbols.index, scaled.columns.symbols))]
    return rows, (widest.slacks(at.vectors, at.values)[0][: len(columns)] * scaled.scale)


def _telling_vectors(program: Program) -> Iterator[Vector]:
    """Yield the vectors that are likely to vanish on a ray: those named, their differences, and the rows of forms."""
    yield from program.vectors.values()
    supports = [(c.form, sorted({name for _, *pair in c.form.products for name in pair})) for c in program.columns]
    for a, b in dict.fromkeys(pair for _, names in supports if len(names) <= NARROW for pair in combinations(names, 2)):
        if program.vectors[a].space == program.vectors[b].space:
            yield program.vectors[a] - program.vectors[b]
    for form, names in supports:
        if len(names) > NARROW or len(form.products) == len(names) * (len(names) + 1) // 2:
            for space in form.spaces():
                inside = [name for name in names if program.vectors[name].space == space]
                for row in form.matrix(space):
                    yield Vector(space, dict(zip(inside, row, strict=True))).substitute(program.vectors)


def _exact_ray(program: Program, scaled: Scaled, rows: Floats) -> dict[str, Weights | None] | None:
    """Return an exact basis of the span of the rows' columns, in which each vector has a symbol of its own."""
    symbols = scaled.columns.symbols
    lengths = np.array([float(scaled.sizes.symbols[symbol]) for symbol in symbols])
    turn, singular, _ = np.linalg.svd(rows / lengths[:, None])
    span = turn[:, singular**2 > VANISHING]
    exact = [[v.coefficients.get(s, 0) for s in symbols] for v in _telling_vectors(program) if v.coefficients]
    floats = np.array(exact, float) * lengths
    floats /= np.linalg.norm(floats, axis=1, keepdims=True)
    vanishing = np.flatnonzero(np.square(floats @ span).sum(axis=1) < VANISHING)
    _, triangle, order = qr(np.vstack([floats[vanishing], 0 * lengths]).T, mode="economic", pivoting=True)
    chosen = vanishing[order[: np.count_nonzero(np.abs(np.diag(triangle)) > VANISHING)]]
    if len(chosen) + span.shape[1] == len(symbols):
        basis, pivots = kernel(rational_matrix([[0] * len(symbols), *(exact[index] for index in chosen)]))
        vectors = [list(map(to_fraction, row)) for row in basis.transpose().tolist()]
    else:
        pivots = qr(span.T, mode="r", pivoting=True)[1][: span.shape[1]].tolist()
        near = np.linalg.solve((span * lengths[:, None])[pivots].T, (span * lengths[:, None]).T)
        vectors = [[Fraction(x).limit_denominator(SHORT) for x in row] for row in near]
        if not np.allclose(np.array(vectors, float), near, 0, 0.1 / SHORT**2):
            return None
    return {symbols[i]: dict(zip(symbols, vector, strict=True)) for i, vector in zip(pivots, vectors, strict=True)}


def _without_ray(program: Program, scaled: Scaled, progress: Progress) -> Program | None:
    if not program.symbols or (ray := _ray(program, scaled, progress)) is None:
        return None
    directions = _exact_ray(program, scaled, ray[0])
    return _without(program, (ray[1] > 100 * VANISHING) & ~scaled.columns.free, directions) if directions else None


def with_room(program: Program, progress: Progress) -> Program:
    """Return the program without all that its symmetries and its rays show to be 0 in every solution."""
    while not (program := with_interior(program)).is_hopeless:
        scaled = Scaled(program := without_symmetries(program)[0])
        if (smaller := _without_axes(program, scaled) or _without_ray(program, scaled, progress)) is None:
            break
        program = smaller
    return program
