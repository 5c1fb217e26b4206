"""Chooses what is measured over a finite horizon, where the user has not said."""

from dataclasses import dataclass, replace
from numbers import Integral

from ratecert.certificates.axioms.classes.base import FunctionClass
from ratecert.certificates.axioms.classes.sums import Sum
from ratecert.certificates.axioms.quantities import FIXED_POINT, Measure, is_formula
from ratecert.certificates.core.errors import InputError, quoted
from ratecert.certificates.methods.recurrence import at_rest, fixed_point, has_fixed_point
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.settings.unroll import require_measure
from ratecert.verify.hints import has_linear_rates


def _usual(members: FunctionClass) -> tuple[str, str]:
    """Return the metric and the initial quantity that are usual for the class."""
    if not isinstance(members, Sum) or members.metric_name == "gap" or members.is_paired:
        return members.metric_name, members.metric_name
    if members.of_functions and any(part.lo < 0 for part in members.parts):
        return "gradient", "gap"
    # An iterate lies in the domain of at most one term that is reached by its prox.
    if sum(part.set_valued and not part.M for part in members.parts) > 1:
        return "distance" if has_linear_rates(members) else "residual", "distance"
    return "gap" if members.of_functions else "distance" if has_linear_rates(members) else "gradient", "distance"


def has_dual_variable(setting: Setting) -> bool:
    """Say whether a variable rests at a gradient, so that a start at the solution is not yet at the fixed point."""
    step, start = setting.recurrence, at_rest(setting.schedule)
    rest = fixed_point(setting.schedule, setting.function_class.term_names)
    is_dual = any(name in step.read and not start[name] and place.coefficients for name, place in rest.items())
    return (
        is_dual
        and has_fixed_point(setting.schedule, len(setting.function_class.term_names))
        and not setting.function_class.is_paired
    )


def fitted(measure: Measure, setting: Setting) -> Measure:
    """Measure a governing variable from its own fixed point, and refuse a formula that means nothing here."""
    require_measure(setting.function_class, measure)
    if setting.is_governed and measure.metric in ("gap", "gradient"):
        first = next(iter(setting.recurrence.successor))
        raise InputError(
            f"{first} rests away from the solution, so its {measure.metric} does not tend to 0: use the metric "
            f"residual or {FIXED_POINT}, or return a point that a prox gave as the first variable"
        )
    metric = FIXED_POINT if setting.is_governed and measure.metric == "distance" else measure.metric
    is_whole = measure.initial == "distance" and (setting.is_governed or has_dual_variable(setting))
    initial = FIXED_POINT if is_whole else measure.initial
    for name in filter(is_formula, (metric, initial)):
        setting.quantity(name).at(member := setting.unknown(), member.any_state(setting.recurrence))
    return replace(measure, metric=metric, initial=initial)


@dataclass(frozen=True)
class Asked:
    horizon: int | None = None
    metric: str | None = None
    initial: str | None = None
    over: str | None = None

    def measure(self, members: FunctionClass, *, is_governed: bool = False) -> Measure | None:
        if self.horizon is None:
            for option, value in vars(self).items():
                if value is not None:
                    raise InputError(f"--{option} needs --horizon")
            return None
        if not isinstance(self.horizon, Integral) or isinstance(self.horizon, bool):
            raise InputError(f"the horizon must be a whole number, not {quoted(self.horizon)}")
        metric, initial = _usual(members)
        if is_governed:
            metric, initial = "distance" if has_linear_rates(members) else "residual", "distance"
        return Measure(int(self.horizon), self.metric or metric, self.initial or initial, self.over or "last")
