"""Puts into words a statement for all parameters, its proof, an exception to it, and an instance of it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ratecert.certificates.axioms.classes.base import FunctionClass
from ratecert.certificates.axioms.noise import VARIANCES, noise_names
from ratecert.certificates.axioms.quantities import FIXED_POINT
from ratecert.certificates.claims.theorems.conjectures import Conjecture
from ratecert.certificates.claims.theorems.exception import Exceptional
from ratecert.certificates.claims.theorems.geometric import has_powers
from ratecert.certificates.claims.theorems.instance import Instance
from ratecert.certificates.claims.theorems.theorem import Theorem
from ratecert.certificates.core.errors import counted
from ratecert.certificates.core.sorts import SCALAR
from ratecert.certificates.core.terms import Term, named
from ratecert.certificates.format.notation import plain
from ratecert.certificates.format.rationals import exact_text, rate_text
from ratecert.certificates.methods.formulas import Formula, as_term
from ratecert.certificates.methods.recurrence import Recurrence, anchors, fixed_point
from ratecert.certificates.methods.tracing import trace
from ratecert.certificates.settings.setting import Setting, built_in, class_parameters
from ratecert.certificates.settings.unroll import iterates_counted
from ratecert.certificates.text.horizon import measure_text
from ratecert.certificates.text.settings import (
    BLOCKS_LINE,
    assigned,
    initial_text,
    member_text,
    noise_line,
    oracle_notes,
    recurrence_lines,
)

TERMS = (
    "the first variable stands for its offset from {}, and any other for its offset from the method at rest at the "
    "first; u[n] is the gradient that call n of the next steps finds, less that at x*; D[n] is the term's height above "
    "its tangent at x* there; a term's name for n means at the first variable"
)
RECORDS = {"best": "; record is the least metric of the whole run", "mean": "; record is the sum of the metric so far"}


def weighted_text(weights: Mapping[str, Any]) -> str:
    parts = []
    for name, weight in weights.items():
        term = weight if isinstance(weight, Term) else as_term(weight)
        is_negative = term.op == "-" or term.value < 0
        size = plain(term.args[0]) if term.op == "-" else plain(term).removeprefix("-" if is_negative else "")
        is_sum = " " in size and (term.args[0] if term.op == "-" else term).op == "+"
        factor = "" if size == "1" and name != "1" else f"({size}) " if is_sum else f"{size} "
        parts.append(f"{'-' if is_negative else '+'} {factor}{'' if name == '1' else name}".strip())
    text = " ".join(parts) or "+ 0"
    return text[0].strip("+") + text[2:]


def _is_splitting(setting: Setting, *, governs: bool = True) -> bool:
    """Say whether the state at rest involves gradients, and so perhaps the parameters."""
    rest = fixed_point(setting.schedule, setting.function_class.term_names, governs=governs)
    return any(len(place.coefficients) > 1 for place in rest.values())


def _term_words(setting: Setting, lookahead: int) -> str:
    members = setting.function_class
    rest = "its fixed point" if setting.is_governed else "x*"
    is_plain = members.is_finite_sum or members.has_map or members.is_paired or not _is_splitting(setting)
    return members.term_words(setting.recurrence, lookahead) if is_plain else TERMS.format(rest)


def _noise_lines(conjecture: Conjecture, members: FunctionClass) -> list[str]:
    """Name each variance as `read_noise` reads it, whatever values the names may have."""
    if any(part.blocks for part in getattr(members, "parts", ())):
        return [BLOCKS_LINE]
    names = {name for name in noise_names(members.name) if name in conjecture.family.parameters}

    def variance(space: str) -> str:
        constant = [name for name in (f"sigma2_{space}", "sigma2") if name in names][:1]
        slopes = {gap: [n for n in (f"sigma2_{space}{gap}", "sigma2_gap") if n in names] for gap in members.noise_gaps}
        return " + ".join([*constant, *(f"{found[0]} {gap}" for gap, found in slopes.items() if found)]) or "0"

    limits = " and ".join(variance(s) + (f" for grad_{s}" if members.spaces[1:] else "") for s in members.spaces)
    grows = bool(names - set(VARIANCES))
    return [noise_line(members, limits, grows=grows)] if names else []


def _formal_step(name: str, members: FunctionClass) -> Recurrence:
    method = built_in(name)
    return trace(method, members, {number: Formula(named(number, SCALAR)) for number in method.numbers})


def _setting_lines(conjecture: Conjecture, example: Setting) -> list[str]:
    family, members = conjecture.family, example.function_class
    step = family.recurrence or _formal_step(family.method, members)
    note = "; the claim is about this recurrence, whatever its name" if family.recurrence else ""
    lines = [f"Method: {family.method}{note}", *(f"  {x}" for x in recurrence_lines(members, step, weighted_text))]
    lines += oracle_notes([step])
    lines.append(f"Class: {family.class_name}, that is, every {members.in_words(by_name=True)}.")
    lines += _noise_lines(conjecture, members)
    conditions = [*map(plain, family.given), *(f"{name} = {plain(x)}" for name, x in family.defined.items())]
    subjects = [name for name in conjecture.names if name != "N"]
    opening = f"For all {', '.join(subjects)} with" if subjects else "With"
    return [*lines, f"{opening} {', '.join(conditions)}:"] if conditions else lines


def _conclusion(conjecture: Any, example: Setting) -> list[str]:
    formulas, members = {name: plain(x) for name, x in conjecture.formulas.items()}, example.function_class
    floor = "" if formulas.get("floor", "0") == "0" else " + floor"
    shown = [f"  {name} = {text}" for name, text in formulas.items() if floor or name != "floor"]
    is_noisy = bool(_noise_lines(conjecture, members)) or members.is_finite_sum
    if conjecture.is_rate:
        name, mean = FIXED_POINT if conjecture.is_governed else members.metric_name, " and E V_k" if is_noisy else ""
        metric = example.words(name)
        share = "" if conjecture.lyapunov is None else "a positive multiple of "
        stated = [] if conjecture.lyapunov is None else [f"  V = {weighted_text(conjecture.lyapunov)}"]
        claim = f"  on every member and from every start, {share}{metric} <= V_k{mean} <= rate^k V_0{floor}"
        return [f"{claim} after k steps{'' if 'rate' in formulas else ', for some rate below 1'}.", *shown, *stated]
    metric, first = (
        example.words(conjecture.metric),
        iterates_counted(example, replace(conjecture.measure(1), over="best"))[0],
    )
    metric = f"the expected {metric}" if is_noisy else metric
    measure = {"last": f"{metric} after N steps", "best": f"the least of {metric} over the iterates {first} to N"}
    measured = measure.get(conjecture.over, measure["best"].replace("least", "mean", 1))
    by_rest = conjecture.initial == "distance" and _is_splitting(example, governs=False)
    initial = (
        f"|{(name := anchors(example.schedule)['x'])}_0 - {name}*|^2, and {name}* is {name} at rest at the solution"
        if by_rest
        else initial_text(example, conjecture.initial)
    )
    return [
        f"  on every member, from rest and for every N >= 1, {measured} is at most bound E{floor}, "
        f"where E = {initial}.",
        *shown,
    ]


def statement_text(conjecture: Conjecture, example: Setting) -> str:
    """The `example` is the setting at any values, which tells the kinds of the terms and of the variables."""
    return "\n".join([*_setting_lines(conjecture, example), *_conclusion(conjecture, example)])


def in_one_line(conjecture: Any) -> str:
    """Give the statement as a listing does, without the conditions of the class."""
    family, formulas = conjecture.family, {name: plain(x) for name, x in conjecture.formulas.items()}
    steps = " and ".join(f"{name} = {plain(formula)}" for name, formula in family.defined.items())
    signed = [name for name in family.parameters if name in class_parameters(family.class_name) or name[:3] == "tau"]
    usual = {"mu <= L", *(f"0 {sign} {name}" for name in signed for sign in ("<", "<="))}
    given = " and ".join(text for text in map(plain, family.given) if text not in usual)
    opening = f"for {family.method} on {family.class_name}{f' with {steps}' if steps else ''}"
    opening += f", if {given}, then" if given else ","
    if conjecture.is_rate:
        subject = "some V" if conjecture.lyapunov is None else f"V = {weighted_text(conjecture.lyapunov)}"
        floor = "" if formulas["floor"] == "0" else f" and the floor {formulas['floor']}"
        return f"{opening} {subject} has the rate {formulas['rate']}{floor}"
    floor = "" if formulas["floor"] == "0" else f", plus {formulas['floor']}"
    measure = f"the {conjecture.over} {conjecture.metric} at every N"
    return f"{opening} {measure} is at most {formulas['bound']} times the initial {conjecture.initial}{floor}"


def proof_text(theorem: Theorem) -> str:
    conjecture: Any = theorem.conjecture
    potentials, example = theorem.potentials, conjecture.family.at(theorem.example)
    (weights, lookahead, _), count = potentials[0], len(potentials)
    if conjecture.is_rate:
        line = f"V = {weighted_text(weights)}, where {_term_words(example, lookahead)}"
    else:
        line = f"U_k = {weighted_text(weights)}, where {_term_words(example, 1)}{RECORDS.get(conjecture.over, '')}"
        line += "; next is the metric after one more step" if "next" in weights else ""
    falls = "falls by the bound's ratio" if any(map(has_powers, conjecture.formulas.values())) else "never rises"
    how = "a V that contracts" if conjecture.is_rate else f"a potential that {falls}, and induction on k"
    varies = any(each != potentials[0] for each in potentials)
    others = " In some cells it is another, which the certificate holds." if varies else ""
    opening = f"It is proved by {how}, with exact identities in {counted(count, 'cell')} of the parameters."
    return f"{opening}\n  {line}.{others}"


def exception_text(exception: Exceptional) -> str:
    conjecture: Any = exception.conjecture
    setting, limit, members = exception.setting, exception.limit, exception.setting.function_class
    known = {**exception.values, **setting.parameters}
    metric = setting.words(setting.metric_name if conjecture.is_rate else conjecture.metric)
    measure = metric if conjecture.is_rate else measure_text(setting, conjecture.measure(int(known["N"])))
    expected = measure.replace(metric, f"the expected {metric}")
    opening = member_text(setting, exception.witness)
    if exception.noisy_steps:
        when = f" after {counted(exception.noisy_steps, 'step')}" if conjecture.is_rate else ""
        opening = f"{opening.partition(', started at')[0]}, started at x* and with errors of the greatest variance,"
        fault = f"{opening} {expected} is at least {exact_text(limit)}{when}, which passes the floor"
    elif not conjecture.is_rate:
        size = "E" if members.homogeneous else "with E <= 1"
        fault = f"{opening} {measure} is at least {exact_text(limit)} {size}"
    elif (conjecture.growth(setting, exception.values, exception.witness) or 0) >= limit:
        fault = f"{opening} one step multiplies V by at least {rate_text(limit)}"
    else:
        metric = expected if members.is_finite_sum else metric
        fault = f"{opening} {metric} divided by ({rate_text(limit)})^k does not tend to 0"
    return f"It fails at {assigned(known)}. {fault}."


def instance_wording(instance: Instance) -> str:
    conjecture = instance.theorem.conjecture
    floor = f", floor = {exact_text(instance.floor)}" if instance.floor else ""
    values = assigned({**instance.values, **instance.setting.parameters})
    at = f"At {values}: bound = {exact_text(instance.bound)}{floor}"
    return f"{statement_text(conjecture, instance.setting)}\n{at}"
