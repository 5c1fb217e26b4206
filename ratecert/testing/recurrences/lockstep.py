"""Compares an optimiser's moves with the certified ones, and measures how small an error the comparison would show.

Moves are compared and not positions, so the allowance does not grow with the errors that have piled up. Beside the
certified run go four shadows. Two are shaken in each step, to show how far rounding carries. Two take a longer step,
from the start or in the last quarter, to show how far a wrong step would stand out.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.execution.plain_steps import Arrays
from ratecert.testing.obedience import Finding, Power

# So many roundings are allowed in each step. Certificates keep irrational coefficients to twelve digits.
ROUNDINGS, FINEST, SINGLE = 16, 2.0**-40, 2.0**-23
# A coefficient in float32 may spoil a move by so many roundings, since 1 - 0.999^k loses three digits.
OF_MOVE = 4096
PLAIN, DRIFTING, JITTERING, EARLY, LATE = COLUMNS = range(5)
SHAKE, LONGER, BLOCK_NUMBERS = 1e-10, 1e-5, 10**6
# A model takes k, a state, and a factor on the step for each column. It gives the next state, and what is shown of it.
Model = Callable[[int, Arrays, Floats], tuple[Arrays, Arrays]]


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """The `model` starts from `first`, and `theirs` yields what the optimiser shows after each of up to `moves`.

    A move is `stride` steps, and adds up terms that are `growth` times the state, or the `offset` of its space.
    Beyond rounding, it may be off by the share `leeway` of the longest move so far.
    """

    problem: str
    first: Arrays
    spaces: Mapping[str, str]
    theirs: Iterable[Arrays]
    model: Model
    moves: int
    epsilon: float
    growth: float
    offset: float = 0.0
    stride: int = 1
    leeway: float = 0.0
    aside: str = ""


@dataclass(frozen=True)
class Mismatch:
    """In move k, counted from 0, the variable `name` was `observed` to be that far from its certified move."""

    k: int
    name: str
    observed: float
    allowed: float
    theirs: Floats
    ours: Floats

    @property
    def ratio(self) -> float:
        return float(np.sum(self.theirs * self.ours) / np.sum(self.ours**2)) if self.ours.any() else np.nan

    @property
    def is_along(self) -> bool:
        return bool(np.abs(self.theirs - self.ratio * self.ours).max() <= self.observed / 50 + self.allowed / 8)

    def finding(self, problem: str, cause: str | None, other: str, stride: int = 1) -> Finding:
        move, step = f"{'step' if stride == 1 else 'epoch'} {self.k}", (self.k + 1) * stride
        if not np.isfinite(self.observed):
            cause = f"{move} gives NaN or overflows"
        elif cause is None:
            way = f"{times(self.ratio)} times as far as" if self.is_along else "in another direction than"
            cause = f"{move} moves {self.name} {way} {other}"
        numbers = f"is off by {self.observed:.3g}, where rounding allows {self.allowed:.3g}"
        found = Finding(check="recurrence", problem=problem, step=step, observed=self.observed, allowed=self.allowed)
        return replace(found, fault=f"{cause}: the move to {self.name}_{step} {numbers}")


def times(ratio: float) -> str:
    """Write a ratio with enough digits to tell it from 1."""
    digits = 2 - int(np.floor(np.log10(abs(ratio - 1)))) if 0 < abs(ratio - 1) < 1 else 2
    return repr(float(f"{ratio if abs(ratio) > 1e-3 else round(ratio, 15):.{digits}e}") + 0.0)


@dataclass
class Outcome:
    experiment: Experiment
    moves: int = 0
    mismatch: Mismatch | None = None
    # These are how many allowances a relative error of 1 in the step would have stood out by.
    signals: Floats = field(default_factory=lambda: np.zeros(2))

    @property
    def power(self) -> Power:
        return Power.of(*self.signals.tolist(), steps=self.moves * self.experiment.stride)

    def finding(self, cause: str | None = None) -> Finding:
        """Say what the code does, by the `cause` if one was found."""
        tried, found = self.experiment, self.mismatch
        if found is None:
            return Finding(check="recurrence", problem=tried.problem + tried.aside)
        unit = "step" if tried.stride == 1 else "epoch"
        is_slight = found.observed <= found.allowed * SINGLE / max(tried.epsilon, FINEST) / 4
        if is_slight and tried.epsilon < SINGLE and not tried.leeway:
            hint = 'precision="float32" would allow it'
            cause = f"{cause}, though {hint}" if cause else f"{unit} {found.k} is off by so little that {hint}"
        return found.finding(tried.problem + tried.aside, cause, "the certified one", tried.stride)


def _certified(tried: Experiment, runs: int) -> Iterator[tuple[Arrays, dict[str, float]]]:
    """Yield what the certified run and its shadows show, and the size of each variable so far."""
    state = {name: np.tile(x, len(COLUMNS)) for name, x in tried.first.items()}
    drift, jitter, early, late = ((np.repeat(COLUMNS, runs) == column) * 1.0 for column in COLUMNS[1:])
    gains, random = (1 + LONGER * early, 1 + LONGER * (early + late)), np.random.default_rng(0)
    # Neighbouring variables drift apart, since two iterates that drift together give no velocity.
    shakes = {name: [SHAKE * ((-1) ** n * drift + way * jitter) for way in (1, -1)] for n, name in enumerate(state)}
    sizes = {name: float(np.abs(x).max()) for name, x in tried.first.items()}
    for k in range(tried.moves):
        state, shown = tried.model(k, state, gains[4 * k >= 3 * (tried.moves - 1)])
        sizes, ways = dict(sizes), random.bit_generator.random_raw()
        for place, (name, x) in enumerate(state.items()):
            sizes[name] = max(sizes[name], float(np.abs(x[..., :runs]).max()))
            state[name] = x + sizes[name] * shakes[name][ways >> place & 1]
        yield shown, sizes


def lockstep(tried: Experiment) -> Outcome:
    runs, outcome = next(iter(tried.first.values())).shape[-1], Outcome(tried)
    their_run, our_run, length = islice(tried.theirs, tried.moves), _certified(tried, runs), 4
    unit, most = (
        ROUNDINGS * max(tried.epsilon, FINEST) * tried.growth,
        BLOCK_NUMBERS // sum(map(np.size, tried.first.values())),
    )
    their_last, our_last = dict(tried.first), {name: np.tile(x, len(COLUMNS)) for name, x in tried.first.items()}
    spread, longest = dict.fromkeys(tried.first, tried.offset), dict.fromkeys(tried.first, 0.0)
    while theirs := list(islice(their_run, length)):
        ours, found = list(islice(our_run, len(theirs))), []
        for name in theirs[0]:
            moved = np.diff([their_last[name], *(row[name] for row in theirs)], axis=0)
            meant = np.diff([our_last[name], *(shown[name] for shown, _ in ours)], axis=0)
            plain, *shadows = np.split(meant, len(COLUMNS), axis=-1)
            observed, *strays = (
                np.abs(each - plain).reshape(len(theirs), -1).max(axis=1) for each in (moved, *shadows)
            )
            carried = np.maximum([sizes[name] for _, sizes in ours], np.maximum(*strays[:2]) / SHAKE)
            reach = np.maximum(np.maximum.accumulate(carried), spread[name])
            # Once the certified run has left the range of floats, there is nothing to compare with.
            is_held, allowed = reach < (1e30 if tried.epsilon >= SINGLE else 1e250), np.maximum(unit * reach, 1e-300)
            if tried.leeway:
                lengths = np.abs(plain).reshape(len(theirs), -1).max(axis=1)
                lengths = np.maximum.accumulate(lengths.clip(min=longest[name]))
                allowed, longest[name] = allowed + tried.leeway * lengths, lengths[-1]
            for k in np.flatnonzero(is_held & ~(observed <= allowed))[:1].tolist():
                found.append(Mismatch(outcome.moves + k, name, observed[k], allowed[k], moved[k], plain[k]))
            signals = (np.array(strays[2:]) / (LONGER * allowed)).max(axis=1, where=is_held, initial=0)
            outcome.signals, spread[name] = np.maximum(outcome.signals, signals), reach[-1]
        their_last, our_last, outcome.moves = theirs[-1], ours[-1][0], outcome.moves + len(theirs)
        if found:
            outcome.mismatch = min(found, key=lambda each: each.k)
            break
        length = max(1, min(4 * length, 256, most))
    return outcome
