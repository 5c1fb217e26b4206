"""An argument is a whole audit: its hypotheses as they were read, its links, and one derivation that reaches them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

from ratecert.certificates.axioms.laws import laws, presupposed
from ratecert.certificates.claims.base import Claim, Json, Obligation, Replay
from ratecert.certificates.claims.formula_counterexample import Refutation, point_document, read_point
from ratecert.certificates.core.derivations import Step
from ratecert.certificates.core.errors import InputError, Rejected, quoted
from ratecert.certificates.core.logic import SIGNATURES, Logic, Sequent
from ratecert.certificates.core.normalise import Theory
from ratecert.certificates.core.terms import Term, WrittenStatement
from ratecert.certificates.format.fields import Field
from ratecert.certificates.format.prefix import read_term
from ratecert.certificates.format.steps import introduce, read_steps
from ratecert.certificates.witnesses.models import failures_at, model_of
from ratecert.certificates.witnesses.points import Point

_SIGILS = {"S": "@", "T": "$", "L": "#"}


class StoredLeaf(NamedTuple):
    """A leaf is the evidence of a formula: the `atoms` that it introduces, and its `steps`."""

    atoms: tuple[str, ...]
    steps: tuple[str, ...]

    def __call__(self, theory: Theory) -> Iterable[Step]:
        for text in self.atoms:
            introduce(theory.atoms, text)
        return read_steps(self.steps)


class Inference(NamedTuple):
    """An inference applies a rule of the core's logic. A whole number among its arguments is an earlier line."""

    rule: str
    arguments: tuple[int | Term | StoredLeaf, ...]


@dataclass(frozen=True)
class Part:
    """A part of a counterexample is a point for some of the hypotheses, which share no name with the others."""

    hypotheses: tuple[Term, ...]
    point: Point

    @cached_property
    def modelled(self) -> set[str]:
        """Return the names of the hypotheses, once the point is seen to meet them. Many links share one part."""
        model_of(self.hypotheses, self.point)
        return set[str]().union(*(hypothesis.symbols for hypothesis in self.hypotheses))


@dataclass(frozen=True)
class Link:
    """A link is proved at a `line` of the derivation, or refuted by `parts` of which the first is about its claim.

    What is `vouched` for by z3 is one more hypothesis to the checker, which cannot test it.
    """

    hypotheses: tuple[Term, ...]
    claim: Term
    vouched: tuple[Term, ...] = ()
    line: int | None = None
    parts: tuple[Part, ...] = ()

    @property
    def statement(self) -> WrittenStatement:
        return WrittenStatement((*self.hypotheses, *self.vouched), (self.claim,))

    @property
    def refutation(self) -> Refutation | None:
        """Return the part of the counterexample that is about the claim."""
        own = next(iter(self.parts), None)
        return Refutation(WrittenStatement(own.hypotheses, (self.claim,)), own.point) if own else None

    def fails(self) -> bool:
        own, *others = self.parts
        if {h for part in self.parts for h in part.hypotheses} != set(self.hypotheses):
            raise Rejected("the counterexample is no model of exactly the hypotheses in force")
        names = set(self.claim.symbols.union(*(h.symbols for h in own.hypotheses)))
        for part in others:
            if not names.isdisjoint(part.modelled):
                raise Rejected("two parts of a counterexample share a name")
            names |= part.modelled
        return bool(failures_at(WrittenStatement(own.hypotheses, (self.claim,)), own.point))


def _picked(field: Field, among: Sequence[Any]) -> tuple[Any, ...]:
    """Read a list of places, such as "0 2 3". As one text it counts as one entry of the file."""
    words = field.text().split()
    if not all(re.fullmatch("[0-9]{1,9}", word) and int(word) < len(among) for word in words):
        raise InputError(f"{field.where} must list places below {len(among)}")
    return tuple(among[int(word)] for word in words)


def _inference(text: str, line: int, terms: Sequence[Term], leaves: Sequence[StoredLeaf]) -> Inference:
    rule, *words = text.split(", ")
    pattern = "".join(re.escape(_SIGILS[kind]) if kind != "*" else kind for kind in SIGNATURES.get(rule, ""))
    if not pattern or not re.fullmatch(pattern, "".join(word[:1] for word in words)):
        raise InputError(f"line {line} applies no rule to arguments that fit it: {quoted(text)}")
    tables: dict[str, Sequence[Any]] = {"@": range(line), "$": terms, "#": leaves}
    chosen = [_picked(Field(word[1:], f"line {line}"), tables[word[0]]) for word in words]
    if any(len(each) != 1 for each in chosen):
        raise InputError(f"line {line} has an argument that is not one place")
    return Inference(rule, tuple(each[0] for each in chosen))


class Derive(NamedTuple):
    """The core's logic must reach each proved link, and that its inverses exist, from its hypotheses and the laws."""

    argument: Argument

    def discharge(self) -> None:
        lines = self.argument.replayed()
        for number, link in enumerate(self.argument.links, 1):
            if link.line is None:
                continue
            allowed = {*link.hypotheses, *link.vouched, *laws()}
            try:
                lines[link.line].require(allowed, link.claim)
            except Rejected as fault:
                raise Rejected(f"in link {number}, {fault}") from None
            for exists in presupposed([link.claim]):
                if not any(line.formula == exists and line.assumptions <= allowed for line in lines):
                    raise Rejected(f"in link {number}, no line shows that an inverse exists")


@dataclass(frozen=True)
class Argument(Claim):
    kind, about_method = "argument", False
    links: Sequence[Link]
    inferences: Sequence[Inference]

    @classmethod
    def read(cls, stated: Field, evidence: Field) -> Self:
        stated.only("kind", "hypotheses", "links")
        evidence.only("terms", "leaves", "lines", "points", "links")
        hypotheses, terms = ([*map(read_term, f.elements())] for f in (stated["hypotheses"], evidence["terms"]))
        texts = (leaf.only("atoms", "steps") for leaf in evidence["leaves"].elements())
        leaves = [StoredLeaf(*(tuple(leaf[part].text().splitlines()) for part in ("atoms", "steps"))) for leaf in texts]
        lines = [_inference(text.text(), n, terms, leaves) for n, text in enumerate(evidence["lines"].elements())]
        points = (each.only("of", "point") for each in evidence["points"].elements())
        parts = [Part(_picked(each["of"], hypotheses), read_point(each["point"])) for each in points]
        claims, proofs = stated["links"].elements(), evidence["links"].elements()
        if not 0 < len(claims) == len(proofs):
            raise InputError("it needs a link or more, and evidence for each")
        links = []
        for claim, proof in zip(claims, proofs, strict=True):
            given, vouched = (_picked(claim[name], hypotheses) for name in ("given", "z3"))
            link = Link(given, read_term(claim.only("verdict", "given", "z3", "claim")["claim"]), vouched)
            is_proved = claim["verdict"].choice(("proved", "refuted")) == "proved"
            found = _picked(proof, range(len(lines)) if is_proved else parts)
            if not found or (len(found) > 1 if is_proved else vouched):
                raise InputError(f"{proof.where} must be one line for a proved link, or points for a refuted one")
            WrittenStatement((*given, *vouched), (link.claim,))
            links.append(replace(link, line=found[0]) if is_proved else replace(link, parts=found))
        return cls(links, lines)

    def write(self) -> tuple[Json, Json]:
        hypotheses, terms, leaves = dict[Any, int](), dict[Any, int](), dict[Any, int]()
        points: dict[int, tuple[int, Part]] = {}

        def places(items: Iterable[Any], table: dict[Any, int]) -> str:
            return " ".join(str(table.setdefault(item, len(table))) for item in items)

        def word(argument: int | Term | StoredLeaf) -> str:
            if isinstance(argument, int):
                return f"@{argument}"
            return f"${places([argument], terms)}" if isinstance(argument, Term) else f"#{places([argument], leaves)}"

        links, proofs = [], []
        for link in self.links:
            verdict = "refuted" if link.line is None else "proved"
            lists = {"given": places(link.hypotheses, hypotheses), "z3": places(link.vouched, hypotheses)}
            links.append({"verdict": verdict, **lists, "claim": link.claim.spelling})
            numbers = (points.setdefault(id(part), (len(points), part))[0] for part in link.parts)
            proofs.append(" ".join(map(str, numbers if link.line is None else [link.line])))
        lines = [", ".join([rule, *map(word, arguments)]) for rule, arguments in self.inferences]
        models = [
            {"of": places(p.hypotheses, hypotheses), "point": point_document(p.point)} for _, p in points.values()
        ]
        return {"hypotheses": [each.spelling for each in hypotheses], "links": links}, {
            "terms": [term.spelling for term in terms],
            "leaves": [{"atoms": "\n".join(leaf.atoms), "steps": "\n".join(leaf.steps)} for leaf in leaves],
            "lines": lines,
            "points": models,
            "links": proofs,
        }

    def replayed(self) -> list[Sequent]:
        logic, lines = Logic(), list[Sequent]()
        for number, (rule, arguments) in enumerate(self.inferences):
            try:
                lines.append(logic.derive(rule, *(lines[a] if isinstance(a, int) else a for a in arguments)))
            except (Rejected, InputError) as fault:
                raise Rejected(f"in line {number}, {fault}") from None
        return lines

    def obligations(self) -> Iterator[Obligation]:
        yield Derive(self)
        for number, link in enumerate(self.links, 1):
            if link.line is None:
                yield Replay(partial(Link.fails, link), f"the claim of link {number} holds at the point")

    def parts(self) -> Sequence[Claim]:
        return [replace(self, links=[link]) for link in self.links]

    @property
    def statement(self) -> WrittenStatement:
        """Return what the links say together, if they have their hypotheses in common."""
        vouched = dict.fromkeys(formula for link in self.links for formula in link.vouched)
        return WrittenStatement((*self.links[0].hypotheses, *vouched), tuple(link.claim for link in self.links))

    @property
    def vouched(self) -> int:
        return len(self.statement.hypotheses) - len(self.links[0].hypotheses)

    @property
    def refutation(self) -> Refutation | None:
        return next(filter(None, (link.refutation for link in self.links)), None)
