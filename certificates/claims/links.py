"""The links of an audit are formulas and refutations, each of which stands on its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from ratecert.certificates.claims.base import Claim, Json, Obligation
from ratecert.certificates.claims.formula import Derivation
from ratecert.certificates.claims.formula_counterexample import Refutation
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.fields import Field

Verdict = Derivation | Refutation
_KINDS: dict[str, type[Verdict]] = {kind.kind: kind for kind in (Derivation, Refutation)}


@dataclass(frozen=True)
class Links(Claim):
    kind, about_method = "links", False
    links: Sequence[Verdict]

    @classmethod
    def read(cls, stated: Field, evidence: Field) -> Self:
        claims, proofs = stated.only("kind", "links")["links"].elements(), evidence.only("links")["links"].elements()
        if not 0 < len(claims) == len(proofs):
            raise InputError("it needs a link or more, and evidence for each")
        return cls([_KINDS[c["kind"].choice(_KINDS)].read(c, proof) for c, proof in zip(claims, proofs, strict=True)])

    def write(self) -> tuple[Json, Json]:
        written = [(link.kind, *link.write()) for link in self.links]
        claims = [{"kind": kind, **stated} for kind, stated, _ in written]
        return {"links": claims}, {"links": [evidence for *_, evidence in written]}

    def obligations(self) -> Iterator[Obligation]:
        for link in self.links:
            yield from link.obligations()

    def parts(self) -> Sequence[Verdict]:
        return self.links
