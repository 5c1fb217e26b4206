"""A counterexample shows, on one member, that a method has no rate below a limit."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from ratecert.certificates.claims.base import Claim, Json, Obligation, Replay, Summary
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.format.fields import Field
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.settings.storage import read_setting, recurrence_document, setting_document
from ratecert.certificates.witnesses.families import Witness
from ratecert.certificates.witnesses.replay import is_as_slow
from ratecert.certificates.witnesses.storage import read_witness, witness_document, witness_summary

FIELDS = ("kind", "method", "class", "parameters", "metric", "limit")


def witnessed(setting: Setting, metric: str, limit: Fraction, witness: Witness | None) -> Summary:
    about = Summary(method=setting.method, class_=setting.class_name, parameters=setting.parameters)
    return about | Summary(metric=metric, limit=limit, witness=witness_summary(witness, metric))


def read_limit(stated: Field, evidence: Field) -> tuple[str, Fraction, Witness | None]:
    metric, limit = stated["metric"].text(), stated["limit"].number()
    return metric, limit, read_witness(evidence["witness"]) if limit or "witness" in evidence else None


@dataclass(frozen=True)
class Limited(Claim):
    """A limited claim says that on its witness metric_k / limit^k does not tend to 0, so no smaller rate holds."""

    setting: Setting
    metric: str
    limit: Fraction  # A limit of 0 claims nothing.
    witness: Witness | None

    def _written(self, fields: Json) -> tuple[Json, Json]:
        stated = setting_document(self.setting) | {"metric": self.metric} | fields
        stated |= {"limit": str(self.limit), "recurrence": recurrence_document(self.setting.recurrence)}
        return stated, {"witness": witness_document(self.witness)} if self.witness else {}

    def _require_own_metric(self) -> None:
        if self.metric != (own := self.setting.metric_name):
            raise Rejected(f"a rate on {self.setting.class_name} is stated for the {own}")

    def _replay(self) -> Replay:
        def is_slow() -> bool:
            if self.witness is None or self.limit < 0:
                return self.limit == 0
            return is_as_slow(self.setting, self.witness, self.metric, self.limit)

        return Replay(is_slow, "on the witness the method is faster than the claimed limit")

    def summary(self) -> Summary:
        return witnessed(self.setting, self.metric, self.limit, self.witness) | Summary(evidence="certificate")

    def subject(self) -> Setting:
        return self.setting

    def worst_member(self) -> Witness | None:
        return self.witness


class Counterexample(Limited):
    kind, verdict = "counterexample", "refuted"

    @classmethod
    def read(cls, stated: Field, evidence: Field) -> Self:
        stated.only(*FIELDS, "recurrence")
        evidence.only("witness")
        return cls(read_setting(stated, [stated["recurrence"]]), *read_limit(stated, evidence))

    def write(self) -> tuple[Json, Json]:
        return self._written({})

    def obligations(self) -> Iterator[Obligation]:
        self.setting.verify(None)
        # The distance can show that the iterates do not converge, but only the class's own metric speaks of rates.
        if self.metric != "distance" or self.limit < 1:
            self._require_own_metric()
        if self.limit <= 0:
            raise Rejected("a counterexample has a positive limit and no multipliers")
        yield self._replay()
