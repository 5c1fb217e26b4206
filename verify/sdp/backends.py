"""Solves the one floating-point problem that the searches here pose, with any of several solvers.

Maximise t over y, such that every block of `data @ y` is at least t I and their traces average 1.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import clarabel
import numpy as np
from scipy import sparse

from ratecert.certificates.core.errors import require_known
from ratecert.solvers.arrays.floats import Floats
from ratecert.verify.sdp.cone import Cone


class SolverFailure(Exception):
    """Every solver that was tried failed."""


# An attempt that has an answer to fall back on gives up at any of these.
BREAKDOWNS = (SolverFailure, ValueError, ArithmeticError)


def _clarabel(cone: Cone, data: Floats) -> Floats:
    width = data.shape[1] + 1
    body = np.column_stack([-data, cone.identity]) * cone.isometry[:, None]
    constraints = np.vstack([np.append(cone.identity @ data, 0), body])
    cones = [clarabel.ZeroConeT(1), clarabel.NonnegativeConeT(cone.signs)]
    cones += [clarabel.PSDTriangleConeT(size) for size in cone.sizes]
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.max_threads = 1
    settings.equilibrate_enable = False
    # The columns are dense and orthonormal: at the default of 1e-8 the first factorisation often breaks down.
    settings.static_regularization_constant = 1e-6
    settings.max_iter = 50
    settings.chordal_decomposition_enable = False
    right = np.append(cone.identity.sum(), np.zeros(len(body)))
    objective = -np.eye(width)[-1]
    quadratic = sparse.csc_matrix((width, width))
    solution = clarabel.DefaultSolver(
        quadratic, objective, sparse.csc_matrix(constraints), right, cones, settings
    ).solve()
    if str(solution.status) not in ("Solved", "AlmostSolved", "InsufficientProgress", "MaxIterations"):
        raise SolverFailure(str(solution.status))
    return np.array(solution.x[:-1])


def _cvxpy(name: str, cone: Cone, data: Floats) -> Floats:
    import cvxpy

    y, t = cvxpy.Variable(data.shape[1]), cvxpy.Variable()
    signs, blocks = cone.split(data)
    constraints = [cone.identity @ data @ y == cone.identity.sum(), signs @ y >= t]
    for size, block in zip(cone.sizes, blocks, strict=True):
        constraints.append(cvxpy.reshape(block.reshape(size * size, -1) @ y, (size, size), "C") >> t * np.eye(size))
    problem = cvxpy.Problem(cvxpy.Maximize(t), constraints)
    with warnings.catch_warnings():
        # The margin of the answer is measured afresh, so the solver's doubts about its accuracy add nothing.
        warnings.simplefilter("ignore")
        problem.solve(solver=name.upper())
    if y.value is None:
        raise SolverFailure(problem.status)
    return np.array(y.value)


@dataclass(frozen=True)
class _Attempt:
    name: str
    solve: Callable[[Cone, Floats], Floats]
    accuracy: float


class Solver:
    """A solver runs the chosen backend, and tries a second one whenever that fails."""

    def __init__(self, name: str = "clarabel") -> None:
        name = name.lower()
        direct = _Attempt("clarabel", _clarabel, 1e-5)
        if name == "clarabel":
            self._attempts = [direct, _Attempt("scs", partial(_cvxpy, "scs"), 1e-3)]
            return
        from cvxpy.reductions.solvers.defines import INSTALLED_CONIC_SOLVERS

        require_known("SDP solver", name, [known.lower() for known in INSTALLED_CONIC_SOLVERS])
        self._attempts = [_Attempt(name, partial(_cvxpy, name), 1e-3), direct]

    def centre(self, cone: Cone, data: Floats) -> tuple[Floats, float]:
        """Return the y of greatest margin, and how far that margin may fall short of the best."""
        failures = []
        for attempt in self._attempts:
            try:
                y = attempt.solve(cone, data)
            except (KeyboardInterrupt, SystemExit):
                raise
            except BaseException as error:  # A panic in Rust is no Exception.
                failures.append(f"{attempt.name}: {' '.join(str(error).split())[:100] or type(error).__name__}")
                continue
            if np.isfinite(y).all() and y.any():
                return y, attempt.accuracy
            failures.append(f"{attempt.name}: no usable answer")
        raise SolverFailure("; ".join(failures))
