"""Defines the items that mathematics is reduced to, and how they are written back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from ratecert.verify.audit.readers.latex.spellings import ARROWS, CLOSINGS, OPENINGS, SIGNS, UNREAD, WORDS
from ratecert.verify.audit.readers.latex.tokens import LOST, Token, joined


@dataclass(frozen=True, eq=False)
class Item:
    """An item is a sign or a command. `words` is what a text says, or why the item cannot be read."""

    text: str
    token: Token
    arguments: Sequence[Items] = ()
    words: str = ""

    def __str__(self) -> str:
        if self.text == UNREAD:
            return r"\ldots" if self.token.text in ("{", "}", LOST, r"\relax") else self.token.text
        if self.text == WORDS:
            return rf"\text{{{self.words}}}"
        if self.text in "_^" and len(self.arguments[0]) == 1 and not self.arguments[0][0].arguments:
            return self.text + str(self.arguments[0][0])
        return self.text + "".join(f"{{{written(argument)}}}" for argument in self.arguments)


Items: TypeAlias = Sequence[Item]


def written(items: Items) -> str:
    return joined(f" {item} " if item.text in SIGNS or item.text in ARROWS else str(item) for item in items).strip()


def unread(token: Token, cause: str) -> Item:
    return Item(UNREAD, token, words=cause)


def walk(items: Items) -> Iterator[Item]:
    for item in items:
        yield item
        for argument in item.arguments:
            yield from walk(argument)


def enclosed(items: Items) -> set[int]:
    """Return the places of the items that stand between two brackets."""
    opened, spans = list[int](), list[range]()
    for index, item in enumerate(items):
        if item.text in OPENINGS:
            opened.append(index)
        elif item.text in CLOSINGS and opened:
            start = opened.pop()
            while spans and spans[-1].start > start:
                spans.pop()
            spans.append(range(start + 1, index))
    return {index for span in spans for index in span}


def has_sign(items: Items) -> bool:
    return any(item.text in SIGNS for item in items)
