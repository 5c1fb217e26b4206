"""Finds the words in mathematics, whether they are set as text, in upright letters, or bare."""

import re
from collections.abc import Iterator, Sequence

from ratecert.verify.audit.readers.latex.marks import Item, unread
from ratecert.verify.audit.readers.latex.spellings import DROPPED, GAP, REFERENCES, SAME, SPACES, WORDS
from ratecert.verify.audit.readers.latex.tokens import Stream, Token
from ratecert.verify.audit.readers.latex.words import FACT, LOGICAL, UNKNOWN, kinds_of

_BARE = re.compile(r"(?:if|iff|or|and|for|when|whenever|unless|where|since|provided|otherwise|not|exists)(?= )")
_STYLES = re.compile(r"\\(?:rm|bf|sf|em|[a-z]{2}(?:shape|series|family)|normalfont|[Ll]arge|['\"`^])|[{}]")
_BOUNDS = ("$", r"\(", r"\)")


def _words(token: Token, tokens: Sequence[Token]) -> Iterator[Item]:
    if doubted := next((part for part in tokens if part.doubt), None):
        yield unread(doubted, doubted.doubt)
        return
    stream, found = Stream(tokens), list[str]()
    while stream.waiting:
        text = stream.waiting.pop().text
        if (is_reference := REFERENCES.fullmatch(text)) or DROPPED.get(text) or text == r"\hspace":
            _ = stream.takes("*"), stream.option(), stream.option(), stream.argument()
            found.append("(ref)" if is_reference else " ")
        elif text in (*SPACES, r"\,", r"\\") or SAME.get(text, text) == GAP:
            found.append(" ")
        elif not (text in DROPPED or text[0] == "%" or SAME.get(text) == WORDS or _STYLES.fullmatch(text)):
            found.append(f"{text} " if text[1:].isalpha() else text)
    if words := " ".join("".join(found).split()):
        yield Item(WORDS, token, words=words)


def parts_of(token: Token, inside: Sequence[Token]) -> Iterator[Item | list[Token]]:
    """Split a text into its words and the tokens of the mathematics within it."""
    stream, part, is_math = Stream(inside), list[Token](), False
    while stream.waiting:
        inner = stream.waiting.pop()
        if inner.text in _BOUNDS or (inner.text == r"\ensuremath" and not is_math):
            yield from [part] if is_math else _words(token, part)
            yield from [] if inner.text in _BOUNDS else [stream.argument()]
            part, is_math = [], not is_math and inner.text in _BOUNDS
        elif is_math and inner.text == "{":
            part += [inner, *stream.up_to("}"), inner.spelt("}")]
        else:
            part.append(inner)
    yield from [part] if is_math else _words(token, part)


def is_prose(tokens: Sequence[Token]) -> bool:
    """Say whether upright letters are words of the vocabulary, and no name."""
    text = "".join(" " if token.text in (*SPACES, r"\,") else token.text for token in tokens).strip()
    if not re.fullmatch(r"[A-Za-z. ]{2,}", text):
        return False
    kinds = kinds_of(text)
    is_name = " " not in text and text.lower() in ("approx", "mod", "set", "large", "small", "even", "odd", "next")
    return (LOGICAL in kinds or not {*kinds} <= {FACT, UNKNOWN} or text == "a.s.") and not is_name


def bare_words(token: Token, stream: Stream) -> str:
    """Take the words that begin at the token, if they open with a word of logic that stands between spaces."""
    if not token.text.isalpha() or token.depth or token.source.content[token.offset - 1 : token.offset].strip():
        return ""
    ahead = token.text + stream.ahead(60)
    if not (_BARE.match(ahead) and (words := re.match(r"[a-z]+(?: [a-z]{2,}(?= |$))*", ahead))):
        return ""
    del stream.waiting[1 - len(words[0]) :]
    return words[0]
