"""What must be shown for a rate to hold, rebuilt from the recurrence and the class alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from ratecert.certificates.algebra import ZERO, Form
from ratecert.certificates.claims import Contraction, Setting, Weights
from ratecert.certificates.errors import Rejected, quoted
from ratecert.certificates.model import Model
from ratecert.certificates.recurrence import State


def weighted_sum(weights: Weights, forms: Mapping[str, Form], kind: str) -> Form:
    for name in weights:
        if name not in forms:
            raise Rejected(f"the class has no {kind} named {quoted(name)} here")
    return sum((weight * forms[name] for name, weight in weights.items()), ZERO)


@dataclass(frozen=True)
class Obligation:
    """To show from the facts: the sum of weight * (fixed + rate * with_rate) over V's terms is at least `least`."""

    fixed: Mapping[str, Form]
    with_rate: Mapping[str, Form]
    least: Form
    facts: Mapping[str, Form]
    model: Model

    def goal(self, contraction: Contraction) -> Form:
        """The form that must be nonnegative."""
        fixed = weighted_sum(contraction.lyapunov, self.fixed, "term")
        return fixed + contraction.rate * weighted_sum(contraction.lyapunov, self.with_rate, "term") - self.least

    def remainder(self, contraction: Contraction, multipliers: Mapping[str, Fraction]) -> Form:
        return self.goal(contraction) - weighted_sum(multipliers, self.facts, "inequality")


def _any_state(setting: Setting) -> tuple[Model, State]:
    model = Model()
    return model, {name: model.free_point(vector.space) for name, vector in setting.recurrence.successor.items()}


def obligations(setting: Setting) -> dict[str, Obligation]:
    """`decrease` is rate V - V' >= 0 and `domination` is V >= metric, each from every state."""
    members = setting.function_class

    model, state = _any_state(setting)
    before = members.terms(model, state)
    successor = setting.recurrence.advance(partial(members.call, model), state)
    after = {name: -form for name, form in members.terms(model, successor).items()}
    decrease = Obligation(after, before, ZERO, dict(members.inequalities(model)), model)

    model, state = _any_state(setting)
    terms, metric = members.terms(model, state), members.metric(model, state)
    domination = Obligation(terms, dict.fromkeys(terms, ZERO), metric, dict(members.inequalities(model)), model)
    return {"decrease": decrease, "domination": domination}
