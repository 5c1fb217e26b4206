"""Derives what an epoch of Katyusha does: a step, Jensen's inequality for the average, and their weighted sum."""

from fractions import Fraction
from functools import partial

from ratecert.certificates.axioms.finite_sums.katyusha_run import (
    HALF,
    INDEX_DRAWN,
    KatyushaRun,
    W,
    W_inverse,
    average,
    gap,
    state,
    weight,
    x_star,
)
from ratecert.certificates.axioms.finite_sums.run import f, full, j, s
from ratecert.certificates.axioms.writing import Quantity, Written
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
    met,
    within,
    within_each,
)
from ratecert.certificates.claims.derivations.recurrences import powered
from ratecert.certificates.core.logic import Sequent


def _times(equation: Sequent, factor: Written) -> Sequent:
    return within(lambda side: side * factor, equation)


class _Epoch:
    def __init__(self, run: KatyushaRun) -> None:
        self._run, self._axiom = run, (axiom := Instances(run.axioms()))
        # This much of the gap at each new y is not carried to the next step, and is left for the average.
        self._share = 2 - (1 - 2 * run.tau) * run.theta
        first, later = [axiom("the first weight"), axiom("the empty sum")], axiom("the next weight", j)
        self._large = by_induction(j, weight(j) >= 1, lambda: first, lambda before: [before, later])
        lines = [axiom("the next sum", j), at(self._large, j)]
        self._counted = by_induction(j, W(j) >= j, lambda: first, lambda before: [before, *lines])
        self._weight_sign = linear(weight(j) >= 0, at(self._large, j))
        self._inverse, W_sign = axiom("the inverse of the sum"), linear(W(run.m) >= 0, at(self._counted, run.m))
        lines = [product(square(W_inverse), W_sign), _times(self._inverse, W_inverse)]
        self._inverse_sign = linear(W_inverse >= 0, *lines)

    def _growth(self, name: str, *when: Quantity) -> list[Sequent]:
        """Derive that the gap at w or at y is at least mu/2 times the squared distance from x*, and so nonnegative."""
        point = state(when[0], when[-1])["wy".index(name)]
        lines = self._axiom(f"x_star is optimal beside {name}", *when), self._axiom("f is convex", x_star, point)
        growth = linear(gap(point) >= self._run.mu / 2 * (point - x_star).squared(), *lines)
        return [growth, linear(gap(point) >= 0, growth, square(point - x_star))]

    def _carried_sign(self, step: Quantity) -> Sequent:
        _, y, z = state(s, step)
        sign = linear(self._run.carried(y, z) >= 0, self._growth("y", s, step)[1], square(z - x_star))
        return product(self._inverse_sign, sign)

    def _step(self) -> Sequent:
        """Derive E[share D(y') + theta carried'] <= E[D(w) + carried], where D is the gap."""
        run, axiom, L = self._run, self._axiom, self._run.L
        (w, y, z), (_, y_next, z_next) = run.now, run.next
        x = run.tau * z + w / 2 + (HALF - run.tau) * y
        estimate = Estimate("grad", (x,), (w,), INDEX_DRAWN, run.now)
        error, variance = estimate.error, 2 * L * (f(w) - f(x) - estimate.exact.dot(w - x))
        values = (axiom("the mean of f_i", s, j, point) for point in (x, w))
        uniform = partial(axiom, "the mean of grad_f_i", s, j)
        cocoercive = expected(axiom("f_i is smooth and convex", x, w, INDEX_DRAWN), *run.now)
        lines = [
            axiom("f is smooth", x, y_next),
            *(axiom("f is convex", x, point) for point in (x_star, y)),
            *(met(axiom(f"the step in {name} is a prox", s, j)) for name in "yz"),
            met(axiom("psi is convex at the mixture", s, j)),
            *map(square, [run.mixture - y_next, error + 2 * L * (y_next - x)]),
        ]
        after, before = self._share * gap(y_next) + run.theta * run.carried(y_next, z_next), gap(w) + run.carried(y, z)
        noise = 2 * run.tau * error.dot(x_star - z) + (error.squared() - variance) / (2 * L)
        moments = estimate.moments(uniform, variance, cocoercive, *values)
        return estimate.in_the_mean(linear(after <= before + noise, *lines), before, *moments)

    def _jensen(self) -> Sequent:
        """Derive that the gap at the next average is at most the mean of those at the last one and at the new y."""
        axiom, centre, y = self._axiom, average(j + 1), self._run.next[1]
        signs = linear(W(j) >= 0, at(self._counted, j), assumed(j >= 0)), self._weight_sign
        balance = axiom("the next average", s, j)
        lines = [
            met(axiom("psi is convex at the average", s, j), *signs, balance),
            product(signs[0], axiom("f is convex", centre, average(j))),
            product(signs[1], axiom("f is convex", centre, y)),
            within(full("grad", centre).dot, balance),
        ]
        return expected(linear((W(j) + weight(j)) * gap(centre) <= W(j) * gap(average(j)) + weight(j) * gap(y), *lines))

    def contraction(self, rate: Fraction) -> Sequent:
        run, axiom, m = self._run, self._axiom, self._run.m

        def excess(step: Quantity) -> Written:
            return (self._share * gap(average(step)) - gap(run.now[0])).mean()

        def carried(step: Quantity) -> Written:
            return run.carried(*state(s, step)[1:]).mean()

        first = [_times(axiom("the empty sum"), excess(0)), _times(axiom("the first weight"), carried(0))]
        later = [_times(axiom("the next sum", j), excess(j + 1)), _times(axiom("the next weight", j), carried(j + 1))]
        later += [product(self._weight_sign, self._step()), self._jensen()]
        claim = W(j) * excess(j) + weight(j) * carried(j) <= carried(0)
        whole = at(by_induction(j, claim, lambda: first, lambda before: [before, *later]), m)
        signs = generalised(j, self._weight_sign)
        power = powered(j, weight, 1 / run.theta, m, axiom("the next weight", j), signs, backwards=True)
        outgrown = linear(rate * weight(m) >= 1, power, axiom("the first weight"), at(signs, m))
        equations = [axiom(f"the next epoch's {name}", s) for name in "wyz"]
        lines = [
            product(self._inverse_sign, whole),
            _times(self._inverse, excess(m)),
            product(outgrown, expected(self._carried_sign(m))),
            expected(self._growth("w", s + 1)[1]),
            within(lambda w: gap(w).mean(), equations[0]),
            *within_each(lambda *state: run.potential(*state).mean(), equations),
        ]
        return linear(run.mean_potential(s + 1) <= rate * run.mean_potential(s), *lines)

    def signs(self) -> list[Sequent]:
        return [self._growth("w", s)[1], self._carried_sign(0)]

    def start(self) -> list[Sequent]:
        """At rest, strong convexity bounds what is carried by (1 + 2 m) times the gap, and W is at least m."""
        run, (growth, sign) = self._run, self._growth("w", 0)
        w, scaled = run.after(0)[0], product(self._inverse_sign, sign)
        return [
            *within_each(partial(run.potential, w), [*map(assumed, run.at_rest())]),
            product(self._inverse_sign, growth),
            product(scaled, at(self._counted, run.m)),
            _times(self._inverse, gap(w)),
            scaled,
            sign,
        ]


def katyusha_round(run: KatyushaRun, rate: Fraction) -> Round:
    epoch = _Epoch(run)
    return Round(epoch.contraction(rate), signs=epoch.signs(), start=epoch.start())
