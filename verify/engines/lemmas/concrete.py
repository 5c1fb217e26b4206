"""Applies the AGDA lemmas at concrete steps."""

from dataclasses import dataclass
from fractions import Fraction

from ratecert.certificates.axioms.classes.base import NOISE
from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.certificates.axioms.classes.two_sided_pl import TwoSidedPL
from ratecert.certificates.axioms.noise import Noise, read_noise
from ratecert.certificates.claims.contraction import Contraction, Requirement
from ratecert.certificates.format.rationals import Weights
from ratecert.verify.engines.lemmas.agda import CLASS, METHOD, Lemma, Parameters, noise_by_player
from ratecert.verify.engines.lemmas.base import ConcreteLemma, Hypothesis, spare_signs


def _noise(parameters: Weights) -> Noise:
    return read_noise(TwoSidedPL(parameters), parameters)


@dataclass(frozen=True)
class AgdaLemma(ConcreteLemma):
    lemma: Lemma
    method: str = METHOD
    class_name = CLASS

    def _parameters(self, given: Weights, share: Fraction = Fraction(1)) -> Parameters:
        """Return the steps, chosen where they are left out, with the joint constants that the blocks imply."""
        blocks = Blocks.read(given)
        p = Parameters(blocks.mu, blocks.L, given.get("tau1"), given.get("tau2", share / blocks.L))
        if "tau1" in given:
            return p
        return p._replace(tau1=self.lemma.hypotheses(p)[-1].limit * (share if "tau2" in given else 1))

    def completed(self, given: Weights, share: Fraction = Fraction(1)) -> Weights:
        p = self._parameters(given, share)
        return {**given, "tau1": p.tau1, "tau2": p.tau2}

    def hypotheses(self, parameters: Weights) -> list[Hypothesis]:
        return self.lemma.hypotheses(self._parameters(parameters))

    def failures(self, parameters: Weights) -> list[str]:
        grows = any(variance.growth for variance in _noise(parameters).values())
        failed = super().failures(parameters)
        return [*failed, "it needs a bounded variance, and this one grows with the gaps"] if grows else failed

    def gap(self, parameters: Weights) -> Fraction:
        return Fraction(self.lemma.gap(self._parameters(parameters)))

    def noise(self, parameters: Weights) -> Fraction:
        weights = dict(zip("xy", noise_by_player(self._parameters(parameters), self.lemma.weight), strict=True))
        return sum((weights[space] * x.constant for space, x in _noise(parameters).items()), Fraction(0))

    def lyapunov(self) -> Weights:
        return {"a": Fraction(1), "b": self.lemma.weight}

    def in_words(self) -> str:
        return self.lemma.in_words()

    def decrease(
        self, owed: Requirement, parameters: Weights, contraction: Contraction, plain: bool = False
    ) -> Weights:
        p, weight = self._parameters(parameters), self.lemma.weight
        m, (on_x, on_y) = self.lemma.multipliers(p, weight), noise_by_player(p, weight)
        under, over = ("under-", "over-") if plain else ("", "")
        multipliers = {
            f"{under}curvature-g(x1,x0)": m.descent_g,
            f"{over}curvature-x[y0](x0,x1)": m.descent_x,
            f"{under}curvature-y[x1](y1,y0)": m.ascent_y,
            "pl-y(x1,y0)": m.pl_y,
            "pl-g(x0)": m.pl_g,
            "tracking(x0,y0)": m.tracking / Blocks.read(parameters).mu_y,
        }
        # The three descent steps leave these weights on each error's square, and on its products with the gradients.
        by_space = {
            "x": (on_x, {"grad_g(x0)": m.descent_g * p.tau1, "grad_x(x0,y0)": -m.descent_x * p.tau1 - 2 * on_x}),
            "y": (on_y, {"grad_y(x1,y0)": m.ascent_y * p.tau2 - 2 * on_y}),
        }
        for number, space in enumerate(_noise(parameters), 1):
            multipliers[f"variance({NOISE}{number})"], products = by_space[space]
            multipliers |= {f"unbiased({NOISE}{number},{gradient})": x for gradient, x in products.items()}
        return multipliers | spare_signs(owed.remainder(contraction, multipliers))
