"""Replays a witness that is known by its samples, once they obey every fact of the class."""

from fractions import Fraction
from math import lcm
from operator import mul

from ratecert.certificates.axioms.classes.base import Unknown
from ratecert.certificates.core.errors import Rejected, quoted
from ratecert.certificates.core.forms import Form, Vector
from ratecert.certificates.methods.recurrence import State, iterate
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.witnesses.families import (
    MAX_PERIOD,
    Interpolated,
)


class Assignment:
    """An assignment gives each form of an unknown member its value at the witness's samples."""

    def __init__(self, member: Unknown, witness: Interpolated) -> None:
        if not member.interpolable:
            raise Rejected("the inequalities of this class do not suffice to show that samples have a member")
        size = witness.dimension
        self._unit = lcm(*(entry.denominator for vector in witness.vectors.values() for entry in vector))
        self._rows = {
            name: [entry.numerator * (self._unit // entry.denominator) for entry in vector] + [0] * (size - len(vector))
            for name, vector in witness.vectors.items()
        }
        self._values, self._size = {**witness.values, "1": Fraction(1)}, size
        self._scaled = {name: (row, 1) for name, row in self._rows.items()}
        self._scaled |= {name: self._combination(vector) for name, vector in member.definitions.items()}
        self._products: dict[tuple[str, str], Fraction] = {}

    def _combination(self, vector: Vector) -> tuple[list[int], int]:
        scale = lcm(*(value.denominator for value in vector.coefficients.values()))
        used = {name: int(value * scale) for name, value in vector.coefficients.items() if name in self._rows}
        return [
            sum(factor * self._rows[name][index] for name, factor in used.items()) for index in range(self._size)
        ], scale

    def coordinates(self, vector: Vector) -> list[Fraction]:
        """Return the coordinates of a combination of symbols that has no defined names in it."""
        row, scale = self._combination(vector)
        return [Fraction(entry, scale * self._unit) for entry in row]

    def _product(self, left: str, right: str) -> Fraction:
        if (left, right) not in self._products:
            (a, a_scale), (b, b_scale) = (self._scaled.get(name, ([], 1)) for name in (left, right))
            self._products[left, right] = Fraction(sum(map(mul, a, b)), a_scale * b_scale * self._unit**2)
        return self._products[left, right]

    def __call__(self, form: Form) -> Fraction:
        """Evaluate the form in integers, since a fraction is reduced after every operation."""
        terms = [(weight, self._values.get(name, 0)) for name, weight in form.values.items()]
        terms += [(weight, self._product(a, b)) for (_, a, b), weight in form.products.items()]
        ratios = [(a.numerator * b.numerator, a.denominator * b.denominator) for a, b in terms]
        common = lcm(*(bottom for _, bottom in ratios))
        return Fraction(sum(top * (common // bottom) for top, bottom in ratios), common)


def interpolating(member: Unknown, witness: Interpolated) -> Assignment:
    value = Assignment(member, witness)
    for name, fact in member.facts().items():
        slack = value(fact.build())
        if slack < 0 or (slack and fact.equality):
            raise Rejected(f"the witness is not in the class: it breaks {quoted(name)}")
    return value


def unknown_cycle(setting: Setting, period: int) -> tuple[Unknown, list[State]]:
    """Return an unknown member, and the states of a run of so many steps on it from any state."""
    most = setting.function_class.max_calls
    if not (0 < period <= MAX_PERIOD and period * len(setting.recurrence.calls) <= most):
        raise Rejected(f"a cycle may have up to {MAX_PERIOD} steps and {most} oracle calls")
    member = setting.narrowed.function_class.unknown()
    states = [member.any_state(setting.recurrence)]
    for _ in range(period):
        states.append(member.advance(setting.recurrence, states[-1]))
    return member, states


def is_cycle(setting: Setting, witness: Interpolated) -> bool:
    """Say whether the state comes back while the iterate moves, so that it cannot converge."""
    member, states = unknown_cycle(setting, witness.period or 0)
    place = interpolating(member, witness).coordinates
    returns = not any(any(place(states[-1][name] - states[0][name])) for name in states[0])
    return returns and any(any(place(iterate(state, "x") - iterate(states[0], "x"))) for state in states)
