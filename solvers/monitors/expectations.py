"""Holds an ensemble to a bound on E V, with a stated chance of a false alarm, in memory that does not grow."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.monitors.contraction import RESOLVED, TRACE_POINTS, Violation
from ratecert.solvers.monitors.guarantees import Promise
from ratecert.solvers.monitors.readings import Reading
from ratecert.solvers.monitors.sequential_test import Bet

CHECKPOINTS, SPANS = 200, (1, 4, 16, 64)
TINY = np.finfo(float).tiny


@dataclass
class _Test:
    """It compares V with what V at the step `since` allows. Every `span` readings it moves on; with none, it stays."""

    bet: Bet
    span: int | None
    since: int
    values: Floats


class Expectations:
    """Takes up to `count` readings. Each test has an equal share of the `false_alarm`.

    With no `false_alarm` nothing is left to chance, and every run must keep the bound. With no promise it only keeps
    `trace`, the pairs (k, the mean of V_k over that of V_0); `ceiling` holds the same of the bound.
    With no `spans`, a later reading need only be at most V.
    """

    def __init__(
        self,
        start: Reading,
        promise: Promise | None,
        count: int,
        false_alarm: float | None,
        spans: Collection[int] = SPANS,
    ) -> None:
        self._promise, self._count, self._taken, self.false_alarm = promise, count, 0, false_alarm
        self._unit, self._allowance = max(float(start.high.mean()), TINY), start.allowance
        self._tests = [_Test(Bet(count, chained=False), None, 0, start.high)]
        self._tests += [
            _Test(Bet(-(-count // n), chained=True), n, 0, start.high) for n in sorted(set(spans)) if n < count
        ]
        self.steps, self.trace, self.ceiling = 0, [(0, 1.0)], [(0, 1.0)]
        self.violation: Violation | None = None
        self.overflow: int | None = None
        # The last step at which V stood clear of rounding, and the bound over V there.
        self.slack: tuple[int, float] | None = None

    @property
    def chance(self) -> float:
        return min(1.0, len(self._tests) * min(test.bet.chance for test in self._tests))

    @property
    def remaining(self) -> float:
        """The share of a large V_0 that the bound still allows."""
        large = np.array([1e150])
        promised = self._promise.after(large, 0, self.steps) if self._promise else None
        return 1.0 if promised is None else float(promised[0] / large[0])

    def _hold(self, test: _Test, promise: Promise, reading: Reading) -> Floats | None:
        promised = promise.after(test.values, test.since, self.steps)
        if promised is None:
            return None
        allowed = np.maximum(
            (np.sqrt(promised) + promise.carried(self.steps - test.since) * self._allowance) ** 2, TINY
        )
        if self.false_alarm is None:
            for run in np.flatnonzero(reading.low > allowed)[:1].tolist():
                values = float(reading.low[run]), float(allowed[run])
                self.violation = self.violation or Violation(self.steps, run + 1, *values, test.since)
            return promised
        test.bet.play(reading.low / allowed)
        if self.violation is None and self.chance <= self.false_alarm:
            self.violation = Violation(self.steps, None, float(reading.low.mean()), float(allowed.mean()), test.since)
        return promised

    def observe(self, step: int, reading: Reading) -> None:
        self.steps, self._taken = step, self._taken + 1
        if not np.isfinite(reading).all():
            self.overflow = step
            return
        # A run that has come from far away keeps errors of that size.
        self._allowance, mean = np.maximum(self._allowance, reading.allowance), float(reading.low.mean())
        last = self._taken == self._count
        shown = last or self._taken % -(-self._count // TRACE_POINTS) == 0
        self.trace += [(step, mean / self._unit)] * shown
        if self._promise is None:
            return
        from_start, *others = self._tests
        if (promised := self._hold(from_start, self._promise, reading)) is not None:
            self.ceiling += [(step, float(promised.mean()) / self._unit)] * shown
            if mean > (RESOLVED * float(self._allowance.mean())) ** 2:
                self.slack = step, float(promised.mean()) / mean
        for test in others:
            if last or self._taken % (test.span or 1) == 0:
                self._hold(test, self._promise, reading)
                test.since, test.values = step, reading.high
