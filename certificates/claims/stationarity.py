"""A bound on ALSET's mean squared gradient, and its check: by the theorem, or by weights on the facts."""

from dataclasses import dataclass
from fractions import Fraction

from ratecert.certificates.axioms.nested.constants import Constants, Loop, constants_of, loop_of
from ratecert.certificates.axioms.nested.facts import PAID_BY, Traced, traced
from ratecert.certificates.axioms.nested.setting import Nesting
from ratecert.certificates.axioms.nested.theorem import CONDITIONS, Descent, Theorem
from ratecert.certificates.claims.obligations import require_signs, require_squares, weighted_sum
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.forms import ONE
from ratecert.certificates.settings.setting import Weights


def _parts(nesting: Nesting) -> tuple[Constants, Loop, Fraction]:
    """With eta, which has no effect where the Jacobian of y* is constant."""
    c = constants_of(nesting)
    return c, loop_of(c, nesting["beta"], int(nesting["T"])), nesting["eta"] if c.L_yx else Fraction(1)


def theorem_of(nesting: Nesting) -> Theorem:
    c, loop, eta = _parts(nesting)
    return Theorem(c, loop, nesting["beta"], eta)


def traced_step(nesting: Nesting) -> Traced:
    c, loop, eta = _parts(nesting)
    return traced(c, loop, nesting["alpha"], eta)


@dataclass(frozen=True)
class Stationarity:
    """From a start within gap0 and dist0, the mean of E|grad F(x_k)|^2 over k < K is at most `bound`.

    Without a `lyapunov` function and its `multipliers`, it cites the theorem.
    """

    nesting: Nesting
    bound: Fraction
    lyapunov: Weights | None = None
    multipliers: Weights | None = None

    def descent(self) -> Descent:
        """Raises `Rejected` unless it is established."""
        if self.lyapunov is None:
            theorem, alpha = theorem_of(self.nesting), self.nesting["alpha"]
            if failures := theorem.failures(alpha):
                raise Rejected("; ".join(f"({name}) {CONDITIONS[name]} fails" for name in failures))
            return theorem.descent(alpha)
        step, weights, zero = traced_step(self.nesting), self.multipliers or {}, Fraction(0)
        require_signs("V", self.lyapunov, ())
        require_signs("the descent", weights, ())
        used = weighted_sum(weights, step.facts, "inequality")
        paid = (weights[f] * step.facts[f].values.get("1", zero) if f in weights else zero for f in PAID_BY.values())
        descent = Descent(self.lyapunov.get("gap", zero), self.lyapunov.get("distance", zero), *paid)
        goal = weighted_sum(self.lyapunov, step.falls, "term") + descent.floor * ONE - step.G
        require_squares("the descent", goal - used)
        return descent

    def terms(self) -> dict[str, Fraction]:
        return self.descent().terms(self.nesting["gap0"], self.nesting["dist0"], self.nesting["K"])


def verify_stationarity(claim: Stationarity) -> None:
    if sum(claim.terms().values()) > claim.bound:
        raise Rejected("the bound is below the sum of its terms")
