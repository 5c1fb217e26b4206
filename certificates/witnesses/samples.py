"""Replays a witness that is known by its samples, once they obey every fact of the class."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from math import lcm
from operator import mul

from ratecert.certificates.axioms.classes.base import Unknown
from ratecert.certificates.axioms.inequalities import Applied
from ratecert.certificates.axioms.rules import GRADIENT, POINT, VALUE, by_rule, generic, slot
from ratecert.certificates.core.errors import Rejected, quoted
from ratecert.certificates.core.forms import Form, Vector
from ratecert.certificates.methods.recurrence import State, iterate
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.witnesses.families import (
    MAX_PERIOD,
    Interpolated,
)

# Past so many samples, the products of one rule may take so many operations on bits, which is some tens of seconds.
FEW_SAMPLES, MAX_WORK = 160, 2 * 10**13


def _whole(numbers: Iterable[Fraction], multiple: int) -> list[int]:
    return [x.numerator * (multiple // x.denominator) for x in numbers]


class Assignment:
    """An assignment gives each form of an unknown member its value at the witness's samples."""

    def __init__(self, member: Unknown, witness: Interpolated) -> None:
        if not member.interpolable:
            raise Rejected("the inequalities of this class do not suffice to show that samples have a member")
        size = witness.dimension
        self._unit = lcm(*(entry.denominator for vector in witness.vectors.values() for entry in vector))
        self._values, self._size = {**witness.values, "1": Fraction(1)}, size
        self._scaled = {
            name: (_whole(vector, self._unit) + [0] * (size - len(vector)), 1)
            for name, vector in witness.vectors.items()
            if name not in member.definitions
        }
        self._scaled |= {name: self._combination(vector) for name, vector in member.definitions.items()}
        self._products: dict[tuple[str, str], Fraction] = {}

    def _combination(self, vector: Vector) -> tuple[list[int], int]:
        """Return the coordinates as whole numbers, with the scale by which they and the unit are to be divided."""
        terms = [(x, *self._scaled[name]) for name, x in vector.coefficients.items() if name in self._scaled]
        scale = lcm(*(x.denominator * own for x, _, own in terms))
        factors = [x.numerator * (scale // (x.denominator * own)) for x, _, own in terms]
        columns = zip(*(row for _, row, _ in terms), strict=True) if terms else [()] * self._size
        return [sum(map(mul, factors, column)) for column in columns], scale

    def coordinates(self, vector: Vector) -> list[Fraction]:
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

    def signs(self, instances: Sequence[Applied]) -> Iterator[int]:
        """Yield a positive multiple of each form's value. The instances share a rule, which is expanded only once."""
        form, samples = generic(instances[0]), {id(s): s for each in instances for s in each.samples}
        heights = {key: self(sample.value) for key, sample in samples.items()}
        scales = {VALUE: lcm(*(x.denominator for x in heights.values()))}
        values = dict(zip(heights, _whole(heights.values(), scales[VALUE]), strict=True))
        rows = {}
        for part in POINT, GRADIENT:
            found = {key: self._combination(getattr(sample, part)) for key, sample in samples.items()}
            common = lcm(*(scale for _, scale in found.values()))
            rows[part] = {key: [x * (common // scale) for x in row] for key, (row, scale) in found.items()}
            scales[part] = common * self._unit
        linear = [(slot(name)[1], x / scales[VALUE]) for name, x in form.values.items() if name != "1"]
        pairs = [(*slot(left), *slot(right), x) for (_, left, right), x in form.products.items()]
        weights = [form.values.get("1", Fraction(0)), *(x for _, x in linear)]
        weights += [x / (scales[a] * scales[b]) for a, _, b, _, x in pairs]
        factors = _whole(weights, lcm(*(x.denominator for x in weights)))
        longest = {part: max((abs(x) for row in rows[part].values() for x in row), default=0) for part in rows}
        work = sum(longest[a].bit_length() * longest[b].bit_length() for a, _, b, _, _ in pairs)
        if len(samples) > FEW_SAMPLES and work * self._size * len(instances) > MAX_WORK:
            raise Rejected("the witness is past the limit of dimensions and digits for so many samples")

        @cache
        def product(a: str, left: int, b: str, right: int) -> int:
            return sum(map(mul, rows[a][left], rows[b][right]))

        for each in instances:
            keys = list(map(id, each.samples))
            terms = [
                1,
                *[values[keys[i]] for i, _ in linear],
                *[product(a, keys[i], b, keys[j]) for a, i, b, j, _ in pairs],
            ]
            yield sum(map(mul, factors, terms))


def interpolating(member: Unknown, witness: Interpolated) -> Assignment:
    value, (families, others) = Assignment(member, witness), by_rule(member.facts())
    for name, fact in others.items():
        slack = value(fact.build())
        if slack < 0 or (slack and fact.equality):
            raise Rejected(f"the witness is not in the class: it breaks {quoted(name)}")
    for family in families:
        for name, sign in zip(family, value.signs(list(family.values())), strict=True):
            if sign < 0:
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
