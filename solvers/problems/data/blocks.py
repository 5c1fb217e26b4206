"""Splits and converts a block of a table's cells all at once, with Arrow, which rounds to the nearest double."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute, csv

from ratecert.solvers.arrays.floats import Floats, Indices
from ratecert.solvers.problems.data.cells import LARGEST, MAX_LENGTH, MINUS, NOTATIONS, Notation
from ratecert.solvers.problems.data.numbers import SHORT

# Between these sizes a number is within the limits, and its double is a normal one.
USUAL = 1e-300, 10.0 ** (LARGEST - 1)
SWAPPED_MARKS = bytes.maketrans(b".,", b",.")


class Block(NamedTuple):
    """A block has a row of doubles for each column. `text` spells the `long` features, which doubles may blur."""

    doubles: Floats
    long: Indices
    text: Any


def as_arrow(numbers: NDArray[Any]) -> Any:
    """Wrap the array's memory, since `pyarrow.array` would spend a quarter of a second on importing pandas."""
    numbers = np.ascontiguousarray(numbers)
    return pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), len(numbers), [None, pa.py_buffer(numbers)])


def as_text(cells: Sequence[str]) -> Any:
    return pa.array(cells, pa.string())


def split(text: str, delimiter: str, width: int) -> list[Any]:
    """Return the columns of some lines. Raise ValueError unless each line that is not empty has `width` cells."""
    names, data = list(map(str, range(width))), text.encode()
    table = csv.read_csv(
        # Arrow drops a byte-order mark at the start, where the middle of a file has no right to one.
        pa.py_buffer(b"\n" + data),
        csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 2),
        csv.ParseOptions(delimiter=delimiter, newlines_in_values='"' in text),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    return [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]


def _with_a_point(cells: Any) -> Any:
    _, ends, data = cells.buffers()
    swapped = pa.py_buffer(data.to_pybytes().translate(SWAPPED_MARKS))
    return pa.Array.from_buffers(pa.string(), len(cells), [None, ends, swapped], offset=cells.offset)


def _plain(cells: Any) -> Any:
    """Take groups of thousands and typeset minus signs out of numbers that have a decimal point."""
    notation = NOTATIONS["point"]
    if not compute.all(compute.match_substring_regex(cells, f"^{notation.pattern}$")).as_py():
        raise ValueError("a cell is not a number")
    return compute.replace_substring(compute.replace_substring_regex(cells, f"[{notation.separators}]", ""), MINUS, "-")


def converted(columns: Sequence[Any], notation: Notation, features: int) -> Block:
    """Convert columns of text, the first so many being features. Raise ValueError if a cell is no allowed number."""
    cells, shape = compute.ascii_trim(pa.concat_arrays(columns), " \t"), (len(columns), len(columns[0]))
    cells = cells if notation.mark == "." else _with_a_point(cells)
    lengths = np.from_dlpack(compute.utf8_length(cells)).reshape(shape).max(axis=1)
    if lengths.max() > MAX_LENGTH:
        raise ValueError("a cell is too long")
    try:
        numbers = cells.cast(pa.float64())
    except pa.ArrowInvalid:
        numbers = (cells := _plain(cells)).cast(pa.float64())
    sizes = np.abs(doubles := np.asarray(np.from_dlpack(numbers), float))
    unusual = cells.take(as_arrow(np.flatnonzero(~((sizes >= USUAL[0]) & (sizes < USUAL[1]))))).unique().to_pylist()
    has_extremes = any([NOTATIONS["point"].number(cell) for cell in unusual])  # noqa: C419 - each must be checked
    long = np.flatnonzero((lengths[:features] > SHORT) | has_extremes)
    text = pa.concat_arrays([cells.slice(at * shape[1], shape[1]) for at in long]) if len(long) else None
    return Block(doubles.reshape(shape), long, text)
