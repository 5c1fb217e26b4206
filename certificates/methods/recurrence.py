"""Holds one step of a method as an exact linear recurrence."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from ratecert.certificates.core.errors import InputError, quoted
from ratecert.certificates.core.forms import Vector, exact
from ratecert.certificates.methods.equations import solve

MAX_VARIABLES, MAX_CALLS = 6, 12
# A state holds symbolic vectors, exact ones, or arrays.
State = dict[str, Any]
# A variable of this space has a row for each component of a finite sum. These calls only move vectors about.
TABLE, MOVES = "table", ("row", "write", "mean", "pick")
# These calls apply a linear map and its adjoint. The map takes the solution to the image.
MAPS, IMAGE = ("map", "adjoint"), "K x*"
# These calls return a point though they have no step. At rest, so many of their arguments are at the solution.
LANDINGS = {"lmo": 0, "line_search": 1, "mirror": 1}


@dataclass(frozen=True)
class Call:
    """A call is `result = oracle(*points)`, where the points combine the state and earlier results.

    `term` counts the terms of a sum from 0, and `step` is that of a prox, or the probability of a coin.
    """

    result: str
    oracle: str
    points: tuple[Vector, ...]
    term: int = 0
    step: Fraction | None = None


@dataclass(frozen=True)
class Recurrence:
    calls: tuple[Call, ...]
    successor: dict[str, Vector]

    @property
    def spaces(self) -> dict[str, str]:
        return {name: vector.space for name, vector in self.successor.items()}

    @property
    def read(self) -> set[str]:
        """Return the variables and results that the step uses."""
        vectors = [*(point for call in self.calls for point in call.points), *self.successor.values()]
        return {name for vector in vectors for name in vector.coefficients}

    @cached_property
    def rests(self) -> dict[object, tuple[Sequence["Recurrence"], dict[str, Fraction] | None]]:
        """Hold what `resting` has found for a schedule that begins with this step, since a run asks many times."""
        return {}

    def advance(self, oracle: Callable[..., Any], state: State) -> State:
        """Take one step, with `oracle(call, *points)` answering the calls."""
        known = dict(state)
        for call in self.calls:
            known[call.result] = oracle(call, *(point.substitute(known) for point in call.points))
        return {name: vector.substitute(known) for name, vector in self.successor.items()}

    def require_well_formed(self, result_space: Callable[[Call], str]) -> None:
        """Require that each name be new, and each vector be made of earlier names of its own space."""
        if not 0 < len(self.successor) <= MAX_VARIABLES or len(self.calls) > MAX_CALLS:
            raise InputError(f"a step may have 1 to {MAX_VARIABLES} variables, and up to {MAX_CALLS} oracle calls")
        spaces = self.spaces
        for name in spaces:
            if not name.isidentifier() or len(name) > 40:
                raise InputError(f"{quoted(name)} cannot be the name of a variable")
        for space, name in iterates(spaces).items():
            if space in spaces and name != space:
                raise InputError(f"the variable {space} is the one that is measured, so it must come before {name}")

        def require_defined(*vectors: Vector) -> None:
            for vector in vectors:
                for name in vector.coefficients:
                    if spaces.get(name) != vector.space:
                        raise InputError(f"the recurrence has no {quoted(name)} in the space {quoted(vector.space)}")

        for number, call in enumerate(self.calls, 1):
            require_defined(*call.points)
            space = result_space(call)
            if call.result != result_name(number, call.oracle):
                raise InputError(f"the result of call {number} must be named {result_name(number, call.oracle)}")
            spaces[call.result] = space
        require_defined(*self.successor.values())


def result_name(number: int, oracle: str) -> str:
    """Name a call's result. A number cannot begin a variable's name, so it never collides with the state."""
    return f"{number}:{oracle}"


def iterates(spaces: Mapping[str, str]) -> dict[str, str]:
    """Name for each space the variable at which a metric is taken: the first, which is x or y if there is one."""
    return {space: name for name, space in reversed(list(spaces.items())) if space != TABLE}


def iterate(state: State, space: str) -> Any:
    return next(vector for vector in state.values() if vector.space == space)


def resting(
    schedule: Sequence[Recurrence], solution: int, slopes: Mapping[int, int], spread: int = 0, *, governs: bool = False
) -> Mapping[str, Fraction] | None:
    """Find a state that every step leaves alone, with its iterate and each call at the solution, or return None.

    All is linear, so one number stands for the solution, and one for each term's gradient there.
    A component's gradient differs from the mean's by the `spread`. An iterate that only `governs` may rest elsewhere.
    A linear map counts as the identity.
    """
    moved = [call.result for call in schedule[0].calls if call.oracle.startswith((*MOVES, *MAPS))]
    names = [*schedule[0].successor, *moved]

    def equations(step: Recurrence) -> Iterator[list[Fraction]]:
        asked = {c.result: slopes.get(c.term, 0) + spread * ("[" in c.oracle) for c in step.calls}
        landed = {c.result: solution for c in step.calls if c.step or c.oracle in LANDINGS}
        results = {name: x for name, x in asked.items() if name not in moved} | landed

        def equation(vector: Vector, value: Fraction | int) -> list[Fraction]:
            known = sum(weight * results.get(name, 0) for name, weight in vector.coefficients.items())
            return [*(vector.coefficients.get(name, Fraction(0)) for name in names), exact(value - known)]

        for space, name in () if governs else iterates(step.spaces).items():
            yield equation(Vector.basis(space, name), solution)
        for call, point in ((each, at) for each in step.calls for at in each.points[: LANDINGS.get(each.oracle)]):
            if call.result in moved:
                kept = 0 if spread and call.oracle == "mean" else 1
                yield equation(kept * point - Vector.basis(point.space, call.result), 0)
            else:
                yield equation(point, solution + (call.step or 0) * asked[call.result])
        yield from (equation(new - Vector.basis(new.space, name), 0) for name, new in step.successor.items())

    rests, key = schedule[0].rests, (len(schedule), solution, *slopes.items(), spread, governs)
    if key not in rests or rests[key][0] != list(schedule):
        distinct = [step for index, step in enumerate(schedule) if not index or step != schedule[index - 1]]
        found = solve((row for step in distinct for row in equations(step)), len(names))
        rests[key] = list(schedule), None if found is None else dict(zip(schedule[0].successor, found, strict=False))
    return rests[key][1]


def at_rest(schedule: Sequence[Recurrence]) -> Mapping[str, Fraction]:
    """Give each variable's start as a multiple of the starting point: 1 for a past iterate, and 0 for a velocity."""
    return resting(schedule, 1, {}) or dict.fromkeys(schedule[0].successor, Fraction(1))


def _rests_by_term(schedule: Sequence[Recurrence], terms: int, *, governs: bool) -> Iterator[Mapping[str, Fraction]]:
    """Yield how much of each term's gradient at x* the variables hold at rest, or nothing where they cannot rest."""
    for slopes in ({index: 1, terms - 1: -1} for index in range(terms - 1)):
        yield resting(schedule, 0, slopes) or (governs and resting(schedule, 0, slopes, governs=True)) or {}


def fixed_point(schedule: Sequence[Recurrence], terms: Sequence[str], *, governs: bool = True) -> dict[str, Vector]:
    """Say where each variable rests, in terms of the solution `x*` and of the terms' gradients there, such as `f*`.

    These sum to zero, so the last is left out. A method that cannot rest gets its start at the solution.
    """
    spaces = {name: space.replace(TABLE, "x") for name, space in schedule[0].spaces.items()}
    state = {name: share * Vector.basis(spaces[name], f"{spaces[name]}*") for name, share in at_rest(schedule).items()}
    for term, shares in zip(terms, _rests_by_term(schedule, len(terms), governs=governs), strict=False):
        for name, share in shares.items():
            state[name] += share * Vector.basis(spaces[name], f"{term}*")
    for name in in_range(schedule[0]):
        held = state[name].coefficients
        pull = held.get(f"{terms[0]}*", 0) * Vector.basis("x", f"{terms[-1]}*")
        state[name] = held.get("x*", 0) * Vector.basis("x", IMAGE) - pull
    return state


def in_range(step: Recurrence) -> set[str]:
    """Name the variables that hold vectors of the range of a linear map. The map belongs to the term taken there."""
    terms = {call.term for call in step.calls if call.oracle in MAPS}
    names = {call.result for call in step.calls if call.term in terms and call.oracle != MAPS[1]}
    for _ in step.successor if terms else ():
        names |= {name for name, new in step.successor.items() if not names.isdisjoint(new.coefficients)}
    return names & step.successor.keys()


def sets_of(schedule: Sequence[Recurrence]) -> list[int]:
    """List the terms over whose sets the method minimises a linear function."""
    return sorted({call.term for step in schedule for call in step.calls if call.oracle == "lmo"})


def rests_elsewhere(schedule: Sequence[Recurrence], terms: Sequence[str]) -> bool:
    """Say whether the first variable rests away from the solution, as that of Douglas-Rachford does."""
    return len(terms) > 1 and len(next(iter(fixed_point(schedule, terms).values())).coefficients) > 1


def has_fixed_point(schedule: Sequence[Recurrence], terms: int) -> bool:
    """Say whether `fixed_point` gives a state that the method leaves alone, whatever the terms' gradients at x* are."""
    rests = _rests_by_term(schedule, terms, governs=True)
    return bool(resting(schedule, 1, {})) and all(rests) and not sets_of(schedule)


def anchors(schedule: Sequence[Recurrence]) -> dict[str, str]:
    """Name for each space the variable at whose rest the start is measured: the first that holds it and is read."""
    first, start = schedule[0], at_rest(schedule)
    read = first.read - in_range(first)
    holders = {name: space for name, space in first.spaces.items() if name in read and start[name] == 1}
    return iterates(first.spaces) | iterates(holders)
