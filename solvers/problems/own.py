"""Runs a user's own gradients, and holds what their functions return to the shapes that they stated."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from fractions import Fraction
from typing import Any

import numpy as np

from ratecert.certificates.classes.blocks import Blocks
from ratecert.certificates.errors import InputError
from ratecert.solvers.backends import Array, Backend
from ratecert.solvers.exact import Floats
from ratecert.solvers.problems.base import Enclosure, SaddleProblem
from ratecert.solvers.problems.stated import Problem

# The relative error allowed in each value of f and g, which their differences inherit.
VALUE_ERROR = 2.0**-42


def _vector(name: str, entries: Any, size: int | None = None) -> Floats:
    try:
        vector = np.atleast_1d(np.asarray(entries, dtype=np.float64))
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a vector of numbers") from None
    if vector.ndim != 1 or not vector.size or not np.isfinite(vector).all():
        raise InputError(f"{name} must be one vector of finite numbers")
    if size not in (None, vector.size):
        raise InputError(f"{name} has {vector.size} entries, but the start has {size}")
    return vector


class OwnProblem(SaddleProblem):
    def __init__(self, backend: Backend, stated: Problem, constants: Mapping[str, Fraction]) -> None:
        self.backend, self._stated, self.constants = backend, stated, asdict(Blocks.read(constants))
        self._start = _vector("x0", stated.x0), _vector("y0", stated.y0)
        if len({part is None for part in (stated.f, stated.g, stated.g_min)}) > 1:
            raise InputError("give all of f, g and g_min, or none of them")
        if stated.g_min is None:
            self.warnings = (
                "without f, g and g_min, V is only enclosed from the gradients: a small violation can pass",
            )
        else:
            _vector("g_min", stated.g_min, 1)
        if stated.solution is not None:
            if len(stated.solution) != 2:
                raise InputError("solution must be the pair (x, y)")
            x, y = (
                backend.to_device(_vector(f"the solution's {name}", point, start.size)[:, None])
                for name, point, start in zip("xy", stated.solution, self._start, strict=True)
            )
            self.solution = x, y

    def start(self, random: np.random.Generator, run: int) -> tuple[Floats, Floats]:
        """Later runs start at random points around the first, about as far from it as it is from 0, or 1."""
        x, y = (z + (run > 0) * (np.abs(z).max() or 1) * random.standard_normal(z.size) for z in self._start)
        return x, y

    def _result(self, name: str, value: Any, shape: tuple[int, ...]) -> Array:
        xp = self.backend.xp
        array = xp.asarray(value)
        if array.shape != shape and not (set(shape) <= {1} and array.size == 1):
            raise InputError(f"{name} returned the shape {array.shape}, where {shape} was expected")
        if array.dtype != xp.float64 and not xp.isdtype(array.dtype, "integral"):
            raise InputError(f"{name} returned {array.dtype}, but a run is judged in float64")
        return xp.reshape(array, shape)

    def _call(self, name: str, function: Callable[..., Any], shape: tuple[int, ...], *points: Array) -> Array:
        """On copies, in case the function writes to its arguments."""
        runs = points[0].shape[1]
        if self._stated.batched:
            return self._result(name, function(*(1.0 * point for point in points)), (*shape, runs))
        results = (function(*(1.0 * point[:, run] for point in points)) for run in range(runs))
        return self.backend.xp.stack([1.0 * self._result(name, result, shape) for result in results], axis=-1)

    def grad_x(self, x: Array, y: Array) -> Array:
        return self._call("grad_x", self._stated.grad_x, x.shape[:1], x, y)

    def grad_y(self, x: Array, y: Array) -> Array:
        return self._call("grad_y", self._stated.grad_y, y.shape[:1], x, y)

    def gaps(self, x: Array, y: Array, claimed: Blocks) -> tuple[Enclosure, Enclosure]:
        stated = self._stated
        if stated.f is None or stated.g is None or stated.g_min is None:
            return self._gaps_from_gradients(x, y, claimed)
        f = self.backend.to_host(self._call("f", stated.f, (), x, y))
        g = self.backend.to_host(self._call("g", stated.g, (), x))
        # The user's formulas may cancel terms of the state's size, even where f and g themselves are small.
        energy = float(claimed.L_g) * self.backend.squares(x) + float(claimed.L_yy) * self.backend.squares(y)
        error = VALUE_ERROR * (np.abs(f) + np.abs(g) + abs(stated.g_min) + energy)
        a, b = g - stated.g_min, g - f
        for gap, fault in (a, "g is below g_min"), (b, "f is above g"):
            if (gap < -error).any():
                raise InputError(
                    f"{fault} at a point of the run: g must be the maximum of f over y, and g_min its least"
                )
        return Enclosure(a - error, a + error), Enclosure(b - error, b + error)

    def _gaps_from_gradients(self, x: Array, y: Array, c: Blocks) -> tuple[Enclosure, Enclosure]:
        """2 mu gap <= |gradient|^2 <= 2 L gap for g and -f(x, .); |grad g - grad_x f| <= L_xy |grad_y f|/mu_y."""
        u, v = (np.sqrt(self.backend.squares(gradient)) for gradient in (self.grad_x(x, y), self.grad_y(x, y)))
        lag = float(c.L_xy / c.mu_y) * v
        a = Enclosure(np.maximum(u - lag, 0) ** 2 / float(2 * c.L_g), (u + lag) ** 2 / float(2 * c.mu_x))
        return a, Enclosure(v**2 / float(2 * c.L_yy), v**2 / float(2 * c.mu_y))
