"""A theorem is a conjecture with a proof in each cell of the values that its hypotheses allow."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

from ratecert.certificates.claims.base import Claim, Json, Obligation
from ratecert.certificates.claims.theorems.bounds import BoundConjecture
from ratecert.certificates.claims.theorems.conjectures import Conjecture, Potential
from ratecert.certificates.claims.theorems.rates import RateConjecture
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.identities import Identity, require_signs
from ratecert.certificates.core.quotients import variables_in
from ratecert.certificates.core.regions import Cell, cells
from ratecert.certificates.core.terms import number
from ratecert.certificates.format.fields import Field, spelt
from ratecert.certificates.format.infix import read_formula, read_formulas
from ratecert.certificates.format.notation import plain
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.format.regions import identity_document, read_identity, read_tree, tree_document
from ratecert.certificates.settings.families import formula_texts


def read_conjecture(stated: Field, *others: str) -> Conjecture:
    return (BoundConjecture if "over" in stated else RateConjecture).read(stated, "kind", *others)


class CellProof(NamedTuple):
    """A demand that has no identity must be a constant whose sign is plain."""

    potential: Potential
    identities: Mapping[str, Identity]

    @classmethod
    def read(cls, field: Field) -> Self:
        field.only("potential", "lookahead", "share", "identities")
        share = read_formula(field["share"]) if "share" in field else number(1)
        potential = Potential(read_formulas(field["potential"]), field["lookahead"].count(), share)
        return cls(potential, {name: read_identity(each) for name, each in field["identities"].members().items()})

    def write(self) -> Json:
        weights, lookahead, share = self.potential
        about = {"potential": formula_texts(weights), "lookahead": lookahead}
        identities = {name: identity_document(identity) for name, identity in self.identities.items()}
        return about | ({} if share == number(1) else {"share": plain(share)}) | {"identities": identities}


class InCell(NamedTuple):
    conjecture: Conjecture
    cell: Cell
    proof: CellProof

    def discharge(self) -> None:
        potential, identities = self.proof
        demands = self.conjecture.demands(self.cell, potential)
        if not identities.keys() <= demands.keys():
            raise Rejected(f"the evidence may have identities only for: {', '.join(demands)}")
        for name, demand in demands.items():
            try:
                goal = self.conjecture.goal(demand, self.cell, potential)
                identities[name].require(goal, demand.facts) if name in identities else require_signs(goal)
            except Rejected as fault:
                raise Rejected(f"for the {name}, {fault}") from None
        self.conjecture.conclude(self.cell, demands.keys())


@dataclass(frozen=True, eq=False)
class Theorem(Claim):
    """The `example` shows that the hypotheses can hold. The `tree` cuts their region into cells, each with a proof."""

    kind, for_all = "for-all", True
    conjecture: Conjecture
    example: Weights
    tree: Any

    @classmethod
    def read(cls, stated: Field, evidence: Field) -> Self:
        return cls.proved(read_conjecture(stated), evidence)

    @classmethod
    def proved(cls, conjecture: Conjecture, evidence: Field) -> Self:
        example = evidence.only("example", "cells")["example"].weights()
        return cls(conjecture, example, read_tree(evidence["cells"], CellProof.read))

    def write(self) -> tuple[Json, Json]:
        tree = tree_document(self.tree, CellProof.write)
        return self.conjecture.write(), {"example": spelt(self.example), "cells": tree}

    def cells(self) -> Iterator[tuple[Cell, CellProof]]:
        return cells(self.tree, self.conjecture.names, self.conjecture.hypotheses, {})

    @cached_property
    def potentials(self) -> list[Potential]:
        """List the potential of each cell, from that of the widest on."""
        widest_first = sorted(self.cells(), key=lambda pair: -len(variables_in(pair[0].values())))
        return [proof.potential for _, proof in widest_first]

    def obligations(self) -> Iterator[Obligation]:
        self.conjecture.require_met(self.example)
        self.conjecture.family.at(self.example)
        for cell, proof in self.cells():
            yield InCell(self.conjecture, cell, proof)
