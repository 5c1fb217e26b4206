"""A method as an exact linear recurrence, and the tracer that obtains it from a step function."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from types import SimpleNamespace

from ratecert.certificates.algebra import Vector
from ratecert.certificates.errors import InputError
from ratecert.certificates.methods import Method

State = dict[str, Vector]


@dataclass(frozen=True)
class Signature:
    """The spaces of an oracle's arguments and of its result."""

    arguments: tuple[str, ...]
    result: str


@dataclass(frozen=True)
class Call:
    """`result = oracle(*points)`, the points being combinations of the state and of earlier results."""

    result: str
    oracle: str
    points: tuple[Vector, ...]


@dataclass(frozen=True)
class Recurrence:
    calls: tuple[Call, ...]
    successor: State

    def advance(self, oracle: Callable[..., Vector], state: State) -> State:
        """Take one step, with `oracle(name, *points)` answering the calls."""
        known = dict(state)
        for call in self.calls:
            known[call.result] = oracle(call.oracle, *(point.substitute(known) for point in call.points))
        return {name: vector.substitute(known) for name, vector in self.successor.items()}


def trace(method: Method, oracles: Mapping[str, Signature], steps: Mapping[str, Fraction]) -> Recurrence:
    """Run the step once on symbols, recording each oracle call."""
    calls: list[Call] = []

    def record(oracle: str, *points: Vector) -> Vector:
        signature = oracles[oracle]
        if tuple(point.space for point in points) != signature.arguments:
            raise InputError(f"{oracle} takes vectors of the spaces {', '.join(signature.arguments)}")
        # A number cannot begin a variable's name, so this never collides with the state.
        calls.append(Call(f"{len(calls) + 1}:{oracle}", oracle, points))
        return Vector.basis(signature.result, calls[-1].result)

    recorder = SimpleNamespace(**{oracle: partial(record, oracle) for oracle in oracles})
    successor = method.step(recorder, *(Vector.basis(space, name) for name, space in method.state.items()), **steps)
    if [vector.space for vector in successor] != list(method.state.values()):
        raise InputError(f"the step must return the new {', '.join(method.state)}, in that order")
    return Recurrence(tuple(calls), dict(zip(method.state, successor, strict=True)))


def iterate(state: State, space: str) -> Vector:
    """The variable at which a metric is taken: the first one in that space."""
    return next(vector for vector in state.values() if vector.space == space)
