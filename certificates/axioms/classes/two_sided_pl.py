"""Smooth min-max problems under the two-sided PL condition (Yang, Kiyavash and He, 2020).

With g = max_y f, the function values are a = g(x) - g* and b = g(x) - f(x, y), so that f - g* = a - b.
"""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from itertools import combinations

from ratecert.certificates.axioms.classes.base import Fact, Facts, FunctionClass, Signature, Unknown, memory, products
from ratecert.certificates.axioms.classes.blocks import BLOCKS, Blocks
from ratecert.certificates.axioms.classes.curvature import Sample, curvature, descents
from ratecert.certificates.axioms.model import Model
from ratecert.certificates.core.errors import InputError, quoted
from ratecert.certificates.core.forms import ZERO, Form, Vector
from ratecert.certificates.core.rationals import exact_text
from ratecert.certificates.methods.recurrence import Call, Recurrence, State, at_rest, iterate, iterates
from ratecert.certificates.witnesses.saddle_quadratic import SaddleQuadratic

ORACLES = {"grad_x": Signature(("x", "y"), "x"), "grad_y": Signature(("x", "y"), "y")}


class _Saddle(Unknown):
    """The unknown f. Its gradients, a and b all vanish at a solution."""

    def __init__(self, members: "TwoSidedPL") -> None:
        self._members, self.model, self.definitions = members, Model(), {}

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

    def solution(self) -> dict[str, Vector]:
        """Only a solution that is unique joins the points that the inequalities compare."""
        place = self.model.solution if self._members.unique else lambda space: Vector.basis(space, f"{space}*")
        return {f"{space}*": place(space) for space in "xy"}

    def any_state(self, step: Recurrence) -> State:
        """Each player's first symbol moves the method at rest, and each of the others moves one variable."""
        start, firsts = at_rest([step]), iterates(step.spaces)
        points = {space: Vector.basis(space, f"{space}*") + Vector.basis(space, f"{space} offset") for space in firsts}
        for point in points.values():
            self.model.label(point)
        return {
            name: points[space]
            if name == firsts[space]
            else start[name] * points[space] + Vector.basis(space, f"{name}'")
            for name, space in step.spaces.items()
        }

    def is_point(self, symbol: str) -> bool:
        return symbol not in self.model.evaluations

    def call(self, call: Call, *points: Vector) -> Vector:
        return self.gradient(call.oracle, ORACLES[call.oracle].result, *points)

    def dot(self, left: Vector, right: Vector) -> Form:
        return left.dot(right)

    def metric(self, name: str, state: State) -> Form:
        x: Vector = iterate(state, "x")
        y: Vector = iterate(state, "y")
        if name == "gap":
            return self.gap("a", x)
        if name == "gradient":
            return self.grad_x(x, y).squared() + self.grad_y(x, y).squared()
        solution = self.solution()
        return (solution["x*"] - x).squared() + (solution["y*"] - y).squared()

    def initial_gap(self, state: State) -> Form:
        return self.metric("gap", state) + self.gap("b", iterate(state, "x"), iterate(state, "y"))

    def terms(self, step: Recurrence, state: State, lookahead: int) -> dict[str, Form]:
        x, y = iterate(state, "x"), iterate(state, "y")
        terms = {"a": self.gap("a", x), "b": self.gap("b", x, y)}
        for space, point in ("x", x), ("y", y):
            offset = {f"{space} - {space}*": point - self.solution()[f"{space}*"]} if self._members.unique else {}
            if offset or len(state) > 2:
                gradient = self.gradient(f"grad_{space}", space, x, y)
                terms |= products(offset | {f"grad_{space} f": gradient} | memory(step, state, space), self.dot)
        return terms

    def facts(self) -> dict[str, Fact]:
        return {name: Fact(partial(ZERO.__add__, form)) for name, form in self._members.inequalities(self)}

    def descents(self) -> dict[str, Form]:
        return dict(self._members.inequalities(self, descents))

    def evaluations(self) -> Iterator[tuple[str, str, tuple[Vector, ...]]]:
        for symbol, (function, points) in self.model.evaluations.items():
            if function.startswith("grad"):
                yield symbol, "y" if function == "grad_y" else "x", points

    def gaps_at(self, call: Call, *points: Vector) -> dict[str, Form]:
        return {"a": self.gap("a", points[0]), "b": self.gap("b", *points)}


class TwoSidedPL(FunctionClass):
    name = "two-sided-pl"
    constant_names = (*BLOCKS, *BLOCKS["mu"], *BLOCKS["L"])
    metric_name = "gap"
    initial_gap_words = "2 g(x) - g* - f(x, y)"
    # The inequalities grow as the cube of the horizon.
    max_horizon, max_calls = 6, 12
    # Whether there is only one saddle point.
    unique = False

    def __init__(self, constants: Mapping[str, Fraction]) -> None:
        self.blocks = Blocks.read(constants)
        self.metric_words = {
            "gap": "g(x) - g*",
            "distance": "|x - x*|^2 + |y - y*|^2",
            "gradient": "|grad_x f|^2 + |grad_y f|^2",
        }

    def signature(self, oracle: str, term: int) -> Signature:
        if term or oracle not in ORACLES:
            used = "a second term" if term else f"the oracle {quoted(oracle)}"
            raise InputError(f"the class {self.name} lacks {used}, which the method uses; it offers grad_x and grad_y")
        return ORACLES[oracle]

    def space_of(self, variable: str) -> str:
        return "y" if variable.startswith("y") or variable.endswith("y") else "x"

    def unknown(self) -> Unknown:
        return _Saddle(self)

    def call_words(self, call: Call, points: str) -> str:
        return f"{call.oracle} f({points})"

    def least_curvatures(self) -> tuple[Fraction, Fraction]:
        """Those of f(., y) and of -f(x, .). The first passes to g, a maximum of such functions."""
        return -self.blocks.L_xx, -self.blocks.L_yy

    def inequalities(self, f: _Saddle, between: Callable[..., Facts] = curvature) -> Facts:
        """Every x is paired with every y, since each condition holds one variable fixed."""
        c, xs, ys = self.blocks, f.model.points("x"), f.model.points("y")
        lo_x, lo_y = self.least_curvatures()
        for x, i in xs.items():
            yield from self._primal(f, x, i)
            for y, j in ys.items():
                yield from self._pointwise(f, x, y, f"{i},{j}")
        primal = [Sample(i, x, f.grad_g(x), f.gap("a", x)) for x, i in xs.items()]
        yield from between("curvature-g", primal, lo_x, c.L_g)
        for y, j in ys.items():
            section = [Sample(i, x, f.grad_x(x, y), f.value(x, y)) for x, i in xs.items()]
            yield from between(f"curvature-x[{j}]", section, lo_x, c.L_xx)
            yield from self._cross(f"cross-y[{j}]", [(i, x, f.grad_y(x, y)) for x, i in xs.items()])
        for x, i in xs.items():
            section = [Sample(j, y, -f.grad_y(x, y), -f.value(x, y)) for y, j in ys.items()]
            yield from between(f"curvature-y[{i}]", section, lo_y, c.L_yy)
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

    def term_words(self, step: Recurrence, lookahead: int) -> str:
        others = "; any other variable stands for its offset from the method at rest" * (len(step.successor) > 2)
        return f"g = max_y f, a = g(x) - g* and b = g(x) - f(x, y){others}"
