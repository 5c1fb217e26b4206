"""Holds runs of ALSET to the descent of V in every step, and to the bound on the mean squared gradient."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ratecert.certificates.axioms.nested.constants import constants_of
from ratecert.certificates.claims.guarantees import Descending
from ratecert.certificates.methods.recurrence import State
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.rounding import relative_error
from ratecert.solvers.monitors.base import RESOLVED, TINY, TOO_SLACK, Finding, Monitor, Violation, lost_in_rounding
from ratecert.solvers.monitors.expectations import CHECKPOINTS
from ratecert.solvers.monitors.sequential_test import Bet, shared_chance
from ratecert.solvers.problems.nested.base import NestedProblem

DESCENT, MEAN = "V' + G", "squared gradient"


class NestedReading(NamedTuple):
    """A reading has each run's F - F_low and its possible error, |y - y*|^2, |grad F|^2, |x|, |y| and steepness."""

    gap: Floats
    blur: Floats
    distance: Floats
    G: Floats
    x: Floats
    y: Floats
    steepness: Floats


def nested_readings(problem: NestedProblem, states: Sequence[State]) -> list[NestedReading]:
    """Measure several states side by side, which spares the device a wait at each."""
    backend = problem.backend
    x, y = (backend.xp.concat([state[name].array for state in states], axis=1) for name in "xy")
    truth = problem.truth(x, y)
    squares = map(backend.squares, (y - truth.response, truth.gradient))
    sizes = (np.sqrt(backend.squares(z)) + problem.reach for z in (x, y))
    parts = np.array(np.broadcast_arrays(truth.gap, truth.blur, *squares, *sizes, truth.steepness))
    return list(map(NestedReading._make, parts.reshape(len(parts), len(states), -1).swapaxes(0, 1)))


@dataclass(frozen=True)
class _Promise:
    gap: float
    distance: float
    floor: float
    # This is what the claim grants V_0, as a share of the runs' own.
    granted: float
    # The root of V + G may move this far by rounding, for each unit of |x|, of |y| and of the steepness.
    per_unit: tuple[float, float, float]

    def V(self, reading: NestedReading) -> Floats:
        return self.gap * np.maximum(reading.gap, 0) + self.distance * reading.distance


def _promise(problem: NestedProblem, guarantee: Descending, first: NestedReading, dimension: int) -> _Promise:
    p, descent, c = guarantee.nesting, guarantee.descent, constants_of(guarantee.nesting)
    a, w, alpha = float(descent.gap), float(descent.distance), float(p["alpha"])
    L_F, L_f, L_y = float(c.L_F), float(c.L_f), float(c.L_y)
    own = a * float(first.gap.mean()) + w * float(first.distance.mean())
    claimed = a * float(p["gap0"]) + w * float(p["dist0"])
    error = relative_error(problem.backend, dimension) * p.samples + 4 * problem.accuracy
    by_x = math.sqrt(a * L_F + L_F**2) + math.sqrt(w) * L_y
    per_x, per_y = by_x * (1 + alpha * L_F), by_x * alpha * L_f + math.sqrt(w) * float(c.l_g / c.mu) + L_f
    per_unit = error * per_x, error * per_y, error * (1 + L_y) * (1 + alpha * by_x)
    return _Promise(a, w, float(descent.floor), min(1, claimed / max(own, TINY)), per_unit)


class DescentMonitor(Monitor[Sequence[NestedReading]]):
    """This monitor tests the descent and the mean at a shared `false_alarm`. Without one, every run must keep both.

    The trace follows the mean of G so far. Without a guarantee nothing is held, and the gap stands for V.
    """

    def __init__(
        self, problem: NestedProblem, guarantee: Descending | None, first: State, K: int, false_alarm: float | None
    ) -> None:
        self._K, self._stride, self._is_held = K, math.ceil(K / CHECKPOINTS), guarantee is not None
        (self._last,) = nested_readings(problem, [first])
        dimension, runs = sum(z.array.shape[0] for z in first.values()), first["x"].array.shape[1]
        self._promise = (
            _promise(problem, guarantee, self._last, dimension) if guarantee else _Promise(1, 0, 0, 1, (0, 0, 0))
        )
        self._start = self._promise.V(self._last) + self._promise.gap * self._last.blur
        self._total, self._allowance = np.zeros(runs), np.zeros(runs)
        self._bets = {DESCENT: Bet(K, chained=True), MEAN: Bet(math.ceil(K / self._stride), chained=False)}
        self._bounds = list[tuple[int, float]]()
        self._values = [(0, float(self._start.mean()), float(self._start.mean()))]
        overflow = None if np.isfinite(self._last).all() else 0
        self.found = Finding(DESCENT, overflow=overflow, false_alarm=false_alarm, descent=self._values)
        # This is the greatest (V' + G)/(V + floor) of the ensemble's means.
        self._tightest = 0.0

    def _hold(self, quantity: str, observed: Floats, promised: Floats, error: Floats) -> None:
        found = self.found
        if not self._is_held or found.violation:
            return
        allowed = np.maximum((np.sqrt(promised) + error) ** 2, TINY)
        if found.false_alarm:
            self._bets[quantity].play(observed / allowed)
            found.chance = shared_chance(self._bets.values())
            if found.chance <= found.false_alarm:
                found.violation = Violation(found.steps, None, float(observed.mean()), float(allowed.mean()))
        elif (broken := np.flatnonzero(observed > allowed)).size:
            found.violation = Violation(found.steps, int(broken[0]) + 1, observed[broken[0]], allowed[broken[0]])
        found.quantity = quantity

    def _observe(self, k: int, reading: NestedReading) -> None:
        promise, last = self._promise, self._last
        self.found.steps, self._last, self._total = k, reading, self._total + last.G
        if not np.isfinite(reading).all():
            self.found.overflow = k
            return
        error = np.dot(promise.per_unit, np.maximum(last[-3:], reading[-3:]))
        self._allowance, V = self._allowance + error, promise.V(reading)
        before = promise.V(last) + promise.floor + promise.gap * (last.blur + reading.blur)
        self._hold(DESCENT, V + last.G, before, error)
        if before.mean() > (RESOLVED * error.mean()) ** 2:
            self._tightest = max(self._tightest, float((V + last.G).mean() / before.mean()))
        if k % self._stride == 0 or k == self._K:
            bound = promise.granted * self._start / k + promise.floor
            self._hold(MEAN, self._total / k, bound, self._allowance / math.sqrt(k))
            self.found.trace.append((k, float(self._total.mean()) / k))
            self._bounds.append((k, float(bound.mean())))
            self._values.append((k, float(V.mean()), float((self._start - self._total).mean()) + k * promise.floor))

    def observe(self, steps: range, reading: Sequence[NestedReading]) -> None:
        for k, each in zip(steps, reading, strict=True):
            if not self.finished:
                self._observe(k, each)

    def finding(self) -> Finding:
        found = replace(self.found, observed=self.found.trace[-1][1] if self.found.trace else None)
        found.ceiling = self._bounds if self._is_held else []
        if not self._is_held or found.violation or found.overflow is not None:
            return found
        (k, mean), (_, bound), found.attained = found.trace[-1], self._bounds[-1], self._tightest
        if not (self._tightest and mean > 1e-300 * bound):
            return replace(found, weaknesses=[lost_in_rounding()])
        loose = f"the bound is slack here: it is {bound / mean:.2g} times the mean squared gradient"
        return replace(found, slack=(k, bound / mean), weaknesses=[loose] if bound / mean > TOO_SLACK else [])
