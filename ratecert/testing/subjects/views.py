"""Relates what an optimiser shows to the certificate's variables, since it may store another point than the iterate."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from ratecert.certificates.axioms.oracles import ORACLES
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.methods.recurrence import MAPS, Call, State, at_rest, iterates
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.execution.plain_steps import Answering, Arrays, Combination
from ratecert.solvers.execution.stepping import Step
from ratecert.solvers.problems.sampling import AnyProblem
from ratecert.testing.subjects.steps import Steps

# So many moves decide which point is shown.
MOVES = 5
# They agree with a point to within the first share in doubles, and the second in float32.
SHARES = 1e-9, 1e-3


def answering(problem: AnyProblem) -> Answering:
    def answer(call: Call, points: list[Floats]) -> Any:
        return problem.answer(call.oracle, call.term, points, None if call.step is None else float(call.step))

    return answer


def with_gain(gain: Any, call: Call, point: Floats, found: Floats) -> Floats:
    """Lengthen a step by its call's answer: a gradient, or the way to the landing of a prox."""
    if call.oracle in MAPS:
        return found
    return np.asarray(point + gain * (found - point) if ORACLES[call.oracle].lands else gain * found)


@dataclass(frozen=True)
class View:
    """In the iterate's place the optimiser shows `point(k)`, a combination of step k's variables and results.

    If that `lands`, it shows what the first prox of the next step makes of the point.
    """

    subject: Steps
    words: str | None = None
    point: Callable[[int], Vector] | None = None
    lands: bool = False
    _points: dict[int, Combination] = field(default_factory=dict)

    @property
    def _name(self) -> str:
        return iterates(self.subject.spaces)["x"]

    def _shown(self, k: int) -> Combination:
        if self.point is None:
            return self.subject.plain_step(k).successor[self._name]
        if (key := k if self.subject.varies else 0) not in self._points:
            self._points[key] = Combination(self.point(k), self._name)
        return self._points[key]

    def _landed(self, k: int, answer: Answering, point: Floats) -> Floats:
        return answer(self.subject.recurrence(k + 1).calls[0], [point]) if self.lands else point

    def advance(self, k: int, answer: Answering, state: Mapping[str, Floats]) -> tuple[Arrays, Arrays]:
        """Return the next state, and what would be shown of it."""
        step = self.subject.plain_step(k)
        new = step.after(known := step.answered(answer, state))
        return new, new | ({self._name: self._landed(k, answer, self._shown(k)(known))} if self.point else {})

    def restored(self, k: int, answer: Answering, state: Mapping[str, Floats], shown: Floats) -> Arrays:
        """Return the next state that agrees with what was shown. The last call in it takes up the difference."""
        step, point = self.subject.plain_step(k), self._shown(k)
        known = step.answered(answer, state)
        last = [name for name in known if name in point.weights and name not in state][-1:]
        difference = shown - self._landed(k, answer, point(known))
        solved = {name: known[name] + difference / point.weights[name] for name in last}
        return step.after(
            step.answered(lambda call, at: solved[call.result] if call.result in solved else answer(call, at), state)
        )

    def following(self, step: Step, problem: AnyProblem) -> Step:
        """Give the step the certificate's variables, where the point that it shows has no bound of its own."""
        answer, spaces = answering(problem), self.subject.spaces

        def followed(k: int, state: Mapping[str, Batch]) -> State:
            if len(shown := step(k, state)) == len(spaces):
                return shown
            new = self.restored(k, answer, {name: x.array for name, x in state.items()}, shown[self._name].array)
            return {name: Batch(x, spaces[name]) for name, x in new.items()}

        return followed if self.point or self.subject.setting.is_governed else step


def _next_point(subject: Steps, k: int) -> Any:
    return subject.recurrence(k + 1).calls[0].points[0].substitute(subject.recurrence(k).successor)


def _variable(subject: Steps, name: str, k: int) -> Vector:
    return subject.recurrence(k).successor[name]


def _landing(call: Call, _: int) -> Vector:
    return Vector.basis("x", call.result)


def _others(subject: Steps) -> Iterator[View]:
    """Yield the other points that move with the iterate. A mere copy of an old iterate would be a step behind."""
    step, shares = subject.recurrence(0), at_rest(subject.setting.schedule)
    if subject.setting.function_class.has_map or not step.calls:
        return
    yield View(subject, "the point of the next call", partial(_next_point, subject))
    for name, new in list(step.successor.items())[1:]:
        if shares[name] == 1 and not new.coefficients.keys() <= step.successor.keys():
            yield View(subject, f"the variable {name}", partial(_variable, subject, name))
    # A landing within the step leaves the noise of later calls unknown.
    for call in (call for call in step.calls if call.step and not subject.is_random):
        yield View(subject, f"the prox of term {call.term + 1}", partial(_landing, call))
    if step.calls[0].step and not subject.is_random:
        yield View(subject, "the first prox of the next step", partial(_next_point, subject), lands=True)


def view_of(subject: Steps, problem: AnyProblem, first: Arrays, rows: Sequence[Arrays]) -> View:
    """Choose the point whose moves the rows have. Failing that, a wrong step size scales its first coordinate."""
    plain, name, answer = View(subject), iterates(subject.spaces)["x"], answering(problem)
    if not rows or len(rows[0]) == len(subject.spaces) or len(iterates(subject.spaces)) > 1:
        return plain
    theirs = np.diff([first[name], *(row[name] for row in rows)], axis=0)

    def misses(view: View) -> list[bool]:
        state, points = first, [first[name]]
        for k in range(len(rows)):
            state, shown = view.advance(k, answer, state)
            points.append(shown[name])
        ours = np.diff(points, axis=0)
        scaled = ours[:, 0] * np.sum(ours[:, 0] * theirs[:, 0]) / np.sum(ours[:, 0] ** 2)
        pairs = (theirs, ours), (theirs[:, 0], scaled)
        return [not np.abs(a - b).max() <= share * np.abs(a).max() for a, b in pairs for share in SHARES]

    return min([plain, *_others(subject)], key=misses)
