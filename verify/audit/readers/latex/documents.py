"""Finds the mathematics and the `ratecert:` comments of a LaTeX or Markdown file, in order."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ratecert.verify.audit.readers.latex.macros import Expander
from ratecert.verify.audit.readers.latex.tokens import Text, Token

ENVIRONMENTS = r"(?:align|alignat|aligned|flalign|equation|eqnarray|gather|multline|displaymath|dmath)\*?"
CLOSINGS = {"$$": "$$", "$": "$", r"\[": r"\]", r"\(": r"\)"}
_OPENING = re.compile(rf"\\begin\{{{ENVIRONMENTS}\}}")
_COMMENT = re.compile(r"%+\s*ratecert\s*:\s*([A-Za-z]*)", re.IGNORECASE)
# Code is skipped, but for a fence of mathematics.
_MARKDOWN = re.compile(
    r"^[ \t>]*(?P<fence>```+|~~~+)(?P<language>[^\n]*)\n(?P<code>.*?)(?:^[ \t>]*(?P=fence)|\Z)"
    r"|<!--(?P<note>.*?)(?:-->|\Z)|^[ \t]*(?P<line>%+\s*ratecert[^\n]*)|`[^`\n]*`|\\\$"
    rf"|(?P<math>\$\$.*?(?:\$\$|\Z)|\\\[.*?(?:\\\]|\Z)|\\begin\{{(?P<name>{ENVIRONMENTS})\}}.*?(?:\\end\{{(?P=name)\}}|\Z)"
    r"|\$(?:[^$`\n]|\n(?!\s*\n)){1,5000}\$(?!\d))",
    re.DOTALL | re.MULTILINE,
)


@dataclass(frozen=True)
class Comment:
    """A comment is a `ratecert:` line. Its `body` is the LaTeX after the `keyword` and any `name`."""

    token: Token
    keyword: str
    name: str
    body: Sequence[Token]


@dataclass(frozen=True)
class Math:
    """Mathematics in a line of text only shows how names are used. If it has rows, it counts as a display."""

    token: Token
    body: Sequence[Token]
    is_display: bool


def is_markdown(text: Text) -> bool:
    return (
        Path(text.name).suffix.lower() not in (".tex", ".ltx", ".sty", ".cls") and r"\documentclass" not in text.content
    )


def _in_markdown(text: Text) -> Iterator[Token]:
    for match in _MARKDOWN.finditer(text.content):
        if match["math"] or match["line"]:
            found = text.tokens(*match.span("math" if match["math"] else "line"))
            quoted = text.content[text.content.rfind("\n", 0, match.start()) + 1 : match.start()].lstrip()[:1] == ">"
            yield from (t for t in found if not (quoted and t.text == ">" and text.content[t.offset - 1] == "\n"))
        elif match["note"]:
            # The per cent sign stands for the last character of the comment's opening.
            for line in re.finditer(r"ratecert\s*:(?:(?!ratecert\s*:).)*", match["note"], re.DOTALL | re.IGNORECASE):
                yield Token(f"%{line[0]}", text, match.start("note") + line.start() - 1)
        elif (match["language"] or "").strip() == "math":
            yield from (fence := Token("$$", text, match.start()), *text.tokens(*match.span("code")), fence)


class Document:
    def __init__(self, text: Text, macros: Sequence[Text]) -> None:
        self.text, self._expander = text, with_macros(macros)
        self.warnings = self._expander.warnings
        self.parts = list(
            self._parts(self._expander.expanded(list(_in_markdown(text)) if is_markdown(text) else text.tokens()))
        )

    def _comment(self, token: Token) -> Iterator[Comment]:
        if match := _COMMENT.match(token.text):
            keyword, start, name = match[1].lower(), match.end(), ""
            if keyword == "show" or (keyword == "cite" and "(" not in token.text[start:].partition(":")[0]):
                name, colon, _ = token.text[start:].partition(":")
                start += len(name + colon)
            elif named := re.match(
                r"\s*:(?!=)" if keyword not in ("show", "cite") else r"[^:]*:(?!=)", token.text[start:]
            ):
                name, start = named[0][:-1], start + named.end()
            body = token.source.tokens(token.offset + start, token.offset + len(token.text)) if not token.depth else []
            yield Comment(token, keyword, " ".join(name.split()), list(self._expander.expanded(body)))

    def _parts(self, tokens: Iterator[Token]) -> Iterator[Comment | Math]:
        for token in tokens:
            if token.text[0] == "%":
                yield from self._comment(token)
            elif token.text == r"\end{document}":
                return
            elif token.text in CLOSINGS or _OPENING.fullmatch(token.text):
                closing, body, depth = CLOSINGS.get(token.text) or token.text.replace("begin", "end", 1), [], 0
                for inner in tokens:
                    # A dollar sign in braces belongs to the text of a tag.
                    if inner.text == closing and (depth <= 0 or closing != "$"):
                        break
                    depth += (inner.text == "{") - (inner.text == "}")
                    if inner.text[0] == "%":
                        yield from self._comment(inner)
                    else:
                        body.append(inner)
                else:
                    self.warnings.append(
                        str(token.fault(f"this {token.text} is never closed, so the rest was not read"))
                    )
                    return
                is_display = token.text not in ("$", r"\(") or any(inner.text == r"\\" for inner in body)
                yield Math(token, [token, *body] if token.text not in CLOSINGS else body, is_display)


def with_macros(texts: Sequence[Text]) -> Expander:
    expander = Expander()
    for text in texts:
        for _ in expander.expanded(text.tokens()):
            pass
    return expander
