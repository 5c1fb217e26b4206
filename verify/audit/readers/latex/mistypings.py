"""Finds the slips in a comment that would still parse, and would then say something else."""

import re

from ratecert.verify.audit.readers.latex.symbols import GREEK
from ratecert.verify.audit.readers.latex.tokens import Token

_WORDED = r"\\(?:text\w*|mathrm|mbox|operatorname|\w*ref)\s*\{[^}]*\}"
# The shorter names may well be two factors or two indices.
_NAMES = "|".join(sorted({*GREEK, "star", "sqrt"} - {"xi", "pi", "nu"}))
_UNESCAPED = rf"(?<![\\A-Za-z])(?:{_NAMES})(?![A-Za-z])"
_NEXT_COMMENT = re.compile(r"\s*\n[ \t]*%+[ \t]*(?!%|\s|(?i:ratecert))(.*)")
_GOES_ON = r"[<>]|=(?!=)|\+(?![-+])|\\(?:[lg]eq?|q?quad|forall|text|cdot)\b"


def mistyping_of(comment: Token, start: int) -> str | None:
    """Say what is wrong with the formula of a comment, which begins at `start` in its text."""
    formula = comment.text[start:].rstrip()
    if word := re.search(_UNESCAPED, re.sub(_WORDED, " ", formula)):
        return f"{word[0]} would be read as a product of letters: write \\{word[0]}"
    below = _NEXT_COMMENT.match(comment.source.content, comment.offset + len(comment.text.rstrip()))
    if below and (formula.endswith(",") or re.match(_GOES_ON, below[1])):
        return "this comment seems to go on in the next line: write it on one"
    return None
