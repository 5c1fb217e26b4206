"""Derives the facts of one outer step, combines them with given weights, and sums the descent over K steps."""

from collections.abc import Callable
from fractions import Fraction

from ratecert.certificates.axioms.nested.constants import inner_factor, loop_of, power_stages
from ratecert.certificates.axioms.nested.facts import Proposal
from ratecert.certificates.axioms.nested.problem import g_y, grad_F, y_star
from ratecert.certificates.axioms.nested.run import Run, distance_at, k, potential, t, x_at, y_at
from ratecert.certificates.axioms.writing import Written, symbol, written
from ratecert.certificates.claims.derivations.leaves import derive, linear, product, semidefinite, square
from ratecert.certificates.claims.derivations.moves import at, averaged, expected, generalised, within
from ratecert.certificates.claims.derivations.nested.estimate import Estimate
from ratecert.certificates.claims.derivations.nested.smoothness import Smoothness
from ratecert.certificates.claims.derivations.norms import gradient_step, inner_product, triangle
from ratecert.certificates.claims.derivations.recurrences import iterated, telescoped
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.forms import Form
from ratecert.certificates.core.logic import Sequent
from ratecert.certificates.core.sorts import VECTOR


class Step:
    """A step derives the facts that `traced` names, for the vectors that those names stand for."""

    def __init__(self, run: Run) -> None:
        self._run, self._c, self.smoothness = run, run.constants, Smoothness(run)
        self._estimate, self._axiom = Estimate(self.smoothness), self.smoothness.axiom
        c, alpha, J = self._c, run.nesting["alpha"], run.J(run.x)
        self._step, self._settled, self._d = run.x_next - run.x, -alpha * run.h_mean, run.y - y_star(run.x)
        self._fresh, self._drift = self._step - self._settled, y_star(run.x_next) - y_star(run.x)
        # A vector that the constants make zero has no name, and is counted with another.
        self._vectors = {
            "lag": run.lag if c.b or c.m1 else run.lag + run.bias,
            "bias": run.bias,
            "noise": run.h - run.h_mean,
            "J step": J * self._settled,
            "J noise": J * self._fresh,
            "R": self._drift - J * (self._step if c.S0 or c.S1 or c.S2 else self._settled),
            # These have the longest coefficients, so their squares are completed last.
            "d": self._d,
            "grad F": grad_F(run.x),
        }

    def _inner_loop(self) -> Sequent:
        """Derive what one inner step does to E|y - y*(x)|^2, and from that what T steps do."""
        run, c, beta = self._run, self._c, self._run.nesting["beta"]
        before, p, loop = (run.x, y_at(k, t)), inner_factor(c, beta), loop_of(c, beta, int(run.nesting["T"]))
        u, noise = before[1] - y_star(run.x), c.sigma2 + c.w2 * run.G
        lines = [self._axiom(f"the {moment} of a sample of g_y", k, t) for moment in ("mean", "variance")]
        lines.append(gradient_step(u, g_y(*before), beta, (c.mu, c.l_g), self._axiom("the curvature of g", *before)))
        lines.append(within(lambda y: distance_at(run.x, y).mean(*before), self._axiom("the inner step", k, t)))
        after = distance_at(run.x, y_at(k, t + 1)).mean(*before)
        step = averaged(linear(after <= p * u.squared() + beta**2 * noise, *lines))
        signs = expected(square(u)), expected(square(grad_F(run.x)))
        stages = power_stages(p, int(run.nesting["T"]))
        whole = iterated(t, u.squared().mean(), (beta**2 * noise).mean(), stages, step, *signs)
        goal = run.D.mean() <= (loop.shrink * distance_at(run.x, y_at(k, 0)) + loop.W * noise).mean()
        return linear(goal, whole, signs[1])

    def _jacobian(self, vector: Written) -> Sequent:
        run = self._run
        lines = self.smoothness.steepness((run.x, y_star(run.x)), vector), square(vector)
        return linear((run.J(run.x) * vector).squared() <= self._c.L_y**2 * vector.squared(), *lines)

    def _lipschitz(self) -> Sequent:
        lines = at(self.smoothness.drift, self._run.x, self._run.x_next), square(self._step)
        return linear(self._drift.squared() <= self._c.L_y**2 * self._step.squared(), *lines)

    def _lag(self) -> Sequent:
        run, c, lag = self._run, self._c, self._estimate.bound("lag")
        if c.b or c.m1:
            return lag
        lines = lag, self._estimate.bound("bias"), square(self._d)
        return triangle((run.lag, c.L_f), (run.bias, Fraction(0)), run.D, *lines)

    def _taylor(self) -> tuple[Written, Sequent]:
        run = self._run
        return self._drift - run.J(run.x) * self._step, at(self.smoothness.remainder(), run.x, run.x_next)

    def _remainder(self) -> Sequent:
        """Bound -2 E<d, R>, by |R| <= L_yx |step|^2/2 and |d| <= eta D/2 + 1/(2 eta)."""
        run, c, eta, (R, taylor) = self._run, self._c, self._run.nesting["eta"], self._taylor()
        length, reach = c.L_yx / 2 * self._step.squared(), eta / 2 * run.D + 1 / (2 * eta)
        signs = product(square(self._step), square(self._d)), square(self._step)
        excess = square(length * (eta / 2 * run.D - 1 / (2 * eta)))
        crossed = inner_product((-self._d, run.D), (R, length.squared()), length * reach, *signs, taylor, excess)
        allowed = eta * c.Ch * run.nesting["alpha"] ** 2 / 2 * run.D + 1 / (2 * eta) * self._step.squared()
        lines = expected(crossed, *run.here), product(square(self._d), self._estimate.bound("second moment"))
        return linear((c.L_yx * allowed + 2 * self._d.dot(R)).mean(*run.here) >= 0, *lines)

    def fact(self, name: str) -> Sequent:
        """Derive a fact in expectation. One about the step is first taken given (x, y), where errors have mean 0."""
        run = self._run
        ways: dict[str, Callable[[], Sequent]] = {
            "I2-smooth-F": lambda: at(self.smoothness.descent(), run.x, run.x_next),
            "I2-jacobian": lambda: self._jacobian(self._settled),
            "I2-jacobian-noise": lambda: self._jacobian(self._fresh),
            "I2-drift": self._lipschitz,
            "I3-lag": self._lag,
            "I3-bias": lambda: self._estimate.bound("bias"),
            "I4-variance": lambda: self._estimate.bound("variance"),
            "I5-remainder": self._remainder,
        }
        of_the_start: dict[str, Callable[[], Sequent]] = {
            "I1-inner-loop": self._inner_loop,
            "distance>=0": lambda: expected(square(y_at(k, 0) - y_star(run.x))),
        }
        try:
            return expected(expected(ways[name](), *run.here)) if name in ways else of_the_start[name]()
        except Rejected as fault:
            raise Rejected(f"the class is not shown to give {name}: {fault}") from None

    def _squares(self, remainder: Form) -> Sequent:
        """Derive that what the weighted facts leave over is nonnegative in expectation."""
        names = [name for name in self._vectors if any(name in pair[1:] for pair in remainder.products)]
        free = {name: symbol(f"v{place}", VECTOR) for place, name in enumerate(names)}
        form = sum((x * free[a].dot(free[b]) for (_, a, b), x in remainder.products.items()), written(0))
        line = semidefinite(form, [*free.values()])
        for name in reversed(names):
            line = generalised(free[name], line)
        return expected(expected(at(line, *(self._vectors[name] for name in names)), *self._run.here))

    def descent(self, proposal: Proposal) -> Sequent:
        """Derive E V_(k+1) + E G <= E V_k + floor."""
        run, c, weights = self._run, self._c, proposal.multipliers

        def next_V(x: Written, y: Written, best: Written | None = None) -> Written:
            return potential(proposal.descent, x, y, best).mean(*run.here).mean()

        x, y = x_at(k + 1), y_at(k + 1, 0)
        lines = [
            derive("tower", next_V(x, y)),
            within(lambda x: next_V(x, y), self._axiom("the next x", k)),
            within(lambda y: next_V(run.x_next, y), self._axiom("the next y", k)),
            self._squares(proposal.remainder),
        ]
        if not c.L_yx:
            R, taylor = self._taylor()
            affine = linear(y_star(run.x_next).equals(y_star(run.x) + run.J(run.x) * self._step), taylor, square(R))
            lines.append(within(lambda best: next_V(run.x_next, run.y_next, best), affine))
        if not (c.S0 or c.S1 or c.S2):
            lines += [self.fact("I4-variance"), self.fact("I2-jacobian-noise")]
            lines += [expected(expected(square(self._vectors[name]), *run.here)) for name in ("noise", "J noise")]
        weighted = [(weight, self.fact(name)) for name, weight in weights.items() if weight]
        return linear(run.descent(proposal.descent), *lines, weighted=weighted)


def stationarity(run: Run, proposal: Proposal, bound: Fraction) -> list[Sequent]:
    """Derive the descent in every step, and the bound on the mean squared gradient."""
    step, descent, K = Step(run), proposal.descent, run.nesting["K"]
    axiom, one_step, V = step.smoothness.axiom, step.descent(proposal), potential(descent, run.x, y_at(k, 0)).mean()
    total = at(telescoped(k, V, run.G.mean(), descent.floor, one_step), K)
    signs = expected(axiom("F is bounded below", x_at(K))), expected(square(y_at(K, 0) - y_star(x_at(K))))
    start = axiom("the first gap"), axiom("the first distance")
    return [generalised(k, one_step), linear(run.stationarity(bound), total, *signs, *start)]
