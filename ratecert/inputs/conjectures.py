"""Reads the question that `theorem` is asked."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from ratecert.certificates.axioms.classes import function_class
from ratecert.certificates.axioms.kinds.base import CONSTANTS
from ratecert.certificates.axioms.noise import VARIANCES, noise_names
from ratecert.certificates.axioms.quantities import is_formula
from ratecert.certificates.claims.theorems.bounds import BoundConjecture
from ratecert.certificates.claims.theorems.conjectures import Conjecture
from ratecert.certificates.claims.theorems.geometric import geometric, has_powers
from ratecert.certificates.claims.theorems.rates import RateConjecture
from ratecert.certificates.core.errors import InputError, Rejected, quoted, suggestion
from ratecert.certificates.core.quotients import variables_in
from ratecert.certificates.core.sorts import POW, RELATIONS, SCALAR, VECTOR
from ratecert.certificates.core.terms import Term, named, number
from ratecert.certificates.format.infix import FUNCTIONS
from ratecert.certificates.format.prefix import NAME
from ratecert.certificates.format.rationals import Value
from ratecert.certificates.format.vectors import GRADIENTS, OF
from ratecert.certificates.methods.base import COUNTERS, Method
from ratecert.certificates.methods.draws import is_pick
from ratecert.certificates.methods.formulas import Formula, as_term
from ratecert.certificates.methods.recurrence import Recurrence
from ratecert.certificates.methods.tracing import trace
from ratecert.certificates.settings.families import Family, changed
from ratecert.certificates.settings.setting import Setting, completed, parameter_names, step_names
from ratecert.inputs.conditions import constants_for, implied_conditions
from ratecert.inputs.own_methods import MethodSpec, is_named, is_own, paired, require_same_step, resolve
from ratecert.inputs.parameters import exact
from ratecert.inputs.step_forms import trial_values
from ratecert.verify.formulas.notation import NotationError, Scope, read_quantity, read_relations
from ratecert.verify.measures import Asked, fitted
from ratecert.verify.theorems.answering import Inquiry
from ratecert.verify.theorems.deciding import Decision
from ratecert.verify.theorems.spelling import tidied

OPERATIONS = {"number", "name", "+", "*", "-", "/", "^", POW, *FUNCTIONS, *RELATIONS}
_ZERO, FAITHFUL_STEPS = number(0), 4


class NoClosedForm(Exception):
    """The step can be traced at numbers, but not with its parameters and k left open."""


@dataclass(frozen=True)
class Asking:
    """An asking holds the options of `theorem` as they were given. `formulas` has the rate, the floor and the bound."""

    method: MethodSpec
    class_: str | None
    values: Mapping[str, Value]
    given: Sequence[str]
    formulas: Mapping[str, Value]
    lyapunov: str | None
    measure: Asked
    maximize: str | None
    minimize: str | None
    is_paired: bool = False

    def __post_init__(self) -> None:
        if self.is_bound and "rate" in self.formulas:
            raise InputError("--rate is about a linear rate, and --metric and --bound are about every N: give one kind")
        if self.maximize is not None and self.minimize is not None:
            raise InputError("give --maximize or --minimize, and not both")
        if self.constant is not None and self.formulas.keys().isdisjoint({"rate", "bound"}):
            raise InputError("--maximize and --minimize need the form of the statement: give --rate or --bound")
        if is_named(self.method):
            raise InputError(f"{self.method} is no single linear step, so it has only the theorem that certify cites")

    @property
    def is_bound(self) -> bool:
        return self.measure != Asked() or "bound" in self.formulas

    @property
    def constant(self) -> str | None:
        return self.minimize if self.maximize is None else self.maximize


def _scalar(term: Term, what: str) -> Term:
    for part in (part for part in term.walk() if part.op not in OPERATIONS):
        advice = f": for a product, write {part.name}*(...)" if part.name else ""
        raise InputError(
            f"{what} may use + - * / ^, {', '.join(FUNCTIONS)}, but not {quoted(part.name or part.op)}{advice}"
        )
    return term


def _formula(what: str, value: Value) -> Term:
    if not isinstance(value, str):
        return number(exact(what, value, Fraction))
    try:
        formula = _scalar(read_quantity(value, Scope(horizon="N")), what)
        if has_powers(formula) and what != "the bound":
            raise InputError(f"only the bound may have N in an exponent, and not {what}")
        geometric(formula)
    except (NotationError, Rejected) as error:
        raise InputError(f"in {what}, {error}") from None
    return formula


def _hypotheses(texts: Sequence[str]) -> Iterator[Term]:
    for place, text in enumerate(texts, 1):
        try:
            yield from (_scalar(each, f"hypothesis {place}") for each in read_relations(text, Scope()))
        except NotationError as error:
            raise InputError(f"in hypothesis {place}, {error}") from None


def _written_out(definitions: Mapping[str, Term]) -> dict[str, Term]:
    def whole(name: str, path: tuple[str, ...]) -> Term:
        if name in path:
            raise InputError(f"the formulas go round in a circle: {' needs '.join([*path, name])}")
        used = definitions[name].symbols & definitions.keys()
        return definitions[name].replaced({other: whole(other, (*path, name)) for other in used})

    return {name: whole(name, ()) for name in definitions}


def _recurrence(method: Method, class_name: str, constants: Collection[str]) -> Recurrence:
    members = function_class(class_name, trial_values(constants, class_name))
    try:
        step = trace(method, members, {name: Formula(named(name, SCALAR)) for name in method.numbers})
    except (InputError, TypeError) as error:
        cause = f" ({error})" if is_own(method.name) else ""
        raise NoClosedForm(
            f"the coefficients of {method.name} are no formulas in its parameters and k{cause}"
        ) from None
    return changed(step, lambda x: Formula(tidied(as_term(x))) if isinstance(x, Formula) else x)


def _lyapunov(text: str, method: Method, helpers: Mapping[str, Term]) -> Term:
    scope = Scope(
        dict.fromkeys([*method.state, "x_star", "y_star", *(f"{x}_star" for x in method.state), *GRADIENTS], VECTOR)
    )
    # The first argument of grad names a term, which is a function elsewhere in the formula.
    try:
        return read_quantity(re.sub(r"\b(grad(?:_[xy])?)\(\s*(\w+)\s*,", rf"\1({OF}\2,", text), scope).replaced(helpers)
    except NotationError as error:
        raise InputError(f"in --lyapunov, {error}") from None


def _require_known(asking: Asking, conjecture: Conjecture, known: Collection[str], given: Sequence[Term]) -> None:
    """A name that nothing is said of is more likely a slip than a variable."""
    bounded = {"N"}.union(*(each.symbols for each in given))
    if asking.constant is not None and (asking.constant not in conjecture.names or asking.constant in (*known, "N")):
        raise InputError(f"{quoted(asking.constant)} must be a name of its own in the statement, such as C")
    for name in sorted(set(conjecture.names) - {*known, *bounded, asking.constant}):
        raise InputError(
            f"{quoted(name)} is no parameter here. Define it as {name}=FORMULA, or state its range with --given"
            f"{suggestion(name, known)}"
        )
    if any(
        "k" in conjecture.family.written_out(x).symbols
        for x in (*conjecture.formulas.values(), *conjecture.family.given)
    ):
        raise InputError("only a step may depend on k: a hypothesis, a rate, a bound and a floor may not")
    if conjecture.is_rate and ("N" in conjecture.names or not conjecture.family.symbols.isdisjoint(COUNTERS)):
        raise InputError("what depends on k or N has no one rate: give --metric and --initial for a bound at every N")


def inquiry_of(asking: Asking) -> tuple[Inquiry, Method]:
    given, formulas = list(_hypotheses(asking.given)), {n: _formula(f"the {n}", x) for n, x in asking.formulas.items()}
    typed = {name: _formula(f"the formula for {name}", value) for name, value in asking.values.items()}
    used = set[str]().union(*(term.symbols for term in (*given, *formulas.values(), *typed.values())))
    quantities = filter(is_formula, filter(None, (asking.measure.metric, asking.measure.initial)))
    in_quantities = {name for text in quantities for name in re.findall(NAME, text)}
    mentioned, definitions = used | typed.keys() | (in_quantities & {*CONSTANTS}), _written_out(typed)
    method = resolve(asking.method, mentioned, asking.class_, mu_is_known=not asking.is_bound)
    class_name = (paired if asking.is_paired else completed)(method, asking.class_)
    known = [name for name in parameter_names(method, class_name) if name not in ("dist0", "gap0")]
    for name in (
        name
        for name in typed
        if name in COUNTERS or (name not in (*known, *used) and name not in (asking.lyapunov or ""))
    ):
        raise InputError(f"unknown parameter {quoted(name)}{suggestion(name, known)}")
    constants = constants_for(method, class_name, mentioned)
    noise = [name for name in noise_names(class_name) if name in mentioned or name in method.numbers]
    members = function_class(class_name, trial_values(constants, class_name))
    options = {"a bound at every horizon": asking.is_bound, "--lyapunov": asking.lyapunov is not None}
    for what in [*filter(options.get, options), *(f"noise such as {name}" for name in noise)]:
        members.require_plain(what)
    defaults = {name: number(value) for name, value in method.defaults.items() if name not in mentioned}
    names = [*constants, *noise, *step_names(method, class_name)]
    parameters = {name: definitions.get(name) or defaults.get(name) or named(name, SCALAR) for name in names}
    helpers = {name: formula for name, formula in definitions.items() if name not in parameters}
    given, formulas = [each.replaced(helpers) for each in given], {n: x.replaced(helpers) for n, x in formulas.items()}
    step = _recurrence(method, class_name, constants)
    family = Family(method.name, class_name, parameters, given, step if is_own(method.name) else None)
    steps = [named(name, SCALAR) for name in parameters if name.startswith("tau") and not is_own(method.name)]
    steps += [
        as_term(call.step) for call in step.calls if isinstance(call.step, Formula) and call.step.term.op != "abs"
    ]
    chances = [as_term(call.step) for call in step.calls if is_pick(call) and isinstance(call.step, Formula)]
    family = replace(family, given=[*implied_conditions(family, constants, steps, chances), *given])
    floored = [*VARIANCES, *(name for name in constants if name.startswith("delta") and "inexact" in class_name)]
    if "floor" not in formulas and (asking.constant or all(parameters.get(name, _ZERO) == _ZERO for name in floored)):
        formulas["floor"] = _ZERO
    if asking.is_bound:
        example = trial_setting(method, family)
        measure = replace(asking.measure, horizon=1).measure(members, is_governed=example.is_governed)
        assert measure is not None
        measure = fitted(measure, example)
        conjecture: Conjecture = BoundConjecture(family, formulas, measure.metric, measure.initial, measure.over)
        assert isinstance(conjecture, BoundConjecture)
        conjecture.require_one_measure(example)
    else:
        conjecture = RateConjecture(family, formulas, trial_setting(method, family).is_governed)
    _require_known(asking, conjecture, names, given)
    lyapunov = None if asking.lyapunov is None else _lyapunov(asking.lyapunov, method, helpers)
    return Inquiry(conjecture, lyapunov, asking.constant, 1 if asking.maximize is not None else -1), method


def trial_setting(method: Method, family: Family) -> Setting:
    """Return the method at made-up values, which is enough to put a statement into words."""
    return Setting.traced(
        method, family.class_name, trial_values(family.parameters, family.class_name) | dict(method.defaults), 1
    )


def require_faithful(method: Method, decision: Decision) -> None:
    """Hold a user's function to the recurrence that was traced with open parameters, at the values of an answer."""
    conjecture, claim = decision.conjecture, decision.claim
    if claim is None or not is_own(method.name):
        return
    point = dict(getattr(claim, "example", None) or getattr(claim, "values", {}))
    horizon = None if conjecture.is_rate else int(point["N"])
    with suppress(Rejected):  # Irrational values cannot be tried.
        for k in range(min(horizon or 1, FAITHFUL_STEPS)):
            setting = conjecture.family.at(point, Fraction(k))
            if variables_in(setting.parameters.values()):
                return
            require_same_step(method, setting, setting.recurrence, k, horizon)
