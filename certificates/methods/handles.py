"""A step function is handed one handle for each term, which is the same in a trace and in a run."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from operator import add
from typing import Any, NamedTuple, Protocol

from ratecert.certificates.core.errors import InputError, suggestion
from ratecert.certificates.methods.recurrence import MAPS

# This oracle is reached by calling the handle itself, as in F(x).
APPLY = "apply"
# An answer takes the oracle's name, the term, the points, and the step of a prox.
Answer = Callable[[str, int, tuple[Any, ...], Any], Any]


class Signature(NamedTuple):
    """An oracle takes vectors of the spaces `arguments`, and perhaps a step, and returns one of the space `result`."""

    name: str
    arguments: tuple[str, ...] = ("x",)
    result: str = "x"
    takes_step: bool = False
    # Its answer on a sum of terms is the sum of its answers.
    additive: bool = True
    alias: str | None = None
    # A recurrence holds this oracle in its place, with a step that the tracer chooses.
    recorded_as: str | None = None


class Terms(Protocol):
    """The terms of a class offer all that tracing and running a step need to know of it."""

    name: str
    term_names: Sequence[str]
    has_map: bool

    def signatures(self) -> Iterable[Signature]:
        """List every oracle that any class has."""

    def signature(self, oracle: str, term: int) -> Signature:
        """Return the oracle's signature, and refuse an oracle that the term lacks."""

    def space_of(self, variable: str) -> str: ...

    def is_map(self, term: int) -> bool:
        """Say whether the term is I - T, so that a step calls T."""

    def arguments(self, terms: int, state: Sequence[Any], answer: Answer) -> list[Any]:
        """Return what a step that takes so many terms is traced on: their handles, and then the state."""


def by_attribute(signatures: Iterable[Signature]) -> dict[str, Signature]:
    return {name: each for each in signatures for name in (each.name, each.alias) if name and name != APPLY}


class Handle:
    """A handle stands for one term or, as the last argument of a method that takes fewer, for the sum of the rest."""

    def __init__(self, members: Terms, terms: Sequence[int], answer: Answer) -> None:
        self._members, self._terms, self._answer = members, terms, answer

    def _ask(self, oracle: str, *points: Any, step: Any = None) -> Any:
        return reduce(add, (self._answer(oracle, term, points, step) for term in self._terms))

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        known = by_attribute(self._members.signatures())
        if name not in known:
            raise InputError(f"no class has the oracle {name!r}{suggestion(name.removesuffix('ient'), known)}")
        oracle = known[name]
        if len(self._terms) > 1 and not oracle.additive:
            lacking = oracle.recorded_as or oracle.name
            raise InputError(f"the class {self._members.name} lacks a {lacking} of its sum, which the method uses")

        def with_step(x: Any, step: Any) -> Any:
            return self._ask(oracle.name, x, step=step)

        def without_step(*points: Any, x: Any = None) -> Any:
            return self._ask(oracle.name, *points) if x is None else self._ask(oracle.name, x, *points)

        # A run looks the oracle up in every step.
        vars(self)[name] = ask = with_step if oracle.takes_step else without_step
        return ask

    def __call__(self, x: Any) -> Any:
        value = self._ask(APPLY, x)
        return x - value if len(self._terms) == 1 and self._members.is_map(self._terms[0]) else value


class MapHandle:
    """This handle stands for the linear map within a term, as in K(x) and K.T(y)."""

    def __init__(self, term: int, answer: Answer) -> None:
        self._term, self._answer = term, answer

    def __call__(self, x: Any) -> Any:
        return self._answer(MAPS[0], self._term, (x,), None)

    def T(self, y: Any) -> Any:
        return self._answer(MAPS[1], self._term, (y,), None)


def term_groups(arguments: int, terms: int) -> list[Sequence[int]]:
    """Give each of a method's arguments one term, and the last of them all that are left."""
    return [*([term] for term in range(arguments - 1)), range(arguments - 1, max(arguments, terms))]


def handles(members: Terms, arguments: int, answer: Answer) -> list[Any]:
    if members.has_map:
        if arguments != (count := len(members.term_names)) + 1:
            raise InputError(f"on {members.name} a method takes each term, and then the map K")
        return [*(Handle(members, [term], answer) for term in range(count)), MapHandle(count - 1, answer)]
    return [Handle(members, terms, answer) for terms in term_groups(arguments, len(members.term_names))]
