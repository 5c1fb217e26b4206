"""Holds an optimiser, or a record of one, to a certificate's bound."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain

import numpy as np

from ratecert.api.run.promised import suspect_of
from ratecert.certificates.methods.handles import Answer
from ratecert.certificates.methods.recurrence import Call, State, anchors, iterates
from ratecert.results.run import violation_text
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.progress import silent
from ratecert.solvers.execution.adapters.functions import Copies, Optimiser
from ratecert.solvers.execution.driver import Checkpoints, checkpoints, first_reading, follow
from ratecert.solvers.execution.restarts import Runner, Stretches, run_stretches
from ratecert.solvers.execution.stepping import Step
from ratecert.solvers.monitors.expectations import CHECKPOINTS, SPANS, Expectations
from ratecert.solvers.monitors.sequential_test import Bet
from ratecert.solvers.problems.sampling import Sampling
from ratecert.testing.obedience import Finding
from ratecert.testing.subjects import Steps, Subject


@dataclass(frozen=True)
class Trial:
    """So many `moves` from the `first` state. If `by_chance`, it is judged by statistics."""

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
        sampling = self.sampling
        return (
            self.problem
            + " with noise" * bool(sampling.noise)
            + f" in batches of {sampling.batch}" * bool(sampling.batch)
        )

    def start(self, subject: Subject) -> dict[str, Floats]:
        return {space: self.first[name].array for space, name in sorted(iterates(subject.spaces).items())}


def _finding(subject: Subject, trial: Trial, judge: Expectations | Stretches, quantity: str, final: State) -> Finding:
    found = Finding(check=trial.check, problem=trial.place, p_value=judge.chance if trial.by_chance else None)
    if broken := judge.violation:
        found = replace(found, step=broken.step, observed=broken.observed, allowed=broken.allowed)
        found = replace(found, fault=violation_text(broken, quantity))
    elif judge.overflow:
        found = replace(
            found,
            fault=f"at step {judge.overflow}, {quantity} is NaN or has overflowed",
            step=judge.overflow,
            observed=math.nan,
        )
    elif isinstance(judge, Expectations):
        return replace(found, slack=judge.slack[1] if judge.slack else None)
    else:
        return replace(found, slack=1 / judge.closest[0] if judge.closest else None)
    suspect = (
        None
        if "witness" in trial.problem
        else suspect_of(subject.certified, trial.sampling, trial.start(subject), final)
    )
    return replace(found, suspect=suspect.text, points=suspect.points) if suspect else found


def at_a_rate(subject: Subject, trial: Trial, states: Checkpoints, count: int, level: float) -> Finding:
    """`count` is the number of states. Where they lack part of V, the metric is held to the bound from the start."""
    first = next(states)
    whole, start = len(first[1]) == len(subject.spaces), first_reading(subject.gauge(trial.sampling), trial.first)
    judge = Expectations(start, subject.promise, count, level if trial.by_chance else None, SPANS if whole else ())
    final = follow(chain([first], states), subject.gauge(trial.sampling, whole=whole), judge, to_the_end=False)
    return _finding(subject, trial, judge, "V" if whole else subject.certified.metric or "", final)


def over_a_horizon(subject: Steps, trial: Trial, step: Step, level: float) -> Finding:
    """What the optimiser does not show of its state is taken from the certified step."""
    certified, measure = subject.certified, subject.certified._measure
    assert measure is not None

    def stepping(exact: Answer) -> Step:
        def both(k: int, state: Mapping[str, Batch]) -> State:
            def oracle(call: Call, *points: Batch) -> Batch:
                return Batch(exact(call.oracle, call.term, points, call.step).array)

            new = subject.recurrence(k).advance(oracle, dict(state)) | step(k, state)
            return {name: Batch(new[name].array, space) for name, space in subject.spaces.items()}

        return both

    promise = certified.bound or Fraction(0), certified.floor or Fraction(0)
    start = {space: trial.first[name].array for space, name in anchors(subject.setting.schedule).items()}
    runner = Runner(trial.sampling.problem, stepping, subject.setting, measure, promise, start)
    found, final = run_stretches(
        runner, measure.horizon, promise, trial.moves, silent, level if trial.by_chance else None
    )
    return _finding(subject, trial, found, measure.metric, final)


class Freshness:
    """Whatever rows one move used, the next uses just the same with a probability of at most 1/n."""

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
    """The bound and the samples each get the `level`."""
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
