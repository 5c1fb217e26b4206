"""Bounds gradient descent under PL by the descent lemma, and then by |g|^2 >= 2 mu (f - f*).

The first gives E f' <= f - tau (1 - L tau/2)|g|^2 + (L tau^2/2) (s2 + growth (f - f*)).
"""

from dataclasses import dataclass
from fractions import Fraction

from ratecert.certificates.axioms.classes.base import NOISE
from ratecert.certificates.claims.contraction import Contraction, Requirement
from ratecert.certificates.format.rationals import Weights
from ratecert.verify.engines.lemmas.base import ConcreteLemma, Hypothesis, Number


def pl_weight(L: Number, tau: Number) -> Number:
    return tau * (1 - L * tau / 2)


def noise_weight(L: Number, tau: Number) -> Number:
    return L * tau**2 / 2


def gap(mu: Number, L: Number, tau: Number, growth: Number) -> Number:
    return 2 * mu * pl_weight(L, tau) - growth * noise_weight(L, tau)


def best_step(parameters: Weights) -> Fraction:
    return 1 / (parameters["L"] * (1 + parameters.get("sigma2_gap", 0) / (2 * parameters["mu"])))


@dataclass(frozen=True)
class GdLemma(ConcreteLemma):
    method: str
    class_name = "pl"

    def completed(self, given: Weights, share: Fraction = Fraction(1)) -> Weights:
        return {**given, "tau": given.get("tau", share * best_step(given))}

    def hypotheses(self, parameters: Weights) -> list[Hypothesis]:
        formula = "4 mu/(L (2 mu + sigma2_gap))" if parameters.get("sigma2_gap") else "2/L"
        return [Hypothesis("tau", formula, 2 * best_step(parameters))]

    def gap(self, parameters: Weights) -> Fraction:
        return Fraction(gap(parameters["mu"], parameters["L"], parameters["tau"], parameters.get("sigma2_gap", 0)))

    def noise(self, parameters: Weights) -> Fraction:
        return Fraction(noise_weight(parameters["L"], parameters["tau"]) * parameters.get("sigma2", 0))

    def lyapunov(self) -> Weights:
        return {"D[f]": Fraction(1)}

    def decrease(
        self, owed: Requirement, parameters: Weights, contraction: Contraction, plain: bool = False
    ) -> Weights:
        L, tau = parameters["L"], parameters["tau"]
        noisy = {f"variance({NOISE}1)": noise_weight(L, tau), f"unbiased({NOISE}1,g1)": tau - L * tau**2}
        return {
            "under-smooth[f](2,1)" if plain else "smooth[f](2,1)": Fraction(1),
            "pl[f](1)": pl_weight(L, tau),
            "descent[f](1)": contraction.rate - 1 + self.gap(parameters),
            **{name: weight for name, weight in noisy.items() if name in owed.facts},
        }

    def in_words(self) -> str:
        return (
            f"for {self.method} on pl, if 0 < tau < 2/L, then V = f - f* has the rate 1 - mu tau (2 - L tau), and each "
            "step adds L tau^2/2 times the variance"
        )
