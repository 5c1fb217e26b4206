"""Runs a recurrence on a witness in exact arithmetic."""

from collections.abc import Mapping
from fractions import Fraction
from functools import reduce
from math import lcm
from operator import mul

from ratecert.certificates.axioms.classes.base import ExactMember, Unknown
from ratecert.certificates.claims.rate import (
    MAX_PERIOD,
    Coordinates,
    Interpolated,
    Measure,
    Piecewise,
    Quadratic,
    Witness,
)
from ratecert.certificates.core.errors import Rejected, quoted
from ratecert.certificates.core.forms import Form, Vector
from ratecert.certificates.core.matrices import solve
from ratecert.certificates.core.rationals import bits
from ratecert.certificates.methods.recurrence import State, iterate, iterates
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.settings.unroll import measured, unknown_run
from ratecert.certificates.witnesses.linear import LinearSum
from ratecert.certificates.witnesses.sequences import (
    Polynomial,
    has_root_outside,
    minimal_polynomial,
    product,
    with_squared_roots,
)

# The bits in a number of a replay, times the square of the count of numbers in the state.
MAX_EFFORT = 1_500_000


def _vectors(member: ExactMember, spaces: Mapping[str, str], start: Coordinates) -> State:
    sizes = {name: member.dimensions[space] for name, space in spaces.items()}
    if {name: len(coordinates) for name, coordinates in start.items()} != sizes:
        raise Rejected("the witness's start does not fit the method and the function")
    return {name: Vector.of(space, start[name]) for name, space in spaces.items()}


def modes(setting: Setting, witness: Quadratic, metric: str) -> Polynomial:
    """A polynomial with a root of modulus r or more only if metric_k / r^k does not tend to 0.

    The metric is a sum of squares, so it is at least a multiple of the square of its slope along any coordinate. That
    slope is linear in the state, of n numbers and a constant, and 2 (n + 1) steps determine its least recurrence.
    """
    member, step = setting.function_class.member(witness.coefficients), setting.recurrence
    if not member.affine:
        raise Rejected("a witness with two curvatures needs a cone of states")
    states = [_vectors(member, step.spaces, witness.start)]
    n = sum(map(len, witness.start.values()))
    for _ in range(2 * n + 1):
        states.append(member.advance(step, states[-1]))
        if any(n**2 * bits(x) > MAX_EFFORT for vector in states[-1].values() for x in vector.coefficients.values()):
            raise Rejected("the witness's run has numbers too long to replay: round the coefficients")

    def slope(state: State, name: str, unit: Vector) -> Fraction:
        ahead, behind = (member.metric(metric, state | {name: state[name] + side * unit}) for side in (1, -1))
        return Fraction(ahead - behind)

    recurrences = {
        tuple(minimal_polynomial([slope(state, name, Vector.basis(space, str(index))) for state in states]))
        for space, name in iterates(step.spaces).items()
        for index in range(member.dimensions[space])
    }
    return with_squared_roots(reduce(product, recurrences, [Fraction(1)]))


def growth(setting: Setting, witness: Piecewise) -> Fraction:
    """The factor by which a period multiplies the sum of a state's weights on the rays, at least.

    All rays meet the same curvatures, so the period is linear on their cone. The iterate has one strict sign there,
    so it is at least a fixed multiple of that sum.
    """
    names, images, patterns = list(setting.recurrence.successor), [], set()
    if not (0 < len(witness.rays) <= len(names) and 0 < witness.period <= MAX_PERIOD):
        raise Rejected(f"a cone has a ray or more, at most one for each variable, and a period up to {MAX_PERIOD}")
    for ray in witness.rays:
        member = setting.function_class.member(witness.coefficients)
        if not isinstance(member, LinearSum) or member.affine:
            raise Rejected("a cone of states is for a witness with two curvatures")
        state = _vectors(member, setting.recurrence.spaces, {name: [value] for name, value in ray.items()})
        for _ in range(witness.period):
            state = member.advance(setting.recurrence, state)
        patterns.add(tuple(side < 0 for side in [ray[names[0]], *member.sides]))
        images.append(
            solve(
                ([*(other[name] for other in witness.rays), state[name].coordinate(0)] for name in names),
                len(witness.rays),
            )
        )
    weights = [image for image in images if image is not None and min(image) >= 0]
    if len(patterns) > 1 or len(weights) < len(images) or not all(ray[names[0]] for ray in witness.rays):
        raise Rejected("the period does not take the witness's cone into itself")
    return min(sum(image, Fraction(0)) for image in weights)


class Assignment:
    """Gives each form of an unknown member its value at the witness's samples, once these obey every fact."""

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
        """Of a combination of symbols, with no defined names in it."""
        row, scale = self._combination(vector)
        return [Fraction(entry, scale * self._unit) for entry in row]

    def _product(self, left: str, right: str) -> Fraction:
        if (left, right) not in self._products:
            (a, a_scale), (b, b_scale) = (self._scaled.get(name, ([], 1)) for name in (left, right))
            self._products[left, right] = Fraction(sum(map(mul, a, b)), a_scale * b_scale * self._unit**2)
        return self._products[left, right]

    def __call__(self, form: Form) -> Fraction:
        """In integers, since a fraction is reduced after every operation."""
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
    """The states of a run of that many steps, from any state."""
    most = setting.function_class.max_calls
    if not (0 < period <= MAX_PERIOD and period * len(setting.recurrence.calls) <= most):
        raise Rejected(f"a cycle may have up to {MAX_PERIOD} steps and {most} oracle calls")
    member = setting.narrowed.function_class.unknown()
    states = [member.any_state(setting.recurrence)]
    for _ in range(period):
        states.append(member.advance(setting.recurrence, states[-1]))
    return member, states


def _is_cycle(setting: Setting, witness: Interpolated) -> bool:
    """Whether the state comes back while the iterate moves, so that it cannot converge."""
    member, states = unknown_cycle(setting, witness.period or 0)
    place = interpolating(member, witness).coordinates
    returns = not any(any(place(states[-1][name] - states[0][name])) for name in states[0])
    return returns and any(any(place(iterate(state, "x") - iterate(states[0], "x"))) for state in states)


def is_as_slow(setting: Setting, witness: Witness, metric: str, limit: Fraction) -> bool:
    """Whether metric_k / limit^k does not tend to 0 on the witness."""
    if isinstance(witness, Quadratic):
        polynomial = modes(setting, witness, metric)
        return not limit or has_root_outside(polynomial, limit)
    if isinstance(witness, Piecewise):
        return growth(setting, witness) ** 2 >= limit**witness.period
    return metric == "distance" and limit <= 1 and _is_cycle(setting, witness)


def attained(setting: Setting, measure: Measure, witness: Witness) -> Fraction:
    """The measure on the witness, for each unit of the initial quantity."""
    if isinstance(witness, Quadratic):
        member, spaces = setting.function_class.member(witness.coefficients), set(setting.recurrence.spaces.values())
        run = measured(member, setting, measure, _vectors(member, {space: space for space in spaces}, witness.start))
        initial, metrics = run.initial, list(run.metrics.values())
    elif isinstance(witness, Interpolated) and witness.period is None:
        unknown, run = unknown_run(setting.narrowed, measure)
        value = interpolating(unknown, witness)
        initial, metrics = value(run.initial), list(map(value, run.metrics.values()))
    else:
        raise Rejected("a witness of a finite horizon has no period")
    if not setting.function_class.homogeneous:
        initial = max(initial, measure.size(setting))
        if initial > measure.size(setting):
            raise Rejected("the witness starts further away than the stated size")
    if initial <= 0:
        raise Rejected("the witness starts at the solution")
    return Fraction((min(metrics) if measure.over == "best" else sum(metrics) / len(metrics)) / initial)
