"""The AGDA lemmas at concrete steps."""

from dataclasses import dataclass
from fractions import Fraction

from ratecert.certificates.claims import Contraction, Proof
from ratecert.certificates.classes.blocks import Blocks
from ratecert.certificates.obligations import obligations
from ratecert.certificates.settings import Setting, Weights
from ratecert.verify.lemmas.agda import CLASS, METHOD, Lemma, Parameters
from ratecert.verify.lemmas.base import ConcreteLemma, Hypothesis


@dataclass(frozen=True)
class AgdaLemma(ConcreteLemma):
    lemma: Lemma
    method, class_name = METHOD, CLASS

    def _parameters(self, given: Weights) -> Parameters:
        """With the joint constants that the blocks imply."""
        blocks = Blocks.read(given)
        p = Parameters(blocks.mu, blocks.L, given.get("tau1"), given.get("tau2", 1 / blocks.L))
        return p if "tau1" in given else p._replace(tau1=self.lemma.hypotheses(p)[-1].limit)

    def completed(self, given: Weights) -> Weights:
        p = self._parameters(given)
        return {**given, "tau1": p.tau1, "tau2": p.tau2}

    def hypotheses(self, parameters: Weights) -> list[Hypothesis]:
        return self.lemma.hypotheses(self._parameters(parameters))

    def gap(self, parameters: Weights) -> Fraction:
        return Fraction(self.lemma.gap(self._parameters(parameters)))

    def in_words(self) -> str:
        return self.lemma.in_words()

    def propose(self, setting: Setting, rate: Fraction) -> Proof:
        lemma = self.lemma
        m = lemma.multipliers(self._parameters(setting.parameters), lemma.weight)
        contraction = Contraction({"a": Fraction(1), "b": lemma.weight}, rate)
        multipliers: dict[str, dict[str, Fraction]] = {
            "decrease": {
                "curvature-g(x1,x0)": m.descent_g,
                "curvature-x[y0](x0,x1)": m.descent_x,
                "curvature-y[x1](y1,y0)": m.ascent_y,
                "pl-y(x1,y0)": m.pl_y,
                "pl-g(x0)": m.pl_g,
                "tracking(x0,y0)": m.tracking / Blocks.read(setting.parameters).mu_y,
            },
            "domination": {},
        }
        # What the lemma gives away is left over as multiples of a and b, which their signs absorb.
        for name, obligation in obligations(setting).items():
            for value, spare in obligation.remainder(contraction, multipliers[name]).values.items():
                multipliers[name][value.replace("(", ">=0(")] = spare
        return contraction, multipliers
