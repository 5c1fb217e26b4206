"""Puts a bound for decaying steps into words."""

from ratecert.certificates.axioms.quantities import metric_words
from ratecert.certificates.claims.decay import Decay
from ratecert.certificates.format.rationals import UP, decimal_text, exact_text, sum_text
from ratecert.certificates.text.settings import class_lines, start_lines


def decay_wording(decay: Decay) -> str:
    schedule, setting = decay.schedule, decay.schedule.first
    members, steps = setting.function_class, (f"{n} = {exact_text(x)}/T" for n, x in schedule.steps_times_T.items())
    lines = [
        f"Method: {schedule.method} with {', '.join(steps)} in step k, where T = k + gamma and "
        f"gamma = {exact_text(schedule.gamma)}",
        *class_lines(setting),
        f"Bound: on every member and from every start, {metric_words(members)['gap']} <= V_k and "
        "E V_k <= max(gamma V_0, nu)/T after k steps.",
        f"  nu = {decimal_text(decay.nu, UP, 5)}",
        f"  V = {sum_text(decay.lyapunov)}, where {members.term_words(setting.recurrence, 1)}",
        f"  Each step gives E V' <= (1 - c/T) V + (c - 1) nu/T^2, with c = {exact_text(decay.speed)}.",
        *start_lines(setting, decay.start, decay.forecast),
    ]
    return "\n".join(lines)
