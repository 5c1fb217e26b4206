"""Gathers the lines of a proof file into statements and the passages under them."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from ratecert.certificates.core.errors import InputError, quoted, suggestion
from ratecert.certificates.format.files import Location
from ratecert.verify.audit.readers import read_text
from ratecert.verify.formulas.notation import MINUS, RELATION, pointer, require_clear_names

MAX_LINES = 20_000
KEYWORDS = ("scalars", "vectors", "matrices", "random", "assume", "let", "cite", "show", "given")
_KEYWORD = re.compile(rf"({'|'.join(KEYWORDS)}|scalar|vector)(?:\s*:|\s|$)", re.IGNORECASE)
_OPERATOR = rf"{RELATION}|[+*/^,\u00b7\u00d7\u22c5]"
_OPEN_END = re.compile(rf"(?:{_OPERATOR}|[{MINUS}])\s*$")
UNCLEAR_MINUS = "this minus may continue the given above: end that line with it, or begin a chain with -x and no space"


@dataclass
class Passage:
    """A passage is a formula on one line or more. Each piece is (its offset in `text`, its line, its first column)."""

    keyword: str
    indent: int
    text: str = ""
    pieces: list[tuple[int, int, int]] = field(default_factory=list)
    unclosed: int = 0
    relates: bool = False

    def extend(self, text: str, line: int, column: int) -> None:
        self.pieces.append((len(self.text), line, column))
        self.text += text + " "
        self.unclosed += sum(map(text.count, "([")) - sum(map(text.count, ")]"))
        self.relates |= bool(re.search(RELATION, text))

    def place(self, offset: int = 0) -> tuple[int, int]:
        start, line, column = next(piece for piece in reversed(self.pieces) if piece[0] <= offset)
        return line, column + offset - start + 1

    def is_continued_by(self, text: str, indent: int, related: bool) -> bool | None:
        """Return None if unclear. `related` says whether a relation follows, in `text` or in what continues it."""
        if self.unclosed > 0 or _OPEN_END.search(self.text[-20:]) or re.match(_OPERATOR, text):
            return True
        if text[0] not in MINUS:
            return False
        # A minus may subtract from the line above, or be the sign of a new chain's first term.
        if not (related and self.relates):
            return True
        further, spaced = indent > self.indent, text[1:2].isspace()
        if self.keyword in ("given", "let"):
            return None if self.keyword == "given" and spaced and further else False
        return further or (spaced and not re.search(RELATION, text))


@dataclass
class Block:
    """A block is a statement. Under `cite` and `show`, a passage without a keyword is a chain."""

    head: Passage
    name: str = ""
    body: list[Passage] = field(default_factory=list)


class Source:
    def __init__(self, path: Location, name: str) -> None:
        self.name, self._lines = name, read_text(Path(path), name).split("\n")
        uncommented = (line.partition("#")[0].strip() for line in self._lines)
        self._texts = {line: text for line, text in enumerate(uncommented, 1) if text}
        if len(self._texts) > MAX_LINES:
            raise InputError(f"{name} has more than the limit of {MAX_LINES:,} lines")
        require_clear_names(" ".join(self._texts.values()))

    def fault(self, line: int, column: int, cause: str) -> InputError:
        return InputError(f"{self.name}:{line}:{column}: {cause}\n{pointer(self._lines[line - 1], column - 1)}")

    def _open_block(self, keyword: str, indent: int, rest: str, line: int, column: int) -> Block:
        block = Block(Passage(keyword, indent))
        block.head.extend(rest, line, column)
        if keyword in ("cite", "show"):
            name, colon, chain = rest.partition(":")
            if not (colon and name.strip() and name.replace("\t", " ").isprintable()):
                raise self.fault(line, column, f"a name and a colon must follow: {keyword} NAME:")
            block.name = " ".join(name.split())
            if chain.strip():
                block.body.append(Passage("", column + len(rest) - len(chain.lstrip())))
                block.body[0].extend(chain, line, column + len(name) + 1)
        return block

    def _indent(self, line: int) -> int:
        whole = self._lines[line - 1].expandtabs()
        return len(whole) - len(whole.lstrip())

    def _runs_on(self, line: int, into: int) -> bool:
        following = self._texts[into]
        subtracts = following[0] in MINUS and self._indent(into) > self._indent(line)
        return subtracts or bool(_OPEN_END.search(self._texts[line][-20:]) or re.match(_OPERATOR, following))

    def _lines_before_a_relation(self) -> set[int]:
        """Return the lines that hold a relation, or that run on into a line that does."""
        found = {line for line, text in self._texts.items() if re.search(RELATION, text)}
        for later, line in pairwise(reversed(self._texts)):
            if later in found and self._runs_on(line, later):
                found.add(line)
        return found

    def blocks(self) -> list[Block]:
        found: list[Block] = []
        related = self._lines_before_a_relation()
        for line, text in self._texts.items():
            whole = self._lines[line - 1]
            column = len(whole) - len(whole.lstrip())
            indent, match = self._indent(line), _KEYWORD.match(text)
            keyword = next(word for word in KEYWORDS if word.startswith(match[1].lower())) if match else ""
            rest, start = (text[match.end() :], column + match.end()) if match else (text, column)
            block = found[-1] if found else None
            inside = block is not None and bool(block.name) and indent > block.head.indent
            last = block and (block.body[-1] if block.body else None if block.name else block.head)
            continues = last.is_continued_by(text, indent, line in related) if last and not keyword else False
            if continues is None:
                raise self.fault(line, column + 1, UNCLEAR_MINUS)
            if keyword and keyword != "given" and not (inside and keyword in ("let", "assume")):
                found.append(self._open_block(keyword, indent, rest, line, start))
            elif keyword == "assume":
                raise self.fault(line, column + 1, "under show, a hypothesis begins with given")
            elif last and continues:
                last.extend(text, line, column)
            elif block and block.name and (keyword or inside or not re.match(r"\w+\s+\w", text)):
                block.body.append(Passage(keyword, indent))
                block.body[-1].extend(rest, line, start)
            elif keyword:
                raise self.fault(line, column + 1, "given belongs under show or cite; elsewhere, write assume")
            else:
                word = text.split()[0]
                cause = (
                    f"{quoted(word)} begins no statement, and a comment begins with #{suggestion(word, KEYWORDS[:-1])}"
                )
                raise self.fault(line, column + 1, cause)
        return found
