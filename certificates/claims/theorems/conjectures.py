"""A conjecture is the statement of a theorem. It says what must be shown in each cell of its parameters."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from ratecert.certificates.axioms.classes import FINITE
from ratecert.certificates.claims.base import Json, require_names
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.forms import ONE, Form, weighted
from ratecert.certificates.core.quotients import Number, variables_in
from ratecert.certificates.core.regions import Cell, evaluated
from ratecert.certificates.core.statements import Fact
from ratecert.certificates.core.terms import Term, number
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.settings.families import Family, coefficients
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.witnesses.families import Witness
from ratecert.certificates.witnesses.points import Entry, Evaluation, Point
from ratecert.certificates.witnesses.surds import Real, Undefined

MAX_VARYING_STEPS = 10_000


class Potential(NamedTuple):
    """A potential has a formula for the weight of each term. It is at least `share` x the metric, if it is a rate's."""

    weights: Mapping[str, Term]
    lookahead: int = 1
    share: Term = number(1)


class Demand(NamedTuple):
    """A demand says that, given the facts, `rest` plus the potential's terms is nonnegative.

    Each of the `parts` has a form for each term, and the value of k at which that term's weight is taken.
    """

    parts: Sequence[tuple[Number, Mapping[str, Form[Any]]]]
    rest: Form[Any]
    facts: Mapping[str, Fact]

    @staticmethod
    def of_sign(value: Number) -> Demand:
        return Demand((), value * ONE, {})


def exactly(formula: Term, point: Weights) -> Real:
    """Return a formula's value at a point, with its roots exact, or that of a relation as 1 or 0."""
    evaluation = Evaluation(Point(entries={name: [Entry(None, (), (x,))] for name, x in point.items()}))
    try:
        return Fraction(evaluation.holds_at(formula, 0)) if formula.is_formula else evaluation.value(formula)[0]
    except Undefined as fault:
        raise Rejected(f"at these values {fault}") from None


@dataclass(frozen=True, eq=False)
class Conjecture(ABC):
    """The `formulas` are the floor, and the rate or the bound. One that is yet to be found is left out.

    A rate may state its V as `lyapunov`. For a bound that is no part of the claim, but a potential for a search to try.
    """

    family: Family
    formulas: Mapping[str, Term]
    lyapunov: Mapping[str, Term] | None = field(default=None, kw_only=True)
    is_rate: ClassVar[bool]

    @abstractmethod
    def write(self) -> Json: ...

    @abstractmethod
    def demands(self, cell: Cell, potential: Potential) -> dict[str, Demand]:
        """Say what the potential's terms must do in the cell. Its weights play no part."""

    @abstractmethod
    def is_broken_by(self, limit: Fraction, setting: Setting, point: Weights) -> bool:
        """Say whether a witness that reaches the limit without noise contradicts the conjecture at the point."""

    @abstractmethod
    def reaches(self, setting: Setting, point: Weights, witness: Witness, limit: Fraction, noisy_steps: int) -> bool:
        """Replay the witness, from its start or for so many noisy steps from the solution."""

    def conclude(self, cell: Cell, shown: Set[str]) -> None:  # noqa: B027 - a rate claims just one step
        """Return only if these demands, once met, give the conjecture."""

    @cached_property
    def hypotheses(self) -> list[Term]:
        return list(map(self.family.written_out, self.family.given))

    @cached_property
    def names(self) -> list[str]:
        """List the names that are left open."""
        formulas = map(self.family.written_out, [*self.formulas.values(), *self.hypotheses])
        return sorted(self.family.symbols.union(*(formula.symbols for formula in formulas)) - {"k"})

    @cached_property
    def evaluable(self) -> Mapping[str, Term]:
        """Return the formulas as a cell can evaluate them."""
        return {name: self.family.written_out(formula) for name, formula in self.formulas.items()}

    def value(self, name: str, cell: Cell) -> Number:
        return evaluated(self.evaluable[name], cell)

    def at(self, name: str, point: Weights) -> Real:
        if name not in self.evaluable:
            raise Rejected(f"the statement has no {name}")
        return exactly(self.evaluable[name], point)

    def setting(self, point: Weights) -> Setting:
        """Return the steps at a point, up to its N."""
        count = int(point["N"]) if "k" in self.family.symbols else 1
        if count > MAX_VARYING_STEPS:
            raise Rejected(f"steps that depend on k are written out up to the limit of {MAX_VARYING_STEPS:,}")
        steps = [self.family.at(point, Fraction(k)) for k in range(count)]
        if variables_in(x for step in steps for x in (*step.parameters.values(), *coefficients(step.recurrence))):
            raise Rejected("at these values a parameter is irrational")
        varying = [name for name, formula in self.family.parameters.items() if "k" in formula.symbols]
        changes = tuple({name: step.parameters[name] for name in varying} for step in steps if varying)
        return replace(steps[0], schedule=tuple(step.recurrence for step in steps), changes=changes)

    def failures(self, point: Weights) -> list[Term]:
        return [each for each in self.hypotheses if not exactly(each, point)]

    def require_met(self, point: Weights) -> None:
        self.family.verify()
        if self.family.class_name.startswith(FINITE) and not self.is_rate:
            raise Rejected("a theorem about a finite sum states a linear rate")
        if set(point) != set(self.names) or point.get("N", 1).denominator != 1 or self.failures(point):
            raise Rejected("the stated values are not one for each open name that together meet the hypotheses")

    def goal(self, demand: Demand, cell: Cell, potential: Potential) -> Form[Any]:
        weights = {name: self.family.written_out(formula) for name, formula in potential.weights.items()}
        parts = [(Fraction(1), demand.rest)]
        for k, forms in demand.parts:
            require_names(weights, forms, "term")
            known = cell if k is None else {**cell, "k": k}
            parts += [(evaluated(formula, known), forms[name]) for name, formula in weights.items()]
        return weighted(parts)
