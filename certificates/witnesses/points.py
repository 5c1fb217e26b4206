"""Evaluates a formula at a point, and replays a counterexample."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.terms import RANDOM, Term, WrittenStatement
from ratecert.certificates.witnesses.surds import Real, Undefined, reciprocal, sign, square_root

# A scalar has one entry, and a vector as many as the dimension.
Value = tuple[Real, ...]
MAX_BITS = 100_000
_SIGNS = {"<": (-1,), "<=": (-1, 0), "=": (0,), ">=": (0, 1), ">": (1,)}


@dataclass(frozen=True)
class Entry:
    """An entry is a name's or a function's value, which depends on the outcome only if the name is declared random."""

    outcome: int | None
    arguments: tuple[Value, ...]
    value: Value


@dataclass
class Point:
    dimension: int = 1
    probabilities: tuple[Fraction, ...] = (Fraction(1),)
    entries: dict[str, list[Entry]] = field(default_factory=dict)


def _sum(values: Iterator[Real] | Value) -> Real:
    return sum(values, Fraction(0))


def _dot(left: Value, right: Value) -> Real:
    return _sum(a * b for a, b in zip(left, right, strict=True))


class Evaluation:
    def __init__(self, point: Point) -> None:
        self.point = point
        self._values: dict[tuple[Term, int], Value] = {}

    def outcomes(self, node: Term) -> range:
        return range(len(self.point.probabilities) if node.random else 1)

    def missing(self, node: Term, outcome: int) -> Value:
        raise Rejected(f"the point gives no value to {node.name}")

    def _look_up(self, node: Term, outcome: int, arguments: tuple[Value, ...]) -> Value:
        """Equal arguments find the same entry, however they were written."""
        key, entries = outcome if node.kind == RANDOM else None, self.point.entries.setdefault(node.name, [])
        found = [entry.value for entry in entries if entry.outcome == key and entry.arguments == arguments]
        if not found:
            found = [self.missing(node, outcome)]
            entries.append(Entry(key, arguments, found[0]))
        if len(found) > 1 or len(found[0]) != (self.point.dimension if node.vector else 1):
            raise Rejected(f"the point gives {node.name} two values, or one of the wrong size")
        return found[0]

    def value(self, node: Term, outcome: int = 0) -> Value:
        key = node, outcome if node.random else 0
        if key not in self._values:
            self._values[key] = self._compute(*key)
        return self._values[key]

    def _compute(self, node: Term, outcome: int) -> Value:
        if node.op == "number":
            return (node.value,)
        if node.op == "E":
            samples = [self.value(node.args[0], other) for other in range(len(self.point.probabilities))]
            return tuple(_dot(self.point.probabilities, entries) for entries in zip(*samples, strict=True))
        parts = tuple(self.value(argument, outcome) for argument in node.args)
        if node.name:
            return self._look_up(node, outcome, parts)
        if node.op == "+":
            return tuple(map(_sum, zip(*parts, strict=True)))
        if node.op == "-":
            return tuple(-entry for entry in parts[0])
        if node.op == "*":
            size = max(map(len, parts))
            return tuple(math.prod((part[i % len(part)] for part in parts), start=Fraction(1)) for i in range(size))
        return (_scalar(node, parts),)

    def holds_at(self, relation: Term, outcome: int) -> bool:
        left, right = (self.value(side, outcome) for side in relation.args)
        # A vector may be compared with the number 0.
        differences = (left[i % len(left)] - right[i % len(right)] for i in range(max(len(left), len(right))))
        return all(sign(difference) in _SIGNS[relation.op] for difference in differences)

    def failing_outcomes(self, relation: Term) -> list[int]:
        return [outcome for outcome in self.outcomes(relation) if not self.holds_at(relation, outcome)]


def _scalar(node: Term, parts: tuple[Value, ...]) -> Real:
    first = parts[0][0]
    match node.op:
        case "/":
            return reciprocal(first)
        case "^":
            exponent = int(node.args[1].value)
            base = reciprocal(first) if exponent < 0 else first
            if (
                isinstance(base, Fraction)
                and (base.numerator * base.denominator).bit_length() * abs(exponent) > MAX_BITS
            ):
                raise Undefined("a power is too long")
            return math.prod([base] * abs(exponent), start=Fraction(1))
        case "sqrt":
            return square_root(first)
        case "abs":
            return first * sign(first)
        case "dot":
            return _dot(*parts)
        case "norm":
            return square_root(_dot(parts[0], parts[0]))
        case "min" | "max":
            return (min if node.op == "min" else max)(part[0] for part in parts)
    raise Rejected(f"{node.op} has no value at a point")


def failures_at(statement: WrittenStatement, point: Point) -> list[tuple[Term, int]]:
    """List each claim and outcome that fails. Reject a point at which a term is undefined or a hypothesis fails."""
    probabilities = point.probabilities
    if sum(probabilities) != 1 or min(probabilities) <= 0 or point.dimension < 1:
        raise Rejected("the probabilities must be positive with sum 1, and the dimension at least 1")
    at = Evaluation(point)
    try:
        for index, hypothesis in enumerate(statement.hypotheses, 1):
            if at.failing_outcomes(hypothesis):
                raise Rejected(f"hypothesis {index} fails at the point")
        return [(claim, outcome) for claim in statement.claims for outcome in at.failing_outcomes(claim)]
    except Undefined as fault:
        raise Rejected(f"at the point, {fault}") from None
