"""Follows the second moments of a random run on two groups of quadratics, which obey a linear recurrence.

The numbers of a state are its variables, the constant 1, and each table's mean over each group. The moments are their
expected products, and the expected covariances of the tables' rows within each group.
"""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any, NamedTuple

from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.forms import Form, Vector, weighted
from ratecert.certificates.format.rationals import bits
from ratecert.certificates.methods.draws import Outcome, indices, is_pick, outcomes, parted, picked
from ratecert.certificates.methods.recurrence import TABLE, Recurrence, iterates
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.witnesses.families import Quadratic
from ratecert.certificates.witnesses.groups import UNIT, TwoGroups
from ratecert.certificates.witnesses.members import exact_state
from ratecert.certificates.witnesses.sequences import Polynomial, minimal_polynomial

MAX_MOMENTS = 40
# The effort is the bits in a moment, times the square of the count of moments.
MAX_EFFORT = 3_000_000
# A moment is named by a group's place and two tables, or by None and two numbers.
Moment = tuple[int | None, str, str]
Combination = dict[Moment, Fraction]
_NOTHING = Vector("x", {})


class _Held(NamedTuple):
    """A table is one that the state had, perhaps with a row written `at` an index."""

    name: str
    at: str = ""
    written: Vector = _NOTHING


class _Case:
    """A case is one step, given how the coins fall and in which group each index lies."""

    def __init__(self, member: TwoGroups, step: Recurrence, outcome: Outcome, places: Mapping[str, int]) -> None:
        self._groups, self._places = member.groups, places
        known: dict[str, Any] = {n: _Held(n) if s == TABLE else Vector.basis("x", n) for n, s in step.spaces.items()}

        def value(vector: Vector) -> Any:
            if vector.space == TABLE:
                return known[next(iter(vector.coefficients))]
            return sum((x * known[name] for name, x in vector.coefficients.items()), _NOTHING)

        for call in step.calls:
            (oracle, index), points = parted(call.oracle), list(map(value, call.points))
            if is_pick(call):
                known[call.result] = points[picked(call, outcome)]
            elif oracle == "write":
                known[call.result] = _Held(points[0].name, index, points[1])
            elif oracle == "row":
                known[call.result] = self._row(points[0], index)
            elif oracle == "mean":
                means = (group.size / member.n * self._mean(points[0], at) for at, group in enumerate(self._groups))
                known[call.result] = sum(means, _NOTHING)
            else:
                share = self._groups[places[index]].share if index else Fraction(0)
                known[call.result] = member.answer(call, share, *points)
        self._next = {name: value(new) for name, new in step.successor.items()}

    def _row(self, table: _Held, index: str) -> Vector:
        """An old row is its group's mean, plus a deviation that is named by the table and the index."""
        if table.at:
            return table.written
        return Vector("x", {f"{table.name}#{self._places[index]}": Fraction(1), f"{table.name}~{index}": Fraction(1)})

    def _is_written(self, table: _Held, place: int) -> bool:
        return bool(table.at) and self._places[table.at] == place

    def _mean(self, table: _Held, place: int) -> Vector:
        old = Vector.basis("x", f"{table.name}#{place}")
        if not self._is_written(table, place):
            return old
        return old + (table.written - self._row(_Held(table.name), table.at)) / self._groups[place].size

    def _number(self, name: str) -> Vector:
        table, _, place = name.partition("#")
        return self._mean(self._next[table], int(place)) if place else self._next.get(name, UNIT)

    def _expected(self, form: Form) -> Iterator[tuple[Moment, Fraction]]:
        """A deviation has the mean 0, and is independent of those at another index."""
        for (_, *pair), x in form.products.items():
            (a, _, i), (b, _, j) = (name.partition("~") for name in pair)
            if i == j:
                yield (self._places[i] if i else None, min(a, b), max(a, b)), x

    def after(self, moment: Moment) -> Iterator[tuple[Moment, Fraction]]:
        place, a, b = moment
        if place is None:
            yield from self._expected(self._number(a).dot(self._number(b)))
            return
        new, old = [self._next[name] for name in (a, b)], [_Held(self._next[name].name) for name in (a, b)]
        yield (place, min(table.name for table in old), max(table.name for table in old)), Fraction(1)
        parts = [
            (Fraction(sign), self._mean(u, place).dot(self._mean(v, place))) for sign, (u, v) in ((1, old), (-1, new))
        ]
        if index := next((table.at for table in new if self._is_written(table, place)), ""):
            for sign, (u, v) in (1, new), (-1, old):
                parts.append((sign / self._groups[place].size, self._row(u, index).dot(self._row(v, index))))
        yield from self._expected(weighted(parts))


def transition(setting: Setting, member: TwoGroups, metric: str) -> tuple[Combination, dict[Moment, Combination]]:
    """Return a positive multiple of the expected metric, and the next value of each moment on which it depends."""
    step, used = setting.recurrence, indices(setting.recurrence)
    if metric not in ("distance", setting.function_class.metric_name):
        raise Rejected(f"a rate on a finite sum cannot be replayed for the {metric}")
    measured = {space: name for space, name in iterates(step.spaces).items() if space == "x" or metric == "distance"}
    offsets = (Vector.basis("x", name) - member.centre(space) for space, name in measured.items())
    squares = weighted((Fraction(1), offset.squared()) for offset in offsets)
    wanted: Combination = {(None, a, b): x for (_, a, b), x in squares.products.items()}
    cases = [
        (
            chance * prod(member.groups[place].size / member.n for place in places),
            _Case(member, step, outcome, dict(zip(used, places, strict=True))),
        )
        for chance, outcome in outcomes(step)
        for places in product(range(len(member.groups)), repeat=len(used))
    ]
    rows, waiting = dict[Moment, Combination](), list(wanted)
    while waiting:
        if (moment := waiting.pop()) not in rows:
            row: Combination = {}
            for chance, case in cases:
                for other, x in case.after(moment):
                    row[other] = row.get(other, Fraction(0)) + chance * x
            rows[moment] = {other: x for other, x in row.items() if x}
            waiting += rows[moment]
        if len(rows) > MAX_MOMENTS:
            raise Rejected(f"the witness's run has more than the limit of {MAX_MOMENTS} second moments")
    return wanted, rows


def expected_metrics(setting: Setting, witness: Quadratic, metric: str) -> list[Fraction]:
    """Return, up to a factor, enough of them to determine their least recurrence. A table starts with equal rows."""
    member = TwoGroups(setting.function_class, witness.coefficients)
    start = {name: v.coordinate(0) for name, v in exact_state(member, setting.recurrence.spaces, witness.start).items()}
    wanted, rows = transition(setting, member, metric)
    moments = {
        (place, *pair): Fraction(place is None) * prod(start.get(name.partition("#")[0], 1) for name in pair)
        for place, *pair in rows
    }

    def value(combination: Combination) -> Fraction:
        return sum((x * moments[moment] for moment, x in combination.items()), Fraction(0))

    metrics = []
    for _ in range(2 * len(rows)):
        metrics.append(value(wanted))
        moments = {moment: value(row) for moment, row in rows.items()}
        if len(rows) ** 2 * max(map(bits, moments.values())) > MAX_EFFORT:
            raise Rejected("the witness's run has numbers too long to replay: round the coefficients")
    return metrics


def modes(setting: Setting, witness: Quadratic, metric: str) -> Polynomial:
    """Return a polynomial that has a root of modulus r or more only if E metric_k / r^k does not tend to 0."""
    return minimal_polynomial(expected_metrics(setting, witness, metric))
