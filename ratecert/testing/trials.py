"""Holds an optimiser, or a record of one, to a certificate's bound."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from ratecert.certificates.methods.handles import Answer
from ratecert.certificates.methods.recurrence import Call, State, anchors, iterates
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.progress import silent
from ratecert.solvers.execution.adapters.functions import Copies, Optimiser
from ratecert.solvers.execution.driver import Read, Stepper, drive
from ratecert.solvers.execution.restarts import Restarts, Runner
from ratecert.solvers.execution.steppers import AtCheckpoints, Checkpoints, checkpoints
from ratecert.solvers.execution.stepping import Step
from ratecert.solvers.monitors.base import Monitor
from ratecert.solvers.monitors.expectations import CHECKPOINTS, SPANS, ExpectationMonitor
from ratecert.solvers.monitors.horizon import HorizonMonitor
from ratecert.solvers.monitors.readings import first_reading
from ratecert.solvers.monitors.sequential_test import Bet
from ratecert.solvers.problems.sampling import Sampling
from ratecert.testing.obedience import Finding
from ratecert.testing.subjects import Steps, Subject


@dataclass(frozen=True)
class Trial:
    """A trial is so many `moves` from the `first` state. If `by_chance`, it is judged by statistics."""

    check: str
    problem: str
    sampling: Sampling
    first: State
    moves: int
    by_chance: bool

    @property
    def runs(self) -> int:
        return int(next(iter(self.first.values())).array.shape[1])

    @property
    def place(self) -> str:
        place = f"{self.problem} with noise" if self.sampling.noise else self.problem
        return f"{place} in batches of {self.sampling.batch}" if self.sampling.batch else place

    def start(self, subject: Subject) -> dict[str, Floats]:
        return {space: self.first[name].array for space, name in sorted(iterates(subject.spaces).items())}


def _driven(subject: Subject, trial: Trial, stepper: Stepper[Read], monitor: Monitor[Read], quantity: str) -> Finding:
    (seen,) = drive(stepper, [monitor])
    found = Finding(check=trial.check, problem=trial.place, p_value=seen.chance if trial.by_chance else None)
    if broken := seen.violation:
        found = replace(found, step=broken.step, observed=broken.observed, allowed=broken.allowed)
        found = replace(found, fault=broken.in_words(quantity))
    elif seen.overflow:
        fault = f"at step {seen.overflow}, {quantity} is NaN or has overflowed"
        found = replace(found, fault=fault, step=seen.overflow, observed=math.nan)
    else:
        return replace(found, slack=seen.slack[1] if seen.slack else None)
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


class Freshness:
    """This step tests for fresh samples: a move repeats the rows of the last with a probability of at most 1/n."""

    def __init__(self, copies: Copies, moves: int) -> None:
        self._copies, self.bet = copies, Bet(moves, chained=True)
        self._last: list[list[int]] = [[] for _ in copies.handles]
        self.compared = self.repeats = self.moves = 0

    def __call__(self, k: int, state: Mapping[str, Batch]) -> State:
        new, n = self._copies(k, state), self._copies.handles[0][0].n
        used = [sorted(handles[0].used) for handles in self._copies.handles]
        # A whole pass is no sample.
        same = [old == now for old, now in zip(self._last, used, strict=True) if 0 < len(set(old)) < n]
        self.bet.play(n * np.array(same, dtype=float))
        self._last, self.moves = used, self.moves + 1
        self.compared, self.repeats = self.compared + len(same), self.repeats + sum(same)
        return new

    def finding(self, trial: Trial, level: float) -> Finding:
        found = Finding(check="samples", problem=trial.place, p_value=self.bet.chance)
        if self.bet.chance > level:
            return found
        allowed = self.compared / self._copies.handles[0][0].n
        fault = (
            f"by step {self.moves}, {self.repeats} of {self.compared} steps had used the rows of the step before, "
            f"where about {allowed:.3g} would by chance"
        )
        suspect = "the independence of the samples: each step needs rows that are drawn afresh"
        return replace(found, fault=fault, step=self.moves, observed=self.repeats, allowed=allowed, suspect=suspect)


def attempt(subject: Subject, optimiser: Optimiser, trial: Trial, seed: int, level: float) -> Iterator[Finding]:
    """Try the optimiser, and yield the findings. The bound and the samples each get the `level`."""
    step = Freshness(
        Copies(optimiser, subject.setup(trial.sampling, trial.first, seed), trial.runs),
        trial.moves + (subject.certified.horizon or 0),
    )
    if isinstance(subject, Steps) and subject.certified.horizon:
        yield over_a_horizon(subject, trial, step, level)
    else:
        every = math.ceil(trial.moves / CHECKPOINTS)
        states = (
            (k * subject.stride, state) for k, state in checkpoints(step, trial.first, trial.moves, every, silent)
        )
        yield at_a_rate(subject, trial, states, math.ceil(trial.moves / every), level)
    if step.compared and trial.check == "problems":
        yield step.finding(trial, level)
