"""Holds a recorded trajectory to a certificate."""

from collections.abc import Collection, Iterator
from itertools import accumulate

import numpy as np

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.methods.recurrence import State, iterates
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.execution.starts import starts
from ratecert.solvers.execution.trajectories import Trajectory
from ratecert.solvers.problems.sampling import Sampling
from ratecert.testing import recurrences
from ratecert.testing.obedience import Finding
from ratecert.testing.subjects import Epochs, Steps
from ratecert.testing.trials import Trial, at_a_rate, over_a_horizon


def _states(subject: Steps | Epochs, name: str, sampling: Sampling, record: Trajectory) -> list[State]:
    """Split each row into a state. A row holds the iterates, or all of the certificate's variables, side by side."""
    sizes, spaces = {space: len(x) for space, x in starts(sampling.problem, 1, 0).items()}, subject.spaces
    layouts = {
        sum(sizes[spaces[n]] for n in names): names for names in ([iterates(spaces)[s] for s in sizes], list(spaces))
    }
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


def judge_record(
    subject: Steps | Epochs, name: str, sampling: Sampling, record: Trajectory, checks: Collection[str], level: float
) -> Iterator[Finding]:
    """Yield the findings on a record. The recurrence is checked only if nothing is random and every step is there."""
    first, *later = _states(subject, name, sampling, record)
    _, *steps = _steps(subject, record, whole=len(first) == len(subject.spaces))
    if not np.isfinite(record.points[0]).all():
        yield Finding(
            check="problems",
            problem=name,
            fault="at step 0, the state is NaN or has overflowed",
            step=0,
            observed=np.nan,
        )
        return
    if len(first) < len(subject.spaces):
        first = subject.rest(sampling.problem, {x.space: x.array for x in first.values()})
    most = subject.most_moves if isinstance(subject, Epochs) else subject.certified.horizon
    pairs = [(step, state) for step, state in zip(steps, later, strict=True) if step <= (most or step)]
    if not pairs:
        raise InputError(f"the trajectory has no row within the first restart, of {most} epochs")
    trial = Trial("problems", name, sampling, first, pairs[-1][0], subject.is_random)
    if isinstance(subject, Steps) and subject.certified.horizon and "problems" in checks:
        yield over_a_horizon(subject, trial, lambda k, _: later[k], level)
    elif "problems" in checks:
        yield at_a_rate(subject, trial, ((step * subject.stride, state) for step, state in pairs), len(pairs), level)
    if "recurrence" in checks and isinstance(subject, Steps) and not subject.is_random and trial.moves == len(pairs):

        def beside() -> recurrences.Pairs:
            ours = first
            for k, theirs in enumerate(later[: trial.moves]):
                yield theirs, (ours := subject.certified_step(sampling.problem.answer, k, ours))
                ours = ours | theirs

        yield recurrences.compared(trial, beside(), 1, recurrences.growth_of(subject))
