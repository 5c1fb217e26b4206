"""A checked claim in words, printed from the same objects that were checked."""

from collections.abc import Mapping
from fractions import Fraction

from ratecert.certificates.claims import Certificate, Claim, Setting, Witness
from ratecert.certificates.rationals import DOWN, UP, decimal_text, exact_text, rate_text
from ratecert.certificates.recurrence import Recurrence


def sum_text(weights: Mapping[str, Fraction]) -> str:
    parts = [
        f"{'-' if weight < 0 else '+'} {'' if abs(weight) == 1 else exact_text(abs(weight)) + ' '}{name}"
        for name, weight in weights.items()
    ]
    text = " ".join(parts) or "+ 0"
    return text[0].strip("+") + text[2:]


def _recurrence_lines(recurrence: Recurrence) -> list[str]:
    names = {call.result: f"d{index}" for index, call in enumerate(recurrence.calls, 1)}

    def text(weights: Mapping[str, Fraction]) -> str:
        order = sorted(weights, key=lambda name: names.get(name, ""))
        return sum_text({names.get(name, name): weights[name] for name in order})

    calls = [
        f"{names[call.result]} = {call.oracle} f({', '.join(text(point.coefficients) for point in call.points)})"
        for call in recurrence.calls
    ]
    return [*calls, ", ".join(f"{name}' = {text(new.coefficients)}" for name, new in recurrence.successor.items())]


def witness_text(claim: Claim, witness: Witness) -> str:
    members = claim.setting.function_class
    start = ", ".join(f"{name} = {' '.join(map(exact_text, point))}" for name, point in witness.start.items())
    opening = f"On {members.member(witness.coefficients).in_words()}, started at {start},"
    metric = members.metric_words[claim.metric]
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


def setting_text(setting: Setting) -> str:
    steps = ", ".join(f"{name} = {exact_text(value)}" for name, value in setting.steps.items())
    lines = [f"Method: {setting.method} with {steps}", *(f"  {line}" for line in _recurrence_lines(setting.recurrence))]
    return "\n".join([*lines, f"Class: {setting.class_name}, that is, every {setting.function_class.in_words()}."])


def claim_text(certificate: Certificate) -> str:
    claim, contraction = certificate.claim, certificate.claim.contraction
    members, lines = claim.setting.function_class, [setting_text(claim.setting)]
    if contraction:
        floor = f" + {exact_text(contraction.floor)}" if contraction.floor else ""
        lines += [
            f"Bound: on every member and from every start, {members.metric_words[claim.metric]} <= V_k <= "
            f"rate^k V_0{floor} after k steps.",
            f"  rate = {rate_text(contraction.rate)} (gap {decimal_text(1 - contraction.rate, DOWN)})",
            f"  V = {sum_text(contraction.lyapunov)}, where {members.term_words()}",
        ]
    role = "Witness" if contraction else "Counterexample"
    return "\n".join([*lines, f"{role}: {witness_text(claim, certificate.witness)}"])
