"""The observed V beside its bounds, on a log scale."""

from collections.abc import Mapping
from fractions import Fraction
from io import BytesIO
from pathlib import Path
from typing import Any

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.rationals import DOWN, decimal_text
from ratecert.certificates.format.files import Location
from ratecert.results.certification import Certification
from ratecert.results.run import Run
from ratecert.verify.engines.lemmas.library import LEMMAS

FORMATS = ("png", "svg", "pdf")
COMPARED_LEMMA = "agda-34"


def picture_format(path: Location) -> str:
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in FORMATS:
        raise InputError(f"the plot's name must end in {', '.join(f'.{name}' for name in FORMATS)}, unlike {path}")
    return suffix


def bounds(certified: Certification) -> dict[str, Fraction]:
    """Each curve's label and gap. Where the lemma does not cover the run's steps, it is shown at its own largest."""
    found = {}
    if certified.gap is not None:
        found[f"{certified.lemma or ('SDP' if certified.engine else 'certified')} bound"] = certified.gap
    lemma, label = LEMMAS[COMPARED_LEMMA], f"lemma {COMPARED_LEMMA}"
    if certified.method == lemma.method and certified.lemma != COMPARED_LEMMA and certified.horizon is None:
        parameters = certified.parameters
        if lemma.failures(parameters):
            parameters = lemma.completed({name: x for name, x in parameters.items() if not name.startswith("tau")})
            label += " at its own, smaller steps"
        found[label] = lemma.gap(parameters)
    return found


def _axes(panels: int = 1) -> Any:
    from matplotlib.figure import Figure

    return Figure(figsize=(7, 2 + 2.2 * panels), layout="constrained").subplots(panels, sharex=True)


def _finished(axes: Any, title: str, file_format: str) -> bytes:
    axes.set_title(title, parse_math=False)
    axes.grid(alpha=0.25)
    axes.legend()
    picture = BytesIO()
    axes.figure.savefig(picture, format=file_format, dpi=130)
    return picture.getvalue()


def _draw_descent(result: Run, file_format: str) -> bytes:
    """The mean squared gradient so far, above V."""
    import numpy as np

    upper, lower = _axes(2)
    steps, values, allowed = np.array(result.descent).T
    curves: list[Any] = [(upper, np.array(result.trace).reshape(-1, 2).T, "-"), (lower, (steps, values), "-")]
    curves += [(upper, np.array(result.ceiling).T, "--"), (lower, (steps, allowed), "--")] if result.ceiling else []
    for axes, (at, curve), dashes in curves:
        colour, label = ("#1f5fa8", f"mean of {result.seeds} runs") if dashes == "-" else ("#d1600a", "bound")
        axes.semilogy(at, np.clip(curve, 1e-100, 1e100), dashes, color=colour, label=label)
    if result.violation is not None:
        upper.axvline(result.violation, color="#b00020", linewidth=1, label=f"first violation, step {result.violation}")
    upper.set(ylabel="mean of |grad F|^2 so far")
    lower.set(xlabel="outer step k", ylabel="V" if result.ceiling else "F - F_low")
    lower.grid(alpha=0.25)
    return _finished(upper, f"alset on {result.problem}: {result.verdict}", file_format)


def draw(result: Run, file_format: str) -> bytes:
    import numpy as np

    from ratecert.solvers.monitors.contraction import log_rate

    certified = result.certification
    assert certified is not None
    if result.descent:
        return _draw_descent(result, file_format)
    steps, observed = np.array(result.trace).reshape(-1, 2).T
    # A log axis overflows near the ends of the doubles, and nothing below 1e-40 of V_0 is more than rounding.
    shown = np.clip(observed, 1e-40, 1e100)
    axes = _axes()
    quantity = certified.metric if certified.horizon else "V" if certified.verdict == "proved" else "metric"
    summary = "mean" if result.ceiling or result.false_alarm else "worst"
    axes.semilogy(steps, shown, color="#1f5fa8", label=f"observed {quantity}, {summary} of {result.seeds} runs")
    if len(result.ceiling) > 1:
        at, ceiling = np.array(result.ceiling).T
        shape = "steps-post" if certified.per == "restart" else "default"
        axes.semilogy(at, np.clip(ceiling, 1e-40, 1e100), "--", color="#d1600a", drawstyle=shape, label="bound on E V")
    colours = iter(("#d1600a", "#555555") if certified.gap else ("#555555",))
    for (label, gap), dashes in zip(() if result.ceiling else bounds(certified).items(), ("--", ":"), strict=False):
        curve = np.maximum(np.exp(steps * log_rate(1 - gap)), 1e-40)
        axes.semilogy(steps, curve, dashes, color=next(colours), label=f"{label}, gap {decimal_text(gap, DOWN, 2)}")
    if certified.bound is not None and certified.horizon:
        label = f"bound on the {certified.over} iterate" + ", less its floor" * bool(certified.floor)
        axes.semilogy(
            [certified.horizon], [np.clip(float(certified.bound), 1e-40, 1e100)], "v", color="#d1600a", label=label
        )
    if result.violation is not None:
        axes.axvline(result.violation, color="#b00020", linewidth=1, label=f"first violation, step {result.violation}")
    axes.set(xlabel="step k", ylabel=f"{quantity} at step k, relative to the start")
    return _finished(axes, f"{certified.method} on {result.problem}: {result.verdict}", file_format)


def draw_costs(runs: Mapping[str, Run], file_format: str) -> bytes:
    import numpy as np

    axes = _axes()
    for name, result in runs.items():
        costs, gaps = np.array(result.curve, dtype=float).T
        axes.semilogy(
            costs, np.clip(gaps, 1e-40 * gaps[0], 1e100), label=f"{name}: {result.verdict}".replace("$", r"\$")
        )
    axes.set(xlabel="component gradients", ylabel=f"gap, mean of {result.seeds} runs")
    return _finished(axes, f"Cost on {result.problem}", file_format)
