"""Smooth min-max problems under the two-sided PL condition (Yang, Kiyavash and He, 2020).

With g = max_y f, the function values are a = g(x) - g* and b = g(x) - f(x, y), so that f - g* = a - b.
"""

from collections.abc import Mapping
from fractions import Fraction
from itertools import combinations
from typing import ClassVar

from ratecert.certificates.algebra import ZERO, Form, Vector
from ratecert.certificates.classes.base import Facts, FunctionClass
from ratecert.certificates.classes.blocks import BLOCKS, Blocks
from ratecert.certificates.classes.curvature import Sample, curvature
from ratecert.certificates.classes.saddle_quadratic import SaddleQuadratic
from ratecert.certificates.model import Model
from ratecert.certificates.rationals import exact_text
from ratecert.certificates.recurrence import Signature, State, iterate


class _Saddle:
    """The unknown f. Its gradients, a and b all vanish at a solution."""

    def __init__(self, model: Model) -> None:
        self.model = model

    def gradient(self, function: str, space: str, *points: Vector) -> Vector:
        return Vector(space, {}) if self.model.at_solution(*points) else self.model.vector(function, space, *points)

    def gap(self, function: str, *points: Vector) -> Form:
        return ZERO if self.model.at_solution(*points) else self.model.value(function, *points)

    def grad_x(self, x: Vector, y: Vector) -> Vector:
        return self.gradient("grad_x", "x", x, y)

    def grad_y(self, x: Vector, y: Vector) -> Vector:
        return self.gradient("grad_y", "y", x, y)

    def grad_g(self, x: Vector) -> Vector:
        return self.gradient("grad_g", "x", x)

    def value(self, x: Vector, y: Vector) -> Form:
        return self.gap("a", x) - self.gap("b", x, y)


class TwoSidedPL(FunctionClass):
    name = "two-sided-pl"
    constant_names = (*BLOCKS, *BLOCKS["mu"], *BLOCKS["L"])
    oracles: ClassVar = {"grad_x": Signature(("x", "y"), "x"), "grad_y": Signature(("x", "y"), "y")}
    metric_name = "gap"
    metric_words: ClassVar = {"gap": "g(x) - g*", "distance": "|x - x*|^2 + |y - y*|^2"}

    def __init__(self, constants: Mapping[str, Fraction]) -> None:
        self.blocks = Blocks.read(constants)

    def call(self, model: Model, oracle: str, *points: Vector) -> Vector:
        return _Saddle(model).gradient(oracle, self.oracles[oracle].result, *points)

    def terms(self, model: Model, state: State) -> dict[str, Form]:
        f, x, y = _Saddle(model), iterate(state, "x"), iterate(state, "y")
        return {"a": f.gap("a", x), "b": f.gap("b", x, y)}

    def metric(self, model: Model, state: State) -> Form:
        return self.terms(model, state)["a"]

    def least_curvatures(self) -> tuple[Fraction, Fraction]:
        """Those of f(., y) and of -f(x, .). The first passes to g, a maximum of such functions."""
        return -self.blocks.L_xx, -self.blocks.L_yy

    def inequalities(self, model: Model) -> Facts:
        """Every x is paired with every y, since each condition holds one variable fixed."""
        f, c, xs, ys = _Saddle(model), self.blocks, model.points("x"), model.points("y")
        lo_x, lo_y = self.least_curvatures()
        for x, i in xs.items():
            yield from self._primal(f, x, i)
            for y, j in ys.items():
                yield from self._pointwise(f, x, y, f"{i},{j}")
        primal = [Sample(i, x, f.grad_g(x), f.gap("a", x)) for x, i in xs.items()]
        yield from curvature("curvature-g", primal, lo_x, c.L_g)
        for y, j in ys.items():
            section = [Sample(i, x, f.grad_x(x, y), f.value(x, y)) for x, i in xs.items()]
            yield from curvature(f"curvature-x[{j}]", section, lo_x, c.L_xx)
            yield from self._cross(f"cross-y[{j}]", [(i, x, f.grad_y(x, y)) for x, i in xs.items()])
        for x, i in xs.items():
            section = [Sample(j, y, -f.grad_y(x, y), -f.value(x, y)) for y, j in ys.items()]
            yield from curvature(f"curvature-y[{i}]", section, lo_y, c.L_yy)
            yield from self._cross(f"cross-x[{i}]", [(j, y, f.grad_x(x, y)) for y, j in ys.items()])

    def _primal(self, f: _Saddle, x: Vector, label: str) -> Facts:
        """0 <= 2 mu_x a <= |grad g|^2 <= 2 L_g a."""
        a, slope = f.gap("a", x), f.grad_g(x).squared()
        yield f"a>=0({label})", a
        yield f"pl-g({label})", slope - 2 * self.blocks.mu_x * a
        yield f"smooth-g({label})", 2 * self.blocks.L_g * a - slope

    def _pointwise(self, f: _Saddle, x: Vector, y: Vector, label: str) -> Facts:
        """0 <= 2 mu_y b <= |grad_y f|^2 <= 2 L_yy b, and two facts about grad_x f.

        Quadratic growth puts a maximiser within sqrt(2 b/mu_y) of y: mu_y |grad_x f - grad g|^2 <= 2 L_xy^2 b.
        PL in x with min_x f(., y) <= g* gives |grad_x f|^2 >= 2 mu_x (f - g*).
        """
        c, b, slope = self.blocks, f.gap("b", x, y), f.grad_y(x, y).squared()
        yield f"b>=0({label})", b
        yield f"pl-y({label})", slope - 2 * c.mu_y * b
        yield f"smooth-y({label})", 2 * c.L_yy * b - slope
        yield f"tracking({label})", 2 * c.L_xy**2 * b - c.mu_y * (f.grad_x(x, y) - f.grad_g(x)).squared()
        yield f"pl-x({label})", f.grad_x(x, y).squared() - 2 * c.mu_x * f.value(x, y)

    def _cross(self, name: str, samples: list[tuple[str, Vector, Vector]]) -> Facts:
        """A partial gradient is L_xy-Lipschitz in the other variable."""
        for (i, here, gradient), (j, there, other) in combinations(samples, 2):
            yield f"{name}({i},{j})", self.blocks.L_xy**2 * (here - there).squared() - (gradient - other).squared()

    def member(self, coefficients: Mapping[str, Fraction]) -> SaddleQuadratic:
        return SaddleQuadratic(coefficients, self.blocks)

    def convexity_words(self) -> str:
        mu_x, mu_y = exact_text(self.blocks.mu_x), exact_text(self.blocks.mu_y)
        return f"f(., y) is PL with constant {mu_x}, -f(x, .) is PL with constant {mu_y}, the optima exist"

    def in_words(self) -> str:
        L_xx, L_xy, L_yy = map(exact_text, (self.blocks.L_xx, self.blocks.L_xy, self.blocks.L_yy))
        return (
            f"f(x, y), in any dimensions, such that {self.convexity_words()}, grad_x f is Lipschitz in x with "
            f"constant {L_xx}, grad_y f in y with {L_yy}, and each in the other variable with {L_xy}"
        )

    def term_words(self) -> str:
        return "g = max_y f, a = g(x) - g* and b = g(x) - f(x, y)"
