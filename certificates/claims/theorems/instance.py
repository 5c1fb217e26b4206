"""An instance is a theorem about every horizon, taken at one horizon and at values that meet its hypotheses."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

from ratecert.certificates.axioms.quantities import Measure
from ratecert.certificates.claims.base import Claim, Json, Obligation, Summary
from ratecert.certificates.claims.counterexample import witnessed
from ratecert.certificates.claims.guarantees import Guarantee, OverHorizon
from ratecert.certificates.claims.horizon import measure_summary
from ratecert.certificates.claims.theorems.bounds import BoundConjecture
from ratecert.certificates.claims.theorems.theorem import Theorem
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.format.fields import Field, spelt
from ratecert.certificates.format.rationals import Weights, ratio_text
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.settings.unroll import require_measure


@dataclass(frozen=True, eq=False)
class Instance(Claim):
    """The `values` include N. The `bound` and the `floor` are at least what the theorem's formulas give there."""

    kind = "instance"
    theorem: Theorem
    values: Weights
    bound: Fraction
    floor: Fraction

    @classmethod
    def read(cls, stated: Field, evidence: Field) -> Self:
        theorem = Theorem.proved(
            BoundConjecture.read(stated.only("kind", "theorem", "values", "bound", "floor")["theorem"]), evidence
        )
        return cls(theorem, stated["values"].weights(), stated["bound"].number(), stated["floor"].number())

    def write(self) -> tuple[Json, Json]:
        stated, evidence = self.theorem.write()
        return {
            "values": spelt(self.values),
            **spelt({"bound": self.bound, "floor": self.floor}, ratio_text),
            "theorem": stated,
        }, evidence

    @cached_property
    def setting(self) -> Setting:
        return self.theorem.conjecture.setting(self.values)

    @property
    def measure(self) -> Measure:
        conjecture: Any = self.theorem.conjecture
        measure: Measure = conjecture.measure(int(self.values["N"]))
        return measure

    def obligations(self) -> Iterator[Obligation]:
        conjecture: Any = self.theorem.conjecture
        conjecture.require_met(self.values)
        if self.bound < conjecture.bound_above(self.values) or self.floor < conjecture.at("floor", self.values):
            raise Rejected("the bound or the floor is below the theorem's")
        require_measure(self.setting.function_class, self.measure)
        yield from self.theorem.obligations()

    def guarantees(self) -> list[Guarantee]:
        return [OverHorizon(self.measure, self.bound, self.floor)]

    def summary(self) -> Summary:
        about = witnessed(self.setting, self.measure.metric, Fraction(0), None) | measure_summary(self.measure)
        return about | Summary(evidence="certificate", bound=self.bound, floor=self.floor)

    def subject(self) -> Setting:
        return self.setting
