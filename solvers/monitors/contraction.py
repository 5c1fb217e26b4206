"""Holds every step of every run to the certified contraction, in memory that does not grow with the steps."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.monitors.readings import Reading

TRACE_POINTS = 1000
# sqrt(V) must stand this far above the allowance for a ratio of two readings to mean something.
RESOLVED = 1e4
# And its enclosure must be within this factor.
SHARP = 1.001


@dataclass(frozen=True)
class Violation:
    """At this step of this run (both counted from 1), V was `observed` where the bound allowed `allowed`.

    With no run, these are means over the runs. `since` is the step from whose V the bound was reckoned, if only one.
    """

    step: int
    run: int | None
    observed: float
    allowed: float
    since: int | None = None


def log_rate(rate: Fraction) -> float:
    """Through the gap, which a double holds even where it cannot tell the rate from 1."""
    return math.log1p(-float(1 - rate)) if rate > Fraction(1, 2) else math.log(max(float(rate), 1e-300))


class Judge:
    """Requires sqrt(V_k) <= sqrt(rate V_(k-1)) + allowance, and what follows from that across any number of steps.

    Without a rate it only keeps the trace: at most about a thousand pairs (k, the largest V_k/V_0 among the runs).
    """

    def __init__(self, start: Reading, rate: Fraction | None, iterations: int) -> None:
        self._bounded, self.log_rate = rate is not None, 0.0 if rate is None else log_rate(rate)
        self._initial, self._previous = np.maximum(start.high, np.finfo(float).tiny), start
        self._ceiling, self._allowance = np.sqrt(start.high), start.allowance
        self._stride, self._iterations = math.ceil(iterations / TRACE_POINTS), iterations
        self.steps, self.trace = 0, [(0, 1.0)]
        self.violation: Violation | None = None
        self.overflow: int | None = None
        self.slowest_step: float | None = None
        self.resolved: tuple[int, float] | None = None

    def observe(self, reading: Reading) -> None:
        """The readings of the next steps, of shape (steps, runs). Those from an overflow on are dropped."""
        finite = np.isfinite(reading).all(axis=(0, 2))
        if not finite.all():
            self.overflow = self.steps + int(finite.argmin()) + 1
            reading = Reading(*(part[: finite.argmin()] for part in reading))
        if not len(reading.low):
            return
        steps = self.steps + 1 + np.arange(len(reading.low))
        # A run that has come from far away keeps errors of that size.
        allowance = np.maximum(np.maximum.accumulate(reading.allowance), self._allowance)
        if self._bounded and self.violation is None:
            self._hold(reading, allowance, math.exp(self.log_rate / 2))
        self._record(steps.tolist(), reading, allowance)
        self._previous = Reading(*(part[-1] for part in reading))
        self.steps, self._allowance = int(steps[-1]), allowance[-1]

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
            self.violation = Violation(self.steps + step + 1, run + 1, *values)
        self._ceiling = ceiling[-1]

    def _record(self, steps: list[int], reading: Reading, allowance: Floats) -> None:
        relative = (reading.low / self._initial).max(axis=1).tolist()
        self.trace += [
            (step, value)
            for step, value in zip(steps, relative, strict=True)
            if step % self._stride == 0 or step in (self._iterations, (self.overflow or 0) - 1)
        ]
        clear = reading.low > (RESOLVED * allowance) ** 2
        if clear.any():
            last = int(np.flatnonzero(clear.any(axis=1))[-1])
            self.resolved = steps[last], relative[last]
        before = np.vstack([self._previous.high, reading.high[:-1]])
        measured = clear & (reading.high < SHARP * reading.low) & (before > 0)
        if measured.any():
            self.slowest_step = max(self.slowest_step or 0, float((reading.low[measured] / before[measured]).max()))
