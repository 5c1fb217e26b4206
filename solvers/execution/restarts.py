"""Runs one horizon after another, each from rest where the last one ended."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any, Protocol

import numpy as np

from ratecert.certificates.axioms.quantities import Measure
from ratecert.certificates.claims.guarantees import OverHorizon
from ratecert.certificates.methods.handles import Answer
from ratecert.certificates.methods.recurrence import Call, Recurrence, State, anchors
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.settings.unroll import measured
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.arrays.rounding import magnitude
from ratecert.solvers.execution.stepping import Step
from ratecert.solvers.monitors.horizon import Stretch
from ratecert.solvers.monitors.members import SaddleOnArrays, SumOnArrays
from ratecert.solvers.problems.sampling import AnyProblem
from ratecert.solvers.problems.sums import SumProblem

# A stepping makes the step from the exact oracle, to which the step must make each of the recurrence's calls.
Stepping = Callable[[Answer], Step]


class AnyRunner(Protocol):
    @property
    def state(self) -> State: ...

    def stretch(self) -> Stretch: ...


class Runner:
    """A runner runs horizons on arrays. `shift` is how far rounding may have moved a point in one step."""

    def __init__(
        self,
        problem: AnyProblem,
        stepping: Stepping,
        setting: Setting,
        measure: Measure,
        guarantee: OverHorizon | None,
        first: Mapping[str, Floats],
    ) -> None:
        starts = {space: Batch(problem.backend.to_device(x), space) for space, x in first.items()}
        self.setting, self.measure, self.starts = setting, measure, starts
        self._promise = (guarantee.bound, guarantee.floor) if guarantee else (Fraction(0), Fraction(0))
        self._member = (
            SumOnArrays(problem, setting)
            if isinstance(problem, SumProblem)
            else SaddleOnArrays(problem, setting, starts, not {measure.metric, measure.initial} <= {"gap", "gradient"})
        )
        curvature = Fraction(self._member.curvature)
        self._quantities = {name: setting.quantity(name) for name in (measure.metric, measure.initial)}
        self._sizes = {name: float(curvature * magnitude(setting, name, curvature)) for name in self._quantities}
        self._step = stepping(self._answer)
        self._calls: Iterator[Call] = iter(())
        self._metrics: list[Floats] = []
        self.shift: Any = 0.0
        self.state: State = {}

    def _answer(self, oracle: str, term: int, points: tuple[Batch, ...], step: Any) -> Batch:
        """Answer a call through the member, which keeps what each call found for the metrics that need it."""
        result: Batch = self._member.call(next(self._calls), *(point.copy() for point in points))
        return result.copy()

    def _advance(self, k: int, step: Recurrence, state: State) -> State:
        self._member.begin(step)
        self._calls, self.shift = iter(step.calls), np.maximum(self.shift, self._member.rounding(state))
        state = self._step(k, state)
        self._metrics.append(self._quantities[self.measure.metric].at(self._member, state))
        return state

    def _blur(self, name: str, value: Floats, shift: Floats) -> Floats:
        """Return the most that a quantity can be, where points may have moved that far."""
        power, size = self._quantities[name].curvature_power, self._sizes[name]
        blurred: Floats = (np.sqrt(np.maximum(value, 0)) + np.sqrt(size * shift**2)) ** 2
        # A function value also changes to first order, by the slopes that do not vanish at the solution.
        return blurred + size / self._member.curvature * self._member.steepness * shift if power == 1 else blurred

    def stretch(self) -> Stretch:
        measure, (bound, floor), self._metrics = self.measure, map(float, self._promise), []
        run = measured(self._member, self.setting, measure, self.starts, self._advance)
        self.state = run.state
        self.starts = {space: run.state[name] for space, name in anchors(self.setting.schedule).items()}
        metrics = list(run.metrics.values())
        # Each step's error is carried on, and momentum adds it up again.
        shift = measure.horizon**2 * self.shift
        allowed = self._blur(measure.metric, bound * self._blur(measure.initial, run.initial, shift) + floor, shift)
        observed = reduce(np.minimum, metrics) if measure.over == "best" else reduce(np.add, metrics) / len(metrics)
        return Stretch(run.initial, observed, allowed, self._blur(measure.metric, 0 * observed, shift), self._metrics)


@dataclass
class Restarts:
    """This stepper runs one horizon after another. The iterations are rounded up to whole horizons."""

    runner: AnyRunner
    horizon: int
    iterations: int
    progress: Progress

    def readings(self) -> Iterator[tuple[range, Stretch]]:
        for k in range(0, self.iterations, self.horizon):
            stretch = self.runner.stretch()
            self.progress("running", min(k + self.horizon, self.iterations), self.iterations)
            yield range(k + 1, k + self.horizon + 1), stretch

    @property
    def state(self) -> State:
        return self.runner.state
