"""Holds all that has been said in one question. Points, scalars and functions write to it, and to nothing else."""

from collections.abc import Callable, Iterable
from typing import Any

from ratecert.certificates.core.errors import InputError, quoted
from ratecert.certificates.core.forms import Form, Vector
from ratecert.certificates.format.forms import SPACE, is_name
from ratecert.certificates.settings.posed import MAX_VECTORS, Condition, Posed, Rows, written_out
from ratecert.certificates.settings.sampled import Sampled
from ratecert.inputs.posing.names import Names
from ratecert.inputs.posing.numbers import Numbers

ORIGIN = Vector(SPACE, {})
# What depends on every sample is written last: a function with its class, or a named condition.
Closing = Callable[[], Iterable[Sampled | tuple[str, Condition]]]


class Sheet:
    def __init__(self) -> None:
        self.numbers, self.names, self.labels = Numbers(), Names(), Names()
        self.definitions, self.written = dict[str, Vector](), dict[str, Vector]()
        self.conditions, self.matrices = dict[str, Condition](), dict[str, Rows]()
        # Rules may add samples, so they are applied before the functions are listed.
        self.rules, self.functions = list[Closing](), list[Closing]()
        # Each combination of functions has the points that it has returned, so that it can repeat them.
        self.answers: dict[object, dict[object, Any]] = {}
        self._named: dict[Vector, Vector] = {}
        self._vectors = self._samples = 0

    def name(self, given: str | None, stem: str) -> str:
        """Take the user's name, or else make one from the stem."""
        if given is None:
            return self.names.numbered(stem)
        if not (isinstance(given, str) and is_name(given)):
            raise InputError(
                f"a name is a letter, and then up to 39 letters, digits or underscores, not {quoted(given)}"
            )
        return self.names.unique(given)

    def vector(self, given: str | None, stem: str) -> Vector:
        self._vectors += 1
        if self._vectors > MAX_VECTORS:
            raise InputError(f"the question has more than the limit of {MAX_VECTORS} unknown vectors")
        return Vector.basis(SPACE, self.name(given, stem))

    def sample_label(self) -> str:
        self._samples += 1
        return str(self._samples)

    def whole(self, vector: Vector) -> Vector:
        return written_out(vector, self.written)

    def short(self, vector: Vector, stem: str) -> Vector:
        """Return the vector as a multiple of one name, which equal vectors share."""
        if len((whole := self.whole(vector)).coefficients) <= 1:
            return whole
        if whole not in self._named:
            name = self.name(None, stem)
            self.definitions[name], self.written[name], self._named[whole] = vector, whole, Vector.basis(SPACE, name)
        return self._named[whole]

    def assume(self, label: str, condition: Condition) -> None:
        self.conditions[self.labels.unique(label)] = condition

    def posed(self, quantities: list[Form]) -> Posed:
        closing = [entry for close in (*self.rules, *self.functions) for entry in list(close())]
        late = dict(entry for entry in closing if isinstance(entry, tuple))
        functions = [entry for entry in closing if not isinstance(entry, tuple) and entry.samples]
        return Posed(quantities, dict(self.definitions), functions, self.conditions | late, dict(self.matrices))
