"""Builds the metrics and the terms of V on a sum, from the gradients, proxes and values of its terms."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import starmap
from operator import add
from typing import Any, NamedTuple

from ratecert.certificates.axioms.classes.base import Member, memory, products
from ratecert.certificates.axioms.classes.parts import Part
from ratecert.certificates.axioms.oracles import ORACLES, Answered
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.methods.recurrence import IMAGE, Call, Recurrence, State, in_range, rests_elsewhere


class Seen(NamedTuple):
    call: Call
    point: Any
    gradient: Any


class SumMember(Member):
    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts, self.term_names = parts, [part.name for part in parts]
        self._step: Recurrence | None = None
        self._seen: list[Seen] = []
        self._of_last_term: set[str] = set()

    @abstractmethod
    def gradient(self, term: int, point: Any) -> Any:
        """Return the term's gradient at the point, or a subgradient, or its value if it is an operator."""

    @abstractmethod
    def prox(self, term: int, point: Any, step: Fraction) -> Any: ...

    @abstractmethod
    def excess(self, term: int, point: Any) -> Any:
        """Return the term's height above its tangent at the solution. Over all terms these add up to the gap."""

    def answer(self, call: Call, *points: Any) -> Answered:
        return ORACLES[call.oracle].answer(self, call, *points)

    def call(self, call: Call, *points: Any) -> Any:
        result, point, gradient = self.answer(call, *points)
        if gradient is not None:
            self._seen.append(Seen(call, point, gradient))
        return result

    def mapped(self, point: Any, *, transposed: bool = False) -> Any:
        raise InputError("the method needs a linear map, and this problem has none")

    def mirror(self, term: int, point: Any, shift: Any) -> Any:
        """Take a mirror step. Unless a member says otherwise, its kernel is |x|^2/2."""
        return point - shift

    def divergence(self, point: Any) -> Any:
        return self.dot(offset := point - self.solution()["x*"], offset) / 2

    def distance(self, offset: Any) -> Any:
        is_relative = self.parts[0].is_relative
        return self.divergence(offset + self.solution()["x*"]) if is_relative else super().distance(offset)

    def centre(self, term: int) -> Any:
        """Return the point at which the term is taken at the solution."""
        return self.solution()[IMAGE if self.parts[term].norm else "x*"]

    def seen_by(self, term: int, x: Any) -> Any:
        return self.mapped(x) if self.parts[term].norm else x

    def pulled_back(self, term: int, gradient: Any) -> Any:
        return self.mapped(gradient, transposed=True) if self.parts[term].norm else gradient

    def started(self, schedule: Sequence[Recurrence], starts: Mapping[str, Any]) -> State:
        state, images = super().started(schedule, starts), in_range(schedule[0])
        return {name: self.mapped(x) if name in images else x for name, x in state.items()}

    def begin(self, step: Recurrence) -> None:
        self._step, self._seen = step, []

    def gradient_at_iterate(self, term: int, x: Any) -> Any:
        """Where the iterate is the output of the term's prox, that prox says which subgradient is meant."""
        made_of = next(iter(self._step.successor.values())).coefficients if self._step else {}
        for call, _, gradient in self._seen:
            if call.step and call.term == term and made_of == {call.result: 1}:
                return gradient
        return self.gradient(term, x)

    def iterates(self, state: State) -> dict[str, Any]:
        return {"x": next(iter(state.values()))}

    def gap(self, state: State) -> Any:
        x = self.iterates(state)["x"]
        return reduce(add, (self.excess(term, self.seen_by(term, x)) for term in range(len(self.parts))))

    def gradients(self, state: State) -> list[Any]:
        x = self.iterates(state)["x"]
        found = (self.gradient_at_iterate(term, self.seen_by(term, x)) for term in range(len(self.parts)))
        return [reduce(add, starmap(self.pulled_back, enumerate(found)))]

    def last_gradients(self) -> Any:
        latest = {seen.call.term: seen.gradient for seen in self._seen}
        if len(latest) < len(self.parts):
            raise InputError("the metric residual needs a call to every term in each step")
        return reduce(add, starmap(self.pulled_back, latest.items()))

    def terms(self, step: Recurrence, state: State, lookahead: int) -> dict[str, Any]:
        vectors, values = self.ingredients(step, state, lookahead)
        if not self.parts[-1].norm:
            return values | products(vectors, self.dot)
        # The domain and the range of a map have no inner product between them.
        return values | {name: x for side in self._sides(step, vectors) for name, x in products(side, self.dot).items()}

    def _sides(self, step: Recurrence, vectors: State) -> list[State]:
        images = in_range(step)
        images |= {f"K {name}" for name in step.successor} | self._of_last_term
        return [{name: x for name, x in vectors.items() if (name in images) == side} for side in (False, True)]

    def ingredients(self, step: Recurrence, state: State, lookahead: int) -> tuple[State, dict[str, Any]]:
        """Return the offsets of the state and of the gradients in the next steps, and the values there."""
        solution, rest = self.solution(), self.rest([step])
        offsets = {name: state[name] - rest[name] for name in state}
        (first, x), *_ = state.items()
        samples: dict[str, tuple[int, Any, Any]] = {}
        ahead = state
        for _ in range(lookahead):
            # V is a function of the state, so it looks ahead without noise.
            ahead = Member.advance(self, step, ahead)
            for call, point, gradient in self._seen:
                samples[str(len(samples) + 1)] = call.term, point, gradient
        # A governing variable rests away from the solution, so a gradient there says nothing of the error.
        for term, part in enumerate(() if rests_elsewhere([step], self.term_names) else self.parts):
            if not part.set_valued:
                samples[part.name] = term, (point := self.seen_by(term, x)), self.gradient(term, point)
        if self.parts[0].is_relative:
            heights = {f"D[{label}]": self.excess(0, point) for label, (_, point, _) in samples.items()}
            return {}, heights | {f"B[{label}]": self.divergence(point) for label, (_, point, _) in samples.items()}
        vectors, values = {first: offsets[first], **memory(step, offsets, "x")}, {}
        if self.parts[-1].norm:
            images, last = in_range(step), len(self.parts) - 1
            vectors = offsets | {
                f"K' {name}" if name in images else f"K {name}": self.mapped(offset, transposed=name in images)
                for name, offset in offsets.items()
            }
            self._of_last_term = {f"u[{label}]" for label, (term, *_) in samples.items() if term == last}
        for label, (term, point, gradient) in samples.items():
            vectors[f"u[{label}]"] = gradient - solution[f"{self.parts[term].name}*"]
            if not self.parts[term].operator:
                values[f"D[{label}]"] = self.excess(term, point)
        return vectors, values
