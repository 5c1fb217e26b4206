"""Takes a traced recurrence's step on plain arrays, with its fractions rounded once."""

from collections.abc import Callable, Mapping

from ratecert.certificates.core.forms import Vector
from ratecert.certificates.methods.recurrence import Call, Recurrence
from ratecert.solvers.arrays.floats import Floats

Arrays = dict[str, Floats]
Answering = Callable[[Call, list[Floats]], Floats]


class Combination:
    """This combines named arrays. Where it has no terms, it gives zeros like the array named `like`."""

    def __init__(self, vector: Vector, like: str) -> None:
        self.weights = {name: float(x) for name, x in vector.coefficients.items()} or {like: 0.0}
        self._first, *self._others = self.weights.items()

    def __call__(self, known: Mapping[str, Floats]) -> Floats:
        name, weight = self._first
        total = known[name] if weight == 1 else weight * known[name]
        for name, weight in self._others:
            total = total + weight * known[name]
        return total


class PlainStep:
    def __init__(self, step: Recurrence) -> None:
        like = {space: name for name, space in step.spaces.items()}
        self._calls = [(call, [Combination(point, like[point.space]) for point in call.points]) for call in step.calls]
        self.successor = {name: Combination(new, name) for name, new in step.successor.items()}

    def answered(self, answer: Answering, state: Mapping[str, Floats]) -> Arrays:
        """Return the state together with the results of the calls."""
        known = dict(state)
        for call, points in self._calls:
            known[call.result] = answer(call, [point(known) for point in points])
        return known

    def after(self, known: Mapping[str, Floats]) -> Arrays:
        return {name: new(known) for name, new in self.successor.items()}
