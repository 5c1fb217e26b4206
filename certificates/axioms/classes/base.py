"""Defines what the checker needs from a class of problems, and from its members."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import Any, ClassVar, Protocol

from ratecert.certificates.axioms.oracles import ORACLES
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.forms import Form, Vector
from ratecert.certificates.core.statements import Fact
from ratecert.certificates.methods.handles import Answer, Signature, handles
from ratecert.certificates.methods.recurrence import Call, Recurrence, State, at_rest, fixed_point, iterate, iterates

Facts = Iterator[tuple[str, Form]]
# The symbol of an error in a gradient begins with this prefix.
NOISE = "noise#"


class Member(ABC):
    """A member is one problem, on symbols, fractions or arrays. Quantities are defined from its few operations."""

    term_names: Sequence[str] = ("f",)
    spaces: str = "x"

    @abstractmethod
    def solution(self) -> Mapping[str, Any]:
        """Return the vectors that `fixed_point` speaks of."""

    @abstractmethod
    def call(self, call: Call, *points: Any) -> Any: ...

    @abstractmethod
    def dot(self, left: Any, right: Any) -> Any: ...

    @abstractmethod
    def gap(self, state: State) -> Any: ...

    @abstractmethod
    def gradients(self, state: State) -> list[Any]:
        """Return the whole problem's gradient at the iterate, in each space."""

    def last_gradients(self) -> Any:
        """Add up the last gradient that the latest step took from each term."""
        raise InputError("this class has no residual")

    def initial_gap(self, state: State) -> Any:
        return self.gap(state)

    def iterates(self, state: State) -> dict[str, Any]:
        return {space: iterate(state, space) for space in self.spaces}

    def begin(self, step: Recurrence) -> None:  # noqa: B027 - most members keep no record
        """Note that the calls which follow are those of this step."""

    def end(self, step: Recurrence, before: State, after: State) -> None:  # noqa: B027
        """Note where the step went."""

    def advance(self, step: Recurrence, state: State, oracle: Callable[..., Any] | None = None) -> State:
        self.begin(step)
        self.end(step, state, after := step.advance(oracle or self.call, state))
        return after

    def distance(self, offset: Any) -> Any:
        """Return the squared distance of the point that has this offset from the solution."""
        return self.dot(offset, offset)

    def started(self, schedule: Sequence[Recurrence], starts: Mapping[str, Any]) -> State:
        """Return the state at rest at a starting point in each space."""
        return {name: share * starts[schedule[0].spaces[name]] for name, share in at_rest(schedule).items()}

    def rest(self, schedule: Sequence[Recurrence]) -> State:
        solution = self.solution()
        return {name: place.substitute(solution) for name, place in fixed_point(schedule, self.term_names).items()}


class Perturbation(Protocol):
    """A perturbation wraps the oracles of an unknown member, and knows facts about the errors that it adds."""

    def advance(self, step: Recurrence, state: State) -> State: ...

    def facts(self) -> dict[str, Fact]: ...


class Unknown(Member):
    """An unknown is any member, seen only where it is evaluated. Its forms may use the names in `definitions`.

    With `noise`, the method's own steps have errors, while all that V looks ahead to stays exact.
    """

    definitions: Mapping[str, Vector]
    noise: Perturbation | None = None

    def advance(self, step: Recurrence, state: State, oracle: Callable[..., Any] | None = None) -> State:
        return self.noise.advance(step, state) if self.noise else super().advance(step, state, oracle)

    def bound_from_below(self) -> None:
        """Compare the points seen so far with the least value, if the axioms do not. This may take new samples."""

    def facts(self) -> dict[str, Fact]:
        """State all that is known at the points seen so far."""
        return self.axioms() | (self.noise.facts() if self.noise else {})

    @abstractmethod
    def axioms(self) -> dict[str, Fact]: ...

    @abstractmethod
    def any_state(self, step: Recurrence) -> State: ...

    @abstractmethod
    def is_point(self, symbol: str) -> bool:
        """Say whether the symbol has the size of a point, and not that of a gradient."""

    @abstractmethod
    def terms(self, step: Recurrence, state: State, lookahead: int) -> dict[str, Form]:
        """Return the named functions of the state from which V may be built."""

    def terms_after(self, step: Recurrence, state: State, lookahead: int) -> dict[str, Form]:
        """Return the expected value of each term after one step from the state."""
        return self.terms(step, self.advance(step, state), lookahead)

    @abstractmethod
    def descents(self) -> dict[str, Form]:
        """State the descent lemma between those points. The axioms imply it, so no search needs it."""

    @abstractmethod
    def evaluations(self) -> Iterator[tuple[str, str, tuple[Vector, ...]]]:
        """List in order of use each symbol that is a function of some points alone, with its space and those points."""

    @abstractmethod
    def gaps_at(self, call: Call, *points: Vector) -> dict[str, Form]:
        """Return the gaps with which the variance of this call may grow."""

    @property
    def interpolable(self) -> bool:
        """Say whether any vectors and values that obey the facts are those of a member."""
        return False


class ExactMember(Member):
    """An exact member is a concrete one with one solution. Its vectors have the orthonormal basis "0", "1", ..."""

    dimensions: Mapping[str, int]
    # Its oracles are affine, or else linear on each side of 0.
    affine: bool = True
    # If they are not affine, this lists the offsets from the solution at which they have answered.
    sides: list[Fraction]

    def dot(self, left: Vector, right: Vector) -> Fraction:
        return sum((value * right.coefficients.get(name, 0) for name, value in left.coefficients.items()), Fraction(0))

    @abstractmethod
    def in_words(self) -> str: ...


class FunctionClass(ABC):
    """A class of problems is a sum of kinds or a class of min-max problems, and comes with its constants."""

    name: str
    # A class has one player, "x", or two, "xy".
    spaces: ClassVar[str]
    # Its rates are stated for this quantity.
    metric_name: str
    gap_words: str | None
    initial_gap_words: str
    gradient_words: str
    term_names: Sequence[str] = ("f",)
    # A horizon may have so many steps, and so many oracle calls.
    max_horizon: int
    max_calls: int
    # A least or a mean takes in the iterates from this one on.
    first_iterate: int = 0
    # Each inequality still holds when all vectors are scaled alike.
    homogeneous: bool = True
    # The variance of a gradient may grow with these gaps, which are never negative.
    noise_gaps: tuple[str, ...]
    # The first term is a mean of components, which a step may draw.
    is_finite_sum: bool = False
    # Two runs are compared with each other.
    is_paired: bool = False
    # A method takes a linear map after its terms.
    has_map: bool = False
    # A distance may be no squared norm. It then has these words, with the point in braces.
    distance_words: str = ""

    def signatures(self) -> Iterable[Signature]:
        return (oracle.signature for oracle in ORACLES.values())

    @abstractmethod
    def signature(self, oracle: str, term: int) -> Signature:
        """Return the oracle's signature, and refuse an oracle that the term lacks."""

    def arguments(self, terms: int, state: Sequence[Any], answer: Answer) -> list[Any]:
        return [*handles(self, terms, answer), *state]

    def require_fit(self, step: Recurrence) -> None:
        if set(step.spaces.values()) != set(self.spaces):
            raise InputError("a min-max method needs variables of both players; those of y begin or end with y")

    def require_plain(self, what: str) -> None:
        if self.is_finite_sum:
            raise InputError(f"{what} is not supported on a finite sum, where the answer is a linear rate")

    def cost(self, step: Recurrence, iterations: int) -> int | None:
        return None

    def space_of(self, variable: str) -> str:
        return "x"

    def is_map(self, term: int) -> bool:
        return False

    def is_operator(self, term: int) -> bool:
        return False

    @property
    def narrowed_name(self) -> str:
        """Name the subclass in which a witness may be given by its samples."""
        return self.name

    @abstractmethod
    def unknown(self) -> Unknown: ...

    @abstractmethod
    def in_words(self, *, by_name: bool = False) -> str:
        """Describe the members, in a phrase that follows "every", with the constants' values or their names."""

    @abstractmethod
    def term_words(self, step: Recurrence, lookahead: int) -> str:
        """Say what the names in V mean."""


def products(vectors: Mapping[str, Any], dot: Callable[[Any, Any], Any]) -> dict[str, Any]:
    pairs = combinations_with_replacement(vectors, 2)
    return {f"|{a}|^2" if a == b else f"<{a}, {b}>": dot(vectors[a], vectors[b]) for a, b in pairs}


def memory(step: Recurrence, offsets: State, space: str) -> State:
    """Return each variable of the space but its iterate, less what it holds when the method rests at that iterate."""
    first, start = iterates(step.spaces)[space], at_rest([step])
    others = [name for name, where in step.spaces.items() if where == space and name != first]
    return {name: offsets[name] - start[name] * offsets[first] for name in others}
