"""Holds runs of ALSET to the descent of V in every step, and to the bound on the mean squared gradient."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ratecert.certificates.axioms.nested.constants import constants_of
from ratecert.certificates.claims.stationarity import Stationarity
from ratecert.solvers.arrays.backends import Array
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.execution.driver import BATCH_NUMBERS, BATCH_STEPS
from ratecert.solvers.execution.stepping import relative_error
from ratecert.solvers.monitors.contraction import Violation
from ratecert.solvers.monitors.expectations import CHECKPOINTS, TINY
from ratecert.solvers.monitors.sequential_test import Bet
from ratecert.solvers.problems.nested.base import NestedProblem

DESCENT, MEAN = "V' + G", "squared gradient"


class Reading(NamedTuple):
    """For each run: F - F_low and its possible error, |y - y*|^2, |grad F|^2, |x|, |y| and the steepness."""

    gap: Floats
    blur: Floats
    distance: Floats
    G: Floats
    x: Floats
    y: Floats
    steepness: Floats


def readings(problem: NestedProblem, states: list[tuple[Array, Array]]) -> Iterator[Reading]:
    """Several states are measured side by side, which spares the device a wait at each."""
    backend = problem.backend
    x, y = (backend.xp.concat(list(part), axis=1) for part in zip(*states, strict=True))
    truth = problem.truth(x, y)
    squares = map(backend.squares, (y - truth.response, truth.gradient))
    sizes = (np.sqrt(backend.squares(z)) + problem.reach for z in (x, y))
    parts = np.array(np.broadcast_arrays(truth.gap, truth.blur, *squares, *sizes, truth.steepness))
    return map(Reading._make, parts.reshape(len(parts), len(states), -1).swapaxes(0, 1))


@dataclass(frozen=True)
class _Promise:
    gap: float
    distance: float
    floor: float
    # What the claim grants V_0, as a share of the runs' own.
    granted: float
    # How far the root of V + G may move by rounding, for each unit of |x|, of |y| and of the steepness.
    per_unit: tuple[float, float, float]

    def V(self, reading: Reading) -> Floats:
        return self.gap * np.maximum(reading.gap, 0) + self.distance * reading.distance


def _promise(problem: NestedProblem, claim: Stationarity, first: Reading, dimension: int) -> _Promise:
    p, descent, c = claim.nesting, claim.descent(), constants_of(claim.nesting)
    a, w, alpha = float(descent.gap), float(descent.distance), float(p["alpha"])
    L_F, L_f, L_y = float(c.L_F), float(c.L_f), float(c.L_y)
    own = a * float(first.gap.mean()) + w * float(first.distance.mean())
    claimed = a * float(p["gap0"]) + w * float(p["dist0"])
    error = relative_error(problem.backend, dimension) * p.samples + 4 * problem.accuracy
    by_x = math.sqrt(a * L_F + L_F**2) + math.sqrt(w) * L_y
    per_x, per_y = by_x * (1 + alpha * L_F), by_x * alpha * L_f + math.sqrt(w) * float(c.l_g / c.mu) + L_f
    per_unit = error * per_x, error * per_y, error * (1 + L_y) * (1 + alpha * by_x)
    return _Promise(a, w, float(descent.floor), min(1, claimed / max(own, TINY)), per_unit)


class Judge:
    """The two tests share the `false_alarm`. Without one, every run must keep both.

    At each checkpoint, `means` has (k, the mean of G so far, its bound), and `values` has (k, the mean V, its bound).
    Without a claim nothing is held, and the gap stands for V.
    """

    def __init__(
        self, problem: NestedProblem, claim: Stationarity | None, x: Array, y: Array, K: int, false_alarm: float | None
    ) -> None:
        self._problem, self._K, self.false_alarm, self._stride = problem, K, false_alarm, math.ceil(K / CHECKPOINTS)
        (self._last,) = readings(problem, [(x, y)])
        self._is_held = claim is not None
        self._promise = (
            _promise(problem, claim, self._last, x.shape[0] + y.shape[0]) if claim else _Promise(1, 0, 0, 1, (0, 0, 0))
        )
        self._start = self._promise.V(self._last) + self._promise.gap * self._last.blur
        self._total, self._allowance = np.zeros(x.shape[1]), np.zeros(x.shape[1])
        self._bets = {DESCENT: Bet(K, chained=True), MEAN: Bet(math.ceil(K / self._stride), chained=False)}
        self.steps, self.means = 0, list[tuple[int, float, float]]()
        self.values = [(0, float(self._start.mean()), float(self._start.mean()))]
        self.violation: Violation | None = None
        self.quantity, self.overflow = DESCENT, None if np.isfinite(self._last).all() else 0
        # The greatest (V' + G)/(V + floor) of the ensemble's means.
        self.tightest = 0.0

    @property
    def chance(self) -> float:
        return min(1.0, len(self._bets) * min(bet.chance for bet in self._bets.values()))

    def _hold(self, quantity: str, observed: Floats, promised: Floats, error: Floats) -> None:
        if not self._is_held or self.violation:
            return
        allowed = np.maximum((np.sqrt(promised) + error) ** 2, TINY)
        if self.false_alarm:
            self._bets[quantity].play(observed / allowed)
            if self.chance <= self.false_alarm:
                self.violation = Violation(self.steps, None, float(observed.mean()), float(allowed.mean()))
        elif (broken := np.flatnonzero(observed > allowed)).size:
            self.violation = Violation(self.steps, int(broken[0]) + 1, observed[broken[0]], allowed[broken[0]])
        self.quantity = quantity

    def _observe(self, reading: Reading) -> None:
        promise, last, k = self._promise, self._last, self.steps + 1
        self.steps, self._last, self._total = k, reading, self._total + last.G
        if not np.isfinite(reading).all():
            self.overflow = k
            return
        error = np.dot(promise.per_unit, np.maximum(last[-3:], reading[-3:]))
        self._allowance, V = self._allowance + error, promise.V(reading)
        before = promise.V(last) + promise.floor + promise.gap * (last.blur + reading.blur)
        self._hold(DESCENT, V + last.G, before, error)
        if before.mean() > (1e4 * error.mean()) ** 2:
            self.tightest = max(self.tightest, float((V + last.G).mean() / before.mean()))
        if k % self._stride == 0 or k == self._K:
            bound = promise.granted * self._start / k + promise.floor
            self._hold(MEAN, self._total / k, bound, self._allowance / math.sqrt(k))
            self.means.append((k, float(self._total.mean()) / k, float(bound.mean())))
            self.values.append((k, float(V.mean()), float((self._start - self._total).mean()) + k * promise.floor))

    def follow(
        self, step: Callable[[Array, Array], tuple[Array, Array]], state: tuple[Array, Array], progress: Progress
    ) -> tuple[Array, Array]:
        """The last state. An overflow ends the run."""
        width = state[0].shape[1] * max(state[0].shape[0] + state[1].shape[0], *(self._problem.counts or (1,)))
        batch = max(1, min(BATCH_STEPS, BATCH_NUMBERS // 4 // width))
        while self.steps < self._K and self.overflow is None:
            states = []
            for k in range(self.steps, min(self.steps + batch, self._K)):
                progress("running", k, self._K)
                states.append(state := step(*state))
            for reading in readings(self._problem, states):
                if self.overflow is None:
                    self._observe(reading)
        return state
