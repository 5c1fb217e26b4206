"""Chooses the inequalities and the degrees with which a system is solved.

Both are learnt where that is cheap: the inequalities at a few points, and the degree in each variable along a line.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from ratecert.verify.sdp.orthant.peeling import peeled
from ratecert.verify.sdp.orthant.program import Program, Shape, TooLarge, program_of
from ratecert.verify.sdp.orthant.rounding import Rounding, Solution
from ratecert.verify.sdp.orthant.scales import Scaling, scalings
from ratecert.verify.sdp.orthant.solving import is_plausible, solved
from ratecert.verify.sdp.orthant.system import FACT, TERM, Label, System

USUAL = (Fraction(2), Fraction(1, 2), Fraction(3), Fraction(1, 3))
ENDS = (Fraction(1, 8), Fraction(7))
EXTRAS, OWN_DEGREES = (0, 1, 2, 4, 8), (0, 1, 2, 3, 4, 6)
MANY_FACTS = 1000
Shapes = Mapping[int, Shape]


class Found(NamedTuple):
    system: System
    ways: Sequence[Scaling]
    solution: Solution
    rounding: Rounding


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
    """The variables in `always` stay open even at a point. `report` is called between programs."""

    def __init__(self, system: System, always: Collection[str], report: Callable[[], None]) -> None:
        self._is_sought, self._report = any(label.role == TERM for label in system.groups), report
        counters = [system.variables.index("k")] if self._is_sought and "k" in system.variables else []
        self._ways = scalings(system, counters)
        self._system = system.at({way.place: Fraction(1) for way in self._ways})
        self._always = [place for place in self._system.open if system.variables[place] in always]
        self._others = [place for place in self._system.open if place not in self._always]
        self._usual = {place: USUAL[index % len(USUAL)] for index, place in enumerate(self._others)}
        self._base: Shapes = dict.fromkeys(self._always, Shape(2, 0, True))

    def _program(self, system: System, shapes: Shapes) -> Program:
        self._report()
        return program_of(system, shapes, self._ways)

    def _seems(self, system: System, shapes: Shapes) -> bool:
        with suppress(TooLarge):
            return (program := self._program(system, shapes)).has_goal and is_plausible(peeled(program))
        return False

    def _points(self) -> Iterator[System]:
        yield self._system.at(self._usual)
        corners = list(product(ENDS, repeat=len(self._others))) if self._others else []
        for corner in corners[:: 1 + 2 * (len(corners) // 16)]:
            yield self._system.at(dict(zip(self._others, corner, strict=True)))

    def _shape(self, line: System, places: Sequence[int], known: Shapes) -> Shape | None:
        """Return the least shape that the places may share along a line."""

        def works(shape: Shape) -> bool:
            return self._seems(line, {**known, **dict.fromkeys(places, shape)})

        degrees = OWN_DEGREES[: 2 if places is self._always else None] if self._is_sought else (0,)
        for own in degrees:
            extras = EXTRAS[: 3 if self._is_sought else None]
            if self._is_sought and not works(Shape(extras[-1], own, True)):
                continue
            if shape := next((each for extra in extras if works(each := Shape(extra, own, True))), None):
                cheaper = [shape._replace(squares=False, extra=shape.extra + more) for more in (0, 1)]
                return next(filter(works, cheaper), shape) if len(self._system.open) > 1 else shape
        return None

    def _shapes(self, system: System) -> Shapes | None:
        shapes = dict(self._base)
        for place in self._others:
            line = system.at({other: value for other, value in self._usual.items() if other != place})
            if (shape := self._shape(line, [place], self._base)) is None:
                return None
            shapes[place] = shape
        return shapes

    def _raised(self, shapes: Shapes) -> Iterator[Shapes]:
        """Yield the shapes, and then larger ones, since what each line allows may not be enough for the whole."""
        yield shapes
        for extra, own, squares in (1, 0, False), (0, 0, True), (1, 0, True), (1, 1, True), (3, 1, True):
            yield {
                place: Shape(
                    s.extra + extra, s.own + own * (self._is_sought and place in self._others), s.squares or squares
                )
                for place, s in shapes.items()
            }

    def _solved(self, system: System) -> Found | None:
        shapes = self._shapes(system)
        for each in {tuple(each.items()): each for each in self._raised(shapes)}.values() if shapes is not None else ():
            with suppress(TooLarge):
                if answer := solved(self._program(system, each)):
                    return Found(system, self._ways, *answer)
        return None

    def _cost(self, label: Label) -> tuple[int, int]:
        entries = self._system.groups[label].values()
        return -max((sum(map(int, entry.degrees())) for entry in entries), default=0), -len(entries)

    def _terms(self) -> list[list[Label]]:
        """List the terms of a potential with all their powers of k, and products of gradients first."""
        labels = [label for label in self._system.groups if label.role == TERM]
        names = sorted(
            dict.fromkeys(label.name for label in labels), key=lambda name: (-name.count("u["), name[0] != "<")
        )
        return [[label for label in labels if label.name == name] for name in names]

    def found(self, likely: Collection[Label] = ()) -> Found | None:
        """Solve the system, at first with the `likely` inequalities alone."""
        system, points = self._system, list(self._points())
        if self._always:
            if (shape := self._shape(points[0], self._always, {})) is None:
                return None
            self._base = dict.fromkeys(self._always, shape._replace(squares=True, extra=max(shape.extra, 1)))
        programs = [self._program(point, self._base) for point in points]
        if self._others and not all(map(is_plausible, programs)):
            return None
        facts = sorted((label for label in system.groups if label.role == FACT), key=self._cost)
        dropped = set(facts) - set(likely) if likely else set()
        if not (dropped and all(is_plausible(_without(program, dropped)) for program in programs)):
            is_large = (self._others and len(system.open) > 1) or len(facts) > MANY_FACTS
            dropped = spare([*self._terms(), *([label] for label in facts if is_large)], programs)
        # Few terms make a potential that can be read, but they may not serve between the points.
        for each in dict.fromkeys([frozenset(dropped), frozenset(label for label in dropped if label.role == FACT)]):
            if each and (answer := self._solved(system.only(system.groups.keys() - each))):
                return answer
        return self._solved(system)
