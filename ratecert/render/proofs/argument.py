"""Writes out an audit's derivation, link by link. A line that an earlier link has shown is not shown again."""

from collections.abc import Iterator
from typing import Any

from ratecert.certificates.axioms.laws import laws
from ratecert.certificates.claims.argument import Argument
from ratecert.certificates.claims.formula import Derivation
from ratecert.certificates.core.grounding import Grounding
from ratecert.certificates.core.terms import Term, WrittenStatement
from ratecert.certificates.format.notation import plain
from ratecert.render.proofs.document import Block, Display, Heading, Math, Omission, item, say
from ratecert.render.proofs.formula import MAX_LINES, Spell, proof_blocks, refutation_blocks, statement_blocks
from ratecert.verify.arguments.leaves import lifted
from ratecert.verify.audit.readers.latex.printing import latex

REASONS = {
    "discharge": "What {} assumed becomes a condition:",
    "apply": "By {},",
    "instantiate": "An instance of {} is",
    "generalise": "The variable of {} was arbitrary, so",
    "transitive": "Joining {},",
    "congruence": "Putting equals for equals by {},",
    "expect": "The expectation of {} is",
    "induction": "By the principle of induction,",
    "cases": "The two cases cover all, so",
    "whole": "Between whole numbers,",
    "tower": "By the tower rule,",
    "empty": "An empty sum is zero:",
    "count": "Counting the terms,",
    "split": "Splitting the sum,",
    "shift": "Shifting the index,",
    "reverse": "Reversing the order of the terms,",
    "compare": "Comparing term by term,",
    "bound": "An extreme bounds each of its terms:",
    "attained": "An extreme is one of its terms:",
}


class _Writer:
    def __init__(self, argument: Argument, spell: Spell) -> None:
        self._inferences, self._lines, self._spell = argument.inferences, argument.replayed(), spell
        self._labels, self._room = dict[int, str](), MAX_LINES

    def _premises(self, number: int) -> list[int]:
        """List the lines that one rests on. A leaf is handed more than it cites."""
        found = (each for each in self._inferences[number].arguments if isinstance(each, int))
        is_leaf, assumptions = self._inferences[number].rule == "leaf", self._lines[number].assumptions
        return [each for each in found if not is_leaf or self._lines[each].assumptions <= assumptions]

    def _new(self, end: int) -> list[int]:
        found, waiting = set[int](), [end]
        while waiting:
            if (number := waiting.pop()) not in found and number not in self._labels:
                found.add(number)
                waiting += self._premises(number)
        return sorted(found)

    def _leaf(self, number: int) -> Iterator[Block]:
        arguments: list[Any] = list(self._inferences[number].arguments)
        leaf, view, claim, *given = arguments
        grounding, used = Grounding(view), self._premises(number)
        hypotheses = tuple(grounding.relation(self._lines[each].formula) for each in given)
        derivation = Derivation(WrittenStatement(hypotheses, (grounding.relation(claim),)), leaf.atoms, leaf.steps)

        def spell(term: Term) -> str:
            return self._spell(lifted(term, view, grounding.meanings))

        names = ", ".join(f"H{place} for {self._labels[each]}" for place, each in enumerate(given, 1) if each in used)
        yield say(f"{self._labels[number]} We show the following{f', with {names}' if names else ''}.")
        if conditions := view.args[1:]:
            yield say("Within this step, E is conditional on ", Math(", ".join(map(self._spell, conditions))), ".")
        yield Display([("", self._spell(claim))])
        yield from proof_blocks(derivation, spell, self._room)
        self._room -= len(leaf.steps) if len(leaf.steps) <= self._room else 0

    def proof(self, end: int, vouched: tuple[Term, ...]) -> Iterator[Block]:
        if len(new := self._new(end)) > self._room:
            yield Omission(f"the {len(new):,} lines of this proof, which the checker has replayed.")
            return
        self._room -= len(new)
        for number in new:
            self._labels[number] = label = f"[{len(self._labels) + 1}]"
            rule, formula = self._inferences[number].rule, self._lines[number].formula
            if rule == "leaf":
                yield from self._leaf(number)
                continue
            taken = "On z3's word," if formula in vouched else "It is a law that" if formula in laws() else "Assume"
            reason = REASONS.get(rule, taken).format(
                " and ".join(self._labels[each] for each in self._premises(number))
            )
            yield item(f"{label} {reason} ", Math(self._spell(formula)), ".")
        yield say(f"The claim is {self._labels[end]}.")


def _blocks(argument: Argument, spell: Spell) -> list[Block]:
    writer, blocks = _Writer(argument, spell), list[Block]()
    for index, link in enumerate(argument.links, 1):
        of_link = f" of link {index}" if argument.links[1:] else ""
        if link.line is not None:
            blocks += [Heading(f"Statement{of_link}"), *statement_blocks(link.statement, spell)]
            blocks += [Heading("Proof"), *writer.proof(link.line, link.vouched)]
        elif refutation := link.refutation:
            blocks += refutation_blocks(refutation, of_link, spell)
    return blocks


def typeset_blocks(argument: Argument) -> list[Block]:
    return _blocks(argument, latex)


def plain_blocks(argument: Argument) -> list[Block]:
    return _blocks(argument, plain)
