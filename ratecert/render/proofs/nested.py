"""Writes out the proof of a bound on ALSET, or of its divergence."""

from ratecert.certificates.axioms.nested.facts import Proposal
from ratecert.certificates.claims.divergence import Divergence
from ratecert.certificates.claims.stationarity import Stationarity
from ratecert.certificates.format.rationals import UP
from ratecert.certificates.text.nested import divergence_wording, stationarity_wording
from ratecert.certificates.witnesses.nested_quadratic import mean_step
from ratecert.render.proofs import tex
from ratecert.render.proofs.derived import axiom_blocks, bounded_number
from ratecert.render.proofs.document import Block, Display, Heading, Math, Name, defined, item, quoted_words, say
from ratecert.render.proofs.identities import IN_MEAN, Argument
from ratecert.render.proofs.nested_facts import fact_blocks
from ratecert.render.proofs.notation import Notation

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


def _descent(proposal: Proposal) -> list[Block]:
    step, lyapunov, argument, floor = proposal.step, proposal.lyapunov, Argument(), proposal.descent.floor
    notation = Notation(
        {s: name for s, (name, _) in ALSET_SYMBOLS.items()}, {s: m for s, (_, m) in ALSET_SYMBOLS.items()}
    )
    weights, fall = proposal.multipliers, proposal.fall
    facts = {name: step.facts[name] for name, weight in weights.items() if weight}
    V = tex.total((lyapunov.get(term, 0), ALSET_SYMBOLS[term][0]) for term in ("gap", "distance"))
    argument.blocks.append(Heading("One step"))
    argument.introduce(notation, [fall, step.G, *step.falls.values(), *facts.values()])
    fresh = r"The errors $\xi$ and $j_2$ have mean 0, so their products with $g$, $l$, $b$, $d$ and $j_1$ are left out."
    argument.blocks += [say(f"{IN_MEAN} {fresh}"), say(f"With $V = {V}$, the step lowers $V$ by")]
    argument.blocks += defined([("W", notation.expanded(fall))])
    sides = tex.square("g"), tex.total([(1, "W"), (floor, "")])
    argument.show("descent", notation, sides, proposal.goal, (facts, ()), weights)
    return argument.blocks


def stationarity_blocks(claim: Stationarity) -> list[Block]:
    return [
        Heading("Statement"),
        *quoted_words(stationarity_wording(claim)),
        *axiom_blocks(
            claim.from_the_axioms(),
            "The checker derives the bound from these, with the laws of matrices. The iterates of the inner loop in "
            "step $k$ have a second index, and a name with ",
            Name("hat"),
            " is a sample.",
        ),
        *fact_blocks(claim.nesting),
        *_descent(claim.proposal),
        Heading("Conclusion"),
        say(
            r"By induction the $K$ steps add up. As $V_K \ge 0$, the mean of $\mathbb{E}\,G$ is at most $V_0/K$ "
            "plus the floor:"
        ),
        *(item(f"{name.replace('_', ' ')}: ", Math(bounded_number(x, UP))) for name, x in claim.terms().items()),
        say(f"Their sum is at most ${tex.number(claim.bound)}$."),
    ]


def divergence_blocks(claim: Divergence) -> list[Block]:
    rows = zip(("x'", "y'"), mean_step(claim.nesting, claim.member), strict=True)
    return [
        Heading("Counterexample"),
        *quoted_words(divergence_wording(claim)),
        Heading("Proof"),
        say("This problem is in the class. On it, one outer step takes the means of $x$ and $y$ to"),
        Display([(name, f"= {tex.total(zip(row, 'xy', strict=True))}") for name, row in rows]),
        say(
            "By the Schur-Cohn test, the least recurrence of the mean of $x$ has a root of modulus at least 1. "
            rf"So that mean does not tend to 0, and nor does $\mathbb{{E}}\,G$, since $\nabla F(x) = "
            f"{tex.total([(claim.member.curvature, 'x')])}$."
        ),
    ]
