"""An exception refutes a conjecture, by values that meet its hypotheses and a member of the class that breaks it."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Self

from ratecert.certificates.claims.base import Claim, Json, Obligation, Replay
from ratecert.certificates.claims.theorems.conjectures import Conjecture
from ratecert.certificates.claims.theorems.theorem import read_conjecture
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.format.fields import Field, spelt
from ratecert.certificates.format.rationals import Weights, ratio_text
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.witnesses.families import Witness
from ratecert.certificates.witnesses.storage import read_witness, witness_document


@dataclass(frozen=True, eq=False)
class Exceptional(Claim):
    """On the witness the rate, or the measure for each unit of the initial quantity, is at least `limit`.

    With `noisy_steps`, the run starts at the solution instead, and `limit` is below the expected measure after those.
    """

    kind, verdict, for_all = "exception", "refuted", True
    conjecture: Conjecture
    values: Weights
    limit: Fraction
    witness: Witness
    noisy_steps: int = 0

    @classmethod
    def read(cls, stated: Field, evidence: Field) -> Self:
        conjecture = read_conjecture(stated, "values", "limit", "noisy_steps")
        found = stated["values"].weights(), stated["limit"].number(), read_witness(evidence.only("witness")["witness"])
        return cls(conjecture, *found, stated["noisy_steps"].count() if "noisy_steps" in stated else 0)

    def write(self) -> tuple[Json, Json]:
        stated = self.conjecture.write() | {"values": spelt(self.values), "limit": ratio_text(self.limit)}
        noisy = {"noisy_steps": self.noisy_steps} if self.noisy_steps else {}
        return stated | noisy, {"witness": witness_document(self.witness)}

    @cached_property
    def setting(self) -> Setting:
        return self.conjecture.setting(self.values)

    def obligations(self) -> Iterator[Obligation]:
        self.conjecture.require_met(self.values)
        if self.noisy_steps and self.limit <= self.conjecture.at("floor", self.values):
            raise Rejected("the limit is not above the floor")
        if not (self.noisy_steps or self.conjecture.is_broken_by(self.limit, self.setting, self.values)):
            raise Rejected("the limit does not contradict the statement")
        replayed = self.setting, self.values, self.witness, self.limit, self.noisy_steps
        yield Replay(lambda: self.conjecture.reaches(*replayed), "on the witness the method does better than the limit")

    def subject(self) -> Setting:
        return self.setting

    def worst_member(self) -> Witness:
        return self.witness
