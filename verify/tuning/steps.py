"""Chooses the steps that were left out, to make the certified gap greatest."""

import math

import numpy as np

from ratecert.certificates.settings.setting import Setting
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.hints import has_linear_rates
from ratecert.verify.questions import Question
from ratecert.verify.sdp.backends import Solver
from ratecert.verify.tuning.landscape import Foothold, Landscape
from ratecert.verify.tuning.nelder_mead import maximise
from ratecert.verify.tuning.step_units import own_tuning
from ratecert.verify.tuning.trust_region import climb

# These factors on the cautious steps, as logarithms, are tried in turn until one is certified.
RETREATS = (0, -0.7, 0.35, -1.4, 0.6, -2.8, 1.4, -4.2, 2.8, -7, -10, -14, -20, -28, -40)
PURE_STARTS, PURE_SCAN = (0, 0.5, 1), (0, 0.5, 0.9, 0.99, 0.999, 1, 1.5)
FIRST_REACH, MOVES, NEARLY_ALL = 0.7, 60, 0.9


def _with_momentum(landscape: Landscape, start: Foothold) -> Foothold:
    """Take the pure numbers that are best on quadratics, or the nearest to them that are certified and do better."""
    pure = landscape.units.pure

    def held(point: Floats) -> Floats:
        return np.where(pure, point, start.point)

    scanned = max((held(landscape.point(0, x)) for x in PURE_SCAN), key=landscape.on_quadratics)
    best = held(maximise(lambda point: landscape.on_quadratics(held(point)), scanned, 0.5, 0.02, 30))
    found = (landscape.solve(start.point + share * (best - start.point)) for share in (1, 0.7, 0.4))
    return next((other for other in found if other and other.merit > start.merit), start)


def _calmer(landscape: Landscape, best: Foothold) -> Foothold:
    """Scale the step sizes while that helps. Noise asks for shorter steps, perhaps by many orders of magnitude."""
    sizes = ~landscape.units.pure
    while (further := landscape.solve(best.point - 2 * sizes, best)) and further.merit > best.merit + 1e-9:
        best = further
    return best


def choose_steps(question: Question, solver: Solver, progress: Progress) -> Setting:
    """Return the setting with the best steps found or, if none is certified, those that do best on quadratics."""
    landscape = Landscape(question, solver, progress)
    units = landscape.units
    if tuning := own_tuning(question, units.members):
        return question.setting(tuning)
    retreats = [landscape.point(x, pure) for x in RETREATS for pure in (PURE_STARTS if units.pure.any() else (0,))]
    if not has_linear_rates(units.members):
        return landscape.setting(next((p for p in retreats if landscape.on_quadratics(p) > -math.inf), retreats[0]))
    if (start := next(filter(None, map(landscape.solve, retreats)), None)) is None:
        return landscape.setting(max(retreats, key=landscape.on_quadratics))
    if units.pure.any() and units.hints.near_tight_on_quadratics and not landscape.target:
        start = _with_momentum(landscape, start)
    landscape.prepare(start)
    start = _calmer(landscape, start) if landscape.target else start
    best = climb(start, landscape.solve, FIRST_REACH, landscape.tolerance, MOVES)
    if units.pure.any() and not landscape.target:  # On a narrow ridge of momentum, the reach may have shrunk too soon.
        best = climb(best, landscape.solve, FIRST_REACH / 4, landscape.tolerance, MOVES // 3)
    # Where a longer step always gains, as with a prox, the gap comes too near 1 for its slope to show that.
    if best.option.gap > NEARLY_ALL and (boldest := landscape.solve(landscape.allowed(best.point + 200 * ~units.pure))):
        best = max(boldest, best, key=lambda foothold: foothold.merit)
    return landscape.setting(best.point)
