"""Reads numbers as spreadsheets write them: with a decimal point or comma, and perhaps with digits in groups."""

import re
from decimal import Decimal

MARKS = {"point": ".", "comma": ","}
MINUS = "\u2212"
MAX_LENGTH = 100
LARGEST, FINEST = 50, -400


class Notation:
    def __init__(self, mark: str) -> None:
        self.mark, self.separators = mark, ",.".replace(mark, "") + " '\u2019\u00a0\u202f"
        point = re.escape(mark)
        grouped = rf"[1-9]\d{{0,2}}(?:[{self.separators}]\d{{3}})+(?:{point}\d*)?"
        plain = rf"(?:\d+(?:{point}\d*)?|{point}\d+)(?:[eE][-+]?\d{{1,{MAX_LENGTH}}})?"
        self.pattern = f"[-+{MINUS}]?(?:{plain}|{grouped})"
        self._number = re.compile(self.pattern, re.ASCII)
        self._plain = str.maketrans({mark: ".", MINUS: "-"} | dict.fromkeys(self.separators))

    def reads(self, cell: str) -> bool:
        return len(cell) <= MAX_LENGTH and self._number.fullmatch(cell) is not None

    def number(self, cell: str, largest: int = LARGEST) -> Decimal:
        """Read a cell, or raise ValueError with what is wrong, as a phrase that follows the cell."""
        if not self.reads(cell):
            raise ValueError("is not a number" if len(cell) <= MAX_LENGTH else f"is over {MAX_LENGTH} characters long")
        digits, _, exponent = cell.translate(self._plain).lower().partition("e")
        size = Decimal(digits).adjusted() + int(exponent or 0)
        if not FINEST <= size < largest:
            raise ValueError(f"is outside the limits of 1e{FINEST} to 1e{largest} in size")
        return Decimal(f"{digits}e{exponent or 0}")


NOTATIONS = {name: Notation(mark) for name, mark in MARKS.items()}


def is_numeric(cell: str) -> bool:
    return any(notation.reads(cell) for notation in NOTATIONS.values())
