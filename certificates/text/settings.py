"""A checked claim in words, printed from the same objects that were checked."""

from collections.abc import Mapping
from fractions import Fraction

from ratecert.certificates.axioms.cited import Citation
from ratecert.certificates.axioms.cited.base import FiniteSum
from ratecert.certificates.axioms.classes import MIN_MAX
from ratecert.certificates.axioms.classes.base import FunctionClass
from ratecert.certificates.claims.decay import Decay
from ratecert.certificates.claims.rate import (
    Bound,
    Certificate,
    Claim,
    Forecast,
    Interpolated,
    Measure,
    Quadratic,
    Witness,
)
from ratecert.certificates.core.rationals import DOWN, UP, decimal_text, exact_text, rate_text, sum_text
from ratecert.certificates.methods.recurrence import Recurrence, anchors, at_rest, fixed_point, iterates
from ratecert.certificates.settings.setting import Setting, Weights, size_of
from ratecert.certificates.settings.unroll import counted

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


def _assigned(values: Weights) -> str:
    return ", ".join(f"{name} = {exact_text(value)}" for name, value in values.items())


def _class_lines(setting: Setting) -> list[str]:
    lines, noise = [f"Class: {setting.class_name}, that is, every {setting.function_class.in_words()}."], setting.noise
    if not noise:
        return lines
    if setting.class_name in MIN_MAX:
        limits = " and ".join(f"{noise[s].in_words() if s in noise else 0} for grad_{s}" for s in "xy")
        meaning = "a and b are taken at the point of the call"
    else:
        limits = noise["x"].in_words()
        meaning = "gap is the term's height above its tangent at x*, at the point of the call"
    meaning = f", where {meaning}" * any(variance.growth for variance in noise.values())
    return [
        *lines,
        f"Noise: each call but a prox has a fresh error, of mean 0 given the past and mean square at most {limits}"
        f"{meaning}. A bound is on the expected value.",
    ]


def _forecast_lines(forecast: Forecast | None, metric: str, initial: str, size: Fraction) -> list[str]:
    if forecast is None:
        return []
    return [
        f"Forecast: from rest, if {initial} is at most {exact_text(size)}, then after {forecast.iterations:,} "
        f"iterations the expected {metric} is at most {exact_text(forecast.accuracy)}."
    ]


def _start_lines(setting: Setting, start: Fraction | None, forecast: Forecast | None) -> list[str]:
    members = setting.function_class
    initial, size = _initial_text(setting, members.metric_name), size_of(members.metric_name, setting.parameters)
    lines = [] if start is None else [f"  At rest, V_0 is at most {exact_text(start)} times {initial}."]
    return lines + _forecast_lines(forecast, members.metric_words[members.metric_name], initial, size)


def setting_text(setting: Setting) -> str:
    """A user's schedule is shown whole, since nothing else says what their method is."""
    members, own = setting.function_class, ":" in setting.method
    steps = _assigned(setting.steps)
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
    return "\n".join([*lines, *_class_lines(setting)])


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


def _rate_line(rate: Fraction) -> str:
    return f"  rate = {rate_text(rate)} (gap {decimal_text(1 - rate, DOWN)})"


def claim_text(certificate: Certificate) -> str:
    claim, contraction = certificate.claim, certificate.claim.contraction
    members, lines = claim.setting.function_class, [setting_text(claim.setting)]
    if contraction:
        floor = " + floor" * bool(contraction.floor)
        meaning = members.term_words(claim.setting.recurrence, contraction.lookahead)
        lines += [
            f"Bound: on every member and from every start, {members.metric_words[claim.metric]} <= V_k"
            f"{' and E V_k' * bool(claim.setting.noise)} <= rate^k V_0{floor} after k steps.",
            _rate_line(contraction.rate),
            *[f"  floor = {decimal_text(contraction.floor, UP, 6)}; each step gives E V' <= rate V + (1 - rate) floor"]
            * bool(floor),
            f"  V = {sum_text(contraction.lyapunov)}, where {meaning}",
            *_start_lines(claim.setting, contraction.start, claim.forecast),
        ]
    role = ("Witness" if contraction else "Counterexample") + ", without noise" * bool(claim.setting.noise)
    return "\n".join([*lines, f"{role}: {witness_text(claim, certificate.witness)}"])


def _initial_text(setting: Setting, initial: str) -> str:
    members = setting.function_class
    if initial == "gap":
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
        f"bound E{floor}, where E = {_initial_text(setting, measure.initial)}.",
        *(f"  {name} = {exact_text(value)}" for name, value in numbers.items()),
        f"Witness{', without noise' * bool(setting.noise)}: {limit_text(setting, measure, bound.limit, bound.witness)}",
    ]
    room = (
        f" The bound is at most {decimal_text(bound.at_size / bound.limit, UP, 6)} times that." if bound.limit else ""
    )
    return "\n".join(lines) + room


def decay_text(decay: Decay) -> str:
    schedule, setting = decay.schedule, decay.schedule.first
    members, steps = setting.function_class, (f"{n} = {exact_text(x)}/T" for n, x in schedule.steps_times_T.items())
    lines = [
        f"Method: {schedule.method} with {', '.join(steps)} in step k, where T = k + gamma and "
        f"gamma = {exact_text(schedule.gamma)}",
        *_class_lines(setting),
        f"Bound: on every member and from every start, {members.metric_words['gap']} <= V_k and "
        "E V_k <= max(gamma V_0, nu)/T after k steps.",
        f"  nu = {decimal_text(decay.nu, UP, 5)}",
        f"  V = {sum_text(decay.lyapunov)}, where {members.term_words(setting.recurrence, 1)}",
        f"  Each step gives E V' <= (1 - c/T) V + (c - 1) nu/T^2, with c = {exact_text(decay.speed)}.",
        *_start_lines(setting, decay.start, decay.forecast),
    ]
    return "\n".join(lines)


def theorem_text(theorem: FiniteSum) -> str:
    method, members, _ = theorem.in_words()
    steps = _assigned({name: theorem.parameters[name] for name in theorem.steps})
    return f"Method: {theorem.name} with {steps}\n  {method}\nClass: every {members}."


def trusted(theorem: FiniteSum) -> str:
    conditions = " and ".join(condition.text for condition in theorem.conditions())
    return f"the theorem on {theorem.name}, for {conditions}; `ratecert audit {theorem.name}` checks its scalar steps"


def citation_text(citation: Citation) -> str:
    theorem, size = citation.theorem, size_of("gap", citation.parameters)
    initial, forecast = f"{theorem.initial_words} at the start", citation.forecast
    lines = [
        theorem_text(theorem),
        f"Bound: on every member and from every start, {theorem.metric_words} <= V_s and E V_s <= rate^s V_0 after s "
        f"{theorem.round}s. Each has {theorem.period:,} iterations, and takes {theorem.cost(theorem.period):,} "
        "component gradients.",
        _rate_line(citation.rate),
        f"  V = {theorem.in_words()[2]}",
        f"  At rest, V_0 is at most {theorem.start} times {initial}.",
        *_forecast_lines(forecast, theorem.metric_words, initial, size),
        *([f"  That takes {theorem.cost(forecast.iterations):,} component gradients."] if forecast else []),
        f"Trusted: {trusted(theorem)}.",
    ]
    return "\n".join(lines)
