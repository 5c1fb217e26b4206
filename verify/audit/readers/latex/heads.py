"""Reads the quantifiers and conditions that stand in front of what they govern."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile

from ratecert.verify.audit.readers.latex.marks import Item, Items, enclosed, has_sign, unread, written
from ratecert.verify.audit.readers.latex.remarks import Remark, is_words, remarks_of, stripped, unclear
from ratecert.verify.audit.readers.latex.spellings import BETWEEN, GAP, JOINTS, SIGNS, WORDS
from ratecert.verify.audit.readers.latex.words import (
    AND,
    ASSUMED,
    CHECKED,
    EVERY,
    FACT,
    LABEL,
    LOCAL,
    LOGICAL,
    SO,
    SUCH,
    THEN,
    UNCLEAR,
    UNKNOWN,
    is_harmless,
    kinds_of,
    not_understood,
    phrases,
)

MAX_HEADS = 20
_UNENDED = r"it is not plain where the condition ends: end it with a colon, or with \text{then}"
_RUNS_ON = 'the row after "and" may be more of the condition, but may be a claim of its own'
_LABELLED = r"%s may be a label: write it with \tag, or leave out its brackets"
_NAME = re.compile(r"\\(?:[a-z]{2,}|[A-Z][a-z]+)|[A-Za-z]")
_NO_NAMES = (*SIGNS, GAP, r"\dots", r"\ldots", r"\cdots", r"\frac", r"\cdot", r"\infty", WORDS)


@dataclass
class Opening:
    """A row opens with `heads` and goes on with its `body`. One that is `assumed` opens with a word such as "let"."""

    body: list[Item]
    heads: list[Remark] = field(default_factory=list)
    assumed: bool = False


def names_of(items: Items) -> list[str]:
    return [str(item) for item in items if _NAME.fullmatch(item.text) and item.text not in _NO_NAMES]


def _breaks(items: Items) -> list[int]:
    """Return the places where one clause may end and another begin. An alignment beside a sign parts nothing."""
    inside, texts = enclosed(items), ["", *(item.text for item in items), ""]
    return [
        index
        for index, item in enumerate(items)
        if index not in inside and item.text in (",", ";", GAP, "&") and SIGNS.isdisjoint(texts[index : index + 3 : 2])
    ]


def _is_range(clause: Items) -> bool:
    """Say whether the clause can be all of a range, and not one that runs on into a claim without a break."""
    inside, sides = enclosed(clause), [list[Item]()]
    for index, item in enumerate(clause):
        if item.text in SIGNS and index not in inside:
            sides.append([])
        elif item.text not in ("_", "^", "'"):
            sides[-1].append(item)
    return any(len(side) == 1 and names_of(side) for side in (sides[1:-1] or sides))


def _range_end(items: Items) -> int | None:
    """Return where the range of a quantifier ends and its claim begins, or None if that is not plain."""
    bound, has_range = set[str](), False
    spans = [span for span in pairwise([-1, *_breaks(items), len(items)]) if stripped(items[span[0] + 1 : span[1]])]
    for number, (start, end) in enumerate(spans):
        clause = stripped(items[start + 1 : end])
        signs = {item.text for item in clause} & SIGNS
        is_apart = start >= 0 and items[start].text != ","
        mentions = not bound.isdisjoint(_NAME.findall(written(clause)))
        if number and signs - {r"\in"} and (has_range or is_apart or mentions):
            is_followed = any(has_sign(items[a + 1 : b]) and items[a].text == "," for a, b in spans[number + 1 :])
            return None if is_followed and not is_apart else start
        if (signs or not number) and not _is_range(clause):
            return None
        if number and not signs and is_apart:
            return start
        bound |= set(names_of(clause)[:1])
        has_range |= bool(signs)
    return len(items)


def _condition_end(items: Items, *, is_alone: bool) -> int | None:
    """Return where a condition ends. Of two relations with a break between them, the second is what follows."""
    breaks = [index for index in _breaks(items) if has_sign(items[:index]) and has_sign(items[index:])]
    if not breaks:
        return len(items)
    return breaks[0] if is_alone and not has_sign(items[breaks[0] : breaks[-1]]) else None


def _head_end(row: Items, *, is_alone: bool, precedes_then: bool) -> int | None:
    """Return where the head that opens the row ends. It runs on through "and", "such that" and other keywords."""
    inside, start, kind = enclosed(row), 1, EVERY if EVERY in kinds_of(row[0].words)[-1:] else LOCAL
    for index, item in enumerate(row[1:], 1):
        kinds = kinds_of(item.words) if is_words(item) else []
        if (item.text == ":" and index not in inside) or kinds[:1] in ([THEN], [SO]):
            return index
    if precedes_then:
        return len(row)
    while True:
        stop = next((index for index in range(start, len(row)) if is_words(row[index])), len(row))
        part = row[start:stop]
        end = _range_end(part) if kind == EVERY else _condition_end(part, is_alone=is_alone)
        if end is None or end < len(part) or stop == len(row):
            return None if end is None else start + end
        kinds = kinds_of(row[stop].words)
        start, kind = stop + 1, EVERY if EVERY in kinds or (kinds == [AND] and kind == EVERY) else LOCAL


def _labels(row: Items) -> Iterator[str]:
    """Yield a cause for each bracket at an end of the row that may be a label typed by hand, and no quantity."""
    body = stripped(row)
    texts = [item.text for item in body]
    if texts[:1] == ["("] and ")" in texts:
        end = texts.index(")") + 1
        if _is_label(body[:end]) and texts[end : end + 1] not in (["^"], ["_"]):
            yield _LABELLED % written(body[:end])
    if texts[-1:] == [")"] and "(" in texts[1:]:
        start = len(texts) - 1 - texts[::-1].index("(")
        token = body[start].token
        is_spaced = re.search(r"(?:\\[ ,:;]|~)\s*$", token.source.content[max(token.offset - 9, 0) : token.offset])
        if is_spaced and _is_label(body[start:]) and texts[start - 1] not in (*JOINTS, GAP, "&"):
            yield _LABELLED % written(body[start:])
    if body[1:] and is_words(body[0]) and LABEL.fullmatch(body[0].words) and stripped(body[1:])[0].text == "-":
        yield "a row with a label opens with a minus, and may or may not continue the last"


def _is_label(items: Items) -> bool:
    return bool(LABEL.fullmatch(text := written(items)) or re.fullmatch(r"\([A-Z]{1,3}\)", text))


def opening_of(row: Items, *, is_alone: bool = True, precedes_then: bool = False) -> Opening:
    """Split off what opens the row. If it `is_alone`, no later row can be what its condition governs."""
    gap = next((index for index, item in enumerate(row) if item.text == GAP), 0)
    is_numbered = (
        LABEL.fullmatch(written(row[:gap])) and has_sign(row[gap:]) and stripped(row[gap:])[0].text not in JOINTS
    )
    found = Opening(list(row[gap:] if is_numbered else row))
    found.heads += [Remark(UNCLEAR, [], cause) for cause in _labels(found.body)]
    while (body := stripped(found.body)) and is_words(first := body[0]):
        kinds, rest = kinds_of(first.words), found.body[found.body.index(first) + 1 :]
        found.body = rest
        if LOGICAL in kinds or SUCH in kinds or len(found.heads) > MAX_HEADS:
            found.heads.append(Remark(UNCLEAR, [], not_understood(first.words)))
        elif kinds[-1:] in ([EVERY], [LOCAL]) and UNKNOWN not in kinds:
            row = [first, *rest]
            end = _head_end(row, is_alone=is_alone, precedes_then=precedes_then)
            if end is None:
                found.heads.append(unclear(rest, _UNENDED))
            else:
                found.assumed |= kinds[0] == ASSUMED
                heads = remarks_of([replace(first, words=_from_keyword(first.words)), *row[1:end]])
                found.heads += [_as_head(remark) for remark in heads]
                found.body = row[end:]
        elif kinds[-1:] == [ASSUMED] and {*kinds} <= {ASSUMED, AND, SO, THEN, CHECKED, FACT}:
            found.assumed = True
        elif kinds[:1] == [CHECKED] and (stop := _reason_end(rest)) and is_harmless([first.words, rest[stop].words]):
            found.body = rest[stop + 1 :]
        elif not is_harmless([re.sub(r"\b[Tt]hen\b", "", first.words)]):
            found.heads.append(Remark(UNCLEAR, [], not_understood(first.words)))
    return found


def _reason_end(rest: Items) -> int:
    """Return the place of the words that end a reason about a name, as in "since f is convex", or else 0."""
    stop = next((index for index, item in enumerate(rest) if is_words(item)), 0)
    return 0 if has_sign(rest[:stop]) else stop


def _from_keyword(words: str) -> str:
    found = list(phrases(words))
    start = next(index for index, (_, kind) in enumerate(found) if kind in (EVERY, LOCAL))
    return " ".join(phrase for phrase, _ in found[start:])


def _as_head(remark: Remark) -> Remark:
    if remark.kind in (EVERY, LOCAL, UNCLEAR):
        return remark
    return unclear(remark.items, f"it is not plain whether {written(remark.items)} belongs to the condition")


def first_kind(row: Items) -> str:
    body = stripped(row)
    return next(iter(kinds_of(body[0].words)), "") if body and is_words(body[0]) else ""


def _kinds_in(row: Items) -> list[str]:
    return [kind for item in row if is_words(item) for kind in kinds_of(item.words)]


def joined_conditions(rows: list[list[Item]]) -> Iterator[list[Item]]:
    """Yield the rows, with those joined that one condition runs over: up to a "then", or across an "and"."""
    index = 0
    while index < len(rows):
        row, end, kinds = rows[index], index + 1, _kinds_in(rows[index])
        if LOCAL in kinds and THEN not in kinds and all(item.text != ":" for item in row):
            later = rows[end : end + MAX_HEADS]
            plain_rows = list(takewhile(lambda each: {*_kinds_in(each)} <= {AND} and each[0].text != BETWEEN, later))
            reaches_then = [first_kind(each) for each in later[len(plain_rows) :][:1]] == [THEN]
            if first_kind(row) == LOCAL and reaches_then:
                end += len(plain_rows)
            elif plain_rows and AND in (first_kind(plain_rows[0]), first_kind(stripped(row)[-1:])):
                row = [*row, Item(WORDS, row[-1].token, words="and"), unread(row[-1].token, _RUNS_ON)]
                rows[end] = [*rows[end], Item(WORDS, row[-1].token, words="and"), row[-1]]
        yield [*row, *(item for each in rows[index + 1 : end] for item in (Item(",", each[0].token), *each))]
        index = end
