"""A bound over a horizon says how large a quantity can be after so many steps from rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Self

from ratecert.certificates.axioms.classes.base import Unknown
from ratecert.certificates.axioms.quantities import Measure
from ratecert.certificates.claims.base import (
    Claim,
    Json,
    Obligation,
    Prove,
    Replay,
    Summary,
    by_combination,
    weighted_sum,
)
from ratecert.certificates.claims.counterexample import FIELDS, read_limit, witnessed
from ratecert.certificates.claims.guarantees import Guarantee, OverHorizon
from ratecert.certificates.core.combinations import Combination
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.forms import ONE, Form
from ratecert.certificates.core.statements import Fact, Statement
from ratecert.certificates.format.fields import Field, require_common_denominator, spelt
from ratecert.certificates.format.rationals import Weights, exact_text
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.settings.storage import read_setting, recurrence_document, setting_document
from ratecert.certificates.settings.unroll import Measured, citable, mean, require_measure, unknown_run
from ratecert.certificates.witnesses.families import Witness
from ratecert.certificates.witnesses.horizons import attained
from ratecert.certificates.witnesses.storage import witness_document


def measure_summary(measure: Measure, changes: Sequence[Weights] = ()) -> Summary:
    return Summary(horizon=measure.horizon, initial=measure.initial, over=measure.over, schedule=list(changes) or None)


@dataclass(frozen=True)
class Bound(Claim):
    """A bound says measure <= bound x the initial quantity + floor on every member, and >= limit x that on one.

    Where the class is not homogeneous, that one starts within the size, and the limit multiplies the size.
    `iterates` holds the weights of an average of the metric, which is never below its least.
    """

    kind = "horizon"
    setting: Setting
    measure: Measure
    bound: Fraction
    floor: Fraction
    limit: Fraction
    witness: Witness | None
    multipliers: Weights
    iterates: Weights

    @classmethod
    def read(cls, stated: Field, evidence: Field) -> Self:
        stated.only(*FIELDS, "schedule", "steps", "horizon", "initial", "over", "bound", "floor")
        evidence.only("witness", "multipliers", "iterates")
        setting = read_setting(stated, stated["schedule"].elements())
        if "steps" in stated:
            setting = replace(setting, changes=tuple(step.weights() for step in stated["steps"].elements()))
        metric, limit, witness = read_limit(stated, evidence)
        measure = Measure(stated["horizon"].count(), metric, stated["initial"].text(), stated["over"].text())
        weights, iterates = evidence["multipliers"].weights(), evidence["iterates"].weights()
        require_common_denominator([*weights.values(), *iterates.values()])
        bound, floor = stated["bound"].number(), stated["floor"].number()
        return cls(setting, measure, bound, floor, limit, witness, weights, iterates)

    def write(self) -> tuple[Json, Json]:
        stated = setting_document(self.setting) | vars(self.measure)
        stated |= spelt({"bound": self.bound, "floor": self.floor, "limit": self.limit})
        stated["schedule"] = list(map(recurrence_document, self.setting.schedule))
        stated |= {"steps": list(map(spelt, self.setting.changes))} if self.setting.changes else {}
        evidence = {"multipliers": spelt(self.multipliers, exact_text), "iterates": spelt(self.iterates, exact_text)}
        return stated, evidence | ({"witness": witness_document(self.witness)} if self.witness else {})

    @property
    def at_size(self) -> Fraction:
        """Express the bound and the floor as one factor on a start of the stated size."""
        return self.bound + self.floor / self.measure.size(self.setting.parameters)

    @property
    def optimal(self) -> bool:
        """Say whether the witness attains the bound, from a start of the stated size."""
        return self.limit == self.at_size

    def bounded(self, run: Measured) -> Form:
        """Return the metric or, for the best iterate, an average of it."""
        if self.measure.over != "best":
            if self.iterates:
                raise Rejected("only a bound on the best iterate has weights for the iterates")
            return mean(run.metrics)
        if sum(self.iterates.values()) != 1 or min(self.iterates.values()) < 0:
            raise Rejected("the weights of the iterates must be nonnegative, and sum to 1")
        return weighted_sum(self.iterates, run.metrics, "iterate")

    def goal(self, run: Measured) -> Form:
        goal: Form = self.bound * run.initial + self.floor * ONE - self.bounded(run)
        return goal

    def upper_bound(self, member: Unknown, run: Measured) -> Prove:
        statement = Statement(citable(member), [Fact.of(self.goal(run))], member.definitions)
        if self.bound < 0 or self.floor < 0:
            raise Rejected("the bound and the floor must be at least 0")
        return by_combination("the bound", statement, Combination(self.multipliers))

    def _is_attained(self, traced: tuple[Unknown, Measured]) -> bool:
        return 0 <= self.limit <= (attained(self.setting, self.measure, self.witness, traced) if self.witness else 0)

    def obligations(self) -> Iterator[Obligation]:
        self.setting.verify(self.measure.horizon)
        require_measure(self.setting.function_class, self.measure)
        yield self.upper_bound(*(traced := unknown_run(self.setting, self.measure)))
        if self.limit > self.at_size:
            raise Rejected("the bound is below the limit that the same claim sets to it")
        yield Replay(partial(self._is_attained, traced), "on the witness the method does better than the claimed limit")

    def guarantees(self) -> list[Guarantee]:
        return [OverHorizon(self.measure, self.bound, self.floor)]

    def summary(self) -> Summary:
        about = witnessed(self.setting, self.measure.metric, self.limit, self.witness)
        about |= measure_summary(self.measure, self.setting.changes)
        return about | Summary(evidence="certificate", bound=self.bound, floor=self.floor, optimal=self.optimal)

    def subject(self) -> Setting:
        return self.setting

    def worst_member(self) -> Witness | None:
        return self.witness
