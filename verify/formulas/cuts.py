"""Tracks the values of some constants that no counterexample found so far rules out."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from ratecert.certificates.core.normalise import Theory
from ratecert.certificates.core.polynomials import Polynomial
from ratecert.certificates.core.statements import Condition, whole
from ratecert.certificates.core.terms import Term, WrittenStatement
from ratecert.certificates.witnesses.points import Entry, Evaluation, Point, Value
from ratecert.verify.formulas.algebra import simplest
from ratecert.verify.formulas.concrete import Expansion, Shape
from ratecert.verify.formulas.counterexamples import truth
from ratecert.verify.formulas.queries import atom_laws, where_defined
from ratecert.verify.formulas.sampling import definedness
from ratecert.verify.formulas.smt import Formula, Logic

Values = dict[str, Fraction]
SMALLEST, LARGEST = -100, 20


def compared(name: str, direction: int, value: Fraction, sign: str) -> Condition:
    """Return the condition that direction * name - value has the given sign."""
    return Condition(whole(Polynomial.monomial(name) * direction - value), sign)


def inside_a_function(statement: WrittenStatement, names: Sequence[str]) -> bool:
    calls = (node for relation in statement.relations for node in relation.walk() if node.op == "call")
    return any(not call.symbols.isdisjoint(names) for call in calls)


def _without_definitions(statement: WrittenStatement, free: Sequence[str]) -> WrittenStatement:
    """Substitute definitions away. With tau = C/L kept as a hypothesis, a point would refute one value of C only."""
    for hypothesis in (h for h in statement.hypotheses if h.op == "=" and not h.random):
        for name, value in hypothesis.args, hypothesis.args[::-1]:
            if name.op == "name" and name.name not in {*free, *value.symbols} and name.vector == value.vector:
                parts = ([h for h in statement.hypotheses if h != hypothesis], statement.claims)
                shorter = WrittenStatement(*(tuple(r.replaced({name.name: value}) for r in part) for part in parts))
                if not inside_a_function(shorter, free):
                    return _without_definitions(shorter, free)
    return statement


class Cuts:
    """Each cut is the statement at one counterexample, with the constants left free."""

    def __init__(self, statement: WrittenStatement, free: Sequence[str]) -> None:
        self._free, self._general = free, _without_definitions(statement, free)
        self._limits = [h for h in statement.hypotheses if h.symbols and h.symbols <= set(free)]
        self._cuts: list[tuple[list[Term], list[Term]]] = []
        self._theory = Theory()
        self.limits: list[Formula] = [*map(self._theory.condition, self._limits), *definedness(self._theory)]
        self._escapes: list[Formula] = []

    def require_consistency(self) -> None:
        """Rule out the values at which the hypotheses on scalars contradict one another. Doing so slows z3 down."""
        scalar = (h for h in self._general.hypotheses if not any(n.vector or n.op == "call" for n in h.walk()))
        conditions = list(map(self._theory.condition, scalar))
        guards = frozenset[int]().union(*(condition.ratio.guards for condition in conditions))
        self.limits += [*conditions, *(definedness(self._theory)[index] for index in sorted(guards))]

    def add(self, point: Point) -> None:
        at, theory = Evaluation(point), self._theory

        def known(node: Term, outcome: int) -> Value | None:
            return at.value(node, outcome) if node.symbols.isdisjoint(self._free) else None

        expansion = Expansion(Shape(point.dimension, point.probabilities), known)
        moving = [h for h in self._general.hypotheses if not h.symbols.isdisjoint(self._free)]
        self._cuts.append((expansion.relations(moving), expansion.relations(self._general.claims)))
        hypotheses, claims = (list(map(theory.condition, part)) for part in self._cuts[-1])
        guards = frozenset[int]().union(*(condition.ratio.guards for condition in (*hypotheses, *claims)))
        escape = Logic("or", [Logic("not", [Logic("and", hypotheses)]), Logic("and", claims)])
        self._escapes.append(where_defined(theory, guards, escape))

    def formulas(self) -> list[Formula]:
        facts = (where_defined(self._theory, fact.ratio.guards, fact) for fact in self._theory.hypotheses.values())
        return [*self.limits, *self._escapes, *facts, *atom_laws(self._theory, set())]

    def _at(self, values: Mapping[str, Fraction]) -> Evaluation:
        return Evaluation(Point(entries={name: [Entry(None, (), (value,))] for name, value in values.items()}))

    def within_limits(self, values: Mapping[str, Fraction]) -> bool:
        """Return whether the hypotheses on the constants alone hold."""
        return bool(truth(self._at(values), self._limits))

    def allow(self, values: Mapping[str, Fraction]) -> bool:
        at = self._at(values)
        struck = (truth(at, claims) is False and truth(at, hypotheses) for hypotheses, claims in reversed(self._cuts))
        return self.within_limits(values) and not any(struck)

    def _reach(self, values: Values, name: str, direction: int) -> Fraction:
        """Return how far the constant can move in that direction, to within a factor of 2."""
        near, far = SMALLEST, LARGEST
        while far - near > 1:
            middle = (near + far) // 2
            allowed = self.allow(values | {name: values[name] + direction * Fraction(2) ** middle})
            near, far = (middle, far) if allowed else (near, middle)
        return Fraction(2) ** near

    def settled(self, values: Values, name: str, *, central: bool) -> Values:
        """Move the constant to the simplest value in its range or, if `central`, to a simple one near the middle.

        The first finds a range that is a single rational point; the second halves the range with each counterexample.
        """
        below, above = (self._reach(values, name, direction) for direction in (-1, 1))
        low, high = values[name] - below, values[name] + above
        ranges = [(low - below, high + above), (low, high)]
        if central and max(below, above) < 2 ** (LARGEST - 1):
            ranges.insert(0, ((2 * low + high) / 3, (low + 2 * high) / 3))
        return next(filter(self.allow, (values | {name: simplest(*ends)} for ends in ranges)), values)
