"""Takes a table that is already in memory: a DataFrame, an array, or a pair of features and a target.

Each number stands for its shortest decimal, so a table gives the same constants as the CSV file that it would save.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ratecert.certificates.core.errors import InputError, quoted, suggestion
from ratecert.solvers.arrays.floats import Floats, Indices
from ratecert.solvers.arrays.sparse import is_sparse
from ratecert.solvers.problems.data.blocks import as_arrow, as_text
from ratecert.solvers.problems.data.cells import LARGEST
from ratecert.solvers.problems.data.numbers import MAX_CELLS, SHORT, Numbers, Patch
from ratecert.solvers.problems.data.table import DATES, matching, require_width

Named = tuple[str, NDArray[Any]]
FORMS = "a CSV file, a DataFrame, or a pair (X, y) of the features and the target"


def _doubles(numbers: NDArray[Any]) -> Floats:
    """Round each number's shortest decimal, which for a short type is not the number itself."""
    if numbers.dtype == np.float32:
        return np.asarray(np.from_dlpack(as_arrow(numbers).cast("string").cast("float64")), float)
    is_short = numbers.dtype.kind == "f" and numbers.itemsize < 8
    return np.asarray(numbers.astype(str) if is_short else numbers, float)


def _patches(columns: Iterable[tuple[Indices, NDArray[Any]]]) -> Iterator[Patch]:
    """Spell the columns, each given as its rows and their numbers, that have more digits than doubles do."""
    for column, (rows, numbers) in enumerate(columns):
        if numbers.itemsize > 8 or (numbers.dtype.kind in "iu" and (np.abs(numbers, dtype=float) >= 10**SHORT).any()):
            yield Patch(rows, np.array([column]), as_text(numbers.astype(str).tolist()))


def _numbers(name: str, entries: NDArray[Any], rows: NDArray[Any] | None = None) -> NDArray[Any]:
    """Return a column as numbers. A fault is reported at its row, which `rows` gives if some were left out."""
    try:
        if entries.dtype.kind not in "biufO":
            raise TypeError
        numbers = entries if entries.dtype.kind in "iuf" else entries.astype(float)
    except (TypeError, ValueError):
        raise InputError(f"the column {quoted(name)} holds something other than numbers: encode or drop it") from None
    for place in np.flatnonzero(~(np.abs(np.asarray(numbers, float)) < 10.0**LARGEST))[:1]:
        fault = "is missing" if np.isnan(numbers[place]) else f"is 1e{LARGEST} or more in size"
        row = place if rows is None else rows[place]
        raise InputError(f"row {row + 1}, column {quoted(name)}: the value {fault}")
    return numbers


def _array(entries: Any, what: str) -> NDArray[Any]:
    try:
        return np.asarray(entries.detach() if hasattr(entries, "detach") else entries)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} is no array of numbers: {error}") from None


def _columns(table: Any) -> list[Named]:
    if hasattr(table, "items") and getattr(table, "ndim", 2) == 2:
        return [(" ".join(str(name).split()), _array(column, quoted(name))) for name, column in table.items()]
    array = _array(table, "the data")
    if array.ndim != 2:
        raise InputError(f"X needs a row for each sample and a column for each feature, not {array.shape}")
    return [(str(number), column) for number, column in enumerate(array.T, 1)]


def _target(entries: Any, rows: int) -> Named:
    array = _array(entries, "the target")
    if array.shape not in ((rows,), (rows, 1)):
        raise InputError(f"the features have {rows} rows, but the target has the shape {array.shape}")
    return "the target", array.reshape(rows)


def _require_size(rows: int, columns: int, cells: int, *, dated: bool = False) -> None:
    if not rows:
        raise InputError("the data has no rows")
    require_width("the data", columns, dated=dated)
    if cells > MAX_CELLS:
        raise InputError(f"the data has more than the limit of {MAX_CELLS:,} cells")


def _target_last(columns: list[Named], target: str | None, *, dated: bool) -> list[Named]:
    names = [name for name, _ in columns]
    found = [] if target is None else matching(names, str(target))
    if target is None and not dated:
        raise InputError(f"name the target column with target=, or give a pair (X, y){suggestion('', names)}")
    if target is not None and len(found) != 1:
        fault = "two columns named" if found else "no column"
        raise InputError(f"the data has {fault} {quoted(target)}{'' if found else suggestion(str(target), names)}")
    others = [column for place, column in enumerate(columns) if place not in found]
    return [column for column in others if column[0].casefold() not in DATES] if dated else [*others, columns[found[0]]]


def _pair(data: Any, target: str | None) -> tuple[Any, Any] | None:
    # A list of two rows is a table, and a list of a table and a column is a pair.
    if not (isinstance(data, tuple | list) and len(data) == 2 and (isinstance(data, tuple) or np.ndim(data[0]) == 2)):
        return None
    if target is not None:
        raise InputError("a pair (X, y) brings its target: leave out target=")
    return data[0], data[1]


def _sparse_table(features: Any, target: Any) -> Numbers:
    from scipy.sparse import csc_array

    if len(shape := features.shape) != 2 or not shape[1]:
        raise InputError(f"X needs a row for each sample and a column for each feature, not {shape}")
    _require_size(shape[0], shape[1] + 1, features.nnz + shape[0])
    features, names = features.tocsc(copy=True), [str(number) for number in range(1, shape[1] + 1)]
    features.sum_duplicates()
    rows, entries = (np.split(part, features.indptr[1:-1]) for part in (features.indices, features.data))
    columns, (name, values) = list(map(_numbers, names, entries, rows)), _target(target, shape[0])
    doubles = csc_array((_doubles(np.concatenate(columns)), features.indices, features.indptr), shape).tocsr()
    patches = list(_patches(zip(rows, columns, strict=True)))
    return Numbers([*names, name], doubles, _doubles(_numbers(name, values)), patches)


def held_table(data: Any, target: str | None, *, dated: bool = False) -> Numbers:
    """A `dated` table has only features, as in a file."""
    if is_sparse(data) or not hasattr(data, "__len__"):
        raise InputError(f"the data must be {FORMS}, not {type(data).__name__} alone")
    if pair := _pair(data, target):
        if dated:
            raise InputError("returns have no target: give the table alone")
        if is_sparse(pair[0]):
            return _sparse_table(*pair)
        columns = _columns(pair[0])
        columns += [_target(pair[1], len(columns[0][1]))] if columns else []
    else:
        columns = _target_last(_columns(data), target, dated=dated)
    if len(columns) < (1 if dated else 2):
        raise InputError("the data has no feature")
    if len({column.shape for _, column in columns}) > 1 or columns[0][1].ndim != 1:
        raise InputError("the columns of the data must be vectors of one length")
    _require_size(count := len(columns[0][1]), len(columns), count * len(columns), dated=dated)
    numbers, rows = [_numbers(name, np.ascontiguousarray(column)) for name, column in columns], np.arange(count)
    values = np.empty(0) if dated else _doubles(numbers.pop())
    features = np.ascontiguousarray(np.array(list(map(_doubles, numbers))).T)
    return Numbers([name for name, _ in columns], features, values, list(_patches((rows, x) for x in numbers)))
