"""Puts a posed question and its answer into words."""

from collections.abc import Sequence

from ratecert.certificates.claims.question import Answered
from ratecert.certificates.core.errors import counted
from ratecert.certificates.core.forms import ZERO
from ratecert.certificates.format.forms import form_text, vector_text
from ratecert.certificates.format.rationals import DOWN, UP, decimal_text, exact_text
from ratecert.certificates.settings.posed import Posed
from ratecert.certificates.settings.sampled import ADJOINT, ANYWHERE, LEAST, MAPS, Sampled, part_of

# The certificate has the lines and the characters that go beyond these.
SHOWN, WIDTH = 12, 200
_ROLES = {LEAST: ", a minimiser", ANYWHERE: ", which may lie outside the set", ADJOINT: ", for the adjoint", "": ""}


def _listed(title: str, lines: Sequence[str]) -> list[str]:
    shown = [f"  {line if len(line) <= WIDTH else line[:WIDTH] + ' ...'}" for line in lines[:SHOWN]]
    rest = [f"  and {len(lines) - SHOWN:,} more, which the certificate lists."] if lines[SHOWN:] else []
    return [title, *shown, *rest] if lines else []


def class_words(sampled: Sampled) -> str:
    constants = " and ".join(f"{name} = {exact_text(x)}" for name, x in sampled.constants.items())
    if sampled.class_name in MAPS:
        words = MAPS[sampled.class_name]
    else:
        words = part_of(sampled.class_name, sampled.constants).in_words(by_name=True).partition(" is ")[2]
    return f"{words}, where {constants}" if constants else words


def gradient_word(sampled: Sampled) -> str:
    if sampled.class_name in MAPS or (part := part_of(sampled.class_name, sampled.constants)).operator:
        return "output"
    return "subgradient" if part.set_valued else "gradient"


def _function_lines(sampled: Sampled) -> list[str]:
    word = gradient_word(sampled)
    samples = [
        f"{sample.label}: at {vector_text(sample.point)}{_ROLES[role]}: the {word} {vector_text(sample.gradient)}"
        + ("" if sample.value == ZERO else f", and the value {form_text(sample.value)}")
        for sample, role in zip(sampled.samples, sampled.roles, strict=True)
    ]
    return _listed(f"{sampled.name} is {class_words(sampled)}. It has these samples:", samples)


def origin_text(posed: Posed) -> str:
    return " The hypotheses came from PEPit, and were not rebuilt from a class." if posed.source == "PEPit" else ""


def posed_text(posed: Posed) -> str:
    matrices = [
        f"{name}: {'; '.join(', '.join(map(form_text, row)) for row in rows)}" for name, rows in posed.matrices.items()
    ]
    many = "the least of these" if posed.quantities[1:] else "this"
    lines = [
        f"Question: about {counted(len(posed.unknowns), 'unknown vector')}, in any dimension.{origin_text(posed)}",
        *_listed("Points:", [f"{name} = {vector_text(vector)}" for name, vector in posed.definitions.items()]),
        *(line for sampled in posed.functions for line in _function_lines(sampled)),
        *_listed("Assumed:", [f"{name}: {condition}" for name, condition in posed.conditions.items()]),
        *_listed("Assumed symmetric and semidefinite, by rows:", matrices),
        *_listed(f"The quantity is {many}:", list(map(form_text, posed.quantities))),
    ]
    return "\n".join(lines)


def witness_text(claim: Answered) -> str:
    if claim.limit is None:
        return "none was found."
    functions = claim.posed.functions
    members = ", and members of the classes pass through them" if functions else ""
    found = f"vectors and values obey all the inequalities{members if all(f.interpolable for f in functions) else ''}."
    if claim.limit == claim.bound:
        return f"{found} There the quantity equals the bound, so no smaller one follows from the inequalities."
    return f"{found} There the quantity is at least {decimal_text(claim.limit, DOWN, 8)}."


def answered_wording(claim: Answered) -> str:
    bound = exact_text(claim.bound)
    about = f" (about {decimal_text(claim.bound, UP, 6)})" if "/" in bound else ""
    lines = [
        posed_text(claim.posed),
        "Bound: wherever all this holds, the quantity is at most",
        f"  bound = {bound}{about}",
        f"Witness: {witness_text(claim)}",
    ]
    return "\n".join(lines)
