"""The answer to a posed question bounds its quantity wherever its hypotheses hold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from ratecert.certificates.claims.base import Claim, Json, Obligation, Prove, Replay, Summary, by_combination
from ratecert.certificates.core.combinations import Combination
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.forms import ONE, Form, weighted
from ratecert.certificates.core.statements import Fact, Statement
from ratecert.certificates.format.fields import Field, require_common_denominator, spelt
from ratecert.certificates.format.rationals import Weights, exact_text
from ratecert.certificates.settings.posed import FIELDS, Posed
from ratecert.certificates.witnesses.grams import Grams, attained


def posed_summary(posed: Posed) -> Summary:
    classes = ", ".join(dict.fromkeys(sampled.class_name for sampled in posed.functions))
    return Summary(method="question" if posed.source == "ratecert" else posed.source, class_=classes, parameters={})


@dataclass(frozen=True)
class Answered(Claim):
    """The least of the quantities is at most `bound` under the hypotheses, and at least `limit` on the witness.

    `shares` holds the weights of an average of the quantities, which is never below their least.
    """

    kind = "question"
    posed: Posed
    bound: Fraction
    multipliers: Weights
    shares: Sequence[Fraction]
    limit: Fraction | None = None
    witness: Grams | None = None

    @classmethod
    def read(cls, stated: Field, evidence: Field) -> Self:
        stated.only("kind", *FIELDS, "bound", "limit")
        weights = evidence.only("multipliers", "shares", "witness")["multipliers"].weights()
        shares = [node.number() for node in evidence["shares"].elements()]
        require_common_denominator([*weights.values(), *shares])
        witnessed = "limit" in stated or "witness" in evidence
        lower = (stated["limit"].number(), Grams.read(evidence["witness"])) if witnessed else (None, None)
        return cls(Posed.read(stated), stated["bound"].number(), weights, shares, *lower)

    def write(self) -> tuple[Json, Json]:
        stated = self.posed.write() | {"bound": str(self.bound)}
        evidence = {"multipliers": spelt(self.multipliers, exact_text), "shares": list(map(exact_text, self.shares))}
        if self.witness is None:
            return stated, evidence
        return stated | {"limit": str(self.limit)}, {**evidence, "witness": self.witness.write()}

    @property
    def bounded(self) -> Form:
        if len(self.shares) != len(self.posed.quantities) or sum(self.shares) != 1 or min(self.shares) < 0:
            raise Rejected("each quantity needs a share that is not negative, and the shares must sum to 1")
        return weighted(zip(self.shares, self.posed.quantities, strict=True))

    def upper_bound(self) -> Prove:
        statement = Statement(self.posed.facts, [Fact.of(self.bound * ONE - self.bounded)], self.posed.written)
        return by_combination("the bound", statement, Combination(self.multipliers))

    def obligations(self) -> Iterator[Obligation]:
        yield self.upper_bound()
        if (witness := self.witness) is not None and (limit := self.limit) is not None:
            fault = "on the witness the quantity is below the claimed limit"
            yield Replay(lambda: limit <= attained(self.posed, witness), fault)

    def summary(self) -> Summary:
        found = posed_summary(self.posed) | Summary(evidence="certificate", bound=self.bound)
        if self.limit is None:
            return found
        return found | Summary(limit=self.limit, optimal=self.limit == self.bound, witness={"family": "gram"})

    def subject(self) -> Posed:
        return self.posed
