"""A checked claim in words, printed from the same objects that were checked."""

from collections.abc import Mapping
from fractions import Fraction

from ratecert.certificates.claims import Bound, Certificate, Claim, Interpolated, Measure, Quadratic, Witness
from ratecert.certificates.classes.base import FunctionClass
from ratecert.certificates.horizons import counted
from ratecert.certificates.rationals import DOWN, UP, decimal_text, exact_text, rate_text, sum_text
from ratecert.certificates.recurrence import Recurrence, anchors, at_rest, fixed_point, iterates
from ratecert.certificates.settings import Setting

SHOWN_STEPS = 3


def _recurrence_lines(members: FunctionClass, recurrence: Recurrence) -> list[str]:
    letter = "#" if any(name[0] == "d" and name[1:].isdigit() for name in recurrence.successor) else "d"
    names = {call.result: f"{letter}{index}" for index, call in enumerate(recurrence.calls, 1)}

    def text(weights: Mapping[str, Fraction]) -> str:
        order = sorted(weights, key=lambda name: names.get(name, ""))
        return sum_text({names.get(name, name): weights[name] for name in order})

    calls = [
        f"{names[call.result]} = {members.call_words(call, ', '.join(text(p.coefficients) for p in call.points))}"
        for call in recurrence.calls
    ]
    return [*calls, ", ".join(f"{name}' = {text(new.coefficients)}" for name, new in recurrence.successor.items())]


def setting_text(setting: Setting) -> str:
    """A user's schedule is shown whole, since nothing else says what their method is."""
    members, own = setting.function_class, ":" in setting.method
    steps = ", ".join(f"{name} = {exact_text(value)}" for name, value in setting.steps.items())
    note = "; the claim is about this recurrence, whatever its name and steps" * own
    lines = [f"Method: {setting.method}{f' with {steps}' if steps else ''}{note}"]
    if len(setting.schedule) == 1:
        lines += [f"  {line}" for line in _recurrence_lines(members, setting.recurrence)]
    else:
        shown = setting.schedule if own else setting.schedule[:SHOWN_STEPS]
        lines += [f"  k = {k}: {'; '.join(_recurrence_lines(members, step))}" for k, step in enumerate(shown)]
        lines += [f"  and so on, up to k = {len(setting.schedule) - 1}"] * (len(shown) < len(setting.schedule))
    lines += [
        f"  In what follows, {space} is the variable {name}."
        for space, name in iterates(setting.recurrence.spaces).items()
        if name != space
    ]
    if any(call.oracle == "subgradient" for step in setting.schedule for call in step.calls):
        lines += ["  A call may get any subgradient, but a call that is repeated gets the same one."]
    return "\n".join([*lines, f"Class: {setting.class_name}, that is, every {members.in_words()}."])


def _member_text(setting: Setting, witness: Witness) -> str:
    if isinstance(witness, Interpolated):
        size = witness.dimension
        path = (
            f"that interpolates a cycle of {witness.period} steps"
            if witness.period
            else "that interpolates the stored run"
        )
        return f"On a member in {size} dimension{'s' * (size > 1)} {path},"
    start = witness.start if isinstance(witness, Quadratic) else {name: [x] for name, x in witness.rays[0].items()}
    point = ", ".join(f"{name} = {' '.join(map(exact_text, point))}" for name, point in start.items())
    return f"On {setting.function_class.member(witness.coefficients).in_words()}, started at {point},"


def witness_text(claim: Claim, witness: Witness | None) -> str:
    if witness is None:
        return "none was found."
    opening, metric = _member_text(claim.setting, witness), claim.setting.function_class.metric_words[claim.metric]
    if claim.limit >= 1:
        growth = f", even when divided by {exact_text(claim.limit)}^k" if claim.limit > 1 else ""
        return f"{opening} the iterates do not converge to the solution: {metric} does not tend to 0{growth}."
    if claim.limit == 0:
        return f"{opening} no limit on the rate is claimed."
    text = f"{opening} {metric} divided by ({rate_text(claim.limit)})^k does not tend to 0, so no smaller rate holds."
    if claim.contraction:
        room = decimal_text((1 - claim.limit) / (1 - claim.contraction.rate), UP)
        text += f" The gap could grow by a factor of at most {room}."
    return text


def claim_text(certificate: Certificate) -> str:
    claim, contraction = certificate.claim, certificate.claim.contraction
    members, lines = claim.setting.function_class, [setting_text(claim.setting)]
    if contraction:
        floor = f" + {exact_text(contraction.floor)}" if contraction.floor else ""
        meaning = members.term_words(claim.setting.recurrence, contraction.lookahead)
        lines += [
            f"Bound: on every member and from every start, {members.metric_words[claim.metric]} <= V_k <= "
            f"rate^k V_0{floor} after k steps.",
            f"  rate = {rate_text(contraction.rate)} (gap {decimal_text(1 - contraction.rate, DOWN)})",
            f"  V = {sum_text(contraction.lyapunov)}, where {meaning}",
        ]
    role = "Witness" if contraction else "Counterexample"
    return "\n".join([*lines, f"{role}: {witness_text(claim, certificate.witness)}"])


def _initial_text(setting: Setting, measure: Measure) -> str:
    members = setting.function_class
    if measure.initial == "gap":
        return f"{members.initial_gap_words} at the start"
    rest, squares = fixed_point(setting.schedule, members.term_names), []
    for space, name in sorted(anchors(setting.schedule).items()):
        centre = {
            key if key == f"{space}*" else f"grad {key[:-1]}(x*)": -x for key, x in rest[name].coefficients.items()
        }
        squares.append(f"|{sum_text({f'{space}_0': Fraction(1), **centre})}|^2")
    return " + ".join(squares)


def measure_text(setting: Setting, measure: Measure) -> str:
    metric, taken = setting.function_class.metric_words[measure.metric], counted(setting, measure)
    if measure.over == "last":
        return f"{metric} after {measure.horizon} step{'s' * (measure.horizon > 1)}"
    return (
        f"the {'least' if measure.over == 'best' else 'mean'} of {metric} over the iterates {taken[0]} to {taken[-1]}"
    )


def limit_text(setting: Setting, measure: Measure, limit: Fraction, witness: Witness | None) -> str:
    if witness is None:
        return "none was found."
    size = exact_text(measure.size(setting))
    unit = "E" if setting.function_class.homogeneous else f"x {size}, with E <= {size}"
    return f"{_member_text(setting, witness)} {measure_text(setting, measure)} is at least {exact_text(limit)} {unit}."


def bound_text(bound: Bound) -> str:
    setting, measure = bound.setting, bound.measure
    spaces, floor = setting.recurrence.spaces, " + floor" * bool(bound.floor)
    start = ", ".join(f"{name} = {sum_text({f'{spaces[name]}_0': x})}" for name, x in at_rest(setting.schedule).items())
    numbers = {"bound": bound.bound} | ({"floor": bound.floor} if bound.floor else {})
    lines = [
        setting_text(setting),
        f"Bound: on every member and from every start {start}, {measure_text(setting, measure)} is at most "
        f"bound E{floor}, where E = {_initial_text(setting, measure)}.",
        *(f"  {name} = {exact_text(value)}" for name, value in numbers.items()),
        f"Witness: {limit_text(setting, measure, bound.limit, bound.witness)}",
    ]
    room = (
        f" The bound is at most {decimal_text(bound.at_size / bound.limit, UP, 6)} times that." if bound.limit else ""
    )
    return "\n".join(lines) + room
