"""Says what an optimiser's code does instead of the certified step, by trying the usual bugs on that step."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ratecert.certificates.axioms.oracles import ORACLES
from ratecert.certificates.methods.recurrence import Call, at_rest, iterates
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.execution.plain_steps import Arrays
from ratecert.testing.recurrences.lockstep import Experiment, Mismatch, times
from ratecert.testing.subjects.views import View, with_gain

# A bug must give so many moves, to within this share of how far they are from the certified ones.
WINDOW, CLOSE = 5, 0.02


@dataclass(frozen=True)
class _Bug:
    """A bug of the amount a changes each `answer`, or the `state` before the step, or else only scales the moves."""

    words: Callable[[float], str]
    answer: Callable[[float, Call, Floats, Floats], Floats] | None = None
    state: Callable[[float, Arrays], Arrays] | None = None


def _bugs(view: View, space: str) -> Iterator[_Bug]:
    spaces, shares = view.subject.spaces, at_rest(view.subject.setting.schedule)
    firsts = iterates(spaces)

    def in_space(call: Call) -> bool:
        return ORACLES[call.oracle].signature.result == space

    def shifted(by: Callable[[Floats], Floats | float]) -> Callable[[float, Call, Floats, Floats], Floats]:
        return lambda a, call, x, found: found if call.term or ORACLES[call.oracle].lands else found + a * by(x)

    def forgetting(a: float, state: Arrays) -> Arrays:
        return {name: x + a * (x - float(shares[name]) * state[firsts[spaces[name]]]) for name, x in state.items()}

    def step(a: float, place: str = "") -> str:
        return f"the step{place} is {times(1 + a)} times the certified one"

    def momentum(a: float) -> str:
        return (
            "the momentum is lost" if abs(1 + a) < 1e-3 else f"the momentum is {times(1 + a)} times the certified one"
        )

    yield _Bug(step, lambda a, call, x, found: with_gain(1 + a, call, x, found))
    if len(firsts) > 1:
        yield _Bug(lambda a: step(a, f" in {space}"), lambda a, call, x, found: found * (1 + a * in_space(call)))
    yield _Bug(step)
    if len(spaces) > len(firsts):
        yield _Bug(momentum, state=forgetting)
    if len(firsts) == 1:
        yield _Bug(lambda a: f"{a:.3g} x is added to the gradient, as by a weight decay", shifted(lambda x: x))
    yield _Bug(lambda a: f"{a:.3g} is added to each entry of the gradient", shifted(lambda _: 1.0))


class _Replay:
    """This replays the certified run from just before a mismatch."""

    def __init__(self, view: View, tried: Experiment, found: Mismatch, answer: Callable[..., Floats]) -> None:
        self._view, self._answer, self._k, self._name = view, answer, found.k, found.name
        self._state = self._shown = tried.first
        for k in range(found.k):
            self._state, self._shown = tried.model(k, self._state, np.ones(1))
        rows = [tried.first, *islice(tried.theirs, min(found.k + WINDOW, tried.moves))]
        self.theirs = np.diff([row[found.name][:, 0] for row in rows[found.k :]], axis=0)

    def moves(self, bug: _Bug | None = None, amount: float = 0.0, lasting: int = WINDOW) -> Floats:
        state, rows = self._state, [self._shown[self._name]]
        for k in range(len(self.theirs)):
            a = amount if k < lasting else 0.0

            def answer(call: Call, points: list[Floats], a: float = a) -> Floats:
                found = self._answer(call, points)
                return bug.answer(a, call, points[0], found) if bug and bug.answer else found

            state, shown = self._view.advance(self._k + k, answer, bug.state(a, state) if bug and bug.state else state)
            rows.append(shown[self._name])
        moves = np.diff(np.hstack(rows).T, axis=0)
        moves[:lasting] *= 1 + amount if bug and not (bug.answer or bug.state) else 1
        return np.asarray(moves)


def explanation(view: View, tried: Experiment, found: Mismatch, answer: Callable[..., Floats]) -> str | None:
    """`tried` repeats the experiment. After the first wrong move, only the flat coordinate is free of its echoes."""
    replay, fits = _Replay(view, tried, found, answer), []
    ours = replay.moves()
    miss = replay.theirs - ours
    for bug in _bugs(view, tried.spaces[found.name]):
        if not (effect := (replay.moves(bug, 1.0) - ours)[0]).any():
            continue
        amount = float(effect @ miss[0] / (effect @ effect))
        for lasting, when in (WINDOW, f"from step {found.k}"), (1, f"at step {found.k}"):
            left = np.abs(replay.theirs - replay.moves(bug, amount, lasting))
            if (worst := max(left[0].max(), left[:, 0].max())) <= CLOSE * np.abs(miss).max() + found.allowed / 8:
                fits.append((max(worst, found.allowed / 32), f"{when} {bug.words(amount)}"))
    return min(fits, key=lambda fit: fit[0])[1] if fits else None
