"""Writes out what all proofs that the checker derives itself have in common."""

from fractions import Fraction

from ratecert.certificates.claims.following import Follows, long_numbers
from ratecert.certificates.format.notation import plain
from ratecert.certificates.format.rationals import UP, bits, rounded
from ratecert.render.proofs import tex
from ratecert.render.proofs.document import Block, Heading, Name, Span, item, say

SHORT_BITS = 64


def bounded_number(value: Fraction, side: str) -> str:
    if bits(value) <= SHORT_BITS:
        return tex.number(value)
    return rf"\mathrm{{at\,{'most' if side == UP else 'least'}}}\,{tex.number(rounded(value, 12, side))}"


@long_numbers()
def axiom_blocks(owed: Follows, *opening: Span) -> list[Block]:
    """List the axioms that the derivation used."""
    used = {axiom for line in owed.derivation() for axiom in line.assumptions}
    listed = (item(f"{name}: ", Name(plain(axiom))) for name, axiom in owed.axioms.items() if axiom in used)
    return [Heading("Axioms"), say(*opening), *listed]
