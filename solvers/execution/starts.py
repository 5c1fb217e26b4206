"""Draws the starting points of an ensemble, and puts a method at rest there."""

from collections.abc import Mapping

import numpy as np

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.methods.recurrence import State, at_rest
from ratecert.certificates.settings.setting import Setting
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.problems.nested.base import NestedProblem
from ratecert.solvers.problems.sampling import AnyProblem

MAX_STATE = 50_000_000


def starts(problem: AnyProblem | NestedProblem, runs: int, seed: int) -> dict[str, Floats]:
    """Draw the starts, by space. Each run has its own generator, so it is the same in an ensemble of any size."""
    first = problem.start(np.random.default_rng([seed, 0]), 0)
    if (size := runs * sum(map(len, first))) > MAX_STATE:
        raise InputError(f"{runs:,} runs hold {size:,} numbers, past the limit of {MAX_STATE:,}: use fewer seeds")
    others = (problem.start(np.random.default_rng([seed, run]), run) for run in range(1, runs))
    return {space: np.column_stack(points) for space, *points in zip("xy", first, *others, strict=False)}


def at_rest_on(
    problem: AnyProblem, setting: Setting, start: Mapping[str, Floats], *, by_variable: bool = False
) -> State:
    """Return the state at rest on the device, from a point in each space or, if `by_variable`, from a whole state."""
    spaces, to_device = setting.recurrence.spaces, problem.backend.to_device
    return {
        name: Batch(to_device(start[name] if by_variable else float(share) * start[spaces[name]]), spaces[name])
        for name, share in at_rest(setting.schedule).items()
    }
