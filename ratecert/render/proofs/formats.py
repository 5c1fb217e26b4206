"""Writes blocks as text, Markdown or LaTeX."""

import re
import textwrap
from collections.abc import Sequence
from itertools import groupby

from ratecert.render.proofs.document import Block, Directive, Display, Heading, Math, Name, Omission, Span, Words
from ratecert.render.proofs.tex import plain, wrapped

TEXT_WIDTH, TYPESET_WIDTH = 100, 86
PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,amssymb}
\addtolength{\textwidth}{4cm}\addtolength{\oddsidemargin}{-2cm}
\addtolength{\textheight}{3cm}\addtolength{\topmargin}{-2cm}
\setlength{\parindent}{0pt}\setlength{\parskip}{1ex}
\allowdisplaybreaks\sloppy
\begin{document}
"""
_SIGNS = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne", "<-": r"\leftarrow", "grad": r"\nabla"}
_ASCII_MATHS = re.compile(
    r"(<=|>=|!=|<-|[<>|]|\^[0-9a-z]\b|\bgrad(?:_[xy])? [fgFh]\b(?!_)|\b[a-zA-Z]\*|\b[a-zA-Z]_[a-z0-9]{1,4}\b)"
)


def _typeset(token: str) -> str:
    token = re.sub(r"_(\w+)", r"_{\1}", token).replace("*", r"_\star").replace("^", "{}^")
    return re.sub("|".join(_SIGNS), lambda sign: _SIGNS[sign[0]], token)


class Text:
    def prose(self, text: str) -> str:
        return text

    def name(self, text: str) -> str:
        return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)

    def math(self, tex: str) -> str:
        return plain(tex)

    def words(self, text: str) -> str:
        return text

    def span(self, span: Span) -> str:
        if isinstance(span, Name):
            return self.name(span.text)
        if isinstance(span, Math):
            return self.math(span.tex)
        if isinstance(span, Words):
            return self.words(span.text)
        return "".join((self.math if index % 2 else self.prose)(part) for index, part in enumerate(span.split("$")))

    def heading(self, text: str) -> str:
        return f"{text}\n{'-' * len(text)}"

    def paragraph(self, text: str, first: str = "") -> str:
        indent = " " * len(first)
        return textwrap.fill(
            text,
            TEXT_WIDTH + 10,
            initial_indent=first,
            subsequent_indent=indent,
            break_long_words=False,
            break_on_hyphens=False,
        )

    def items(self, texts: Sequence[str]) -> str:
        return "\n".join(self.paragraph(text, "  - ") for text in texts)

    def display(self, rows: Sequence[tuple[str, str]]) -> str:
        margin = min(max(len(plain(left)) for left, _ in rows), 24)
        return "\n".join(
            f"    {'':>{margin}}   {plain(line)}" if index else f"    {plain(left):>{margin}} {plain(line)}"
            for left, rest in rows
            for index, line in enumerate(wrapped(rest, TEXT_WIDTH - margin, typeset=False))
        )

    def directive(self, text: str) -> str:
        return ""

    def whole(self, body: str) -> str:
        return body

    def _block(self, block: Block) -> str:
        if isinstance(block, Heading):
            return self.heading(block.text)
        if isinstance(block, Display):
            return self.display(block.rows)
        if isinstance(block, Directive):
            return self.directive(block.text)
        if isinstance(block, Omission):
            return self.paragraph(self.span(f"Not written out: {block.text}"))
        text = "".join(map(self.span, block.spans))
        return text if block.item else self.paragraph(text)

    def write(self, blocks: Sequence[Block]) -> str:
        parts: list[str] = []
        for listed, run in groupby(blocks, lambda block: getattr(block, "item", False)):
            texts = list(filter(None, map(self._block, run)))
            parts += [self.items(texts)] if listed else texts
        return self.whole("\n\n".join(parts)) + "\n"


class _Typeset(Text):
    def math(self, tex: str) -> str:
        return f"${tex}$"

    def words(self, text: str) -> str:
        """Typeset the signs in the words. Neighbours share their dollars, since two in a row would open a display."""
        parts = filter(None, _ASCII_MATHS.split(text))
        return "".join(
            self.math(" ".join(map(_typeset, run))) if maths else self.prose("".join(run))
            for maths, run in groupby(parts, lambda part: bool(_ASCII_MATHS.fullmatch(part)))
        )

    def paragraph(self, text: str, first: str = "") -> str:
        return text

    def aligned(self, rows: Sequence[tuple[str, str]]) -> str:
        margin = min(max(len(plain(left)) for left, _ in rows), 24)
        return " \\\\\n".join(
            rf"  &\quad {line}" if index else f"{left} &{line}".lstrip()
            for left, rest in rows
            for index, line in enumerate(wrapped(rest, TYPESET_WIDTH - margin, typeset=True))
        )


class Markdown(_Typeset):
    def prose(self, text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>$|&#~]", lambda sign: f"&#{ord(sign[0])};", text)

    def name(self, text: str) -> str:
        """Write a code span, or entities if a span could be closed from within or read for comments and dollars."""
        text = super().name(text)
        if re.fullmatch(r"[\w .,:#*=>()\[\]/+-]+", text):
            return f"`{text}`"
        return f"<code>{''.join(c if c.isalnum() else f'&#{ord(c)};' for c in text)}</code>"

    def heading(self, text: str) -> str:
        return f"## {text}"

    def items(self, texts: Sequence[str]) -> str:
        return "\n".join(f"- {text}" for text in texts)

    def display(self, rows: Sequence[tuple[str, str]]) -> str:
        return f"$$\n\\begin{{aligned}}\n{self.aligned(rows)}\n\\end{{aligned}}\n$$"

    def directive(self, text: str) -> str:
        return f"<!-- ratecert: {text} -->"


def _glyph(character: str) -> str:
    """Spell a character for pdflatex, which stops at most beyond ASCII. Only its typewriter font has all within."""
    code = ord(character)
    return rf"\texttt{{\symbol{{{code}}}}}" if 32 <= code < 127 else f"(U+{code:04X})"


class Latex(_Typeset):
    def prose(self, text: str) -> str:
        return re.sub(r"[^A-Za-z0-9 .,;:()\[\]'=+/*?-]", lambda sign: _glyph(sign[0]), text)

    def name(self, text: str) -> str:
        return rf"\texttt{{{self.prose(text)}}}"

    def heading(self, text: str) -> str:
        return rf"\subsection*{{{text}}}"

    def items(self, texts: Sequence[str]) -> str:
        return "\n".join([r"\begin{itemize}", *(rf"\item{{}}{text}" for text in texts), r"\end{itemize}"])

    def display(self, rows: Sequence[tuple[str, str]]) -> str:
        return f"\\begin{{align*}}\n{self.aligned(rows)}\n\\end{{align*}}"

    def directive(self, text: str) -> str:
        return f"% ratecert: {text}"

    def whole(self, body: str) -> str:
        # A blank line before a display would leave an empty one on the page.
        body = re.sub(r"\n\n(?=% ratecert: |\\begin\{align)", "\n", body)
        return f"{PREAMBLE}\n{body}\n\n\\end{{document}}"


FORMATS = {"text": Text(), "markdown": Markdown(), "latex": Latex()}
SUFFIXES = {".tex": "latex", ".md": "markdown", ".markdown": "markdown"}
