"""Reads a proof file as what it assumes and the chains that it shows. A faulty link is kept, with its cause."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from typing import TypeVar

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.terms import RANDOM, SCALAR, VECTOR, Term, build
from ratecert.verify.audit.readers.proof_file.passages import Block, Passage, Source
from ratecert.verify.formulas.notation import (
    LISTED_NAME,
    RELATION,
    RELATION_SIGNS,
    NotationError,
    Scope,
    read_quantity,
    read_relations,
)

MAX_LINKS = 5000
KINDS = {"scalars": SCALAR, "vectors": VECTOR, "random": RANDOM}
Read = TypeVar("Read")


@dataclass(frozen=True)
class Premise:
    """A premise is one relation that is assumed, cited or given. A cited one holds only under its `conditions`."""

    kind: str
    name: str
    line: int
    relation: Term
    definitions: Mapping[str, Term]
    conditions: tuple[Term, ...] = ()
    file: str = ""

    def __hash__(self) -> int:
        return hash((self.line, self.relation))


@dataclass(frozen=True)
class Link:
    """A link has a relation, or else a fault. `line` is where its sign stands, in `file` if that is given."""

    line: int
    text: str
    relation: Term | None
    fault: str | None
    file: str = ""


@dataclass(frozen=True)
class Chain:
    """A chain's `conclusion` relates its first quantity to its last, if the signs point one way."""

    name: str
    givens: tuple[Premise, ...]
    links: tuple[Link, ...]
    conclusion: Term | None
    definitions: Mapping[str, Term]


def overall_sign(signs: Sequence[str]) -> str | None:
    ways = {sign[0] for sign in signs} - {"="}
    if len(ways) != 1:
        return None if ways else "="
    (way,) = ways
    return way if way in signs else f"{way}="


class Reader:
    def __init__(self, source: Source) -> None:
        self._source, self._scope, self._links = source, Scope(), 0

    def _read(self, passage: Passage, reading: Callable[[str], Read], start: int = 0, end: int | None = None) -> Read:
        """Read a span of the passage. Any fault that is raised knows its line and column."""
        try:
            return reading(passage.text[start:end])
        except InputError as error:
            text = passage.text[start:end]
            cause, offset = (
                (error.cause, error.offset)
                if isinstance(error, NotationError)
                else (str(error), len(text) - len(text.lstrip()))
            )
            raise self._source.fault(*passage.place(start + offset), cause) from None

    def _declare(self, passage: Passage) -> None:
        for name in LISTED_NAME.finditer(passage.text):
            self._read(passage, lambda text: self._scope.declare(text, KINDS[passage.keyword]), *name.span())

    def _let(self, passage: Passage, scope: Scope) -> None:
        equals = re.search(":?=", passage.text)
        if equals is None:
            raise self._source.fault(*passage.place(), "a definition is written let NAME = QUANTITY")
        value = self._read(passage, lambda text: read_quantity(text, scope), equals.end())
        self._read(passage, lambda name: scope.define(name, value), 0, equals.start())

    def _premises(self, passage: Passage, scope: Scope, kind: str, name: str = "") -> list[Premise]:
        relations = self._read(passage, lambda text: read_relations(text, scope))
        return [Premise(kind, name, passage.place()[0], relation, dict(scope.definitions)) for relation in relations]

    def _chain(self, name: str, passage: Passage, scope: Scope, givens: list[Premise], fault: str | None) -> Chain:
        matches = list(re.finditer(RELATION, passage.text))
        self._links += max(len(matches), 1)
        if self._links > MAX_LINKS:
            raise InputError(f"{self._source.name} has more than the limit of {MAX_LINKS:,} links")
        signs = [RELATION_SIGNS.get(match[0], match[0]) for match in matches]
        edges = [0, *(edge for match in matches for edge in match.span()), len(passage.text)]
        spans, sides = list(zip(edges[::2], edges[1::2], strict=True)), list[Term | str]()
        for span in spans:
            try:
                sides.append(self._read(passage, lambda text: read_quantity(text, scope), *span))
            except InputError as error:
                sides.append(_first_line(error))

        def related(sign: str, left: Term | str, right: Term | str) -> Term | str:
            try:
                return left if isinstance(left, str) else right if isinstance(right, str) else build(sign, left, right)
            except InputError as error:
                return str(error)

        links = []
        for match, sign, pair, (before, after) in zip(matches, signs, pairwise(sides), pairwise(spans), strict=True):
            text, relation = " ".join(passage.text[before[0] : after[1]].split()), fault or related(sign, *pair)
            parts = (None, relation) if isinstance(relation, str) else (relation, None)
            links.append(Link(passage.place(match.start())[0], text, *parts))
        overall = overall_sign(signs) if links else None
        conclusion = related(overall, sides[0], sides[-1]) if overall and not fault else None
        lone = Link(passage.place()[0], passage.text.strip(), None, "this line has no relation, and continues none")
        whole = conclusion if isinstance(conclusion, Term) else None
        return Chain(name, tuple(givens), tuple(links or [lone]), whole, dict(scope.definitions))

    def _argument(self, block: Block) -> Iterator[Premise | Chain]:
        scope = replace(self._scope, definitions=dict(self._scope.definitions))
        givens, fault = list[Premise](), None
        if all(passage.keyword for passage in block.body):
            raise self._source.fault(*block.head.place(), f"{block.head.keyword} {block.name} states no relation")
        for passage in takewhile(lambda passage: passage.keyword, reversed(block.body)):
            if passage.keyword == "given":
                raise self._source.fault(*passage.place(), "given must stand before the relations that depend on it")
        for passage in block.body:
            try:
                if passage.keyword == "let":
                    self._let(passage, scope)
                elif passage.keyword == "given":
                    givens += self._premises(passage, scope, "given", block.name)
            except InputError as error:
                if block.head.keyword == "cite":
                    raise
                fault = fault or _first_line(error)
            if not passage.keyword and block.head.keyword == "show":
                yield self._chain(block.name, passage, scope, givens, fault)
            elif not passage.keyword:
                conditions = tuple(given.relation for given in givens)
                yield from (
                    replace(p, conditions=conditions) for p in self._premises(passage, scope, "cite", block.name)
                )

    def script(self) -> list[Premise | Chain]:
        found: list[Premise | Chain] = []
        for block in self._source.blocks():
            if block.name:
                found += self._argument(block)
            elif block.head.keyword == "assume":
                found += self._premises(block.head, self._scope, "assume")
            elif block.head.keyword == "let":
                self._let(block.head, self._scope)
            else:
                self._declare(block.head)
        if not self._links:
            raise InputError(f"{self._source.name} shows nothing: write show NAME: and a chain of relations below it")
        return found

    def undeclared(self) -> list[str]:
        """List the undeclared names of a file that declares its scalars, since they are likely to be misspellings."""
        kinds, uses = self._scope.kinds, self._scope.uses
        return [name for name, use in uses.items() if not use.args and name not in kinds and SCALAR in kinds.values()]


def _first_line(error: InputError) -> str:
    return str(error).partition("\n")[0]
