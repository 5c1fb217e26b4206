"""States a bound for every horizon, and reduces it in each cell to demands on a potential U_k, for k from 0 to N - 1.

The bound is first x ratio^(N - 1), where the ratio is 1 unless N stands in an exponent. U_0 is at most the initial
quantity, E U_(k+1) <= ratio E U_k, and after one more step the measure is at most first x U_(N-1) + floor.
Besides the terms of a rate's V, U may use a constant, the metric after an exact step, and a
record: the least expected metric of the whole run, or the sum of the metric so far.
"""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

from ratecert.certificates.axioms.classes.base import Member, Unknown
from ratecert.certificates.axioms.quantities import Measure
from ratecert.certificates.claims.base import Json
from ratecert.certificates.claims.descents import descents
from ratecert.certificates.claims.theorems.conjectures import Conjecture, Demand, Potential
from ratecert.certificates.claims.theorems.geometric import geometric
from ratecert.certificates.core import chains
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.forms import ONE, ZERO, Form
from ratecert.certificates.core.quotients import Number, sign, variable
from ratecert.certificates.core.regions import Cell
from ratecert.certificates.core.sorts import SCALAR
from ratecert.certificates.core.statements import Fact
from ratecert.certificates.core.terms import Term, build, named, number
from ratecert.certificates.format.fields import Field
from ratecert.certificates.format.infix import read_formula
from ratecert.certificates.format.rationals import Weights, power_above
from ratecert.certificates.methods.recurrence import State, at_rest, fixed_point, sets_of
from ratecert.certificates.settings.families import FIELDS, Family, coefficients, formula_texts
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.settings.starts import from_rest, unknown_starts
from ratecert.certificates.settings.unroll import iterates_counted, require_measure
from ratecert.certificates.witnesses.families import Witness
from ratecert.certificates.witnesses.far import attained_far, stirred
from ratecert.certificates.witnesses.horizons import attained
from ratecert.certificates.witnesses.points import power
from ratecert.certificates.witnesses.surds import Real, Undefined

CONSTANT, NEXT, RECORD = "1", "next", "record"
_RECORD = Form.value(RECORD)


def _demand(member: Unknown, parts: Iterable[tuple[Number, Mapping[str, Form]]], rest: Form, least: Any) -> Demand:
    """Gather the facts. The record is at most `least`, if that is a form."""

    def written_out(form: Form) -> Form:
        return form.substitute(member.definitions)

    def lazily(fact: Fact) -> Fact:
        return fact._replace(build=lambda: written_out(fact.build()))

    forms = [(k, {name: written_out(form) for name, form in terms.items()}) for k, terms in parts]
    facts = member.facts() | ({} if least is None else {"least": Fact.of(least - _RECORD)})
    plain = {name: Fact.of(form) for name, form in descents(member, facts).items()}
    return Demand(forms, written_out(rest), {name: lazily(fact) for name, fact in facts.items()} | plain)


def _times(terms: Mapping[str, Form], factor: Number) -> dict[str, Form]:
    return {name: form * factor for name, form in terms.items()}


@dataclass(frozen=True, eq=False)
class BoundConjecture(Conjecture):
    """From rest and for every N >= 1, the measure is at most bound x the initial quantity + floor."""

    is_rate = False
    metric: str
    initial: str
    over: str

    @classmethod
    def read(cls, stated: Field, *others: str) -> Self:
        stated.only(*others, *FIELDS, "bound", "floor", "metric", "initial", "over")
        formulas = {name: read_formula(stated[name]) for name in ("bound", "floor")}
        return cls(Family.read(stated), formulas, *(stated[name].text() for name in ("metric", "initial", "over")))

    def write(self) -> Json:
        measure = {"metric": self.metric, "initial": self.initial, "over": self.over}
        return self.family.write() | measure | formula_texts(self.formulas)

    @cached_property
    def hypotheses(self) -> list[Term]:
        return [*map(self.family.written_out, self.family.given), build(">=", named("N", SCALAR), number(1))]

    @cached_property
    def evaluable(self) -> Mapping[str, Term]:
        """The bound gives way to its first value and its ratio."""
        formulas = {name: self.family.written_out(formula) for name, formula in self.formulas.items()}
        return formulas | (geometric(formulas.pop("bound"))._asdict() if "bound" in formulas else {})

    def at(self, name: str, point: Weights) -> Real:
        if name != "bound":
            return super().at(name, point)
        first, ratio = self.at("first", point), self.at("ratio", point)
        try:
            return first if ratio == 1 else first * power(ratio, int(point["N"]) - 1)
        except Undefined as fault:
            raise Rejected(f"at these values {fault}") from None

    def bound_above(self, point: Weights) -> Real:
        """Return the bound, with a falling power rounded up, so that no horizon is too long."""
        first, ratio = self.at("first", point), self.at("ratio", point)
        if isinstance(ratio, Fraction) and 0 <= ratio < 1 and not first < 0:
            return first * power_above(ratio, int(point["N"]) - 1)
        return self.at("bound", point)

    def measure(self, horizon: int) -> Measure:
        return Measure(horizon, self.metric, self.initial, self.over)

    def require_one_measure(self, setting: Setting) -> None:
        require_measure(setting.function_class, self.measure(1))
        used = {name for each in (self.metric, self.initial) for name in setting.quantity(each).uses}
        if any("k" in self.family.parameters[name].symbols for name in used & self.family.parameters.keys()):
            raise InputError("a metric and an initial quantity may not use a step that depends on k")

    def _skips_start(self, setting: Setting) -> bool:
        return bool(setting.function_class.first_iterate or setting.quantity(self.metric).needs_step)

    def _is_floor_alone(self, cell: Cell, setting: Setting) -> bool:
        """A method that starts in a bounded set may have the bound 0. Then U_0 <= 0, and U has the factor 1."""
        return bool(sets_of(setting.schedule)) and not self.value("first", cell)

    def _terms(self, member: Any, setting: Setting, state: State, lookahead: int, record: Form) -> dict[str, Form]:
        terms: dict[str, Form] = member.terms(setting.recurrence, state, 1) | {CONSTANT: ONE}
        if lookahead > 1:
            terms[NEXT] = setting.quantity(self.metric).at(member, Member.advance(member, setting.recurrence, state))
        return terms if self.over == "last" else terms | {RECORD: record}

    def _start(self, cell: Cell, first: Setting, lookahead: int) -> Demand:
        member = first.unknown()
        state, initial = from_rest(member, first, self.initial, unknown_starts(member, first))
        initial = ZERO if self._is_floor_alone(cell, first) else initial
        counted = (
            None if self.over == "last" or self._skips_start(first) else first.quantity(self.metric).at(member, state)
        )
        terms = self._terms(member, first, state, lookahead, _RECORD if self.over == "best" else counted or ZERO)
        return _demand(member, [(Fraction(0), _times(terms, -1))], initial, counted if self.over == "best" else None)

    def _step(self, setting: Setting, lookahead: int, *, is_measured: bool) -> tuple[Any, dict[str, Form], State, Any]:
        """Take a step from any state. Return the member, the terms before it, and the state and the metric after it."""
        member = setting.unknown()
        state = member.any_state(setting.recurrence)
        terms = self._terms(member, setting, state, lookahead, _RECORD)
        state = member.advance(setting.recurrence, state)
        return member, terms, state, setting.quantity(self.metric).at(member, state) if is_measured else None

    def _decrease(self, k: Number, settings: Mapping[Number, Setting], lookahead: int, ratio: Number) -> Demand:
        now, then = settings[k], settings[k + 1]
        member, before, state, metric = self._step(now, lookahead, is_measured=self.over != "last")
        after = self._terms(member, then, state, lookahead, _RECORD + metric if self.over == "mean" else _RECORD)
        parts = [(k, _times(before, ratio)), (k + 1, _times(after, -1))]
        return _demand(member, parts, ZERO, metric if self.over == "best" else None)

    def _end(self, cell: Cell, last: Setting, lookahead: int) -> Demand:
        member, terms, _, metric = self._step(last, lookahead, is_measured=True)
        member.bound_from_below()
        count = cell["N"] + (not self._skips_start(last))
        measure = {"last": metric, "best": _RECORD, "mean": (_RECORD + metric) / count}[self.over]
        factor = Fraction(1) if self._is_floor_alone(cell, last) else self.value("first", cell)
        parts, rest = [(cell["N"] - 1, _times(terms, factor))], ONE * self.value("floor", cell)
        return _demand(member, parts, rest - measure, metric if self.over == "best" else None)

    def demands(self, cell: Cell, potential: Potential) -> dict[str, Demand]:
        """The first step is taken apart from the later ones, for which k is any positive number, or any below N - 1."""
        if potential.lookahead not in (1, 2) or potential.share != number(1):
            raise Rejected("a potential may look 1 or 2 steps ahead, and has no share")
        p, span, lookahead = variable("k"), cell["N"] - 1, potential.lookahead
        later = span * p / (1 + p) if "N" in self.family.inputs else p
        steps = {"first step": Fraction(0), "later steps": later} if span else {}
        indices = (Fraction(0), span, *(k + ahead for k in steps.values() for ahead in (0, 1)))
        settings = {k: self.family.at(cell, k) for k in dict.fromkeys(indices)}
        self.require_one_measure(first := settings[Fraction(0)])
        _require_one_rest(first, settings.values())
        return {
            "bound": Demand.of_sign(self.value("first", cell)),
            "ratio": Demand.of_sign(ratio := self.value("ratio", cell)),
            "floor": Demand.of_sign(self.value("floor", cell)),
            "start": self._start(cell, first, lookahead),
            **{name: self._decrease(k, settings, lookahead, ratio) for name, k in steps.items()},
            "end": self._end(cell, settings[span], lookahead),
        }

    def is_broken_by(self, limit: Fraction, setting: Setting, point: Weights) -> bool:
        """A witness that cannot be scaled up starts within an initial quantity of 1."""
        bound, floor = self.at("bound", point), self.at("floor", point)
        return limit > bound if setting.function_class.homogeneous else not bound < 0 and limit > bound + floor

    def reaches(self, setting: Setting, point: Weights, witness: Witness, limit: Fraction, noisy_steps: int) -> bool:
        members, measure = setting.function_class, self.measure(int(point["N"]))
        self.require_one_measure(setting)
        if noisy_steps:
            means = stirred(setting, self.metric, witness, measure.horizon)
            return measure.of([means[k] for k in iterates_counted(setting, measure)]) >= limit
        if measure.horizon * max(1, len(setting.recurrence.calls)) <= members.max_calls:
            return measure.size(setting.parameters) == 1 and attained(setting, measure, witness) >= limit
        return members.homogeneous and attained_far(setting, measure, witness) >= limit

    def conclude(self, cell: Cell, shown: Set[str]) -> None:
        """The chain is first x ratio^(N - 1 - k) E U_k + floor, which is held at its last value from k = N - 1 on."""
        steps = set() if cell["N"] == 1 else {"first step", "later steps"}
        signs = {"bound", "ratio"}
        grounds = {chains.STARTS: {*signs, "start"}, chains.FALLS: {*signs, *steps}, chains.ENDS: {"end"}}
        chains.conclude([premise for premise, needed in grounds.items() if needed <= shown])


def _require_one_rest(first: Setting, settings: Iterable[Setting]) -> None:
    """A run starts where all its steps rest, and is measured from the first variable that its first step reads."""
    names = first.function_class.term_names
    start, rest = at_rest(first.schedule), fixed_point(first.schedule, names)
    if any(at_rest(each.schedule) != start or fixed_point(each.schedule, names) != rest for each in settings):
        raise Rejected("the state at which the method rests changes with k")
    if any(len(place.coefficients) > 1 for place in rest.values()):
        for deciding in (*coefficients(first.recurrence), *(share - 1 for share in start.values())):
            sign(deciding)
