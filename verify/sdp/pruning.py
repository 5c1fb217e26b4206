"""Leaves out the facts and the terms of V that would rule out an interior point, or make it lie on a line."""

from collections.abc import Mapping
from dataclasses import replace

from ratecert.certificates.algebra import Form
from ratecert.certificates.classes.sums import Sum
from ratecert.certificates.obligations import Obligation
from ratecert.certificates.settings import Setting
from ratecert.solvers.exact import rational_matrix, reduced


def _independent(forms: Mapping[str, Form]) -> set[str]:
    """Those that are no combination of earlier ones."""
    columns = [{**form.values, **form.products} for form in forms.values()]
    keys = list(dict.fromkeys(key for column in columns for key in column))
    if not keys:
        return set()
    names = list(forms)
    return {names[pivot] for pivot in reduced(rational_matrix([[c.get(key, 0) for c in columns] for key in keys]))[1]}


def pruned(setting: Setting, owed: Mapping[str, Obligation]) -> Mapping[str, Obligation]:
    members = setting.function_class
    if not isinstance(members, Sum):
        return owed
    # Nothing in V bounds the gradients at the solution or a constant; and the gap does not bound the distance.
    loose = {"1", *(f"{name}*" for name in members.term_names), *(f"least {name}" for name in members.term_names)}
    loose |= {"x0"} if members.metric_name == "gap" else set()

    def usable(forms: Mapping[str, Form]) -> dict[str, Form]:
        return {
            name: form
            for name, form in forms.items()
            if loose.isdisjoint([*form.values, *(symbol for _, *pair in form.products for symbol in pair)])
        }

    def equations(obligation: Obligation) -> dict[str, Form]:
        return {name: fact for name, fact in usable(obligation.facts).items() if name in obligation.equalities}

    terms = _independent(equations(owed["domination"]) | usable(owed["domination"].fixed))

    def smaller(obligation: Obligation) -> Obligation:
        repeated = obligation.equalities - _independent(equations(obligation))
        return replace(
            obligation,
            fixed={name: form for name, form in obligation.fixed.items() if name in terms},
            facts={name: fact for name, fact in usable(obligation.facts).items() if name not in repeated},
        )

    return {name: smaller(obligation) for name, obligation in owed.items()}
