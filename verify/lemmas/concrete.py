"""A lemma at concrete steps. It only proposes V, a rate and multipliers, in the checker's own inequalities."""

from fractions import Fraction

from ratecert.certificates.claims import Contraction, Proof, Setting, Weights
from ratecert.certificates.classes.blocks import Blocks
from ratecert.certificates.obligations import obligations
from ratecert.certificates.rationals import UP, decimal_text, exact_text
from ratecert.verify.lemmas.agda import Lemma, Parameters


def lemma_parameters(lemma: Lemma, given: Weights) -> Parameters:
    """The joint constants that the blocks imply, and for a step left out the largest that the lemma allows."""
    blocks = Blocks.read(given)
    p = Parameters(blocks.mu, blocks.L, given.get("tau1"), given.get("tau2", 1 / blocks.L))
    return p if "tau1" in given else p._replace(tau1=lemma.hypotheses(p)[-1].limit)


def failed_hypotheses(lemma: Lemma, p: Parameters) -> list[str]:
    return [
        f"{step} <= {formula} fails: {step} = {exact_text(value)} exceeds {exact_text(limit)} "
        f"by {decimal_text(100 * (value / limit - 1), UP, 3)}%"
        for step, formula, limit in lemma.hypotheses(p)
        if (value := getattr(p, step)) > limit
    ]


def propose(lemma: Lemma, setting: Setting, rate: Fraction) -> Proof:
    """`rate` is the lemma's or above it."""
    m = lemma.multipliers(lemma_parameters(lemma, setting.parameters), lemma.weight)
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
