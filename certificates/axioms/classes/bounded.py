"""Defines an unknown sum with a bounded set, over which a method may minimise a linear function.

Such a method starts in the set. A convex combination of points of the set lies in it too, and only that keeps it there.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from ratecert.certificates.axioms.classes.parts import Part
from ratecert.certificates.axioms.classes.unknown_sum import ORIGIN, UnknownSum
from ratecert.certificates.axioms.inequalities import Sample
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.forms import ZERO, Form, Vector
from ratecert.certificates.methods.recurrence import Recurrence, State, at_rest, sets_of

_VERTEX = r"a point that a call of lmo gets, less $x_\star$"


def _kept_inside(step: Recurrence, term: int, inside: set[str]) -> set[str]:
    """Name the variables that the step leaves in the term's set, given those that are in it before."""
    inside = inside | {call.result for call in step.calls if call.term == term and call.oracle in ("lmo", "prox")}
    return {
        name
        for name, new in step.successor.items()
        if new.coefficients.keys() <= inside and sum(new.coefficients.values()) == 1
        if all(weight >= 0 for weight in new.coefficients.values())
    }


class UnknownWithSet(UnknownSum):
    def __init__(self, parts: Sequence[Part]) -> None:
        super().__init__(parts)
        self._inside: dict[int, set[Vector]] = {}
        self._vertices: dict[tuple[int, Vector], Vector] = {}

    def _place(self, term: int, point: Vector, normal: Vector = ORIGIN) -> None:
        """Take a sample in the set. At any point of it, 0 is a normal."""
        if point not in self._inside.setdefault(term, set()):
            self._inside[term].add(point)
            self._count += 1
            self.landed.add(label := str(self._count))
            self.placed.add(label)
            self.samples[term].append(Sample(label, self.named(point - self.solution()["x*"]), normal, ZERO))

    def lmo(self, term: int, direction: Vector) -> Vector:
        if (term, direction) not in self._vertices:
            self._vertices[term, direction] = vertex = self.solution()["x*"] + self.fresh(_VERTEX, is_point=True)
            self._place(term, vertex, -self.named(direction))
        return self._vertices[term, direction]

    def started(self, schedule: Sequence[Recurrence], starts: Mapping[str, Any]) -> State:
        for term in sets_of(schedule):
            self._place(term, starts["x"])
        return super().started(schedule, starts)

    def any_state(self, step: Recurrence) -> State:
        """The variables that start in the set stay there, since every step is required to keep them there."""
        state, points = super().any_state(step), [name for name, share in at_rest([step]).items() if share == 1]
        for term in sets_of([step]):
            for name in sorted({*points} - _kept_inside(step, term, {*points})):
                raise InputError(f"the new {name} must be a convex combination of points of the set")
            for name in points:
                self._place(term, state[name])
        return state

    def end(self, step: Recurrence, before: State, after: State) -> None:
        for term, inside in self._inside.items():
            inside |= {after[name] for name in _kept_inside(step, term, {n for n in before if before[n] in inside})}

    def excess(self, term: int, point: Vector) -> Form:
        if point in self._inside.get(term, ()):
            return -self.dot(self._slopes[term], point - self.solution()["x*"])
        return super().excess(term, point)

    def ingredients(self, step: Recurrence, state: State, lookahead: int) -> tuple[State, dict[str, Any]]:
        (vectors, values), x = super().ingredients(step, state, lookahead), self.iterates(state)["x"]
        return vectors, values | {f"D[{self.term_names[term]}]": self.excess(term, x) for term in sets_of([step])}
