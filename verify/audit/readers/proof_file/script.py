"""Reads a proof file as what it assumes and the chains that it shows. A faulty link is kept, with its cause."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import TypeVar

from ratecert.certificates.axioms.laws import presupposed
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.sorts import MATRIX, RANDOM, SCALAR, VECTOR
from ratecert.certificates.core.terms import Term, implication
from ratecert.verify.audit.readers.chains import (
    MAX_LINKS,
    Chain,
    Claim,
    Link,
    Premise,
    overall_sign,
    with_presupposed,
)
from ratecert.verify.audit.readers.proof_file.passages import Block, Passage, Source
from ratecert.verify.formulas.notation import (
    LISTED_NAME,
    RELATION,
    RELATION_SIGNS,
    NotationError,
    Scope,
    read_quantity,
    read_relations,
    related,
)

KINDS = {"scalars": SCALAR, "vectors": VECTOR, "matrices": MATRIX, "random": RANDOM}
Read = TypeVar("Read")


class Reader:
    """A reader lists in `premises` all that its file states, while `_held` are those in force for good."""

    def __init__(self, source: Source) -> None:
        self._source, self._scope, self._links = source, Scope(), 0
        self.premises, self._held = list[Premise](), list[Premise]()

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

    def _let(self, passage: Passage, scope: Scope, kind: str) -> list[Premise]:
        """Define a name, and return what its value presupposes."""
        equals = re.search(":?=", passage.text)
        if equals is None:
            raise self._source.fault(*passage.place(), "a definition is written let NAME = QUANTITY")
        value = self._read(passage, lambda text: read_quantity(text, scope), equals.end())
        self._read(passage, lambda name: scope.define(name, value), 0, equals.start())
        found = [Premise(kind, "", passage.place()[0], formula) for formula in presupposed([value])]
        self.premises += found
        return found

    def _premises(
        self, passage: Passage, scope: Scope, kind: str, name: str = "", conditions: Sequence[Term] = ()
    ) -> list[Premise]:
        relations, line = self._read(passage, lambda text: read_relations(text, scope)), passage.place()[0]
        return [
            Premise(kind, name, line, implication(*conditions, each), dict(scope.definitions)) for each in relations
        ]

    def _stated(self, premises: Sequence[Premise]) -> list[Premise]:
        self.premises += premises
        return [each for premise in premises for each in with_presupposed(premise)]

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

        def relation_of(sign: str, left: Term | str, right: Term | str) -> Term | str:
            try:
                return (
                    left if isinstance(left, str) else right if isinstance(right, str) else related(sign, left, right)
                )
            except InputError as error:
                return str(error)

        links, held = [], (*self._held, *givens)
        for match, sign, pair, (before, after) in zip(matches, signs, pairwise(sides), pairwise(spans), strict=True):
            text, relation = " ".join(passage.text[before[0] : after[1]].split()), fault or relation_of(sign, *pair)
            parts = ((), relation) if isinstance(relation, str) else ((Claim(relation, held),), None)
            links.append(Link(passage.place(match.start())[0], text, *parts))
        overall = overall_sign(signs) if links else None
        conclusion = relation_of(overall, sides[0], sides[-1]) if overall and not fault else None
        lone = Link(passage.place()[0], passage.text.strip(), (), "this line has no relation, and continues none")
        whole = Claim(conclusion, held) if isinstance(conclusion, Term) else None
        return Chain(name, tuple(links or [lone]), whole, dict(scope.definitions))

    def _argument(self, block: Block) -> Iterator[Chain]:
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
                    givens += self._let(passage, scope, "given")
                elif passage.keyword == "given":
                    stated = self._premises(passage, scope, "given", block.name)
                    givens += self._stated(stated) if block.head.keyword == "show" else stated
            except InputError as error:
                if block.head.keyword == "cite":
                    raise
                fault = fault or _first_line(error)
            if not passage.keyword and block.head.keyword == "show":
                yield self._chain(block.name, passage, scope, givens, fault)
            elif not passage.keyword:
                conditions = [given.formula for given in givens]
                self._held += self._stated(self._premises(passage, scope, "cite", block.name, conditions))

    def chains(self) -> list[Chain]:
        found: list[Chain] = []
        for block in self._source.blocks():
            if block.name:
                found += self._argument(block)
            elif block.head.keyword == "assume":
                self._held += self._stated(self._premises(block.head, self._scope, "assume"))
            elif block.head.keyword == "let":
                self._held += self._let(block.head, self._scope, "assume")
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
