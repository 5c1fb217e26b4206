"""Puts a cited theorem and its rate into words."""

from ratecert.certificates.axioms.cited.base import FiniteSum
from ratecert.certificates.axioms.quantities import size_of
from ratecert.certificates.claims.theorem import Citation
from ratecert.certificates.text.base import Wording
from ratecert.certificates.text.settings import assigned, forecast_lines, rate_line


def theorem_text(theorem: FiniteSum) -> str:
    method, members, _ = theorem.in_words()
    steps = assigned({name: theorem.parameters[name] for name in theorem.steps})
    return f"Method: {theorem.name} with {steps}\n  {method}\nClass: every {members}."


def _trusted(theorem: FiniteSum) -> str:
    conditions = " and ".join(condition.text for condition in theorem.conditions())
    return f"the theorem on {theorem.name}, for {conditions}; `ratecert audit {theorem.name}` checks its scalar steps"


def citation_wording(citation: Citation) -> Wording:
    theorem, size = citation.theorem, size_of("gap", citation.parameters)
    initial, forecast = f"{theorem.initial_words} at the start", citation.forecast
    lines = [
        theorem_text(theorem),
        f"Bound: on every member and from every start, {theorem.metric_words} <= V_s and E V_s <= rate^s V_0 after s "
        f"{theorem.round}s. Each has {theorem.period:,} iterations, and takes {theorem.cost(theorem.period):,} "
        "component gradients.",
        rate_line(citation.rate),
        f"  V = {theorem.in_words()[2]}",
        f"  At rest, V_0 is at most {theorem.start} times {initial}.",
        *forecast_lines(forecast, theorem.metric_words, initial, size),
        *([f"  That takes {theorem.cost(forecast.iterations):,} component gradients."] if forecast else []),
        f"Trusted: {_trusted(theorem)}.",
    ]
    return Wording("\n".join(lines), [_trusted(theorem)])
