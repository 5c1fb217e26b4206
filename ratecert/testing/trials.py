"""Holds an optimiser, or a record of one, to a certificate's bound."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain

from ratecert.certificates.methods.handles import Answer
from ratecert.certificates.methods.recurrence import Call, State, anchors, iterates
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.progress import silent
from ratecert.solvers.execution.driver import Read, Stepper, drive
from ratecert.solvers.execution.restarts import Restarts, Runner
from ratecert.solvers.execution.steppers import AtCheckpoints, Checkpoints, checkpoints
from ratecert.solvers.execution.stepping import Step
from ratecert.solvers.monitors.base import Finding as Seen
from ratecert.solvers.monitors.base import Monitor
from ratecert.solvers.monitors.expectations import CHECKPOINTS, SPANS, ExpectationMonitor
from ratecert.solvers.monitors.horizon import HorizonMonitor
from ratecert.solvers.monitors.readings import first_reading
from ratecert.solvers.problems.sampling import Sampling
from ratecert.testing.obedience import Finding
from ratecert.testing.subjects.base import Subject
from ratecert.testing.subjects.steps import Steps


@dataclass(frozen=True)
class Trial:
    """A trial is so many `moves` from the `first` state. If `by_chance`, it is judged by statistics."""

    check: str
    problem: str
    sampling: Sampling
    first: State
    moves: int
    by_chance: bool
    # An error that was planted to see whether it is caught needs no diagnosis.
    is_planted: bool = False

    @property
    def runs(self) -> int:
        return int(next(iter(self.first.values())).array.shape[-1])

    @property
    def place(self) -> str:
        place = f"{self.problem} with noise" if self.sampling.noise else self.problem
        return f"{place} in batches of {self.sampling.batch}" if self.sampling.batch else place

    def start(self, subject: Subject) -> dict[str, Floats]:
        return {space: self.first[name].array for space, name in sorted(iterates(subject.spaces).items())}


def finding_of(seen: Seen, found: Finding, quantity: str, *, by_chance: bool) -> Finding:
    """Fill in the finding from what a monitor saw."""
    found = replace(found, p_value=seen.chance if by_chance else None)
    if broken := seen.violation:
        fault = broken.in_words(quantity)
        return replace(found, fault=fault, step=broken.step, observed=broken.observed, allowed=broken.allowed)
    if seen.overflow:
        fault = f"at step {seen.overflow}, {quantity} is NaN or has overflowed"
        return replace(found, fault=fault, step=seen.overflow, observed=math.nan)
    return replace(found, slack=seen.slack[1] if seen.slack else None)


def _driven(subject: Subject, trial: Trial, stepper: Stepper[Read], monitor: Monitor[Read], quantity: str) -> Finding:
    (seen,) = drive(stepper, [monitor])
    found = finding_of(seen, Finding(check=trial.check, problem=trial.place), quantity, by_chance=trial.by_chance)
    if not found.fault or trial.is_planted:
        return found
    if "witness" in trial.problem or not (
        suspect := subject.suspect(trial.sampling, trial.start(subject), stepper.state)
    ):
        return found
    return replace(found, suspect=suspect.text, points=suspect.points)


def at_a_rate(subject: Subject, trial: Trial, states: Checkpoints, count: int, level: float) -> Finding:
    """Hold `count` states to the rate. Where they lack part of V, hold the metric to the bound from the start."""
    first = next(states)
    whole, start = len(first[1]) == len(subject.spaces), first_reading(subject.gauge(trial.sampling), trial.first)
    false_alarm, spans = level if trial.by_chance else None, SPANS if whole else ()
    monitor = ExpectationMonitor(start, subject.guarantee, count, false_alarm, spans, impatient=True)
    stepper = AtCheckpoints(chain([first], states), subject.gauge(trial.sampling, whole=whole))
    return _driven(subject, trial, stepper, monitor, "V" if whole else subject.certified.metric or "")


def over_a_horizon(subject: Steps, trial: Trial, step: Step, level: float) -> Finding:
    """Hold a run to a horizon's bound. What the optimiser does not show of its state comes from the certified step."""
    measure = subject.answer.measure
    assert measure is not None

    def stepping(exact: Answer) -> Step:
        def both(k: int, state: Mapping[str, Batch]) -> State:
            def oracle(call: Call, *points: Batch) -> Batch:
                return Batch(exact(call.oracle, call.term, points, call.step).array)

            new = subject.recurrence(k).advance(oracle, dict(state)) | step(k, state)
            return {name: Batch(new[name].array, space) for name, space in subject.spaces.items()}

        return both

    start = {space: trial.first[name].array for space, name in anchors(subject.setting.schedule).items()}
    runner = Runner(trial.sampling.problem, stepping, subject.setting, measure, subject.guarantee, start)
    monitor = HorizonMonitor(measure, subject.guarantee, trial.moves, level if trial.by_chance else None)
    return _driven(subject, trial, Restarts(runner, measure.horizon, trial.moves, silent), monitor, measure.metric)


def attempt(subject: Subject, step: Step, trial: Trial, level: float) -> Finding:
    """Hold the step to the bound, at that level."""
    if isinstance(subject, Steps) and subject.certified.horizon:
        return over_a_horizon(subject, trial, step, level)
    every = math.ceil(trial.moves / CHECKPOINTS)
    states = ((k * subject.stride, state) for k, state in checkpoints(step, trial.first, trial.moves, every, silent))
    return at_a_rate(subject, trial, states, math.ceil(trial.moves / every), level)
