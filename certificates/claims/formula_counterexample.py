"""A refutation gives a point at which a formula's hypotheses hold and its claim fails."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Self

from ratecert.certificates.claims.base import Claim, Json, Obligation, Replay
from ratecert.certificates.claims.formula import read_written, statement_document
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.terms import WrittenStatement
from ratecert.certificates.format.fields import Field
from ratecert.certificates.format.prefix import read_term
from ratecert.certificates.witnesses.models import failures_at
from ratecert.certificates.witnesses.points import Entry, Evaluation, Point, Value
from ratecert.certificates.witnesses.surds import Real, Undefined, as_node

MAX_OUTCOMES = 64
# A point may leave out these fields, which are then 0.
STEPS = ("horizon", "time")


def _value_document(value: Value) -> list[str]:
    return [as_node(entry).spelling for entry in value]


def _real(field: Field) -> Real:
    tree = read_term(field)
    if tree.symbols or tree.is_formula or not tree.basic:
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


def read_point(evidence: Field) -> Point:
    probabilities = tuple(entry.number() for entry in evidence["probabilities"].elements())
    if not 1 <= len(probabilities) <= MAX_OUTCOMES:
        raise InputError(f"a point has from 1 to {MAX_OUTCOMES} outcomes")
    evidence.only("dimension", "probabilities", "values", *STEPS)
    steps = (_count(evidence[name]) if name in evidence else 0 for name in STEPS)
    point = Point(_count(evidence["dimension"]), probabilities, {}, *steps)
    for row in evidence["values"].elements():
        outcome = _count(row["outcome"]) if "outcome" in row.only("name", "at", "value", "outcome").members() else None
        entry = Entry(outcome, tuple(map(_value, row["at"].elements())), _value(row["value"]))
        point.entries.setdefault(row["name"].text(), []).append(entry)
    return point


def point_document(point: Point) -> Json:
    values = [
        {"name": name, "at": list(map(_value_document, entry.arguments)), "value": _value_document(entry.value)}
        | ({} if entry.outcome is None else {"outcome": str(entry.outcome)})
        for name, entries in point.entries.items()
        for entry in entries
    ]
    shape = {"dimension": str(point.dimension), "probabilities": list(map(str, point.probabilities))}
    return shape | {name: str(count) for name in STEPS if (count := getattr(point, name))} | {"values": values}


@dataclass(frozen=True)
class Refutation(Claim):
    kind, verdict, about_method, vouched = "formula-counterexample", "refuted", False, 0
    statement: WrittenStatement
    point: Point

    @classmethod
    def read(cls, stated: Field, evidence: Field) -> Self:
        return cls(read_written(stated), read_point(evidence))

    def write(self) -> tuple[Json, Json]:
        return statement_document(self.statement), point_document(self.point)

    def obligations(self) -> Iterator[Obligation]:
        yield Replay(partial(failures_at, self.statement, self.point), "the claim holds at the point")

    @property
    def refutation(self) -> Self:
        return self
