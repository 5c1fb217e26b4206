"""Runs a user's own oracles of a nested problem."""

import inspect
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from ratecert.certificates.axioms.nested.constants import constants_of
from ratecert.certificates.axioms.nested.setting import Nesting
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import Weights
from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.draws import Draws
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.problems.nested.base import SOLVED_TO, Iterated, Sample
from ratecert.solvers.problems.own import shaped
from ratecert.solvers.problems.points import around, vector_of
from ratecert.solvers.problems.stated import Bilevel

NEEDED = {"bilevel": ("grad_g", "g_yy", "g_xy"), "min-max": (), "compositional": ("inner", "pull_back")}


@cache
def _is_stochastic(function: Callable[..., Any]) -> bool:
    try:
        return "random" in inspect.signature(function).parameters
    except ValueError:
        return False


class OwnNested(Iterated):
    def __init__(self, backend: Backend, stated: Bilevel, nesting: Nesting) -> None:
        self.backend, self._stated, self._constants = backend, stated, nesting.parameters
        self.class_name, c = nesting.class_name, constants_of(nesting.with_(N=1) if nesting.is_neumann else nesting)
        super().__init__(c.mu, c.l_g, c.L_y)
        self.nesting, self.has_pull_back = nesting, stated.pull_back is not None
        # A function with a bounded slope tends to hold a constant of this size, as hypot(1, y) - 1 does.
        self._hidden = float(self._constants.get("l_f0", 0) ** 2 / self._constants.get("l_f1", 1))
        for name in (names := ("f", "grad_f", *NEEDED[self.class_name])):
            if not callable(getattr(stated, name)):
                raise InputError(f"a problem of the class {self.class_name} needs the function {name}")
        self._start = vector_of("x0", stated.x0), vector_of("y0", stated.y0)
        self._low = vector_of("F_low", stated.F_low, 1)
        self.is_random = any(_is_stochastic(getattr(stated, name)) for name in names)
        self.reach = float(sum((np.abs(z).max() or 1) * z.size**0.5 for z in self._start))

    def constants(self, batch: int | None, noise: Fraction) -> Weights:
        if noise and not self._constants.keys().isdisjoint(("S0", "Ch")):
            raise InputError("the stated S0 or Ch leaves out the added noise: state sigma2_f in its place")
        return self._constants

    def start(self, random: np.random.Generator, run: int) -> tuple[Floats, Floats]:
        x, y = (around(z, random, run) for z in self._start)
        return x, y

    def sampler(self, draws: Draws, batch: int | None, seed: int, runs: range) -> Callable[[int], Sample]:
        super().sampler(draws, batch, seed, runs)
        generators = [np.random.default_rng([seed, run, 1]) for run in runs]
        return lambda level: generators

    def _call(self, name: str, like: list[Array | None], sample: Sample, *points: Array) -> list[Array]:
        """Call the user's function on copies. It gives a vector like each entry of `like`, or a number for None."""
        function, backend = getattr(self._stated, name), self.backend

        def once(run: Any, generator: int, tail: tuple[int, ...]) -> list[Array]:
            drawn = {"random": sample and sample[generator]} if _is_stochastic(function) else {}
            found = function(*(1.0 * point[:, run] for point in points), **drawn)
            if len(like) > 1 and not (isinstance(found, tuple | list) and len(found) == len(like)):
                raise InputError(f"{name} must return the pair (f_x, f_y)")
            shapes = [(*(() if model is None else model.shape[:1]), *tail) for model in like]
            parts = found if len(like) > 1 else [found]
            return [1.0 * shaped(backend, name, part, shape) for part, shape in zip(parts, shapes, strict=True)]

        if self._stated.batched:
            return once(slice(None), 0, points[0].shape[1:])
        runs = (once(run, run, ()) for run in range(points[0].shape[1]))
        return [backend.xp.stack(list(part), axis=-1) for part in zip(*runs, strict=True)]

    def grad_f(self, x: Array, y: Array, sample: Sample) -> tuple[Array, Array]:
        if self.class_name == "compositional":
            return 0.0 * x, self._call("grad_f", [y], sample, y)[0]
        f_x, f_y = self._call("grad_f", [x, y], sample, x, y)
        return f_x, f_y

    def grad_g(self, x: Array, y: Array, sample: Sample) -> Array:
        if self.class_name == "compositional":
            return y - self._call("inner", [y], sample, x)[0]
        if self.class_name == "min-max":
            return -self.grad_f(x, y, sample)[1]
        return self._call("grad_g", [y], sample, x, y)[0]

    def g_yy(self, x: Array, y: Array, v: Array, sample: Sample) -> Array:
        return self._call("g_yy", [y], sample, x, y, v)[0]

    def g_xy(self, x: Array, y: Array, v: Array, sample: Sample) -> Array:
        return self._call("g_xy", [x], sample, x, y, v)[0]

    def pull_back(self, x: Array, y: Array, v: Array, sample: Sample) -> Array:
        if self._stated.pull_back is None:
            raise InputError("the exact estimator needs the function pull_back")
        return self._call("pull_back", [x], sample if self.class_name == "compositional" else None, x, v)[0]

    def _arguments(self, x: Array, y: Array) -> tuple[Array, ...]:
        return (y,) if self.class_name == "compositional" else (x, y)

    def value(self, x: Array, y: Array) -> Floats:
        return self.backend.to_host(self._call("f", [None], None, *self._arguments(x, y))[0])

    def gap(self, x: Array, y: Array) -> tuple[Floats, Floats]:
        points, value = self._arguments(x, y), self.value(x, y)
        # The user's formula may cancel terms of the state's size, even where f itself is small.
        energy = float(self._constants.get("l_f1", 0)) * (sum(map(self.backend.squares, points)) + self.reach**2)
        size = np.abs(value) + np.abs(self._low) + energy + self._hidden
        if (
            value - self._low
            < -1e3 * SOLVED_TO * (size + np.sqrt(self.backend.squares(self.grad_f(x, y, None)[1])) * self.reach)
        ).any():
            raise InputError("F is below F_low at a point of the run")
        return value - self._low, size
