"""Evaluates a formula of scalars and vectors at a point."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.sorts import SIGNS, declared
from ratecert.certificates.core.terms import Term
from ratecert.certificates.witnesses.surds import Real, Undefined, reciprocal, sign, square_root

# A scalar has one entry, a vector as many as the dimension, and a matrix those of its rows in turn.
Value = tuple[Real, ...]
MAX_BITS = 100_000


@dataclass(frozen=True)
class Entry:
    """An entry is a name's or a function's value, which depends on the outcome only if the name is declared random."""

    outcome: int | None
    arguments: tuple[Value, ...]
    value: Value


@dataclass
class Point:
    """Sequences are given up to the `horizon`. Chance acts once, in the step after the `time`."""

    dimension: int = 1
    probabilities: tuple[Fraction, ...] = (Fraction(1),)
    entries: dict[str, list[Entry]] = field(default_factory=dict)
    horizon: int = 0
    time: int = 0


def _sum(values: Iterator[Real] | Value) -> Real:
    return sum(values, Fraction(0))


def dot(left: Value, right: Value) -> Real:
    return _sum(a * b for a, b in zip(left, right, strict=True))


class Evaluation:
    def __init__(self, point: Point) -> None:
        self.point = point
        self._values: dict[tuple[Term, int], Value] = {}

    def outcomes(self, node: Term) -> range:
        return range(len(self.point.probabilities) if node.random else 1)

    def missing(self, node: Term, outcome: int) -> Value:
        raise Rejected(f"the point gives no value to {node.name}")

    def is_drawn(self, node: Term, arguments: tuple[Value, ...]) -> bool:
        """Say whether a name or a function has a value of its own for each outcome."""
        sort, timing = declared(node.kind)
        return sort.random and (timing is None or arguments[timing.slot][0] + timing.lag > self.point.time)

    def _look_up(self, node: Term, outcome: int, arguments: tuple[Value, ...]) -> Value:
        """Equal arguments find the same entry, however they were written."""
        key, entries = outcome if self.is_drawn(node, arguments) else None, self.point.entries.setdefault(node.name, [])
        found = [entry.value for entry in entries if entry.outcome == key and entry.arguments == arguments]
        if not found:
            found = [self.missing(node, outcome)]
            entries.append(Entry(key, arguments, found[0]))
        if len(found) > 1 or len(found[0]) != self.point.dimension ** (node.vector + 2 * node.matrix):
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
            return tuple(dot(self.point.probabilities, entries) for entries in zip(*samples, strict=True))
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
        return all(sign(difference) in SIGNS[relation.op] for difference in differences)

    def failing_outcomes(self, relation: Term) -> list[int]:
        return [outcome for outcome in self.outcomes(relation) if not self.holds_at(relation, outcome)]


def power(base: Real, exponent: int) -> Real:
    base = reciprocal(base) if exponent < 0 else base
    size = (base.numerator * base.denominator).bit_length() if isinstance(base, Fraction) else 100
    if max(size, 1) * abs(exponent) > MAX_BITS:
        raise Undefined("a power is too long")
    return math.prod([base] * abs(exponent), start=Fraction(1))


def _scalar(node: Term, parts: tuple[Value, ...]) -> Real:
    first = parts[0][0]
    match node.op:
        case "/":
            return reciprocal(first)
        case "^":
            return power(first, int(node.args[1].value))
        case "sqrt":
            return square_root(first)
        case "abs":
            return first * sign(first)
        case "dot":
            return dot(*parts)
        case "norm":
            return square_root(dot(parts[0], parts[0]))
        case "min" | "max":
            return (min if node.op == "min" else max)(part[0] for part in parts)
    raise Rejected(f"{node.op} has no value at a point")
