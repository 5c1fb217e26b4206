"""Traces one outer step on symbols, and writes as forms what I1 to I5 give there in expectation.

Weights are sought on these forms, and stored under their names. The core then derives each fact from the axioms.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from ratecert.certificates.axioms.nested.constants import Constants, Loop, constants_of, loop_of
from ratecert.certificates.axioms.nested.setting import Nesting
from ratecert.certificates.axioms.nested.theorem import Descent, Theorem
from ratecert.certificates.core.forms import ONE, ZERO, Form, Vector, weighted
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.methods.alset import outer_step

# The error of the estimate, and its image under the Jacobian J of y* at x_k, have mean 0 given (x_k, y_(k+1)).
FRESH = {"noise", "J noise"}
# These vectors are settled by then. The remainder R of y*'s expansion is not.
SETTLED = {"grad F", "lag", "bias", "d", "J step"}
# The constant of one fact pays for each part of the floor.
PAID_BY = {"bias": "I3-bias", "outer_noise": "I4-variance", "inner_noise": "I1-inner-loop"}


def _expected(form: Form) -> Form:
    kept = {key: x for key, x in form.products.items() if FRESH.isdisjoint(key[1:]) or SETTLED.isdisjoint(key[1:])}
    return Form(form.values, kept)


@dataclass(frozen=True)
class Traced:
    """A traced step has its `facts`, how far each term of V `falls`, and the squared gradient `G` before it."""

    falls: Mapping[str, Form]
    G: Form
    facts: Mapping[str, Form]


def traced(c: Constants, loop: Loop, alpha: Fraction, eta: Fraction) -> Traced:
    """Trace the step, with y counted from y*(x_k). A vector that the constants make zero is left out."""

    def vector(space: str, name: str, present: object = True) -> Vector:
        return Vector.basis(space, name) if present else Vector(space, {})

    noisy = c.S0 or c.S1 or c.S2
    x, gradient, lag, d = vector("x", "x"), vector("x", "grad F"), vector("x", "lag"), vector("y", "d")
    bias, noise = vector("x", "bias", c.b or c.m1), vector("x", "noise", noisy)
    x_next, y_next = outer_step(lambda *_: d, lambda *_: gradient + lag + bias + noise, x, None, alpha=alpha)
    step = x_next - x
    fresh = step.coefficients.get("noise", 0) * noise
    J_settled, J_fresh, R = vector("y", "J step"), vector("y", "J noise", noisy), vector("y", "R", c.L_yx)
    drift, G, D = J_settled + J_fresh + R, gradient.squared(), d.squared()
    gap, gap_next, distance = Form.value("gap"), Form.value("gap'"), Form.value("distance")
    facts = {
        "I1-inner-loop": loop.shrink * distance + loop.W * (c.sigma2 * ONE + c.w2 * G) - D,
        "I2-smooth-F": gap + gradient.dot(step) + c.L_F / 2 * step.squared() - gap_next,
        "I2-jacobian": c.L_y**2 * (step - fresh).squared() - J_settled.squared(),
        "I2-jacobian-noise": c.L_y**2 * fresh.squared() - J_fresh.squared(),
        "I3-lag": c.L_f**2 * D - lag.squared(),
        "I3-bias": c.b**2 * ONE + c.m1 / 2 * G - bias.squared(),
        "I4-variance": c.S0 * ONE + c.S1 * G + c.S2 * D - noise.squared(),
        "distance>=0": distance,
    }
    if c.L_yx:
        facts["I2-drift"] = c.L_y**2 * step.squared() - drift.squared()
        # |R| <= L_yx |step|^2/2 and |d| <= eta D/2 + 1/(2 eta), with I5 on the first of these two terms.
        facts["I5-remainder"] = c.L_yx * (eta * c.Ch * alpha**2 / 2 * D + step.squared() / (2 * eta)) + 2 * d.dot(R)
    falls = {"gap": gap - gap_next, "distance": distance - _expected((y_next - drift).squared())}
    return Traced(falls, G, {name: _expected(fact) for name, fact in facts.items() if fact != ZERO})


def _theorem_inputs(nesting: Nesting) -> tuple[Constants, Loop, Fraction]:
    """Return the constants, the inner loop and eta, which has no effect where the Jacobian of y* is constant."""
    c = constants_of(nesting)
    return c, loop_of(c, nesting["beta"], int(nesting["T"])), nesting["eta"] if c.L_yx else Fraction(1)


def theorem_of(nesting: Nesting) -> Theorem:
    c, loop, eta = _theorem_inputs(nesting)
    return Theorem(c, loop, nesting["beta"], eta)


def traced_step(nesting: Nesting) -> Traced:
    c, loop, eta = _theorem_inputs(nesting)
    return traced(c, loop, nesting["alpha"], eta)


@dataclass(frozen=True)
class Proposal:
    """A proposal is a V for a traced step, and the `multipliers` of the facts that are to show its descent."""

    step: Traced
    lyapunov: Weights
    multipliers: Weights

    @property
    def descent(self) -> Descent:
        facts, weights, zero = self.step.facts, self.multipliers, Fraction(0)
        paid = (weights.get(f, zero) * facts[f].values.get("1", zero) if f in facts else zero for f in PAID_BY.values())
        return Descent(self.lyapunov.get("gap", zero), self.lyapunov.get("distance", zero), *paid)

    @property
    def fall(self) -> Form:
        return weighted((weight, self.step.falls[term]) for term, weight in self.lyapunov.items())

    @property
    def goal(self) -> Form:
        """Return V - V' + floor - G."""
        return self.fall + self.descent.floor * ONE - self.step.G

    @property
    def remainder(self) -> Form:
        return self.goal - weighted((weight, self.step.facts[name]) for name, weight in self.multipliers.items())


def by_theorem(nesting: Nesting) -> Proposal:
    step, (lyapunov, multipliers) = traced_step(nesting), theorem_of(nesting).weights(nesting["alpha"])
    return Proposal(step, lyapunov, {name: weight for name, weight in multipliers.items() if name in step.facts})
