"""A formula says that some inequalities hold for all values of their names, and proves it step by step."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from ratecert.certificates.claims.base import Claim, Json, Prove
from ratecert.certificates.core.normalise import Theory
from ratecert.certificates.core.terms import WrittenStatement
from ratecert.certificates.format.fields import Field
from ratecert.certificates.format.prefix import read_term
from ratecert.certificates.format.steps import introduce, read_steps


def read_written(stated: Field) -> WrittenStatement:
    stated.only("kind", "hypotheses", "claims")
    return WrittenStatement(*(tuple(map(read_term, stated[part].elements())) for part in ("hypotheses", "claims")))


def statement_document(statement: WrittenStatement) -> Json:
    return {
        "hypotheses": [relation.spelling for relation in statement.hypotheses],
        "claims": [relation.spelling for relation in statement.claims],
    }


@dataclass(frozen=True)
class Derivation(Claim):
    """A derivation proves a formula by `steps`. Its `atoms`, `dot u v` or `mean a b`, introduce what they mention."""

    kind, about_method, vouched = "formula", False, 0
    statement: WrittenStatement
    atoms: Sequence[str]
    steps: Sequence[str]

    @classmethod
    def read(cls, stated: Field, evidence: Field) -> Self:
        statement = read_written(stated)
        evidence.only("atoms", "steps")
        return cls(statement, *([line.text() for line in evidence[part].elements()] for part in ("atoms", "steps")))

    def write(self) -> tuple[Json, Json]:
        return statement_document(self.statement), {"atoms": list(self.atoms), "steps": list(self.steps)}

    def obligations(self) -> Iterator[Prove]:
        theory = Theory.of(self.statement)
        for text in self.atoms:
            introduce(theory.atoms, text)
        yield Prove(theory, read_steps(self.steps))

    @property
    def refutation(self) -> None:
        return None
