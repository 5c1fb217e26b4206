"""Chooses the inequalities and the degrees with which a system is solved.

Both are learnt where that is cheap: the inequalities at a few points, and the degree in each variable along a line.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import islice, product
from typing import NamedTuple

from ratecert.verify.sdp.orthant.peeling import peeled
from ratecert.verify.sdp.orthant.program import Program, Shape, TooLarge, program_of
from ratecert.verify.sdp.orthant.rounding import Rounding, Solution
from ratecert.verify.sdp.orthant.scales import Scaling, scalings
from ratecert.verify.sdp.orthant.solving import cost_of, is_plausible, solved
from ratecert.verify.sdp.orthant.system import FACT, TERM, Label, System

# A variable has one of these values while another is open.
USUAL = (Fraction(2), Fraction(1, 2), Fraction(3), Fraction(1, 3))
# These are its values at the corners. Where a corner leaves too little room for floating point, it is drawn in.
ENDS, FAR_ENDS, MILD_ENDS = ((Fraction(1, low), Fraction(high)) for low, high in ((8, 7), (30, 40), (2, 3)))
EXTRAS, OWN_DEGREES = (0, 1, 2, 4, 8), (0, 1, 2, 3, 4, 6)
# These are added to the shapes in turn, since what each line allows may not be enough for the whole.
RISES = (Shape(), Shape(extra=1), Shape(squares=True), Shape(1, 0, True), Shape(1, 1, True), Shape(3, 1, True))
# Inequalities are dropped only where the program would otherwise have more rows than this.
FEW_ROWS = 120
Shapes = Mapping[int, Shape]


class Found(NamedTuple):
    system: System
    ways: Sequence[Scaling]
    solution: Solution
    rounding: Rounding


class Attempt(NamedTuple):
    """An attempt's `cost` counts the degree of its potential too, which makes that hard to read and to round."""

    cost: float
    system: System
    shapes: Shapes
    program: Program

    @property
    def is_plain(self) -> bool:
        return all(shape.own <= 2 for shape in self.shapes.values())


@dataclass
class Guide:
    """A guide carries what one search has learnt to the next. `report` is called between programs."""

    report: Callable[[], None]
    # A brief search tries no degree far above those that have worked.
    is_brief: bool = False
    facts: dict[str, set[str]] = field(default_factory=dict)
    own: int | None = None
    attempts: int = 100


def _without(program: Program, dropped: Collection[Label]) -> Program:
    return replace(program, scalars=[scalar for scalar in program.scalars if scalar.label not in dropped])


def spare(groups: Sequence[Collection[Label]], programs: list[Program]) -> set[Label]:
    """Return groups that the programs can all do without. The first ones are tried first, many at a time."""
    dropped = set[Label]()

    def drop(some: Sequence[Collection[Label]]) -> None:
        trial = dropped.union(*some)
        for index, program in enumerate(programs):
            if not is_plausible(_without(program, trial)):
                programs.insert(0, programs.pop(index))
                if len(some) > 1:
                    drop(some[: len(some) // 2])
                    drop(some[len(some) // 2 :])
                return
        dropped.update(trial)

    size = max(1, len(groups) // 6)
    for first in range(0, len(groups), size):
        drop(groups[first : first + size])
    return dropped


class Search:
    """The variables in `always` stay open even at a point, and a potential has the given degree in them."""

    def __init__(self, system: System, always: Mapping[str, int], guide: Guide) -> None:
        self._is_sought, self._guide = any(label.role == TERM for label in system.groups), guide
        counters = [system.variables.index("k")] if self._is_sought and "k" in system.variables else []
        self._ways = scalings(system, counters)
        self._system = system.at({way.place: Fraction(1) for way in self._ways})
        names = {place: system.variables[place] for place in self._system.open}
        self._base = {place: Shape(1, always[name], True) for place, name in names.items() if name in always}
        self._others = [place for place in names if place not in self._base]
        # A search is doubtful once a corner has seemed infeasible, and then it spends little.
        self._is_doubtful = False
        self._usual = {place: USUAL[index % len(USUAL)] for index, place in enumerate(self._others)}

    def _program(self, system: System, shapes: Shapes) -> Program:
        self._guide.report()
        return program_of(system, shapes, self._ways)

    def _seems(self, system: System, shapes: Shapes) -> bool:
        with suppress(TooLarge):
            return (program := self._program(system, shapes)).has_goal and is_plausible(peeled(program))
        return False

    def _at(self, values: Sequence[Fraction]) -> Program | None:
        """Return the program at a point, unless it seems infeasible."""
        program = self._program(self._system.at(dict(zip(self._others, values, strict=True))), self._base)
        if not (self._others or self._base):
            return program
        program = peeled(program) if self._base and program.has_goal else program
        return program if is_plausible(program) else None

    def _points(self) -> list[Program] | None:
        """Return the programs at the usual point and at some corners, or None if one of them seems infeasible."""
        corners = list(product(range(2), repeat=len(self._others))) if self._others else []
        programs, ends = [self._at(list(self._usual.values()))], FAR_ENDS if self._base else ENDS
        for corner in corners[:: 1 + 2 * (len(corners) // 16)] if programs[0] else ():
            if (program := self._at([ends[side] for side in corner])) is None:
                self._is_doubtful = True
            programs.append(program or self._at([MILD_ENDS[side] for side in corner]))
            if programs[-1] is None:
                break
        return None if None in programs else list(filter(None, programs))

    def _shape(self, line: System, place: int) -> Shape | None:
        """Return the least shape that works along a line."""

        def works(shape: Shape) -> bool:
            return self._seems(line, {**self._base, place: shape})

        is_brief, known = self._guide.is_brief or self._is_doubtful, self._guide.own
        highest = 1 if self._is_doubtful else (2 if known is None else known + 1) if is_brief else OWN_DEGREES[-1]
        tried = product((own for own in OWN_DEGREES if own <= highest), (0, 2))
        for own, extra in tried if self._is_sought else product([0], EXTRAS[: 3 if is_brief else None]):
            if works(shape := Shape(extra, own, True)):
                cheaper = (Shape(extra + more, own) for more in (0, 1) if len(self._system.open) > 1)
                return next(filter(works, cheaper), shape)
        return None

    def _shapes(self, system: System) -> Shapes | None:
        shapes = dict(self._base)
        for place in self._others:
            line = system.at({other: value for other, value in self._usual.items() if other != place})
            if (shape := self._shape(line, place)) is None:
                return None
            shapes[place] = shape
        return shapes

    def _attempts(self, system: System) -> Iterator[Attempt]:
        """Yield ever larger programs for the system."""
        shapes, tried = self._shapes(system), []
        for rise in RISES[: 4 if self._guide.is_brief or self._is_doubtful else None] if shapes is not None else ():
            raised = {
                place: Shape(
                    s.extra + rise.extra, s.own + rise.own * (place in self._others), s.squares or rise.squares
                )
                for place, s in (shapes or {}).items()
            }
            with suppress(TooLarge):
                if raised not in tried and (program := self._program(system, raised)).has_goal:
                    yield Attempt(cost_of(program) * 8 ** sum(s.own for s in raised.values()), system, raised, program)
            tried.append(raised)

    def _facts(self) -> list[Label]:
        """List the inequalities, the costliest first."""

        def cost(label: Label) -> tuple[int, int]:
            entries = self._system.groups[label].values()
            return -max((sum(map(int, entry.degrees())) for entry in entries), default=0), -len(entries)

        return sorted((label for label in self._system.groups if label.role == FACT), key=cost)

    def _terms(self) -> list[list[Label]]:
        """List the terms of a potential with all their powers of k, and products of gradients first."""
        labels = [label for label in self._system.groups if label.role == TERM]
        names = sorted(
            dict.fromkeys(each.name for each in labels), key=lambda name: (-name.count("u["), name[0] != "<")
        )
        return [[label for label in labels if label.name == name] for name in names]

    def _is_large(self) -> bool:
        with suppress(TooLarge):
            shapes = dict.fromkeys(self._others, Shape()) | self._base
            return bool(self._others and self._program(self._system, shapes).matrix.shape[0] > FEW_ROWS)
        return True

    def _droppings(self, programs: list[Program]) -> Iterator[set[Label]]:
        """Yield what to leave out, from the most to nothing. What the points can spare may be missed between them."""
        facts, known = self._facts(), self._guide.facts
        unlikely = {label for label in facts if label.name not in known.get(label.demand, (label.name,))}
        if not (unlikely and all(is_plausible(_without(program, unlikely)) for program in programs)):
            unlikely = spare([[label] for label in facts], programs) if self._is_large() else set()
        # Few terms make a potential that can be read.
        yield unlikely | spare(self._terms(), [_without(program, unlikely) for program in programs])
        yield unlikely
        yield set()

    def _learn(self, attempt: Attempt, solution: Solution) -> None:
        used = [scalar.label for scalar in solution.program.scalars if scalar.label.role == FACT]
        for demand in {label.demand for label in used} - self._guide.facts.keys():
            self._guide.facts[demand] = {label.name for label in used if label.demand == demand}
        if self._is_sought:
            self._guide.own = max([0, *(attempt.shapes[place].own for place in self._others)])

    def found(self) -> Found | None:
        """Each failure brings back some of what was left out. The cheapest program that is waiting goes next."""
        if (programs := self._points()) is None:
            return None
        groups, seen = self._system.groups.keys(), list[set[Label]]()
        fresh = (each for each in self._droppings(programs) if each not in seen)
        waiting: list[tuple[Attempt, Iterator[Attempt]]] = []
        left = self._guide.attempts
        while left:
            if (dropped := next(fresh, None)) is not None:
                seen.append(dropped)
                later = self._attempts(self._system.only(groups - dropped))
                waiting += [(first, later) for first in islice(later, 1)]
            elif not waiting:
                return None
            if waiting and (dropped is None or any(each.is_plain for each, _ in waiting)):
                attempt, later = waiting.pop(min(range(len(waiting)), key=lambda index: waiting[index][0].cost))
                with suppress(TooLarge):
                    if answer := solved(attempt.program):
                        self._learn(attempt, answer[0])
                        return Found(attempt.system, self._ways, *answer)
                waiting, left = [*waiting, *((following, later) for following in islice(later, 1))], left - 1
        return None
