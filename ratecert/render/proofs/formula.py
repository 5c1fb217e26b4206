"""Writes out a formula certificate as numbered lines, and a counterexample as its point."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import groupby
from typing import Any

from ratecert.certificates.claims.base import Claim
from ratecert.certificates.claims.formula import Derivation
from ratecert.certificates.claims.formula_counterexample import Refutation
from ratecert.certificates.core.derivations import check
from ratecert.certificates.core.polynomials import Monomial, Polynomial
from ratecert.certificates.core.rules import Line
from ratecert.certificates.core.statements import Statement
from ratecert.certificates.core.terms import Term, WrittenStatement
from ratecert.certificates.format.notation import plain
from ratecert.certificates.text.formula import counterexample_document, counterexample_text, statement_text
from ratecert.render.proofs import tex
from ratecert.render.proofs.document import Block, Display, Heading, Math, Name, Omission, item, say

Spell = Callable[[Term], str]
# These limits are for a whole file, however many links it has.
MAX_LINES, MAX_TERMS = 1500, 120
SIGNS = {">": ">", ">=": r"\ge", "=": "="}
REASONS = {
    "assume": "Take the case that",
    "square": "As a square,",
    "cauchy": "By the Cauchy-Schwarz inequality,",
    "add": "The sum of {} is",
    "multiply": "The product of {} is",
    "scale": "A multiple of {} is",
    "divide": "The quotient of {} is",
    "both": "By {},",
    "absurd": "Since {} is false, this case cannot arise, and in it",
    "root": "By {}, on taking roots,",
    "expect": "The expectation of {} is",
    "split": "The cases of {} cover both signs, so",
    "choose": "An extreme equals one of its arguments, so by {},",
}


class _Printer:
    def __init__(self, theory: Statement, spell: Spell) -> None:
        self._theory, self._spell = theory, spell

    def _atom(self, label: str) -> str:
        atom = self._theory.atoms[label]
        if atom.node is not None:
            return self._spell(atom.node)
        if atom.kind == "dot":
            return tex.inner(*map(self._atom, atom.parts))
        if atom.kind == "mean":
            return rf"\mathbb{{E}}[{self._monomial(atom.parts)}]"
        return f"({self.polynomial(self._theory.arguments[label][0].numerator)})^{{-1}}"

    def _monomial(self, monomial: Monomial) -> str:
        powers = ((self._atom(label), len(list(run))) for label, run in groupby(monomial))
        return r"\,".join(
            atom if n == 1 else f"({atom})^{{{n}}}" if "^" in atom or "'" in atom else f"{atom}^{{{n}}}"
            for atom, n in powers
        )

    def polynomial(self, p: Polynomial) -> str:
        terms = sorted(p.terms.items(), key=lambda term: (term[1] < 0, term[0]))
        return tex.total((Fraction(x), self._monomial(monomial)) for monomial, x in terms)

    def line(self, line: Line) -> str:
        shown = self.polynomial(line.polynomial)
        if line.rule == "square" and isinstance(root := line.arguments[0], Polynomial) and len(root.terms) > 1:
            inside = self.polynomial(root)
            shown = f"{tex.square(inside) if self._theory.atoms.is_vector(root) else f'({inside})^2'} = {shown}"
        return f"{shown} {SIGNS[line.sign]} 0"


def statement_blocks(statement: WrittenStatement, spell: Spell) -> list[Block]:
    kinds = [line.partition(": ") for line in statement_text(statement).splitlines()]
    blocks: list[Block] = [say(f"{k}: ", Name(names)) for k, _, names in kinds if k not in ("Claim", "Given")]
    if statement.hypotheses:
        blocks.append(say("Hypotheses:"))
        blocks += [item(f"H{n}: ", Math(spell(given))) for n, given in enumerate(statement.hypotheses, 1)]
    return [*blocks, say("Claim:"), Display([("", spell(claim)) for claim in statement.claims])]


def _reason(line: Line, references: Mapping[Line, str]) -> str:
    if line.rule == "fact":
        kind, _, index = str(line.arguments[0]).partition(":")
        return f"By H{int(index.partition(':')[0]) + 1}," if kind == "given" else "By definition,"
    *others, last = [references[argument] for argument in line.arguments if isinstance(argument, Line)] or [""]
    return REASONS[line.rule].format(f"{', '.join(others)} and {last}" if others else last)


def proof_blocks(derivation: Derivation, spell: Spell, room: int) -> list[Block]:
    """Write the lines of a derivation. A number needs no line of its own, nor does what an earlier line has said."""
    if len(derivation.steps) > room:
        return [Omission(f"the {len(derivation.steps):,} lines of this proof, which the checker has replayed.")]
    ((theory, steps),) = derivation.obligations()
    printer, references, said = _Printer(theory, spell), dict[Line, str](), dict[object, str]()
    blocks: list[Block] = []
    if any(guard.divides for guard in theory.guards):
        blocks.append(say("Each relation is written with its denominators cleared, once their signs are known."))
    for line in check(theory, steps):
        content = line.polynomial, line.sign, line.assumptions
        if line.rule == "constant":
            references[line] = f"${tex.number(line.polynomial.constant)}$"
        elif line.rule in ("define", "conclude"):
            index, argument = line.arguments
            references[line] = references[argument] if isinstance(argument, Line) else ""
            if line.rule == "define":
                divides, _, node = theory.guards[int(str(index))]
                use = "a factor of the divisor " if divides else "the radicand "
                blocks.append(
                    say(
                        f"By {references[line]}, {use}",
                        Math(spell(node)),
                        " is not " + ("0." if divides else "negative."),
                    )
                )
            else:
                which = f"claim {int(str(index)) + 1}" if derivation.statement.claims[1:] else "the claim"
                blocks.append(say(f"By {references[line]}, {which} holds."))
        elif content in said:
            references[line] = said[content]
        else:
            references[line] = said[content] = f"({len(said) + 1})"
            blocks += _line(f"{references[line]} {_reason(line, references)}", line, printer)
    return blocks


def _line(opening: str, line: Line, printer: _Printer) -> list[Block]:
    case = f" (within {len(line.assumptions)} of the cases taken)" if line.assumptions and line.rule != "assume" else ""
    if len(line.polynomial.terms) > MAX_TERMS:
        return [say(opening, case), Omission(f"a polynomial of {len(line.polynomial.terms):,} terms.")]
    if len(tex.plain(shown := printer.line(line))) <= 50:
        return [say(opening, " ", Math(shown), case, ".")]
    return [say(opening, case), Display([("", shown)])]


def refutation_blocks(refutation: Refutation, of_link: str, spell: Spell) -> list[Block]:
    point = Name(counterexample_text(counterexample_document(refutation)))
    stated = [Heading(f"False statement{of_link}"), *statement_blocks(refutation.statement, spell)]
    return [*stated, Heading("Counterexample"), say("Every hypothesis holds, and yet ", point, ".")]


def _blocks(links: Sequence[Any], spell: Spell) -> list[Block]:
    blocks: list[Block] = []
    room = MAX_LINES
    for index, link in enumerate(links, 1):
        of_link = f" of link {index}" if len(links) > 1 else ""
        if link.refutation:
            blocks += refutation_blocks(link, of_link, spell)
        else:
            blocks += [Heading(f"Statement{of_link}"), *statement_blocks(link.statement, spell)]
            blocks += [Heading("Proof"), *proof_blocks(link, spell, room)]
            if len(link.steps) <= room:
                room -= len(link.steps)
    return blocks


def typeset_blocks(claim: Claim) -> list[Block]:
    from ratecert.verify.audit.readers.latex.printing import latex

    return _blocks(claim.parts(), latex)


def plain_blocks(claim: Claim) -> list[Block]:
    return _blocks(claim.parts(), plain)
