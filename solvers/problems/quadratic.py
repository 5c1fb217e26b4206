"""Defines f = x' P x/2 + x' C y - y' Q y/2, where the diagonal P and Q spread from mu to L, and |C| <= L_xy."""

from dataclasses import asdict
from fractions import Fraction
from functools import partial

import numpy as np

from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import exact_text
from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.problems.base import Enclosure, SaddleProblem
from ratecert.solvers.problems.components.scattered import Scattered

MAX_DIMENSION = 2000


def dimension(d: Fraction) -> int:
    if d.denominator != 1 or not 1 <= d <= MAX_DIMENSION:
        raise InputError(f"the dimension d must be a whole number from 1 to {MAX_DIMENSION}, not {exact_text(d)}")
    return int(d)


def spread_curvatures(d: Fraction, kappa: Fraction) -> Floats:
    size = dimension(d)
    if not 1 <= kappa <= 10**50:
        raise InputError(f"kappa must be from 1 to 1e50, not {exact_text(kappa)}")
    return np.geomspace(float(1 / kappa), 1, size)[:, None]


class Quadratic(SaddleProblem):
    def __init__(self, backend: Backend, d: int, blocks: Blocks, components: Fraction) -> None:
        self.backend, self._d, self.constants = backend, d, asdict(blocks)
        ends = (blocks.mu_x, blocks.L_xx), (blocks.mu_y, blocks.L_yy)
        self._P, self._Q = (backend.to_device(np.geomspace(float(mu), float(L), d)[:, None]) for mu, L in ends)
        self.concavity = self._Q
        # Rank d/2 leaves directions that the coupling cannot speed up, so that the run stays near its bound.
        coupled = np.linalg.qr(np.random.default_rng(0).standard_normal((2, d, (d + 1) // 2)))[0]
        self._coupling = backend.to_device((1 - 1e-9) * float(blocks.L_xy) * coupled[0] @ coupled[1].T)
        self.solution = (backend.to_device(np.zeros((d, 1))),) * 2
        self.split = partial(Scattered, backend, self.answer, dict.fromkeys("xy", d), self.constants, components)

    def start(self, random: np.random.Generator, run: int) -> tuple[Floats, Floats]:
        return random.standard_normal(self._d), random.standard_normal(self._d)

    def grad_x(self, x: Array, y: Array) -> Array:
        return self._P * x + self._coupling @ y

    def grad_y(self, x: Array, y: Array) -> Array:
        return self._coupling.T @ x - self._Q * y

    def gaps(self, x: Array, y: Array, claimed: Blocks) -> tuple[Enclosure, Enclosure]:
        dots, pull = self.backend.dots, self._coupling.T @ x
        slope = pull - self._Q * y
        a = dots(x, self._P * x) + dots(pull, pull / self._Q)
        return Enclosure.exactly(a / 2), Enclosure.exactly(dots(slope, slope / self._Q) / 2)


def coupled(backend: Backend, *, d: Fraction, kappa: Fraction, components: Fraction) -> Quadratic:
    size = len(spread_curvatures(d, kappa))
    return Quadratic(backend, size, Blocks.read({"mu": 1 / kappa, "L": Fraction(1)}), components)
