"""What the checker needs from a class of problems, and from its members."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

from ratecert.certificates.core.forms import Form, Vector
from ratecert.certificates.methods.recurrence import Call, Recurrence, State, at_rest, fixed_point, iterates

Facts = Iterator[tuple[str, Form]]
# How the symbol of an error in a gradient begins.
NOISE = "noise#"


@dataclass(frozen=True)
class Signature:
    """The spaces of an oracle's arguments and of its result."""

    arguments: tuple[str, ...]
    result: str


class Fact(NamedTuple):
    """A form that is nonnegative, or zero, on every member. It is built on demand, since a proof cites few."""

    build: Callable[[], Form]
    equality: bool = False
    # How many samples lie between those that it compares.
    reach: int = 0


class Member(ABC):
    """Its vectors and numbers are symbols, exact, or arrays; so one definition of each quantity serves them all."""

    term_names: Sequence[str] = ("f",)

    @abstractmethod
    def solution(self) -> Mapping[str, Any]:
        """The vectors that `fixed_point` speaks of."""

    @abstractmethod
    def call(self, call: Call, *points: Any) -> Any: ...

    @abstractmethod
    def dot(self, left: Any, right: Any) -> Any: ...

    @abstractmethod
    def metric(self, name: str, state: State) -> Any:
        """At the state that the latest step gave, or at the start."""

    def initial_gap(self, state: State) -> Any:
        return self.metric("gap", state)

    def begin(self, step: Recurrence) -> None:  # noqa: B027 - most members keep no record
        """The calls that follow are those of this step."""

    def advance(self, step: Recurrence, state: State) -> State:
        self.begin(step)
        return step.advance(self.call, state)

    def rest(self, schedule: Sequence[Recurrence]) -> State:
        solution = self.solution()
        return {name: place.substitute(solution) for name, place in fixed_point(schedule, self.term_names).items()}


class Unknown(Member):
    """Any member, seen only where it is evaluated. Its forms may use names that `definitions` write out."""

    definitions: Mapping[str, Vector]

    @abstractmethod
    def any_state(self, step: Recurrence) -> State: ...

    @abstractmethod
    def is_point(self, symbol: str) -> bool:
        """Otherwise the symbol is of the size of a gradient."""

    @abstractmethod
    def terms(self, step: Recurrence, state: State, lookahead: int) -> dict[str, Form]:
        """The named functions of the state from which V may be built."""

    @abstractmethod
    def facts(self) -> dict[str, Fact]:
        """At all the points seen so far."""

    @abstractmethod
    def descents(self) -> dict[str, Form]:
        """The descent lemma between those points. The facts imply it, so no search needs it."""

    @abstractmethod
    def evaluations(self) -> Iterator[tuple[str, str, tuple[Vector, ...]]]:
        """In order of use, each symbol that is a function of some points alone, with its space and those points."""

    @abstractmethod
    def gaps_at(self, call: Call, *points: Vector) -> dict[str, Form]:
        """What the variance of this call may grow with."""

    @property
    def interpolable(self) -> bool:
        """Whether any vectors and values that obey the facts are those of a member."""
        return False


class ExactMember(Member):
    """A concrete member with one solution. Its vectors have the orthonormal basis "0", "1", ..."""

    dimensions: Mapping[str, int]
    # Its oracles are affine, or else linear on each side of 0.
    affine: bool = True

    def dot(self, left: Vector, right: Vector) -> Fraction:
        return sum((value * right.coefficients.get(name, 0) for name, value in left.coefficients.items()), Fraction(0))

    @abstractmethod
    def in_words(self) -> str: ...


class FunctionClass(ABC):
    name: str
    # The metric of its rates, and all that it has.
    metric_name: str
    metric_words: Mapping[str, str]
    initial_gap_words: str
    term_names: Sequence[str] = ("f",)
    # The most steps, and oracle calls, in a horizon.
    max_horizon: int
    max_calls: int
    # The first iterate that a least or a mean takes in.
    first_iterate: int = 0
    # Whether each inequality still holds when all vectors are scaled alike.
    homogeneous: bool = True

    @abstractmethod
    def signature(self, oracle: str, term: int) -> Signature:
        """Refuses an oracle that the term lacks."""

    def space_of(self, variable: str) -> str:
        return "x"

    def is_map(self, term: int) -> bool:
        """Whether the term is I - T, and a step calls T."""
        return False

    @abstractmethod
    def unknown(self) -> Unknown: ...

    @abstractmethod
    def member(self, coefficients: Mapping[str, Fraction]) -> ExactMember:
        """The quadratic with these coefficients. Rejects one that lies outside the class."""

    @abstractmethod
    def call_words(self, call: Call, points: str) -> str: ...

    @abstractmethod
    def in_words(self) -> str:
        """The members, as a phrase that follows "every"."""

    @abstractmethod
    def term_words(self, step: Recurrence, lookahead: int) -> str:
        """What the names in V mean."""


def products(vectors: Mapping[str, Any], dot: Callable[[Any, Any], Any]) -> dict[str, Any]:
    pairs = combinations_with_replacement(vectors, 2)
    return {f"|{a}|^2" if a == b else f"<{a}, {b}>": dot(vectors[a], vectors[b]) for a, b in pairs}


def memory(step: Recurrence, offsets: State, space: str) -> State:
    """Each variable of the space but its iterate, less what it holds when the method is at rest at that iterate."""
    first, start = iterates(step.spaces)[space], at_rest([step])
    others = [name for name, where in step.spaces.items() if where == space and name != first]
    return {name: offsets[name] - start[name] * offsets[first] for name in others}
