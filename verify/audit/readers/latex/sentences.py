"""Glances at the words around a formula of the text. What they suggest can only withhold a verdict."""

import re
from contextlib import suppress

from ratecert.verify.audit.readers.latex.conditions import Relation, relations_of
from ratecert.verify.audit.readers.latex.counters import COUNTERS
from ratecert.verify.audit.readers.latex.items import Items, written
from ratecert.verify.audit.readers.latex.symbols import is_letter
from ratecert.verify.audit.readers.latex.tokens import Fault, Token

_AFTER_A_DISPLAY = r"(?:\\]|\$\$|\\end\{\w+\*?\})[\s,}]*(?:[a-z(]|Here)"
KEYWORDS = (
    r"for|if|when|whenever|provided|as long as|w?here|with|since|recall|case"
    r"|let|fix|consider|set|setting|take|define|denote|choos\w+|suppos\w+|assum\w+"
)
_SUPPOSING = r"\b(?:Let|Suppose|Assume|Fix|Set|Choose|Consider|For|If|Recall|Define|Denote|[Tt]ake|Case)\b"
_COUNTS = r"(?:integers?|natural numbers?|batch size|number of \w+)"
_HEDGES = r"\b(?:(?:for|if|when|provided)\b.{0,40}(?:sufficiently \w+|enough|suitabl\w+)|there exists?|for some)\b"
_LAYOUT = (
    r"(?<!\\)%.*|<!--.*?-->|\\(?:[vh]space\*?|label)\{[^{}]*\}|\\(?:noindent|(?:small|med|big)skip)\b"
    r"|\\(?:emph|textit|textbf)\{([^{}]*)\}"
)
_DISPLAY_END = r"\\\]|\$\$|\\end\{(?!aligned|gathered|split|array|cases|.?matrix)\w+\*?\}"
_BOUNDING = r"<|>|\\[lg]e(?!ft)|\\in(?:\\\{|[\]\[(])|\\(?:subset\w*|to)[\[(]"
_ABBREVIATIONS = str.split("Prop Thm Sec Eq Lem Cor Def Alg App Ch Assump cf al w.r.t i.e e.g")
_SENTENCE_END = "".join(f"(?<!{re.escape(word)})" for word in _ABBREVIATIONS) + r"\.\s+(?=[A-Z%<\\]|$)"
_LONGEST = 300
ANOTHER = "(display)"


def _sentence_before(token: Token) -> str:
    return re.split(_SENTENCE_END, token.source.content[max(token.offset - _LONGEST, 0) : token.offset])[-1]


def is_close(earlier: Token, later: Token) -> bool:
    return earlier.source is later.source and later.offset - earlier.offset < _LONGEST


def is_said_to_count(token: Token) -> bool:
    """Say whether the words beside a formula call it an integer or a number of things."""
    after = token.source.content[token.offset : token.offset + _LONGEST]
    is_defined = re.match(rf"\$[^$]*\$\s+(?:be|is|are|denotes?)\b[\w\s-]{{0,20}}{_COUNTS}", after)
    return bool(is_defined or re.search(rf"{_COUNTS}[\s~]*$", _sentence_before(token)))


def hedge_of(display: Token) -> str | None:
    """Return why the display may be no claim for all values, if words that lead into it say so."""
    found = re.search(_HEDGES, _sentence_before(display).lower())
    return found and f'its sentence has the words "{found[0]}", which are not read'


def _printed(text: str) -> str:
    """Return the text without its comments and its commands of layout."""
    return re.sub(_LAYOUT, lambda found: found[1] or "", text)


def sentence_around(display: Token) -> str:
    """Return the words of the display's sentence, with a mark in place of each later display in it."""
    text = display.source.content
    end = re.compile(_DISPLAY_END).search(text, display.offset + 2)
    is_closed = not end or text[max(end.start() - _LONGEST, 0) : end.start()].rstrip().endswith(".")
    rest = _printed(re.split(r"ratecert\s*:", text[end.end() :][: 2 * _LONGEST])[0]).lstrip(" ,}\n") if end else ""
    rest = re.sub(rf"(?s)(?:\\\[|\$\$|\\begin\{{(?:eq|al|ga|mu)).*?([.]?)\s*(?:{_DISPLAY_END})", rf"{ANOTHER}\1 ", rest)
    goes_on = rest[:1].islower() or (not is_closed and re.match(r"[$(](?!display\)\s*[A-Z])|\\\(", rest))
    after = re.split(_SENTENCE_END + r"|\n\s*\n(?!\s*[a-z])|\\(?:end|begin)\b", rest)[0] if goes_on else ""
    return " ".join([_printed(re.split(_DISPLAY_END, _sentence_before(display))[-1]), after])


def _is_an_update(relation: Relation) -> bool:
    left = relation.left.symbol
    recurs = any(node.symbol.stem == left.stem for side in relation.sides[1:] for node in side.walk())
    return relation.is_equation and recurs and any(not COUNTERS.isdisjoint(each.letters) for _, each in left.scripts)


class Conditions:
    """These are the conditions that stand in the text before the next display."""

    def __init__(self) -> None:
        self._found, self._unread = list[tuple[Token, Relation]](), list[Items]()

    def note(self, token: Token, items: Items) -> list[Relation]:
        """Note a formula if it is a condition, and return it if it ends the sentence of the display before it."""
        before, relations = _sentence_before(token), list[Relation]()
        if not re.search(rf"(?i)\b(?:{KEYWORDS})\b", before):
            return []
        with suppress(Fault):
            relations = [each for each in relations_of(items, token) if "subset" not in each.sign.text]
        if not relations and re.search(_BOUNDING, written(items).replace(" ", "")):
            self._unread.append(items)
        self._found += ((token, relation) for relation in relations)
        return relations if re.search(_AFTER_A_DISPLAY, _printed(before)) else []

    def doubt_of(self, items: Items) -> str | None:
        """Return a doubt if a condition on a letter of this display was not read."""
        letters, unread, self._unread = {i.text for i in items if is_letter(i.text.lstrip("\\"))}, self._unread, []
        found = next((each for each in unread if any(item.text in letters for item in each)), None)
        return f"the condition {written(found)} in the text is not read: state it in a comment" if found else None

    def leading_to(self, display: Token) -> list[Relation]:
        """Hand over those of the display's own sentence, and what was supposed before it."""
        start, found = display.offset - len(_sentence_before(display)), self._found
        self._found = [pair for pair in found if is_close(pair[0], display)]
        return [
            relation
            for token, relation in found
            if (token.source is display.source and token.offset >= start)
            or (not _is_an_update(relation) and re.search(_SUPPOSING, _sentence_before(token)))
        ]
