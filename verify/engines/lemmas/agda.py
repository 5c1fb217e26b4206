"""States the AGDA lemmas under two-sided PL, in plain arithmetic that serves fractions and SymPy symbols alike.

With h = grad g(x) and u = grad_x f(x, y), every proof adds up the same six facts; `Multipliers` names them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from ratecert.certificates.format.rationals import exact_text
from ratecert.verify.engines.lemmas.base import Hypothesis, Number

METHOD, CLASS = "agda", "two-sided-pl"


class Parameters(NamedTuple):
    mu: Number
    L: Number
    tau1: Number
    tau2: Number

    @property
    def q(self) -> Number:
        return 1 - self.mu * self.tau2

    @property
    def L_g(self) -> Number:
        return self.L + self.L**2 / self.mu


class Multipliers(NamedTuple):
    descent_g: Number  # g(x') - g(x) <= -tau1 <h, u> + (L_g tau1^2/2)|u|^2
    descent_x: Number  # f(x, y) - f(x', y) <= (tau1 + L tau1^2/2)|u|^2
    ascent_y: Number  # f(x', y) - f(x', y') <= -(tau2 - L tau2^2/2)|grad_y f(x', y)|^2
    pl_y: Number  # 2 mu (g(x') - f(x', y)) <= |grad_y f(x', y)|^2
    pl_g: Number  # 2 mu a <= |h|^2
    tracking: Number  # |u - h|^2 <= (2 L^2/mu) b


def k1(p: Parameters, weight: Number) -> Number:
    """Return the factor on a in the key inequality, E[a' + weight b'] <= k1 a + k2 weight b + noise s2."""
    return 1 - p.mu * p.tau1 * (1 - weight * p.q * (3 + 2 * p.tau1 * p.L))


def k2(p: Parameters, weight: Number) -> Number:
    return p.q + p.L**2 * p.tau1 / p.mu * (1 / weight + p.q * (5 + 2 * p.tau1 * p.L))


def noise_by_player(p: Parameters, weight: Number) -> tuple[Number, Number]:
    return (p.L_g + weight * p.q * (p.L + p.L_g)) * p.tau1**2 / 2, weight * p.L * p.tau2**2 / 2


def noise(p: Parameters, weight: Number) -> Number:
    return sum(noise_by_player(p, weight))


def _with_descent(p: Parameters, weight: Number, pl_g: Number, tracking: Number) -> Multipliers:
    return Multipliers(1 + weight * p.q, weight * p.q, weight, weight * p.tau2 / 2, pl_g, tracking)


def by_young(p: Parameters, weight: Number) -> Multipliers:
    """Return the multipliers of the key inequality, which bounds |u|^2 by 2|h|^2 + 2|u - h|^2."""
    pl_g = (1 - weight * p.q * (3 + 2 * p.tau1 * p.L)) * p.tau1 / 2
    return _with_descent(p, weight, pl_g, (1 + weight * p.q * (5 + 2 * p.tau1 * p.L)) * p.tau1 / 2)


def without_young(p: Parameters, weight: Number) -> Multipliers:
    return _with_descent(p, weight, p.tau1 / 2, weight * p.mu**2 * (p.tau2 - p.tau1) / (2 * p.L**2))


@dataclass(frozen=True)
class Lemma:
    """If tau2 <= 1/L and tau1 <= mu^2 tau2/(C L^2), then V = a + weight b falls by 1 - share mu tau1 each step."""

    C: Fraction
    weight: Fraction
    share: Fraction
    multipliers: Callable[[Parameters, Number], Multipliers]

    def hypotheses(self, p: Parameters) -> list[Hypothesis]:
        coupling = p.mu**2 * p.tau2 / (self.C * p.L**2)
        return [
            Hypothesis("tau2", "1/L", 1 / p.L),
            Hypothesis("tau1", f"mu^2 tau2/({exact_text(self.C)} L^2)", coupling),
        ]

    def gap(self, p: Parameters) -> Number:
        return self.share * p.mu * p.tau1

    def in_words(self) -> str:
        hypotheses = self.hypotheses(Parameters(*[Fraction(1)] * 4))
        weight, share = (f"/{1 / value}".removesuffix("/1") for value in (self.weight, self.share))
        conditions = " and ".join(f"0 < {step} <= {formula}" for step, formula, _ in hypotheses)
        return f"for {METHOD} on {CLASS}, if {conditions}, then V = a + b{weight} has the rate 1 - mu tau1{share}"


LEMMAS = {
    "agda-34": Lemma(Fraction(34), Fraction(1, 10), Fraction(1, 2), by_young),
    "agda-sharp": Lemma(Fraction(31, 2), Fraction(1, 10), Fraction(1, 2), by_young),
    "agda-3": Lemma(Fraction(3), Fraction(1), Fraction(1), without_young),
}
