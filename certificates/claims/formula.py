"""Formula certificates and counterexamples as JSON."""

from fractions import Fraction
from typing import Any

from ratecert.certificates.core.derivations import Derivation
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.terms import RELATIONS, Node, Statement
from ratecert.certificates.format.fields import Field
from ratecert.certificates.text.notation import from_prefix
from ratecert.certificates.witnesses.points import Entry, Evaluation, Point, Refutation, Value
from ratecert.certificates.witnesses.surds import Real, Undefined, as_node

KINDS = ("formula", "formula-counterexample")
MAX_OUTCOMES = 64
Verdict = Derivation | Refutation


def _value_document(value: Value) -> list[str]:
    return [as_node(entry).spelling for entry in value]


def parts(verdict: Verdict) -> tuple[dict[str, Any], dict[str, Any]]:
    """The claim and the evidence."""
    stated = {
        "kind": KINDS[isinstance(verdict, Refutation)],
        "hypotheses": [relation.spelling for relation in verdict.statement.hypotheses],
        "claims": [relation.spelling for relation in verdict.statement.claims],
    }
    if isinstance(verdict, Derivation):
        return stated, {"atoms": list(verdict.atoms), "steps": list(verdict.steps)}
    point = verdict.point
    values = [
        {"name": name, "at": list(map(_value_document, entry.arguments)), "value": _value_document(entry.value)}
        | ({} if entry.outcome is None else {"outcome": str(entry.outcome)})
        for name, entries in point.entries.items()
        for entry in entries
    ]
    shape = {"dimension": str(point.dimension), "probabilities": list(map(str, point.probabilities))}
    return stated, shape | {"values": values}


def _tree(field: Field) -> Node:
    text = field.text()
    try:
        return from_prefix(text)
    except InputError as error:
        raise InputError(f"in {field.where}, {error}") from None


def _real(field: Field) -> Real:
    tree = _tree(field)
    if tree.symbols or tree.op in RELATIONS:
        raise InputError(f"{field.where} must be a number")
    try:
        return Evaluation(Point()).value(tree)[0]
    except (Undefined, Rejected) as fault:
        raise InputError(f"in {field.where}, {fault}") from None


def _value(field: Field) -> Value:
    return tuple(map(_real, field.elements()))


def _count(field: Field) -> int:
    value: Fraction = field.number()
    if value.denominator != 1 or not 0 <= value <= MAX_OUTCOMES:
        raise InputError(f"{field.where} must be a whole number up to {MAX_OUTCOMES}")
    return int(value)


def _point(evidence: Field) -> Point:
    probabilities = tuple(entry.number() for entry in evidence["probabilities"].elements())
    if not 1 <= len(probabilities) <= MAX_OUTCOMES:
        raise InputError(f"a point has from 1 to {MAX_OUTCOMES} outcomes")
    point = Point(_count(evidence.only("dimension", "probabilities", "values")["dimension"]), probabilities)
    for row in evidence["values"].elements():
        outcome = _count(row["outcome"]) if "outcome" in row.only("name", "at", "value", "outcome").members() else None
        entry = Entry(outcome, tuple(map(_value, row["at"].elements())), _value(row["value"]))
        point.entries.setdefault(row["name"].text(), []).append(entry)
    return point


def read(stated: Field, evidence: Field) -> Verdict:
    stated.only("kind", "hypotheses", "claims")
    statement = Statement(*(tuple(map(_tree, stated[part].elements())) for part in ("hypotheses", "claims")))
    if stated["kind"].choice(KINDS) == KINDS[1]:
        return Refutation(statement, _point(evidence))
    evidence.only("atoms", "steps")
    return Derivation(statement, *([line.text() for line in evidence[part].elements()] for part in ("atoms", "steps")))
