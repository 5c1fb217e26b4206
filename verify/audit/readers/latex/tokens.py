"""Splits a text into TeX's tokens, each with its place in the user's file."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ratecert.certificates.core.errors import InputError
from ratecert.verify.audit.readers import read_text

_TOKEN = re.compile(r"\\(?:[A-Za-z]+|.)|%[^\n]*|\s+|\$\$|.", re.DOTALL)


@dataclass(frozen=True, eq=False)
class Text:
    """A text is a file, or a formula from the command line. `within` is the file that takes it in."""

    name: str
    content: str
    path: Path | None = None
    within: Text | None = None

    @classmethod
    def read(cls, path: Path, name: str, within: Text | None = None) -> Text:
        return cls(name, read_text(path, name), path.resolve(), within)

    def tokens(self, start: int = 0, end: int | None = None) -> list[Token]:
        found = _TOKEN.finditer(self.content, start, len(self.content) if end is None else end)
        return [Token(" " if match[0].isspace() else match[0], self, match.start()) for match in found]


class Token(NamedTuple):
    """A token knows its place. One that a macro gives stands where the macro was used, one `depth` further down."""

    text: str
    source: Text
    offset: int
    depth: int = 0

    @property
    def line(self) -> int:
        return self.source.content.count("\n", 0, self.offset) + 1

    def fault(self, cause: str) -> Fault:
        column = self.offset - self.source.content.rfind("\n", 0, self.offset)
        place = f"{self.source.name}:{self.line}:" if self.source.path else f"in {self.source.name}, column "
        return Fault(f"{place}{column}: {cause}")

    def spelt(self, text: str) -> Token:
        return self._replace(text=text)


class Fault(InputError):
    """A fault is an input error whose message already says where it is."""


def joined(texts: Iterable[str]) -> str:
    """Join the texts, with a space wherever TeX needs one."""
    return re.sub(r"(\\[A-Za-z]+)\0(?=[A-Za-z])", r"\1 ", "\0".join(texts)).replace("\0", "")
