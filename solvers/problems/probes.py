"""Defines problems on which neither rounding nor convergence can hide an error in a step.

A run starts at 0, where a short step keeps all its digits. The first coordinate is almost flat, so the run never
settles. The problems are convex and as smooth as their class, but they have no solution to speak of.
"""

from collections.abc import Mapping
from fractions import Fraction
from math import inf
from typing import Any

import numpy as np

from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.certificates.axioms.classes.parts import Part
from ratecert.certificates.axioms.classes.sums import Sum
from ratecert.certificates.axioms.nested.constants import constants_of
from ratecert.certificates.axioms.nested.setting import Nesting
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.settings.setting import Setting
from ratecert.solvers.arrays.backends import HOST
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.problems.base import Enclosure, SaddleProblem
from ratecert.solvers.problems.nested.base import NestedProblem, Sample, Truth
from ratecert.solvers.problems.sampling import AnyProblem
from ratecert.solvers.problems.sums import SumProblem
from ratecert.solvers.problems.terms.base import Term
from ratecert.solvers.problems.terms.simple import Mapped

FLAT = 1e-9


def _shares(size: int) -> Floats:
    """Return each coordinate's share of the greatest curvature."""
    return np.append(FLAT, np.geomspace(1, 0.01, size - 1)[::-1])[:, None]


def _pulls(size: int) -> Floats:
    """Return a gradient whose entries differ in size and in sign, and whose first is the largest."""
    return np.asarray(np.linspace(1, 0.5, size) * (-1.0) ** (np.arange(size) // 2))[:, None]


def _shift(vectors: Floats, size: int) -> Floats:
    """Apply a map of norm 1 that is not symmetric, and that leaves out the flat coordinate."""
    moved, count = np.zeros((size, vectors.shape[1])), min(size, len(vectors))
    moved[1:count] = np.roll(vectors[1:count], 1, axis=0)
    return moved


def _unshift(vectors: Floats, size: int) -> Floats:
    moved, count = np.zeros((size, vectors.shape[1])), min(size, len(vectors))
    moved[1:count] = np.roll(vectors[1:count], -1, axis=0)
    return moved


class _Slope(Term):
    """A `bend` makes the gradient wavy, which tells the gradient at a mean of points from a mean of gradients."""

    def __init__(self, size: int, curvature: float, pull: float, width: float, bend: float = 0.0) -> None:
        self._curvatures, self._pulls = curvature * _shares(size) / (1 + bend), pull * _pulls(size)
        self._width, self._bend, self.slope = width, bend, np.zeros((size, 1))

    def gradient(self, x: Floats) -> Floats:
        return self._pulls + self._curvatures * (x + self._bend * self._width * np.sin(x / self._width))

    def prox(self, v: Floats, step: float) -> Floats:
        return (v - step * self._pulls) / (1 + step * self._curvatures)

    def value(self, x: Floats, solution: Floats, xp: Any) -> Floats:
        waves = 2 * self._bend * (self._width * np.sin(x / (2 * self._width))) ** 2
        return np.asarray((self._pulls * x + self._curvatures * (x * x / 2 + waves)).sum(axis=0))


class _Fence(Term):
    """This is the indicator of a box, which holds every other coordinate near 0."""

    def __init__(self, size: int, width: float) -> None:
        self._limits, self.slope = np.where(np.arange(size) % 2, width / 3, inf)[:, None], np.zeros((size, 1))

    def prox(self, v: Floats, step: float) -> Floats:
        return np.clip(v, -self._limits, self._limits)

    def value(self, x: Floats, solution: Floats, xp: Any) -> Floats:
        return np.zeros(x.shape[1])


def _term(setting: Setting, place: int, part: Part, size: int, unit: float, width: float) -> Term:
    if part.indicator:
        term: Term = _Fence(size, width)
    else:
        has_prox = any(call.step for step in setting.schedule for call in step.calls if call.term == place)
        bend = 0.0 if has_prox or "quadratic" in part.written.split("&") else 0.5
        curvature = float(part.hi) if 0 < part.hi < inf else unit
        term = _Slope(size, curvature, unit * width / (1 + place), width, bend)
    if not part.norm:
        return term
    matrix = _shift(np.eye(size), size) + np.diag(np.arange(size) == 0)
    return Mapped(term, float(part.norm) * matrix, np.zeros((size, 1)))


class _Saddle(SaddleProblem):
    def __init__(self, c: Blocks, sizes: Mapping[str, int], width: float) -> None:
        self.backend, self._coupling, unit = HOST, float(c.L_xy) / 4, float(c.L)
        self._in_x = _Slope(sizes["x"], float(c.L_xx), unit * width, width, 0.5)
        self._in_y = _Slope(sizes["y"], float(c.L_yy), unit * width / 2, width, 0.5)
        self._sizes = sizes["x"], sizes["y"]

    def grad_x(self, x: Floats, y: Floats) -> Floats:
        return self._in_x.gradient(x) + self._coupling * _shift(y, len(x))

    def grad_y(self, x: Floats, y: Floats) -> Floats:
        return self._coupling * _unshift(x, len(y)) - self._in_y.gradient(y)

    def value(self, term: int, x: Floats, y: Floats) -> Floats:
        coupled = self._coupling * (x * _shift(y, len(x))).sum(axis=0)
        return np.asarray(self._in_x.value(x, x, np) + coupled - self._in_y.value(y, y, np))

    def start(self, random: np.random.Generator, run: int) -> tuple[Floats, Floats]:
        return np.zeros(self._sizes[0]), np.zeros(self._sizes[1])

    def gaps(self, x: Floats, y: Floats, claimed: Blocks) -> tuple[Enclosure, Enclosure]:
        unknown = Enclosure(np.zeros(x.shape[1]), np.full(x.shape[1], inf))
        return unknown, unknown


def probe_for(setting: Setting, sizes: Mapping[str, int], unit: float, size: float) -> AnyProblem:
    """Make a problem whose gradients and points have the geometric mean `size`. `unit` is a typical curvature."""
    members, width = setting.function_class, size / unit**0.5
    if not isinstance(members, Sum):
        return _Saddle(vars(members)["blocks"], sizes, width)
    terms = [_term(setting, place, part, sizes["x"], unit, width) for place, part in enumerate(members.parts)]
    return SumProblem(HOST, terms, np.zeros((sizes["x"], 1)))


class NestedProbe(NestedProblem):
    """Here g_y = H y - C x - a pull, and f is a sum of slopes in x and in y, or else -g plus a slope in x."""

    def __init__(self, p: Nesting, sizes: Mapping[str, int], size: float) -> None:
        self.backend, self.class_name, c = HOST, p.class_name, constants_of(p)
        mu, top, L_F, L_y = map(float, (c.mu, c.l_g, c.L_F, c.L_y))
        self._sizes, width = sizes, size / L_F**0.5
        self._hessian = np.geomspace(mu, top, sizes["y"])[:, None]
        self._coupling = min(mu * L_y, (mu * L_F) ** 0.5 if p.class_name == "min-max" else inf) / 2
        self._pulls = mu * L_y * width * _pulls(sizes["y"])
        self._in_x = _Slope(sizes["x"], L_F / 4, L_F * width, width)
        self._in_y = _Slope(sizes["y"], L_F / (4 * L_y**2), L_F * width / L_y, width)

    def _coupled(self, vectors: Floats, space: str) -> Floats:
        """Apply C, which couples the flat coordinates too unless that would make them curved."""
        moved = (_unshift if space == "y" else _shift)(vectors, self._sizes[space])
        moved[0] = 0 if self.class_name == "min-max" else vectors[0]
        return self._coupling * moved

    def grad_f(self, x: Floats, y: Floats, sample: Sample) -> tuple[Floats, Floats]:
        if self.class_name == "min-max":
            return self._in_x.gradient(x) + self._coupled(y, "x"), -self.grad_g(x, y, sample)
        return 0 * x if self.class_name == "compositional" else self._in_x.gradient(x), self._in_y.gradient(y)

    def grad_g(self, x: Floats, y: Floats, sample: Sample) -> Floats:
        return np.asarray(self._hessian * y - self._coupled(x, "y") - self._pulls)

    def g_yy(self, x: Floats, y: Floats, v: Floats, sample: Sample) -> Floats:
        return self._hessian * v

    def g_xy(self, x: Floats, y: Floats, v: Floats, sample: Sample) -> Floats:
        return -self._coupled(v, "x")

    def pull_back(self, x: Floats, y: Floats, v: Floats, sample: Sample) -> Floats:
        return self._coupled(v / self._hessian, "x")

    def constants(self, batch: int | None, noise: Fraction) -> Weights:
        return {}

    def start(self, random: np.random.Generator, run: int) -> tuple[Floats, Floats]:
        return np.zeros(self._sizes["x"]), np.zeros(self._sizes["y"])

    def truth(self, x: Floats, y: Floats) -> Truth:
        response = (self._coupled(x, "y") + self._pulls) / self._hessian
        f_x, f_y = self.grad_f(x, response, None)
        return Truth(np.full(x.shape[1], inf), f_x + self.pull_back(x, response, f_y, None), response)
