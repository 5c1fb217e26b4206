"""Advances an ensemble of runs, and holds each step to a certified rate."""

import numpy as np

from ratecert.certificates.claims import Contraction
from ratecert.certificates.errors import InputError
from ratecert.certificates.methods.base import Method
from ratecert.certificates.settings import Setting
from ratecert.solvers.batches import Batch
from ratecert.solvers.exact import Floats
from ratecert.solvers.gauge import Reading, SaddleGauge, SumGauge
from ratecert.solvers.judge import Judge
from ratecert.solvers.problems.base import SaddleProblem
from ratecert.solvers.problems.sums import SumProblem
from ratecert.solvers.progress import Progress
from ratecert.solvers.stepping import on_batches, stepper

MAX_STATE = 50_000_000
# Steps are measured in batches, which spares the device a wait for the host at each one.
BATCH_STEPS, BATCH_NUMBERS = 256, 500_000
AnyProblem = SaddleProblem | SumProblem


def starts(problem: AnyProblem, runs: int, seed: int) -> dict[str, Floats]:
    """By space. Each run has a generator of its own, so it is the same in an ensemble of any size."""
    first = problem.start(np.random.default_rng([seed, 0]), 0)
    if (size := runs * sum(map(len, first))) > MAX_STATE:
        raise InputError(f"{runs:,} runs hold {size:,} numbers, past the limit of {MAX_STATE:,}: use fewer seeds")
    others = (problem.start(np.random.default_rng([seed, run]), run) for run in range(1, runs))
    return {space: np.column_stack(points) for space, *points in zip("xy", first, *others, strict=False)}


def advance(
    problem: AnyProblem,
    method: Method,
    setting: Setting,
    contraction: Contraction | None,
    first: dict[str, Floats],
    iterations: int,
    progress: Progress,
) -> tuple[Judge, dict[str, Floats]]:
    """The judgement and the last state, from the first one."""
    backend, spaces = problem.backend, setting.recurrence.spaces
    step = stepper(method, setting, None, on_batches(problem.answer))
    gauge = (
        SumGauge(problem, setting, contraction)
        if isinstance(problem, SumProblem)
        else SaddleGauge(problem, setting, contraction)
    )
    state = {name: Batch(backend.to_device(first[name]), space) for name, space in spaces.items()}
    runs = next(iter(first.values())).shape[1]
    width = max(sum(variable.size for variable in first.values()), runs * problem.rows)
    batch = max(1, min(BATCH_STEPS, BATCH_NUMBERS // width))

    def side_by_side(states: list[dict[str, Batch]], name: str) -> Batch:
        stacked = backend.xp.stack([each[name].array for each in states], axis=1)
        return Batch(backend.xp.reshape(stacked, (stacked.shape[0], -1)), spaces[name])

    with np.errstate(all="ignore"):
        start = gauge.read(state)
        if not np.isfinite(start).all():
            raise InputError("V is not finite at the start: the problem gives NaN there, or overflows in doubles")
        judge = Judge(start, contraction.rate if contraction else None, iterations)
        while judge.steps < iterations and judge.overflow is None:
            states = []
            for _ in range(min(batch, iterations - judge.steps)):
                states.append(state := step(0, state))
            reading = gauge.read({name: side_by_side(states, name) for name in state})
            judge.observe(Reading(*(part.reshape(-1, runs) for part in reading)))
            progress("running", judge.steps, iterations)
    return judge, {name: backend.to_host(variable.array) for name, variable in state.items()}
