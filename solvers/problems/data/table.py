"""Reads a CSV file of numbers under a header, a block of lines at a time."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from io import StringIO
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import numpy as np

from ratecert.certificates.core.errors import InputError, quoted, require_known, suggestion
from ratecert.certificates.format.files import Location
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.problems.data.blocks import Block, as_text, converted, split
from ratecert.solvers.problems.data.cells import NOTATIONS, Notation, is_numeric
from ratecert.solvers.problems.data.numbers import MAX_CELLS, MAX_COLUMNS, Numbers, Patch

MAX_BYTES = 1_000_000_000
MAX_LINE = 1_000_000
HEADER_WITHIN = 100
# A block has about this many characters, or more in a table so wide that it would hold few rows.
BLOCK, BLOCK_BY_COLUMN = 1_000_000, 2000
# A space separates only where nothing else does, since titles and names hold spaces.
DELIMITERS = ((",", ";", "\t", "|"), (" ",))
DATES = ("date", "datetime", "time", "timestamp", "period", "day", "week", "month", "quarter", "year")
SUMMARIES = ("total", "grand total", "subtotal", "sum", "mean", "average", "std")

Row = tuple[int, list[str]]


def _next_lines(stream: TextIO) -> Iterator[str]:
    while line := stream.readline(MAX_LINE + 1):
        if len(line) > MAX_LINE:
            raise InputError(f"a line is longer than the limit of {MAX_LINE:,} characters")
        yield line


def lines_of(stream: TextIO) -> Iterator[str]:
    stream.seek(0)
    yield from _next_lines(stream)


def _count_lines(text: str) -> int:
    returns = text.count("\r") - text.count("\r\n") if "\r" in text else 0
    return text.count("\n") + returns + (text[-1] not in "\r\n")


def _is_summary(label: str) -> bool:
    return label.strip().casefold().startswith(SUMMARIES)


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


def require_width(subject: str, columns: int, *, dated: bool) -> None:
    if columns > MAX_COLUMNS + 1:
        beside = "the dates" if dated else "the target"
        raise InputError(f"{subject} has {columns} columns, past the limit of {MAX_COLUMNS} beside {beside}")


@dataclass(frozen=True)
class _Header:
    delimiter: str
    line: int
    cells: list[str]

    @cached_property
    def names(self) -> list[str]:
        return [" ".join(cell.split()) for cell in self.cells]

    def matches(self, target: str) -> list[int]:
        # Most rows hold only numbers, and thousands of those are not worth tidying.
        whole = "".join(self.cells).casefold()
        return matching(self.names, target) if all(word in whole for word in target.casefold().split()) else []


def _candidates(stream: TextIO, delimiters: tuple[str, ...]) -> Iterator[_Header]:
    for delimiter in delimiters:
        for line, cells in islice(rows_of(islice(lines_of(stream), 10 * HEADER_WITHIN), delimiter), HEADER_WITHIN):
            # NumPy writes its header as a comment.
            cells[0] = cells[0].removeprefix("# ")
            names = cells[1:] if delimiter == " " and cells[0].strip() == "#" else cells
            if len(list(islice(filter(str.strip, names), 2))) == 2:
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
    """A table's `names` are the features' and then the target's, which is also the order of a block's columns.

    A `dated` table has only features. Its dates are skipped, in a first column without a name too, and so is `target`.
    """

    def __init__(self, stream: TextIO, size: int, target: str | None, decimal: str | None, *, dated: bool) -> None:
        self._stream, self._size = stream, size
        self._header = header = _find_header(stream, target, dated=dated)
        require_width("it", len(header.names), dated=dated)
        found = header.matches(target) if target else []
        if len(found) > 1:
            raise InputError(f"columns {found[0] + 1} and {found[1] + 1} are both named {quoted(target)}")
        named = {index: name.casefold() for index, name in enumerate(header.names) if name and index not in found}
        self._order = [index for index, name in named.items() if name not in DATES] if dated else [*named, *found]
        if not self._order:
            raise InputError("it has no column but its dates")
        self.names = [header.names[index] for index in self._order]
        self._width = len(self.names) - (not dated)
        self._labels = sorted(set(range(len(header.names))) - set(self._order))
        self._unnamed = [index for index, name in enumerate(header.names) if not name and (index or not dated)]
        self._notation = self._notation_in_use() if decimal is None else NOTATIONS[decimal]

    def _body(self) -> Iterator[Row]:
        return (row for row in rows_of(lines_of(self._stream), self._header.delimiter) if row[0] > self._header.line)

    def _texts(self) -> Iterator[str]:
        """Yield what is below the header, in blocks of whole lines."""
        size = max(BLOCK, BLOCK_BY_COLUMN * len(self.names))
        next(islice(lines_of(self._stream), self._header.line - 1, None))
        while text := self._stream.read(size):
            yield text + next(_next_lines(self._stream), "")

    def _may_have_marks(self) -> bool:
        comma = '"' if self._header.delimiter == "," else ","
        return any("." in text or comma in text for text in self._texts())

    def _notation_in_use(self) -> Notation:
        """Let the first cell that reads only one way decide. 1,234 reads both ways, as does 1.234 beside tabs."""
        ambiguous = None
        for line, cells in self._body() if self._may_have_marks() else ():
            if "." not in (whole := "".join(cells)) and "," not in whole:
                continue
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

    def _require_number(self, line: int, index: int, cell: str) -> None:
        try:
            self._notation.number(cell.strip())
        except ValueError as error:
            fault = f"{quoted(cell)} {error}" if cell.strip() else "the cell is blank"
            if is_numeric(cell.strip()) and not self._notation.reads(cell.strip()):
                fault += f" with {quoted(self._notation.mark)} as the decimal mark, which the table uses"
            raise InputError(f"row {line}, column {index + 1} ({quoted(self._header.names[index])}): {fault}") from None

    def _require_shape(self, line: int, cells: list[str]) -> None:
        """Refuse a row that is too wide or is no sample, and fill up one that is short."""
        width = len(self._header.names)
        if len(cells) > width:
            raise InputError(f"row {line} has {len(cells)} cells, but the header has only {width} columns")
        cells.extend([""] * (width - len(cells)))
        for label in filter(_is_summary, (cells[index] for index in self._labels)):
            raise InputError(f"row {line} is a summary, {quoted(label)}, and no period: remove it")
        for index in self._unnamed:
            if cells[index].strip():
                raise InputError(
                    f"row {line}, column {index + 1} has a value but no name in the header: "
                    "name the column, or remove it if it only numbers the rows"
                )

    def _at_once(self, text: str) -> Block:
        """Read lines that are all alike and hold no fault, or raise ValueError."""
        delimiter, named = self._header.delimiter, len(self._header.names)
        width = max(named, len(next(csv.reader(lines_of(StringIO(text[:MAX_LINE], "")), delimiter=delimiter))))
        if '"' in text and text.count('"') % 2:
            raise ValueError("a quotation is open")
        if delimiter == " " and self._labels:
            raise ValueError("an empty cell between spaces is no cell")
        columns = split(text, delimiter, width)
        for index in *self._labels, *range(named, width):
            labels = map(str.strip, columns[index].unique().to_pylist())
            if any(
                labels if index >= named or index in self._unnamed else (_is_summary(x) or '"' in x for x in labels)
            ):
                raise ValueError("a label needs a closer look")
        return converted([columns[index] for index in self._order], self._notation, self._width)

    def _by_rows(self, rows: list[Row]) -> Block:
        """Read rows of any shape, and name the first fault."""
        for line, cells in rows:
            self._require_shape(line, cells)
        columns = list(zip(*(cells for _, cells in rows), strict=True))
        try:
            return converted(
                [as_text(list(map(str.strip, columns[index]))) for index in self._order], self._notation, self._width
            )
        except ValueError:
            for line, cells in rows:
                for index in sorted(self._order):
                    self._require_number(line, index, cells[index])
            raise

    def _blocks(self) -> Iterator[Block]:
        above = self._header.line
        for text in self._texts():
            count = _count_lines(text)
            try:
                block = self._at_once(text)
            except ValueError:
                # A quoted cell may go on past the end of the block.
                lines, rows = chain(lines_of(StringIO(text, "")), _next_lines(self._stream)), []
                for line, cells in rows_of(lines, self._header.delimiter):
                    rows.append((above + line, cells))
                    if line >= count:
                        count = line
                        break
                if not rows:
                    break
                block = self._by_rows(rows)
            above += count
            yield block

    def read(self, progress: Progress) -> Numbers:
        width, count, blocks, patches = self._width, 0, [], []
        for doubles, long, text in self._blocks():
            first, count = count, count + doubles.shape[1]
            if count * len(self.names) > MAX_CELLS:
                raise InputError(f"it has more than the limit of {MAX_CELLS:,} cells")
            blocks.append(doubles)
            patches += [Patch(np.arange(first, count), long, text)] if len(long) else []
            progress("reading the data", self._stream.buffer.tell(), self._size)
        if not count:
            raise InputError("it has no rows below the header")
        features = np.concatenate([block[:width].T for block in blocks], out=np.empty((count, width)))
        return Numbers(self.names, features, np.concatenate([block[width:].ravel() for block in blocks]), patches)


@contextmanager
def open_table(path: Location, target: str | None, decimal: str | None, *, dated: bool = False) -> Iterator[Table]:
    if decimal is not None:
        require_known("decimal mark", decimal, NOTATIONS)
    with opened(path) as stream:
        yield Table(stream, Path(path).stat().st_size, target, decimal, dated=dated)


@contextmanager
def opened(path: Location) -> Iterator[TextIO]:
    """Open a text file, and report any fault in the data with the file's name."""
    # Under the wrong separator, a whole line is one cell.
    usual = csv.field_size_limit(max(MAX_LINE, csv.field_size_limit()))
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
    finally:
        csv.field_size_limit(usual)
