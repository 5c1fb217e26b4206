"""Draws a sweep over one range as a curve, or over two as a map."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ratecert.inputs.ranges import Axis
from ratecert.solvers.arrays.floats import Floats

Rows = Sequence[Mapping[str, Any]]
COLOURS = {"proved": "#1f5fa8", "unknown": "#dddddd", "refuted": "#d98880"}
DASHES: tuple[Any, ...] = ("-", "--", ":", "-.")
LABELS = {"gap": "certified gap, 1 - rate", "bound": "certified bound", "observed": "observed gap, 1 - rate"}


def _plotted_values(rows: Rows, name: str) -> Floats:
    """Return a column's values, with NaN for those that a logarithmic scale cannot show."""
    if name == "observed":
        values = [1 - float(1 if (rate := row.get("observed_rate")) is None else rate) for row in rows]
    else:
        values = [float(min(Fraction(row.get(name) or 0), Fraction(10**300))) for row in rows]
    return np.where(np.array(values) > 0, values, np.nan)


def _edges(axis: Axis) -> Floats:
    places = np.array([float(x) for x in axis.values])
    places = np.log(places) if axis.is_log else places
    extended = np.concatenate([[2 * places[0] - places[1]], places, [2 * places[-1] - places[-2]]])
    middles: Floats = (extended[1:] + extended[:-1]) / 2
    return np.exp(middles) if axis.is_log else middles


def _lemmas(rows: Rows) -> dict[str, Floats]:
    names = dict.fromkeys(name for row in rows for name in row.get("lemmas", ()))
    return {name: np.array([float(name in row.get("lemmas", ())) for row in rows]) for name in names}


def _outline(panel: Any, xs: Floats, ys: Floats, inside: Floats, dashes: str) -> None:
    """Outline a region along the cells' own edges, but not where it runs off the map."""
    style = {"colors": "#e8590c", "linestyles": dashes, "linewidths": 1.6}
    row, column = np.nonzero(np.diff(inside, axis=1))
    panel.vlines(xs[column + 1], ys[row], ys[row + 1], **style)
    row, column = np.nonzero(np.diff(inside, axis=0))
    panel.hlines(ys[row + 1], xs[column], xs[column + 1], **style)


def _map(figure: Figure, axes: Sequence[Axis], rows: Rows, shown: Sequence[str]) -> list[Any]:
    (xs, ys), values = map(_edges, axes), {name: _plotted_values(rows, name) for name in shown}
    known = np.concatenate([x[np.isfinite(x)] for x in values.values()])
    norm = LogNorm(known.min(), 1.001 * known.max()) if known.size else LogNorm(0.1, 1)

    def grid(cells: Any) -> Floats:
        return np.reshape(np.array(cells, dtype=float), (len(xs) - 1, len(ys) - 1)).T

    for name, panel in zip(shown, figure.subplots(1, len(shown), squeeze=False)[0], strict=True):
        diverged = [(row.get("observed_rate") or 0) >= 1 for row in rows]
        kinds = [1 + x for x in diverged] if name == "observed" else [list(COLOURS).index(r["verdict"]) for r in rows]
        panel.pcolormesh(xs, ys, grid(kinds), cmap=ListedColormap(list(COLOURS.values())), vmin=0, vmax=2)
        figure.colorbar(panel.pcolormesh(xs, ys, grid(values[name]), norm=norm), label=LABELS[name], ax=panel)
        for inside, dashes in zip(_lemmas(rows).values(), DASHES, strict=False):
            _outline(panel, xs, ys, grid(inside), dashes)
        panel.set(xlabel=axes[0].name, xscale="log" if axes[0].is_log else "linear")
        panel.set(ylabel=axes[1].name, yscale="log" if axes[1].is_log else "linear")
    lines = zip(_lemmas(rows), DASHES, strict=False)
    return [Line2D([], [], color="#e8590c", linestyle=dashes, label=f"edge of {name}") for name, dashes in lines]


def _curve(figure: Figure, axis: Axis, rows: Rows, shown: Sequence[str]) -> list[Any]:
    panel, edges, places = figure.subplots(), _edges(axis), [float(x) for x in axis.values]
    for row, left, right in zip(rows, edges, edges[1:], strict=False):
        if row["verdict"] != "proved":
            panel.axvspan(left, right, color=COLOURS[row["verdict"]], linewidth=0)
    values = {name: _plotted_values(rows, name) for name in shown}
    lines = [panel.plot(places, x, ".-", label=LABELS[name])[0] for name, x in values.items()]
    for name, inside in _lemmas(rows).items():
        marked = np.where(inside, values[shown[0]], np.nan)
        lines += panel.plot(
            places, marked, "o", markersize=5 + 3 * len(lines), fillstyle="none", label=f"within {name}"
        )
    scale = "log" if any(np.isfinite(x).any() for x in values.values()) else "linear"
    panel.set(xlabel=axis.name, xscale="log" if axis.is_log else "linear", ylabel=LABELS[shown[0]], yscale=scale)
    return lines


def draw(title: str, axes: Sequence[Axis], rows: Rows, file_format: str) -> bytes:
    shown = ["bound" if any(row.get("bound") for row in rows) else "gap"]
    if any(row.get("observed_rate") for row in rows):
        shown.append("observed")
    figure = Figure(figsize=(12 if len(shown) == len(axes) == 2 else 7, 5.6), layout="constrained")
    marks = _map(figure, axes, rows, shown) if len(axes) == 2 else _curve(figure, axes[0], rows, shown)
    patches = [Patch(color=COLOURS[verdict], label=verdict) for verdict in ("refuted", "unknown")]
    figure.legend(handles=[*patches, *marks], loc="outside lower center", ncols=5, frameon=False, fontsize="small")
    figure.suptitle(title, parse_math=False)
    figure.savefig(picture := BytesIO(), format=file_format, dpi=130)
    return picture.getvalue()
