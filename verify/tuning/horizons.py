"""Chooses the steps of a horizon: one value for all its steps, or a whole schedule."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from ratecert.certificates.axioms.classes.sums import Sum
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.format.rationals import rounded
from ratecert.certificates.settings.setting import Setting
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.questions import Question
from ratecert.verify.sdp.horizons.horizon import Horizon
from ratecert.verify.sdp.horizons.linearised import Linearised
from ratecert.verify.sdp.horizons.solved import Solved
from ratecert.verify.tuning.joins import patterns
from ratecert.verify.tuning.step_units import Units, own_tuning
from ratecert.verify.tuning.trust_region import climb
from ratecert.verify.witnesses.quadratics import worst_measure

NUDGE, WORKING_DIGITS = 1e-6, 13
ACCURACY = 1e-5
# A climb ends when it is promised less than this share. Rounding the steps may lose as much.
CONSTANT_TOLERANCE, FREE_TOLERANCE = 6e-5, 3e-5
# A pure number starts off 0 and 1, where two points of a run may coincide.
PURE_STARTS, RETREATS = (0.01, 0.5, 0.99), (0, -0.7, 0.35)
# A schedule's search may solve this many SDPs, divided by the square of the horizon.
WORK, MOST_SOLVES = 30_000, 600
# A move that promises more than this is tried on quadratics first, which must allow this share of its gain.
STEEP, SHORTFALL = 0.002, 0.9
# A move is stretched by at most this factor.
LONGEST = 20
# Past this horizon the bound is too steep in the steps, and a solve too slow, to try for fewer digits.
SHORT = 15
FAULTS = (InputError, Rejected, OverflowError)


@dataclass
class _Foothold:
    space: "_Space"
    point: Floats
    horizon: Horizon
    solved: Solved
    merit: float
    # The move that led here gained all that it promised. The last move from here promised this.
    is_on_a_slope: bool = False
    promised: float = 0

    @cached_property
    def _linearised(self) -> Linearised | None:
        try:
            settings = (self.space.setting(self.point + NUDGE * axis) for axis in np.eye(len(self.point)))
            nudged = [self.horizon.like(setting, self.solved.active) for setting in settings]
            return Linearised(self.solved.columns, self.solved.found.history, nudged, NUDGE)
        except (*FAULTS, KeyError):  # The step has no room to change, or the program changes its shape with it.
            return None

    def move(self, reach: Floats) -> tuple[Floats, float]:
        move, share = self._linearised.move(reach) if self._linearised else (0 * reach, 0)
        gain = -math.log(max(1 - share, 0.1))
        # Weights that must change fast with the steps hold the linearised SDP back, though the slope goes on.
        stretch = (
            1 / max(np.abs(move / reach).max(), 1 / LONGEST) if self.is_on_a_slope and gain > CONSTANT_TOLERANCE else 1
        )
        allowed = self.space.allowed(self.point + stretch * move) - self.point
        gain *= stretch * (np.abs(allowed).max() > NUDGE)
        part = max(self._before_quadratics(allowed, gain), (stretch > 1) / stretch) if gain > STEEP else 1
        self.promised = part * gain
        return part * allowed, self.promised

    def _before_quadratics(self, move: Floats, gain: float) -> float:
        """Return the part of a move up to where a quadratic becomes the worst case, which the SDP does not foresee."""

        def is_clear(part: float) -> bool:
            return self.space.ceiling(self.point + part * move) > self.merit + part * gain * SHORTFALL

        low, high = 0.0, 1.0
        for _ in range(0 if is_clear(1) else 8):
            middle = (low + high) / 2
            low, high = (middle, high) if is_clear(middle) else (low, middle)
        return low if low > 0.02 else 1


class _Space:
    """A point has `length` coordinates for each step that is left out: a pure number, or the logarithm of a size."""

    def __init__(self, question: Question, length: int, progress: Progress) -> None:
        self._question, self._length, self._progress = question, length, progress
        assert question.measure is not None
        self.units, self.solves, self._measure = Units(question), 0, question.measure
        self.pure = self.units.pure.repeat(length)

    def allowed(self, point: Floats) -> Floats:
        return np.where(self.pure, point, point.clip(-200, math.log(self.units.hints.boldest)))

    def setting(self, point: Floats, digits: int = WORKING_DIGITS) -> Setting:
        values = np.where(self.pure, point, np.exp(point * ~self.pure)).reshape(-1, self._length).tolist()
        lists = {
            name: [rounded(cautious * Fraction(x), digits) for x in row]
            for (name, cautious), row in zip(self.units.cautious.items(), values, strict=True)
        }
        if self._question.is_free and self._length == self._question.horizon:
            return self._question.setting({}, lists)
        return self._question.setting({name: x for name, (x,) in lists.items()})

    def ceiling(self, point: Floats) -> float:
        """Return the merit on quadratics alone, which the SDP's cannot exceed."""
        with suppress(*FAULTS):
            if isinstance(self.units.members, Sum) and self.units.members.homogeneous:
                return -math.log(max(worst_measure(self.setting(point), self._measure), 1e-300))
        return math.inf

    def solve(self, point: Floats, nearby: _Foothold | None = None, digits: int = WORKING_DIGITS) -> _Foothold | None:
        self._progress("choosing steps", self.solves, None)
        self.solves += 1
        try:
            horizon = Horizon(self.setting(point, digits), self._measure, nearby.solved.active if nearby else ())
            solved = horizon.estimated(ACCURACY, nearby.solved if nearby else None)
        except FAULTS:
            return None
        if solved is None:
            return None
        merit = -math.log(max(solved.found.cost / float(horizon.size), 1e-300))
        is_steady = nearby is not None and self._length == 1 and merit - nearby.merit > SHORTFALL * nearby.promised > 0
        return _Foothold(self, point, horizon, solved, merit, is_steady)

    def ranked(self, points: Iterable[Floats]) -> list[_Foothold]:
        return sorted(filter(None, map(self.solve, map(self.allowed, points))), key=lambda foothold: -foothold.merit)

    def shortened(self, best: _Foothold, tolerance: float) -> Setting:
        """Round the steps to the fewest digits that lose next to nothing."""
        for digits in (4, 5, 6) if self._measure.horizon <= SHORT else ():
            if (short := self.solve(best.point, best, digits)) and short.merit > best.merit - tolerance:
                return short.horizon.setting
        return self.setting(best.point, 7)


def _constant(space: _Space) -> _Foothold | None:
    for retreat in RETREATS:
        points = (np.where(space.pure, pure, retreat) for pure in (PURE_STARTS if space.pure.any() else [0]))
        if starts := space.ranked(points):
            best = climb(starts[0], space.solve, 0.4, CONSTANT_TOLERANCE, 30)
            # Where two worst cases cross, each side may have a peak of its own.
            for side in (0.1, -0.1) if not space.pure.all() else ():
                point = space.allowed(best.point + side * ~space.pure)
                beside = space.solve(point) if space.ceiling(point) > best.merit else None
                if beside and beside.merit > best.merit + CONSTANT_TOLERANCE:
                    return climb(beside, space.solve, 0.05, CONSTANT_TOLERANCE, 15)
            return best
    return None


def _starts(space: _Space, constant: Floats, length: int) -> Iterator[Floats]:
    """Yield the best constant steps, then long steps among short ones, and a momentum that grows."""
    units, k = space.units, np.arange(length)
    pure, held = units.pure[:, None], constant[:, None] + 0 * k
    yield held.ravel()
    if units.pure.any():
        for size in 0, np.log(1 + (k + 1) / (k + 3)):
            yield np.where(pure, (k + 0.01) / (k + 2), size).ravel()
    for pattern in patterns(length, float(units.flatness)) if not units.pure.all() else ():
        yield np.where(pure, PURE_STARTS[0], np.log(pattern)).ravel()
        # Where the class's own scale is a poor guess, the best constant step gives one.
        if np.abs(constant[~units.pure] - 0.5).max() > 0.5:
            yield np.where(pure, held, held + np.log(pattern / pattern.mean())).ravel()


def _free(space: _Space, constant: _Foothold, length: int) -> _Foothold | None:
    """Climb a little from the best starts, and then all the way from the best of those."""
    budget = min(WORK // length**2, MOST_SOLVES)
    starts = list(_starts(space, constant.point, length))[: max(budget // 3, 5)]
    found = space.ranked(starts)
    for kept, moves in (6, 5), (2, 60):
        moves = min(moves, max(budget - space.solves, 0) // kept)
        climbed = [climb(start, space.solve, 0.15, FREE_TOLERANCE, moves) for start in found[:kept]]
        found = sorted(climbed, key=lambda foothold: -foothold.merit)
    return found[0] if found else None


def choose_over_horizon(question: Question, progress: Progress) -> Setting:
    """Return the setting with the best steps found or, if none has a bound, the cautious ones."""
    tied, length = _Space(question, 1, progress), question.horizon or 1
    if not question.is_free and (tuning := own_tuning(question, tied.units.members)):
        return question.setting(tuning)
    if (constant := _constant(tied)) is None:
        return tied.setting(np.where(tied.pure, 0.5, 0), 4)
    if not question.is_free or length == 1:
        return tied.shortened(constant, FREE_TOLERANCE if question.is_free else CONSTANT_TOLERANCE)
    space = _Space(question, length, progress)
    best = _free(space, constant, length)
    return space.shortened(best, FREE_TOLERANCE) if best else space.setting(constant.point.repeat(length), 6)
