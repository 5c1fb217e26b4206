"""Takes the end of the central path to as many digits as it needs for the optimum to be read off as fractions.

Iterates far apart show which weights and which directions of the worst case stay, and which vanish. What stays obeys
equations alone: the remainder is 0 along the worst case, the values cancel, and each column with a weight has no slack.
Newton's method solves these, with its steps in doubles and its residuals in high precision.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import ParamSpec, TypeVar

import numpy as np
from flint import arb, arb_mat, ctx

from ratecert.solvers.arrays.exact import midpoint, to_floats
from ratecert.solvers.arrays.floats import Floats, Indices
from ratecert.verify.sdp.horizons.columns import PRECISION, Columns, balls
from ratecert.verify.sdp.horizons.newton import Iterate
from ratecert.verify.sdp.horizons.path import Ending, Findings, ending
from ratecert.verify.sdp.recognition import Span, Spans

# A step gains about 11 digits, so these tell fractions with about 90 digits in the denominator.
STEPS = 18
# A direction is taken to stay if it shrinks by less than this power of the factor by which the duality gap does.
STAYING = 0.3
# Singular values below the first of these are taken for 0, and if need be only those below the second.
FIRST_SINGULAR, LEAST_SINGULAR = 1e-4, 1e-11
# Below this residual the point no longer moves in doubles, so one linearisation serves all further steps.
SETTLED = 1e-13
# Newton's method takes minutes on a larger system, as where noise gives the worst case a dimension for each step.
MOST_ENTRIES = 10**7
# Newton's method may break down on a face that was misread.
BREAKDOWNS = (ValueError, ArithmeticError)
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Optimum:
    """An optimum has weights `y` on its `support`, and a worst case whose `symbols` lie in the exact `span`.

    The `taut` columns have no slack there, though some have no weight either. `late` is the iterate that it came from.
    """

    span: Span
    support: list[int]
    y: list[Fraction]
    taut: list[int]
    symbols: list[list[Fraction]]
    values: list[Fraction]
    late: Iterate


def _precisely(work: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    def precise(*arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        with ctx.workprec(PRECISION), np.errstate(all="ignore"):
            return work(*arguments, **named)

    return precise


class _Residuals:
    """Residuals evaluate the chosen columns in high precision."""

    def __init__(self, columns: Columns, support: Indices) -> None:
        program, chosen = columns.program, [columns.program.columns[j] for j in support]
        place, row = ({name: i for i, name in enumerate(names)} for names in (program.vectors, columns.values))
        self._vectors = columns.exact_vectors
        products = [
            (j, place[a], place[b], x) for j, c in enumerate(chosen) for (_, a, b), x in c.form.products.items()
        ]
        values = [(j, row[name], x) for j, c in enumerate(chosen) for name, x in c.form.values.items()]
        self._products = [(j, a, b, self._ball(x)) for j, a, b, x in products]
        self._values = [(j, index, self._ball(x)) for j, index, x in values]
        self._costs = [self._ball(column.cost) for column in chosen]
        self._totals = [self._ball(program.totals.get(name, Fraction(0))) for name in columns.values]

    @staticmethod
    def _ball(value: Fraction) -> arb:
        return arb(value.numerator) / value.denominator

    def at(self, worst: arb_mat, y: list[arb], values: list[arb]) -> tuple[arb_mat, list[arb], list[arb]]:
        """Return the remainder times the worst case, the values that are left over, and the slacks."""
        named = self._vectors * worst
        gram, size = (named * named.transpose()).tolist(), named.nrows()
        slacks, left, half = list(self._costs), list(self._totals), arb_mat(size, size)
        for j, a, b, weight in self._products:
            slacks[j] -= weight * gram[a][b]
            half[a, b] += weight * y[j]
        for j, index, weight in self._values:
            slacks[j] -= weight * values[index]
            left[index] -= weight * y[j]
        return (((half + half.transpose()) * named).transpose() * self._vectors).transpose() / 2, left, slacks


def _inverse(matrix: Floats, least: float) -> tuple[Floats, Floats]:
    """Return an orthonormal Q and a matrix P with the pseudo-inverse P Q', less the singular values below `least`."""
    left, singular, right = np.linalg.svd(matrix, full_matrices=False)
    kept = singular > least
    return left[:, kept], right[kept].T / singular[kept]


class Polish:
    """A polish has a basis of the symbols that starts with the worst case. The remainder is 1 on the rest of it."""

    @_precisely
    def __init__(self, columns: Columns, ends: Ending) -> None:
        middle, early, late, from_middle, from_early = ends
        self._columns, self._unit = columns, abs(float(columns.costs[late.active] @ late.y))
        kept = np.linalg.svd(from_early, compute_uv=False)
        self.rank = int(np.count_nonzero(kept**2 > (late.mean_gap / early.mean_gap) ** STAYING))
        # Midway along the path all directions are of one scale, so there the rest can be at right angles to the worst.
        turn, lengths, _ = np.linalg.svd(from_middle)
        self._frame, turn = middle.frame, np.sqrt(middle.spectrum)[:, None] * turn
        self.worst, self._rest = self._frame.symbols(turn[:, : self.rank] * lengths[: self.rank]), turn[:, self.rank :]
        stays, taut = columns.free[late.active], np.ones(len(late.active), bool)
        for at in middle, early:
            shrinking = (late.mean_gap / at.mean_gap) ** STAYING
            stays, taut = stays | (late.y > shrinking * at.y), taut & (late.z < shrinking * at.z)
        self.taut = late.active[stays | taut]
        self.support, self.y, self._sizes = late.active[stays], list(map(arb, late.y[stays])), np.abs(late.y[stays])
        # An equation binds the worst case even if its weight is 0, so its size comes from its own terms.
        norms = columns.squares(middle.frame, self.support).norms * middle.spectrum.mean()
        bound = columns.free[self.support] & (norms > 0)
        self._sizes[bound] = np.maximum(self._sizes[bound], self._unit / norms[bound])
        self.values, self._residuals = list(map(arb, late.values)), _Residuals(columns, self.support)
        self._late, self._least, self._is_stalled, self.error = late, FIRST_SINGULAR, False, np.inf

    def _linearise(self, least: float) -> None:
        """Prepare the steps from here. The optimum is seldom one point, so singular values below `least` go."""
        columns, shares = self._columns, self._sizes / self._unit
        rest, worst = self._frame.vectors @ self._rest, columns.named(self.worst)
        if rest.size:
            y = np.array(list(map(float, self.y))) / self._unit
            white = np.linalg.inv(np.linalg.cholesky(columns.combined(rest, self.support, y))).T
            self._rest, rest = self._rest @ white, rest @ white
        self._anchor = self.worst
        along, across = (shares[:, None] * columns.between(self.support, half, worst) for half in (worst, rest))
        equations = (columns.equations[:, self.support] * shares).T
        self._value_sizes = 1 / np.where(equations.any(axis=0), np.abs(equations).max(axis=0), 1)
        self._across, self._fixed = across, _inverse(np.hstack([along, equations * self._value_sizes]), least)
        self._loose = _inverse(across - self._fixed[0] @ (self._fixed[0].T @ across), least)

    def _step(self) -> float:
        """Take the shortest step that clears the residuals, and return the size that they had."""
        pull, left, slacks = self._residuals.at(self.worst, self.y, self.values)
        along = to_floats(self._anchor.transpose() * pull).ravel() / self._unit
        across = (self._rest.T @ self._frame.pulled(pull)).ravel() / self._unit
        first = np.append(-along, np.array(list(map(float, left))) * self._value_sizes / self._unit)
        slack = np.array(list(map(float, slacks))) * self._sizes / self._unit
        (fixed, fixed_inverse), (loose, loose_inverse) = self._fixed, self._loose
        change = fixed @ (fixed_inverse.T @ first)
        turn = -across - change @ self._across
        change += loose @ (loose_inverse.T @ (loose_inverse @ (loose.T @ (self._across @ turn - slack / 2))))
        turn = -across - change @ self._across
        stretch, lift = np.split(fixed_inverse @ (fixed.T @ (slack - 2 * self._across @ turn)), [len(along)])
        stretch, turn = stretch.reshape(self.rank, self.rank) / 2, turn.reshape(self._rest.shape[1], self.rank)
        self.worst = (self.worst + self._anchor * balls(stretch) + self._frame.symbols(self._rest @ turn)).mid()
        self.y = [(old + new).mid() for old, new in zip(self.y, (change * self._sizes).tolist(), strict=True)]
        lift = lift * self._value_sizes
        self.values = [(old + new).mid() for old, new in zip(self.values, lift.tolist(), strict=True)]
        return float(np.abs(np.concatenate([first, across, slack])).max())

    @_precisely
    def advance(self) -> bool:
        """Take a step, unless the last ones have stalled for good."""
        if self._least < LEAST_SINGULAR:
            return False
        if self._is_stalled or self.error > SETTLED:
            self._linearise(self._least)
        before, self.error = self.error, self._step()
        # A residual that stays lies along a small singular value that was taken for 0.
        self._is_stalled = not self.error < before / 30
        self._least /= 100 if self._is_stalled else 1
        return True

    def settle(self) -> bool:
        """Go on until the point no longer moves in doubles, and say whether it got there."""
        while not self.error <= SETTLED and self.advance():
            pass
        return self.error <= SETTLED

    def optima(self, sizes: Floats) -> Iterator[Optimum]:
        """Yield the optimum whenever its worst case seems to span a rational subspace. The symbols have these sizes."""
        spans, tried = _precisely(Spans)(self.worst, self.rank, sizes), list[Span]()
        for _ in range(STEPS):
            if not self.advance():
                return
            if (span := _precisely(spans.recognised)(self.worst)) in tried:
                return
            if span:
                tried.append(span)
                symbols = [list(map(midpoint, row)) for row in self.worst.tolist()]
                y, values = (list(map(midpoint, balls)) for balls in (self.y, self.values))
                yield Optimum(span, self.support.tolist(), y, self.taut.tolist(), symbols, values, self._late)


def polished(columns: Columns, found: Findings) -> Polish | None:
    with suppress(*BREAKDOWNS):
        if columns.symbols and found.proofs and (ends := ending(columns, found)):
            polish = Polish(columns, ends)
            return polish if len(polish.support) * len(columns.symbols) * polish.rank <= MOST_ENTRIES else None
    return None
