"""Reads the prose between the rows of a display, for the conditions that it puts on them."""

import re

from ratecert.verify.audit.readers.latex.marks import Items, has_sign, written
from ratecert.verify.audit.readers.latex.remarks import Remark, plain, stripped, unclear
from ratecert.verify.audit.readers.latex.spellings import BETWEEN, UNREAD, WORDS
from ratecert.verify.audit.readers.latex.words import (
    AND,
    ASSUMED,
    EVERY,
    FACT,
    LOCAL,
    LOGICAL,
    SO,
    SUCH,
    THEN,
    UNCLEAR,
    UNLABELLED,
    not_understood,
    phrases,
)

# In ordinary prose these words lead from one step to the next, and restrict neither.
_PROSE = ("implies", "imply", "equivalent", "equivalently", "after", "before", "once", "while")
_REASONS = ("since", "because", "as", "by", "using")
_CITING = (*_REASONS, "with")
_ENDS_A_CASE = ("cases", "in general", "in any case", "always")


def in_prose(items: Items, *, in_a_case: bool) -> tuple[list[Remark], list[Remark]]:
    """Return what a text between rows says of the row before it, and what it says of those after it.

    Such a text is ordinary prose, so only its words of logic count, and the mathematics that follows a keyword.
    Rows that are `in_a_case` may leave it at a mention of the cases.
    """
    found, sentence_end = _remarks(items)
    said = (remark for remark in found if remark.kind == SO and has_sign(remark.items))
    asserted = [Remark(UNLABELLED, remark.items, BETWEEN if remark.words in _CITING else "") for remark in said]
    if not in_a_case or any(remark.kind == LOCAL for remark in found):
        found = [remark for remark in found if remark.words not in map(not_understood, _ENDS_A_CASE)]
    opening = items[0].words if items and items[0].text == WORDS else ""
    first, first_kind = next(phrases(opening), ("", ""))
    doubts = [remark for remark in found if remark.kind == UNCLEAR]
    # A text in lower case goes on with the sentence of the row before it, unless it opens a new clause.
    if not opening[:1].islower() or (first_kind in (AND, THEN, SO) and first != "holds"):
        backward, forward = [remark for remark in doubts if re.search(r"\b(?:or|otherwise)\b", remark.words)], found
    elif sentence_end is not None and not doubts:
        backward, forward = found[:sentence_end], found[sentence_end:]
    elif first_kind in (LOCAL, EVERY) and re.search(r"\b(?:then|we)\b", items[-1].words):
        backward, forward = doubts, found
    else:
        cause = f'it is not plain which rows the words "{opening}" govern'
        conditions = [remark for remark in found if remark.kind in (LOCAL, EVERY) and not remark.words.endswith("ing")]
        backward = [*doubts, *(unclear(remark.items, cause) for remark in conditions)]
        forward = backward or found
    backward, forward = ([r for r in part if r.kind not in (FACT, SO)] for part in (backward, forward))
    return [*asserted, *backward], forward


def _remarks(items: Items) -> tuple[list[Remark], int | None]:
    """Return the remarks of the text, and how many of them its first sentence holds, if that ends."""
    found, kind, keyword, is_open, sentence_end = list[Remark](), "", "", False, None
    is_listed = False
    for index, item in enumerate(items):
        if item.text == UNREAD and (kind or item.token.doubt):
            found.append(Remark(UNCLEAR, [], item.words))
        elif item.text != WORDS and kind:
            found += [] if is_open else [Remark(kind, [], keyword)]
            found[-1].items.append(item)
            is_open = True
        elif item.text in (r"\forall", r"\exists", r"\neg", r"\lor"):
            found.append(Remark(UNCLEAR, [], not_understood(item.text)))
        elif item.text == WORDS:
            if sentence_end is None and re.search(r"\.(?:\s+[A-Z]|$)", item.words):
                sentence_end = len(found)
            if denied := _denied(item.words, kind, is_first=not index, is_last=index == len(items) - 1):
                found.append(Remark(UNCLEAR, [], not_understood(denied)))
            if kind in (LOCAL, EVERY) and is_listed and not _closes_a_list(item.words, is_last=index == len(items) - 1):
                found.append(Remark(UNCLEAR, [], "a claim may follow the condition in the text: give it a row"))
            follows_a_condition = kind in (LOCAL, EVERY) and bool(found) and has_sign(found[-1].items)
            is_listed = follows_a_condition and item.words.strip() == ","
            (kind, keyword), is_open = _keyword(item.words, kind, keyword), False
    return [_prose_remark(remark) for remark in found], sentence_end


def _closes_a_list(words: str, *, is_last: bool) -> bool:
    """Say whether the words after two formulas with a comma between them show that both are conditions."""
    is_plain = re.match(r"[\s,:]*(?:then|we|it|and$|$)", words.rstrip())
    return bool(is_plain) and not (is_last and words.strip() == "and")


def ends_a_case(words: str) -> bool:
    """Say whether the words turn to another case, or from a base case to the step."""
    return bool(re.search(r"(?i)\binducti\w+|other hand|\b(?:both|the two|remaining)\b(?! sides)", words))


def _denied(words: str, kind: str, *, is_first: bool, is_last: bool) -> str | None:
    """Return the words that restrict the rows in a way that is not understood. `kind` is that of the formula before."""
    parts = list(phrases(words))
    if not parts or [part[1] for part in parts] in ([AND], [SUCH]):
        return None
    # The last phrase introduces the formula after it, if there is one.
    unused = parts if is_last else parts[:-1]
    found = [phrase for phrase, each in parts if each == LOGICAL and phrase[0].isalpha() and phrase not in _PROSE]
    found = found[:-1] if parts[-1][0] == "case" and not is_last else found
    found += [phrase for phrase, each in unused if each == LOCAL or re.match(r"assum[ei]|suppos|for ", phrase)]
    found += [words] if not is_last and ("for", EVERY) in parts[-3:-1] else []
    found += [words] if is_first and re.match(r"(?:is )?(?:impl|equivalent)", words) else []
    kinds = {part[1] for part in parts}
    adds_more = parts[0][1] in (AND, SUCH) and parts[-1][1] not in (LOCAL, EVERY) and not kinds <= {AND, SO, THEN}
    found += [words] if kind in (LOCAL, EVERY) and (adds_more or parts[0][0] in ("is", "are")) else []
    return next(iter(found), None)


def _keyword(words: str, kind: str, keyword: str) -> tuple[str, str]:
    """Return the kind and the keyword of the mathematics that follows the words."""
    parts = list(phrases(words))
    if not parts or parts == [("and", AND)]:
        return ("", "") if "." in words else (kind, keyword) if kind or not parts else (SO, "and")
    last, last_kind = parts[-1]
    if last == "case" or last.startswith(("assume", "assuming", "suppos")) or (last_kind == SUCH and kind):
        return LOCAL, last
    if last_kind == SO or last in _REASONS or (last == "with" and re.search(r"(?i)combin|together|along", words)):
        return SO, last
    return (last_kind, last) if last_kind in (LOCAL, EVERY, ASSUMED) else ("", "")


def _prose_remark(remark: Remark) -> Remark:
    items = plain(stripped(remark.items))
    if remark.kind == ASSUMED:
        # A value that prose sets is a condition of the rows after it. A bare name there says nothing.
        return Remark(LOCAL if has_sign(items) else FACT, items, remark.words)
    if remark.kind == LOCAL and not has_sign(items):
        return unclear(items, f'no relation follows the words "{remark.words}"')
    if any(item.text == r"\to" for item in items):
        return unclear(items, f"the remark {written(items)} is not understood")
    return Remark(remark.kind, items, remark.words)
