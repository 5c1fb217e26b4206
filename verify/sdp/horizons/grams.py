"""Turns the worst case of a posed question into exact inner products and values, which meet its equations."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations_with_replacement
from math import floor, log10

import numpy as np
from flint import arb_mat, ctx, fmpq_mat

from ratecert.certificates.core.forms import Form
from ratecert.certificates.format.rationals import rounded
from ratecert.certificates.witnesses.grams import Grams
from ratecert.solvers.arrays.exact import midpoint, to_fmpq, to_fraction
from ratecert.solvers.arrays.floats import Floats
from ratecert.verify.sdp.horizons.columns import PRECISION, Columns
from ratecert.verify.sdp.horizons.newton import Iterate
from ratecert.verify.sdp.horizons.optimum import Optimum
from ratecert.verify.sdp.horizons.tight import tight_cases

DIGITS = 14
# An unknown is a value's name, or a pair of symbols in their alphabetical order.
Unknown = str | tuple[str, str]


def _grams(columns: Columns, numbers: Mapping[Unknown, Fraction]) -> Grams:
    blocks = [columns.symbols[block] for block in columns.blocks]
    return Grams(
        [{a: [numbers[min(a, b), max(a, b)] for b in names[: i + 1]] for i, a in enumerate(names)} for names in blocks],
        {name: numbers[name] for name in columns.values if name not in columns.program.totals},
    )


def tight_grams(columns: Columns, optimum: Optimum) -> Iterator[Grams]:
    for values, gram in tight_cases(columns, optimum):
        basis = optimum.span.basis
        whole = basis * fmpq_mat(len(gram), len(gram), [to_fmpq(x) for row in gram for x in row]) * basis.transpose()
        pairs = combinations_with_replacement(sorted(zip(columns.symbols, range(len(columns.symbols)), strict=True)), 2)
        numbers: dict[Unknown, Fraction] = {(a, b): to_fraction(whole[i, j]) for (a, i), (b, j) in pairs}
        numbers.update(values.items())
        yield _grams(columns, numbers)


def _corrected(columns: Columns, at: Iterate) -> tuple[Floats, Floats]:
    """Return a Gram matrix near 1 in the iterate's own coordinates, and values, that meet the equations in doubles."""
    free, lengths = np.flatnonzero(columns.free), np.sqrt(at.spectrum)
    if not len(free):
        return np.eye(len(lengths)), at.values
    vectors = at.vectors
    slack, size = columns.slacks(vectors, at.values)
    # A value may move as far as the tightest inequality that holds it allows.
    shares = np.abs(columns.equations[:, ~columns.free]) / slack[~columns.free]
    reach = 1 / np.maximum(shares.max(axis=1), np.abs(columns.equations / size.clip(1e-300)).max(axis=1))
    squares = columns.squares(replace(at.frame, vectors=vectors), free)
    rows = reach[:, None] * columns.equations[:, free]
    scale = 1 / np.hypot(squares.norms, np.linalg.norm(rows, axis=0)).clip(1e-300)
    system = squares.overlaps(scale) + (rows * scale).T @ (rows * scale) + 1e-14 * np.eye(len(free))
    y = scale * np.linalg.solve(system, slack[free] * scale)
    return np.eye(len(lengths)) + squares.combined(y), at.values + reach * (rows @ y)


def _settle(
    equations: Sequence[tuple[Form, Fraction]], numbers: dict[Unknown, Fraction], heft: Mapping[Unknown, float]
) -> None:
    """Meet each equation exactly by moving one unknown, of those that it feels well the one in the fewest others."""
    rows = [
        ({**form.values, **{(a, b): x for (_, a, b), x in form.products.items()}}, total) for form, total in equations
    ]
    uses = Counter(unknown for row, _ in rows for unknown in row)
    solved: list[tuple[Unknown, dict[Unknown, Fraction], Fraction]] = []
    for given, total in rows:
        row: dict[Unknown, Fraction] = dict(given)
        for pivot, other, other_total in solved:
            if share := row.get(pivot):
                row = {name: x for name in row | other if (x := row.get(name, 0) - share * other.get(name, 0))}
                total -= share * other_total
        felt = {unknown: abs(float(x)) * heft[unknown] for unknown, x in row.items()}
        if felt:
            pivot = min((u for u in felt if felt[u] >= max(felt.values()) / 1000), key=uses.__getitem__)
            solved.append((pivot, {name: x / row[pivot] for name, x in row.items()}, total / row[pivot]))
    for pivot, row, total in reversed(solved):
        numbers[pivot] += total - sum(x * numbers[name] for name, x in row.items())


def rounded_grams(columns: Columns, at: Iterate) -> Grams:
    """Round a worst case that lies inside all inequalities, with enough digits for its shortest direction."""
    gram, values = _corrected(columns, at)
    numbers: dict[Unknown, Fraction] = {
        name: rounded(Fraction(x), DIGITS + 1) for name, x in zip(columns.values, values, strict=True)
    }
    heft: dict[Unknown, float] = {name: abs(float(x)) for name, x in numbers.items()}
    symbols = at.symbols
    with ctx.workprec(PRECISION):
        whole = symbols * arb_mat(gram.tolist()) * symbols.transpose()
        inverse = symbols.solve(arb_mat(np.eye(len(gram)).tolist()), algorithm="approx")
    # A symbol's slack is how far it is from the span of the others.
    slack = [1 / max(abs(float(inverse[j, i])) for j in range(len(gram))) for i in range(len(gram))]
    for block in columns.blocks:
        named = sorted(zip(columns.symbols[block], range(block.start, block.stop), strict=False))
        for (a, i), (b, j) in combinations_with_replacement(named, 2):
            heft[a, b] = slack[i] * slack[j]
            unit = Fraction(10) ** (floor(log10(heft[a, b])) - DIGITS)
            numbers[a, b] = round(midpoint(whole[i, j]) / unit) * unit
    program = columns.program
    _settle([(c.form.substitute(program.vectors), c.cost) for c in program.columns if c.free], numbers, heft)
    return _grams(columns, numbers)
