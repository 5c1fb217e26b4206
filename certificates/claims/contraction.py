"""Rebuilds, from the recurrence and the class alone, what must be shown for a function V to contract."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from ratecert.certificates.axioms.classes.base import Unknown
from ratecert.certificates.claims.base import Prove, by_combination, weighted_sum
from ratecert.certificates.core.combinations import Combination
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.forms import ONE, ZERO, Form
from ratecert.certificates.core.statements import Fact, Statement
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.methods.recurrence import MAX_CALLS
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.settings.starts import from_rest, unknown_starts

MAX_LOOKAHEAD = 4


@dataclass(frozen=True)
class Contraction:
    """A contraction says E V_k <= rate^k V_0 + floor and V >= the metric, for a weighted sum V of the class's terms.

    The terms may use the exact oracle calls of the next `lookahead` steps.
    At rest, V_0 <= `start` x the initial quantity of the metric's kind, if there is a `start`.
    """

    lyapunov: Weights
    rate: Fraction
    floor: Fraction = Fraction(0)
    lookahead: int = 1
    start: Fraction | None = None


# A proof is a contraction, with the weight of each named inequality in each requirement.
Proof = tuple[Contraction, Mapping[str, Weights]]


@dataclass(frozen=True)
class Requirement:
    """The facts must show that the sum of weight * (fixed + rate * with_rate) over V's terms is at least `least`.

    The sum is granted (1 - rate) floor `per_floor`, and start `per_start`. A search leaves V and the rate open, while a
    claim fixes them and so makes this an obligation.
    """

    fixed: Mapping[str, Form]
    with_rate: Mapping[str, Form]
    least: Form
    facts: Mapping[str, Form]
    equalities: frozenset[str]
    member: Unknown | None = None
    per_floor: Form = ZERO
    per_start: Form = ZERO

    def goal(self, contraction: Contraction) -> Form:
        """Return the form that must be nonnegative."""
        fixed = weighted_sum(contraction.lyapunov, self.fixed, "term")
        fixed += (1 - contraction.rate) * contraction.floor * self.per_floor + (contraction.start or 0) * self.per_start
        return fixed + contraction.rate * weighted_sum(contraction.lyapunov, self.with_rate, "term") - self.least

    def remainder(self, contraction: Contraction, multipliers: Mapping[str, Fraction]) -> Form:
        return self.goal(contraction) - weighted_sum(multipliers, self.facts, "inequality")

    def obligation(self, name: str, contraction: Contraction, multipliers: Weights) -> Prove:
        hypotheses = {fact: Fact.of(form, equality=fact in self.equalities) for fact, form in self.facts.items()}
        return by_combination(name, Statement(hypotheses, [Fact.of(self.goal(contraction))]), Combination(multipliers))


def _requirement(member: Unknown, fixed: Mapping[str, Form], with_rate: Mapping[str, Form], least: Form) -> Requirement:
    def written_out(forms: Mapping[str, Form]) -> dict[str, Form]:
        return {name: form.substitute(member.definitions) for name, form in forms.items()}

    facts = member.facts()
    return Requirement(
        written_out(fixed),
        written_out(with_rate),
        least.substitute(member.definitions),
        written_out({name: fact.build() for name, fact in facts.items()}),
        frozenset(name for name, fact in facts.items() if fact.equality),
        member,
    )


def _start_requirement(setting: Setting, lookahead: int) -> Requirement:
    member = setting.function_class.unknown()
    state, initial = from_rest(member, setting, setting.metric_name, unknown_starts(member, setting))
    terms = {name: -form for name, form in member.terms(setting.recurrence, state, lookahead).items()}
    owed = _requirement(member, terms, dict.fromkeys(terms, ZERO), ZERO)
    return replace(owed, per_start=initial.substitute(member.definitions))


def require_lookahead(setting: Setting, lookahead: int) -> None:
    calls = 0 if setting.function_class.is_finite_sum else len(setting.recurrence.calls)
    if not (1 <= lookahead <= MAX_LOOKAHEAD and lookahead * calls <= MAX_CALLS):
        raise Rejected(f"V may look 1 to {MAX_LOOKAHEAD} steps ahead, and at {MAX_CALLS} oracle calls")


def requirements(setting: Setting, lookahead: int = 1, *, start: bool = False) -> dict[str, Requirement]:
    """Require `decrease`, E V' <= rate V + (1 - rate) floor, and `domination`, V >= metric, each from every state.

    With `start`, require too that at rest V is at most a multiple of the initial quantity.
    """
    members, step = setting.function_class, setting.recurrence

    member = setting.unknown()
    state = member.any_state(step)
    before = member.terms(step, state, lookahead)
    after = member.terms_after(step, state, lookahead)
    decrease = _requirement(member, {name: -form for name, form in after.items()}, before, ZERO)

    member = members.unknown()
    state = member.any_state(step)
    terms, metric = member.terms(step, state, lookahead), setting.quantity(setting.metric_name).at(member, state)
    domination = _requirement(member, terms, dict.fromkeys(terms, ZERO), metric)
    owed = {"decrease": replace(decrease, per_floor=ONE), "domination": domination}
    return owed | {"start": _start_requirement(setting, lookahead)} if start else owed


def contraction_obligations(
    contraction: Contraction, owed: Mapping[str, Requirement], multipliers: Mapping[str, Weights]
) -> Iterator[Prove]:
    """With E V' <= rate V + (1 - rate) floor at every state, E V_k <= rate^k V_0 + floor follows, as rate >= 0."""
    if not 0 <= contraction.rate < 1:
        raise Rejected("the rate must be at least 0 and below 1")
    if contraction.floor < 0 or (contraction.start or 0) < 0:
        raise Rejected("the floor or the start is negative")
    if set(multipliers) != set(owed):
        raise Rejected(f"the evidence must have multipliers for exactly: {', '.join(owed)}")
    for name, requirement in owed.items():
        yield requirement.obligation(name, contraction, multipliers[name])
