"""Presents a quadratic min-max problem, whose Hessian in y is diagonal, as a nested one."""

from fractions import Fraction
from functools import cached_property

import numpy as np

from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.certificates.format.rationals import UP, Weights, rounded
from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.problems.components.base import DIGITS, Components
from ratecert.solvers.problems.data.design import Design
from ratecert.solvers.problems.data.spectrum import Spectrum
from ratecert.solvers.problems.nested.base import NestedProblem, Sample, Truth
from ratecert.solvers.problems.quadratic import Quadratic, coupled
from ratecert.solvers.problems.robust_least_squares import RobustLeastSquares


class Saddle(NestedProblem):
    class_name = "min-max"

    def __init__(self, problem: Quadratic | RobustLeastSquares, components: int) -> None:
        self._problem, self._blocks, self.backend = problem, Blocks.read(problem.constants), problem.backend
        self.warnings, self.counts = problem.warnings, (components, components)
        self.reach = (problem.magnitude / float(self._blocks.mu)) ** 0.5

    @cached_property
    def _components(self) -> Components:
        assert self._problem.split is not None
        return self._problem.split()

    def constants(self, batch: int | None, noise: Fraction) -> Weights:
        """Return the constants. A batch's variance grows with the gaps a <= G/(2 mu_x) and b <= L_yy D/2."""
        c = self._blocks
        found = {"l_gxy": c.L_xy, "l_f1": max(c.L_xx, c.L_yy) + c.L_xy, "l_f2": Fraction(0), "L_F": c.L_g}
        for names, side in ((("sigma2_f", "v2", "v1"), "x"), (("sigma2_g1", "w2", "w1"), "y")) if batch else ():
            given = self._components.variances
            constant, by_a, by_b = (given.get(f"sigma2_{side}{gap}", Fraction(0)) for gap in ("", "a", "b"))
            parts = constant or given.get("sigma2", constant), by_a / (2 * c.mu_x), by_b * c.L_yy / 2
            found |= {name: part / (batch or 1) for name, part in zip(names, parts, strict=True)}
        return {"mu_g": c.mu_y, "l_g1": c.L_yy, **{name: rounded(x, DIGITS + 2, UP) for name, x in found.items()}}

    def start(self, random: np.random.Generator, run: int) -> tuple[Floats, Floats]:
        return self._problem.start(random, run)

    def _gradient(self, oracle: str, x: Array, y: Array, sample: Sample) -> Array:
        if sample is None:
            return self._problem.answer(oracle, 0, (x, y), None)
        return self._components.gradient(oracle, (x, y), sample)

    def grad_f(self, x: Array, y: Array, sample: Sample) -> tuple[Array, Array]:
        """Return the gradient in x alone, since the part in y is never used."""
        return self._gradient("grad_x", x, y, sample), None

    def grad_g(self, x: Array, y: Array, sample: Sample) -> Array:
        return -self._gradient("grad_y", x, y, sample)

    def truth(self, x: Array, y: Array) -> Truth:
        problem = self._problem
        y = problem.grad_y(x, 0.0 * y) / problem.concavity
        return Truth(problem.gaps(x, y, self._blocks)[0].high, problem.grad_x(x, y), y)


def quadratic(backend: Backend, *, d: Fraction, kappa: Fraction, components: Fraction) -> Saddle:
    return Saddle(coupled(backend, d=d, kappa=kappa, components=components), int(components))


def robust_least_squares(backend: Backend, design: Design, spectrum: Spectrum, *, w: Fraction) -> Saddle:
    return Saddle(RobustLeastSquares(backend, design, spectrum, w=w), len(design.target))
