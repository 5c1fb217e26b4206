"""Defines `sweep`, which gives a certificate for each cell of a grid, a table of them, and a map."""

import hashlib
import json
import marshal
import pickle
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from ratecert.api.sweep.cells import Cell
from ratecert.api.sweep.journal import Journal
from ratecert.api.sweep.pools import TIMED_OUT, locally, on_a_cluster
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.files import Location, write_atomically
from ratecert.certificates.format.rationals import Value, exact_text
from ratecert.inputs.defaults import CELL_TIMEOUT, MAX_WORKERS, POINTS
from ratecert.inputs.own_methods import MethodSpec, source_file
from ratecert.inputs.parameters import merged
from ratecert.inputs.ranges import MAX_CELLS, Axis, Range, axes_of, is_range
from ratecert.render.plots import picture_format
from ratecert.results.sweep import Sweep, as_csv
from ratecert.runtime.limits import count, require_seconds, require_writable
from ratecert.solvers.arrays.progress import Progress, silent
from ratecert.solvers.execution.adapters.wrapped import Wrapped
from ratecert.solvers.execution.kernels.devices import cores
from ratecert.solvers.problems import Data, Source

TABLES = (".csv", ".json")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@dataclass(frozen=True)
class _Grid:
    method: MethodSpec
    fixed: Mapping[str, Value]
    axes: list[Axis]
    options: Mapping[str, Any]

    @property
    def name(self) -> str:
        return Path(self.method).name if isinstance(self.method, str) else getattr(self.method, "__name__", "")

    def places(self) -> Iterator[dict[str, Any]]:
        names = [axis.name for axis in self.axes]
        return (dict(zip(names, values, strict=True)) for values in product(*(axis.values for axis in self.axes)))

    def cells(self) -> list[Cell]:
        """Return the cells with absolute paths, since a worker has a current folder of its own."""
        file, options = source_file(self.method), dict(self.options)
        method = str(self.method).replace(file, str(Path(file).absolute()), 1) if file else self.method
        options |= {"data": Path(data).absolute()} if (data := Source(options.get("data")).file) else {}
        return [Cell(method, {**self.fixed, **place}, options) for place in self.places()]

    def question(self) -> dict[str, Any]:
        """Return all that the answers depend on, the content of files included."""
        files = [source_file(self.method), (source := Source(self.options.get("data"))).file]
        contents = [marshal.dumps(self.method.__code__, 2)] if hasattr(self.method, "__code__") else []
        contents += [pickle.dumps(source.data)] if source.given and source.file is None else []
        for file in filter(None, files):
            with suppress(OSError), Path(file).open("rb") as stream:  # The first cell reports a file that is missing.
                contents.append(hashlib.file_digest(stream, "sha256").digest())
        return {
            "method": self.name,
            "parameters": {name: str(value) for name, value in sorted(self.fixed.items())},
            "ranges": {axis.name: list(map(exact_text, axis.values)) for axis in self.axes},
            "options": {name: str(value) for name, value in sorted(self.options.items()) if name != "data"},
            "files": _digest(b"".join(contents)),
        }


def _answer(
    grid: _Grid, journal: Journal, seconds: float, workers: int, scheduler: str | None, progress: Progress
) -> int:
    """Answer the cells left, and count those done before. One that ran out of time is tried again under a new limit."""
    cells, same_limit = grid.cells(), f"{TIMED_OUT} {seconds:g} s"
    done = {n for n, row in journal.rows.items() if row["reason"] == same_limit or TIMED_OUT not in str(row["reason"])}
    resumed = len(done)
    if not done:  # Input that is bad all over the grid is refused, before anything is written.
        spread = dict.fromkeys(len(cells) * part // 4 - part // 4 for part in (2, 0, 4, 1, 3))
        for number, answer in locally(((n, cells[n]) for n in spread), seconds, 1):
            if not answer.refused:
                journal.add(number, answer)
                done.add(number)
                break
        else:
            raise InputError(answer.row["reason"])
    left = [(number, cell) for number, cell in enumerate(cells) if number not in done]
    answers = on_a_cluster(left, seconds, scheduler) if scheduler is not None else locally(left, seconds, workers)
    with closing(answers):
        for finished, (number, answer) in enumerate(answers, len(done) + 1):
            journal.add(number, answer)
            progress("certifying cells", finished, len(cells))
    return resumed


def sweep(
    method: MethodSpec,
    parameters: Mapping[str, Value | Range] | None = None,
    /,
    *,
    points: int = POINTS,
    class_: str | None = None,
    engine: str | None = None,
    lemma: str | None = None,
    rate: Value | None = None,
    horizon: int | None = None,
    metric: str | None = None,
    initial: str | None = None,
    over: str | None = None,
    schedule: str | None = None,
    iterations: int | None = None,
    accuracy: Value | None = None,
    estimator: str | None = None,
    solver: str = "clarabel",
    problem: str | None = None,
    data: Data = None,
    target: str | None = None,
    standardize: bool = False,
    decimal: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    out: Location | None = None,
    plot: Location | None = None,
    timeout: float = CELL_TIMEOUT,
    progress: Progress | None = None,
    **named: Value | Range,
) -> Sweep:
    """Certify every cell of a grid, as in `sweep("agda", mu=0.1, L=1, tau1="1e-4..1e-1", tau2="0.01..2")`.

    A range has so many `points`, unless it ends in ":COUNT"; a list of values serves too. With a `problem`, each cell
    is also run. All goes into the folder `out`, from which the same call resumes. `timeout` is for each cell.
    """
    if isinstance(method, Wrapped):
        raise InputError("a library's optimiser fixes its own steps, so it cannot be swept: call certify for each")
    values: dict[str, Any] = merged((parameters or {}).items(), named.items())
    fixed = {name: value for name, value in values.items() if not is_range(value)}
    ranges = {name: value for name, value in values.items() if name not in fixed}
    axes = axes_of(ranges, fixed, count("points", points, 2, MAX_CELLS) or POINTS)
    asked = {"class_": class_, "engine": engine, "lemma": lemma, "rate": rate, "horizon": horizon, "metric": metric}
    asked |= {"initial": initial, "over": over, "schedule": schedule, "iterations": iterations, "accuracy": accuracy}
    source = {
        "problem": problem,
        "data": data,
        "target": target,
        "standardize": standardize or None,
        "decimal": decimal,
    }
    options = {n: x for n, x in (asked | source | {"estimator": estimator, "solver": solver}).items() if x is not None}
    if (problem is None and not options.keys().isdisjoint(source)) or (problem and rate is not None):
        raise InputError("--data and its options need --problem, and --problem takes no --rate")
    if plot is not None and len(axes) > 2:
        raise InputError("a map shows one range or two: leave out --plot")
    question = (grid := _Grid(method, fixed, axes, options)).question()
    place = Path(f"sweep-{_digest(json.dumps(question).encode())[:8]}" if out is None else out)
    folder, picture = place.with_suffix("") if place.suffix.lower() in TABLES else place, plot
    file_format = "png" if plot is None else picture_format(plot)
    outputs = {"out": None if place == folder else place, "plot": plot}
    require_writable(outputs, {"method": source_file(method), "data": Source(data).file})
    journal, at_once = Journal(folder, question), count("workers", workers, 1, MAX_WORKERS) or cores()
    resumed = _answer(grid, journal, require_seconds(timeout), at_once, scheduler, progress or silent)
    spelt = ({name: exact_text(value) for name, value in values.items()} for values in grid.places())
    cells = [{"values": values, **journal.rows[number]} for number, values in enumerate(spelt)]
    tables = {".csv": as_csv(cells), ".json": json.dumps(cells, indent=2).encode()}
    files = {folder / f"table{suffix}": content for suffix, content in tables.items()}
    files |= {} if place == folder else {place: tables[place.suffix.lower()]}
    if len(axes) <= 2:
        from ratecert.render.maps import draw

        title = ", ".join([grid.name, *filter(None, [class_, problem]), *(f"{n} = {x}" for n, x in fixed.items())])
        files[Path(picture or folder / "map.png")] = draw(title[:90], axes, cells, file_format)
    for path, content in files.items():
        write_atomically(path, content)
    violated = sum(cell.get("run") == "violated" for cell in cells)
    warnings = [f"in {violated:,} cells the run violated its certificate"] if violated else []
    return Sweep(
        method=grid.name,
        folder=str(folder),
        files=list(map(str, files)),
        resumed=resumed,
        cells=cells,
        warnings=warnings,
    )
