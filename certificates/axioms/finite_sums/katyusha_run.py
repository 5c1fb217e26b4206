"""States the axioms of Katyusha. The iterates y_(s,j) and z_(s,j) are those of epoch s and step j.

Outside its domain psi is infinite, which the logic cannot say. So its inequalities are stated only at x*, at the points
w and y of the run, at what a prox returns, and at convex combinations of these. All of them lie in the domain.
"""

from fractions import Fraction

from ratecert.certificates.axioms.finite_sums.katyusha import Katyusha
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
from ratecert.certificates.axioms.inequalities import Sample, above_parabola, below_parabola, interpolation
from ratecert.certificates.axioms.writing import Axioms, Quantity, Written, for_all, provided, symbol, written
from ratecert.certificates.core.sorts import RANDOM, RANDOM_SCALAR, SCALAR, VECTOR

x_star, W_inverse = symbol("x_star", VECTOR), symbol("W_inverse", SCALAR)
INDEX_DRAWN, HALF = symbol("i_{#,#}", RANDOM_SCALAR, s, j), Fraction(1, 2)


def psi(point: Written) -> Written:
    return symbol("psi", SCALAR, point)


def gap(point: Written) -> Written:
    return f(point) + psi(point) - f(x_star) - psi(x_star)


def weight(step: Quantity) -> Written:
    """Return theta^step."""
    return symbol("weight_{#}", SCALAR, step)


def W(steps: Quantity) -> Written:
    """Return the sum of the weights of so many steps."""
    return symbol("W_{#}", SCALAR, steps)


def average(steps: Quantity) -> Written:
    """Return the weighted mean of the new y of so many steps of epoch s."""
    return symbol("average_{#,#}", RANDOM, s, steps)


def state(epoch: Quantity, step: Quantity) -> State:
    return symbol("w_{#}", RANDOM, epoch), *(symbol(f"{name}_{{#,#}}", RANDOM, epoch, step) for name in "yz")


def _of_a_component(point: Written, index: Written = i) -> Sample:
    return Sample("", point, sampled("grad", point, index), symbol("f_i", SCALAR, point, index))


def _balanced(centre: Written, *parts: tuple[Written, Written]) -> Written:
    """State that the centre is the mean of the points, each of which comes after its weight."""
    total = sum((share for share, _ in parts), written(0))
    return (total * centre).equals(sum((share * point for share, point in parts), written(0)))


def _convex(centre: Written, *parts: tuple[Written, Written]) -> Written:
    values = _balanced(psi(centre), *((share, psi(point)) for share, point in parts))
    below = written(values.args[0]) <= values.args[1]
    return provided(*(share >= 0 for share, _ in parts), _balanced(centre, *parts), below)


class KatyushaRun(Run):
    """The `mixture` is the point with which the step in y is compared."""

    def __init__(self, theorem: Katyusha) -> None:
        super().__init__(theorem)
        self.tau, self.theta, self.m = theorem.tau, theorem.theta, theorem.epoch_steps
        self.now, self.next = state(s, j), state(s, j + 1)
        w, y, z = self.now[0], self.now[1], self.next[2]
        self._mixed = [(written(self.tau), z), (written(HALF), w), (written(HALF - self.tau), y)]
        self.mixture = sum((share * point for share, point in self._mixed), written(0))

    def after(self, rounds: Quantity) -> State:
        return state(rounds, 0)

    def metric(self, *state: Written) -> Written:
        return gap(state[0])

    def carried(self, y: Written, z: Written) -> Written:
        """Return W times the part of V that one epoch hands to the next in y and z."""
        return (1 - 2 * self.tau) * gap(y) + 3 * self.L * self.tau**2 * (z - x_star).squared()

    def potential(self, *state: Written) -> Written:
        return gap(state[0]) + W_inverse * self.carried(*state[1:])

    def at_rest(self) -> list[Written]:
        w, y, z = self.after(0)
        return [y.equals(w), z.equals(w)]

    def axioms(self) -> Axioms:
        return self._of_the_components() | self._of_the_steps() | self._of_the_epochs()

    def _of_the_components(self) -> Axioms:
        one, other, drawn = of_the_mean(x2), of_the_mean(x), _of_a_component(x, INDEX_DRAWN)
        cocoercive = interpolation(_of_a_component(x2), _of_a_component(x), 0, self.L)
        return {
            "f_i is smooth and convex": for_all(x, x2, i, stated(cocoercive)),
            "f is smooth": for_all(x, x2, stated(below_parabola(one, other, self.L))),
            "f is convex": for_all(x, x2, stated(above_parabola(one, other, 0))),
            "the mean of f_i": for_all(s, j, x, drawn.value.mean(*self.now).equals(other.value)),
            "the mean of grad_f_i": for_all(s, j, x, drawn.gradient.mean(*self.now).equals(other.gradient)),
        }

    def _supported(self, base: Written, slope: Written, point: Written) -> Written:
        """State the strong convexity of psi, where the slope is a subgradient at the base."""
        return stated(above_parabola(Sample("", point, None, psi(point)), Sample("", base, slope, psi(base)), self.mu))

    def _prox(self, result: Written, traced: Written, point: Written) -> Written:
        """The result is the prox at v with the step a, so (v - result)/a is a subgradient of psi there."""
        assert traced.name == "prox"
        v, a = map(written, traced.args)
        return self._supported(result, (v - result) / a.value, point)

    def _of_the_steps(self) -> Axioms:
        arguments, slope = {**self.theorem.arguments, "m": 1}, -full("grad", x_star)
        ((_, y, z),) = self.theorem.epoch(oracles_drawing([INDEX_DRAWN]), *self.now, **arguments)
        in_domain = written(self.tau) <= HALF
        return {
            "the step in z is a prox": for_all(s, j, self._prox(self.next[2], z, x_star)),
            "the step in y is a prox": for_all(s, j, provided(in_domain, self._prox(self.next[1], y, self.mixture))),
            "psi is convex at the mixture": for_all(s, j, _convex(self.mixture, *self._mixed)),
            "x_star is optimal beside w": for_all(s, self._supported(x_star, slope, self.now[0])),
            "x_star is optimal beside y": for_all(s, j, self._supported(x_star, slope, self.now[1])),
        }

    def _of_the_epochs(self) -> Axioms:
        averaged = average(j + 1), (W(j), average(j)), (weight(j), self.next[1])
        handed_on = zip("wyz", state(s + 1, 0), (average(self.m), *state(s, self.m)[1:]), strict=True)
        return {
            "the first weight": weight(0).equals(1),
            "the next weight": for_all(j, weight(j + 1).equals(self.theta * weight(j))),
            "the empty sum": W(0).equals(0),
            "the next sum": for_all(j, W(j + 1).equals(W(j) + weight(j))),
            "the inverse of the sum": (W_inverse * W(self.m)).equals(1),
            "the next average": for_all(s, j, _balanced(*averaged)),
            "psi is convex at the average": for_all(s, j, _convex(*averaged)),
            **{f"the next epoch's {name}": for_all(s, first.equals(last)) for name, first, last in handed_on},
        }
