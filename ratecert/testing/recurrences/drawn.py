"""Compares an optimiser with a step that draws indices and coins.

It may draw them in any way, so they are read off its moves: of the rows that it asked for, and the ways in which the
coins can fall, a few histories that give its moves best are kept, and the best of them is then held to it.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ratecert.certificates.methods.draws import chances, indices, outcomes, parted
from ratecert.certificates.methods.recurrence import Call, iterates
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.execution.adapters.functions import Copies, Optimiser
from ratecert.solvers.execution.adapters.handles import Log
from ratecert.solvers.execution.plain_steps import Arrays
from ratecert.testing.recurrences.epochs import far_off, offset_of
from ratecert.testing.recurrences.lockstep import COLUMNS, FINEST, Experiment
from ratecert.testing.recurrences.sizes import SHORT, Compared, at_all_sizes
from ratecert.testing.recurrences.steps import arrays_of
from ratecert.testing.samples import frequency
from ratecert.testing.subjects.drawn import Drawn
from ratecert.testing.subjects.views import with_gain
from ratecert.testing.trials import Trial

HISTORIES, CANDIDATES = 4, 6
# A coin is followed for so many heads, within limits on the moves and on the numbers that they touch.
HEADS, MOST_MOVES, MOST_NUMBERS = 40, 3000, 10**8
# A coin can be read only while the moves are this many roundings long.
LEGIBLE = 1e4
# A draw gives the value of each index and of each coin.
Draw = Mapping[str, Any]


def _advanced(subject: Drawn, trial: Trial, state: Arrays, draw: Draw, gain: Any = 1.0) -> Arrays:
    """Take the certified step, where the draw has an array for each name, with an entry for each column."""
    sampling, columns = trial.sampling, np.arange(next(iter(state.values())).shape[-1])

    def answer(call: Call, points: list[Floats]) -> Any:
        name, drawn = parted(call.oracle)
        if name == "mean":
            return points[0].mean(axis=0)
        if name == "row":
            return points[0][draw[drawn], :, columns].T
        if name == "write":
            (table := points[0].copy())[draw[drawn], :, columns] = points[1].T
            return table
        if name.startswith("pick"):
            return np.where(draw[drawn], *points)
        if drawn:
            return gain * sampling.components.gradient(name, points, draw[drawn][None])
        found = sampling.problem.answer(name, call.term, points, None if call.step is None else float(call.step))
        return with_gain(gain, call, points[0], found)

    step = subject.plain_step(0)
    return step.after(step.answered(answer, state))


class _History(NamedTuple):
    draw: Draw
    earlier: "_History | None"


def _candidates(subject: Drawn, log: Log) -> list[Draw]:
    """List the draws that a move may have had. In a pass over all rows, those that were drawn are asked for again."""
    step, counts = subject.recurrence(0), Counter(log.used)
    least = min(counts.values(), default=0) if len(counts) > CANDIDATES else 0
    rows = list(dict.fromkeys([*log.drawn[:2], *(row for row in counts if counts[row] > least)]))[:CANDIDATES] or [0]
    sides = [outcome for _, outcome in outcomes(step)]
    if len(log.tosses) == len(coins := chances(step)) == 1:
        sides = [dict.fromkeys(coins, log.tosses[0][1])]
    names = indices(step)
    return [
        {**dict(zip(names, each, strict=True)), **side} for each in product(rows, repeat=len(names)) for side in sides
    ]


@dataclass
class _Reading:
    """A reading has the optimiser's rows, and the draws that give them best."""

    rows: list[Arrays]
    draws: list[Draw]


def _read(subject: Drawn, optimiser: Optimiser, trial: Trial, seed: int) -> _Reading:
    copies = Copies(optimiser, subject.setup(trial.sampling, trial.first, seed), 1)
    state, names = arrays_of(trial.first), list(iterates(subject.spaces).values())
    rows, histories, scores = [state], list[_History | None]([None]), np.zeros(1)
    for k in range(trial.moves):
        rows.append(arrays_of(copies(k, trial.first)))
        draws = _candidates(subject, copies.logs[0])
        old = {name: x.repeat(len(draws), axis=-1) for name, x in state.items()}
        new = _advanced(subject, trial, old, {n: np.tile([each[n] for each in draws], len(scores)) for n in draws[0]})
        misses = sum(np.abs(new[n] - old[n] - (rows[-1][n] - rows[-2][n])).max(axis=0) for n in names)
        scores = np.nan_to_num(scores.repeat(len(draws)) / 2 + misses, nan=np.inf)
        # Histories that have led to the same state count once.
        marks, kept = np.array([x.reshape(-1, len(scores)).sum(axis=0) for x in new.values()]), list[int]()
        for place in np.argsort(scores, kind="stable").tolist():
            if len(kept) < HISTORIES and not any(np.allclose(marks[:, place], marks[:, n], 1e-12, 0) for n in kept):
                kept.append(place)
        histories = [_History(draws[place % len(draws)], histories[place // len(draws)]) for place in kept]
        state, scores = {name: x[..., kept] for name, x in new.items()}, scores[kept]
    history, found = histories[0], []
    while history:
        found.append(history.draw)
        history = history.earlier
    return _Reading(rows[1:], found[::-1])


def _experiment(subject: Drawn, trial: Trial, reading: _Reading) -> Experiment:
    def model(k: int, state: Arrays, gain: Floats) -> tuple[Arrays, Arrays]:
        new = _advanced(subject, trial, state, {n: np.full(len(COLUMNS), x) for n, x in reading.draws[k].items()}, gain)
        return new, dict(new)

    return Experiment(
        problem=trial.problem,
        first=arrays_of(trial.first),
        spaces=subject.spaces,
        # The other variables show in the iterates, and a wrong reading of the last coin would not.
        theirs=({name: row[name] for name in iterates(subject.spaces).values()} for row in reading.rows),
        model=model,
        moves=len(reading.rows),
        epsilon=trial.sampling.problem.backend.epsilon,
        # A table's mean may be kept as a running sum.
        growth=subject.growth * (1 + len(reading.rows) / subject.n),
        offset=offset_of(trial) * min(1, subject.growth - 2),
    )


def _legible(trial: Trial, reading: _Reading) -> Iterator[Draw]:
    """Yield the draws until the run has settled. The first coin moves nothing, and the last ones have not shown yet."""
    points = np.array([next(iter(row.values()))[:, 0] for row in reading.rows])
    least = LEGIBLE * max(trial.sampling.problem.backend.epsilon, FINEST) * np.abs(points).max()
    moving = np.flatnonzero(np.abs(np.diff(points, axis=0)).max(axis=1) > least)
    yield from reading.draws[1 : max(0, int(moving.max(initial=0)) - 2)]


def with_its_tables(subject: Drawn, optimiser: Optimiser, trial: Trial, seed: int) -> Drawn:
    """Find whether the optimiser fills its tables at the start, or starts them at 0. V contracts from either."""
    for variant in subject, subject.with_empty_tables():
        short = replace(trial, moves=2, first=variant.rest(trial.sampling.problem, trial.start(subject)))
        tried = _experiment(variant, short, _read(variant, optimiser, short, seed))
        if not at_all_sizes(None, [tried], 2, 2).findings[0].fault:
            return variant
    return subject


def of_drawn(
    subject: Drawn, optimiser: Optimiser, trial: Trial, seed: int, level: float, *, is_open_ended: bool
) -> Compared:
    coins, numbers = chances(subject.recurrence(0)), sum(x.array.size for x in trial.first.values())
    wanted = max((int(HEADS / chance) for chance in coins.values()), default=0) if is_open_ended else 0
    trial = replace(trial, moves=max(trial.moves, min(wanted, MOST_MOVES, MOST_NUMBERS // numbers)))
    far = replace(far_off(trial), moves=min(SHORT, trial.moves))
    far = replace(far, first=subject.rest(trial.sampling.problem, far.start(subject)))
    reading = _read(subject, optimiser, trial, seed)
    own = _experiment(subject, trial, reading), _experiment(subject, far, _read(subject, optimiser, far, seed))
    compared = at_all_sizes(None, own, trial.moves, trial.moves)
    for coin, chance in () if compared.findings[0].fault else coins.items():
        heads = [draw[coin] for draw in _legible(trial, reading)]
        compared.findings.append(frequency("the coin fell heads", heads, float(chance), trial.problem, level / 2))
    return compared
