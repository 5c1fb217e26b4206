"""States the axioms of SVRG and of VR-AGDA. The iterate x_(s,e,j) is that of restart s, epoch e and step j.

The snapshot of an epoch is its iterate 0. The epochs of a restart are thought to go on for ever, as the steps are.
The logic has one sort of vector, so the shorter of x and y is padded with coordinates on which nothing depends.
"""

from abc import abstractmethod
from collections.abc import Mapping
from fractions import Fraction
from typing import ClassVar

from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.certificates.axioms.finite_sums.base import FiniteSum
from ratecert.certificates.axioms.finite_sums.restarts import VrAgda
from ratecert.certificates.axioms.finite_sums.run import (
    Run,
    State,
    f,
    full,
    i,
    j,
    of_the_mean,
    oracles_drawing,
    s,
    sampled,
    stated,
    x,
    x2,
)
from ratecert.certificates.axioms.inequalities import Sample, above_parabola, below_parabola, dominated, lipschitz
from ratecert.certificates.axioms.writing import Axioms, Quantity, Written, for_all, summed, symbol, symbols, written
from ratecert.certificates.core.sorts import INDEX, RANDOM, RANDOM_SCALAR, SCALAR, VECTOR
from ratecert.certificates.core.terms import Term

e = symbol("e", INDEX)
y, y2 = symbols("y y'", VECTOR)
f_star, g_star = symbols("f_star g_star", SCALAR)


def g(x: Written) -> Written:
    return symbol("g", SCALAR, x)


def grad_g(x: Written) -> Written:
    return symbol("grad_g", VECTOR, x)


def _renamed(term: Term, names: Mapping[Term, Term]) -> Term:
    if term in names or not term.args:
        return names.get(term, term)
    return term.rebuilt(_renamed(part, names) for part in term.args)


class Restarted(Run):
    """In a step each player moves in turn, along the gradient that its oracle gives for an index of its own."""

    oracles: ClassVar[dict[str, str]]

    def __init__(self, theorem: FiniteSum) -> None:
        super().__init__(theorem)
        self.n, self.epochs = theorem.n, theorem.period // theorem.n
        self.snapshot, self.now, self.next = (self.state(s, e, step) for step in (0, j, j + 1))
        self.indices = [symbol(f"i{name}_{{#,#,#}}", RANDOM_SCALAR, s, e, j) for name in self.oracles]

    def state(self, *when: Quantity) -> State:
        return tuple(symbol(f"{name}_{{#,#,#}}", RANDOM, *when) for name in self.oracles)

    def after(self, rounds: Quantity) -> State:
        return self.state(rounds, 0, 0)

    def seen_by(self, player: int) -> State:
        """Return the point as it is when the player draws its index."""
        return *self.next[:player], *self.now[player:]

    def mean_at(self, *when: Quantity) -> Written:
        return self.potential(*self.state(*when)).mean()

    def within_a_round(self) -> Axioms:
        return {"one epoch": for_all(s, e, self.mean_at(s, e + 1, 0) <= self.mean_at(s, e, 0))}

    @abstractmethod
    def of_the_class(self) -> Axioms: ...

    def axioms(self) -> Axioms:
        axioms, anywhere = self.of_the_class(), (x, y)[: len(self.oracles)]
        last, first, stepped = self.state(s, e, self.n), self.state(s, e + 1, 0), self._traced_step()
        for player, (name, oracle) in enumerate(self.oracles.items()):
            drawn = sampled(oracle, *anywhere, self.indices[player]).mean(*self.seen_by(player), *self.snapshot)
            axioms |= {
                f"the mean of {oracle}_f_i": for_all(s, e, j, *anywhere, drawn.equals(full(oracle, *anywhere))),
                f"the step in {name}": for_all(s, e, j, self.next[player].equals(stepped[player])),
                f"the next snapshot of {name}": for_all(s, e, first[player].equals(last[player])),
            }
        mean = summed(e, self.epochs, summed(j, self.n, self.mean_at(s, e, j))) / self.theorem.period
        return axioms | {"the restart is uniform": for_all(s, self.mean_potential(s + 1).equals(mean))}

    def _traced_step(self) -> list[Written]:
        """Run two steps of the method's own epoch, and put any iterate in the place of what the first gave."""
        earlier = [symbol(f"earlier_{name}", RANDOM_SCALAR) for name in self.oracles]
        oracles, arguments = oracles_drawing([*earlier, *self.indices]), {**self.theorem.arguments, "n": 2}
        first, second = self.theorem.epoch(oracles, *self.snapshot, **arguments)
        return [
            written(_renamed(point, dict(zip([*first, *second[:player]], [*self.now, *self.next], strict=False))))
            for player, point in enumerate(second)
        ]

    def _lipschitz(self, oracle: str, one: State, other: State, moved: int) -> Written:
        ends = (Sample("", point[moved], sampled(oracle, *point, i), None) for point in (one, other))
        return for_all(*one, other[moved], i, stated(lipschitz(next(ends), next(ends), self.L)))


class SvrgRun(Restarted):
    oracles: ClassVar = {"x": "grad"}

    def metric(self, *state: Written) -> Written:
        return f(*state) - f_star

    potential = metric

    def of_the_class(self) -> Axioms:
        return {
            "grad_f_i is Lipschitz in x": self._lipschitz("grad", (x,), (x2,), 0),
            "f is smooth": for_all(x, x2, stated(below_parabola(of_the_mean(x2), of_the_mean(x), self.L))),
            "f is PL": for_all(x, stated(dominated(full("grad", x), self.metric(x), self.mu))),
            "f_star is least": for_all(x, self.metric(x) >= 0),
        }


class VrAgdaRun(Restarted):
    """The mean is a member of the class `two-sided-pl`, and obeys those of its inequalities that are stated here."""

    oracles: ClassVar = {"x": "grad_x", "y": "grad_y"}

    @property
    def L_g(self) -> Fraction:
        return Blocks.read({"mu": self.mu, "L": self.L}).L_g

    def metric(self, *state: Written) -> Written:
        return g(state[0]) - g_star

    def potential(self, *state: Written) -> Written:
        return self.metric(*state) + VrAgda.weight * (g(state[0]) - f(*state))

    def initial_gap(self) -> Written:
        first = self.after(0)
        return self.metric(*first) + g(first[0]) - f(*first)

    def of_the_class(self) -> Axioms:
        a, b, mu, L = self.metric(x), g(x) - f(x, y), self.mu, self.L
        of_g = [Sample("", point, grad_g(point), g(point)) for point in (x, x2)]
        in_x = [Sample("", point, full("grad_x", point, y), f(point, y)) for point in (x, x2)]
        in_y = [Sample("", point, full("grad_y", x, point), f(x, point)) for point in (y, y2)]
        return {
            **{
                f"{oracle}_f_i is Lipschitz in {name}": self._lipschitz(oracle, (x, y), other, moved)
                for oracle in self.oracles.values()
                for moved, (name, other) in enumerate({"x": (x2, y), "y": (x, y2)}.items())
            },
            "f is smooth in x": for_all(x, y, x2, stated(above_parabola(in_x[1], in_x[0], -L))),
            "f is smooth in y": for_all(x, y, y2, stated(above_parabola(in_y[1], in_y[0], -L))),
            "g is smooth": for_all(x, x2, stated(below_parabola(of_g[1], of_g[0], self.L_g))),
            "g is PL": for_all(x, stated(dominated(grad_g(x), a, mu))),
            "-f is PL in y": for_all(x, y, stated(dominated(full("grad_y", x, y), b, mu))),
            "grad_x_f tracks grad_g": for_all(x, y, mu * (full("grad_x", x, y) - grad_g(x)).squared() <= 2 * L**2 * b),
            "g_star is least": for_all(x, a >= 0),
            "g is greatest": for_all(x, y, b >= 0),
        }
