"""Defines a chain of relations, and finds how much of a row belongs to one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ratecert.verify.audit.readers.latex.marks import Item, Items, enclosed, has_sign, unread
from ratecert.verify.audit.readers.latex.remarks import PUNCTUATION, Remark, is_words, stripped
from ratecert.verify.audit.readers.latex.spellings import (
    ARROWS,
    BETWEEN,
    CLOSINGS,
    GAP,
    JOINTS,
    OPENINGS,
    OPERATORS,
    SIGNS,
)
from ratecert.verify.audit.readers.latex.words import UNCLEAR


@dataclass
class Run:
    """A run is sides with signs between them. `remarks` are keyed by the number of the last sign of their row.

    An `arrow` joins it to the run before. One that is `assumed` is all a remark, as after "Let". Its `scope` holds the
    remarks that govern all of it. It `leads_on` if an arrow follows it in its row. The `lapsed` conditions of
    earlier rows are out of its scope, though the author may have meant them to last.
    """

    sides: list[list[Item]] = field(default_factory=lambda: [[]])
    signs: list[Item] = field(default_factory=list)
    remarks: dict[int, list[Remark]] = field(default_factory=dict)
    arrow: str = ""
    assumed: bool = False
    scope: list[Remark] = field(default_factory=list)
    leads_on: bool = False
    lapsed: list[Remark] = field(default_factory=list)

    @property
    def is_open(self) -> bool:
        last = self.sides[-1]
        unclosed = sum((item.text in OPENINGS) - (item.text in CLOSINGS) for item in last)
        return not last or last[-1].text in OPERATORS or unclosed > 0

    def extend(self, items: Items) -> None:
        """Add the items of a row. Some authors end a row with the sign that begins the next."""
        last, inside = self.sides[-1] or self.signs, enclosed(items)
        if last and last[-1].text == items[0].text and items[0].text in (*SIGNS, *OPERATORS):
            _ = last.pop(), last is self.signs and self.sides.pop()
        for index, item in enumerate(items):
            # A relation within brackets belongs to an event or a set, and is not asserted.
            if item.text in SIGNS and index not in inside:
                self.signs.append(item)
                self.sides.append([])
            elif item.text not in (GAP, "&"):
                self.sides[-1].append(item)

    def add(self, remarks: Sequence[Remark]) -> None:
        self.remarks.setdefault(max(len(self.signs) - 1, 0), []).extend(remarks)

    def remarks_at(self, place: int) -> list[Remark]:
        """Return the remarks of the row that holds this sign."""
        return self.remarks.get(min((last for last in self.remarks if last >= place), default=0), [])

    @property
    def row_remarks(self) -> list[Remark]:
        return [remark for remarks in self.remarks.values() for remark in remarks]

    def doubts(self) -> list[Remark]:
        return [remark for remark in (*self.scope, *self.row_remarks) if remark.kind == UNCLEAR]

    def govern(self, remark: Remark) -> None:
        """Add the remark to the scope. One unclear remark there is enough."""
        is_spare = remark.kind == UNCLEAR and any(old.kind == UNCLEAR for old in self.scope)
        if not is_spare and remark not in self.scope:
            self.scope.append(remark)


def remark_begins(row: Items) -> int:
    """Return where the remarks of the row begin: at its first words, or at a break after a whole formula."""
    depth, columns, last, is_related = 0, 0, "", False
    last_sign = max((index for index, item in enumerate(row) if item.text in SIGNS), default=-1)
    for index, item in enumerate(row):
        text = item.text
        depth, columns = depth + (text in OPENINGS) - (text in CLOSINGS), columns + (text == "&")
        if is_words(item):
            return index - 1 if index and row[index - 1].text in ("(", "[") else index
        is_apart = text == GAP or (text == "&" and columns > 1)
        if (is_apart or (text in (",", ";") and is_related)) and last and last not in JOINTS and depth <= 0:
            after = next((row[n].text for n in range(index, len(row)) if row[n].text not in PUNCTUATION), "")
            # A minus sign may open a second relation, as in -1 < x.
            goes_on = after in JOINTS and not (after == "-" and is_related and index < last_sign)
            if not (goes_on and (is_apart or after not in OPERATORS)) and after not in CLOSINGS:
                return index
        last, is_related = last if text in PUNCTUATION else text, is_related or text in SIGNS
    return len(row)


def pieces(row: Items) -> Iterator[tuple[str, list[Item]]]:
    """Split the row at its arrows, and yield each piece with the arrow before it."""
    arrow, piece, inside = "", list[Item](), enclosed(row)
    for index, item in enumerate(row):
        if item.text not in ARROWS or index in inside:
            piece.append(item)
        elif stripped(piece) or not arrow:
            yield arrow, piece
            arrow, piece = item.text, []
        else:
            piece.append(unread(item.token, "one arrow follows another"))
    yield arrow, piece


def continues(run: Run, row: Items) -> bool:
    body = stripped(row)
    texts, related = [item.text for item in row], has_sign(body)
    if body[0].text in SIGNS or body[0].text in ("+", r"\cdot", "/", *CLOSINGS):
        return True
    # What has its own left side, before the alignment, starts afresh.
    aligned = "&" not in texts or not stripped(row[: texts.index("&")])
    if run.is_open:
        return aligned or not related or not run.sides[-1] or run.sides[-1][-1].text in OPERATORS
    indented = GAP in texts[: row.index(body[0])]
    if body[0].text == "-":
        return not (related and run.signs) or (indented and aligned)
    return indented and not related and bool(run.signs)


def minus_continues(run: Run, row: Items, ending: str) -> bool | None:
    """Say whether a row that opens with a minus subtracts from the finished row above, or None if that is not plain.

    The `ending` of that row is a closing mark, or the words between the rows, or empty.
    """
    texts, goes_on = [item.text for item in row], continues(run, row)
    has_left_side = "&" in texts and bool(stripped(row[: texts.index("&")]))
    if not ending:
        return goes_on if goes_on or has_left_side else None
    is_indented = GAP in texts[: texts.index("-")]
    return None if goes_on and (is_indented or ending == BETWEEN) else False
