"""Concrete finite sums on the line in exact arithmetic, and runs on them that enumerate every index and coin."""

import re
from dataclasses import dataclass
from fractions import Fraction as F
from itertools import permutations, product
from math import prod

from hypothesis import strategies as st

numbers = st.builds(F, st.integers(-9, 9), st.sampled_from([1, 2, 3]))


def each_of(n, *curvatures):
    return st.tuples(*[st.sampled_from(list(map(F, curvatures)))] * n)


def shuffled(*rows):
    return st.sampled_from([order for row in rows for order in permutations(map(F, row))])


# These means have their curvature from 1/10 to 8/15, and these components a mean square of at most 0.85^2.
WIDE = shuffled(("1", "-1", "3/10"), ("1/10", "1/10", "1/10"), ("1", "1/2", "0"), ("1", "1", "-2/5"))


def mean(values):
    listed = list(values)
    return sum(listed, F(0)) / len(listed)


@dataclass(frozen=True)
class Bent:
    """It has one curvature on each side of its kink, and the gradient `slope` at `centre`."""

    left: F
    right: F
    kink: F
    centre: F
    slope: F

    def curvature(self, x):
        return self.left if x < self.kink else self.right

    def _bend(self, x):
        return self.curvature(x) * (x - self.kink)

    def grad(self, x):
        return self.slope + self._bend(x) - self._bend(self.centre)

    def height(self, x):
        values = (self._bend(z) * (z - self.kink) / 2 for z in (x, self.centre))
        return next(values) - next(values) - self._bend(self.centre) * (x - self.centre)

    def prox(self, z, step):
        excess = z - self.kink - step * self.grad(self.kink)
        return self.kink + excess / (1 + step * (self.left if excess < 0 else self.right))


@dataclass(frozen=True)
class Functions:
    """The mean of the `components` plus `other` is least at `centre`."""

    components: list
    other: Bent
    centre: F

    @property
    def n(self):
        return len(self.components)

    def grad(self, x, i=None):
        return mean(f.grad(x) for f in self.components) if i is None else self.components[i].grad(x)

    def change(self, x, i=None):
        return self.grad(x, i) - self.grad(self.centre, i)

    def height(self, x):
        return mean(f.height(x) for f in self.components)

    def prox(self, z, step, i):
        return self.components[i].prox(z, step)


@st.composite
def functions(draw, sides, *, composite=False, one_kink=False):
    """`sides` draws the curvatures of all components on one side of their kinks."""
    centre, kink, left, right = draw(numbers), draw(numbers), draw(sides), draw(sides)
    slopes = [draw(numbers) for _ in left]
    slopes = slopes if composite else [slope - mean(slopes) for slope in slopes]
    kinks = [kink if one_kink else draw(numbers) for _ in left]
    components = [Bent(a, b, at, centre, slope) for a, b, at, slope in zip(left, right, kinks, slopes, strict=True)]
    curvatures = [draw(st.sampled_from([0, 1, 50] if composite else [0])) for _ in "lr"]
    return Functions(components, Bent(*curvatures, draw(numbers), centre, -mean(slopes)), centre)


@dataclass(frozen=True)
class Saddles:
    """A component (p, c, q, s, t) is p x^2/2 + c x y - q y^2/2 + s x + t y. The mean has no linear part."""

    components: list

    @property
    def n(self):
        return len(self.components)

    def of(self, i=None):
        return tuple(map(mean, zip(*self.components, strict=True))) if i is None else self.components[i]

    def grad_x(self, x, y, i=None):
        p, c, _, s, _ = self.of(i)
        return p * x + c * y + s

    def grad_y(self, x, y, i=None):
        _, c, q, _, t = self.of(i)
        return c * x - q * y + t

    def grad_g(self, x):
        p, c, q, _, _ = self.of()
        return (p + c**2 / q) * x

    def a(self, x):
        return self.grad_g(x) * x / 2

    def b(self, x, y):
        return self.grad_y(x, y) ** 2 / (2 * self.of()[2])


@st.composite
def saddles(draw):
    """Two components with every constant 1, whose mean has mu = 1/10."""
    own = st.sampled_from([(F(1), F(-4, 5)), (F(-4, 5), F(1)), (F(1, 10), F(1, 10)), (F(1), F(1)), (F(1), F(0))])
    couplings = st.tuples(*[st.sampled_from([F(-1), F(0), F(1)])] * 2)
    slopes = numbers.map(lambda s: (s, -s))
    return Saddles(list(zip(draw(own), draw(couplings), draw(own), draw(slopes), draw(slopes), strict=True)))


class Rows(list):
    def mean(self):
        return mean(self)


@dataclass(frozen=True)
class Coin:
    heads: bool

    def pick(self, heads, tails):
        return heads if self.heads else tails


class Scripted:
    """A handle whose draws are given in advance. It notes their probability."""

    def __init__(self, problem, indices, sides):
        self._problem, self._indices, self._sides, self.chance = problem, iter(indices), iter(sides), F(1)

    def __getattr__(self, oracle):
        return getattr(self._problem, oracle)

    def sample(self):
        self.chance /= self._problem.n
        return next(self._indices)

    def coin(self, p):
        heads = next(self._sides)
        self.chance *= p if heads else 1 - p
        return Coin(heads)


def successors(method, problem, state, parameters, draws=(1, 0)):
    """Run the step function itself on every outcome of so many indices and coins, with its probability."""
    found, steps = [], {name: parameters[name] for name in method.numbers}
    for indices in product(range(problem.n), repeat=draws[0]):
        for sides in product((True, False), repeat=draws[1]):
            terms = [f := Scripted(problem, indices, sides), getattr(problem, "other", None)][: len(method.terms)]
            held = (Rows(state[name]) if isinstance(state[name], list) else state[name] for name in method.state)
            new = method.step(*terms, *held, **steps)
            found.append((f.chance, dict(zip(method.state, new if isinstance(new, tuple) else [new], strict=True))))
    assert sum(chance for chance, _ in found) == 1
    return found


def _factor(problem, state, name, i=None):
    """Give a name in V the meaning that the answer's words give it. A table holds gradients, or points if `x_table`."""
    if isinstance(problem, Saddles):
        x, y = state["x"], state["y"]
        known = {"x - x*": x, "y - y*": y, "grad_x f": problem.grad_x(x, y), "grad_y f": problem.grad_y(x, y)}
        return known[name] if name in known else state[name] - state[name[-1]]
    if found := re.fullmatch(r"u(_i)?\[(\w+)\]", name):
        return problem.change(state[found[2]], i if found[1] else None)
    if found := re.fullmatch(r"mean\((\w+)\)", name):
        return mean(state[found[1]]) - (state["x"] if found[1] == "x_table" else problem.grad(problem.centre))
    if found := re.fullmatch(r"(\w+)\[i\]", name):
        return state[found[1]][i] - (problem.centre if found[1] == "x_table" else problem.grad(problem.centre, i))
    return state[name] - (problem.centre if name == "x" else 0 if name == "v" else state["x"])


def term(problem, state, name):
    if name in ("a", "b"):
        return problem.a(state["x"]) if name == "a" else problem.b(state["x"], state["y"])
    if name.startswith("D["):
        return problem.height(state[name[2:-1]])
    inner = name.removeprefix("mean ")
    factors = [inner[1:-3]] * 2 if inner.startswith("|") else inner[1:-1].split(", ")
    rows = [None] if inner == name else range(problem.n)
    return mean(prod(_factor(problem, state, factor, i) for factor in factors) for i in rows)


def lyapunov(problem, state, weights):
    return sum(weight * term(problem, state, name) for name, weight in weights.items())


def sgd(f, x, *, tau):
    return x - tau * f.grad(x, f.sample())


def sag(f, x, table, *, tau):
    i = f.sample()
    table[i] = f.grad(x, i)
    return x - tau * table.mean(), table


def point_saga(f, x, table, *, tau):
    i = f.sample()
    z = x + tau * (table[i] - table.mean())
    x = f.prox(z, tau, i)
    table[i] = (z - x) / tau
    return x, table


def finito(f, x, x_table, g_table, *, tau):
    i = f.sample()
    x = x_table.mean() - tau * g_table.mean()
    x_table[i], g_table[i] = x, f.grad(x, i)
    return x, x_table, g_table


def saga_apart(f, x, table, *, tau, p):
    """The row that is written is not the one that is read, and it is written only on heads."""
    i, j = f.sample(), f.sample()
    x_next = x - tau * (f.grad(x, i) - table[i] + table.mean())
    written = Rows(table) if isinstance(table, list) else table.copy()
    written[j] = f.grad(x_next, j)
    return x_next, f.coin(p).pick(written, table)


def batch_svrg(f, x, w, *, tau, p):
    """It takes two components, and its snapshot moves to the new iterate."""
    i, j = f.sample(), f.sample()
    x = x - tau * (f.grad(w) + (f.grad(x, i) - f.grad(w, i) + f.grad(x, j) - f.grad(w, j)) / 2)
    return x, f.coin(p).pick(x, w)


def extra_svrg(f, x, w, *, tau, p):
    """It asks a component at a point that depends on it, and also at one that depends on a later index."""
    i, j = f.sample(), f.sample()
    half = x - tau * (f.grad(x, j) - f.grad(w, j) + f.grad(w))
    ahead = f.grad(half, i) - f.grad(w, i) + f.grad(half, j) - f.grad(w, j)
    return x - tau * (ahead / 2 + f.grad(w)), f.coin(p).pick(x, w)


def page(f, x, v, *, tau, p):
    i, x_next = f.sample(), x - tau * v
    return x_next, f.coin(p).pick(f.grad(x_next), v + f.grad(x_next, i) - f.grad(x, i))


def one_index_agda(f, x, y, w_x, w_y, *, tau1, tau2, p):
    i, coin = f.sample(), f.coin(p)
    x_next = x - tau1 * (f.grad_x(x, y, i) - f.grad_x(w_x, w_y, i) + f.grad_x(w_x, w_y))
    y_next = y + tau2 * (f.grad_y(x_next, y, i) - f.grad_y(w_x, w_y, i) + f.grad_y(w_x, w_y))
    return x_next, y_next, coin.pick(x_next, w_x), coin.pick(y_next, w_y)


# Each method draws so many indices and coins.
DRAWS = {
    **dict.fromkeys(("saga", "sgd", "sag", "point_saga", "finito"), (1, 0)),
    **dict.fromkeys(("l_svrg", "page", "one_index_agda"), (1, 1)),
    **dict.fromkeys(("l_vr_agda", "saga_apart", "batch_svrg", "extra_svrg"), (2, 1)),
}
