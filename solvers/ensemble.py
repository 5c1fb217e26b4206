"""Advances an ensemble of runs with the very step function that was traced for the proof."""

from fractions import Fraction

import numpy as np

from ratecert.certificates.claims import Contraction, Setting
from ratecert.certificates.errors import InputError
from ratecert.certificates.methods import METHODS
from ratecert.solvers.backends import Array
from ratecert.solvers.exact import Floats
from ratecert.solvers.gauge import Gauge, Reading
from ratecert.solvers.judge import Judge
from ratecert.solvers.problems.base import SaddleProblem
from ratecert.solvers.progress import Progress

MAX_STATE = 50_000_000
# Steps are measured in batches, which spares the device a wait for the host at each one.
BATCH_STEPS, BATCH_NUMBERS = 256, 500_000
METRICS = {"gap": ("a",), "distance": ("|x - x*|^2", "|y - y*|^2")}


def starts(problem: SaddleProblem, runs: int, seed: int) -> list[Floats]:
    """Each run has a generator of its own, so it is the same in an ensemble of any size."""
    first = problem.start(np.random.default_rng([seed, 0]), 0)
    if (size := runs * sum(map(len, first))) > MAX_STATE:
        raise InputError(f"{runs:,} runs hold {size:,} numbers, past the limit of {MAX_STATE:,}: use fewer seeds")
    others = (problem.start(np.random.default_rng([seed, run]), run) for run in range(1, runs))
    return [np.column_stack(variable) for variable in zip(first, *others, strict=True)]


def advance(
    problem: SaddleProblem,
    setting: Setting,
    contraction: Contraction | None,
    first: list[Floats],
    iterations: int,
    progress: Progress,
) -> tuple[Judge, dict[str, Floats]]:
    """The judgement and the last state. Without a contraction, the class's metric is traced in the place of V."""
    method, backend, xp = METHODS[setting.method], problem.backend, problem.backend.xp
    steps = {name: float(value) for name, value in setting.steps.items()}
    metric = dict.fromkeys(METRICS[setting.function_class.metric_name], Fraction(1))
    try:
        gauge = Gauge(problem, setting, contraction.lyapunov if contraction else metric)
    except OverflowError:
        raise InputError("the ratios of the constants lie outside the range of doubles: rescale the problem") from None
    state, runs = tuple(map(backend.to_device, first)), first[0].shape[1]
    batch = max(1, min(BATCH_STEPS, BATCH_NUMBERS // sum(variable.size for variable in state)))

    def side_by_side(history: tuple[Array, ...]) -> Array:
        return xp.reshape(xp.stack(history, axis=1), (history[0].shape[0], -1))

    with np.errstate(all="ignore"):
        start = gauge.read(*state)
        if not np.isfinite(start).all():
            raise InputError("V is not finite at the start: the problem gives NaN there, or overflows in doubles")
        judge = Judge(start, contraction.rate if contraction else None, iterations)
        while judge.steps < iterations and judge.overflow is None:
            states = []
            for _ in range(min(batch, iterations - judge.steps)):
                states.append(state := method.step(problem, *state, **steps))
            reading = gauge.read(*map(side_by_side, zip(*states, strict=True)))
            judge.observe(Reading(*(part.reshape(-1, runs) for part in reading)))
            progress("running", judge.steps, iterations)
    return judge, {name: backend.to_host(variable) for name, variable in zip(method.state, state, strict=True)}
