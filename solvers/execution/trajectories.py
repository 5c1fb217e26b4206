"""Reads a recorded trajectory from an array, a .npy file or a CSV file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from ratecert.certificates.core.errors import InputError, quoted, require_known
from ratecert.solvers.arrays.backends import EPSILON
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.problems.data.cells import NOTATIONS, Notation, is_numeric
from ratecert.solvers.problems.data.table import DELIMITERS, HEADER_WITHIN, Row, lines_of, opened, rows_of

MAX_NUMBERS = 10_000_000
STEP_NAMES, RUN_NAMES = ("k", "step", "iter", "iteration", "epoch"), ("run", "seed")
_NOT_FINITE = re.compile(r"[-+]?(nan|inf|infinity)", re.IGNORECASE)


@dataclass(frozen=True)
class Trajectory:
    """A trajectory's `points` have the shape (rows, coordinates, runs). Row j is at `steps[j]`, or else at step j.

    `epsilon` is the precision of its numbers, relative to the largest.
    """

    points: Floats
    steps: list[int] | None
    epsilon: float
    is_binary: bool = True


def _from_array(array: Any) -> Trajectory:
    if array.dtype.kind not in "fiu":
        raise InputError(f"it must hold real numbers, not {array.dtype}")
    if not 1 <= array.ndim <= 3 or not array.size:
        raise InputError(f"its shape is {array.shape}, and must be (rows, coordinates) or (runs, rows, coordinates)")
    if array.size > MAX_NUMBERS:
        raise InputError(f"it holds more than the limit of {MAX_NUMBERS:,} numbers")
    runs = np.array(array, dtype=np.float64).reshape((1, -1, 1) if array.ndim == 1 else (-1, *array.shape[-2:]))
    return Trajectory(
        runs.transpose(1, 2, 0), None, float(np.finfo(array.dtype).eps) if array.dtype.kind == "f" else EPSILON
    )


def _is_data(cells: list[str]) -> bool:
    """Say whether a row is mostly numbers, so that a bad cell in the first is reported. A header may be ",0,1,2"."""
    numeric = [bool(is_numeric(cell.strip()) or _NOT_FINITE.fullmatch(cell.strip())) for cell in cells]
    return numeric[0] and 2 * sum(numeric) > len(cells)


def _delimiter(stream: TextIO, decimal: str | None) -> str:
    """Choose the delimiter that finds the most rows of numbers. A comma loses a tie, since it may be a decimal mark."""

    def rows(delimiter: str) -> int:
        return sum(
            len(cells) > 1 and _is_data(cells)
            for _, cells in islice(rows_of(lines_of(stream), delimiter), 2 * HEADER_WITHIN)
        )

    others = [delimiter for group in DELIMITERS for delimiter in group if delimiter != ","]
    candidates = others if decimal == "comma" else [*others, ","]
    return max(candidates, key=lambda delimiter: (rows(delimiter), delimiter != " "))


def _header_and_body(rows: Iterator[Row]) -> tuple[list[str] | None, list[Row]]:
    """Split off the header: the row just above the numbers, or one that names the steps. All else there is a title."""
    above, body, count = list[str](), list[Row](), 0
    for line, cells in rows:
        if not body and not _is_data(cells):
            if set(above).isdisjoint(STEP_NAMES) or len(above) != len(cells):
                above = [" ".join(cell.split()).lstrip("# ").casefold() for cell in cells if cell.strip() != "#"]
            continue
        body.append((line, cells))
        if (count := count + len(cells)) > MAX_NUMBERS:
            raise InputError(f"it holds more than the limit of {MAX_NUMBERS:,} numbers")
    if not body:
        raise InputError("it has no row of plain numbers")
    width = len(body[0][1])
    if len(above) == width and any(map(is_numeric, above[1:])) and not all(map(is_numeric, above[1:])):
        raise InputError(f"the row above row {body[0][0]} is neither a header nor all numbers")
    if len(above) > width and not set(above[:1]).isdisjoint(STEP_NAMES + RUN_NAMES):
        raise InputError(f"row {body[0][0]} has {width} cells, but the header has {len(above)}")
    return above if len(above) == width else None, body


def _notation(body: list[Row], decimal: str | None) -> Notation:
    """Find the notation. Programs do not group digits, so a comma is a decimal mark unless a point follows it."""
    if decimal is not None:
        return NOTATIONS[decimal]
    marked = (cell.strip() for _, cells in body for cell in cells if "," in cell or "." in cell)
    first = next(marked, ".")
    return NOTATIONS["comma" if first.rfind(",") > first.rfind(".") else "point"]


def _numbers(body: list[Row], notation: Notation) -> list[list[Decimal]]:
    def number(line: int, column: int, cell: str) -> Decimal:
        try:
            return Decimal(cell) if _NOT_FINITE.fullmatch(cell) else notation.number(cell, largest=400)
        except ValueError as error:
            raise InputError(
                f"row {line}, column {column}: {f'{quoted(cell)} {error}' if cell else 'the cell is blank'}"
            ) from None

    width = len(body[0][1])
    for line, cells in body:
        if len(cells) != width:
            raise InputError(f"row {line} has {len(cells)} cells, but row {body[0][0]} has {width}")
    return [[number(line, column, cell.strip()) for column, cell in enumerate(cells, 1)] for line, cells in body]


def _epsilon(cells: list[Decimal]) -> float:
    """Estimate the precision from the most digits, and the most decimal places, that any cell has."""
    written = [cell for cell in cells if cell.is_finite() and cell]
    digits = max((len(cell.as_tuple().digits) for cell in written), default=17)
    finest = min((int(cell.as_tuple().exponent) for cell in written), default=0)
    largest = max((cell.adjusted() for cell in written), default=17)
    return max(EPSILON, 10.0 ** max(-digits, finest - largest - 1))


def _from_text(stream: TextIO, decimal: str | None) -> Trajectory:
    names, body = _header_and_body(rows_of(lines_of(stream), _delimiter(stream, decimal)))
    numbers = _numbers(body, _notation(body, decimal))
    names = names or ["x"] * len(numbers[0])
    step, run = (next((names.index(n) for n in known if n in names), None) for known in (STEP_NAMES, RUN_NAMES))
    # A column without a name numbers the rows.
    kept = [index for index, name in enumerate(names) if name and index not in (step, run)]
    runs: dict[Decimal | None, list[list[Decimal]]] = {}
    for row in numbers:
        runs.setdefault(None if run is None else row[run], []).append(row)
    counts = {tuple(Decimal(k) if step is None else row[step] for k, row in enumerate(rows)) for rows in runs.values()}
    if len(counts) > 1:
        raise InputError("its runs are not all recorded at the same steps")
    (steps,) = counts
    if not all(k.is_finite() and k == int(k) for k in steps) or list(steps) != sorted(set(steps)):
        raise InputError("its steps must be whole numbers that rise; tell several runs apart by a column named run")
    array = np.array([[[row[index] for index in kept] for row in rows] for rows in runs.values()], dtype=np.float64)
    epsilon = _epsilon([row[index] for row in numbers for index in kept])
    return Trajectory(
        _from_array(array).points, None if step is None else list(map(int, steps)), epsilon, is_binary=False
    )


def read_trajectory(recorded: Any, decimal: str | None = None) -> Trajectory:
    if decimal is not None:
        require_known("decimal mark", decimal, NOTATIONS)
    is_file = isinstance(recorded, str | Path)
    if is_file and Path(recorded).suffix.lower() != ".npy":
        with opened(recorded) as stream:
            return _from_text(stream, decimal)
    try:
        return _from_array(np.lib.format.open_memmap(recorded, mode="r") if is_file else np.asarray(recorded))
    except OSError as error:
        raise InputError(f"cannot read {recorded}: {error.strerror or error}") from None
    except (ValueError, EOFError) as error:
        raise InputError(f"cannot use {recorded if is_file else 'the trajectory'}: {error}") from None
