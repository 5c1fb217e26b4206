"""Runs one horizon after another, each from rest where the last one ended, and holds each to the bound."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple, Protocol

import numpy as np

from ratecert.certificates.claims.rate import Measure
from ratecert.certificates.methods.handles import Answer
from ratecert.certificates.methods.recurrence import Call, Recurrence, State, anchors
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.settings.unroll import measured
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.execution.stepping import Step
from ratecert.solvers.monitors.contraction import RESOLVED, TRACE_POINTS, Violation
from ratecert.solvers.monitors.members import SaddleOnArrays, SumOnArrays
from ratecert.solvers.monitors.sequential_test import Bet
from ratecert.solvers.problems.sampling import AnyProblem
from ratecert.solvers.problems.sums import SumProblem

# The power of a curvature that turns a squared distance into each quantity.
POWERS = {"distance": 0, "gap": 1, "gradient": 2, "residual": 2}
# The step, from the exact oracle. It must make each of the recurrence's calls to that.
Stepping = Callable[[Answer], Step]
Promise = tuple[Fraction, Fraction] | None


@dataclass
class Stretches:
    """`attained` is the greatest ratio of the measure to the initial quantity, and `closest` that to its bound.

    `trace` holds pairs (k, the greatest ratio of the metric to the first initial quantity).
    """

    steps: int = 0
    attained: float | None = None
    closest: tuple[float, int] | None = None
    violation: Violation | None = None
    overflow: int | None = None
    false_alarm: float | None = None
    chance: float = 1.0
    trace: list[tuple[int, float]] = field(default_factory=list)


class Stretch(NamedTuple):
    """For each run: the initial quantity, the measure, what is allowed of it, and what rounding alone allows."""

    initial: Floats
    observed: Floats
    allowed: Floats
    noise: Floats
    metrics: list[Floats]


class AnyRunner(Protocol):
    @property
    def state(self) -> State: ...

    def stretch(self) -> Stretch: ...


class Runner:
    """`promise` is the bound and the floor. `shift` is how far rounding may have moved a point in one step."""

    def __init__(
        self,
        problem: AnyProblem,
        stepping: Stepping,
        setting: Setting,
        measure: Measure,
        promise: Promise,
        first: Mapping[str, Floats],
    ) -> None:
        starts = {space: Batch(problem.backend.to_device(x), space) for space, x in first.items()}
        self.setting, self.measure, self.starts, self._promise = setting, measure, starts, promise or (0, 0)
        self._member = (
            SumOnArrays(problem, setting)
            if isinstance(problem, SumProblem)
            else SaddleOnArrays(problem, setting, starts, "distance" in (measure.metric, measure.initial))
        )
        self._step = stepping(self._answer)
        self._calls: Iterator[Call] = iter(())
        self._metrics: list[Floats] = []
        self.shift: Any = 0.0
        self.state: State = {}

    def _answer(self, oracle: str, term: int, points: tuple[Batch, ...], step: Any) -> Batch:
        """The member keeps what each call found, for the metrics that need it."""
        result: Batch = self._member.call(next(self._calls), *(point.copy() for point in points))
        return result.copy()

    def _advance(self, k: int, step: Recurrence, state: State) -> State:
        if isinstance(self._member, SumOnArrays):
            self._member.begin(step)
        self._calls, self.shift = iter(step.calls), np.maximum(self.shift, self._member.rounding(state))
        state = self._step(k, state)
        self._metrics.append(self._member.metric(self.measure.metric, state))
        return state

    def _blur(self, quantity: str, value: Floats, shift: Floats) -> Floats:
        """The most that the quantity can be, where points may have moved that far."""
        member, moved = self._member, self._member.curvature ** POWERS[quantity] * shift**2
        blurred: Floats = (np.sqrt(np.maximum(value, 0)) + np.sqrt(moved)) ** 2 + (
            quantity == "gap"
        ) * member.steepness * shift
        return blurred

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


def run_stretches(
    runner: AnyRunner, N: int, promise: Promise, iterations: int, progress: Progress, false_alarm: float | None = None
) -> tuple[Stretches, State]:
    """The iterations are rounded up to whole stretches. With a `false_alarm`, the promise is of an expected value."""
    found, bet = Stretches(false_alarm=false_alarm), Bet(math.ceil(iterations / N), chained=True)
    bound, floor = map(float, promise or (0, 0))
    stride, origin = math.ceil(iterations / TRACE_POINTS), None
    with np.errstate(all="ignore"):
        while found.steps < iterations and not (found.overflow or found.violation):
            initial, observed, allowed, noise, metrics = runner.stretch()
            origin = np.maximum(initial, np.finfo(float).tiny) if origin is None else origin
            steps = enumerate(metrics, found.steps + 1)
            if false_alarm:  # From here on, the means stand for the runs.
                bet.play(np.nan_to_num(observed / allowed) if promise else 0 * origin)
                initial, observed, allowed, noise = (x.mean(keepdims=True) for x in (initial, observed, allowed, noise))
                found.chance = bet.chance
            found.trace += [
                (k, float(x.mean() / origin.mean() if false_alarm else (x / origin).max()))
                for k, x in steps
                if k % stride == 0 and np.isfinite(x).all()
            ]
            found.steps += N
            if not np.isfinite(observed).all():
                found.overflow = found.steps
            elif promise and (found.chance <= false_alarm if false_alarm else (observed > allowed).any()):
                run = int((observed > allowed).argmax())
                values = float(observed[run]), float(allowed[run])
                found.violation = Violation(found.steps, None if false_alarm else run + 1, *values)
            elif (clear := (observed > RESOLVED * noise) & (initial > 0)).any():
                found.attained = max(found.attained or 0, float((observed / initial)[clear].max()))
                share = float((observed / (bound * initial + floor))[clear].max()), found.steps
                found.closest = max(found.closest or share, share) if promise else None
            progress("running", min(found.steps, iterations), iterations)
    return found, runner.state
