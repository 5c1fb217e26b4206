"""Holds an ensemble to a bound on E V, with a stated chance of a false alarm, in memory that does not grow."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from ratecert.certificates.claims.guarantees import Guarantee
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.monitors.base import (
    RESOLVED,
    TINY,
    TOO_SLACK,
    TRACE_POINTS,
    Finding,
    Monitor,
    Violation,
    lost_in_rounding,
)
from ratecert.solvers.monitors.guarantees import PROMISES, Promise
from ratecert.solvers.monitors.readings import Reading
from ratecert.solvers.monitors.sequential_test import Bet, shared_chance

CHECKPOINTS, SPANS = 200, (1, 4, 16, 64)


@dataclass
class _Test:
    """A test compares V with what V at the step `since` allows. It moves on every `span` readings, or else stays."""

    bet: Bet
    span: int | None
    since: int
    values: Floats


class ExpectationMonitor(Monitor[Reading]):
    """This monitor takes up to `count` readings. Each of its tests has an equal share of the `false_alarm`.

    With no `false_alarm` nothing is left to chance, and every run must keep the bound. With no guarantee it only keeps
    the trace, which has the pairs (k, the mean of V_k over that of V_0).
    With no `spans`, a later reading need only be at most V. An `impatient` monitor stops at the first violation.
    """

    def __init__(
        self,
        start: Reading,
        guarantee: Guarantee | None,
        count: int,
        false_alarm: float | None,
        spans: Collection[int] = SPANS,
        *,
        impatient: bool = False,
    ) -> None:
        self._promise = PROMISES[guarantee.shape](guarantee) if guarantee else None
        self._count, self._taken, self._impatient = count, 0, impatient
        self._unit, self._allowance = max(float(start.high.mean()), TINY), start.allowance
        self._tests = [_Test(Bet(count, chained=False), None, 0, start.high)]
        self._tests += [
            _Test(Bet(-(-count // n), chained=True), n, 0, start.high) for n in sorted(set(spans)) if n < count
        ]
        self._ceiling = [(0, 1.0)]
        self.found = Finding(false_alarm=false_alarm, trace=[(0, 1.0)], ceiling=self._ceiling)

    @property
    def finished(self) -> bool:
        return super().finished or (self._impatient and self.found.violation is not None)

    def _hold(self, test: _Test, promise: Promise, reading: Reading) -> Floats | None:
        found = self.found
        promised = promise.after(test.values, test.since, found.steps)
        if promised is None:
            return None
        carried = promise.carried(found.steps - test.since) * self._allowance
        allowed = np.maximum((np.sqrt(promised) + carried) ** 2, TINY)
        if found.false_alarm is None:
            for run in np.flatnonzero(reading.low > allowed)[:1].tolist():
                values = float(reading.low[run]), float(allowed[run])
                found.violation = found.violation or Violation(found.steps, run + 1, *values, test.since)
            return promised
        test.bet.play(reading.low / allowed)
        found.chance = shared_chance([each.bet for each in self._tests])
        if found.violation is None and found.chance <= found.false_alarm:
            values = float(reading.low.mean()), float(allowed.mean())
            found.violation = Violation(found.steps, None, *values, test.since)
        return promised

    def observe(self, steps: range, reading: Reading) -> None:
        """Take the reading after the last of the steps."""
        found, step = self.found, steps[-1]
        found.steps, self._taken = step, self._taken + 1
        if not np.isfinite(reading).all():
            found.overflow = step
            return
        # A run that has come from far away keeps errors of that size.
        self._allowance, mean = np.maximum(self._allowance, reading.allowance), float(reading.low.mean())
        last = self._taken == self._count
        if shown := last or self._taken % -(-self._count // TRACE_POINTS) == 0:
            found.trace.append((step, mean / self._unit))
        if self._promise is None:
            return
        from_start, *others = self._tests
        if (promised := self._hold(from_start, self._promise, reading)) is not None:
            if shown:
                self._ceiling.append((step, float(promised.mean()) / self._unit))
            if mean > (RESOLVED * float(self._allowance.mean())) ** 2:
                found.slack = step, float(promised.mean()) / mean
        for test in others:
            if last or self._taken % (test.span or 1) == 0:
                self._hold(test, self._promise, reading)
                test.since, test.values = step, reading.high

    def finding(self) -> Finding:
        if self._promise is None or self.found.slack is None:
            return replace(self.found, weaknesses=[lost_in_rounding()])
        (step, slack), large, weaknesses = self.found.slack, np.array([1e150]), []
        remaining = self._promise.after(large, 0, self.found.steps)
        if remaining is None or remaining[0] > large[0] / 2:
            weaknesses.append("the run is too short to show much: the bound has not yet halved V's start")
        if slack > TOO_SLACK:
            weaknesses.append(f"the bound is slack here: at step {step} it is {slack:.2g} times the mean V")
        return replace(self.found, weaknesses=weaknesses)
