"""Solves small convex quadratic programs over nonnegative weights, by Lawson and Hanson's active sets."""

import numpy as np
from numpy.typing import NDArray

from ratecert.solvers.arrays.floats import Floats

# This keeps a face with dependent columns solvable. Its solution is then far away, so some weight reaches 0 first.
RIDGE = 1e-14


def _on_face(hessian: Floats, pull: Floats, on_simplex: bool) -> Floats:
    scale = 1 / np.sqrt(np.maximum(np.diag(hessian), 1e-300))
    system, right = hessian * np.outer(scale, scale) + RIDGE * np.eye(len(pull)), pull * scale
    if on_simplex:
        row = scale[None, :] / scale.max()
        system, right = np.block([[system, row.T], [row, np.zeros((1, 1))]]), np.append(right, 1 / scale.max())
    weights: Floats = np.linalg.solve(system, right)[: len(pull)] * scale
    return weights


def _settled(hessian: Floats, pull: Floats, weights: Floats, face: NDArray[np.bool_], on_simplex: bool) -> Floats:
    """Move to the least point of the face, or of the smaller face on which the way there ends."""
    while face.any():
        goal = np.zeros(len(pull))
        goal[face] = _on_face(hessian[np.ix_(face, face)], pull[face], on_simplex)
        shares = np.where(goal < 0, weights / np.maximum(weights - goal, 1e-300), np.inf)
        weights = np.maximum(weights + min(1.0, shares.min()) * (goal - weights), 0)
        if shares.min() > 1:
            break
        weights[shares.argmin()], face[shares.argmin()] = 0, False
    return weights


def least_weights(hessian: Floats, pull: Floats, *, on_simplex: bool = False, start: Floats | None = None) -> Floats:
    """Return the w >= 0 that minimises w' hessian w/2 - pull' w; if `on_simplex`, among those that sum to 1."""
    weights, magnitudes = np.zeros(len(pull)), np.abs(hessian)
    weights[np.argmin(np.diag(hessian) / 2 - pull)] = on_simplex
    if start is not None:
        weights = _settled(hessian, pull, start, start > 0, on_simplex)
    for _ in range(10 * len(pull) + 10):
        slopes, sizes = hessian @ weights - pull, magnitudes @ weights + np.abs(pull)
        slopes += 1e-14 * (sizes + on_simplex * (weights @ sizes)) - on_simplex * (weights @ slopes)
        face, entering = weights > 0, np.argmin(np.where(weights > 0, np.inf, slopes))
        if face[entering] or slopes[entering] >= 0:
            break
        face[entering] = True
        weights = _settled(hessian, pull, weights, face, on_simplex)
    return weights
