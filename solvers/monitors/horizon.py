"""Holds each horizon of a run to its bound."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ratecert.certificates.axioms.quantities import Measure
from ratecert.certificates.claims.guarantees import OverHorizon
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
from ratecert.solvers.monitors.sequential_test import Bet


class Stretch(NamedTuple):
    """A horizon gives each run's initial quantity, its measure, the most allowed, and what rounding alone allows."""

    initial: Floats
    observed: Floats
    allowed: Floats
    noise: Floats
    metrics: list[Floats]


class HorizonMonitor(Monitor[Stretch]):
    """With a `false_alarm`, this monitor tests an expected value. Without a guarantee, it only keeps the trace.

    The trace holds pairs (k, the greatest ratio of the metric to the first initial quantity).
    """

    def __init__(
        self, measure: Measure, guarantee: OverHorizon | None, iterations: int, false_alarm: float | None
    ) -> None:
        self._guarantee, self._bet = guarantee, Bet(math.ceil(iterations / measure.horizon), chained=True)
        self._stride = math.ceil(iterations / TRACE_POINTS)
        self.found = Finding(measure.metric, false_alarm=false_alarm)
        self._origin: Floats | None = None
        # This is the greatest ratio of the measure to its bound, with its step.
        self._closest: tuple[float, int] | None = None

    @property
    def finished(self) -> bool:
        return super().finished or self.found.violation is not None

    def observe(self, steps: range, reading: Stretch) -> None:
        (initial, observed, allowed, noise, metrics), found, level = reading, self.found, self.found.false_alarm
        self._origin = origin = np.maximum(initial, TINY) if self._origin is None else self._origin
        if level:  # From here on, the means stand for the runs.
            self._bet.play(np.nan_to_num(observed / allowed) if self._guarantee else 0 * origin)
            initial, observed, allowed, noise = (x.mean(keepdims=True) for x in (initial, observed, allowed, noise))
            found.chance = self._bet.chance
        found.trace += [
            (k, float(x.mean() / origin.mean() if level else (x / origin).max()))
            for k, x in zip(steps, metrics, strict=True)
            if k % self._stride == 0 and np.isfinite(x).all()
        ]
        found.steps = steps[-1]
        if not np.isfinite(observed).all():
            found.overflow = found.steps
        elif self._guarantee and (found.chance <= level if level else (observed > allowed).any()):
            run = int((observed > allowed).argmax())
            values = float(observed[run]), float(allowed[run])
            found.violation = Violation(found.steps, None if level else run + 1, *values)
        elif (clear := (observed > RESOLVED * noise) & (initial > 0)).any():
            found.attained = max(found.attained or 0, float((observed / initial)[clear].max()))
            if self._guarantee:
                promised = float(self._guarantee.bound) * initial + float(self._guarantee.floor)
                share = float((observed / promised)[clear].max()), found.steps
                self._closest = max(self._closest or share, share)

    def finding(self) -> Finding:
        if self._closest is None:
            return replace(self.found, weaknesses=[lost_in_rounding("the measure")])
        slack, step = 1 / self._closest[0], self._closest[1]
        loose = f"the bound is slack here: it is at least {slack:.2g} times what was observed"
        return replace(self.found, slack=(step, slack), weaknesses=[loose] if slack > TOO_SLACK else [])
