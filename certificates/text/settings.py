"""Puts a setting, a start and a witness into words, for the claims that have them."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import chain

from ratecert.certificates.axioms.classes.base import FunctionClass
from ratecert.certificates.axioms.oracles import ORACLES
from ratecert.certificates.axioms.quantities import size_of
from ratecert.certificates.claims.forecasts import Forecast
from ratecert.certificates.core.errors import counted
from ratecert.certificates.format.rationals import DOWN, Weights, decimal_text, exact_text, rate_text, sum_text
from ratecert.certificates.methods.recurrence import Call, Recurrence, anchors, fixed_point, iterates
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.witnesses.families import Interpolated, Quadratic, Witness
from ratecert.certificates.witnesses.members import member_of

SHOWN_STEPS = 3
NOTES = {
    "subgradient": "A call may get any subgradient, but a call that is repeated gets the same one.",
    "lmo": (
        "A call of lmo gets any point of the set that minimises the inner product, and the same one if it is repeated. "
        "The method starts in that set."
    ),
    "line_search": "A call of line_search gets any least point on its line, and the same one if it is repeated.",
}
BLOCKS_LINE = (
    "Noise: each call of partial draws a block afresh and uniformly, and gives the gradient with the other blocks set "
    "to 0. A bound is on the expected value."
)


def recurrence_lines(members: FunctionClass, step: Recurrence, spell: Callable[[Weights], str] = sum_text) -> list[str]:
    letter = "#" if any(name[0] == "d" and name[1:].isdigit() for name in step.successor) else "d"
    names = {call.result: f"{letter}{index}" for index, call in enumerate(step.calls, 1)}

    def text(weights: Mapping[str, Fraction]) -> str:
        order = sorted(weights, key=lambda name: names.get(name, ""))
        return spell({names.get(name, name): weights[name] for name in order})

    def asked(call: Call) -> str:
        term, points = members.term_names[call.term], [text(point.coefficients) for point in call.points]
        if call.oracle not in ORACLES:
            from ratecert.certificates.text.draws import drawn_call

            return drawn_call(step, call, points, spell)
        return ORACLES[call.oracle].in_words(call, term, ", ".join(points), operator=members.is_operator(call.term))

    calls = [f"{names[call.result]} = {asked(call)}" for call in step.calls]
    return [*calls, ", ".join(f"{name}' = {text(new.coefficients)}" for name, new in step.successor.items())]


def assigned(values: Weights) -> str:
    return ", ".join(f"{name} = {exact_text(value)}" for name, value in values.items())


def class_lines(setting: Setting) -> list[str]:
    members, noise = setting.function_class, setting.noise
    lines = [f"Class: {setting.class_name}, that is, every {members.in_words()}."]
    if not noise:
        return lines
    if any(variance.blocks for variance in noise.values()):
        return [*lines, BLOCKS_LINE]
    by_space = (f"{noise[s].in_words() if s in noise else 0} for grad_{s}" for s in members.spaces)
    limits = " and ".join(by_space) if len(members.spaces) > 1 else noise["x"].in_words()
    return [*lines, noise_line(members, limits, grows=any(variance.growth for variance in noise.values()))]


def noise_line(members: FunctionClass, limits: str, *, grows: bool) -> str:
    meaning = "a and b are taken" if members.spaces[1:] else "gap is the term's height above its tangent at x*,"
    limits += f", where {meaning} at the point of the call" if grows else ""
    return (
        f"Noise: each call but a prox has a fresh error, of mean 0 given the past and mean square at most {limits}. "
        "A bound is on the expected value."
    )


def forecast_lines(forecast: Forecast | None, metric: str, initial: str, size: Fraction) -> list[str]:
    if forecast is None:
        return []
    return [
        f"Forecast: from rest, if {initial} is at most {exact_text(size)}, then after {forecast.iterations:,} "
        f"iterations the expected {metric} is at most {exact_text(forecast.accuracy)}."
    ]


def start_lines(setting: Setting, start: Fraction | None, forecast: Forecast | None) -> list[str]:
    members = setting.function_class
    initial, size = initial_text(setting, setting.metric_name), size_of(setting.metric_name, setting.parameters)
    rest = "At rest"
    if members.is_finite_sum:
        from ratecert.certificates.text.draws import table_starts

        rest += table_starts(setting.recurrence)
    lines = [] if start is None else [f"  {rest}, V_0 is at most {exact_text(start)} times {initial}."]
    return lines + forecast_lines(forecast, setting.words(setting.metric_name), initial, size)


def oracle_notes(schedule: Sequence[Recurrence]) -> list[str]:
    used = {call.oracle for step in schedule for call in step.calls}
    return [f"  {note}" for oracle, note in NOTES.items() if oracle in used]


def setting_text(setting: Setting) -> str:
    """Describe the method and the class. A user's schedule is shown whole, since nothing else says what it is."""
    members, own = setting.function_class, ":" in setting.method
    steps = assigned(setting.steps)
    note = "; the claim is about this recurrence, whatever its name and steps" if own else ""
    lines = [f"Method: {setting.method}{f' with {steps}' if steps else ''}{note}"]
    for name in (name for name in dict.fromkeys(chain(*setting.changes)) if name not in setting.parameters):
        lines.append(f"  {name} = {', '.join(exact_text(step[name]) for step in setting.changes)}, step by step")
    if len(setting.schedule) == 1:
        lines += [f"  {line}" for line in recurrence_lines(members, setting.recurrence)]
    else:
        shown = setting.schedule if own else setting.schedule[:SHOWN_STEPS]
        lines += [f"  k = {k}: {'; '.join(recurrence_lines(members, step))}" for k, step in enumerate(shown)]
        if len(shown) < len(setting.schedule):
            lines.append(f"  and so on, up to k = {len(setting.schedule) - 1}")
    lines += [
        f"  In what follows, {space} is the variable {name}."
        for space, name in iterates(setting.recurrence.spaces).items()
        if name != space
    ]
    lines += oracle_notes(setting.schedule)
    return "\n".join([*lines, *class_lines(setting)])


def member_text(setting: Setting, witness: Witness) -> str:
    if isinstance(witness, Interpolated):
        path = f"a cycle of {witness.period} steps" if witness.period else "the stored run"
        return f"On a member in {counted(witness.dimension, 'dimension')} that interpolates {path},"
    start = witness.start if isinstance(witness, Quadratic) else {name: [x] for name, x in witness.rays[0].items()}
    point = ", ".join(f"{name} = {' '.join(map(exact_text, point))}" for name, point in start.items())
    return f"On {member_of(setting.function_class, witness.coefficients).in_words()}, started at {point},"


def rate_line(rate: Fraction) -> str:
    return f"  rate = {rate_text(rate)} (gap {decimal_text(1 - rate, DOWN)})"


def initial_text(setting: Setting, initial: str) -> str:
    members = setting.function_class
    if initial == "gap":
        return f"{members.initial_gap_words} at the start"
    if initial != "distance":
        return f"{setting.words(initial)} at the start"
    if members.distance_words:
        return members.distance_words.format("x_0")
    rest, squares = fixed_point(setting.schedule, members.term_names, governs=False), []
    for space, name in sorted(anchors(setting.schedule).items()):
        centre = {
            key if key == f"{space}*" else f"grad {key[:-1]}(x*)": -x for key, x in rest[name].coefficients.items()
        }
        squares.append(f"|{sum_text({f'{space}_0': Fraction(1), **centre})}|^2")
    return " + ".join(squares)


def witness_role(setting: Setting, role: str = "Witness") -> str:
    return f"{role}, without noise" if setting.noise else role
