"""Defines what a sweep found, as a result and as a table."""

import csv
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from io import StringIO
from typing import Any

from ratecert.certificates.format.rationals import DOWN, UP, decimal_text

# Each number is rounded to its safe side.
NUMBERS = {"rate": UP, "gap": DOWN, "floor": UP, "bound": UP, "limit": DOWN}
OTHERS = ("observed_rate", "run", "lemmas", "engine", "evidence", "certificate", "reason")


@dataclass(frozen=True, kw_only=True)
class Sweep:
    """Each of the `cells` has the `values` of the ranges, and the main fields of its answer, as `--json` spells them.

    Its `certificate` is a file in the `folder`. So many cells were `resumed` from an earlier call.
    """

    verdict: str = "done"
    method: str
    folder: str
    files: Sequence[str]
    resumed: int
    cells: Sequence[Mapping[str, Any]] = field(repr=False)
    warnings: Sequence[str] = ()

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(cell["verdict"] for cell in self.cells)
        return {verdict: found[verdict] for verdict in ("proved", "refuted", "unknown")}

    def to_json(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        return {name: value for name, value in vars(self).items() if name != "cells"} | {
            "counts": self.counts,
            "cells": self.cells,
        }

    def __str__(self) -> str:
        counts = ", ".join(f"{count:,} {verdict}" for verdict, count in self.counts.items())
        resumed = f"; {self.resumed:,} were resumed" if self.resumed else ""
        lines = [f"done: of {len(self.cells):,} cells, {counts}{resumed}"]
        for name, sign in ("gap", -1), ("bound", 1):
            if having := [cell for cell in self.cells if cell.get(name)]:
                best = min(having, key=lambda cell: sign * Fraction(cell[name]))
                place = ", ".join(f"{axis} = {value}" for axis, value in best["values"].items())
                value = decimal_text(Fraction(best[name]), NUMBERS[name])
                lines.append(f"The best {name} is {value}, at {place}: {self.folder}/{best['certificate']}")
        return "\n".join([*lines, f"Wrote {', '.join(self.files)}"])


def _cell_text(value: object) -> str:
    """Write a value as text that a spreadsheet will not take for a formula."""
    text = " ".join(value) if isinstance(value, list) else "" if value is None else str(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def as_csv(cells: Sequence[Mapping[str, Any]]) -> bytes:
    """Write the table with its numbers as decimals, which a spreadsheet will not read as dates."""
    columns = [name for name in (*NUMBERS, *OTHERS) if any(cell.get(name) not in (None, []) for cell in cells)]
    writer = csv.writer(stream := StringIO())
    writer.writerow([*map(_cell_text, cells[0]["values"]), "verdict", *columns])
    for cell in cells:
        shown = {n: decimal_text(Fraction(cell[n]), side, 15) for n, side in NUMBERS.items() if cell.get(n)}
        values = (decimal_text(Fraction(value), digits=15) for value in cell["values"].values())
        writer.writerow(
            [*values, cell["verdict"], *(shown.get(name) or _cell_text(cell.get(name)) for name in columns)]
        )
    return stream.getvalue().encode()
