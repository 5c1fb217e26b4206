"""Compares an optimiser with a theorem's epochs, on the indices that the optimiser drew."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from ratecert.certificates.methods.recurrence import State
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.execution.adapters.functions import Copies, Optimiser
from ratecert.solvers.execution.epochs import SumOracles, plain_arguments
from ratecert.solvers.execution.plain_steps import Arrays
from ratecert.solvers.problems.sums import SumProblem
from ratecert.testing.recurrences.lockstep import COLUMNS, Experiment
from ratecert.testing.recurrences.sizes import LARGE, Compared, at_all_sizes
from ratecert.testing.recurrences.steps import arrays_of
from ratecert.testing.subjects.epochs import Epochs
from ratecert.testing.trials import Trial

# A step of an epoch adds up terms of about this many times the state.
GROWTH = 4


def far_off(trial: Trial) -> Trial:
    """Start from so far away that the gradients are large enough to show clipping."""
    moved = {name: Batch(LARGE * (1 + np.abs(x.array)), x.space) for name, x in trial.first.items()}
    return replace(trial, problem=f"{trial.problem} from far away", first=moved)


def offset_of(trial: Trial) -> float:
    problem = trial.sampling.problem
    return float(np.abs(problem.solution).max()) if isinstance(problem, SumProblem) else 0.0


class _Scaled(SumOracles):
    gain: Floats

    def gradient(self, *arguments: Any) -> Floats:
        return np.asarray(self.gain * super().gradient(*arguments))


def _experiment(
    subject: Epochs, optimiser: Optimiser, trial: Trial, seed: int, order: Sequence[int] | None
) -> Experiment:
    """`order` says which of the optimiser's draws the epoch takes in turn. Without one, all components are alike."""
    theorem, drawn = subject.theorem, deque[list[int]]()
    copies = Copies(optimiser, subject.setup(trial.sampling, trial.first, seed, alike=order is None), 1)

    def theirs(first: State) -> Iterator[Arrays]:
        for k in count():
            shown = copies(k, first)
            drawn.append(copies.logs[0].drawn)
            if order is not None and len(drawn[-1]) != len(order):
                return
            yield arrays_of(shown)

    def model(k: int, state: Arrays, gain: Floats) -> tuple[Arrays, Arrays]:
        rows = np.array(drawn.popleft(), int)[list(order or ())]
        queue = iter(np.tile(rows[:, None, None], len(COLUMNS)))
        f = _Scaled(theorem, trial.sampling, partial(next, queue, None))
        f.gain = gain
        (last,) = deque(theorem.epoch(f, *state.values(), **plain_arguments(theorem)), maxlen=1)
        return dict(zip(state, last, strict=True)), dict(zip(state, last, strict=True))

    alike = " with all components alike, since f.sample did not draw the indices" if order is None else ""
    return Experiment(
        problem=trial.problem + alike,
        first=arrays_of(trial.first),
        spaces=subject.spaces,
        theirs=theirs(trial.first),
        model=model,
        moves=trial.moves,
        epsilon=trial.sampling.problem.backend.epsilon,
        growth=GROWTH * subject.stride,
        offset=offset_of(trial),
        stride=subject.stride,
    )


def _orders(steps: int, players: int) -> list[list[int]]:
    """List the orders of draws. Two players may draw step by step or one after the other, and either may be first."""
    places = np.arange(steps * players)
    tables = [places.reshape(steps, players), places.reshape(players, steps).T][:players]
    return [table[:, ::way].ravel().tolist() for table in tables for way in (1, -1)[:players]]


def of_epochs(subject: Epochs, optimiser: Optimiser, trial: Trial, seed: int) -> Compared:
    """An optimiser that draws its own indices is compared on identical components, which shows less."""
    orders: Sequence[list[int] | None] = _orders(subject.stride, len(subject.sizes(trial.first)))
    if next(iter(_experiment(subject, optimiser, trial, seed, orders[0]).theirs), None) is None:
        orders = [None]
    failures = []
    for order in orders:
        own = [_experiment(subject, optimiser, each, seed, order) for each in (trial, replace(far_off(trial), moves=1))]
        if not (compared := at_all_sizes(None, own, trial.moves, trial.moves)).findings[0].fault:
            return compared
        failures.append(compared)
    return max(failures, key=lambda each: each.findings[0].step or 0)
