"""Glances at the words around a formula of the text. What they suggest can only withhold a verdict."""

import re
from contextlib import suppress

from ratecert.verify.audit.readers.latex.conditions import Relation, relations_of
from ratecert.verify.audit.readers.latex.counters import COUNTERS
from ratecert.verify.audit.readers.latex.items import Items, written
from ratecert.verify.audit.readers.latex.marks import walk
from ratecert.verify.audit.readers.latex.symbols import is_letter
from ratecert.verify.audit.readers.latex.tokens import Fault, Token

_AFTER_A_DISPLAY = r"(?:\\]|\$\$|\\end\{\w+\*?\})[\s,]*(?:[a-z]|Here)"
_KEYWORDS = (
    r"for|if|when|whenever|provided|as long as|w?here|with|since|recall|case"
    r"|let|fix|consider|set|setting|take|define|denote|choos\w+|suppos\w+|assum\w+"
)
_SUPPOSING = r"\b(?:Let|Suppose|Assume|Fix|Set|Choose|Consider|For|If|Recall|Define|Denote|[Tt]ake|Case)\b"
_COUNTS = r"(?:integers?|natural numbers?|batch size|number of \w+)"
_HEDGES = r"\b(?:(?:for|if|when|provided)\b.{0,40}(?:sufficiently \w+|enough|suitabl\w+)|there exists?|for some)\b"
_NOT_SURELY = (
    r"(?i)\b(?:either|one of the following|with (?:high )?probability(?! (?:one|\$?1\b(?! ?-)))|on the event)\b"
)
_SOME_STEPS = (
    r"(?i)\b(?:eventually|(?:in)?finitely|successful|(?:first|last|best) (?:index|iterat\w+|step|time)"
    r"|after(?! \w+ing\b| some)|until|unless|except|during|subsequence|terminat\w+"
    r"|(?:(?:every|each|all|any|from the) [\w-]+|(?:if|when|whenever|once) \w+(?: \w+)?)"
    r" (?:step|iteration|round)s?(?![ -]?(?:size|length)))\b"
    r"|\$[^$]*\\(?:mid|[bp]?mod|equiv)\b[^$]*\$"
    r"|\b(?:for|all|every|each|any) [*`]?[ijknt]\*? ?(?:[<>\u2264\u2265]|\$)"
)
_STEP = r"(?:\$|\\\()\s*(?:\d\s*(?:<|\\leq?)\s*)?([ijknt])(?![A-Za-z_])([^$]*?)(?:\$|\\\))"
_EVERY = (
    r"(?i)(?:\b(?:for|all|any|each|every|at|in|of|the|let|fix|if|when|with|where|and)|,)"
    r"(?:\s+(?:non-?negative )?(?:integers?|iterations?|steps?|times?|rounds?|ind(?:ex|ices)))?[\s~]*$"
)
_FURTHER = r"\s*(?:is|be|are|big|large|suffic\w+|even|odd|such|that|with|satisfying)\b"
_SET = r"\\(?:notin|equiv|[bp]?mod|setminus|mid|gg)"
_SET += r"|\\in(?![a-z])(?!\s*(?:\[|\\\{|(?:\\mathbb\s*\{?N\}?|\\b*N+)(?:_\{?0\}?)?\s*$))"
_DISPLAY_END = r"\\\]|\$\$|\\end\{(?!aligned|gathered|split|array|cases|.?matrix)\w+\*?\}"
_BOUNDING = r"<|>|\\[lg]e(?!ft)|\\in(?:\\\{|[\]\[(])|\\(?:subset\w*|to)[\[(]"
_ABBREVIATIONS = str.split("Prop Thm Sec Eq Lem Cor Def Alg App Ch Assump cf al")
_SENTENCE_END = "".join(f"(?<!{word})" for word in _ABBREVIATIONS) + r"\.\s+(?=[A-Z%<\\]|$)"
_LONGEST = 300
_ANOTHER = "(display)"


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


def _sentence_around(display: Token) -> str:
    """Return the words of the display's sentence, with a mark in place of each later display in it."""
    text = display.source.content
    end = re.compile(_DISPLAY_END).search(text, display.offset + 2)
    rest = re.sub(r"(?:%|<!--)\s*ratecert.*", "", text[end.end() :][: 2 * _LONGEST] if end else "").lstrip(" ,\n")
    rest = re.sub(rf"(?s)(?:\\\[|\$\$|\\begin).*?([.]?)\s*(?:{_DISPLAY_END})", rf"{_ANOTHER}\1 ", rest)
    after = re.split(_SENTENCE_END + r"|\n\s*\n(?!\s*[a-z])", rest)[0] if rest[:1].islower() else ""
    before = re.split(_DISPLAY_END, _sentence_before(display))[-1]
    return " ".join([re.sub("ratecert.*", "", before), after])


def _narrows(mention: re.Match[str]) -> bool:
    """Say whether a formula on a counter is more than a plain "for all", and no range that `Conditions` reads."""
    before, after, bound = mention.string[: mention.start()], mention.string[mention.end() :], mention[2]
    is_unread = re.search(_SET, bound) or (bound.strip() and not re.search(rf"(?i)\b(?:{_KEYWORDS})\b", before))
    is_unread = is_unread or (bound.strip() and _ANOTHER in before)
    return bool(is_unread or re.match(_FURTHER, after) or not re.search(_EVERY, before))


def restriction_of(display: Token, items: Items) -> str | None:
    """Return why a display may hold at some steps or in some cases only, if the words of its sentence say so."""
    scripts = (item.arguments[0] for item in walk(items) if item.text in ("_", "^") and item.arguments)
    letters, sentence = {item.text for script in scripts for item in script} & COUNTERS, _sentence_around(display)
    mentions = (mention for mention in re.finditer(_STEP, sentence) if mention[1] in letters)
    if said := re.search(_NOT_SURELY, sentence):
        return f'its sentence has the words "{said[0]}", so it may not hold surely: state it in a comment if it does'
    if letters and (re.search(_SOME_STEPS, sentence) or any(map(_narrows, mentions))):
        return "its sentence may say that it holds at some steps only: state it in a comment, with its range"
    return None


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
        if not re.search(rf"(?i)\b(?:{_KEYWORDS})\b", before):
            return []
        with suppress(Fault):
            relations = [each for each in relations_of(items, token) if "subset" not in each.sign.text]
        if not relations and re.search(_BOUNDING, written(items).replace(" ", "")):
            self._unread.append(items)
        self._found += ((token, relation) for relation in relations)
        return relations if re.search(_AFTER_A_DISPLAY, before) else []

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
