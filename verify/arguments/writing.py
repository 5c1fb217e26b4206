"""Writes formulas out at given indices, in a given dimension and on two outcomes, so that only scalars are unknown."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations

from ratecert.certificates.core import sorts
from ratecert.certificates.core.canonical import ONE, ZERO, body_at, constant
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.sorts import ALL, IMPLIES, INDEX, SCALAR, SIGNS
from ratecert.certificates.core.terms import Term, build, joined, minus, named, number
from ratecert.certificates.witnesses.models import MARGIN, Model
from ratecert.certificates.witnesses.points import Point
from ratecert.certificates.witnesses.surds import sign
from ratecert.verify.arguments.shapes import gap
from ratecert.verify.formulas.concrete import Expansion, Shape

MAX_TERMS = 20
OPPOSITES = {"<": ">=", "<=": ">", ">=": "<", ">": "<="}
Rows = Sequence[Sequence[Term]]
# A clause holds if all the relations of one of its alternatives do.
Clause = list[list[Term]]


def _determinant(rows: Rows) -> Term:
    return (
        rows[0][0] if len(rows) == 1 else minus(build("*", rows[0][0], rows[1][1]), build("*", rows[0][1], rows[1][0]))
    )


def denial(relation: Term) -> Term:
    if relation.op != "=":
        return build(OPPOSITES[relation.op], *relation.args)
    return build(">", build("norm" if relation.vector else "abs", gap(relation)), ZERO)


class Writing(Expansion):
    """A writing has values for the `integers`. The `stationary` sequences keep their value from the horizon on.

    Chance acts in the step after the `time`. Matrices have at most two rows.
    """

    def __init__(
        self, shape: Shape, integers: Mapping[str, int], horizon: int, time: int, stationary: Collection[str]
    ) -> None:
        super().__init__(shape)
        self.integers, self.horizon, self.time, self._stationary = integers, horizon, time, stationary
        self._stand_ins: dict[str, list[Term]] = {}
        # These are the arguments at which each function is written, and what the model needs besides its formulas.
        self.calls, self.needs = dict[str, dict[tuple[tuple[Term, ...], ...], None]](), list[Term]()
        self._limits = Model(Point(horizon=horizon))

    def _number(self, term: Term, outcome: int = 0) -> Fraction:
        if (value := constant(self.entries(term, outcome)[0])) is None:
            raise InputError("an index or a limit has no known value")
        return value

    def _rows(self, entries: Sequence[Term]) -> Rows:
        order = self.shape.dimension
        return [entries[start : start + order] for start in range(0, len(entries), order)]

    def _times(self, left: list[Term], right: list[Term]) -> list[Term]:
        columns = [right] if len(right) < len(left) else list(zip(*self._rows(right), strict=True))
        return [self._dot(list(row), list(column)) for row in self._rows(left) for column in columns]

    def _identity(self) -> list[Term]:
        return [number(int(i == j)) for i in range(self.shape.dimension) for j in range(self.shape.dimension)]

    def _of_matrices(self, node: Term, parts: list[list[Term]]) -> list[Term]:
        if node.op == "*":
            word = [part for arg, part in zip(node.args, parts, strict=True) if arg.sort.shape != SCALAR]
            scales = [part[0] for arg, part in zip(node.args, parts, strict=True) if arg.sort.shape == SCALAR]
            return [joined("*", [*scales, entry]) for entry in reduce(self._times, word)]
        if node.op == "^":
            return reduce(self._times, [parts[0]] * int(node.args[1].value), self._identity())
        if len(parts[0]) == 1:
            return parts[0] if node.op == sorts.TRANSPOSE else [build("abs" if node.op == "norm" else "/", parts[0][0])]
        a, b, c, d = parts[0]
        if node.op == sorts.TRANSPOSE:
            return [a, c, b, d]
        if node.op == sorts.INVERSE:
            scale = build("/", _determinant(self._rows(parts[0])))
            return [build("*", entry, scale) for entry in (d, build("-", b), build("-", c), a)]
        pairs = [build("+", a, d), minus(b, c)], [minus(a, d), build("+", b, c)]
        return [
            build("*", number(Fraction(1, 2)), build("+", *(build("sqrt", self._dot(pair, pair)) for pair in pairs)))
        ]

    def _named(self, node: Term, outcome: int) -> list[Term]:
        if node.name in self._stand_ins or node.name in self.integers:
            return self._stand_ins.get(node.name) or [number(self.integers[node.name])]
        steps, (sort, timing) = [self._number(step, outcome) for step in node.subscripts], sorts.declared(node.kind)
        if node.sort.whole or any(step < -1 for step in steps):
            raise InputError("no model is sought for a sequence of indices, or far before the start")
        steps = [min(step, Fraction(self.horizon)) if node.name in self._stationary else step for step in steps]
        is_drawn = sort.random and (timing is None or steps[timing.slot] + timing.lag > self.time)
        arguments = [tuple(self.entries(arg, outcome)) for arg in node.args[len(steps) :]]
        self.calls.setdefault(node.name, {})[(*((number(step),) for step in steps), *arguments)] = None
        stem = f"{node.name.replace('#', '')}@{','.join(map(str, steps))}@{outcome if is_drawn else ''}"
        size = self.shape.dimension ** (node.vector + 2 * node.matrix)
        return [named(f"{stem}@{place}", SCALAR, *(e for part in arguments for e in part)) for place in range(size)]

    def _given(self, node: Term, outcome: int) -> list[Term]:
        outcomes = range(len(self.shape.probabilities))
        if any(each.op == sorts.PAST and self._number(each.args[0]) > self.time for each in node.args[1:]):
            return self.entries(node.args[0], outcome)
        if any(
            self.entries(c, 0) != self.entries(c, each)
            for c in node.args[1:]
            if c.op != sorts.PAST
            for each in outcomes
        ):
            raise InputError("no model is sought in which a condition varies")
        return self.entries(build("E", node.args[0]), outcome)

    def _expand(self, node: Term, outcome: int) -> list[Term]:
        if node.name:
            return self._named(node, outcome)
        if node.op in sorts.BINDERS:
            low, high = (int(self._number(limit)) for limit in node.args[1:3])
            terms = [
                self.entries(body_at(node, number(i)), outcome) for i in range(low, min(high, low + MAX_TERMS) + 1)
            ]
            if len(terms) > MAX_TERMS or not (terms or node.op == sorts.SUM):
                raise InputError("a range is too long, or has no term")
            op, size = (
                {sorts.SUM: "+", sorts.LEAST: "min"}.get(node.op, "max"),
                self.shape.dimension ** (node.vector + 2 * node.matrix),
            )
            return [joined(op, [term[place] for term in terms] or [ZERO]) for place in range(size)]
        if node.op in (sorts.GIVEN, sorts.IDENTITY):
            return self._given(node, outcome) if node.args else self._identity()
        if node.op == sorts.POW:
            exponent = self._number(node.args[1], outcome)
            return [build("^", self.entries(node.args[0], outcome)[0], number(exponent)) if exponent else ONE]
        if node.op in (sorts.EXP, sorts.LOG):
            raise InputError("no exact model is sought for exp or log")
        if node.op not in ("+", "-", "E", "=") and any(arg.matrix for arg in node.args):
            parts = [self.entries(arg, outcome) for arg in node.args]
            return self._ordered(node.op, *parts) if node.is_formula else self._of_matrices(node, parts)
        if node.matrix and node.op != "E":
            parts = [self.entries(arg, outcome) for arg in node.args]
            return [
                build(node.op, *(part[place % len(part)] for part in parts)) for place in range(self.shape.dimension**2)
            ]
        return super()._expand(node, outcome)

    def _ordered(self, op: str, left: list[Term], right: list[Term]) -> list[Term]:
        self.needs += [build("=", side[1], side[2]) for side in (left, right) if side[1:] and side[1] != side[2]]
        rows = self._rows([minus(*(pair[::-1] if "<" in op else pair)) for pair in zip(left, right, strict=True)])
        subsets = (subset for size in range(len(rows)) for subset in combinations(range(len(rows)), size + 1))
        return [build(op.replace("<", ">"), _determinant([[rows[i][j] for j in s] for i in s]), ZERO) for s in subsets]

    def _instances(self, formula: Term) -> Iterator[Term]:
        variable, body = formula.args
        if variable.kind == INDEX:
            is_stationary = any(name in self._stationary for name in body.symbols)
            known = {name: number(value) for name, value in self.integers.items()}
            for instance in (body_at(formula, number(i)) for i in range(-MARGIN, self.horizon + MARGIN + 1)):
                if self._limits.is_within_horizon(instance.replaced(known)) or (
                    is_stationary and self._is_stationary(instance)
                ):
                    yield instance
            return
        uses = dict.fromkeys(
            (call.name, place)
            for call in body.walk()
            for place, arg in enumerate(call.args)
            if arg == variable and call.name
        )
        for point in dict.fromkeys(each[place] for name, place in uses for each in list(self.calls.get(name, ()))):
            yield body_at(formula, self.stand_in(variable, point))

    def stand_in(self, variable: Term, entries: Iterable[Term]) -> Term:
        """Return a name of the variable's kind that is written as these entries."""
        entries = list(entries)
        name = next(
            (name for name, known in self._stand_ins.items() if known == entries and name.endswith(variable.kind)),
            f"~~{len(self._stand_ins)}{variable.kind}",
        )
        self._stand_ins[name] = entries
        return named(name, variable.kind)

    def _is_stationary(self, formula: Term) -> bool:
        return all(node.name in self._stationary for node in formula.walk() if node.subscripts)

    def clauses(self, formula: Term, outcome: int) -> Iterator[Clause]:
        if formula.op == ALL:
            yield from (
                clause for instance in list(self._instances(formula)) for clause in self.clauses(instance, outcome)
            )
        elif formula.op != IMPLIES:
            yield [self.entries(formula, outcome)]
        elif formula.args[0].op not in sorts.RELATIONS:
            raise InputError("no model is sought for a condition that is no relation")
        else:
            conditions = self.entries(formula.args[0], outcome)
            gaps = [(each, constant(gap(each))) for each in conditions]
            if all(value is None or sign(value) in SIGNS[each.op] for each, value in gaps):
                denials = [[denial(each)] for each, value in gaps if value is None]
                yield from ([*clause, *denials] for clause in self.clauses(formula.args[1], outcome))
