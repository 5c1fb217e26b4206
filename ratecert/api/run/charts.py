"""Sets what a run observed beside its bounds."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from ratecert.certificates.format.rationals import DOWN, decimal_text
from ratecert.render.plots import Chart, Line
from ratecert.results.certification import Certification
from ratecert.results.run import Run
from ratecert.verify.library import LEMMAS, SUBJECTS

OBSERVED, BOUND, OTHER = "#1f5fa8", "#d1600a", "#555555"
# A log axis overflows near the ends of the doubles, and nothing below 1e-40 of V_0 is more than rounding.
LEAST, MOST = 1e-40, 1e100
COMPARED_LEMMA = "agda-34"


def bounds(certified: Certification) -> dict[str, Fraction]:
    """Return each curve's gap by label. Where the lemma does not cover the run's steps, show it at its own largest."""
    found = {}
    if certified.gap is not None:
        found[f"{certified.lemma or ('SDP' if certified.engine == 'sdp' else 'certified')} bound"] = certified.gap
    if certified.method == SUBJECTS[COMPARED_LEMMA][0] and certified.lemma != COMPARED_LEMMA and not certified.horizon:
        lemma, label, parameters = LEMMAS[COMPARED_LEMMA], f"lemma {COMPARED_LEMMA}", certified.parameters
        if lemma.failures(parameters):
            parameters = lemma.completed({name: x for name, x in parameters.items() if not name.startswith("tau")})
            label += " at its own, smaller steps"
        found[label] = lemma.gap(parameters)
    return found


def _line(label: str, points: Sequence[Sequence[float]], least: float = LEAST, **style: Any) -> Line:
    return Line(label, [x for x, _ in points], [min(max(y, least), MOST) for _, y in points], **style)


def _descent(result: Run) -> dict[str, list[Line]]:
    """Show the mean squared gradient so far, above V."""
    observed = partial(_line, f"mean of {result.seeds} runs", least=1 / MOST, colour=OBSERVED)
    bound = partial(_line, "bound", least=1 / MOST, colour=BOUND, marks="--")
    upper, lower = [observed(result.trace)], [observed([(k, V) for k, V, _ in result.descent])]
    if result.ceiling:
        upper.append(bound(result.ceiling))
        lower.append(bound([(k, allowed) for k, _, allowed in result.descent]))
    return {"mean of |grad F|^2 so far": upper, "V" if result.ceiling else "F - F_low": lower}


def _decline(result: Run, certified: Certification) -> dict[str, list[Line]]:
    from ratecert.solvers.monitors.guarantees import log_rate

    shown = certified.metric if certified.horizon else "V" if certified.verdict == "proved" else "metric"
    summary = "mean" if result.ceiling or result.false_alarm else "worst"
    lines = [_line(f"observed {shown}, {summary} of {result.seeds} runs", result.trace, colour=OBSERVED)]
    if len(result.ceiling) > 1:
        shape = "steps-post" if certified.per == "restart" else "default"
        lines.append(_line("bound on E V", result.ceiling, colour=BOUND, marks="--", drawstyle=shape))
    gaps, colours = {} if result.ceiling else bounds(certified), (BOUND, OTHER) if certified.gap else (OTHER,)
    for (label, gap), colour, marks in zip(gaps.items(), colours, ("--", ":"), strict=False):
        slope = log_rate(1 - gap)
        points = [(k, math.exp(k * slope)) for k, _ in result.trace]
        lines.append(_line(f"{label}, gap {decimal_text(gap, DOWN, 2)}", points, colour=colour, marks=marks))
    if certified.bound is not None and certified.horizon:
        label = f"bound on the {certified.over} iterate" + (", less its floor" if certified.floor else "")
        lines.append(_line(label, [(certified.horizon, float(certified.bound))], colour=BOUND, marks="v"))
    return {f"{shown} at step k, relative to the start": lines}


def run_chart(result: Run) -> Chart:
    certified = result.certification
    assert certified is not None
    title = f"{certified.method} on {result.problem}: {result.verdict}"
    if result.descent:
        return Chart(title, "outer step k", _descent(result), result.violation)
    return Chart(title, "step k", _decline(result, certified), result.violation)


def cost_chart(runs: Mapping[str, Run]) -> Chart:
    lines = [_line(f"{name}: {run.verdict}", run.curve, LEAST * run.curve[0][1]) for name, run in runs.items()]
    last = list(runs.values())[-1]
    return Chart(f"Cost on {last.problem}", "component gradients", {f"gap, mean of {last.seeds} runs": lines})
