"""Reads a document as the statements that its comments make, and the displays that they apply to."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ratecert.certificates.core.errors import InputError, quoted, suggestion
from ratecert.certificates.core.terms import RANDOM, VECTOR
from ratecert.verify.audit.readers.latex.conditions import Relation, relations_of, settled
from ratecert.verify.audit.readers.latex.documents import Comment, Document, Math
from ratecert.verify.audit.readers.latex.facts import ALIASES
from ratecert.verify.audit.readers.latex.items import ARROWS, WORDS, Item, Items, cleaned, written
from ratecert.verify.audit.readers.latex.rows import SIGNS, Run, runs_of, stripped
from ratecert.verify.audit.readers.latex.standard import signatures
from ratecert.verify.audit.readers.latex.syntax import Syntax, parse
from ratecert.verify.audit.readers.latex.tokens import Fault, Token, joined
from ratecert.verify.audit.readers.latex.usage import FUNCTION, Usage
from ratecert.verify.audit.readers.proof_file.script import KINDS, MAX_LINKS

DECLARED = KINDS | {"functions": FUNCTION}
KEYWORDS = (*DECLARED, "assume", "let", "given", "cite", "show", "forget")
BLANKS = ("...", r"\dots", r"\ldots", r"\cdots")


@dataclass
class Statement:
    """A statement has `relations`, or `names`, or the `runs` of a display. A `general` one says "for all".

    `givens` belong to a show or a cite. They are `unfinished` while one is still a blank to be filled in.
    """

    keyword: str
    name: str
    token: Token
    relations: Sequence[Relation] = ()
    names: Sequence[Syntax] = ()
    runs: list[Run] = field(default_factory=list)
    givens: list[Statement] = field(default_factory=list)
    general: bool = False
    unfinished: bool = False


def sides_of(run: Run, number: int) -> Relation:
    sign = run.signs[number]
    if not (run.sides[number] and run.sides[number + 1]):
        raise sign.token.fault("a relation needs a quantity on each side")
    return Relation(sign, *(parse(side, sign.token)[0] for side in run.sides[number : number + 2]))


def _quantifier(items: Items) -> int:
    for index, item in enumerate(items):
        if item.text == r"\forall" or (item.text == WORDS and re.search(r"for (all|every|any|each)", item.words)):
            return index
    return len(items)


def _relations(comment: Comment, items: Items) -> Statement:
    cut = _quantifier(items)
    if any(item.text in SIGNS for item in items[cut:]):
        raise items[cut].token.fault(r"end with \forall k alone, and state the range of k as a hypothesis of its own")
    relations = relations_of(stripped(items[:cut]), comment.token)
    return Statement(comment.keyword, comment.name, comment.token, relations, general=cut < len(items))


def _standard(comment: Comment, usage: Usage) -> Statement:
    """Read the citation of a standard fact, as in `cite smooth(f, L)`."""
    opening = next(index for index, token in enumerate(comment.body) if token.text == "(")
    word = "".join(token.text for token in comment.body[:opening]).strip().lower().replace(" ", "-").replace("_", "-")
    name, known = ALIASES.get(word, word), [*signatures(), "unbiased"]
    if name not in known:
        raise comment.token.fault(f"there is no standard fact named {quoted(word)}{suggestion(word, known)}")
    group = parse(stripped(cleaned(comment.body[opening:])), comment.token)[0]
    counts = (2, 3) if name == "unbiased" else (2,) if signatures()[name] else (1,)
    if group.op != "group" or len(group.parts) not in counts:
        shape = "G, its mean, its variance" if name == "unbiased" else f"f, {signatures()[name]}".strip(", ")
        raise comment.token.fault(f"write {name}({shape.replace('star', 'x^*')})")
    first, *others = group.parts
    usage.declare(first, RANDOM if name == "unbiased" else FUNCTION)
    if name != "unbiased":
        usage.cited.add(first.symbol.family)
        if name == "minimiser" and others[0].op == "symbol":
            usage.declare(others[0], VECTOR)
        return Statement("fact", name, comment.token, names=group.parts)

    def made(op: str, *parts: Syntax) -> Syntax:
        return Syntax(op, comment.token, parts, "2")

    error = made("norm", made("sum", first, made("negative", others[0])))
    means = made("mean", first), made("mean", made("power", error, made("number")))
    signs = (Item(sign, comment.token) for sign in ("=", r"\le"))
    return Statement("cite", name, comment.token, list(map(Relation, signs, means, others)))


def _is_standard(comment: Comment) -> bool:
    text = joined(token.text for token in comment.body)
    return comment.keyword == "cite" and not comment.name and bool(re.match(r"[\w -]+\(", text))


class Statements:
    """A document's statements show every display if no comment shows one. `usage` knows the kinds of the names."""

    def __init__(self, document: Document) -> None:
        self.usage, self.found, self.warnings = Usage(), list[Statement](), list(document.warnings)
        comments = [part for part in document.parts if isinstance(part, Comment)]
        self.has_comments, self.shows = bool(comments), any(comment.keyword == "show" for comment in comments)
        self._open: Statement | None = None
        self._last: Statement | None = None
        self._givens, self._unread = list[Statement](), list[Items]()
        for part in document.parts:
            self._comment(part) if isinstance(part, Comment) else self._math(part)
        if left := self._open or next(iter(self._givens), None):
            raise left.token.fault(f"no display follows this {left.keyword}")
        if sum(len(run.signs) for statement in self.found for run in statement.runs) > MAX_LINKS:
            raise InputError(f"{document.text.name} has more than the limit of {MAX_LINKS:,} links")
        self._settle()

    def _comment(self, comment: Comment) -> None:
        keyword, token, items = comment.keyword, comment.token, cleaned(comment.body)
        statement = Statement(keyword, comment.name, token)
        if keyword not in KEYWORDS:
            raise token.fault(f"there is no statement {quoted(keyword)}{suggestion(keyword, KEYWORDS)}")
        if keyword == "given" and (not items or written(items) in BLANKS):
            self._givens.append(replace(statement, unfinished=True))
        elif keyword in DECLARED or keyword == "forget":
            statement.names = parse(stripped(items), token, single=False) if items or keyword in DECLARED else ()
            for names in statement.names if keyword in DECLARED else ():
                self.usage.declare(names, DECLARED[keyword])
            if keyword == "forget":
                self.found.append(statement)
        elif keyword == "given":
            self._givens.append(_relations(comment, items))
        elif keyword == "show" or not items:
            if self._open:
                raise self._open.token.fault(f"no display follows this {self._open.keyword}")
            self._open = statement
            if items:
                self._math(Math(token, comment.body, is_display=True))
        else:
            self.found.append(_standard(comment, self.usage) if _is_standard(comment) else _relations(comment, items))

    def _math(self, math: Math) -> None:
        items = cleaned(math.body)
        body = stripped(items)
        goes_on = math.is_display and bool(body) and body[0].text in (*SIGNS, *ARROWS, "+")
        if goes_on and self._last and not (self._open or self._givens) and self._last is self.found[-1]:
            self._last.runs = runs_of(items, self._last.runs)
        elif math.is_display and (self._open or self._givens or not self.shows):
            statement = self._last = self._open or Statement("show", "", math.token)
            statement.runs, statement.givens = runs_of(items), self._givens
            statement.general = _quantifier(items) < len(items)
            statement.unfinished = any(given.unfinished for given in self._givens)
            if self._open and not any(run.signs for run in statement.runs):
                raise statement.token.fault(f"the display after this {statement.keyword} holds no relation")
            self.found.append(statement)
            self._open, self._givens = None, []
        else:
            self._last = None if math.is_display else self._last
            self._unread += [side for run in runs_of(items) for side in run.sides if run.signs]

    def _written(self) -> Iterator[Relation]:
        for statement in self.found:
            yield from (relation for each in (statement, *statement.givens) for relation in each.relations)
            for run in statement.runs:
                for number in range(len(run.signs)):
                    with suppress(Fault):
                        yield sides_of(run, number)
                for remark in (remark for remarks in run.remarks.values() for remark in remarks):
                    with suppress(Fault):
                        yield from relations_of(remark.items, statement.token)

    def _settle(self) -> None:
        """Find the names' kinds. A lone name in other mathematics may be a function spoken of, so it shows nothing."""
        others = [part for statement in self.found if statement.keyword == "fact" for part in statement.names[1:]]
        for side in filter(None, self._unread):
            with suppress(Fault):
                others += [syntax for syntax in parse(side, side[0].token) if syntax.op != "symbol"]
        settled(self.usage, list(self._written()), others)
        for statement in (each for found in self.found for each in (found, *found.givens) if each.keyword != "show"):
            for relation in (each.with_calls(self.usage) for each in self._equations(statement)):
                self.usage.follow(*relation.sides)

    @staticmethod
    def _equations(statement: Statement) -> Iterator[Relation]:
        yield from (relation for relation in statement.relations if relation.sign.text in ("=", ":="))
        for run in (run for run in statement.runs if run.signs and run.signs[0].text in ("=", ":=")):
            with suppress(Fault):
                yield sides_of(run, 0)
