"""Finds a solution numerically, where a user gave none or a doubtful one. Points are single columns."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.krylov import Field

EVALUATIONS, POLISHINGS = 5000, 300


def settled(field: Field, start: Floats, curvature: float) -> Floats:
    """Return the point of the least field that a search for its zero visits. It needs no values, which round early."""
    from scipy.optimize import root

    best = [(np.inf, start)]

    def noted(point: Floats) -> Floats:
        value = field(point[:, None])[:, 0] / curvature
        if (size := float(np.linalg.norm(value))) < best[0][0]:
            best[0] = size, point[:, None].copy()
        return np.asarray(value)

    # The search may leave the domain of a user's function.
    with np.errstate(all="ignore"), suppress(ArithmeticError, ValueError):
        root(noted, start[:, 0], method="df-sane", options={"maxfev": POLISHINGS, "ftol": 1e-15})
    return best[0][1]


def descended(value: Callable[[Floats], Floats], gradient: Field, start: Floats) -> Floats:
    """Go downhill until the values no longer fall."""
    from scipy.optimize import minimize

    def both(point: Floats) -> tuple[float, Floats]:
        return float(value(point[:, None])[0]), gradient(point[:, None])[:, 0]

    options = {"maxiter": EVALUATIONS, "maxfun": EVALUATIONS, "ftol": 0, "gtol": 0, "maxcor": 20, "maxls": 50}
    with np.errstate(all="ignore"):
        return np.asarray(minimize(both, start[:, 0], jac=True, method="L-BFGS-B", options=options).x[:, None])
