"""Reads the commands that print only space. A wide space parts two formulas, so it is kept as a gap."""

import re

from ratecert.verify.audit.readers.latex.marks import Item
from ratecert.verify.audit.readers.latex.spellings import DROPPED, GAP, SPACES, WITH_OPTION
from ratecert.verify.audit.readers.latex.tokens import Stream, Token

_LENGTH = re.compile(r" ?[-+]?(?:[\d.]+ ?(?:pt|em|ex|cm|mm|in|mu)|[\d.]*\\[a-z]+skip)")
_POINTS = {"pt": 1, "em": 10, "ex": 4.3, "cm": 28, "mm": 2.8, "in": 72, "mu": 0.55}
_WIDE = 5


def _is_wide(length: str) -> bool:
    if match := re.fullmatch(r"\+?(\d+\.?\d*|\.\d+) ?([a-z]{2})", length):
        return float(match[1]) * _POINTS.get(match[2], _WIDE) >= _WIDE
    return not (length.startswith("-") or length.endswith("muskip"))


def spacing(token: Token, stream: Stream) -> list[Item] | None:
    """Return the gap that the token makes, if any. Return None if it prints more than space."""
    text, is_wide = token.text, False
    if text in SPACES:
        while stream.peek() in (*SPACES, r"\,", r"\:"):
            is_wide = bool(stream.waiting.pop())
    elif text in (r"\hspace", r"\mspace"):
        _, is_wide = stream.takes("*"), _is_wide(stream.word())
    elif text in (r"\kern", r"\mkern", r"\hskip", r"\mskip") and (length := _LENGTH.match(stream.ahead(12))):
        taken = ""
        while len(taken) < len(length[0]):
            taken += stream.waiting.pop().text
        is_wide = _is_wide(taken.strip())
    elif text in WITH_OPTION:
        stream.option()
    elif DROPPED.get(text):
        _ = stream.takes("*"), stream.option(), [stream.argument() for _ in range(DROPPED[text])]
    elif text not in DROPPED and text[0] not in " %":
        return None
    return [Item(GAP, token)] if is_wide else []
