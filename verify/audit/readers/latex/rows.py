"""Reads a display as chains of relations, with the remarks at the ends of its rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from ratecert.verify.audit.readers.latex.items import (
    ARROWS,
    GAP,
    OTHER_RELATIONS,
    RELATIONS,
    ROW,
    UNREAD,
    WORDS,
    Item,
    Items,
    written,
)
from ratecert.verify.audit.readers.latex.syntax import PAIRS

SIGNS = {*RELATIONS, *OTHER_RELATIONS}
OPERATORS = ("+", "-", r"\cdot", "/")
PUNCTUATION = (",", ".", ";", ":", GAP, "&")
CHECKED, ASSUMED, LOCAL, UNLABELLED = "since", "set", "if", ""
_KEYWORDS = {
    CHECKED: "since by because as using use from",
    ASSUMED: "set setting let letting with where assume assuming suppose take taking choose choosing",
    LOCAL: "if when whenever for provided all any every",
}
KEYWORDS = {word: kind for kind, words in _KEYWORDS.items() for word in words.split()}


@dataclass
class Remark:
    kind: str
    items: list[Item]


@dataclass
class Run:
    """A run is sides with signs between them. `remarks` are keyed by the number of the last sign of their row.

    An `arrow` joins it to the run before. One that is `assumed` is all a remark, as after "Let".
    """

    sides: list[list[Item]] = field(default_factory=lambda: [[]])
    signs: list[Item] = field(default_factory=list)
    remarks: dict[int, list[Remark]] = field(default_factory=dict)
    arrow: str = ""
    assumed: bool = False

    @property
    def is_open(self) -> bool:
        last = self.sides[-1]
        unclosed = sum((item.text in PAIRS) - (item.text in PAIRS.values()) for item in last)
        return not last or last[-1].text in OPERATORS or unclosed > 0

    def extend(self, items: Items) -> None:
        """Add the items of a row. Some authors end a row with the sign that begins the next."""
        last = self.sides[-1] or self.signs
        if last and last[-1].text == items[0].text and items[0].text in (*SIGNS, *OPERATORS):
            _ = last.pop(), last is self.signs and self.sides.pop()
        for item in items:
            if item.text in SIGNS:
                self.signs.append(item)
                self.sides.append([])
            elif item.text not in (GAP, "&"):
                self.sides[-1].append(item)


def stripped(items: Items) -> list[Item]:
    kept = [index for index, item in enumerate(items) if item.text not in PUNCTUATION]
    if not kept:
        return []
    start = kept[0] - 1 if kept[0] > 0 and items[kept[0] - 1].text == "." else kept[0]
    return list(items[start : kept[-1] + 1])


def _is_prose(items: Items, index: int) -> bool:
    """Say whether the item is a text of prose, rather than the name of a function or a quantity."""
    item, before, after = items[index], stripped(items[:index]), items[index + 1 : index + 2]
    if item.text != WORDS:
        return False
    if not (item.words.isascii() and item.words.isalpha()) or item.words.lower() in (*KEYWORDS, "and", "so", "then"):
        return True
    follows_sign = not before or before[-1].text in (*SIGNS, *OPERATORS, *PAIRS, r"\|")
    return not (follows_sign or (after and after[0].text in ("_", "(", "[")))


def _remark_begins(row: Items) -> int:
    depth, columns = 0, 0
    for index, item in enumerate(row):
        depth, columns = depth + (item.text in PAIRS) - (item.text in PAIRS.values()), columns + (item.text == "&")
        apart = item.text == GAP or (item.text == "&" and columns > 1)
        if not (apart or item.text in (WORDS, ",", ";", r"\forall")) or not (before := stripped(row[:index])):
            continue
        after = stripped(row[index + 1 :])
        complete = before[-1].text not in (*SIGNS, *OPERATORS, *ARROWS)
        goes_on = bool(after) and after[0].text in (*SIGNS, *OPERATORS, *ARROWS)
        tail = {each.text for each in after}
        goes_on |= tail.isdisjoint([*SIGNS, WORDS, r"\forall"]) and not tail.isdisjoint("+-")
        if _is_prose(row, index) or item.text == r"\forall":
            return index - 1 if row[index - 1].text in ("(", "[") else index
        related = apart or any(each.text in SIGNS for each in before)
        if depth <= 0 and complete and item.text != WORDS and not goes_on and related:
            return index
    return len(row)


def _remarks(items: Items) -> list[Remark]:
    """Return the remarks among the items that hold a relation."""
    items = stripped(items)
    if items and items[0].text in "([" and items[-1].text == PAIRS.get(items[0].text):
        items = items[1:-1]
    found = [Remark(UNLABELLED, [])]
    for index, item in enumerate(items):
        if _is_prose(items, index) or item.text == r"\forall":
            words = re.findall("[a-z]+", item.words.lower()) or ([] if item.text == WORDS else ["all"])
            kinds = [KEYWORDS[word] for word in words if word in KEYWORDS]
            default = found[-1].kind if words in (["and"], []) else UNLABELLED
            found.append(Remark(kinds[-1] if kinds else default, []))
        else:
            found[-1].items.append(item)
    related = (remark for remark in found if any(i.text in SIGNS for i in remark.items))
    return [Remark(remark.kind, stripped(remark.items)) for remark in related]


def _pieces(row: Items) -> Iterator[tuple[str, list[Item]]]:
    """Split the row at its arrows, and yield each piece with the arrow before it."""
    arrow, piece = "", list[Item]()
    for item in row:
        if item.text in ARROWS:
            if stripped(piece):
                yield arrow, piece
            arrow, piece = item.text, []
        else:
            piece.append(item)
    yield arrow, piece


def _continues(run: Run, row: Items) -> bool:
    body = stripped(row)
    texts, related = [item.text for item in row], any(item.text in SIGNS for item in body)
    if body[0].text in SIGNS or body[0].text in ("+", r"\cdot", "/", *PAIRS.values()):
        return True
    # What has its own left side, before the alignment, starts afresh.
    aligned = "&" not in texts or not stripped(row[: texts.index("&")])
    if run.is_open:
        return aligned or not related or not run.sides[-1] or run.sides[-1][-1].text in OPERATORS
    indented = GAP in texts[: row.index(body[0])]
    if body[0].text == "-":
        return not (related and run.signs) or (indented and aligned)
    return indented and not related and bool(run.signs)


def _without_quantifier(row: list[Item]) -> list[Item]:
    """Drop a quantifier that opens the row. If it is not plain where that ends, the row cannot be read."""
    if not (body := stripped(row)) or body[0].text != r"\forall":
        return row
    kinds = {r"\in": "e", "^": "s", "_": "s", ",": ",", ":": ":", GAP: ":", "&": ":"}
    shape = "".join("r" if item.text in RELATIONS else kinds.get(item.text, "n") for item in body)
    if found := re.match(r"n(ns*,)*ns*(ens*[,:]*|(r[ns]+)?,?:+|r[ns]+,|,)", shape):
        return body[found.end() :]
    return [Item(UNREAD, body[0].token, words=r"end the quantifier with a colon or \quad"), *body[1:]]


def _without_label(row: list[Item]) -> tuple[list[Item], bool]:
    """Return the row without its opening words, and whether they say that the row is assumed."""
    body = stripped(row)
    if not (body and _is_prose(body, 0)):
        return row, False
    words = re.findall("[a-z]+", body[0].words.lower())
    return row[row.index(body[0]) + 1 :], bool(words) and KEYWORDS.get(words[-1]) in (ASSUMED, LOCAL)


def runs_of(items: Items, found: list[Run] | None = None) -> list[Run]:
    """Split a display into runs. A display that opens with a sign goes on with the runs that were `found`."""
    found, arrow = found or [], ""
    for whole in (list(row) for is_break, row in groupby(items, lambda item: item.text == ROW) if not is_break):
        row, assumed = _without_label(whole := _without_quantifier(whole))
        cut = _remark_begins(row)
        if not any(item.text in SIGNS for item in row[:cut]) and row is not whole and found and not assumed:
            row, cut = whole, 0
        for its_arrow, piece in _pieces(row[:cut]):
            arrow = its_arrow or arrow
            if not stripped(piece):
                continue
            if arrow or assumed or not found or not _continues(found[-1], piece):
                found.append(Run(arrow=arrow, assumed=assumed))
            found[-1].extend(stripped(piece))
            arrow = ""
        if found:
            found[-1].remarks.setdefault(max(len(found[-1].signs) - 1, 0), []).extend(_remarks(row[cut:]))
    return found


def link_text(run: Run, number: int) -> str:
    return written([*run.sides[number], run.signs[number], *run.sides[number + 1]])
