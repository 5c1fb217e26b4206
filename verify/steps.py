"""Chooses the steps that were left out, to make the certified gap greatest."""

import math
from fractions import Fraction

import numpy as np

from ratecert.certificates.claims import Setting, Weights
from ratecert.certificates.errors import InputError
from ratecert.certificates.methods import METHODS
from ratecert.certificates.rationals import rounded
from ratecert.solvers.exact import Floats
from ratecert.solvers.progress import Progress
from ratecert.verify.hints import HINTS
from ratecert.verify.sdp.backends import Solver, SolverFailure
from ratecert.verify.sdp.search import RateSearch
from ratecert.verify.simplex import maximise
from ratecert.verify.witnesses import slowest

STEP_DIGITS = 4
TOLERANCE = 2e-3
# Factors on the cautious steps, as logarithms, tried in turn until one is certified.
RETREATS = (0, -0.7, 0.35, -1.4, 0.6, -2.8, 1.4, -4.2, 2.8, -7, -10, -14, -20, -28, -40)


def _log(gap: Fraction) -> float:
    return math.log(gap.numerator) - math.log(gap.denominator) if gap > 0 else -math.inf


class _Landscape:
    """The logarithm of the gap, over the logarithms of the free steps relative to their cautious values."""

    def __init__(self, method: str, class_name: str, given: Weights, solver: Solver, progress: Progress) -> None:
        self._names, self._given, self._solver, self._progress = (method, class_name), given, solver, progress
        self.hints = HINTS[class_name](given)
        steps = METHODS[method].steps
        self.cautious = {name: self.hints.cautious_steps[space] for name, space in steps.items() if name not in given}
        self._ceilings: dict[tuple[Fraction, ...], Fraction] = {}
        self._gaps: dict[tuple[Fraction, ...], Fraction] = {}

    def _steps(self, point: Floats) -> tuple[Fraction, ...]:
        factors = map(Fraction, np.exp(np.clip(point, -200, 200)))
        return tuple(rounded(step * f, STEP_DIGITS) for step, f in zip(self.cautious.values(), factors, strict=True))

    def setting(self, point: Floats) -> Setting:
        return Setting.traced(
            *self._names, {**self._given, **dict(zip(self.cautious, self._steps(point), strict=True))}
        )

    def on_quadratics(self, point: Floats, _to_beat: float = -math.inf) -> float:
        steps = self._steps(point)
        if steps not in self._ceilings:
            try:
                setting = self.setting(point)
            except InputError:  # The step has left the range of numbers that a certificate may hold.
                return -math.inf
            self._ceilings[steps] = 1 - slowest(setting, setting.function_class.metric_name).limit
        return _log(self._ceilings[steps])

    def certified(self, point: Floats, to_beat: float = -math.inf) -> float:
        steps = self._steps(point)
        if self.on_quadratics(point) <= to_beat:
            return -math.inf
        if steps not in self._gaps:
            self._progress("choosing steps", len(self._gaps), None)
            try:
                search = RateSearch(self.setting(point), self._ceilings[steps], self._solver)
                self._gaps[steps] = search.estimate(TOLERANCE / 4)
            except SolverFailure:
                self._gaps[steps] = Fraction(0)
        return _log(self._gaps[steps])


def choose_steps(method: str, class_name: str, given: Weights, solver: Solver, progress: Progress) -> Setting:
    """The best steps found. If none is certified, those that do best on quadratics."""
    landscape = _Landscape(method, class_name, given, solver, progress)
    retreats = [np.full(len(landscape.cautious), float(retreat)) for retreat in RETREATS]
    start = next((point for point in retreats if landscape.certified(point) > -math.inf), None)
    if start is None:
        return landscape.setting(max(retreats, key=landscape.on_quadratics))
    if landscape.hints.near_tight_on_quadratics:
        bold = start
        for _ in range(3):
            bold = maximise(landscape.on_quadratics, bold, 0.5, TOLERANCE, 100)
        start = max(start, bold - 0.05, key=landscape.certified)
    best = maximise(landscape.certified, start, 0.25, TOLERANCE, 60)
    return landscape.setting(best)
