"""Runs so many steps from rest and measures them: on an unknown member for a proof, or on a concrete one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ratecert.certificates.axioms.classes.base import FunctionClass, Member, Unknown
from ratecert.certificates.axioms.noise import NoisyOracles
from ratecert.certificates.axioms.quantities import FIXED_POINT, SIZES, Measure, is_formula, metric_words
from ratecert.certificates.core.errors import InputError, require_known
from ratecert.certificates.core.forms import Form, weighted
from ratecert.certificates.core.statements import Fact
from ratecert.certificates.methods.recurrence import Recurrence, State
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.settings.starts import from_rest, unknown_starts

OVER = ("last", "best", "mean")


def require_measure(members: FunctionClass, measure: Measure) -> None:
    require_known("value of --over", measure.over, OVER)
    for option, name, known in ("metric", measure.metric, metric_words(members)), ("initial", measure.initial, SIZES):
        if name == "gap" and name not in metric_words(members):
            lack = "compares two runs" if members.is_paired else "has an operator, which has no values"
            raise InputError(f"the class {members.name} {lack}, so --{option} cannot be gap")
        if not is_formula(name):
            require_known(f"value of --{option}", name, [*known, FIXED_POINT])


def iterates_counted(setting: Setting, measure: Measure) -> range:
    """Return the iterates that the measure takes in. The start may lie outside a domain, and has no residual."""
    first = max(setting.function_class.first_iterate, setting.quantity(measure.metric).needs_step)
    return range(measure.horizon if measure.over == "last" else first, measure.horizon + 1)


@dataclass(frozen=True)
class Measured:
    initial: Any
    metrics: dict[str, Any]
    state: State


def measured(
    member: Member,
    setting: Setting,
    measure: Measure,
    starts: Mapping[str, Any],
    advance: Callable[[int, Recurrence, State], State] | None = None,
) -> Measured:
    """Run from a starting point in each space. `advance(k, step, state)` may stand in for the recurrence."""
    state, initial = from_rest(member, setting, measure.initial, starts)
    wanted, metric = iterates_counted(setting, measure), setting.quantity(measure.metric)
    metrics = {"0": metric.at(member, state)} if 0 in wanted else {}
    for k, step in enumerate(setting.steps_up_to(measure.horizon)):
        state = advance(k, step, state) if advance else member.advance(step, state)
        if k + 1 in wanted:
            metrics[str(k + 1)] = metric.at(member, state)
    return Measured(initial, metrics, state)


def unknown_run(setting: Setting, measure: Measure) -> tuple[Unknown, Measured]:
    member = setting.unknown()
    run = measured(member, setting, measure, unknown_starts(member, setting))
    member.bound_from_below()
    return member, run


def citable(member: Unknown) -> dict[str, Fact]:
    """Return the facts that a proof over a horizon may cite."""
    return member.facts() | dict(member.noise.about_states() if isinstance(member.noise, NoisyOracles) else ())


def mean(metrics: Mapping[str, Form]) -> Form:
    return weighted((Fraction(1, len(metrics)), form) for form in metrics.values())
