"""Reads the points that a user states, and chooses others near them."""

from contextlib import suppress
from typing import Any

import numpy as np

from ratecert.certificates.core.errors import InputError
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.krylov import Field


def vector_of(name: str, entries: Any, size: int | None = None) -> Floats:
    try:
        vector = np.atleast_1d(np.asarray(entries, dtype=np.float64))
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a vector of numbers") from None
    if vector.ndim != 1 or not vector.size or not np.isfinite(vector).all():
        raise InputError(f"{name} must be one vector of finite numbers")
    if size not in (None, vector.size):
        raise InputError(f"{name} has {vector.size} entries, but the start has {size}")
    return vector


def around(start: Floats, random: np.random.Generator, run: int) -> Floats:
    """Return the start for the first run, and else a random point about as far from it as it is from 0, or 1."""
    spread = (np.abs(start).max() or 1) if run else 0.0
    return np.asarray(start + spread * random.standard_normal(start.size))


def landmarks(field: Field, starts: Floats, solution: Floats) -> Floats:
    """Return points at which to look at a field: the starts, some on the way to the solution, that itself, and 0."""
    shares = np.resize([0.5, 0.25, 0.75, 0.1], starts.shape[1])
    points = np.hstack([starts, solution + shares * (starts - solution), solution])
    with suppress(ArithmeticError, ValueError):  # The origin may lie outside the function's domain.
        return np.hstack([points, 0 * solution]) if np.isfinite(field(0 * solution)).all() else points
    return points
