"""Puts a bound over a horizon into words."""

from fractions import Fraction

from ratecert.certificates.axioms.quantities import Measure
from ratecert.certificates.claims.horizon import Bound
from ratecert.certificates.core.errors import counted
from ratecert.certificates.format.rationals import UP, decimal_text, exact_text, sum_text
from ratecert.certificates.methods.recurrence import at_rest, in_range
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.settings.unroll import iterates_counted
from ratecert.certificates.text.settings import initial_text, member_text, setting_text, witness_role
from ratecert.certificates.witnesses.families import Witness


def measure_text(setting: Setting, measure: Measure) -> str:
    metric, taken = setting.words(measure.metric), iterates_counted(setting, measure)
    if measure.over == "last":
        return f"{metric} after {counted(measure.horizon, 'step')}"
    return (
        f"the {'least' if measure.over == 'best' else 'mean'} of {metric} over the iterates {taken[0]} to {taken[-1]}"
    )


def limit_text(setting: Setting, measure: Measure, limit: Fraction, witness: Witness | None) -> str:
    if witness is None:
        return "none was found."
    size = exact_text(measure.size(setting.parameters))
    unit = "E" if setting.function_class.homogeneous else f"x {size}, with E <= {size}"
    return f"{member_text(setting, witness)} {measure_text(setting, measure)} is at least {exact_text(limit)} {unit}."


def _with_decimal(value: Fraction) -> str:
    text = exact_text(value)
    return f"{text} (about {decimal_text(value, UP, 6)})" if "/" in text else text


def bound_wording(bound: Bound) -> str:
    setting, measure = bound.setting, bound.measure
    spaces, floor = setting.recurrence.spaces, " + floor" if bound.floor else ""
    origins = {name: f"{space}_0" for name, space in spaces.items()} | dict.fromkeys(
        in_range(setting.recurrence), "K x_0"
    )
    start = ", ".join(f"{name} = {sum_text({origins[name]: x})}" for name, x in at_rest(setting.schedule).items())
    lines = [
        setting_text(setting),
        f"Bound: on every member and from every start {start}, {measure_text(setting, measure)} is at most "
        f"bound E{floor}, where E = {initial_text(setting, measure.initial)}.",
        f"  bound = {_with_decimal(bound.bound)}",
    ]
    if bound.floor:
        lines.append(f"  floor = {_with_decimal(bound.floor)}")
    lines.append(f"{witness_role(setting)}: {limit_text(setting, measure, bound.limit, bound.witness)}")
    if bound.optimal:
        sized = "" if setting.function_class.homogeneous else ", for a start of that size"
        lines[-1] += f" The bound is optimal at these steps{sized}."
    elif bound.limit:
        lines[-1] += f" The bound is at most {decimal_text(bound.at_size / bound.limit, UP, 6)} times that."
    return "\n".join(lines)
