"""Moves a worst case from the edge of the class to its inside, by adding a trace of some quadratics.

At the optimum most inequalities may be taut, and then any rounding breaks some. A quadratic whose curvature is not at
an end of its range leaves slack in all of them. It gets a dimension of its own, so that the slacks add up.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import inf

import numpy as np
from flint import arb, arb_mat, ctx

from ratecert.certificates.axioms.classes.parts import Part
from ratecert.certificates.axioms.classes.unknown_sum import UnknownSum
from ratecert.solvers.arrays.exact import to_fmpq
from ratecert.solvers.arrays.floats import Floats
from ratecert.verify.sdp.horizons.columns import PRECISION, Columns
from ratecert.verify.sdp.horizons.program import BOUND, FLOOR, ITERATE, RADIUS

# A slack must be this share of its terms to survive rounding. The quadratics may take this share of the start.
ROOM, MOST = 2e-13, 0.01


def _curvature(part: Part, unit: Fraction, share: float) -> arb:
    lo = max(part.lo, Fraction(0))
    return arb(0 if part.indicator else float(lo + (part.hi - lo if lo < part.hi < inf else unit) * share))


def _quadratic(member: UnknownSum, curvatures: Sequence[arb]) -> tuple[dict[str, arb], dict[str, float]]:
    """Return the symbols and the values of a run from the offset 1, where the terms have these curvatures."""
    symbols, values = {"x offset": arb(1)}, {}
    calls = [(s, a) for own, a in zip(member.samples, curvatures, strict=True) for s in own if s.label.isdigit()]
    for sample, a in sorted(calls, key=lambda call: int(call[0].label)):
        shares = dict(sample.point.substitute(member.definitions).coefficients) if sample.point.coefficients else {}
        # The point of a prox holds its own gradient.
        own = to_fmpq(shares.pop(gradient := f"g{sample.label}", Fraction(0)))
        point = sum((symbols[name] * to_fmpq(x) for name, x in shares.items() if name in symbols), arb(0)) / (
            1 - a * own
        )
        symbols[gradient], values[f"D{sample.label}"] = (a * point).mid(), float(a * point**2 / 2)
    return symbols, values


def mixed(
    columns: Columns, symbols: arb_mat, values: Floats, member: UnknownSum, unit: Fraction
) -> tuple[arb_mat, Floats] | None:
    """Return symbols and values near these that leave room in every inequality. `unit` is a typical curvature."""
    count, names = len(columns.symbols), [column.name for column in columns.program.columns]
    with ctx.workprec(PRECISION):
        shares = 4 / count**2, 1 / count, count**-0.5, 0.6, 1 - 1 / count
        runs = [_quadratic(member, [_curvature(part, unit, min(x, 0.9)) for part in member.parts]) for x in shares]
        inner = arb_mat([[run[0].get(name, arb(0)) for run in runs] for name in columns.symbols])
    heights = np.array([sum(run[1].get(name, 0) for run in runs) for name in columns.values])
    one, vectors = np.array([name == "1" for name in columns.values]), columns.named(inner)
    # The quadratics start within half the size.
    start = names.index(BOUND) if BOUND in names else None
    scale = 1.0 if start is None else columns.costs[start] / columns.slacks(vectors, heights)[1][start] / 2
    room = columns.all_slacks(vectors * scale**0.5, np.where(one, 1, heights * scale))[0]
    slack, size = columns.all_slacks(columns.named(symbols), np.where(one, 1, values))
    is_short = slack < ROOM * size
    is_short[: len(names)] &= ~columns.free & [not name.startswith((FLOOR, ITERATE, RADIUS)) for name in names]
    if not (room[is_short] > 0).all():
        return None
    if (share := float(((ROOM * size - slack)[is_short] / room[is_short]).max(initial=0))) > MOST:
        return None
    with ctx.workprec(PRECISION):
        parts = (symbols * arb(1 - share).sqrt()).tolist(), (inner * arb(share * scale).sqrt()).tolist()
    return arb_mat([left + right for left, right in zip(*parts, strict=True)]), (
        1 - share
    ) * values + share * scale * heights
