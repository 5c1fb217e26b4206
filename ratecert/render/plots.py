"""Draws curves, as a rule on a log scale."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.files import Location

FORMATS = ("png", "svg", "pdf")


def picture_format(path: Location) -> str:
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in FORMATS:
        raise InputError(f"the plot's name must end in {', '.join(f'.{name}' for name in FORMATS)}, unlike {path}")
    return suffix


class Line(NamedTuple):
    """A line is one curve. Its `marks` and its `drawstyle` are in Matplotlib's notation."""

    label: str
    x: Any
    y: Any
    colour: str | None = None
    marks: str = "-"
    drawstyle: str = "default"


class Chart(NamedTuple):
    """A chart's `panels` are keyed by their labels, and share the horizontal axis. The first has the legend."""

    title: str
    horizontal: str
    panels: Mapping[str, Sequence[Line]]
    violation: int | None = None
    scale: str = "log"


def draw(chart: Chart, file_format: str) -> bytes:
    from matplotlib.figure import Figure

    figure, count = Figure(figsize=(7, 2 + 2.2 * len(chart.panels)), layout="constrained"), len(chart.panels)
    panels = figure.subplots(count, sharex=True, squeeze=False)[:, 0]
    for axes, (label, lines) in zip(panels, chart.panels.items(), strict=True):
        for line in lines:
            text = line.label.replace("$", r"\$")
            axes.plot(line.x, line.y, line.marks, color=line.colour, drawstyle=line.drawstyle, label=text)
        axes.set(ylabel=label, yscale=chart.scale)
        axes.grid(alpha=0.25)
    top = panels[0]
    if chart.violation is not None:
        top.axvline(chart.violation, color="#b00020", linewidth=1, label=f"first violation, step {chart.violation}")
    top.set_title(chart.title, parse_math=False)
    top.legend()
    panels[-1].set(xlabel=chart.horizontal)
    panels[-1].xaxis.get_major_locator().set_params(integer=True)
    figure.savefig(picture := BytesIO(), format=file_format, dpi=130)
    return picture.getvalue()
