"""Evaluates sequences, sums, conditional means, matrices and quantifiers in a model, and replays a counterexample."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations, count

from ratecert.certificates.core import sorts
from ratecert.certificates.core.canonical import body_at, constant
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.sorts import ALL, IMPLIES, INDEX, RELATIONS, SIGNS
from ratecert.certificates.core.terms import Term, WrittenStatement, minus, named, number
from ratecert.certificates.format.rationals import bits
from ratecert.certificates.witnesses.points import MAX_BITS, Evaluation, Point, Value, dot, power
from ratecert.certificates.witnesses.surds import Real, Undefined, reciprocal, sign, square_root

MAX_ORDER, MAX_RANGE, MAX_INSTANCES = 3, 200, 50_000
# An index is tried this far beyond 0 and the horizon, since a subscript may be offset from it.
MARGIN = 3
Rows = Sequence[Value]


def _minor(rows: Rows, row: int, column: int) -> Rows:
    return [line[:column] + line[column + 1 :] for place, line in enumerate(rows) if place != row]


def _determinant(rows: Rows) -> Real:
    cofactors = tuple(_determinant(_minor(rows, 0, place)) * (-1) ** place for place in range(len(rows)))
    return dot(rows[0], cofactors) if rows else Fraction(1)


def _whole(value: Value) -> int:
    if not isinstance(value[0], Fraction) or value[0].denominator != 1:
        raise Undefined("an index, a limit or an exponent is no whole number")
    return int(value[0])


class Model(Evaluation):
    """A model is a point that gives sequences up to its horizon. `visited` lists the values that were asked for.

    "For all" is tested at each index whose subscripts stay within the horizon, and at each point at which the model
    gives a value to a function of that variable. Only symmetric matrices are ordered.
    """

    def __init__(self, point: Point) -> None:
        super().__init__(point)
        self.visited: dict[tuple[Term, int], None] = {}
        # These are the values of the names that stand for a bound vector or real.
        self.bound, self._instances = dict[str, Value](), count()

    def _rows(self, entries: Value) -> Rows:
        if (order := self.point.dimension) > MAX_ORDER:
            raise Rejected(f"a matrix has more than the limit of {MAX_ORDER} rows")
        return [entries[start : start + order] for start in range(0, len(entries), order)]

    def _times(self, left: Value, right: Value) -> Value:
        """Multiply a matrix by a matrix or a vector."""
        columns = [right] if len(right) < len(left) else list(zip(*self._rows(right), strict=True))
        if any(isinstance(entry, Fraction) and bits(entry) > MAX_BITS for entry in (*left, *right)):
            raise Undefined("a product of matrices is too long")
        return tuple(dot(row, column) for row in self._rows(left) for column in columns)

    def _identity(self) -> Value:
        return tuple(Fraction(i == j) for i in range(self.point.dimension) for j in range(self.point.dimension))

    def _of_matrices(self, node: Term, parts: list[Value]) -> Value:
        if node.op == "*":
            word = [part for arg, part in zip(node.args, parts, strict=True) if arg.sort.shape != sorts.SCALAR]
            scales = [part[0] for arg, part in zip(node.args, parts, strict=True) if arg.sort.shape == sorts.SCALAR]
            return tuple(reduce(lambda a, b: a * b, scales, entry) for entry in reduce(self._times, word))
        if node.op == "^":
            return reduce(self._times, [parts[0]] * int(node.args[1].value), self._identity())
        rows = self._rows(parts[0])
        places = range(len(rows))
        if node.op == sorts.TRANSPOSE:
            return tuple(rows[j][i] for i in places for j in places)
        if node.op == sorts.INVERSE:
            scale = reciprocal(_determinant(rows))
            return tuple(_determinant(_minor(rows, j, i)) * scale * (-1) ** (i + j) for i in places for j in places)
        if len(rows) > 2:
            raise Undefined("an operator norm is worked out for two rows at most")
        squares, volume = dot(parts[0], parts[0]), _determinant(rows) * (len(rows) - 1) * 2
        return ((square_root(squares + volume) + square_root(squares - volume)) * Fraction(1, 2),)

    def _instance(self, binder: Term, value: Term) -> Term:
        if next(self._instances) > MAX_INSTANCES:
            raise Rejected(f"the model is tested at more than the limit of {MAX_INSTANCES:,} instances")
        return body_at(binder, value)

    def _over_a_range(self, node: Term, outcome: int) -> Value:
        low, high = (_whole(self.value(limit)) for limit in node.args[1:3])
        if high - low > MAX_RANGE or (high < low and node.op != sorts.SUM):
            raise Undefined("a range is too long, or has no term to choose")
        terms = [self.value(self._instance(node, number(i)), outcome) for i in range(low, high + 1)]
        if node.op != sorts.SUM:
            return ((min if node.op == sorts.LEAST else max)(term[0] for term in terms),)
        size = self.point.dimension ** (node.vector + 2 * node.matrix)
        return tuple(sum((term[place] for term in terms), Fraction(0)) for place in range(size))

    def _given(self, node: Term, outcome: int) -> Value:
        odds = self.point.probabilities
        seen = [[self.value(condition, each) for condition in node.args[1:]] for each in range(len(odds))]
        alike = [each for each in range(len(odds)) if seen[each] == seen[outcome]]
        weights = tuple(odds[each] / sum(odds[other] for other in alike) for each in alike)
        return tuple(dot(weights, row) for row in zip(*(self.value(node.args[0], each) for each in alike), strict=True))

    def _compute(self, node: Term, outcome: int) -> Value:
        if node.name in self.bound:
            return self.bound[node.name]
        if node.name:
            self.visited[node, outcome] = None
            value = super()._compute(node, outcome)
            return (Fraction(_whole(value)),) if node.sort.whole else value
        if node.op in sorts.BINDERS or node.op == sorts.GIVEN:
            return self._given(node, outcome) if node.op == sorts.GIVEN else self._over_a_range(node, outcome)
        if node.op == sorts.PAST:
            return (Fraction(outcome if _whole(self.value(node.args[0])) > self.point.time else 0),)
        if node.op == sorts.POW:
            return (power(self.value(node.args[0], outcome)[0], _whole(self.value(node.args[1], outcome))),)
        if node.op == sorts.IDENTITY:
            return self._identity()
        if node.op not in ("+", "-", "E") and any(arg.matrix for arg in node.args):
            return self._of_matrices(node, [self.value(arg, outcome) for arg in node.args])
        return super()._compute(node, outcome)

    def _is_ordered(self, relation: Term, outcome: int) -> bool:
        """Test the principal minors of the difference."""
        sides = [self.value(side, outcome) for side in relation.args]
        left, right = (self._rows(side * (self.point.dimension**2 // len(side))) for side in sides)
        places, way = range(len(left)), 1 if "<" in relation.op else -1
        if any(side[i][j] != side[j][i] for side in (left, right) for i in places for j in places):
            raise Undefined("a matrix that is not symmetric is ordered")
        subsets = (subset for size in places for subset in combinations(places, size + 1))
        minors = (_determinant([tuple((right[i][j] - left[i][j]) * way for j in s) for i in s]) for s in subsets)
        return all(sign(minor) in SIGNS[relation.op.replace("<", ">")] for minor in minors)

    def _points(self, variable: Term, body: Term) -> Iterator[Value]:
        uses = [(call.name, place) for call in body.walk() for place, arg in enumerate(call.args) if arg == variable]
        if not any(name for name, _ in uses):
            raise Rejected(f"no model is tested for all {variable.name}, which is the argument of no function")
        for name, place in dict.fromkeys(uses):
            yield from [entry.arguments[place] for entry in self.point.entries.get(name, ()) if entry.arguments[place:]]

    def _steps(self, index: Term, body: Term) -> Iterator[int]:
        """Yield each value of the index at which a call with the argument `index + c` meets an entry."""
        for call in (node for node in body.walk() if node.name):
            for place, arg in enumerate(call.args):
                if arg.sort.whole and (offset := constant(minus(arg, index))) is not None:
                    entries = self.point.entries.get(call.name, ())
                    found = (value for entry in entries for at in entry.arguments[place : place + 1] for value in at)
                    yield from (int(v - offset) for v in found if isinstance(v, Fraction) and v.denominator == 1)

    def is_within_horizon(self, formula: Term) -> bool:
        """Say whether no subscript that is a number lies past the horizon, even at the end of a sum."""
        steps = [step for node in formula.walk() for step in node.subscripts]
        for node in (node for node in formula.walk() if node.op in sorts.BINDERS and node.op != ALL):
            steps += (step for part in body_at(node, node.args[2]).walk() for step in part.subscripts)
        return all(step.symbols or self.value(step)[0] <= self.point.horizon for step in steps)

    def _holds_for_all(self, formula: Term, outcome: int) -> bool:
        variable, body = formula.args
        if variable.kind == INDEX:
            steps = dict.fromkeys([*range(-MARGIN, self.point.horizon + MARGIN + 1), *self._steps(variable, body)])
            instances = (self._instance(formula, number(i)) for i in steps)
            return all(self.holds_at(each, outcome) for each in instances if self.is_within_horizon(each))
        distinct: list[Value] = []
        for value in self._points(variable, body):
            if len(value) != self.point.dimension ** (variable.vector + 2 * variable.matrix):
                raise Rejected("the point gives a function an argument of the wrong size")
            if value not in distinct:
                distinct.append(value)
                stand_in = named(f"~{len(self.bound)}", variable.kind)
                self.bound[stand_in.name] = value
                if not self.holds_at(self._instance(formula, stand_in), outcome):
                    return False
        return True

    def holds_at(self, relation: Term, outcome: int) -> bool:
        if relation.op == ALL:
            return self._holds_for_all(relation, outcome)
        if relation.op == IMPLIES:
            if relation.args[0].op not in RELATIONS:
                raise Rejected("no model is tested against a condition that is no relation")
            return not self.holds_at(relation.args[0], outcome) or self.holds_at(relation.args[1], outcome)
        if relation.matrix and relation.op != "=":
            return self._is_ordered(relation, outcome)
        return super().holds_at(relation, outcome)


def model_of(hypotheses: Sequence[Term], point: Point) -> Model:
    """Reject a point at which a hypothesis fails or is undefined."""
    if sum(point.probabilities) != 1 or min(point.probabilities) <= 0 or point.dimension < 1:
        raise Rejected("the probabilities must be positive with sum 1, and the dimension at least 1")
    at = Model(point)
    try:
        for index, hypothesis in enumerate(hypotheses, 1):
            if at.failing_outcomes(hypothesis):
                raise Rejected(f"hypothesis {index} fails at the point")
    except Undefined as fault:
        raise Rejected(f"at the point, {fault}") from None
    return at


def failures_at(statement: WrittenStatement, point: Point) -> list[tuple[Term, int]]:
    """List each claim and outcome that fails, in a model of the hypotheses that reaches as far as the claims do."""
    at = model_of(statement.hypotheses, point)
    if any(claim.op not in RELATIONS for claim in statement.claims):
        raise Rejected("only a relation is refuted")
    try:
        failures = [(claim, outcome) for claim in statement.claims for outcome in at.failing_outcomes(claim)]
        if any(at.value(step, each)[0] > point.horizon for node, each in list(at.visited) for step in node.subscripts):
            raise Rejected("a subscript lies past the horizon")
    except Undefined as fault:
        raise Rejected(f"at the point, {fault}") from None
    return failures
