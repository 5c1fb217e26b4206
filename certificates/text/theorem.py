"""Puts the rate of a method on a finite sum into words."""

from ratecert.certificates.axioms.finite_sums.base import FiniteSum
from ratecert.certificates.axioms.quantities import size_of
from ratecert.certificates.claims.theorem import FiniteSumRate
from ratecert.certificates.text.settings import assigned, forecast_lines, rate_line


def theorem_text(theorem: FiniteSum) -> str:
    method, members, _ = theorem.in_words()
    steps = assigned({name: theorem.parameters[name] for name in theorem.steps})
    return f"Method: {theorem.name} with {steps}\n  {method}\nClass: every {members}."


def finite_sum_wording(claim: FiniteSumRate) -> str:
    theorem, size = claim.theorem, size_of("gap", claim.parameters)
    initial, forecast = f"{theorem.initial_words} at the start", claim.forecast
    lines = [
        theorem_text(theorem),
        f"Bound: on every member and from every start, {theorem.metric_words} <= V_s and E V_s <= rate^s V_0 after s "
        f"{theorem.round}s. Each has {theorem.period:,} iterations, and takes {theorem.cost(theorem.period):,} "
        "component gradients.",
        rate_line(claim.rate),
        f"  V = {theorem.in_words()[2]}",
        f"  At rest, V_0 is at most {theorem.start} times {initial}.",
        *forecast_lines(forecast, theorem.metric_words, initial, size),
        *([f"  That takes {theorem.cost(forecast.iterations):,} component gradients."] if forecast else []),
    ]
    return "\n".join(lines)
