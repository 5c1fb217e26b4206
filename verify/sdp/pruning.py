"""Leaves out the facts and the terms of V that would rule out an interior point, or make it lie on a line."""

from collections.abc import Mapping
from dataclasses import replace

from ratecert.certificates.axioms.classes.base import NOISE
from ratecert.certificates.axioms.classes.sums import Sum
from ratecert.certificates.claims.contraction import Requirement
from ratecert.certificates.core.forms import ONE, Form
from ratecert.certificates.settings.setting import Setting
from ratecert.solvers.arrays.exact import rational_matrix, reduced


def _independent(forms: Mapping[str, Form]) -> set[str]:
    """Return the names of the forms that are no combination of earlier ones."""
    columns = [{**form.values, **form.products} for form in forms.values()]
    keys = list(dict.fromkeys(key for column in columns for key in column))
    if not keys:
        return set()
    names = list(forms)
    return {names[pivot] for pivot in reduced(rational_matrix([[c.get(key, 0) for c in columns] for key in keys]))[1]}


def form_symbols(form: Form) -> set[str]:
    return {*form.values, *(symbol for _, *pair in form.products for symbol in pair)}


def _homogeneous(requirement: Requirement) -> Requirement:
    """Drop the variances' constants, which the floor pays for, and orthogonality to what nothing else sees."""
    others = [fact for name, fact in requirement.facts.items() if not name.startswith("unbiased")]
    seen = set().union(*map(form_symbols, [*others, *requirement.fixed.values(), *requirement.with_rate.values()]))
    facts = {
        name: fact - fact.values.get("1", 0) * ONE if name.startswith((f"variance({NOISE}", "error(")) else fact
        for name, fact in requirement.facts.items()
        if form_symbols(fact) <= seen
    }
    return replace(requirement, facts=facts)


def pruned(setting: Setting, owed: Mapping[str, Requirement]) -> Mapping[str, Requirement]:
    members = setting.function_class
    owed = {**owed, "decrease": _homogeneous(owed["decrease"])} if setting.noise or setting.has_floor else owed
    if not isinstance(members, Sum):
        return owed
    # Nothing in V bounds the gradients at the solution or a constant; and the gap does not bound the distance.
    loose = {"1", *(f"{name}*" for name in members.term_names), *(f"least {name}" for name in members.term_names)}
    moves = (
        name for x in owed.values() for move in getattr(x.member, "moves", {}).values() for name in move.coefficients
    )
    loose |= {"x0", "x offset", *moves} if members.metric_name == "gap" else set()

    def usable(forms: Mapping[str, Form]) -> dict[str, Form]:
        return {name: form for name, form in forms.items() if loose.isdisjoint(form_symbols(form))}

    def equations(requirement: Requirement) -> dict[str, Form]:
        return {name: fact for name, fact in usable(requirement.facts).items() if name in requirement.equalities}

    terms = _independent(equations(owed["domination"]) | usable(owed["domination"].fixed))

    def smaller(requirement: Requirement) -> Requirement:
        repeated = requirement.equalities - _independent(equations(requirement))
        return replace(
            requirement,
            fixed={name: form for name, form in requirement.fixed.items() if name in terms},
            facts={name: fact for name, fact in usable(requirement.facts).items() if name not in repeated},
        )

    return {name: smaller(requirement) for name, requirement in owed.items()}
