"""Derives what a restart of SVRG or of VR-AGDA does: first a step, then an epoch, and then the random choice.

R is the mean squared distance from the snapshot. A step lowers E V but for loss x R, and raises R only a little.
So E V + 3 loss (n - j) R falls in every step j, and it is E V at both ends of the epoch.
"""

from fractions import Fraction
from functools import partial
from typing import NamedTuple

from ratecert.certificates.axioms.finite_sums.restarted_runs import Restarted, SvrgRun, VrAgdaRun, e, g, grad_g
from ratecert.certificates.axioms.finite_sums.run import f, j, s, sampled
from ratecert.certificates.axioms.writing import Written, provided, squares, summed, written
from ratecert.certificates.claims.derivations.finite_sums.estimates import Estimate
from ratecert.certificates.claims.derivations.finite_sums.rounds import Round
from ratecert.certificates.claims.derivations.leaves import linear, product, square
from ratecert.certificates.claims.derivations.moves import (
    Instances,
    assumed,
    at,
    by_induction,
    expected,
    generalised,
    last_term,
    met,
    within_each,
)
from ratecert.certificates.claims.derivations.recurrences import COUNT, telescoped
from ratecert.certificates.core.logic import Sequent


class Move:
    """A player adds `step` times its estimate to its variable."""

    def __init__(self, run: Restarted, axiom: Instances, player: int, step: Fraction) -> None:
        (name, oracle), point, index = list(run.oracles.items())[player], run.seen_by(player), run.indices[player]
        self._from, self._to, self._snapshot = run.now[player], run.next[player], run.snapshot[player]
        self._n, self._step, self._update = run.n, step, axiom(f"the step in {name}", s, e, j)
        self._estimate = estimate = Estimate(oracle, point, run.snapshot, index, (*point, *run.snapshot))
        self.gradient = estimate.exact
        # The way from the snapshot to the point changes one variable at a time.
        way = [(*point[:moved], *run.snapshot[moved:]) for moved in range(len(point) + 1)]
        lines = [
            axiom(f"{oracle}_f_i is Lipschitz in {variable}", *way[moved], point[moved], index)
            for moved, variable in enumerate(run.oracles)
        ]
        if len(point) == 2:
            first, middle, last = (sampled(oracle, *place, index) for place in way)
            lines.append(square(first - 2 * middle + last))
        self._variance = len(point) * run.L**2 * _distance(point, run.snapshot)
        change = expected(linear(estimate.change.squared() <= self._variance, *lines), *estimate.known)
        uniform = partial(axiom, f"the mean of {oracle}_f_i", s, e, j)
        self._moments = estimate.moments(uniform, self._variance, change)

    def under(self, value: Written, base: Written, slope: Written, bend: Fraction, *lines: Sequent) -> Sequent:
        """Bound the mean of a value. By the lines it is at most base + <slope, d> + bend |d|^2, for the move d."""
        drift, move = self._step * self.gradient, self._step * (self.gradient + self._estimate.error)
        sure = linear(value <= base + slope.dot(move) + bend * move.squared(), self._update, *lines)
        most = base + slope.dot(drift) + bend * (drift.squared() + self._step**2 * self._variance)
        return self._estimate.in_the_mean(sure, most, *self._moments)

    def wandering(self) -> list[Sequent]:
        """Bound the next squared distance from the snapshot. Young's inequality has the weight 2 n."""
        offset = self._from - self._snapshot
        moved = self.under((self._to - self._snapshot).squared(), offset.squared(), 2 * offset, Fraction(1))
        young = offset - 2 * self._n * self._step * self.gradient
        return [moved, *(expected(square(vector)) for vector in (young, offset, self.gradient))]


def _distance(point: tuple[Written, ...], snapshot: tuple[Written, ...]) -> Written:
    return squares(*(a - b for a, b in zip(point, snapshot, strict=True)))


class Balance(NamedTuple):
    """A step gives E V' <= (1 - gain) E V - reserve + loss R, and R' <= (1 + growth) R + cost x reserve."""

    gain: Fraction
    reserve: Written
    loss: Fraction
    growth: Fraction
    cost: Fraction


def _epoch(run: Restarted, balance: Balance, wandering: list[Sequent], descent: list[Sequent]) -> Sequent:
    """Derive that an epoch lowers E V by the gain times the sum of E V over its iterates."""
    (gain, reserve, loss, growth, cost), n, V = balance, run.n, partial(run.mean_at, s, e)

    def R(step: Written) -> Written:
        return _distance(run.state(s, e, step), run.snapshot).mean()

    def held(step: Written) -> Written:
        return V(step) + 3 * loss * (written(n) - step) * R(step)

    falls = linear(V(j + 1) <= (1 - gain) * V(j) - reserve + loss * R(j), *descent, *wandering)
    grows = linear(R(j + 1) <= (1 + growth) * R(j) + cost * reserve, *wandering)
    signs = [linear(quantity >= 0, *wandering) for quantity in (R(j), reserve)]
    lines = [falls, product(assumed(j + 1 <= n), grows), *signs, *(product(assumed(j >= 0), sign) for sign in signs)]
    step, split = linear(held(j + 1) + gain * V(j) <= held(j), *lines), last_term(COUNT, j, V(COUNT))
    claim = provided(j <= n, held(j) + gain * summed(COUNT, j, V(COUNT)) <= V(0))
    return met(at(by_induction(j, claim, tuple, lambda before: [met(before, assumed(j + 1 <= n)), step, split]), n))


def _restart(run: Restarted, axiom: Instances, rate: Fraction, gain: Fraction, epoch: Sequent, sign: Sequent) -> Round:
    """Add up the epochs. The sign says that E V is nonnegative at step j."""
    V, signs = run.mean_at, generalised(e, generalised(j, sign))
    equations = [axiom(f"the next snapshot of {name}", s, e) for name in run.oracles]
    handed_on = within_each(lambda *state: run.potential(*state).mean(), equations)
    lines, total = [last_term(j, COUNT, V(s, e, j)), at(signs, e, COUNT)], summed(j, run.n, V(s, e, j))
    positive = at(by_induction(COUNT, summed(j, COUNT, V(s, e, j)) >= 0, tuple, lambda last: [last, *lines]), run.n)
    falls = linear(V(s, e + 1, 0) + gain * total <= V(s, e, 0), epoch, *handed_on)
    whole = at(telescoped(e, V(s, e, 0), gain * total, Fraction(0), falls), run.epochs)
    lines = [whole, axiom("the restart is uniform", s), at(signs, run.epochs, 0), at(signs, 0, 0)]
    return Round(linear(V(s + 1, 0, 0) <= rate * V(s, 0, 0), *lines), within=[falls, positive])


def svrg_round(run: SvrgRun, rate: Fraction) -> Round:
    axiom, (x,), (x_next,), n, L = Instances(run.axioms()), run.now, run.next, run.n, run.L
    eta = run.theorem.parameters["eta"]
    move, gain = Move(run, axiom, 0, -eta), run.mu * eta
    descent = [
        move.under(f(x_next), f(x), move.gradient, L / 2, axiom("f is smooth", x, x_next)),
        expected(axiom("f is PL", x)),
    ]
    reserve = (eta - L * eta**2) / 2 * move.gradient.squared().mean()
    # Past the step 1/L there is no reserve, and the core finds no proof whatever the cost.
    cost = 2 * eta * (2 * n + 1) / (1 - L * eta) if L * eta < 1 else Fraction(0)
    balance = Balance(gain, reserve, L**3 * eta**2 / 2, Fraction(1, 2 * n) + (L * eta) ** 2, cost)
    epoch = _epoch(run, balance, move.wandering(), descent)
    found = _restart(run, axiom, rate, gain, epoch, expected(axiom("f_star is least", x)))
    return found._replace(signs=[axiom("f_star is least", *run.after(s))])


def vr_agda_round(run: VrAgdaRun, rate: Fraction) -> Round:
    axiom, (x, y), (x_next, y_next), n, L = Instances(run.axioms()), run.now, run.next, run.n, run.L
    tau1, tau2 = run.theorem.parameters["tau1"], run.theorem.parameters["tau2"]
    down, up, gain = Move(run, axiom, 0, -tau1), Move(run, axiom, 1, tau2), run.mu * tau1 / 2

    def signs(x: Written, y: Written) -> list[Sequent]:
        return [axiom("g_star is least", x), axiom("g is greatest", x, y)]

    descent = [
        down.under(g(x_next), g(x), grad_g(x), run.L_g / 2, axiom("g is smooth", x, x_next)),
        down.under(-f(x_next, y), -f(x, y), -down.gradient, L / 2, axiom("f is smooth in x", x, y, x_next)),
        up.under(-f(x_next, y_next), -f(x_next, y), -up.gradient, L / 2, axiom("f is smooth in y", x_next, y, y_next)),
        *map(expected, [axiom("g is PL", x), axiom("-f is PL in y", x_next, y), axiom("grad_x_f tracks grad_g", x, y)]),
        *map(expected, signs(x, y)),
    ]
    reserve = (tau1 * down.gradient.squared() + tau2 * up.gradient.squared()).mean() / 40
    growth = Fraction(1, 2 * n) + 4 * (L * tau2) ** 2
    balance = Balance(gain, reserve, L**3 * tau2**2 / 5, growth, 40 * tau2 * (2 * n + 1))
    epoch = _epoch(run, balance, [*down.wandering(), *up.wandering()], descent)
    found = _restart(run, axiom, rate, gain, epoch, expected(linear(run.potential(x, y) >= 0, *signs(x, y))))
    return found._replace(signs=signs(*run.after(s)), start=signs(*run.after(0)))
