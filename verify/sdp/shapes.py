"""Writes a user's formula for V in the terms of the class."""

import re
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from ratecert.certificates.axioms.formulas import OnMember, require_differences, state_formula
from ratecert.certificates.claims.base import weighted_sum
from ratecert.certificates.claims.contraction import MAX_LOOKAHEAD, Requirement
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.forms import ONE, Form
from ratecert.certificates.core.terms import Term
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.methods.equations import solve
from ratecert.certificates.methods.recurrence import MAX_CALLS
from ratecert.certificates.settings.setting import Setting

STATED = "V"
_UNFIT = (
    "V must be a sum of multiples of f(z) - f_star and of inner products of offsets and gradients, where z is the "
    "iterate or a point at which the next steps call an oracle"
)


class Shape(NamedTuple):
    """A shape has the weight of each term in V, and says how many steps they look ahead."""

    weights: dict[str, Any]
    lookahead: int

    def confined(self, owed: Mapping[str, Requirement]) -> dict[str, Requirement]:
        """Return the requirements with V as their one term, so that a search chooses only its factor."""

        def whole(terms: Mapping[str, Form]) -> dict[str, Form]:
            return {STATED: weighted_sum(self.weights, terms, "term")}

        return {name: replace(x, fixed=whole(x.fixed), with_rate=whole(x.with_rate)) for name, x in owed.items()}

    def scaled(self, found: Weights) -> Weights:
        return {name: found.get(STATED, 0) * weight for name, weight in self.weights.items()}


def stated_shape(text: str | None, setting: Setting) -> Shape | None:
    if text is None:
        return None
    setting.function_class.require_plain("--lyapunov")
    return shape_of(state_formula(text, setting.recurrence), setting, setting.parameters)


def shape_of(
    formula: Term, setting: Setting, numbers: Mapping[str, Any], further: Mapping[str, Form] | None = None
) -> Shape:
    """With `further` terms, V may look only one step ahead."""
    step = setting.recurrence
    if setting.function_class.is_paired:
        require_differences(formula, numbers, step)
    for lookahead in range(1, 1 + min(1 if further else MAX_LOOKAHEAD, MAX_CALLS // max(1, len(step.calls)))):
        member = setting.function_class.unknown()
        state = member.any_state(step)
        terms = member.terms(step, state, lookahead) | dict(further or {})
        meaning = OnMember(member, numbers, state, member.rest(setting.schedule))
        meaning.known = {
            name: meaning.held(form) for name, form in terms.items() if name.isidentifier()
        } | meaning.known
        try:
            whole = meaning.scalar(formula, ONE)
        except InputError as error:
            raise InputError(f"in V, {error}") from None
        # Of two names for one term, the one that speaks of the iterate is taken.
        names = sorted(terms, key=lambda name: len(re.findall(r"\[\d", name)))
        forms = (form.substitute(member.definitions) for form in (*map(terms.__getitem__, names), whole))
        columns = [{**form.values, **form.products} for form in forms]
        keys = dict.fromkeys(key for column in columns for key in column)
        try:
            found = solve(([column.get(key, Fraction(0)) for column in columns] for key in keys), len(names))
        except Rejected:
            continue
        if found is not None:
            return Shape({name: weight for name, weight in zip(names, found, strict=True) if weight}, lookahead)
    raise InputError(_UNFIT)
