"""Makes an objective of a loss, and estimates the constants and the solution that were left out."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import DOWN, UP, Value, rounded
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.krylov import Field, Surroundings
from ratecert.solvers.problems.losses import Loss, flat, read_loss
from ratecert.solvers.problems.origin import Origin
from ratecert.solvers.problems.points import around, landmarks, vector_of
from ratecert.solvers.problems.solving import descended, settled

STARTS, DEPTH, DIGITS = 8, 200, 3
# An estimate has the first margin where all points agree, as on a quadratic, and up to the second where they do not.
MARGINS = 1.01, 2.0
# A search that ends this many times farther out than it began has found no minimiser.
RUNAWAY = 1e9


def _by_columns(function: Callable[[Floats], Any]) -> Field:
    return lambda points: np.stack([function(point) for point in points.T], axis=-1)


def _minimiser(loss: Loss, starts: Floats) -> Floats:
    """Take the best end of the descents from some starts, since a loss need not be convex."""
    value, gradient = _by_columns(loss.value), _by_columns(loss.gradient)
    ends = np.hstack([descended(value, gradient, start[:, None]) for start in starts.T])
    best = ends[:, [np.nan_to_num(value(ends), nan=np.inf).argmin()]]
    if not np.abs(best).max() < RUNAWAY * np.abs(starts).max(initial=1):
        raise InputError("the loss falls without end, so it has no solution: add a ridge, or check its sign")
    polished = settled(gradient, best, float(Surroundings(gradient, best, loss.epsilon).steepest.slopes[0]) or 1)
    (before, after), fall = value(np.hstack([best, polished])), value(starts[:, :1])[0] - value(best)[0]
    return polished if after <= before + 100 * loss.epsilon * (abs(before) + fall) else best


def _curvatures(loss: Loss, points: Floats, solution: Floats) -> tuple[dict[str, Fraction], bool]:
    """Estimate mu and L, and say whether the loss seems to be convex."""
    gradient = _by_columns(loss.gradient)
    places = Surroundings(gradient, points, loss.epsilon), Surroundings(gradient, solution, loss.epsilon, depth=DEPTH)
    tops, flattest = np.concatenate([each.steepest.slopes for each in places]), [each.flattest for each in places]
    bottoms, errors = (np.concatenate([getattr(x, name) for x in flattest]) for name in ("curvatures", "error"))
    if not (top := float(np.nanmax(tops))) > 0:
        raise InputError("the gradient of the loss does not change, so it has no L to estimate")
    margin = min(MARGINS[1], MARGINS[0] * (top / max(float(np.nanmin(tops)), 1e-300)) ** 0.25)
    found = {"L": rounded(Fraction(top * margin), DIGITS, UP)}
    if not (bottoms <= errors).any():
        bottom = float(np.nanmin(bottoms - errors / 2))
        margin = min(MARGINS[1], MARGINS[0] * (float(np.nanmax(bottoms)) / bottom) ** 0.5)
        found["mu"] = rounded(Fraction(bottom / margin), DIGITS, DOWN)
    return found, not (bottoms < -errors).any()


def fields_of(function: Callable[[Any], Any], x0: Any, constants: Mapping[str, Value], solution: Any) -> dict[str, Any]:
    """Return the fields of the objective."""
    if not callable(function):
        raise InputError(f"the loss must be a function of the parameters, not {type(function).__name__}")
    loss = read_loss(function, x0, first := vector_of("x0", flat("x0", x0)))
    starts = np.column_stack([around(first, np.random.default_rng([0, run]), run) for run in range(STARTS)])
    estimates, is_convex = dict[str, Any](), True
    with np.errstate(all="ignore"):
        if solution is None:
            solution = estimates["solution"] = _minimiser(loss, starts[:, :3])[:, 0]
        else:
            solution = vector_of("solution", flat("solution", solution), first.size)
        if not constants.keys() >= {"mu", "L"}:
            points = landmarks(_by_columns(loss.gradient), starts, solution[:, None])
            found, is_convex = _curvatures(loss, points, solution[:, None])
            estimates |= {name: x for name, x in found.items() if name not in constants}
    return {
        "f": loss.value,
        "grad": loss.gradient,
        "x0": first,
        "solution": solution,
        "constants": {**constants, **{name: x for name, x in estimates.items() if name != "solution"}},
        "_origin": Origin(loss.library, loss.epsilon, estimates, is_convex or "mu" in constants),
    }
