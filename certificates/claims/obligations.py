"""What must be shown for a rate to hold, rebuilt from the recurrence and the class alone."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from ratecert.certificates.axioms.classes.base import Unknown
from ratecert.certificates.claims.rate import Contraction
from ratecert.certificates.core.errors import Rejected, quoted
from ratecert.certificates.core.forms import ONE, ZERO, Form, weighted
from ratecert.certificates.core.matrices import is_semidefinite
from ratecert.certificates.settings.setting import Setting, Weights
from ratecert.certificates.settings.starts import from_rest, unknown_starts


def require_names(names: Collection[str], known: Collection[str], kind: str) -> None:
    for name in names:
        if name not in known:
            raise Rejected(f"the class has no {kind} named {quoted(name)} here")


def weighted_sum(weights: Weights, forms: Mapping[str, Form], kind: str) -> Form:
    require_names(weights, forms, kind)
    return weighted((weight, forms[name]) for name, weight in weights.items())


def require_signs(where: str, multipliers: Weights, equalities: Collection[str]) -> None:
    for fact, weight in multipliers.items():
        if weight < 0 and fact not in equalities:
            raise Rejected(f"in {where}, the multiplier of {quoted(fact)} is negative")


def require_squares(where: str, remainder: Form) -> None:
    """A constant that is left over is a square too."""
    if values := set(remainder.values) - {"1"}:
        raise Rejected(f"in {where}, the function value {min(values)} does not cancel")
    if remainder.values.get("1", 0) < 0:
        raise Rejected(f"in {where}, the floor does not cover the constant terms")
    for space in remainder.spaces():
        if not is_semidefinite(remainder.matrix(space)):
            raise Rejected(f"in {where}, what remains in the space of {space} is not a sum of squares")


@dataclass(frozen=True)
class Obligation:
    """To show from the facts: the sum of weight * (fixed + rate * with_rate) over V's terms is at least `least`.

    The sum is granted (1 - rate) floor `per_floor`, and start `per_start`.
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
        """The form that must be nonnegative."""
        fixed = weighted_sum(contraction.lyapunov, self.fixed, "term")
        fixed += (1 - contraction.rate) * contraction.floor * self.per_floor + (contraction.start or 0) * self.per_start
        return fixed + contraction.rate * weighted_sum(contraction.lyapunov, self.with_rate, "term") - self.least

    def remainder(self, contraction: Contraction, multipliers: Mapping[str, Fraction]) -> Form:
        return self.goal(contraction) - weighted_sum(multipliers, self.facts, "inequality")

    def verify(self, name: str, contraction: Contraction, multipliers: Weights) -> None:
        """The goal must be a nonnegative combination of facts plus a sum of squares."""
        require_signs(name, multipliers, self.equalities)
        require_squares(name, self.remainder(contraction, multipliers))


def _obligation(member: Unknown, fixed: Mapping[str, Form], with_rate: Mapping[str, Form], least: Form) -> Obligation:
    def written_out(forms: Mapping[str, Form]) -> dict[str, Form]:
        return {name: form.substitute(member.definitions) for name, form in forms.items()}

    facts = member.facts()
    return Obligation(
        written_out(fixed),
        written_out(with_rate),
        least.substitute(member.definitions),
        written_out({name: fact.build() for name, fact in facts.items()}),
        frozenset(name for name, fact in facts.items() if fact.equality),
        member,
    )


def _start(setting: Setting, lookahead: int) -> Obligation:
    member = setting.function_class.unknown()
    state, initial = from_rest(member, setting, setting.function_class.metric_name, unknown_starts(member, setting))
    terms = {name: -form for name, form in member.terms(setting.recurrence, state, lookahead).items()}
    owed = _obligation(member, terms, dict.fromkeys(terms, ZERO), ZERO)
    return replace(owed, per_start=initial.substitute(member.definitions))


def obligations(setting: Setting, lookahead: int = 1, *, start: bool = False) -> dict[str, Obligation]:
    """`decrease` is E V' <= rate V + (1 - rate) floor and `domination` is V >= metric, each from every state.

    `start` is that at rest, V is at most a multiple of the initial quantity.
    """
    members, step = setting.function_class, setting.recurrence

    member = setting.unknown()
    state = member.any_state(step)
    before = member.terms(step, state, lookahead)
    after = member.terms(step, member.advance(step, state), lookahead)
    decrease = _obligation(member, {name: -form for name, form in after.items()}, before, ZERO)

    member = members.unknown()
    state = member.any_state(step)
    terms, metric = member.terms(step, state, lookahead), member.metric(members.metric_name, state)
    domination = _obligation(member, terms, dict.fromkeys(terms, ZERO), metric)
    owed = {"decrease": replace(decrease, per_floor=ONE), "domination": domination}
    return owed | {"start": _start(setting, lookahead)} if start else owed
