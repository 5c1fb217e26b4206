"""Poses the program of a horizon with the inequalities between nearby points, and keeps the others in reserve."""

import math
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

from ratecert.certificates.axioms.classes.base import Unknown
from ratecert.certificates.axioms.inequalities import Applied
from ratecert.certificates.axioms.quantities import Measure
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.core.statements import Fact
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.settings.unroll import citable, unknown_run
from ratecert.solvers.arrays.progress import Progress, silent
from ratecert.solvers.arrays.rounding import magnitude
from ratecert.verify.hints import hints
from ratecert.verify.sdp.horizons.columns import Columns
from ratecert.verify.sdp.horizons.newton import Iterate
from ratecert.verify.sdp.horizons.path import LEASH, LONG_LEASH, Scales, follow
from ratecert.verify.sdp.horizons.program import BOUND, FLOOR, Program, columns_of, confined, goal_columns, with_vectors
from ratecert.verify.sdp.horizons.reduction import with_interior
from ratecert.verify.sdp.horizons.reserve import Reserve
from ratecert.verify.sdp.horizons.solved import Solved
from ratecert.verify.sdp.horizons.vertices import vertex_weights

MARGINS = (3, 1e3, 1e8)
# So few facts are all built at once. None is added to so many columns, since a step then takes about a second.
FEW_FACTS, MOST_COLUMNS = 150, 2500
# Equations alone may fill those columns, and then so many inequalities are still taken in.
LEAST_INEQUALITIES = 1500
# Past so many equations between distant calls, only a band of them is taken.
MOST_EQUATIONS = 2700
# Past so many symbols, the search for rays takes too long.
MAX_WITH_RAYS = 110
# Two points that differ in more symbols than this are given names.
CLOSE = 3


def _within(member: Unknown, facts: Mapping[str, Fact], band: int) -> tuple[dict[str, Fact], dict[str, Vector]]:
    """Return the facts of a min-max class within the band, with the names that they use for points far apart."""
    names, solution = dict[Vector, str](), member.solution()

    def named(point: Vector) -> Vector:
        offset = point - solution[f"{point.space}*"]
        return Vector.basis(point.space, names.setdefault(offset, f"p{len(names)}")) if offset.coefficients else offset

    def narrow(fact: Fact) -> Fact:
        if isinstance(build := fact.build, Applied):
            first, second = build.samples
            if len((first.point - second.point).coefficients) > CLOSE:
                return Fact(Applied(build.rule, tuple(s._replace(point=named(s.point)) for s in build.samples)))
        return fact._replace(reach=0)

    kept = {name: narrow(fact) for name, fact in facts.items() if fact.reach <= band}
    return kept, {name: offset for offset, name in names.items()}


class Horizon:
    """A horizon's `program` is its `whole` without what no proof uses. The reserve needs nothing that those lack.

    On a min-max class each pair of an x and a y brings symbols of its own, so there is no reserve. The pairs that lie
    further apart than the `band` are left out. So they are where noise or a quadratic gives each pair an equation, and
    those are too many.
    """

    def __init__(
        self, setting: Setting, measure: Measure, wanted: Collection[str] = (), *, alone: bool = False
    ) -> None:
        """The `wanted` facts are active from the start. If they are `alone`, no others are used."""
        self.setting, self.measure, chosen = setting, measure, set(wanted)
        self.member, self.run = unknown_run(setting, measure)
        self.size, self.curvatures = measure.size(setting.parameters), hints(setting).curvatures
        self._value = self.size / magnitude(setting, measure.initial, self.curvatures["x"])
        self._facts, calls = self.member.facts(), Counter((c.term, c.oracle) for c in setting.recurrence.calls)
        equations = {name: fact._replace(reach=0) for name, fact in self._facts.items() if fact.equality and fact.reach}
        is_dense = len(equations) > MOST_EQUATIONS
        self._facts = citable(self.member) if is_dense else self._facts | equations
        self._is_banded = is_dense or len(self.member.spaces) > 1
        if alone:
            self._facts = {name: fact for name, fact in self._facts.items() if name in chosen}
        self._facts |= {name: self._facts[name]._replace(reach=0) for name in chosen & self._facts.keys()}
        self.pose(max(calls.values(), default=1))

    def pose(self, band: int) -> None:
        self.band, self._has_room = band, False
        facts, self.definitions = self._facts, self.member.definitions
        if len(self.member.spaces) > 1:
            facts, self.definitions = _within(self.member, facts, band)
        elif self._is_banded:
            facts = {name: fact for name, fact in facts.items() if fact.reach <= band}
        far = {name: fact for name, fact in facts.items() if fact.reach > band and len(facts) > FEW_FACTS}
        self._reserve, (columns, totals) = Reserve(far), goal_columns(self.setting, self.measure, self.run)
        held = self._reserve.names
        columns += columns_of({name: fact for name, fact in facts.items() if name not in held})
        while True:
            self.whole = with_vectors(columns, self.definitions, totals)
            self.program = with_interior(self.whole)
            if not (held and len(needed := self._reserve.beyond(self.program, self.definitions))):
                break
            columns = [*columns, *self._reserve.take(needed)]
        vars(self).pop("sizes", None)

    def count_within(self, band: float) -> int:
        """Count the facts that a program with this band could use."""
        return sum(fact.reach <= band or not self._is_banded for fact in self._facts.values())

    @cached_property
    def sizes(self) -> dict[str, Fraction]:
        """Return the length that is expected of each symbol."""
        sizes = {}
        for symbol, space in self.whole.symbols.items():
            curvature = self.curvatures.get(space, self.curvatures["x"])
            point = space in self.curvatures and self.member.is_point(symbol)
            sizes[symbol] = Fraction(math.sqrt(self._value / curvature if point else self._value * curvature))
        return sizes

    def columns(self, reach: int | None = None) -> Columns:
        """With a `reach`, take the whole, in which what the program lacks may be so many times its natural size."""
        loose = sorted(self.sizes.keys() - self.program.symbols.keys())
        program = confined(self.whole, {name: reach * self.sizes[name] for name in loose}) if reach else self.program
        return Columns(program, self.sizes, self._reserve)

    def solved(
        self,
        columns: Columns,
        tolerance: float,
        progress: Progress = silent,
        known: tuple[float, float] = (0, math.inf),
        *,
        is_strict: bool = False,
        is_second_try: bool = False,
        start: Iterate | None = None,
    ) -> Solved:
        """Follow the central path. `known` encloses the least cost. A second try has another start and leash."""
        natural = float(self._value * magnitude(self.setting, self.measure.metric, self.curvatures["x"]))
        most = max(MOST_COLUMNS, columns.free.sum() + LEAST_INEQUALITIES)
        leash = LONG_LEASH if bool(self.setting.noise) != is_second_try else LEASH
        margins = MARGINS[1:] if is_second_try else MARGINS
        for margin, first in (*([(MARGINS[0], start)] if start else []), *((margin, None) for margin in margins)):
            scales = Scales(float(self._value), natural, margin * max(1, known[0] / natural))
            scales = replace(scales, is_strict=is_strict, most_columns=most, leash=leash)
            found = follow(columns, scales, known, tolerance, progress, first)
            if first and not (found.proofs and found.history[-1].gap < 10 * tolerance * found.cost):
                continue
            if found.proofs or found.unbounded or (found.worst and known[1] < math.inf):
                break
        return Solved(columns, found, self.sizes)

    def at_vertex(self) -> dict[str, Fraction] | None:
        """Return the best weights for a program that has no vectors."""
        self._take_reserve()
        return vertex_weights(self.program)

    def estimated(self, tolerance: float, nearby: Solved | None = None) -> Solved | None:
        """Solve in floating point, if there is a bound. That serves to compare steps, and proves nothing."""
        if self.program.is_hopeless:
            return None
        columns = self.columns()
        solved = self.solved(columns, tolerance, start=nearby.resumption(columns) if nearby else None)
        if solved.found.proofs:
            return solved
        return self.estimated(tolerance) if not solved.found.unbounded and self.made_room(silent) else None

    def estimate(self, tolerance: float) -> float:
        """Estimate the bound at the stated size."""
        if not (self.program.is_hopeless or self.program.symbols):
            weights = self.at_vertex()
            return math.inf if weights is None else float(weights.get(BOUND, 0) + weights.get(FLOOR, 0) / self.size)
        solved = self.estimated(tolerance)
        return solved.found.cost / float(self.size) if solved else math.inf

    def like(self, setting: Setting, names: Collection[str]) -> Program:
        """Return the program of the same columns at other steps."""
        other = Horizon(setting, self.measure, names, alone=not self._has_room)
        if self._has_room:
            other.made_room(silent)
        return other.program

    def _take_reserve(self) -> None:
        far = self._reserve.take()
        self.whole, self.program = (replace(each, columns=[*each.columns, *far]) for each in (self.whole, self.program))

    def made_room(self, progress: Progress) -> bool:
        """Take out the rays that leave no proof strictly feasible, and say whether there were any."""
        if self._has_room or len(self.program.symbols) > MAX_WITH_RAYS:
            return False
        from ratecert.verify.sdp.horizons.rays import with_room

        self._take_reserve()
        before, self._has_room = self.program, True
        self.program = with_room(before, progress)
        return (len(before.columns), len(before.symbols)) != (len(self.program.columns), len(self.program.symbols))
