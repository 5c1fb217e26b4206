"""Strips mathematics of its decoration, leaving one spelling for each sign, and each command with its arguments.

Braces that are no argument print nothing, so they group nothing here either.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from ratecert.verify.audit.readers.latex.macros import Stream
from ratecert.verify.audit.readers.latex.tokens import Text, Token, joined

MAX_NESTING = 30
ROW, GAP, WORDS, UNREAD = r"\\", r"\quad", r"\text", r"\unread"
RELATIONS = {"<": "<", ">": ">", "=": "=", r"\le": "<=", r"\ge": ">="}
OTHER_RELATIONS = {":=", "=:", r"\ne", r"\in", r"\approx", r"\lesssim", r"\gtrsim", r"\preceq", r"\succeq", r"\prec"}
OTHER_RELATIONS |= set(r"\succ \sim \simeq \ll \gg \to \propto \subseteq \subset \gets".split())
ARROWS = (r"\implies", r"\iff", r"\impliedby")
_SAME = {
    r"\le": r"\leq \leqslant \leqq ≤ ⩽ ≦",
    r"\ge": r"\geq \geqslant \geqq ≥ ⩾ ≧",
    "<": r"\lt",
    ">": r"\gt",
    "=": r"\equiv",
    r"\ne": r"\neq ≠",
    ":=": r"\coloneqq \coloneq \triangleq \defeq \eqdef \doteq ≔ ≜",
    "=:": r"\eqqcolon",
    r"\to": r"\rightarrow \longrightarrow",
    r"\gets": r"\leftarrow",
    r"\implies": r"\Rightarrow \Longrightarrow ⇒",
    r"\iff": r"\Leftrightarrow \Longleftrightarrow ⇔",
    r"\impliedby": r"\Leftarrow \Longleftarrow",
    r"\|": r"\Vert \parallel ‖ ∥",
    "|": r"\vert",
    r"\langle": "⟨ 〈",
    r"\rangle": "⟩ 〉",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    "[": r"\lbrack",
    "]": r"\rbrack",
    "-": "− –",
    "'": "’ ′",
    "*": r"\ast \star ∗ ⋆",
    r"\cdot": r"\times · × ⋅",
    r"\top": r"\intercal ⊤",
    r"\frac": r"\tfrac \dfrac \cfrac \nicefrac \sfrac",
    r"\tilde": r"\widetilde",
    r"\hat": r"\widehat",
    r"\bar": r"\overline",
    r"\bm": r"\mathbf \boldsymbol \pmb \vec \symbf \boldmath",
    r"\mathrm": r"\operatorname \mathsf \mathit \mathtt",
    r"\mathcal": r"\mathscr \mathfrak",
    WORDS: r"\textrm \textit \textbf \textnormal \textup \mbox \hbox \textsf \texttt \emph",
    GAP: r"\qquad \hfill",
    ROW: r"\newline \cr",
    r"\log": r"\ln",
    r"\mu": "µ",
    ",": "，",
    ".": "。",
}
SAME = {other: sign for sign, others in _SAME.items() for other in others.split()}
ACCENTS = (r"\tilde", r"\hat", r"\bar", r"\check", r"\dot", r"\underline")
# Each of these commands keeps this many arguments.
ARGUMENTS = dict.fromkeys([*ACCENTS, "_", "^", r"\bm", r"\mathrm", r"\mathcal", r"\mathbb", r"\sqrt"], 1)
ARGUMENTS |= {r"\frac": 2, r"\binom": 2}
# These macros are common enough to need no definition.
BRACKETS = {r"\norm": (r"\lVert", r"\rVert"), r"\Norm": (r"\lVert", r"\rVert"), r"\abs": (r"\lvert", r"\rvert")}
BRACKETS |= dict.fromkeys((r"\inner", r"\scal"), (r"\langle", r"\rangle"))
# Each of these commands is dropped with this many arguments. What follows stays.
DROPPED = dict.fromkeys(r"\label \color \textcolor \hspace \vspace \phantom \hphantom \vphantom \mspace".split(), 1)
DROPPED |= dict.fromkeys(r"\tag \intertext \shortintertext \footnote \eqref \ref \cref \cite".split(), 1)
DROPPED |= dict.fromkeys(
    [*r"\, \; \: \! ~ $ \> \nonumber \notag \qedhere \qed \limits \nolimits".split(), " ", "\\ ", "\\\n"], 0
)
DROPPED |= dict.fromkeys(
    r"\displaystyle \textstyle \scriptstyle \boxed \ensuremath \mathop \mathrel \mathbin".split(), 0
)
DROPPED |= dict.fromkeys(
    r"\bf \rm \sf \it \small \allowbreak \displaybreak \xspace \smash \mathclap \enspace".split(), 0
)
DROPPED |= dict.fromkeys(
    r"\thinspace \relax \lefteqn \MoveEqLeft \square \blacksquare \Box \mathstrut \cancel".split(), 0
)
_SIZE = re.compile(r"\\(?:(l)eft|(r)ight|middle|[bB]igg?([lrm]?))")
_SIDED = {"|": r"\{}vert", r"\|": r"\{}Vert"}
_LAYOUT = re.compile(r"\\(begin|end)\{(?:align|equation|eqnarray|gather|split|multline|flalign|d\w*math|array).*")


@dataclass(frozen=True, eq=False)
class Item:
    """An item is a sign or a command. `words` is what a text says, or why the item cannot be read."""

    text: str
    token: Token
    arguments: Sequence[Items] = ()
    words: str = ""

    def __str__(self) -> str:
        if self.text in (WORDS, UNREAD):
            return rf"\text{{{self.words}}}" if self.text == WORDS else self.token.text
        if self.text in "_^" and len(self.arguments[0]) == 1 and not self.arguments[0][0].arguments:
            return self.text + str(self.arguments[0][0])
        return self.text + "".join(f"{{{written(argument)}}}" for argument in self.arguments)


Items: TypeAlias = Sequence[Item]


def written(items: Items) -> str:
    spaced = {*RELATIONS, *OTHER_RELATIONS, *ARROWS}
    return joined(f" {item} " if item.text in spaced else str(item) for item in items).strip()


def _from_unicode(token: Token) -> list[Token]:
    from pylatexenc.latexencode import unicode_to_latex

    if (kind := unicodedata.decomposition(token.text).split()[:1]) in (["<super>"], ["<sub>"]):
        spelling = ("_" if kind == ["<sub>"] else "^") + unicodedata.normalize("NFKC", token.text)
    else:
        spelling = unicode_to_latex(unicodedata.normalize("NFKC", token.text), unknown_char_warning=False)
    return [] if spelling == token.text else [token.spelt(part.text) for part in Text("", spelling).tokens()]


def _text(token: Token, inside: Sequence[Token], depth: int) -> list[Item]:
    """Split a text into its words and the mathematics that stands in dollar signs."""
    parts: list[list[Token]] = [[]]
    for inner in inside:
        parts.append([]) if inner.text in ("$", r"\(", r"\)") else parts[-1].append(inner)
    found = []
    for index, part in enumerate(parts):
        words = " ".join("".join(inner.text for inner in part if inner.text not in "{}").split())
        found += cleaned(part, depth) if index % 2 else [Item(WORDS, token, words=words)] if words else []
    return found


class _Cleaner:
    def __init__(self, tokens: Sequence[Token], depth: int) -> None:
        self._stream, self._depth = Stream(tokens), depth + 1

    def _argument(self) -> list[Item]:
        if self._stream.takes("{"):
            return cleaned(self._stream.up_to("}"), self._depth)
        self._depth += 1
        found = self.next() if self._stream.peek() else []
        self._depth -= 1
        return found

    def _sized(self, token: Token, side: str) -> list[Item]:
        sign = SAME.get(text := self._stream.word(), text)
        sign = {"<": r"\langle", ">": r"\rangle"}.get(sign, sign)
        if side in ("l", "r") and sign in _SIDED:
            return [Item(_SIDED[sign].format(side), token)]
        return [] if sign in (".", "") else [Item(r"\mid" if token.text == r"\middle" else sign, token)]

    def _stacked(self, token: Token) -> list[Item]:
        note, main = self._argument(), self._argument()
        if [item.text for item in main] == ["="] and re.search("def|triangle|Delta", written(note)):
            return [Item(":=", token)]
        is_limit = token.text == r"\underset" and main and main[0].text not in {*RELATIONS, *OTHER_RELATIONS}
        return [*main, Item("_", token, [note])] if is_limit else main

    def next(self) -> list[Item]:
        stream = self._stream
        token = stream.waiting.pop()
        text = SAME.get(token.text, token.text)
        if self._depth > MAX_NESTING:
            return [Item(UNREAD, token, words=f"braces are nested past the limit of {MAX_NESTING}")]
        if text == "{":
            return cleaned(stream.up_to("}"), self._depth)
        if text in DROPPED or text[0] == "%":
            for _ in range(DROPPED.get(text, 0)):
                _ = stream.takes("*"), stream.option(), stream.argument()
            return []
        if text == ROW or _LAYOUT.fullmatch(text):
            if stream.waiting and stream.waiting[-1].text == "*":
                stream.waiting.pop()
            if stream.waiting and stream.waiting[-1].text == "[" and not text.startswith(r"\end"):
                stream.option()
            if re.match(r"\\begin\{(\w+at\*?|array)\}", text):
                stream.argument()
            return [Item(ROW, token)] if text == ROW else []
        if size := _SIZE.fullmatch(text):
            return self._sized(token, size[1] or size[2] or size[3] or "")
        if text in (r"\overset", r"\stackrel", r"\underset"):
            return self._stacked(token)
        if re.fullmatch(r"\\(under|over)brace|\\(under|over)bracket", text):
            _, kept = stream.option(), self._argument()
            _ = (stream.takes("_") or stream.takes("^")) and stream.argument()
            return kept
        if text == WORDS:
            return _text(token, stream.argument(), self._depth)
        if text in BRACKETS:
            inside = self._argument()
            if BRACKETS[text][0] == r"\langle" and stream.peek() == "{":
                inside += [Item(",", token), *self._argument()]
            return [Item(BRACKETS[text][0], token), *inside, Item(BRACKETS[text][1], token)]
        if text in ARGUMENTS or text == r"\cal":
            if text == r"\sqrt" and stream.option():
                return [Item(UNREAD, token, words="only square roots are read")]
            _ = token.text == r"\operatorname" and stream.takes("*")
            arguments = [self._argument() for _ in range(ARGUMENTS.get(text, 1))]
            return [Item(r"\mathcal" if text == r"\cal" else text, token, arguments)]
        if not text.isascii() and (spelt := _from_unicode(token)):
            stream.waiting += reversed(spelt)
            return []
        for pair, sign in {":=": ":=", "=:": "=:", "<=": r"\le", ">=": r"\ge", "!=": r"\ne", "==": "="}.items():
            if text == pair[0] and stream.takes(pair[1]):
                return [Item(sign, token)]
        return [Item(r"\ne" if text == r"\not" and stream.takes("=") else text, token)]

    def all(self) -> list[Item]:
        found = []
        while self._stream.waiting:
            found += self.next()
        for index, item in enumerate(found):
            if item.text == r"\over":
                return [Item(r"\frac", item.token, [found[:index], found[index + 1 :]])]
        return found


def cleaned(tokens: Sequence[Token], depth: int = 0) -> list[Item]:
    return _Cleaner(tokens, depth).all()
