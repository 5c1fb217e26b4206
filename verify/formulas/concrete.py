"""Writes a statement out in a given dimension and on finitely many outcomes, so that only scalars are unknown."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from random import Random
from typing import NamedTuple

from ratecert.certificates.core.normalise import Theory
from ratecert.certificates.core.sorts import RELATIONS, SCALAR, declared
from ratecert.certificates.core.statements import Condition
from ratecert.certificates.core.terms import Term, build, joined, named, number
from ratecert.certificates.witnesses.models import Model
from ratecert.certificates.witnesses.points import Evaluation, Point, Value
from ratecert.certificates.witnesses.surds import Real, as_node

SIMPLE = [Fraction(text) for text in str.split("1 0 -1 2 1/2 -2 3 -1/2 1/4 4 3/2 -3 10 1/10 -10 100 1/100")]


class Shape(NamedTuple):
    dimension: int
    probabilities: tuple[Fraction, ...]


def shape(dimension: int, *odds: int) -> Shape:
    return Shape(dimension, tuple(Fraction(part, sum(odds)) for part in odds))


class Expansion:
    """An expansion writes each quantity as its entries at an outcome. `known` may give a value to stand for a part."""

    def __init__(self, shape: Shape, known: Callable[[Term, int], Value | None] = lambda node, outcome: None) -> None:
        self.shape, self._known = shape, known
        self._entries: dict[tuple[Term, int], list[Term]] = {}

    def entries(self, node: Term, outcome: int) -> list[Term]:
        key = node, outcome if node.random else 0
        if key not in self._entries:
            value = None if node.op in RELATIONS else self._known(*key)
            self._entries[key] = self._expand(*key) if value is None else list(map(as_node, value))
        return self._entries[key]

    def _dot(self, left: list[Term], right: list[Term]) -> Term:
        return joined("+", (build("*", a, b) for a, b in zip(left, right, strict=True)))

    def _expand(self, node: Term, outcome: int) -> list[Term]:
        size = self.shape.dimension if node.vector else 1
        if node.op == "number" or (node.op == "name" and node.kind == SCALAR):
            return [node]
        if node.op == "E":
            weights = list(map(number, self.shape.probabilities))
            samples = [self.entries(node.args[0], each) for each in range(len(weights))]
            return [self._dot(weights, list(entries)) for entries in zip(*samples, strict=True)]
        parts = [self.entries(argument, outcome) for argument in node.args]
        if node.name:
            stem = f"{node.name}@{outcome if declared(node.kind)[0].random else ''}"
            flat = [entry for part in parts for entry in part]
            return [named(f"{stem}@{index}", SCALAR, *flat) for index in range(size)]
        if node.op == "dot":
            return [self._dot(*parts)]
        if node.op == "norm":
            return [build("sqrt", self._dot(parts[0], parts[0]))]
        return [build(node.op, *(part[index % len(part)] for part in parts)) for index in range(size)]

    def relations(self, relations: Iterable[Term]) -> list[Term]:
        """Return scalar relations that together say the same as the given ones."""
        outcomes = range(len(self.shape.probabilities))
        return list(dict.fromkeys(part for r in relations for each in outcomes for part in self.entries(r, each)))


# The links of one proof have most of their hypotheses in common.
_shared_expansion = lru_cache(maxsize=16)(Expansion)


class Completed(Model):
    """A completed point asks for each value when it is first needed, and keeps it.

    The `settled` calls go before any other, which might have the same arguments and would then fix their value.
    """

    def __init__(self, shape: Shape, supply: Callable[[Term, int], Value], settled: Collection[Term] = ()) -> None:
        super().__init__(Point(*shape))
        self._supply, self._settled, self._tabulated = supply, settled, set[str]()

    def _look_up(self, node: Term, outcome: int, arguments: tuple[Value, ...]) -> Value:
        if arguments and node not in self._settled and node.name not in self._tabulated:
            self._tabulated.add(node.name)
            for call in (call for call in self._settled if call.name == node.name):
                for each in self.outcomes(call):
                    self.value(call, each)
        return super()._look_up(node, outcome, arguments)

    def missing(self, node: Term, outcome: int) -> Value:
        return self._supply(node, outcome)


class System:
    """A system holds the hypotheses and the claims as conditions on polynomials in scalars."""

    def __init__(self, hypotheses: Sequence[Term], claims: Sequence[Term], shape: Shape) -> None:
        self._expansion, self.theory = _shared_expansion(shape), Theory()
        self.hypotheses: list[Condition] = list(map(self.theory.condition, self._expansion.relations(hypotheses)))
        self.claims: list[Condition] = list(map(self.theory.condition, self._expansion.relations(claims)))
        self._labels = {atom.node: label for label, atom in self.theory.atoms.items()}
        self._calls = {node: None for r in (*hypotheses, *claims) for node in r.walk() if node.op == "call"}

    def values_at(self, at: Evaluation, relations: Iterable[Term]) -> dict[str, Real]:
        """Return what the point gives to the system's variables."""
        nodes = dict.fromkeys(node for relation in relations for node in relation.walk() if node.name)
        return {
            self._labels[entry]: value
            for node in nodes
            for outcome in at.outcomes(node)
            for entry, value in zip(self._expansion.entries(node, outcome), at.value(node, outcome), strict=True)
            if entry in self._labels
        }

    def point(self, values: Mapping[str, Real], seed: int) -> Completed:
        """Return the point with these values. Open names get simple values, from a wider choice as the seed grows."""

        def entry(node: Term) -> Real:
            label = self._labels.get(node, "")
            return (
                values[label] if label in values else Random(f"{seed}{node.spelling}").choice(SIMPLE[: 3 + seed // 2])
            )

        expansion = self._expansion
        return Completed(
            expansion.shape, lambda node, each: tuple(map(entry, expansion.entries(node, each))), self._calls
        )
