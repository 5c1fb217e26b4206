"""Writes out the proof of a posed question's bound, which is one identity."""

import re

from ratecert.certificates.claims.question import Answered
from ratecert.certificates.core.forms import ONE, ZERO
from ratecert.certificates.settings.posed import Posed
from ratecert.certificates.settings.sampled import ADJOINT, ANYWHERE, LEAST, Sampled
from ratecert.certificates.text.question import class_words, gradient_word, origin_text, witness_text
from ratecert.render.proofs import tex
from ratecert.render.proofs.document import (
    Block,
    Display,
    Heading,
    Math,
    Name,
    Omission,
    Span,
    Words,
    defined,
    item,
    say,
)
from ratecert.render.proofs.identities import MAX_POINTS, Argument, cited
from ratecert.render.proofs.notation import Notation, symbols_of

_ROLES = {LEAST: ", its minimiser,", ANYWHERE: ", which may lie outside the set,", ADJOINT: " its adjoint", "": ""}


def _symbol(name: str, taken: set[str]) -> str:
    """Write `x_star` and `g12` as a letter with an index, unless another name or a part of the proof has that look."""
    parts = re.fullmatch(r"([ACDF-HJ-LN-QT-Za-z])_?(star|\d+)?", name)
    shown = parts and (f"{parts[1]}_{{{parts[2]}}}".replace("{star}", r"\star") if parts[2] else parts[1])
    taken.add(chosen := shown if shown and shown not in taken else f"w_{{{len(taken)},0}}")
    return chosen


def _notation(posed: Posed, roots: list[str]) -> tuple[Notation, list[Block]]:
    notation, taken = Notation(definitions=posed.written), set[str]()
    values = sorted(symbols_of(posed.forms)[1])
    notation.names = {name: _symbol(name, taken) for name in (*posed.unknowns, *posed.definitions, *values)}
    renamed: list[Block] = [
        item(Math(shown), " is ", Name(name), ".") for name, shown in notation.names.items() if "," in shown
    ]
    for count, name in enumerate(roots, 1):
        notation.names[name] = _symbol(f"r{count}", taken)
        notation.meanings[name] = "one of the vectors whose inner products make up a semidefinite matrix"
    return notation, renamed[:MAX_POINTS]


def _function_blocks(notation: Notation, sampled: Sampled) -> list[Block]:
    blocks: list[Block] = [say(Name(sampled.name), " is ", Words(class_words(sampled)), ".")]
    for sample, role in list(zip(sampled.samples, sampled.roles, strict=True))[:MAX_POINTS]:
        value: list[Span] = [] if sample.value == ZERO else [", and the value ", Math(notation.expanded(sample.value))]
        place, gradient = (Math(notation.vector(vector)) for vector in (sample.point, sample.gradient))
        subject = "" if role == ADJOINT else " it"
        opening = f"Sample {sample.label}: at "
        blocks.append(
            item(opening, place, f"{_ROLES[role]}{subject} has the {gradient_word(sampled)} ", gradient, *value, ".")
        )
    return blocks + ([Omission("the later samples.")] if sampled.samples[MAX_POINTS:] else [])


def question_blocks(claim: Answered) -> list[Block]:
    posed, argument = claim.posed, Argument()
    used = [posed.facts[name].build() for name in claim.multipliers]
    notation, renamed = _notation(posed, sorted(name for name in symbols_of(used)[0] if "#" in name))
    many = "an average of the quantities, which is at least their least" if posed.quantities[1:] else "the quantity"
    argument.blocks += [
        Heading("Statement"),
        say(f"The vectors have any dimension.{origin_text(posed)}"),
        *renamed,
        *(block for sampled in posed.functions for block in _function_blocks(notation, sampled)),
        say(f"Wherever the hypotheses that are cited below hold, $M \\le {tex.number(claim.bound)}$ for {many}:"),
        Display([("M", f"= {notation.expanded(claim.bounded)}")]),
        Heading("Proof"),
    ]
    samples = [vector for f in posed.functions for s in f.samples for vector in (s.point, s.gradient)]
    values = [sample.value for sampled in posed.functions for sample in sampled.samples]
    argument.introduce(notation, [claim.bounded, *used, *values], samples)
    argument.blocks.append(say("The quantity and its bound are"))
    argument.blocks += defined([("M", notation.expanded(claim.bounded)), ("B", tex.number(claim.bound))])
    goal, facts = claim.bound * ONE - claim.bounded, cited(notation, posed.facts, claim.multipliers)
    argument.show("bound", notation, ("M", "B"), goal, facts, claim.multipliers, "the question")
    if claim.witness:
        argument.blocks += [Heading("How sharp it is"), say("Some ", Words(witness_text(claim)))]
    return argument.blocks
