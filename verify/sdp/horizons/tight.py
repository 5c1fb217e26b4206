"""Rounds an optimum within its face, where both the proof and the worst case obey linear equations exactly."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations_with_replacement
from math import isqrt, lcm

import numpy as np
from flint import fmpq_mat, nmod_mat

from ratecert.certificates.core.forms import Matrix
from ratecert.certificates.format.rationals import bits, rounded
from ratecert.certificates.witnesses.families import Interpolated
from ratecert.solvers.arrays.exact import rational_matrix, to_fmpq, to_fraction
from ratecert.verify.sdp.horizons.columns import Columns
from ratecert.verify.sdp.horizons.optimum import Optimum

DIGITS = (1, 2, 3, 5, 8, 14)
PRIME = 2**61 - 1
# In the last iterate's coordinates, where the remainder is near 1, doubles may miss a zero eigenvalue by this much.
NOISE = 0.03
# The exact factor of a Gram matrix of a higher rank has numbers too long for a certificate.
MAX_RANK = 16
# These limits on a common denominator and on all numbers together keep a certificate well within those of a file.
MAX_BITS, MAX_TOTAL_BITS = 2500, 2_000_000


def _fits(numbers: Sequence[Fraction]) -> bool:
    sizes, common = list(map(bits, numbers)), lcm(*{number.denominator for number in numbers})
    return max(bits(common), *sizes) <= MAX_BITS and sum(sizes) <= MAX_TOTAL_BITS


def _pivots(matrix: nmod_mat) -> list[int]:
    echelon, rank = matrix.rref()
    columns = iter(range(matrix.ncols()))
    return [next(column for column in columns if int(echelon[row, column])) for row in range(rank)]


def _solutions(system: fmpq_mat, near: Sequence[Fraction]) -> Iterator[list[Fraction]]:
    """Yield solutions of the augmented system ever nearer to a point. The earliest unknowns follow from the others."""
    # An exact echelon form can take seconds, while its pivots show as well modulo a prime.
    residues = nmod_mat(system.numer_denom()[0], PRIME)
    rows, pivots = _pivots(residues.transpose()), _pivots(residues)
    if len(near) in pivots:
        return
    square = fmpq_mat(len(rows), len(pivots), [system[i, j] for i in rows for j in pivots])
    free = set(range(len(near))) - set(pivots)
    for digits in DIGITS if free else DIGITS[:1]:
        found = [rounded(x, digits) if j in free else Fraction(0) for j, x in enumerate(near)]
        rest = system * rational_matrix([*([-x] for x in found), [1]])
        for j, x in zip(pivots, square.solve(fmpq_mat([[rest[i, 0]] for i in rows])).entries(), strict=True):
            found[j] = to_fraction(x)
        yield found


def tight_weights(columns: Columns, optimum: Optimum) -> Iterator[dict[str, Fraction]]:
    """Yield weights under which the values cancel and the remainder is 0 on the span. Their cost is the optimum."""
    program, place = columns.program, {name: index for index, name in enumerate(columns.program.vectors)}
    late = optimum.late
    heft = np.abs(np.array(optimum.y, float)) * columns.squares(columns.start, np.array(optimum.support)).norms
    order = np.argsort(-heft, kind="stable").tolist()
    support, near = [optimum.support[j] for j in order], [optimum.y[j] for j in order]
    chosen, vectors = [program.columns[j] for j in support], columns.rational_vectors
    equations = [
        [*(to_fmpq(column.form.values.get(name, Fraction(0))) for column in chosen), to_fmpq(Fraction(total))]
        for name in columns.values
        for total in [program.totals.get(name, 0)]
    ]
    # A few mixtures of the span's vectors give as many equations as the weights can meet.
    basis = optimum.span.basis
    if (enough := 2 + 2 * len(chosen) // basis.nrows()) < basis.ncols():
        basis *= fmpq_mat(np.random.default_rng(0).integers(-9, 10, (basis.ncols(), enough)).tolist())
    for named in (vectors * basis).transpose().tolist():
        slopes = fmpq_mat(len(place), len(chosen) + 1)
        for j, column in enumerate(chosen):
            for (_, a, b), weight in column.form.products.items():
                slopes[place[a], j] += to_fmpq(weight) * named[place[b]]
                slopes[place[b], j] += to_fmpq(weight) * named[place[a]]
        equations += (vectors.transpose() * slopes).tolist()
    signed, squares = ~columns.free[support], columns.squares(late.frame, np.array(support))
    for y in _solutions(fmpq_mat(equations), near):
        # Floating point turns down most roundings, at a small part of the checker's cost.
        floats = np.array(y, float)
        remainder = squares.combined(floats) / np.sqrt(np.outer(late.spectrum, late.spectrum))
        if (floats[signed] >= 0).all() and np.linalg.eigvalsh(remainder)[0] > -NOISE and _fits(y):
            yield {column.name: weight for column, weight in zip(chosen, y, strict=True) if weight}


def _roots(value: Fraction) -> list[Fraction]:
    """Return a few fractions whose squares add up to the value."""
    rest, roots = value.numerator * value.denominator, []
    while rest:
        roots.append(isqrt(rest))
        rest -= roots[-1] ** 2
    return [Fraction(root, value.denominator) for root in roots]


def _factor(gram: list[list[Fraction]]) -> list[list[Fraction]] | None:
    """Return vectors whose outer products add up to the matrix, if it is definite."""
    found = []
    for index in range(len(gram)):
        if (pivot := gram[index][index]) <= 0:
            return None
        shares = [entry / pivot for entry in gram[index]]
        found += [[root * share for share in shares] for root in _roots(pivot)]
        gram = [[x - row[index] * share for x, share in zip(row, shares, strict=True)] for row in gram]
    return found


def tight_cases(columns: Columns, optimum: Optimum) -> Iterator[tuple[dict[str, Fraction], Matrix]]:
    """Yield values, and a Gram matrix of the span's basis, that leave no slack in any taut column."""
    program, span, rank = columns.program, optimum.span, len(optimum.span.pivots)
    pairs = list(combinations_with_replacement(range(rank), 2))
    named = dict(zip(program.vectors, (columns.rational_vectors * span.basis).tolist(), strict=True))
    equations = []
    for column in (program.columns[j] for j in optimum.taut):
        products = [(to_fmpq(weight), named[a], named[b]) for (_, a, b), weight in column.form.products.items()]
        gram = (
            sum(x * (a[i] * b[j] + a[j] * b[i] if i < j else a[i] * b[i]) for x, a, b in products) for i, j in pairs
        )
        shares = (to_fmpq(column.form.values.get(name, Fraction(0))) for name in columns.values)
        equations.append([*shares, *gram, to_fmpq(column.cost)])
    rows = [optimum.symbols[pivot] for pivot in span.pivots]
    near = [*optimum.values, *(sum(map(Fraction.__mul__, rows[i], rows[j]), Fraction(0)) for i, j in pairs)]
    for solution in _solutions(fmpq_mat(equations), near):
        heights, entries = (
            solution[: len(columns.values)],
            dict(zip(pairs, solution[len(columns.values) :], strict=True)),
        )
        matrix = [[entries[min(i, j), max(i, j)] for j in range(rank)] for i in range(rank)]
        yield dict(zip(columns.values, heights, strict=True)), matrix


def tight_samples(columns: Columns, optimum: Optimum, *, scalable: bool) -> Iterator[Interpolated]:
    """Yield samples that attain the optimum."""
    for heights, gram in tight_cases(columns, optimum) if 0 < len(optimum.span.pivots) <= MAX_RANK else ():
        # Where the scale is free, one that makes the first pivot 1 spares dimensions.
        scale = 1 / gram[0][0] if scalable and gram[0][0] > 0 else 1
        if factor := _factor([[scale * entry for entry in row] for row in gram]):
            symbols = (optimum.span.basis * rational_matrix(factor).transpose()).tolist()
            vectors = {name: list(map(to_fraction, row)) for name, row in zip(columns.symbols, symbols, strict=True)}
            values = {name: scale * x for name, x in heights.items() if name not in ("1", *columns.program.totals)}
            if _fits([*values.values(), *(x for vector in vectors.values() for x in vector)]):
                yield Interpolated(vectors, values)
