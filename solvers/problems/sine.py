"""Defines f = x^2 + 3 sin^2 x sin^2 y - 4 y^2 - 10 sin^2 y: two-sided PL, yet not convex in x or concave in y."""

from fractions import Fraction
from functools import partial

import numpy as np

from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.problems.base import Enclosure, SaddleProblem
from ratecert.solvers.problems.components.scattered import Scattered


class Sine(SaddleProblem):
    def __init__(self, backend: Backend) -> None:
        self.backend, self._sin = backend, backend.xp.sin
        smoothness = {"L_xx": Fraction(8), "L_xy": Fraction(3), "L_yy": Fraction(28)}
        self.constants = {"mu_x": Fraction(1, 11), "mu_y": Fraction(3, 4), **smoothness}
        self.split = partial(Scattered, backend, self.answer, {"x": 1, "y": 1}, self.constants)

    def start(self, random: np.random.Generator, run: int) -> tuple[Floats, Floats]:
        return random.uniform(-5, 5, 1), random.uniform(-5, 5, 1)

    def grad_x(self, x: Array, y: Array) -> Array:
        return 2 * x + 3 * self._sin(2 * x) * self._sin(y) ** 2

    def grad_y(self, x: Array, y: Array) -> Array:
        return (3 * self._sin(x) ** 2 - 10) * self._sin(2 * y) - 8 * y

    def gaps(self, x: Array, y: Array, claimed: Blocks) -> tuple[Enclosure, Enclosure]:
        """Return the gaps exactly. The maximum over y is at 0, so g = x^2."""
        b = 4 * y**2 + (10 - 3 * self._sin(x) ** 2) * self._sin(y) ** 2
        return Enclosure.exactly(self.backend.squares(x)), Enclosure.exactly(self.backend.to_host(b)[0])
