"""Runs at a rate in a kernel. V is measured there: at each checkpoint or, without noise, after every step."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from ratecert.certificates.methods.recurrence import State
from ratecert.solvers.arrays.draws import Draws
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.execution.driver import Gauge, first_reading
from ratecert.solvers.execution.kernels.devices import Device
from ratecert.solvers.execution.kernels.fused import Fused, as_state
from ratecert.solvers.execution.stepping import Step
from ratecert.solvers.monitors.contraction import RESOLVED, SHARP, TRACE_POINTS, Judge, Violation
from ratecert.solvers.monitors.expectations import Expectations
from ratecert.solvers.monitors.readings import Reading

# The step, given where its random numbers come from.
Stepping = Callable[[Draws], Step]


def _stops(iterations: int, stride: int) -> Iterator[int]:
    return (min(k + stride, iterations) for k in range(0, iterations, stride))


class _Watch(NamedTuple):
    """What `Judge` knows of one run. A step that has not come is infinite."""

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

    def after(self, reading: Reading, step: Any, factor: float) -> "_Watch":
        low, high, allowance = reading.low, reading.high, np.maximum(reading.allowance, self.allowance)
        overflow = np.minimum(self.overflow, np.where(low + high + allowance < np.inf, np.inf, step))
        ceiling = factor * self.ceiling + allowance
        first, clear = (low > ceiling**2) & (step < self.violation), low > (RESOLVED * allowance) ** 2
        measured = clear & (high < SHARP * low) & (self.high > 0)
        found = (np.where(first, new, old) for new, old in zip((step, low, ceiling**2), self[4:7], strict=True))
        slowest = np.where(measured, np.maximum(self.slowest, low / self.high), self.slowest)
        resolved = (np.where(clear, new, old) for new, old in zip((step, low), self[8:], strict=True))
        return _Watch._make([np.minimum(ceiling, np.sqrt(high)), allowance, high, overflow, *found, slowest, *resolved])

    def tell(self, judge: Judge, initial: Any, *, bounded: bool) -> None:
        if (overflow := self.overflow.min()) < np.inf:
            judge.overflow, judge.steps = int(overflow), int(overflow) - 1
        if bounded and self.violation[run := int(self.violation.argmin())] < overflow:
            values = float(self.observed[run]), float(self.allowed[run])
            judge.violation = Violation(int(self.violation[run]), run + 1, *values)
        if last := self.clear_step.max():
            judge.resolved = int(last), float((self.clear_value / initial)[self.clear_step == last].max())
        judge.slowest_step = float(self.slowest.max()) or None


class FusedRun(NamedTuple):
    device: Device
    stepping: Stepping
    gauge: Gauge
    first: State
    seed: int
    iterations: int
    progress: Progress

    @property
    def _spaces(self) -> dict[str, str]:
        return {name: variable.space for name, variable in self.first.items()}

    def _stepped(self, arrays: list[Any], k: Any, draws: Draws) -> list[Any]:
        return [new.array for new in self.stepping(draws)(k, as_state(self._spaces, arrays)).values()]

    def _read(self, arrays: list[Any]) -> Reading:
        return self.gauge(as_state(self._spaces, arrays))

    def ensemble(self) -> Fused:
        return Fused(self.device, [x.array for x in self.first.values()], self._stepped, self._read, self.seed)

    def follow(self, judge: Expectations, stride: int) -> State:
        """The last state. An overflow ends the run."""
        fused = self.ensemble()
        with np.errstate(all="ignore"):
            for k in _stops(self.iterations, stride):
                judge.observe(k, Reading(*fused.advance(k, self.progress, self.iterations)))
                if judge.overflow:
                    break
        return as_state(self._spaces, fused.arrays())

    def advance(self, rate: Fraction | None) -> tuple[Judge, State]:
        """Holds every step to the rate."""
        judge, count = Judge(start := first_reading(self.gauge, self.first), rate, self.iterations), len(self.first)

        def step(arrays: list[Any], k: Any, draws: Draws) -> list[Any]:
            after = self._stepped(arrays, k, draws)
            return [*after, *_Watch(*arrays[count:]).after(self._read(after), k + 1, math.exp(judge.log_rate / 2))]

        watch = np.broadcast_arrays(np.sqrt(start.high), start.allowance, start.high, np.inf, np.inf, *[0.0] * 5)
        first = [*(x.array for x in self.first.values()), *np.array(watch)[:, None]]
        fused = Fused(self.device, first, step, lambda arrays: self._read(arrays)[:1], self.seed)
        initial = np.maximum(start.high, np.finfo(float).tiny)
        with np.errstate(all="ignore"):
            for k in _stops(self.iterations, math.ceil(self.iterations / TRACE_POINTS)):
                (low,), judge.steps = fused.advance(k, self.progress, self.iterations), k
                if not np.isfinite(low).all():
                    break
                judge.trace.append((k, float((low / initial).max())))
            arrays = fused.arrays()
            _Watch(*(row[0] for row in arrays[count:])).tell(judge, initial, bounded=rate is not None)
        return judge, as_state(self._spaces, arrays)
