"""Defines smooth min-max problems under the two-sided PL condition (Yang, Kiyavash and He, 2020).

With g = max_y f, the function values are a = g(x) - g* and b = g(x) - f(x, y), so that f - g* = a - b.
"""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cache
from itertools import combinations

from ratecert.certificates.axioms.classes.base import NOISE, Facts, FunctionClass, Unknown, memory, products
from ratecert.certificates.axioms.classes.blocks import BLOCKS, Blocks
from ratecert.certificates.axioms.inequalities import (
    Applied,
    Sample,
    curvature,
    descends,
    descents,
    dominated,
    lipschitz,
)
from ratecert.certificates.axioms.model import Model
from ratecert.certificates.axioms.oracles import ORACLES
from ratecert.certificates.core.errors import InputError, quoted
from ratecert.certificates.core.forms import ZERO, Form, Vector
from ratecert.certificates.core.statements import Fact
from ratecert.certificates.format.rationals import Weights, exact_text
from ratecert.certificates.methods.handles import Signature
from ratecert.certificates.methods.recurrence import Call, Recurrence, State, at_rest, iterate, iterates

Between = Callable[..., Iterator[tuple[str, Applied]]]


def _facts(found: Iterable[tuple[str, Applied]], reach: Callable[..., int], *at: str) -> Iterator[tuple[str, Fact]]:
    return ((name, Fact(x, reach=reach(x.samples[0].label, x.samples[1].label, *at))) for name, x in found)


class UnknownSaddle(Unknown):
    """An unknown saddle stands for any f of the class. Its gradients, a and b all vanish at a solution."""

    spaces = "xy"

    def __init__(self, members: "TwoSidedPL") -> None:
        self._members, self.model, self.definitions = members, Model(), {}
        self._called: list[tuple[Vector, ...]] = []

    def gradient(self, function: str, space: str, *points: Vector) -> Vector:
        return Vector(space, {}) if self.model.at_solution(*points) else self.model.vector(function, space, *points)

    def height(self, function: str, *points: Vector) -> Form:
        return ZERO if self.model.at_solution(*points) else self.model.value(function, *points)

    def grad_x(self, x: Vector, y: Vector) -> Vector:
        return self.gradient("grad_x", "x", x, y)

    def grad_y(self, x: Vector, y: Vector) -> Vector:
        return self.gradient("grad_y", "y", x, y)

    def grad_g(self, x: Vector) -> Vector:
        return self.gradient("grad_g", "x", x)

    def value(self, x: Vector, y: Vector) -> Form:
        return self.height("a", x) - self.height("b", x, y)

    def solution(self) -> dict[str, Vector]:
        """Return a saddle point, which joins the points that the inequalities compare only if it is unique."""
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
        return symbol not in self.model.evaluations and not symbol.startswith(NOISE)

    def call(self, call: Call, *points: Vector) -> Vector:
        self._called.append(points)
        return self.gradient(call.oracle, ORACLES[call.oracle].signature.result, *points)

    def dot(self, left: Vector, right: Vector) -> Form:
        return left.dot(right)

    def gap(self, state: State) -> Form:
        return self.height("a", iterate(state, "x"))

    def initial_gap(self, state: State) -> Form:
        return self.gap(state) + self.height("b", *self.iterates(state).values())

    def gradients(self, state: State) -> list[Vector]:
        x, y = self.iterates(state).values()
        return [self.grad_x(x, y), self.grad_y(x, y)]

    def terms(self, step: Recurrence, state: State, lookahead: int) -> dict[str, Form]:
        x, y = iterate(state, "x"), iterate(state, "y")
        terms = {"a": self.height("a", x), "b": self.height("b", x, y)}
        for space, point in ("x", x), ("y", y):
            offset = {f"{space} - {space}*": point - self.solution()[f"{space}*"]} if self._members.unique else {}
            if offset or len(state) > 2:
                gradient = self.gradient(f"grad_{space}", space, x, y)
                terms |= products(offset | {f"grad_{space} f": gradient} | memory(step, state, space), self.dot)
        return terms

    def reach(self) -> Callable[..., int]:
        """Return a function that says how far apart two labels are, and how far their section is from the run."""
        labels = [self.model.points(space) for space in "xy"]
        orders = [[label for label in known.values() if "*" not in label] for known in labels]
        most = max(map(len, orders))
        times = {label: index * most // len(order) for order in orders for index, label in enumerate(order)}
        called = [set(map(dict.get, labels, points)) for points in self._called]

        @cache
        def aside(end: str, section: str) -> int:
            return 0 if section not in times or {end, section} in called else 3 * abs(times[end] - times[section])

        def reach(first: str, second: str, section: str = "") -> int:
            ends = [label for label in (first, second) if label in times]
            return abs(times[ends[0]] - times[ends[-1]]) + min(aside(end, section) for end in ends) if ends else 0

        return reach

    def axioms(self) -> dict[str, Fact]:
        return dict(self._members.inequalities(self, curvature))

    def descents(self) -> dict[str, Form]:
        return {name: fact.build() for name, fact in self._members.inequalities(self, descents)}

    def evaluations(self) -> Iterator[tuple[str, str, tuple[Vector, ...]]]:
        for symbol, (function, points) in self.model.evaluations.items():
            if function.startswith("grad"):
                yield symbol, "y" if function == "grad_y" else "x", points

    def gaps_at(self, call: Call, *points: Vector) -> dict[str, Form]:
        return {"a": self.height("a", points[0]), "b": self.height("b", *points)}


class TwoSidedPL(FunctionClass):
    name = "two-sided-pl"
    spaces, metric_name = "xy", "gap"
    noise_gaps: tuple[str, ...] = ("a", "b")
    gap_words, initial_gap_words = "g(x) - g*", "2 g(x) - g* - f(x, y)"
    gradient_words = "|grad_x f|^2 + |grad_y f|^2"
    # The inequalities grow as the cube of the horizon.
    max_horizon, max_calls = 20, 80
    # A subclass sets this flag if its members have only one saddle point.
    unique = False
    convexity = "f(., y) is PL with constant {}, -f(x, .) is PL with constant {}, the optima exist"

    def __init__(self, constants: Weights) -> None:
        self.blocks = Blocks.read(constants)
        self._names = [block if block in constants else joint for joint in BLOCKS for block in BLOCKS[joint]]

    def signature(self, oracle: str, term: int) -> Signature:
        if term or oracle not in ("grad_x", "grad_y"):
            used = "a second term" if term else f"the oracle {quoted(oracle)}"
            raise InputError(f"the class {self.name} lacks {used}, which the method uses; it offers grad_x and grad_y")
        return ORACLES[oracle].signature

    def space_of(self, variable: str) -> str:
        return "y" if variable.startswith("y") or variable.endswith("y") else "x"

    def unknown(self) -> Unknown:
        return UnknownSaddle(self)

    def least_curvatures(self) -> tuple[Fraction, Fraction]:
        """Return the least curvatures of f(., y) and -f(x, .). The first passes to g, a maximum of such functions."""
        return -self.blocks.L_xx, -self.blocks.L_yy

    def inequalities(self, f: UnknownSaddle, between: Between) -> Iterator[tuple[str, Fact]]:
        """State the facts for every x paired with every y, since each condition holds one variable fixed."""
        c, xs, ys, reach = self.blocks, f.model.points("x"), f.model.points("y"), f.reach()
        for x, i in xs.items():
            yield from ((name, Fact.of(form)) for name, form in self._primal(f, x, i))
            for y, j in ys.items():
                for name, form in self._pointwise(f, x, y, f"{i},{j}"):
                    yield name, Fact.of(form)._replace(reach=reach(i, i, j))
        primal = [Sample(i, x, f.grad_g(x), f.height("a", x)) for x, i in xs.items()]
        yield from _facts(between("curvature-g", primal, self.least_curvatures()[0], c.L_g), reach)
        yield from self._of_sections(f, between)

    def _of_sections(self, f: UnknownSaddle, between: Between) -> Iterator[tuple[str, Fact]]:
        c, xs, ys, (lo_x, lo_y) = self.blocks, f.model.points("x"), f.model.points("y"), self.least_curvatures()
        reach = f.reach()
        for y, j in ys.items():
            section = [Sample(i, x, f.grad_x(x, y), f.value(x, y)) for x, i in xs.items()]
            across = [Sample(i, x, f.grad_y(x, y), ZERO) for x, i in xs.items()]
            yield from _facts(between(f"curvature-x[{j}]", section, lo_x, c.L_xx), reach, j)
            yield from _facts(self._cross(f"cross-y[{j}]", across), reach, j)
        for x, i in xs.items():
            section = [Sample(j, y, -f.grad_y(x, y), -f.value(x, y)) for y, j in ys.items()]
            across = [Sample(j, y, f.grad_x(x, y), ZERO) for y, j in ys.items()]
            yield from _facts(between(f"curvature-y[{i}]", section, lo_y, c.L_yy), reach, i)
            yield from _facts(self._cross(f"cross-x[{i}]", across), reach, i)

    def _primal(self, f: UnknownSaddle, x: Vector, label: str) -> Facts:
        """State 0 <= 2 mu_x a <= |grad g|^2 <= 2 L_g a."""
        a, slope = f.height("a", x), f.grad_g(x)
        yield f"a>=0({label})", a
        yield f"pl-g({label})", dominated(slope, a, self.blocks.mu_x).slack()
        yield f"smooth-g({label})", descends(slope, a, self.blocks.L_g).slack()

    def _pointwise(self, f: UnknownSaddle, x: Vector, y: Vector, label: str) -> Facts:
        """State 0 <= 2 mu_y b <= |grad_y f|^2 <= 2 L_yy b, and two facts about grad_x f.

        Quadratic growth puts a maximiser within sqrt(2 b/mu_y) of y: mu_y |grad_x f - grad g|^2 <= 2 L_xy^2 b.
        PL in x with min_x f(., y) <= g* gives |grad_x f|^2 >= 2 mu_x (f - g*).
        """
        c, b, slope = self.blocks, f.height("b", x, y), f.grad_y(x, y)
        yield f"b>=0({label})", b
        yield f"pl-y({label})", dominated(slope, b, c.mu_y).slack()
        yield f"smooth-y({label})", descends(slope, b, c.L_yy).slack()
        yield f"tracking({label})", 2 * c.L_xy**2 * b - c.mu_y * (f.grad_x(x, y) - f.grad_g(x)).squared()
        yield f"pl-x({label})", dominated(f.grad_x(x, y), f.value(x, y), c.mu_x).slack()

    def _cross(self, name: str, samples: list[Sample]) -> Iterator[tuple[str, Applied]]:
        """State that a partial gradient is L_xy-Lipschitz in the other variable."""

        def rule(i: Sample, j: Sample) -> Form:
            return lipschitz(i, j, self.blocks.L_xy).slack()

        return ((f"{name}({i.label},{j.label})", Applied(rule, (i, j))) for i, j in combinations(samples, 2))

    def in_words(self, *, by_name: bool = False) -> str:
        spelt = self._names if by_name else [exact_text(value) for value in vars(self.blocks).values()]
        mu_x, mu_y, L_xx, L_xy, L_yy = spelt
        return (
            f"f(x, y), in any dimensions, such that {self.convexity.format(mu_x, mu_y)}, grad_x f is Lipschitz in x "
            f"with constant {L_xx}, grad_y f in y with {L_yy}, and each in the other variable with {L_xy}"
        )

    def term_words(self, step: Recurrence, lookahead: int) -> str:
        others = "; any other variable stands for its offset from the method at rest" if len(step.successor) > 2 else ""
        return f"g = max_y f, a = g(x) - g* and b = g(x) - f(x, y){others}"
