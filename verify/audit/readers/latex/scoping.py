"""Reads the quantifiers, conditions and arrows that a relation is stated under."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain

from ratecert.certificates.core.sorts import INDEX
from ratecert.certificates.core.terms import Term
from ratecert.verify.arguments.shapes import is_counting
from ratecert.verify.audit.readers.latex.conditions import (
    quantified,
    relations_of,
)
from ratecert.verify.audit.readers.latex.hypotheses import Scope
from ratecert.verify.audit.readers.latex.ledger import Ledger
from ratecert.verify.audit.readers.latex.rows import (
    ASSUMED,
    EVERY,
    INNER,
    LOCAL,
    UNCLEAR,
    UNLABELLED,
    Remark,
    Run,
)
from ratecert.verify.audit.readers.latex.statements import Statement, sides_of
from ratecert.verify.audit.readers.latex.tokens import Token


def _every(ledger: Ledger, remark: Remark, token: Token, *, is_assumed: bool) -> Scope:
    """Read a quantifier. After a bare "for", only a counter is surely one."""
    subjects, relations = quantified(remark.items, token)
    variables = [ledger.meaning.read(ledger.names.usage.with_calls(subject)) for subject in subjects]
    is_bare, listed = remark.words == "for", {r.left.symbol.name for r in relations if r.is_whole}
    defined = {each.name for each in ledger.meaning.definitions.values()}
    if valued := [each for each in subjects if each.op == "symbol" and each.symbol.name in defined]:
        raise valued[0].token.fault(f"{valued[0].symbol.name} has a value already, so it cannot run over a range")
    if not is_bare and any(each.op != "name" or each.random for each in variables):
        raise remark.items[0].token.fault("a quantifier is read only over plain names that are not random")
    names = [each for each in variables if each.op == "name" and not each.random]
    is_stepping = [
        each.name in listed
        or (each.kind == INDEX and not (is_bare and relations and all(r.is_equation for r in relations)))
        for each in names
    ]
    bound = tuple(each for each, steps in zip(names, is_stepping, strict=True) if steps or not is_bare)
    loose = tuple(
        each for each in names if (each not in bound and not any(r.is_equation for r in relations)) or not is_assumed
    )
    whole = tuple(each for each in bound if each.name in listed and each.kind != INDEX)
    return Scope(bound, ledger.conditions(relations), tuple(k for k in loose if k.name not in listed), whole=whole)


def scope_of(ledger: Ledger, remarks: Sequence[Remark], statement: Statement, *, is_assumed: bool) -> Scope:
    found, before = Scope(), list[Term]()
    for remark in remarks:
        token = remark.items[0].token if remark.items else statement.token
        if remark.kind == UNCLEAR:
            raise token.fault(remark.words)
        if remark.kind == EVERY:
            every = _every(ledger, remark, token, is_assumed=is_assumed)
            letters = {each.name for each in (*every.variables, *every.loose)}
            trailed = tuple(each for each in before if letters & each.symbols and not is_counting(each))
            if trailed and is_assumed:
                raise token.fault("this quantifier may be of the condition alone: put it first if it is of the whole")
            found += every + Scope(trailed=trailed)
        elif remark.kind == LOCAL:
            conditions = ledger.conditions(relations_of(remark.items, token))
            found, before = found + Scope(conditions=conditions), [*before, *conditions]
        elif remark.kind == INNER and is_assumed:
            raise token.fault("this condition may be of the relation or of its reason: put it before the reason")
    return found


def tail_of(ledger: Ledger, run: Run, statement: Statement) -> Iterator[tuple[Token, Term]]:
    """Yield what a run at the tail of an arrow says. Its own conditions would make it say less."""
    if any(remark.kind in (LOCAL, EVERY, UNCLEAR) for remark in run.row_remarks):
        raise run.signs[0].token.fault("a condition on the tail of an arrow is not read")
    more = (relations_of(r.items, statement.token) for r in run.row_remarks if r.kind in (UNLABELLED, ASSUMED))
    for relation in chain(*(sides_of(run, place) for place in range(len(run.signs))), *more):
        yield from ((relation.sign.token, formula) for formula in ledger.conditions([relation]))
