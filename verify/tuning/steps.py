"""Chooses the steps that were left out, to make the certified gap greatest or the bound least."""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from ratecert.certificates.axioms.classes import function_class
from ratecert.certificates.axioms.classes.sums import Sum
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import Weights, rounded
from ratecert.certificates.methods.draws import costs
from ratecert.certificates.methods.tunings import root
from ratecert.certificates.settings.setting import Setting
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.hints import class_hints, has_linear_rates, lookaheads
from ratecert.verify.questions import Question
from ratecert.verify.sdp.backends import Solver, SolverFailure
from ratecert.verify.tuning.nelder_mead import maximise
from ratecert.verify.tuning.step_units import dimensions, probabilities
from ratecert.verify.witnesses.quadratics import slowest_rate, worst_measure
from ratecert.verify.witnesses.slowest import slowest

STEP_DIGITS, TUNING_DIGITS = 4, 16
TOLERANCE = 2e-3
# These factors on the cautious steps, as logarithms, are tried in turn until one is certified.
RETREATS = (0, -0.7, 0.35, -1.4, 0.6, -2.8, 1.4, -4.2, 2.8, -7, -10, -14, -20, -28, -40)
# A pure number is 1 - NEAR_ONE sinh(t), since a good momentum is known by its distance from 1.
NEAR_ONE, PURE_STARTS, PURE_SCAN = 1e-4, (0, 0.5, 1), (0, 0.5, 0.9, 0.99, 0.999, 1, 1.5)
# Such a function estimates the bound over a horizon at a setting, to within a tolerance.
Estimate = Callable[[Setting, float], float]


def _log(value: Fraction | float) -> float:
    return -math.inf if value <= 0 else math.log(value) if value > 1e-300 else -700.0


def _triple_momentum(members: Sum) -> Weights:
    mu, L = sum(part.lo for part in members.parts), Fraction(sum(part.hi for part in members.parts))
    rho = 1 - root(mu / L)
    tuning = {"tau": (1 + rho) / L, "beta": rho**2 / (2 - rho), "gamma": rho**2 / ((1 + rho) * (2 - rho))}
    return {name: x if x.denominator < 10**TUNING_DIGITS else rounded(x, TUNING_DIGITS) for name, x in tuning.items()}


class _Landscape:
    """A landscape is the logarithm of the gap or of 1/bound, or a target's merit, over a coordinate per free step.

    The coordinate of a step size is 0 at its cautious value.
    """

    def __init__(self, question: Question, solver: Solver, progress: Progress, bound: Estimate | None) -> None:
        self._question, self._solver, self._progress, self._bound = question, solver, progress, bound
        self.members = function_class(question.class_name, question.given)
        self.hints = class_hints(self.members, question.given)
        # Without a floor, the best rate is about the best for any target.
        self.target = question.target if question.trial.has_floor else None
        found = dimensions(question, self.members)
        self._cautious = {name: self.hints.cautious_steps[space] ** -power for name, (power, space) in found.items()}
        coins = probabilities(question)
        self._cautious |= {name: 1 / max(question.given["n"], Fraction(2)) for name in coins}
        self.chance = np.array([name in coins for name in found])
        self.pure = np.array([power == 0 for power, _ in found.values()]) & ~self.chance
        self._ceilings: dict[tuple[Fraction, ...], float] = {}
        self._values: dict[tuple[Fraction, ...], float] = {}

    def point(self, retreat: float, pure: float) -> Floats:
        return np.where(self.pure, math.asinh((1 - pure) / NEAR_ONE), retreat * ~self.chance)

    def _steps(self, point: Floats) -> tuple[Fraction, ...]:
        point = np.clip(point, -200, np.where(self.pure, 16, _log(self.hints.boldest)))
        steps = (
            1 - rounded(Fraction(NEAR_ONE * math.sinh(t)), STEP_DIGITS)
            if pure
            else rounded(cautious * Fraction(math.exp(t)), STEP_DIGITS)
            if t
            else cautious
            for cautious, pure, t in zip(self._cautious.values(), self.pure, point, strict=True)
        )
        return tuple(min(x, Fraction(1)) if chance else x for x, chance in zip(steps, self.chance, strict=True))

    def setting(self, point: Floats) -> Setting:
        return self._question.setting(dict(zip(self._cautious, self._steps(point), strict=True)))

    def _ceiling(self, setting: Setting) -> float:
        if measure := self._question.measure:
            return -_log(worst_measure(setting, measure)) if isinstance(self.members, Sum) else math.inf
        is_screened = isinstance(self.members, Sum) or self.members.is_finite_sum
        if is_screened and abs(gap := 1 - slowest_rate(setting)) > 1e-7:
            return _log(min(gap, 1))
        return _log(1 - slowest(setting, setting.metric_name).limit)

    def on_quadratics(self, point: Floats, _to_beat: float = -math.inf) -> float:
        steps = self._steps(point)
        if steps not in self._ceilings:
            self._progress("choosing steps", len(self._ceilings), None)
            try:
                self._ceilings[steps] = self._ceiling(self.setting(point))
            except (InputError, OverflowError):  # The step has left the range that the method or a certificate allows.
                self._ceilings[steps] = -math.inf
        return self._ceilings[steps]

    def _value(self, setting: Setting, ceiling: float) -> float:
        if self._bound:
            return -_log(self._bound(setting, TOLERANCE / 20))
        from ratecert.verify.sdp import tradeoffs
        from ratecert.verify.sdp.search import RateSearch
        from ratecert.verify.sdp.shapes import stated_shape

        lookahead, target = lookaheads(setting)[:2][-1], self.target
        shape, gap = stated_shape(self._question.lyapunov, setting), Fraction(math.exp(ceiling))
        lookahead = shape.lookahead if shape else lookahead
        search = RateSearch(setting, gap, self._solver, lookahead, start=bool(target), shape=shape)
        return tradeoffs.estimate(search, target, TOLERANCE) if target else _log(search.estimate(TOLERANCE / 4))

    def _price(self, point: Floats) -> float:
        """A probability is chosen for the gap per component gradient, unless the question counts steps."""
        question = self._question
        if not self.chance.any() or question.rate is not None or (question.target and question.target.iterations):
            return 0
        return _log(costs(self.setting(point).recurrence, question.given["n"])[0] or 1)

    def certified(self, point: Floats, to_beat: float = -math.inf) -> float:
        steps = self._steps(point)
        if (ceiling := self.on_quadratics(point)) == -math.inf or (
            not self.target and ceiling - self._price(point) <= to_beat
        ):
            return -math.inf
        if steps not in self._values:
            self._progress("choosing steps", len(self._ceilings), None)
            try:
                self._values[steps] = self._value(self.setting(point), ceiling) - self._price(point)
            except (SolverFailure, InputError):
                self._values[steps] = -math.inf
        return self._values[steps]

    def best_of(self, points: list[Floats]) -> Floats:
        best = points[0]
        for point in sorted(points, key=self.on_quadratics, reverse=True):
            if self.certified(point, self.certified(best)) > self.certified(best):
                best = point
        return best


def _bolder(landscape: _Landscape, start: Floats) -> list[Floats]:
    """Return what is best on quadratics, with all steps free and with the pure numbers alone, and points on the way."""
    scanned = max(
        (np.where(landscape.pure, landscape.point(0, x), start) for x in PURE_SCAN), key=landscape.on_quadratics
    )
    if landscape.on_quadratics(scanned) == math.inf:
        return []
    bold = scanned
    for _ in range(3):
        bold = maximise(landscape.on_quadratics, bold, 0.5, TOLERANCE, 100)
    if not landscape.pure.any():
        return [bold, bold - 0.05]

    def held(point: Floats) -> Floats:
        return np.where(landscape.pure, point, start)

    momentum = held(maximise(lambda point, _: landscape.on_quadratics(held(point)), scanned, 0.5, TOLERANCE, 100))
    return [start + share * (far - start) for far in (bold, momentum) for share in (1, 0.97, 0.9, 0.7, 0.5, 0.25)]


def _calmer(landscape: _Landscape, start: Floats) -> Floats:
    """Scale the step sizes while that helps. Noise asks for shorter steps, perhaps by many orders of magnitude."""
    for stride in 2.8, 1.4:
        for side in -stride, stride:
            while landscape.certified(further := start + side * ~landscape.pure) > landscape.certified(start) + 1e-9:
                start = further
    return start


def choose_steps(question: Question, solver: Solver, progress: Progress, bound: Estimate | None = None) -> Setting:
    """Return the setting with the best steps found or, if none is certified, those that do best on quadratics."""
    landscape = _Landscape(question, solver, progress, bound)
    members, pure_starts = landscape.members, PURE_STARTS if landscape.pure.any() else (0,)
    if question.method.name == "triple-momentum" and isinstance(members, Sum) and has_linear_rates(members):
        return question.setting({name: _triple_momentum(members)[name] for name in question.left_out})
    retreats = [landscape.point(retreat, pure) for retreat in RETREATS for pure in pure_starts]
    if not (question.measure or has_linear_rates(members)):
        return landscape.setting(next((p for p in retreats if landscape.on_quadratics(p) > -math.inf), retreats[0]))
    hopeful = retreats[: 3 * len(pure_starts)] if question.measure else retreats
    start = next((point for point in hopeful if landscape.certified(point) > -math.inf), None)
    if start is None:
        return landscape.setting(max(hopeful, key=landscape.on_quadratics))
    if landscape.target or (question.measure and question.trial.has_floor):
        return landscape.setting(maximise(landscape.certified, _calmer(landscape, start), 0.5, 5 * TOLERANCE, 40))
    better = (
        landscape.best_of([start, *_bolder(landscape, start)]) if landscape.hints.near_tight_on_quadratics else start
    )
    best = maximise(landscape.certified, better, 0.25, TOLERANCE, 60)
    return landscape.setting(best if landscape.certified(best) > landscape.certified(start) + TOLERANCE / 10 else start)
