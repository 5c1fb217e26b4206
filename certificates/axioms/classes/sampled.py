"""Builds the metrics and the terms of V on a sum, from the gradients, proxes and values of its terms."""

from abc import abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from operator import add
from typing import Any, NamedTuple

from ratecert.certificates.axioms.classes.base import Member, memory, products
from ratecert.certificates.axioms.classes.parts import Part
from ratecert.certificates.axioms.oracles import ORACLES, Answered
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.methods.recurrence import Call, Recurrence, State, rests_elsewhere


class Seen(NamedTuple):
    call: Call
    point: Any
    gradient: Any


class SumMember(Member):
    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts, self.term_names = parts, [part.name for part in parts]
        self._step: Recurrence | None = None
        self._seen: list[Seen] = []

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
        self._seen.append(Seen(call, point, gradient))
        return result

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
        return reduce(add, (self.excess(term, self.iterates(state)["x"]) for term in range(len(self.parts))))

    def gradients(self, state: State) -> list[Any]:
        x = self.iterates(state)["x"]
        return [reduce(add, (self.gradient_at_iterate(term, x) for term in range(len(self.parts))))]

    def last_gradients(self) -> Any:
        latest = {seen.call.term: seen.gradient for seen in self._seen}
        if len(latest) < len(self.parts):
            raise InputError("the metric residual needs a call to every term in each step")
        return reduce(add, latest.values())

    def terms(self, step: Recurrence, state: State, lookahead: int) -> dict[str, Any]:
        vectors, values = self.ingredients(step, state, lookahead)
        return values | products(vectors, self.dot)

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
                samples[part.name] = term, x, self.gradient(term, x)
        vectors, values = {first: offsets[first], **memory(step, offsets, "x")}, {}
        for label, (term, point, gradient) in samples.items():
            vectors[f"u[{label}]"] = gradient - solution[f"{self.parts[term].name}*"]
            if not self.parts[term].operator:
                values[f"D[{label}]"] = self.excess(term, point)
        return vectors, values
