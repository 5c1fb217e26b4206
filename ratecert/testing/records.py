"""Holds a recorded trajectory to a certificate."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.methods.recurrence import TABLE, State, iterates
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.progress import silent
from ratecert.solvers.execution.starts import starts
from ratecert.solvers.execution.steppers import checkpoints
from ratecert.solvers.execution.trajectories import Trajectory
from ratecert.solvers.problems.sampling import Sampling
from ratecert.testing.noises import of_errors, shows_its_errors
from ratecert.testing.obedience import Finding, Power
from ratecert.testing.recurrences.sizes import Compared, at_all_sizes
from ratecert.testing.recurrences.steps import arrays_of, experiment
from ratecert.testing.subjects.epochs import Epochs
from ratecert.testing.subjects.steps import Steps
from ratecert.testing.subjects.views import MOVES, View, view_of
from ratecert.testing.trials import Trial, at_a_rate, over_a_horizon

# Each row has its count of moves, and its state.
Rows = Sequence[tuple[int, State]]


def _states(subject: Steps | Epochs, name: str, sampling: Sampling, record: Trajectory) -> list[State]:
    """Split each row into a state. A row holds the iterates, or all of the certificate's variables, side by side."""
    sizes, spaces = {space: len(x) for space, x in starts(sampling.problem, 1, 0).items()}, subject.spaces
    whole = [] if TABLE in spaces.values() else [list(spaces)]
    layouts = {sum(sizes[spaces[n]] for n in names): names for names in ([iterates(spaces)[s] for s in sizes], *whole)}
    rows, width, _ = record.points.shape
    if width not in layouts or rows < 2:
        wanted = " or ".join(f"{total} for {', '.join(names)}" for total, names in layouts.items())
        advice = "; it may be transposed" if rows in layouts else ""
        raise InputError(
            f"the trajectory has the wrong shape, {rows} rows of {width} numbers: on {name} it needs a row for the "
            f"start and for each later step, of {wanted}{advice}"
        )
    names = layouts[width]
    ends = list(accumulate(sizes[spaces[n]] for n in names))[:-1]
    return [
        {n: Batch(part, spaces[n]) for n, part in zip(names, np.split(row, ends), strict=True)} for row in record.points
    ]


def _steps(subject: Steps | Epochs, record: Trajectory, *, whole: bool) -> list[int]:
    """Count each row's moves from the first. Numbers that are all whole epochs of inner steps are read as such."""
    certified, steps = subject.certified, record.steps or list(range(len(record.points)))
    if not any(step % subject.stride for step in steps):
        steps = [step // subject.stride for step in steps]
    if steps[0] and not whole:
        raise InputError(
            f"the rows lack part of the state {', '.join(subject.spaces)}, so the trajectory must begin at rest, at "
            f"step 0 and not {steps[0]}"
        )
    if steps[0] and (certified.nu is not None or certified.horizon):
        raise InputError(f"these steps depend on k, so the trajectory must begin at step 0, not {steps[0]}")
    if certified.horizon and steps[: certified.horizon + 1] != list(range(certified.horizon + 1)):
        raise InputError(f"the trajectory needs the start and each of the horizon's {certified.horizon} steps")
    return [step - steps[0] for step in steps]


def _bounds(
    view: View | None, subject: Steps | Epochs, trial: Trial, rows: Rows, checks: Collection[str], level: float
) -> list[Finding]:
    """Hold the rows to the bound and, where every step of a noisy run is there, to the errors that are allowed."""
    findings, states = [], [state for _, state in rows]
    step = view.following(lambda k, _: states[k], trial.sampling.problem) if view else lambda k, _: states[k]
    if isinstance(subject, Steps) and subject.certified.horizon and "problems" in checks:
        findings.append(over_a_horizon(subject, trial, step, level / 2))
    elif "problems" in checks:
        pairs = checkpoints(step, trial.first, len(rows), 1, silent) if view else rows
        findings.append(at_a_rate(subject, trial, ((k * subject.stride, x) for k, x in pairs), len(rows), level / 2))
    if view and subject.is_random and "recurrence" in checks and shows_its_errors(view.subject, states[0]):
        findings.append(of_errors(view.subject, trial, states, level / 2))
    return findings


def judge_record(
    subject: Steps | Epochs, name: str, sampling: Sampling, record: Trajectory, checks: Collection[str], level: float
) -> Compared:
    """The recurrence is checked only if nothing is random and every step is there."""
    shown, *later = _states(subject, name, sampling, record)
    _, *steps = _steps(subject, record, whole=len(shown) == len(subject.spaces))
    if not np.isfinite(record.points[0]).all():
        fault = "at step 0, the state is NaN or has overflowed"
        return Compared([Finding(check="problems", problem=name, fault=fault, step=0, observed=np.nan)])
    first, problem = shown, sampling.problem
    if len(first) < len(subject.spaces):
        first = subject.rest(problem, {x.space: x.array for x in first.values()})
    most = subject.most_moves if isinstance(subject, Epochs) else subject.certified.horizon
    rows = [(step, state) for step, state in zip(steps, later, strict=True) if step <= (most or step)]
    if not rows:
        raise InputError(f"the trajectory has no row within the first restart, of {most} epochs")
    trial, view, compared = Trial("problems", name, sampling, first, rows[-1][0], subject.is_random), None, Compared()
    if isinstance(subject, Steps) and not subject.draws_components and trial.moves == len(rows):
        view = view_of(
            subject, problem, arrays_of(first), [] if subject.is_random else [arrays_of(x) for _, x in rows[:MOVES]]
        )
    if view and "recurrence" in checks and not subject.is_random:
        tried = experiment(view, name, problem, first, map(arrays_of, later), trial.moves)
        compared = at_all_sizes(None, [tried], trial.moves, trial.moves)
    compared.findings[:0] = _bounds(view, subject, trial, rows, checks, level)
    if compared.power.early > 1:
        still = _bounds(view, subject, replace(trial, is_planted=True), [(k, shown) for k, _ in rows], checks, level)
        compared.power = Power(1.0) if any(finding.fault for finding in still) else compared.power
    return compared
