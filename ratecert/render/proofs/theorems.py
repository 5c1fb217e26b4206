"""Writes out a theorem for all parameters: its cells, and in each the potential and the inequalities that are used."""

from collections.abc import Iterator

from ratecert.certificates.claims.theorems.exception import Exceptional
from ratecert.certificates.claims.theorems.instance import Instance
from ratecert.certificates.claims.theorems.theorem import CellProof, Theorem
from ratecert.certificates.core.errors import counted
from ratecert.certificates.core.quotients import Number, parts
from ratecert.certificates.core.regions import Cell
from ratecert.certificates.core.sorts import SCALAR
from ratecert.certificates.core.terms import Term, build, joined, named, number
from ratecert.certificates.format.notation import plain
from ratecert.certificates.text.theorems import (
    exception_text,
    instance_wording,
    proof_text,
    statement_text,
    weighted_text,
)
from ratecert.render.proofs.document import Block, Heading, Name, Omission, item, say

SHOWN_CELLS, SHOWN_TERMS = 12, 12
DEMANDS = {
    "decrease": "One step contracts $V$",
    "domination": "$V$ bounds the metric",
    "start": "$U_0$ is at most the initial quantity",
    "first step": "$U$ falls as stated in the first step",
    "later steps": "$U$ falls as stated in each later step",
    "end": "The last step gives the bound",
}


def _lines(text: str) -> list[Block]:
    """Formulas and the method's name are the user's, so they are shown letter for letter."""
    return [(item if line.startswith(" ") else say)(Name(line.strip())) for line in text.splitlines()]


def _formula(value: Number) -> str:
    constant, factors = parts(value)
    monomials = [monomial for factor in factors for monomial in factor.terms]
    if max([len(monomials), *map(len, monomials)]) > SHOWN_TERMS:
        return "a longer rational function"

    def power(base: Term, exponent: int) -> Term:
        return base if exponent == 1 else build("^", base, number(exponent))

    def monomial(names: tuple[str, ...], c: Number) -> Term:
        powers = [power(named(name, SCALAR), names.count(name)) for name in dict.fromkeys(names)]
        whole = joined("*", [*([number(abs(c))] if abs(c) != 1 or not powers else []), *powers])
        return build("-", whole) if c < 0 else whole

    raised = {
        power(joined("+", (monomial(*term) for term in sorted(f.terms.items()))), abs(n)): n for f, n in factors.items()
    }
    above = [term for term, n in raised.items() if n > 0]
    first = [] if constant == 1 and above else [number(constant)]
    return plain(joined("*", [*first, *above, *(build("/", term) for term, n in raised.items() if n < 0)]))


def _cell_blocks(place: int, cell: Cell, proof: CellProof, letter: str) -> Iterator[Block]:
    yield Heading(f"Cell {place}")
    yield say(
        "Here ", Name(", ".join(f"{name} = {_formula(value)}" for name, value in cell.items()) or "all is fixed"), "."
    )
    yield say(f"The potential is ${letter}$ = ", Name(weighted_text(proof.potential.weights)), ".")
    for demand, identity in proof.identities.items():
        count = sum(len(gram.frame) for gram in identity.grams)
        means = [*([counted(count, "square")] if count else []), *(["these weights:"] if identity.weights else [])]
        claim = DEMANDS.get(demand, f"The {demand} is not negative")
        yield say(claim, f", by {' and '.join(means)}" if means else "", "" if identity.weights else ".")
        yield from (item(Name(f"{name}: {_formula(x / identity.scale)}")) for name, x in identity.weights.items())


def theorem_blocks(theorem: Theorem) -> list[Block]:
    conjecture, cells = theorem.conjecture, list(theorem.cells())
    blocks = [
        Heading("Statement"),
        *_lines(statement_text(conjecture, conjecture.family.at(theorem.example))),
        Heading("Proof"),
        *_lines(proof_text(theorem)),
        say(
            "In a cell, the parameters are rational functions of variables that take all positive values. Each goal is "
            "there a sum of the inequalities of the class, with nonnegative weights, and of squares."
        ),
    ]
    for place, (cell, proof) in enumerate(cells[:SHOWN_CELLS], 1):
        blocks += _cell_blocks(place, cell, proof, "V" if conjecture.is_rate else "U_k")
    others = f", and so are {counted(len(cells) - SHOWN_CELLS, 'more cell')}" if cells[SHOWN_CELLS:] else ""
    return [*blocks, Omission(f"The squares are only in the certificate{others}.")]


def exception_blocks(exception: Exceptional) -> list[Block]:
    statement = statement_text(exception.conjecture, exception.setting)
    return [
        Heading("A false statement"),
        *_lines(statement),
        Heading("Counterexample"),
        *_lines(exception_text(exception)),
    ]


def instance_blocks(instance: Instance) -> list[Block]:
    values = instance_wording(instance).splitlines()[-1]
    return [*theorem_blocks(instance.theorem), Heading("Instance"), *_lines(values)]
