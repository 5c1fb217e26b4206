"""Draws the starting points of an ensemble, and puts a method at rest there."""

from collections.abc import Collection, Mapping

import numpy as np

from ratecert.certificates.core.errors import InputError, counted
from ratecert.certificates.methods.draws import gradient_shares
from ratecert.certificates.methods.recurrence import MAPS, State, at_rest, in_range
from ratecert.certificates.methods.sampling import names_a_table
from ratecert.certificates.settings.setting import Setting
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.tables import Table
from ratecert.solvers.problems.components.every import every_gradient, spans
from ratecert.solvers.problems.nested.base import NestedProblem
from ratecert.solvers.problems.sampling import AnyProblem, Sampling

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
    state = {
        name: Batch(to_device(start[name] if by_variable else float(share) * start[spaces[name]]), spaces[name])
        for name, share in at_rest(setting.schedule).items()
    }
    for name in () if by_variable else in_range(setting.recurrence):
        state[name] = Batch(problem.answer(MAPS[0], -1, [state[name].array], None))
    return state


def require_room(variables: Collection[str], n: int, start: Mapping[str, Floats]) -> None:
    """Refuse tables that would be too large, before anything is spent on them."""
    size, runs = start["x"].shape
    if (each := sum(map(names_a_table, variables)) * n * size) * runs > MAX_STATE:
        advice = f"use at most --seeds {MAX_STATE // each}, or" if each <= MAX_STATE else "use"
        raise InputError(
            f"the tables of {counted(runs, 'run')} hold {each * runs:,} numbers, past the limit of {MAX_STATE:,}: "
            f"{advice} a method with a snapshot, such as l-svrg"
        )


def at_rest_with_tables(sampling: Sampling, setting: Setting, start: Mapping[str, Floats]) -> State:
    """Return the state at rest. A table that rests at the components' gradients starts with those at the start."""
    backend, components, step = sampling.problem.backend, sampling.components, setting.recurrence
    points, shares = {space: backend.to_device(x) for space, x in start.items()}, at_rest([step])
    xp, (size, runs), tables = backend.xp, start["x"].shape, {}
    for name, share in gradient_shares(step).items():
        stored = backend.to_device(np.empty((components.n * runs, size)))
        for span in spans(components.n, runs * size):
            gradients = every_gradient(backend, components, points["x"], span)
            rows = float(shares[name]) * points["x"].T + float(share) * gradients
            stored[span.start * runs : span.stop * runs, :] = xp.reshape(rows, (-1, size))
        tables[name] = Table.of(backend, stored, runs)
    return {
        name: tables.get(name) or Batch(float(shares[name]) * points[space], space)
        for name, space in step.spaces.items()
    }
