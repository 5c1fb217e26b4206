"""Gradient descent under PL: the descent lemma, f' <= f - tau (1 - L tau/2)|g|^2, and then |g|^2 >= 2 mu (f - f*)."""

from fractions import Fraction

from ratecert.certificates.claims import Contraction, Proof
from ratecert.certificates.settings import Setting, Weights
from ratecert.verify.lemmas.base import ConcreteLemma, Hypothesis, Number


def pl_weight(L: Number, tau: Number) -> Number:
    return tau * (1 - L * tau / 2)


def gap(mu: Number, L: Number, tau: Number) -> Number:
    return mu * tau * (2 - L * tau)


class GdLemma(ConcreteLemma):
    method, class_name = "gd", "pl"

    def completed(self, given: Weights) -> Weights:
        return {**given, "tau": given.get("tau", 1 / given["L"])}

    def hypotheses(self, parameters: Weights) -> list[Hypothesis]:
        return [Hypothesis("tau", "2/L", 2 / parameters["L"])]

    def gap(self, parameters: Weights) -> Fraction:
        return Fraction(gap(**parameters))

    def propose(self, setting: Setting, rate: Fraction) -> Proof:
        given = setting.parameters
        decrease = {
            "smooth[f](2,1)": Fraction(1),
            "pl[f](1)": pl_weight(given["L"], given["tau"]),
            "descent[f](1)": rate - 1 + self.gap(given),
        }
        return Contraction({"D[f]": Fraction(1)}, rate), {"decrease": decrease, "domination": {}}

    def in_words(self) -> str:
        return "for gd on pl, if 0 < tau < 2/L, then V = f - f* has the rate 1 - mu tau (2 - L tau)"
