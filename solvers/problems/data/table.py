"""Reads a CSV file of numbers under a header, exactly and a few rows at a time."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Protocol, TextIO

from ratecert.certificates.core.errors import InputError, quoted, require_known, suggestion
from ratecert.certificates.format.files import Location
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.problems.data.cells import NOTATIONS, Notation, is_numeric

MAX_BYTES = 1_000_000_000
MAX_LINE = 100_000
MAX_COLUMNS = 500
MAX_CELLS = 50_000_000
HEADER_WITHIN = 100
CELLS_AT_ONCE = 100_000
# A space separates only where nothing else does, since titles and names hold spaces.
DELIMITERS = ((",", ";", "\t", "|"), (" ",))
DATES = ("date", "datetime", "time", "timestamp", "period", "day", "week", "month", "quarter", "year")
SUMMARIES = ("total", "grand total", "subtotal", "sum", "mean", "average", "std")

Row = tuple[int, list[str]]


def lines_of(stream: TextIO) -> Iterator[str]:
    stream.seek(0)
    while line := stream.readline(MAX_LINE + 1):
        if len(line) > MAX_LINE:
            raise InputError(f"a line is longer than the limit of {MAX_LINE:,} characters")
        yield line


def rows_of(lines: Iterator[str], delimiter: str) -> Iterator[Row]:
    """Yield the rows that hold anything, with their line numbers, less any blank cells at the end."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield reader.line_num, cells


def matching(names: list[str], target: str) -> list[int]:
    """Return the columns of that name. Letter case counts only where it tells two apart."""
    name = " ".join(target.split())
    exact = [index for index, other in enumerate(names) if other == name]
    return exact or [index for index, other in enumerate(names) if other.casefold() == name.casefold()]


class Columns(Protocol):
    """These are a table's named columns, from a file or from memory, which come a few rows at a time."""

    @property
    def names(self) -> list[str]: ...

    def chunks(self, progress: Progress) -> Iterator[list[list[Decimal]]]: ...


@dataclass(frozen=True)
class _Header:
    delimiter: str
    line: int
    names: list[str]

    def matches(self, target: str) -> list[int]:
        return matching(self.names, target)


def _candidates(stream: TextIO, delimiters: tuple[str, ...]) -> Iterator[_Header]:
    for delimiter in delimiters:
        for line, cells in islice(rows_of(islice(lines_of(stream), 10 * HEADER_WITHIN), delimiter), HEADER_WITHIN):
            # NumPy writes its header as a comment.
            names = [" ".join(cell.split()) for cell in [cells[0].removeprefix("# "), *cells[1:]]]
            names = names[1:] if delimiter == " " and names[0] == "#" else names
            if sum(map(bool, names)) >= 2:
                yield _Header(delimiter, line, names)


def _find_header(stream: TextIO, target: str | None, *, dated: bool) -> _Header:
    """Find the widest row that names the target, or the first of several such. What stands above it is a title."""
    for delimiters in DELIMITERS:
        rows = list(_candidates(stream, delimiters))
        if named := [row for row in rows if target and row.matches(target)]:
            return max(named, key=lambda row: (len(row.names), -row.line))
        if any(sum(map(is_numeric, row.names)) >= 2 for row in rows):
            break
    worded = [row for row in rows if 2 * sum(map(is_numeric, row.names)) < len(row.names)]
    if not worded:
        raise InputError("no header was found: the table needs a row that names a feature or more, and the target")
    if dated and not target:
        return max(worded, key=lambda row: (len(row.names), -row.line))
    names = [name for name in max(worded, key=lambda row: (len(row.names), row.line)).names if name]
    if not target:
        raise InputError(f"name the target column with --target{suggestion('', names)}")
    raise InputError(f"it has no column {quoted(target)}{suggestion(target, names)}")


class Table:
    """A table's `names` are the features' and then the target's, which is also the order of the columns in `chunks`.

    A `dated` table has only features. Its dates are skipped, in a first column without a name too, and so is `target`.
    """

    def __init__(self, stream: TextIO, size: int, target: str | None, decimal: str | None, *, dated: bool) -> None:
        self._stream, self._size, self._dated = stream, size, dated
        self._header = header = _find_header(stream, target, dated=dated)
        if len(header.names) > MAX_COLUMNS:
            raise InputError(f"it has {len(header.names)} columns, past the limit of {MAX_COLUMNS}")
        found = header.matches(target) if target else []
        if len(found) > 1:
            raise InputError(f"columns {found[0] + 1} and {found[1] + 1} are both named {quoted(target)}")
        named = {index: name.casefold() for index, name in enumerate(header.names) if name and index not in found}
        self._order = [index for index, name in named.items() if name not in DATES] if dated else [*named, *found]
        if not self._order:
            raise InputError("it has no column but its dates")
        self.names = [header.names[index] for index in self._order]
        self._notation = self._notation_in_use() if decimal is None else NOTATIONS[decimal]

    def _body(self) -> Iterator[Row]:
        return (row for row in rows_of(lines_of(self._stream), self._header.delimiter) if row[0] > self._header.line)

    def _notation_in_use(self) -> Notation:
        """Let the first cell that reads only one way decide. 1,234 reads both ways, as does 1.234 beside tabs."""
        ambiguous = None
        for line, cells in self._body():
            kept = (cells[index] for index in sorted(self._order) if index < len(cells))
            for cell in (cell.strip() for cell in kept if "." in cell or "," in cell):
                able = [notation for notation in NOTATIONS.values() if notation.reads(cell)]
                if len(able) == 1 or (able and "." in cell and self._header.delimiter in ", "):
                    return able[0]
                if able and not ambiguous:
                    ambiguous = f"{quoted(cell)} in row {line} may have a decimal mark or a thousands separator"
        if ambiguous:
            raise InputError(f"{ambiguous}: say which mark is the decimal one with --decimal point or --decimal comma")
        return NOTATIONS["point"]

    def _number(self, line: int, index: int, cell: str) -> Decimal:
        try:
            return self._notation.number(cell.strip())
        except ValueError as error:
            fault = f"{quoted(cell)} {error}" if cell.strip() else "the cell is blank"
            if is_numeric(cell.strip()) and not self._notation.reads(cell.strip()):
                fault += f" with {quoted(self._notation.mark)} as the decimal mark, which the table uses"
            raise InputError(f"row {line}, column {index + 1} ({quoted(self._header.names[index])}): {fault}") from None

    def _columns(self, rows: list[Row]) -> list[list[Decimal]]:
        names = self._header.names
        unnamed = [index for index, name in enumerate(names) if not name and (index or not self._dated)]
        labels = set(range(len(names))) - set(self._order)
        for line, cells in rows:
            if len(cells) > len(names):
                raise InputError(f"row {line} has {len(cells)} cells, but the header has only {len(names)} columns")
            cells.extend([""] * (len(names) - len(cells)))
            for label in (cells[index] for index in labels if cells[index].strip().casefold().startswith(SUMMARIES)):
                raise InputError(f"row {line} is a summary, {quoted(label)}, and no period: remove it")
            for index in unnamed:
                if cells[index].strip():
                    raise InputError(
                        f"row {line}, column {index + 1} has a value but no name in the header: "
                        "name the column, or remove it if it only numbers the rows"
                    )
        columns = list(zip(*(cells for _, cells in rows), strict=True))
        numbers = {index: self._notation.usual_numbers(columns[index]) for index in self._order}
        unusual: dict[int, list[Decimal]] = {index: [] for index in sorted(numbers) if numbers[index] is None}
        for line, cells in rows:
            for index, column in unusual.items():
                column.append(self._number(line, index, cells[index]))
        return [numbers[index] or unusual[index] for index in self._order]

    def chunks(self, progress: Progress) -> Iterator[list[list[Decimal]]]:
        """Yield successive groups of rows, each as a list of columns."""
        body, count = self._body(), 0
        while rows := list(islice(body, CELLS_AT_ONCE // len(self.names))):
            count += len(rows)
            if count * len(self.names) > MAX_CELLS:
                raise InputError(f"it has more than the limit of {MAX_CELLS:,} cells")
            yield self._columns(rows)
            progress("reading the data", self._stream.buffer.tell(), self._size)
        if not count:
            raise InputError("it has no rows below the header")


@contextmanager
def open_table(path: Location, target: str | None, decimal: str | None, *, dated: bool = False) -> Iterator[Table]:
    if decimal is not None:
        require_known("decimal mark", decimal, NOTATIONS)
    with opened(path) as stream:
        yield Table(stream, Path(path).stat().st_size, target, decimal, dated=dated)


@contextmanager
def opened(path: Location) -> Iterator[TextIO]:
    """Open a text file, and report any fault in the data with the file's name."""
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise InputError(f"it is larger than the limit of {MAX_BYTES:,} bytes")
        with Path(path).open(encoding="utf-8-sig", newline="") as stream:
            yield stream
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except UnicodeDecodeError:
        raise InputError(f"cannot use {path}: it is not UTF-8 text; save it as CSV in UTF-8") from None
    except (InputError, csv.Error) as error:
        raise InputError(f"cannot use {path}: {error}") from None
