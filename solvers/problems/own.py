"""Runs a user's own gradients, and holds what their functions return to the shapes that they stated."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import Weights
from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.problems.base import Enclosure, SaddleProblem
from ratecert.solvers.problems.points import around, vector_of
from ratecert.solvers.problems.stated import Objective, Problem, estimated_text
from ratecert.solvers.problems.sums import SumProblem
from ratecert.solvers.problems.terms.base import Term

# This relative error is allowed in each value of f and g, and their differences inherit it.
VALUE_ERROR = 2.0**-42


def _is_whole(dtype: Any) -> bool:
    """CuPy has no `isdtype`, but its types are NumPy's."""
    return isinstance(dtype, np.dtype) and dtype.kind in "iu"


def shaped(backend: Backend, name: str, value: Any, shape: tuple[int, ...]) -> Array:
    xp = backend.xp
    array = xp.asarray(value)
    if array.shape != shape and not (set(shape) <= {1} and array.size == 1):
        raise InputError(f"{name} returned the shape {array.shape}, where {shape} was expected")
    if array.dtype != xp.float64 and not _is_whole(array.dtype):
        raise InputError(f"{name} returned {array.dtype}, but a run is judged in float64")
    return xp.reshape(array, shape)


def _run_by_run(
    backend: Backend, name: str, function: Callable[..., Any], shape: tuple[int, ...], points: Sequence[Array]
) -> Array:
    """Call the function for each run, on copies in case it writes to its arguments."""
    results = (function(*(1.0 * point[:, run] for point in points)) for run in range(points[0].shape[1]))
    return backend.xp.stack([1.0 * shaped(backend, name, result, shape) for result in results], axis=-1)


class _OwnTerm(Term):
    def __init__(self, backend: Backend, stated: Objective, solution: Floats) -> None:
        self._backend, self._stated, self._solution = backend, stated, backend.to_device(solution)
        self.slope, self._tilt = 0.0 * self._solution, self.gradient(self._solution)
        self.least = _run_by_run(backend, "f", stated.f, (), [self._solution])

    def gradient(self, x: Array) -> Array:
        return _run_by_run(self._backend, "grad", self._stated.grad, x.shape[:1], [x])

    def excess(self, x: Array) -> Array:
        tangent = self.least + self._backend.xp.sum(self._tilt * (x - self._solution), axis=0)
        return _run_by_run(self._backend, "f", self._stated.f, (), [x]) - tangent

    def value(self, x: Array, solution: Array, xp: Any) -> Array:
        return _run_by_run(self._backend, "f", self._stated.f, (), [x])

    def constants(self, kind: str) -> Weights | None:
        origin = self._stated._origin
        return super().constants(kind) if origin is None or origin.is_convex or kind == "smooth" else None

    def sample(self, x: Array, generators: Sequence[np.random.Generator]) -> Array:
        draw, each = self._stated.sample, iter(generators)
        assert draw is not None
        return _run_by_run(self._backend, "sample", lambda point: draw(point, next(each)), x.shape[:1], [x])


def own_objective(backend: Backend, stated: Objective, constants: Mapping[str, Fraction]) -> SumProblem:
    if "L" not in constants or (stated.sample is not None and "sigma2" not in constants):
        raise InputError("the constants of an Objective must give L, and sigma2 too if it has a sample")
    if origin := stated._origin:
        if backend.xp is not np:
            raise InputError("a loss is handed arrays on the host: leave out --backend cuda")
        backend = replace(backend, epsilon=max(backend.epsilon, origin.epsilon))
    first = vector_of("x0", stated.x0)
    solution = vector_of("solution", stated.solution, first.size)[:, None]
    term = _OwnTerm(backend, stated, solution)
    term.L, term.mu, term.pl = constants["L"], *[constants.get("mu", Fraction(0))] * 2
    # An error in the values of f is allowed for as the gradient that a gap of that size would have.
    # The user's formula may cancel terms of the solution's size, even where f itself is small.
    L = abs(float(constants["L"]))
    error = max(VALUE_ERROR, 4 * origin.epsilon) if origin else VALUE_ERROR
    blur = np.sqrt(error * L * (abs(backend.to_host(term.least)[0]) + L * np.sum(solution**2)))
    tilt = float(np.linalg.norm(backend.to_host(term.gradient(backend.to_device(solution)))))
    if not np.isfinite(tilt + blur):
        raise InputError("f or grad is not finite at the solution")
    noise = {name: x for name, x in constants.items() if name.startswith("sigma2")}
    sample = None if stated.sample is None else term.sample
    warnings = (estimated_text(stated._estimated),) if stated._estimated else ()
    found = SumProblem(backend, [term], solution, float(tilt + blur), warnings=warnings, tilt=tilt)
    return replace(found, sample=sample, variances=noise, begin=partial(around, first))


class OwnProblem(SaddleProblem):
    def __init__(self, backend: Backend, stated: Problem, constants: Mapping[str, Fraction]) -> None:
        self.backend, self._stated, self.constants = backend, stated, asdict(Blocks.read(constants))
        self._start = vector_of("x0", stated.x0), vector_of("y0", stated.y0)
        if len({part is None for part in (stated.f, stated.g, stated.g_min)}) > 1:
            raise InputError("give all of f, g and g_min, or none of them")
        self.has_values = stated.f is not None
        if stated.g_min is None:
            self.warnings = (
                "without f, g and g_min, V is only enclosed from the gradients: a small violation can pass",
            )
        else:
            vector_of("g_min", stated.g_min, 1)
        if stated.solution is not None:
            if len(stated.solution) != 2:
                raise InputError("solution must be the pair (x, y)")
            x, y = (
                backend.to_device(vector_of(f"the solution's {name}", point, start.size)[:, None])
                for name, point, start in zip("xy", stated.solution, self._start, strict=True)
            )
            self.solution = x, y

    def start(self, random: np.random.Generator, run: int) -> tuple[Floats, Floats]:
        x, y = (around(z, random, run) for z in self._start)
        return x, y

    def _call(self, name: str, function: Callable[..., Any], shape: tuple[int, ...], *points: Array) -> Array:
        if self._stated.batched:
            copies = (1.0 * point for point in points)
            return shaped(self.backend, name, function(*copies), (*shape, points[0].shape[1]))
        return _run_by_run(self.backend, name, function, shape, points)

    def grad_x(self, x: Array, y: Array) -> Array:
        return self._call("grad_x", self._stated.grad_x, x.shape[:1], x, y)

    def grad_y(self, x: Array, y: Array) -> Array:
        return self._call("grad_y", self._stated.grad_y, y.shape[:1], x, y)

    def value(self, term: int, x: Array, y: Array) -> Array:
        if self._stated.f is None:
            raise InputError("the value of f was asked for, and your problem does not give f")
        return self._call("f", self._stated.f, (), x, y)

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
        """Enclose the gaps from the gradients alone.

        For g and -f(x, .), 2 mu gap <= |gradient|^2 <= 2 L gap. Also, |grad g - grad_x f| <= L_xy |grad_y f|/mu_y.
        """
        u, v = (np.sqrt(self.backend.squares(gradient)) for gradient in (self.grad_x(x, y), self.grad_y(x, y)))
        lag = float(c.L_xy / c.mu_y) * v
        a = Enclosure(np.maximum(u - lag, 0) ** 2 / float(2 * c.L_g), (u + lag) ** 2 / float(2 * c.mu_x))
        return a, Enclosure(v**2 / float(2 * c.L_yy), v**2 / float(2 * c.mu_y))
