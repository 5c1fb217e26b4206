"""Holds every step of every run to the certified contraction, in memory that does not grow with the steps."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from ratecert.certificates.format.rationals import UP, decimal_text
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.monitors.base import (
    RESOLVED,
    TINY,
    TOO_SLACK,
    TRACE_POINTS,
    Finding,
    Monitor,
    Read,
    Violation,
    lost_in_rounding,
)
from ratecert.solvers.monitors.guarantees import log_rate
from ratecert.solvers.monitors.readings import Reading

# For a ratio of two readings to mean something, the enclosure of V must be within this factor.
SHARP = 1.001


class _Contracting(Monitor[Read]):
    """This monitor requires sqrt(V_k) <= sqrt(rate V_(k-1)) + allowance, and what follows across several steps.

    Without a rate it only keeps the trace: at most about a thousand pairs (k, the largest V_k/V_0 among the runs).
    """

    def __init__(self, start: Reading, rate: Fraction | None, iterations: int) -> None:
        self._rate, self._log_rate = rate, 0.0 if rate is None else log_rate(rate)
        self._initial, self._iterations = np.maximum(start.high, TINY), iterations
        self.factor, self.stride = math.exp(self._log_rate / 2), math.ceil(iterations / TRACE_POINTS)
        self.found = Finding(trace=[(0, 1.0)])
        # This is the last step at which V stood clear of rounding, with V there over V_0.
        self._resolved: tuple[int, float] | None = None

    def finding(self) -> Finding:
        found, weaknesses = self.found, []
        if self._rate is None:
            return found
        gap = 1 - self._rate
        if found.steps * self._log_rate > -math.log(2):
            needed = decimal_text(Fraction(math.log(2)) / gap, UP, 2)
            weaknesses.append(f"the run is too short to show much: the bound takes about {needed} steps to halve")
        if self._resolved is None:
            return replace(found, weaknesses=[*weaknesses, lost_in_rounding()])
        if found.slowest_step is not None and 1 - found.slowest_step > TOO_SLACK * gap:
            times = decimal_text(Fraction(1 - found.slowest_step) / gap, digits=2)
            weaknesses.append(f"the bound is slack here: even the slowest step gains {times} times the certified gap")
        step, observed = self._resolved
        slack = math.exp(step * self._log_rate) / observed if observed else math.inf
        return replace(found, slack=(step, slack), weaknesses=weaknesses)


class ContractionMonitor(_Contracting[Reading]):
    def __init__(self, start: Reading, rate: Fraction | None, iterations: int) -> None:
        super().__init__(start, rate, iterations)
        self._previous, self._ceiling, self._allowance = start, np.sqrt(start.high), start.allowance

    def observe(self, steps: range, reading: Reading) -> None:
        """Take a reading of the shape (steps, runs), and drop all from an overflow on."""
        finite = np.isfinite(reading).all(axis=(0, 2))
        if not finite.all():
            count = int(finite.argmin())
            self.found.overflow, steps = steps[count], steps[:count]
            reading = Reading(*(part[:count] for part in reading))
        if not steps:
            return
        # A run that has come from far away keeps errors of that size.
        allowance = np.maximum(np.maximum.accumulate(reading.allowance), self._allowance)
        if self._rate is not None and self.found.violation is None:
            self._hold(reading, allowance, self.factor)
        self._record(steps, reading, allowance)
        self._previous = Reading(*(part[-1] for part in reading))
        self.found.steps, self._allowance = steps[-1], allowance[-1]

    def _hold(self, reading: Reading, allowance: Floats, factor: float) -> None:
        # ceiling_k = min(sqrt(high_k), factor ceiling_(k-1) + allowance_k), by doubling the span that it looks back.
        ceiling, reach, carried = np.vstack([self._ceiling, np.sqrt(reading.high)]), 1, 1.0
        while reach < len(ceiling):
            inherited = factor**reach * ceiling[:-reach] + carried * allowance[reach - 1 :]
            ceiling[reach:] = np.minimum(ceiling[reach:], inherited)
            reach, carried = 2 * reach, carried * (1 + factor**reach)
        allowed = (factor * ceiling[:-1] + allowance) ** 2
        for step, run in np.argwhere(reading.low > allowed)[:1].tolist():
            values = float(reading.low[step, run]), float(allowed[step, run])
            self.found.violation = Violation(self.found.steps + step + 1, run + 1, *values)
        self._ceiling = ceiling[-1]

    def _record(self, steps: range, reading: Reading, allowance: Floats) -> None:
        relative = (reading.low / self._initial).max(axis=1).tolist()
        self.found.trace += [
            (step, value)
            for step, value in zip(steps, relative, strict=True)
            if step % self.stride == 0 or step in (self._iterations, (self.found.overflow or 0) - 1)
        ]
        clear = reading.low > (RESOLVED * allowance) ** 2
        if clear.any():
            last = int(np.flatnonzero(clear.any(axis=1))[-1])
            self._resolved = steps[last], relative[last]
        before = np.vstack([self._previous.high, reading.high[:-1]])
        measured = clear & (reading.high < SHARP * reading.low) & (before > 0)
        if measured.any():
            self.found.slowest_step = max(
                self.found.slowest_step or 0, float((reading.low[measured] / before[measured]).max())
            )


class Watch(NamedTuple):
    """A kernel keeps this record of each run, and updates it in every step. A step that has not come is infinite."""

    ceiling: Any
    allowance: Any
    high: Any
    overflow: Any
    violation: Any
    observed: Any
    allowed: Any
    slowest: Any
    clear_step: Any
    clear_value: Any

    @staticmethod
    def at_start(start: Reading) -> Floats:
        return np.array(
            np.broadcast_arrays(np.sqrt(start.high), start.allowance, start.high, np.inf, np.inf, *[0.0] * 5)
        )

    def after(self, reading: Reading, step: Any, factor: float) -> "Watch":
        low, high, allowance = reading.low, reading.high, np.maximum(reading.allowance, self.allowance)
        overflow = np.minimum(self.overflow, np.where(low + high + allowance < np.inf, np.inf, step))
        ceiling = factor * self.ceiling + allowance
        first, clear = (low > ceiling**2) & (step < self.violation), low > (RESOLVED * allowance) ** 2
        measured = clear & (high < SHARP * low) & (self.high > 0)
        found = (np.where(first, new, old) for new, old in zip((step, low, ceiling**2), self[4:7], strict=True))
        slowest = np.where(measured, np.maximum(self.slowest, low / self.high), self.slowest)
        resolved = (np.where(clear, new, old) for new, old in zip((step, low), self[8:], strict=True))
        return Watch._make([np.minimum(ceiling, np.sqrt(high)), allowance, high, overflow, *found, slowest, *resolved])


class Watched(NamedTuple):
    """A kernel gives the lower end of V at a checkpoint. Its whole `record` is fetched only when it is asked for."""

    low: Floats
    record: Callable[[], Watch]


class KernelContractionMonitor(_Contracting[Watched]):
    """This monitor reports on the contraction that a kernel tests in every step by keeping a `Watch`."""

    _last: Watched

    def observe(self, steps: range, reading: Watched) -> None:
        self._last, self.found.steps = reading, steps[-1]
        if np.isfinite(reading.low).all():
            self.found.trace.append((steps[-1], float((reading.low / self._initial).max())))

    @property
    def finished(self) -> bool:
        return not np.isfinite(self._last.low).all()

    def finding(self) -> Finding:
        watch, found = self._last.record(), self.found
        if (overflow := watch.overflow.min()) < np.inf:
            found.overflow, found.steps = int(overflow), int(overflow) - 1
        if self._rate is not None and watch.violation[run := int(watch.violation.argmin())] < overflow:
            values = float(watch.observed[run]), float(watch.allowed[run])
            found.violation = Violation(int(watch.violation[run]), run + 1, *values)
        if last := watch.clear_step.max():
            self._resolved = int(last), float((watch.clear_value / self._initial)[watch.clear_step == last].max())
        found.slowest_step = float(watch.slowest.max()) or None
        return super().finding()
