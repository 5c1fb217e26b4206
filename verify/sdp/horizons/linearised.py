"""Solves a horizon's program with the steps as further unknowns, in which its remainder is made linear."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ratecert.solvers.arrays.floats import Floats
from ratecert.verify.sdp.horizons.columns import Columns
from ratecert.verify.sdp.horizons.newton import Iterate, Newton
from ratecert.verify.sdp.horizons.program import Program

STEPS = 40
# The linearised program is solved until its duality gap is this share of what it has gained.
ROUGHLY = 0.03


class Linearised:
    """The slopes of the remainder and of the values are taken at the last weights, by finite differences."""

    def __init__(self, columns: Columns, history: Sequence[Iterate], nudged: Sequence[Program], nudge: float) -> None:
        """`nudged` has for each coordinate the program of the active columns, after that coordinate has grown."""
        self._columns, self._history, last = columns, history, history[-1]
        names = [columns.program.columns[index].name for index in last.active]
        weights, symbols = dict(zip(names, last.y, strict=True)), last.frame.symbols(np.eye(len(last.spectrum)))
        self._cost = float(columns.costs[last.active] @ last.y)
        matrix, values = columns.remainder(columns.program, weights, symbols)
        changed = (columns.remainder(program, weights, symbols) for program in nudged)
        self._slopes = [((other - matrix) / nudge, (totals - values) / nudge) for other, totals in changed]

    def _start(self, reach: Floats) -> tuple[Columns, Iterate]:
        """Return the program, and a point inside it: an earlier iterate, at which no coordinate has moved."""
        last, slopes = self._history[-1], self._slopes
        pulls = np.array([np.diag(matrix) @ last.spectrum + values @ last.values for matrix, values in slopes])
        wanted = float(np.abs(pulls) @ reach) + 30 * last.gap
        index = max((i for i, at in enumerate(self._history) if at.gap > wanted), default=0)
        at, since = self._history[index], np.eye(len(last.spectrum))
        for later in self._history[index + 1 :]:
            since = since @ later.change if later.change is not None else since
        # A coordinate has a column for each way, and their weights add up to 1.
        back = np.linalg.inv(since)
        signed = [
            (x * back.T @ matrix @ back, x * values)
            for (matrix, values), r in zip(slopes, reach, strict=True)
            for x in (r, -r)
        ]
        columns, frame = self._columns.with_pairs(at.frame, signed)
        pulls = np.array([np.diag(matrix) @ at.spectrum + values @ at.values for matrix, values in signed])
        prices = np.abs(pulls[::2]) + 2 * at.mean_gap
        added = np.arange(len(self._columns.costs), len(columns.costs))
        return columns, replace(
            at,
            frame=frame,
            values=np.append(at.values, -prices),
            active=np.append(at.active, added),
            y=np.append(at.y, np.full(len(added), 0.5)),
            z=np.append(at.z, prices.repeat(2) - pulls),
            leash=np.append(at.leash, np.zeros(len(added))),
        )

    def move(self, reach: Floats) -> tuple[Floats, float]:
        """Return the best move within the reach, and the share of the cost that it would save."""
        best, least, finest = 0 * reach, self._cost, self._history[-1].gap
        with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError, ValueError):
            columns, at = self._start(reach)
            for _ in range(STEPS):
                newton = Newton(columns, at)
                if at.gap < max(ROUGHLY * (self._cost - newton.cost), finest):
                    shares = at.y[len(at.y) - 2 * len(reach) :]
                    best, least = reach * (shares[::2] - shares[1::2]), newton.cost
                    break
                at = newton.step()
        return best, 1 - least / self._cost
