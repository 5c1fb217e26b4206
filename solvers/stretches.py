"""Runs one horizon after another, each from rest where the last one ended, and holds each to the bound."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from ratecert.certificates.claims import Measure
from ratecert.certificates.horizons import measured
from ratecert.certificates.methods.base import Method
from ratecert.certificates.recurrence import Call, Recurrence, State, anchors
from ratecert.certificates.settings import Setting
from ratecert.solvers.batches import Batch
from ratecert.solvers.ensemble import AnyProblem
from ratecert.solvers.exact import Floats
from ratecert.solvers.judge import RESOLVED, TRACE_POINTS, Violation
from ratecert.solvers.members import SaddleOnArrays, SumOnArrays
from ratecert.solvers.problems.sums import SumProblem
from ratecert.solvers.progress import Progress
from ratecert.solvers.stepping import stepper

# The power of a curvature that turns a squared distance into each quantity.
POWERS = {"distance": 0, "gap": 1, "gradient": 2, "residual": 2}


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
    trace: list[tuple[int, float]] = field(default_factory=list)


class _Runner:
    def __init__(self, problem: AnyProblem, method: Method, setting: Setting, measure: Measure, starts: State) -> None:
        self._setting, self._measure, self._starts = setting, measure, starts
        self._member = (
            SumOnArrays(problem, setting)
            if isinstance(problem, SumProblem)
            else SaddleOnArrays(problem, setting, starts, "distance" in (measure.metric, measure.initial))
        )
        self._step = stepper(method, setting, measure.horizon, self._answer)
        self._calls: Iterator[Call] = iter(())
        self._metrics: list[Floats] = []
        self._shift: Any = 0.0
        self.state: State = {}

    def _answer(self, oracle: str, term: int, points: tuple[Batch, ...], step: Any) -> Batch:
        """The member keeps what each call found, for the metrics that need it."""
        result: Batch = self._member.call(next(self._calls), *(point.copy() for point in points))
        return result.copy()

    def _advance(self, k: int, step: Recurrence, state: State) -> State:
        if isinstance(self._member, SumOnArrays):
            self._member.begin(step)
        self._calls, self._shift = iter(step.calls), np.maximum(self._shift, self._member.rounding(state))
        state = self._step(k, state)
        self._metrics.append(self._member.metric(self._measure.metric, state))
        return state

    def _blur(self, quantity: str, value: Floats, shift: Floats) -> Floats:
        """The most that the quantity can be, where points may have moved that far."""
        member, moved = self._member, self._member.curvature ** POWERS[quantity] * shift**2
        blurred: Floats = (np.sqrt(np.maximum(value, 0)) + np.sqrt(moved)) ** 2 + (
            quantity == "gap"
        ) * member.steepness * shift
        return blurred

    def stretch(self, bound: float, floor: float) -> tuple[Floats, Floats, Floats, Floats, list[Floats]]:
        """The initial quantity, the measure, what is allowed of it, what rounding alone allows, and each metric."""
        measure, self._metrics = self._measure, []
        run = measured(self._member, self._setting, measure, self._starts, self._advance)
        self.state = run.state
        self._starts = {space: run.state[name] for space, name in anchors(self._setting.schedule).items()}
        metrics = np.array(list(run.metrics.values()))
        # Each step's error is carried on, and momentum adds it up again.
        shift = measure.horizon**2 * self._shift
        allowed = self._blur(measure.metric, bound * self._blur(measure.initial, run.initial, shift) + floor, shift)
        observed = metrics.min(axis=0) if measure.over == "best" else metrics.mean(axis=0)
        return run.initial, observed, allowed, self._blur(measure.metric, 0 * observed, shift), self._metrics


def run_stretches(
    problem: AnyProblem,
    method: Method,
    setting: Setting,
    measure: Measure,
    promise: tuple[Fraction, Fraction] | None,
    first: dict[str, Floats],
    iterations: int,
    progress: Progress,
) -> tuple[Stretches, dict[str, Floats]]:
    """`promise` is the bound and the floor. The iterations are rounded up to whole stretches."""
    backend, found, N = problem.backend, Stretches(), measure.horizon
    runner = _Runner(problem, method, setting, measure, {s: Batch(backend.to_device(x), s) for s, x in first.items()})
    bound, floor = map(float, promise or (0, 0))
    stride, origin = math.ceil(iterations / TRACE_POINTS), None
    with np.errstate(all="ignore"):
        while found.steps < iterations and not (found.overflow or found.violation):
            initial, observed, allowed, noise, metrics = runner.stretch(bound, floor)
            origin = np.maximum(initial, np.finfo(float).tiny) if origin is None else origin
            steps = enumerate(metrics, found.steps + 1)
            found.trace += [
                (k, float((x / origin).max())) for k, x in steps if k % stride == 0 and np.isfinite(x).all()
            ]
            found.steps += N
            if not np.isfinite(observed).all():
                found.overflow = found.steps
            elif promise and (observed > allowed).any():
                run = int((observed > allowed).argmax())
                found.violation = Violation(found.steps, run + 1, float(observed[run]), float(allowed[run]))
            elif (clear := (observed > RESOLVED * noise) & (initial > 0)).any():
                found.attained = max(found.attained or 0, float((observed / initial)[clear].max()))
                share = float((observed / (bound * initial + floor))[clear].max()), found.steps
                found.closest = max(found.closest or share, share) if promise else None
            progress("running", min(found.steps, iterations), iterations)
    return found, {name: backend.to_host(vector.array) for name, vector in runner.state.items()}
