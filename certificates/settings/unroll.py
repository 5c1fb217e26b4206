"""A run of so many steps from rest, and what it measures: on an unknown member for a proof, or on a concrete one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ratecert.certificates.axioms.classes.base import FunctionClass, Member, Unknown
from ratecert.certificates.claims.obligations import require_names, require_signs, require_squares, weighted_sum
from ratecert.certificates.claims.rate import Bound, Measure
from ratecert.certificates.core.errors import InputError, Rejected, require_known
from ratecert.certificates.core.forms import ONE, Form, weighted
from ratecert.certificates.methods.recurrence import Recurrence, State
from ratecert.certificates.settings.setting import SIZES, Setting
from ratecert.certificates.settings.starts import from_rest, unknown_starts

OVER = ("last", "best", "mean")


def require_measure(members: FunctionClass, measure: Measure) -> None:
    require_known("value of --over", measure.over, OVER)
    for option, name, known in ("metric", measure.metric, members.metric_words), ("initial", measure.initial, SIZES):
        if name == "gap" and name not in members.metric_words:
            raise InputError(
                f"the class {members.name} has an operator, which has no values, so --{option} cannot be gap"
            )
        require_known(f"value of --{option}", name, known)


def counted(setting: Setting, measure: Measure) -> range:
    """The iterates that the measure takes in. The start may lie outside a term's domain, and has no residual."""
    first = max(setting.function_class.first_iterate, measure.metric == "residual")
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
    """From a starting point in each space. `advance(k, step, state)` may stand in for the recurrence."""
    state, initial = from_rest(member, setting, measure.initial, starts)
    wanted = counted(setting, measure)
    metrics = {"0": member.metric(measure.metric, state)} if 0 in wanted else {}
    for k, step in enumerate(setting.steps_up_to(measure.horizon)):
        state = advance(k, step, state) if advance else member.advance(step, state)
        if k + 1 in wanted:
            metrics[str(k + 1)] = member.metric(measure.metric, state)
    return Measured(initial, metrics, state)


def unknown_run(setting: Setting, measure: Measure) -> tuple[Unknown, Measured]:
    member = setting.unknown()
    return member, measured(member, setting, measure, unknown_starts(member, setting))


def mean(metrics: Mapping[str, Form]) -> Form:
    return weighted((Fraction(1, len(metrics)), form) for form in metrics.values())


def verify_upper_bound(bound: Bound, member: Unknown, run: Measured) -> None:
    """bound x initial + floor - measure must be a nonnegative combination of facts plus a sum of squares."""
    if bound.measure.over == "best":
        if sum(bound.iterates.values()) != 1 or min(bound.iterates.values()) < 0:
            raise Rejected("the weights of the iterates must be nonnegative, and sum to 1")
        metric = weighted_sum(bound.iterates, run.metrics, "iterate")
    elif bound.iterates:
        raise Rejected("only a bound on the best iterate has weights for the iterates")
    else:
        metric = mean(run.metrics)
    if bound.bound < 0 or bound.floor < 0:
        raise Rejected("the bound and the floor must be at least 0")
    facts = member.facts()
    require_names(bound.multipliers, facts, "inequality")
    require_signs("the bound", bound.multipliers, {name for name in bound.multipliers if facts[name].equality})
    cited = weighted((weight, facts[name].build()) for name, weight in bound.multipliers.items())
    remainder = bound.bound * run.initial + bound.floor * ONE - metric - cited
    require_squares("the bound", remainder.substitute(member.definitions))
