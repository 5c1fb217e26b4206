"""Writes out a claim that rests on a listed theorem."""

from collections.abc import Iterable
from fractions import Fraction

from ratecert.certificates.axioms.cited.base import Condition
from ratecert.certificates.claims.theorem import Citation
from ratecert.certificates.format.rationals import DOWN, UP, bits, rounded
from ratecert.certificates.text.theorem import citation_wording
from ratecert.render.proofs import tex
from ratecert.render.proofs.document import Block, Heading, Math, Name, Words, item, quoted_words, say

SHORT_BITS = 64


def bounded_number(value: Fraction, side: str) -> str:
    if bits(value) <= SHORT_BITS:
        return tex.number(value)
    return rf"\mathrm{{at\,{'most' if side == UP else 'least'}}}\,{tex.number(rounded(value, 12, side))}"


def _conditions(conditions: Iterable[Condition]) -> list[Block]:
    return [
        item(
            Words(text),
            ": the left side is ",
            Math(bounded_number(left, UP)),
            " and the right ",
            Math(bounded_number(right, DOWN)),
            ".",
        )
        for text, left, right in conditions
    ]


def trusting(audit: str) -> Block:
    return say("The theorem itself is taken on trust. ", Name(f"ratecert audit {audit}"), " checks its scalar steps.")


def citation_blocks(citation: Citation) -> list[Block]:
    theorem = citation.theorem
    return [
        Heading("Statement"),
        *quoted_words(citation_wording(citation).text),
        Heading("Proof, by the theorem"),
        say("Its conditions hold, in exact arithmetic:"),
        *_conditions(theorem.conditions()),
        say(f"The rate that it gives is ${bounded_number(theorem.rate(), UP)}$, and the rate claimed is no smaller."),
        trusting(theorem.name),
    ]
