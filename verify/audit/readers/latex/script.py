"""Turns the statements of a document into chains, each link with the hypotheses that are in force at it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.terms import Term, build
from ratecert.verify.audit.readers.latex.conditions import DEFINES, Relation, relations_of
from ratecert.verify.audit.readers.latex.expectations import labels, unsafe
from ratecert.verify.audit.readers.latex.facts import Fact, summary
from ratecert.verify.audit.readers.latex.indices import Indices
from ratecert.verify.audit.readers.latex.items import Items, written
from ratecert.verify.audit.readers.latex.meaning import Meaning, Names
from ratecert.verify.audit.readers.latex.rows import ASSUMED, CHECKED, LOCAL, UNLABELLED, Remark, Run, link_text
from ratecert.verify.audit.readers.latex.statements import Statement, Statements, sides_of
from ratecert.verify.audit.readers.latex.tokens import Fault, Token
from ratecert.verify.audit.readers.latex.usage import with_upper
from ratecert.verify.audit.readers.proof_file.script import Chain, Link, Premise, overall_sign

NEEDS_HYPOTHESES = "needs hypotheses"


@dataclass(frozen=True)
class Held:
    """A held premise is in force, at every index if `general`. `conditionals` are those of its expectations."""

    premise: Premise
    general: bool
    conditionals: frozenset[str]
    in_a_row: bool = False


@dataclass(frozen=True)
class Claim:
    """A claim is a relation to judge under the `held` premises. `role` says what it is, unless it is the link."""

    relation: Term
    held: tuple[Held, ...]
    conditionals: frozenset[str]
    role: str = ""


@dataclass(frozen=True)
class Row(Link):
    """A row is a link, all of whose `claims` must hold. With a `doubt`, a counterexample is no refutation."""

    claims: tuple[Claim, ...] = ()
    facts: tuple[Fact, ...] = ()
    doubt: str | None = None
    note: str | None = None


@dataclass
class _Force:
    """The `held` hypotheses are in force. `lost` says what was meant to be in force, and could not be read."""

    held: list[Held] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)


def _unjudged(items: Items, cause: str) -> Row:
    return Row(items[0].token.line, written(items), None, cause, items[0].token.source.name)


class Script:
    """A script holds a document's chains. `displays` pairs each statement that shows something with its chains."""

    def __init__(self, statements: Statements) -> None:
        self._statements, self._usage, self.names = statements, statements.usage, Names(statements.usage)
        self._meaning, self._indices, self._facts = Meaning(self.names), Indices(self.names), list[Fact]()
        self._file, self._local = _Force(), _Force()
        self.warnings, self.premises = list(statements.warnings), list[Premise]()
        self.displays: list[tuple[Statement, list[Chain]]] = []
        for statement in statements.found:
            self._statement(statement)
        self.chains = [chain for _, chains in self.displays for chain in chains]

    def _premise(self, kind: str, name: str, token: Token, node: Term, conditions: Sequence[Term] = ()) -> Premise:
        premise = Premise(kind, name, token.line, node, self._meaning.abbreviations, (*conditions,), token.source.name)
        self.premises.append(premise)
        return premise

    def _held(self, relation: Relation, kind: str, statement: Statement, conditions: Sequence[Term] = ()) -> Held:
        node = relation.with_calls(self._usage).node(self._meaning)
        premise = self._premise(kind, statement.name, relation.sign.token, node, conditions)
        standing = (kind == "cite" or statement.keyword == "let") and self._indices.is_of_any_step(node)
        general = (
            statement.general or standing or (self._indices.is_recurrence(node) and self._indices.owns_its_noise(node))
        )
        return Held(premise, general, labels(relation))

    def _let(self, relation: Relation, statement: Statement) -> None:
        """Define a name. One that has been used, or that is updated, is not abbreviated but bound by an equation."""
        sides = relation.with_calls(self._usage).sides
        if relation.sign.text not in ("=", *DEFINES) or len(sides) < 2:
            self._file.held += [self._held(relation, "assume", statement)] if relation.right else []
            return
        head, body = reversed(sides) if relation.sign.text == "=:" else sides
        family, inside = head.symbol.family, [node.symbol for node in body.walk() if node.op == "symbol"]
        used = any(symbol.family == family for symbol in (*inside, *self.names.symbols.values()))
        simple = head.op == "symbol" or (head.op == "call" and all(p.op == "symbol" for p in head.parts))
        if used or not simple or labels(relation):
            self._file.held.append(self._held(relation, "assume", replace(statement, keyword="let")))
        else:
            self._meaning.read(body)
            self._meaning = self._meaning.defining(head, body)

    def _set(self, relation: Relation, statement: Statement) -> None:
        """Assume the relation. A new value for a name takes the place of the last."""
        new = replace(self._held(relation, "assume", replace(statement, general=False)), in_a_row=True)
        name = node.args[0] if (node := new.premise.relation).op == "=" and node.args[0].name else None

        def is_replaced(old: Held) -> bool:
            same = (old.premise.relation.op, old.premise.relation.args[0]) == ("=", name)
            return old.in_a_row and same

        self._file.held = [*(held for held in self._file.held if not is_replaced(held)), new]

    def _lose(self, fault: InputError, force: _Force) -> None:
        force.lost.append(f"a hypothesis could not be read ({fault})")
        self.warnings.append(f"{fault}; this hypothesis is left out")

    def _take(self, relation: Relation, statement: Statement, conditions: Sequence[Term]) -> None:
        if statement.keyword == "let" and not conditions:
            self._let(relation, statement)
        elif relation.right:
            kind = "cite" if statement.keyword == "cite" else "assume"
            self._file.held.append(self._held(relation, kind, statement, conditions))

    def _take_run(self, run: Run, statement: Statement, conditions: Sequence[Term]) -> None:
        """Assume a run and its remarks. A remark that says "if" or "for", or is on a counter alone, is a condition."""
        relations, conditions = [sides_of(run, number) for number in range(len(run.signs))], list(conditions)
        for remark in (remark for remarks in run.remarks.values() for remark in remarks if remark.kind != CHECKED):
            for relation in (each for each in relations_of(remark.items, statement.token) if each.right):
                if remark.kind == LOCAL or (any(side.symbol.name in self._usage.counters for side in relation.sides)):
                    conditions.append(relation.with_calls(self._usage).node(self._meaning))
                else:
                    relations.append(relation)
        for relation in relations:
            self._take(relation, statement, conditions)

    def _fact(self, statement: Statement) -> None:
        function, *others = (self._usage.with_calls(part) for part in statement.names)
        argument = self._meaning.read(others[0]) if others else None
        if argument and argument.vector != (statement.name == "minimiser"):
            raise others[0].token.fault(f"this must be a {'scalar' if argument.vector else 'vector'}")
        symbol = with_upper(function)
        premise = self._premise("cite", statement.name, statement.token, summary(statement.name, symbol, argument))
        self._facts.append(Fact(statement.name, symbol, argument, premise))

    def _forget(self, statement: Statement) -> None:
        names = {self._meaning.read(name).name for name in statement.names}

        def goes(held: Held) -> bool:
            mentioned = not names.isdisjoint(held.premise.relation.symbols)
            return held.premise.kind != "cite" and (mentioned if names else held.in_a_row)

        self._file.held = [held for held in self._file.held if not goes(held)]

    def _statement(self, statement: Statement) -> None:
        givens = [(r, replace(g, name=statement.name)) for g in statement.givens for r in g.relations if r.right]
        if statement.keyword == "fact":
            self._fact(statement)
        elif statement.keyword == "forget":
            self._forget(statement)
        elif statement.keyword == "show":
            self._local = _Force([self._held(relation, "given", given) for relation, given in givens])
            self.displays.append((statement, list(self._chains(statement))))
        else:
            if givens and statement.keyword != "cite":
                raise statement.givens[0].token.fault("given belongs to a show or a cite")
            conditions = [relation.with_calls(self._usage).node(self._meaning) for relation, _ in givens]
            for relation in statement.relations:
                self._take(relation, statement, conditions)
            for run in statement.runs:
                try:
                    self._take_run(run, statement, conditions)
                except Fault as fault:
                    self._lose(fault, self._file)

    def _claim(self, relation: Relation, extra: Sequence[Held], role: str = "") -> Claim:
        if cause := unsafe(relation):
            raise relation.sign.token.fault(cause)
        node = relation.with_calls(self._usage).node(self._meaning)
        return Claim(node, (*self._file.held, *self._local.held, *extra), labels(relation), role)

    def _remark(self, remark: Remark, statement: Statement, extra: list[Held]) -> Row:
        """Return what the remark adds to its row's link. One without a label may be a claim, so it must hold too."""
        row, text = Row(0, "", None, None), written(remark.items)
        try:
            relations = [r for r in relations_of(remark.items, remark.items[0].token) if r.right]
            if remark.kind == LOCAL:
                extra += (replace(self._held(r, "given", statement), general=False) for r in relations)
            elif remark.kind == ASSUMED or all(relation.sign.text in DEFINES for relation in relations):
                for relation in relations:
                    self._let(relation, statement) if relation.sign.text in DEFINES else self._set(relation, statement)
            else:
                doubt = f'the remark {text} has no "since", "set" or "if" before it'
                claims = tuple(self._claim(relation, extra, f"its condition {text}") for relation in relations)
                return replace(row, claims=claims, doubt=doubt if remark.kind == UNLABELLED else None)
        except Fault as fault:
            if remark.kind in (CHECKED, UNLABELLED):
                note = f"its remark was not checked ({fault})"
                return replace(row, note=note, doubt=note if remark.kind == UNLABELLED else None)
            self._lose(fault, self._file if remark.kind == ASSUMED else self._local)
        return row

    def _row(self, statement: Statement, run: Run, number: int, extra: Sequence[Held]) -> Row:
        token, extra = run.signs[number].token, list(extra)
        # A remark stands at the end of its row, and speaks for every link on it.
        end = min((last for last in run.remarks if last >= number), default=number)
        first = max((last + 1 for last in run.remarks if last < number), default=0)
        remarks = [r for r in run.remarks.get(end, ()) if number == {CHECKED: end, ASSUMED: first}.get(r.kind, number)]
        added = [
            self._remark(r, statement, extra) for r in sorted(remarks, key=lambda r: r.kind not in (ASSUMED, LOCAL))
        ]
        row = Row(token.line, link_text(run, number), None, None, token.source.name, facts=(*self._facts,))
        try:
            claim = self._claim(sides_of(run, number), extra)
        except Fault as fault:
            return replace(row, fault=str(fault))
        doubts = [NEEDS_HYPOTHESES] if statement.unfinished or not self._statements.shows else []
        doubts += [*self._local.lost, *self._file.lost, *(each.doubt for each in added if each.doubt)]
        claims = (*(condition for each in added for condition in each.claims), claim)
        note = next((each.note for each in added if each.note), None)
        return replace(row, relation=claim.relation, claims=claims, doubt=next(iter(doubts), None), note=note)

    def _chain(self, statement: Statement, run: Run, extra: Sequence[Held]) -> Chain:
        rows, left = list[Row](), list[Row]()
        for number, sign in enumerate(run.signs):
            if sign.text not in DEFINES and not run.assumed:
                rows.append(self._row(statement, run, number, extra))
                continue
            try:
                relation = sides_of(run, number)
                self._let(relation, statement) if sign.text in DEFINES else self._set(relation, statement)
            except Fault as fault:
                self._lose(fault, self._file)
            for remark in run.remarks.get(number, ()):
                if remark.kind == ASSUMED:
                    self._remark(remark, statement, [])
                else:
                    left.append(
                        _unjudged(remark.items, "this follows a definition or an assumption, and was not judged")
                    )
        relations, conclusion = [row.relation for row in rows if row.relation], None
        steps = [number for number, sign in enumerate(run.signs) if sign.text not in DEFINES]
        unbroken = rows and len(relations) == len(rows) == steps[-1] + 1 - steps[0]
        if unbroken and (overall := overall_sign([relation.op for relation in relations])):
            with suppress(InputError):
                conclusion = build(overall, relations[0].args[0], relations[-1].args[1])
        name = statement.name or f"line {statement.token.line}"
        return Chain(name, (), (*rows, *left), None if left else conclusion, self._meaning.abbreviations)

    def _supposed(self, statement: Statement, run: Run) -> list[Held]:
        found = []
        for number in range(len(run.signs)):
            try:
                found.append(replace(self._held(sides_of(run, number), "given", statement), general=False))
            except Fault as fault:
                self._lose(fault, self._local)
        return found

    def _chains(self, statement: Statement) -> Iterator[Chain]:
        """Yield the statement's chains. What stands at the tail of an arrow is a hypothesis of what it points to."""
        runs = [run for run in statement.runs if run.signs]
        for run in (run for run in statement.runs if runs and not run.signs and run.sides[0]):
            stray = _unjudged(run.sides[0], "this row has no relation, and continues none")
            yield Chain(statement.name or f"line {statement.token.line}", (), (stray,), None, {})
        padded: list[Run | None] = [None, *runs, None]
        for before, run, after in zip(padded, runs, padded[2:], strict=False):
            tails = [before] if run.arrow in (r"\implies", r"\iff") else []
            tails += [after] if after and after.arrow in (r"\impliedby", r"\iff") else []
            is_tail = run.arrow == r"\impliedby" or (after and after.arrow == r"\implies" and len(run.signs) == 1)
            if not any(tails) and is_tail:
                continue
            for tail in list(filter(None, tails)) or [Run()]:
                chain = self._chain(statement, run, self._supposed(statement, tail))
                if chain.links:
                    yield chain
