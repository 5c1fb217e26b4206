"""Claims that rest on a listed theorem, and those about ALSET."""

from collections.abc import Iterable
from fractions import Fraction

from ratecert.certificates.axioms.cited import Citation
from ratecert.certificates.axioms.cited.base import Condition
from ratecert.certificates.claims.obligations import weighted_sum
from ratecert.certificates.claims.stationarity import Stationarity, theorem_of, traced_step
from ratecert.certificates.core.forms import ONE
from ratecert.certificates.core.rationals import DOWN, UP, bits, rounded
from ratecert.certificates.settings.setting import Weights
from ratecert.certificates.text.nested import divergence_text, stationarity_text
from ratecert.certificates.text.settings import citation_text
from ratecert.certificates.witnesses.nested_quadratic import Divergence, mean_step
from ratecert.render.proofs import tex
from ratecert.render.proofs.document import Block, Display, Heading, Math, Name, Words, defined, item, quoted_words, say
from ratecert.render.proofs.identities import IN_MEAN, Argument
from ratecert.render.proofs.notation import Notation

SHORT_BITS = 64
# What each condition holds against 1.
ALSET_SIDES = {"C1": r"\beta (\mu + l)/2", "C2": r"4 Q \alpha", "C3": "A p^T", "C4": r"1 - \theta"}
ALSET_SYMBOLS = {
    "gap": ("A_0", r"$F(x_k) - F_{\mathrm{low}}$"),
    "gap'": ("A_1", r"$F(x_{k+1}) - F_{\mathrm{low}}$"),
    "distance": ("D_0", r"$\|y_k - y_\star(x_k)\|^2$"),
    "grad F": ("g", r"$\nabla F(x_k)$"),
    "d": ("d", r"$y_{k+1} - y_\star(x_k)$"),
    "lag": ("l", r"the part of the mean of $h$ that is due to $d$"),
    "bias": ("b", r"the bias of $h$, so that its mean is $g + l + b$"),
    "noise": (r"\xi", "$h$ less its mean"),
    "J step": ("j_1", r"the Jacobian of $y_\star$ at $x_k$, applied to the mean of $x_{k+1} - x_k$"),
    "J noise": ("j_2", r"that Jacobian, applied to the rest of $x_{k+1} - x_k$"),
    "R": ("r", r"$y_\star(x_{k+1}) - y_\star(x_k) - j_1 - j_2$"),
}


def _about(value: Fraction, side: str) -> str:
    if bits(value) <= SHORT_BITS:
        return tex.number(value)
    return rf"\mathrm{{at\,{'most' if side == UP else 'least'}}}\,{tex.number(rounded(value, 12, side))}"


def _conditions(conditions: Iterable[Condition]) -> list[Block]:
    return [
        item(
            Words(text),
            ": the left side is ",
            Math(_about(left, UP)),
            " and the right ",
            Math(_about(right, DOWN)),
            ".",
        )
        for text, left, right in conditions
    ]


def _trusting(audit: str) -> Block:
    return say("The theorem itself is taken on trust. ", Name(f"ratecert audit {audit}"), " checks its scalar steps.")


def citation_blocks(citation: Citation) -> list[Block]:
    theorem = citation.theorem
    return [
        Heading("Statement"),
        *quoted_words(citation_text(citation)),
        Heading("Proof, by the theorem"),
        say("Its conditions hold, in exact arithmetic:"),
        *_conditions(theorem.conditions()),
        say(f"The rate that it gives is ${_about(theorem.rate(), UP)}$, and the rate claimed is no smaller."),
        _trusting(theorem.name),
    ]


def _descent(claim: Stationarity, lyapunov: Weights) -> list[Block]:
    step, argument, floor = traced_step(claim.nesting), Argument(), claim.descent().floor
    notation = Notation(
        {s: name for s, (name, _) in ALSET_SYMBOLS.items()}, {s: m for s, (_, m) in ALSET_SYMBOLS.items()}
    )
    weights, fall = claim.multipliers or {}, weighted_sum(lyapunov, step.falls, "term")
    facts = {name: step.facts[name] for name, weight in weights.items() if weight}
    V = tex.total((lyapunov.get(term, 0), ALSET_SYMBOLS[term][0]) for term in ("gap", "distance"))
    argument.blocks.append(Heading("One step"))
    argument.introduce(notation, [fall, step.G, *step.falls.values(), *facts.values()])
    fresh = r"The errors $\xi$ and $j_2$ have mean 0, so their products with $g$, $l$, $b$, $d$ and $j_1$ are left out."
    argument.blocks += [say(f"{IN_MEAN} {fresh}"), say(f"With $V = {V}$, the step lowers $V$ by")]
    argument.blocks += defined([("W", notation.expanded(fall))])
    sides = tex.square("g"), tex.total([(1, "W"), (floor, "")])
    argument.show("descent", notation, sides, fall + floor * ONE - step.G, (facts, ()), weights)
    return argument.blocks


def stationarity_blocks(claim: Stationarity) -> list[Block]:
    blocks = [Heading("Statement"), *quoted_words(stationarity_text(claim))]
    if claim.lyapunov is None:
        conditions = theorem_of(claim.nesting).conditions(claim.nesting["alpha"])
        blocks += [Heading("One step, by the theorem"), say("Its conditions hold, in exact arithmetic:")]
        for name, (text, value, _) in conditions.items():
            blocks.append(item(f"({name}) ", Words(text), f", since ${ALSET_SIDES[name]}$ is ${_about(value, UP)}$."))
        blocks.append(_trusting("alset-corrected"))
    else:
        blocks += _descent(claim, claim.lyapunov)
    return [
        *blocks,
        Heading("Conclusion"),
        say(r"Sum the $K$ steps, and use $V_K \ge 0$. The mean of $\mathbb{E}\,G$ is at most $V_0/K$ plus the floor:"),
        *(item(f"{name.replace('_', ' ')}: ", Math(_about(x, UP))) for name, x in claim.terms().items()),
        say(f"Their sum is at most ${tex.number(claim.bound)}$."),
    ]


def divergence_blocks(claim: Divergence) -> list[Block]:
    rows = zip(("x'", "y'"), mean_step(claim.nesting, claim.member), strict=True)
    return [
        Heading("Counterexample"),
        *quoted_words(divergence_text(claim)),
        Heading("Proof"),
        say("This problem is in the class. On it, one outer step takes the means of $x$ and $y$ to"),
        Display([(name, f"= {tex.total(zip(row, 'xy', strict=True))}") for name, row in rows]),
        say(
            "By the Schur-Cohn test, the least recurrence of the mean of $x$ has a root of modulus at least 1. "
            rf"So that mean does not tend to 0, and nor does $\mathbb{{E}}\,G$, since $\nabla F(x) = "
            f"{tex.total([(claim.member.curvature, 'x')])}$."
        ),
    ]
