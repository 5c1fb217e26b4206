"""Advances an ensemble of runs, and shows its states to a judge."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction

import numpy as np

from ratecert.certificates.claims.rate import Contraction
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.methods.recurrence import State, at_rest
from ratecert.certificates.settings.setting import Setting
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.execution.stepping import Step
from ratecert.solvers.monitors.contraction import Judge
from ratecert.solvers.monitors.expectations import Expectations
from ratecert.solvers.monitors.readings import Reading, SaddleGauge, SumGauge
from ratecert.solvers.problems.nested.base import NestedProblem
from ratecert.solvers.problems.sampling import AnyProblem
from ratecert.solvers.problems.sums import SumProblem

MAX_STATE = 50_000_000
# Steps are measured in batches, which spares the device a wait for the host at each one.
BATCH_STEPS, BATCH_NUMBERS = 256, 500_000
Gauge = Callable[[State], Reading]
# Steps, with the state after each.
Checkpoints = Iterator[tuple[int, State]]


def starts(problem: AnyProblem | NestedProblem, runs: int, seed: int) -> dict[str, Floats]:
    """By space. Each run has a generator of its own, so it is the same in an ensemble of any size."""
    first = problem.start(np.random.default_rng([seed, 0]), 0)
    if (size := runs * sum(map(len, first))) > MAX_STATE:
        raise InputError(f"{runs:,} runs hold {size:,} numbers, past the limit of {MAX_STATE:,}: use fewer seeds")
    others = (problem.start(np.random.default_rng([seed, run]), run) for run in range(1, runs))
    return {space: np.column_stack(points) for space, *points in zip("xy", first, *others, strict=False)}


def at_rest_on(
    problem: AnyProblem, setting: Setting, start: Mapping[str, Floats], *, by_variable: bool = False
) -> State:
    """On the device, from a point in each space, or from a whole state."""
    spaces, to_device = setting.recurrence.spaces, problem.backend.to_device
    return {
        name: Batch(to_device(start[name] if by_variable else float(share) * start[spaces[name]]), spaces[name])
        for name, share in at_rest(setting.schedule).items()
    }


def gauge_of(problem: AnyProblem, setting: Setting, contraction: Contraction | None) -> Gauge:
    if isinstance(problem, SumProblem):
        return SumGauge(problem, setting, contraction).read
    return SaddleGauge(problem, setting, contraction).read


def first_reading(gauge: Gauge, state: State) -> Reading:
    with np.errstate(all="ignore"):
        start = gauge(state)
    if not np.isfinite(start).all():
        raise InputError("V is not finite at the start: the problem gives NaN there, or overflows in doubles")
    return start


def checkpoints(step: Step, state: State, iterations: int, stride: int, progress: Progress) -> Checkpoints:
    for k in range(iterations):
        state = step(k, state)
        if k % BATCH_STEPS == 0:
            progress("running", k, iterations)
        if (k + 1) % stride == 0 or k + 1 == iterations:
            yield k + 1, state


def follow(states: Checkpoints, gauge: Gauge, judge: Expectations, *, to_the_end: bool = True) -> State:
    """The last state. An overflow ends the run."""
    with np.errstate(all="ignore"):
        for k, state in states:
            judge.observe(k, gauge(state))
            if judge.overflow or (judge.violation and not to_the_end):
                break
    return state


def advance(
    problem: AnyProblem,
    step: Step,
    gauge: Gauge,
    rate: Fraction | None,
    state: State,
    iterations: int,
    progress: Progress,
) -> tuple[Judge, State]:
    """Holds every step to the rate. Gives the judgement and the last state."""
    backend, spaces = problem.backend, {name: variable.space for name, variable in state.items()}
    runs = next(iter(state.values())).array.shape[1]
    width = max(sum(variable.array.size for variable in state.values()), runs * problem.rows)
    batch = max(1, min(BATCH_STEPS, BATCH_NUMBERS // width))

    def side_by_side(states: list[dict[str, Batch]], name: str) -> Batch:
        stacked = backend.xp.stack([each[name].array for each in states], axis=1)
        return Batch(backend.xp.reshape(stacked, (stacked.shape[0], -1)), spaces[name])

    judge = Judge(first_reading(gauge, state), rate, iterations)
    with np.errstate(all="ignore"):
        while judge.steps < iterations and judge.overflow is None:
            states = []
            for k in range(judge.steps, min(judge.steps + batch, iterations)):
                states.append(state := step(k, state))
            reading = gauge({name: side_by_side(states, name) for name in state})
            judge.observe(Reading(*(part.reshape(-1, runs) for part in reading)))
            progress("running", judge.steps, iterations)
    return judge, state
