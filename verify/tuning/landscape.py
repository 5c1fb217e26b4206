"""Gives the steps of a linear rate coordinates, and solves the SDP at a point of them."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from itertools import repeat

import numpy as np

from ratecert.certificates.axioms.classes.sums import Sum
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import Weights, rounded
from ratecert.certificates.methods.draws import costs
from ratecert.certificates.settings.setting import Setting
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.hints import lookaheads
from ratecert.verify.questions import Question
from ratecert.verify.sdp import tradeoffs
from ratecert.verify.sdp.backends import BREAKDOWNS, Solver
from ratecert.verify.sdp.centres import Path, carried_over
from ratecert.verify.sdp.quadratic import Quadratic, quadratic
from ratecert.verify.sdp.refine import in_frame_of
from ratecert.verify.sdp.search import RateSearch
from ratecert.verify.sdp.shapes import stated_shape
from ratecert.verify.sdp.slopes import Widened, worst_v
from ratecert.verify.targets import logarithm
from ratecert.verify.tuning.stencils import by_stencil
from ratecert.verify.tuning.step_units import Units
from ratecert.verify.witnesses.quadratics import slowest_rate
from ratecert.verify.witnesses.slowest import slowest

STEP_DIGITS, TOLERANCE, LARGE_TOLERANCE, TARGET_TOLERANCE = 4, 1e-4, 4e-4, 2e-3
# A pure number is 1 - NEAR_ONE sinh(t), since a good momentum is known by its distance from 1.
NEAR_ONE = 1e-4
# A slope is taken over this share of the gap, since the curvature in the steps may be as large as 1/gap.
NUDGE = Fraction(1, 10**4)
# One move is not expected to multiply the gap by more than this.
HEADROOM = 32
# A move that gains much is found only to this share of the gap.
ROUGHLY = 0.005
# A pencil is large with so many unknowns. Below this gap, doubles cannot carry it from some steps to others.
LARGE, THIN = 60, 1e-8
Slope = Callable[[Fraction, Floats], Floats]


@dataclass
class Foothold:
    landscape: "Landscape"
    point: Floats
    search: RateSearch
    path: Path
    option: tradeoffs.Option
    merit: float

    # These are the gap and the weights of the last move. If it failed, they suit the worst case that it ran into.
    _around: tuple[Fraction, Floats] | None = None

    @cached_property
    def _slopes(self) -> list[Slope]:
        return [self.landscape.slope(self, index) for index in range(len(self.point))]

    @cached_property
    def _rises(self) -> Floats:
        price = self.landscape.price
        return np.array(
            [100 * (price(self.point) - price(self.point - axis / 100)) for axis in np.eye(len(self.point))]
        )

    def _gain(self, move: Floats) -> float:
        other = self.landscape.solve(self.point + move, self)
        return other.merit - self.merit if other else -math.inf

    def _linearised(self, reach: Floats, around: tuple[Fraction, Floats]) -> tuple[Floats, float]:
        local, (gap, y) = self.path.local, around
        shift = float(self.option.gap / local.unit)
        # The moves are scaled with V. Were V free to shrink beside them, they would seem to gain too much.
        scale = worst_v(local, shift, self.option.y)
        # A price that rises counts as a gap that must.
        priced = float(gap / local.unit) * (local.slope @ y)
        slopes = [
            r * (slope(gap, y) + rise * priced) for r, slope, rise in zip(reach, self._slopes, self._rises, strict=True)
        ]
        widened = Widened(local, self.path.below(0.8 * shift), scale / (scale @ y), slopes)
        if (reached := (path := Path(widened.local)).climb(ROUGHLY)) < self.option.gap * (1 + 10 * Fraction(ROUGHLY)):
            reached = path.climb(self.landscape.tolerance / 2)
        self._around = reached, path.last.y[: len(y)]
        return reach * widened.shares(path.last.y), logarithm(reached / self.option.gap)

    def _proposed(self, reach: Floats) -> tuple[Floats, float]:
        if self.landscape.target:  # A floor goes as the square of a step, so the linearised SDP would think it away.
            return by_stencil(self._gain, reach)
        if self._around and (again := self._linearised(reach, self._around))[1] > self.landscape.tolerance:
            return again
        return self._linearised(reach, (self.option.gap, self.option.y))

    def move(self, reach: Floats) -> tuple[Floats, float]:
        try:
            move, gain = self._proposed(reach)
        except (*BREAKDOWNS, InputError):
            return 0 * reach, 0
        move = self.landscape.allowed(self.point + move) - self.point
        return move, gain if np.abs(move).max() > 10.0**-STEP_DIGITS else 0


class Landscape:
    """A landscape is the logarithm of the gap, or a target's merit, over a coordinate for each step that is left out.

    The coordinate of a step size is 0 at its cautious value.
    """

    def __init__(self, question: Question, solver: Solver, progress: Progress) -> None:
        self._question, self._solver, self._progress, self.units = question, solver, progress, Units(question)
        # Without a floor, the best rate is about the best for any target.
        self.target = question.target if question.trial.has_floor else None
        self._ceilings: dict[tuple[Fraction, ...], float] = {}
        self._solves, self.tolerance = 0, TARGET_TOLERANCE if self.target else TOLERANCE
        self._fitted: tuple[Quadratic, Floats] | None = None

    def point(self, retreat: float, pure: float) -> Floats:
        return np.where(self.units.pure, math.asinh((1 - pure) / NEAR_ONE), retreat * ~self.units.chance)

    def allowed(self, point: Floats) -> Floats:
        units = self.units
        highest = np.where(
            units.chance, [-logarithm(x) for x in units.cautious.values()], logarithm(units.hints.boldest)
        )
        return np.clip(point, -200, np.where(units.pure, 16, highest))

    def _steps(self, point: Floats) -> Weights:
        units, steps = self.units, {}
        for (name, cautious), pure, chance, t in zip(
            units.cautious.items(), units.pure, units.chance, self.allowed(point), strict=True
        ):
            size = rounded(cautious * Fraction(math.exp(t)), STEP_DIGITS) if t else cautious
            near = 1 - rounded(Fraction(NEAR_ONE * math.sinh(t)), STEP_DIGITS)
            steps[name] = near if pure else min(size, Fraction(1)) if chance else size
        return steps

    def _rates(self, point: Floats) -> list[Fraction]:
        """Say for each coordinate how fast its step changes with it."""
        steps = zip(self._steps(point).values(), self.units.pure, point, strict=True)
        return [-rounded(Fraction(NEAR_ONE * math.cosh(t)), 3) if pure else x for x, pure, t in steps]

    def setting(self, point: Floats, change: Sequence[Fraction] = ()) -> Setting:
        """A `change` moves each step along its coordinate's tangent."""
        moves = zip(self._steps(point).items(), self._rates(point), change or repeat(Fraction(0)), strict=False)
        return self._question.setting({name: x + rate * share for (name, x), rate, share in moves})

    def _ceiling(self, setting: Setting) -> float:
        members = self.units.members
        if (isinstance(members, Sum) or members.is_finite_sum) and abs(gap := 1 - slowest_rate(setting)) > 1e-7:
            return logarithm(min(gap, 1))
        return logarithm(1 - slowest(setting, setting.metric_name).limit)

    def on_quadratics(self, point: Floats) -> float:
        if (steps := tuple(self._steps(point).values())) not in self._ceilings:
            self._progress("choosing steps", len(self._ceilings) + self._solves, None)
            try:
                self._ceilings[steps] = self._ceiling(self.setting(point))
            except (InputError, OverflowError):  # The step has left the range that the method or a certificate allows.
                self._ceilings[steps] = -math.inf
        return self._ceilings[steps]

    def price(self, point: Floats) -> float:
        """A probability is chosen for the gap per component gradient, unless the question counts steps."""
        question = self._question
        if not self.units.chance.any() or question.rate is not None or (question.target and question.target.iterations):
            return 0
        return logarithm(costs(self.setting(point).recurrence, question.given["n"])[0] or 1)

    def _search(self, setting: Setting, ceiling: Fraction = Fraction(1)) -> RateSearch:
        shape = stated_shape(self._question.lyapunov, setting)
        lookahead = shape.lookahead if shape else lookaheads(setting)[:2][-1]
        return RateSearch(setting, ceiling, self._solver, lookahead, start=bool(self.target), shape=shape)

    def prepare(self, start: Foothold) -> None:
        """Hold the pencil for all steps if it can be. That repays the work where it is large, or is solved often."""
        local, is_large = start.path.local, len(start.path.local.y) >= LARGE
        self.tolerance = max(self.tolerance, LARGE_TOLERANCE if is_large else 0)
        if (is_large or self.target) and local.unit >= THIN and not self.units.chance.any():
            with suppress(*BREAKDOWNS, InputError):
                fitted = quadratic(local, len(start.point), lambda x: self._search(self.setting(start.point, x)).pencil)
                self._fitted = (fitted, start.point) if fitted else None

    def _change(self, point: Floats, origin: Floats) -> Floats:
        steps = zip(self._steps(point).values(), self._steps(origin).values(), self._rates(origin), strict=True)
        return np.array([float((new - old) / rate) for new, old, rate in steps])

    def slope(self, here: Foothold, index: int) -> Slope:
        """Return the slope of the matrix along one coordinate, as a function of the gap and the weights."""
        if self._fitted:
            fitted, origin = self._fitted
            stretch = float(self._rates(here.point)[index] / self._rates(origin)[index])
            return lambda gap, y: stretch * fitted.slope(self._change(here.point, origin), index, gap, y)
        # A probability of 1 can only fall.
        nudge = rounded(NUDGE * here.option.gap, 1) * (-1 if self.units.chance[index] else 1)
        nudged = self.setting(here.point, [nudge * (other == index) for other in range(len(here.point))])
        return partial(here.path.local.slope_towards, self._search(nudged).pencil, nudge)

    def _paths(self, point: Floats, nearby: Foothold | None) -> Iterator[tuple[RateSearch, Path | None]]:
        """The gap on quadratics tells the scale at a start. After a move, the last gap tells it."""
        gap = nearby.path.reached if nearby else Fraction(math.exp(max(self.on_quadratics(point), -700)))
        unit = min(HEADROOM * gap, Fraction(1))
        if nearby and self._fitted:
            local = self._fitted[0].at(self._change(point, self._fitted[1]), unit)
            yield nearby.search, carried_over(nearby.path, local)
            return
        search = self._search(self.setting(point), unit)
        if nearby and unit >= THIN and (near := in_frame_of(nearby.path.local, search.pencil, unit)):
            yield search, carried_over(nearby.path, near)
        yield search, search.path()

    def solve(self, point: Floats, nearby: Foothold | None = None) -> Foothold | None:
        if not nearby and self.on_quadratics(point) == -math.inf:
            return None
        self._solves += 1
        self._progress("choosing steps", len(self._ceilings) + self._solves, None)
        with suppress(*BREAKDOWNS, InputError):
            for search, path in self._paths(point, nearby):
                if path and (option := tradeoffs.estimate(search, path, self.target, self.tolerance)):
                    return Foothold(self, point, search, path, option, option.merit - self.price(point))
        return None
