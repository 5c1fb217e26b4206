"""Replays a quadratic witness past the limit of a horizon, or with errors in its gradients."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import accumulate
from operator import mul

from ratecert.certificates.axioms.classes.base import ExactMember
from ratecert.certificates.axioms.oracles import ORACLES
from ratecert.certificates.axioms.quantities import Measure
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.format.rationals import bits
from ratecert.certificates.methods.recurrence import Call, Recurrence, State
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.settings.unroll import measured
from ratecert.certificates.witnesses.families import Quadratic, Witness
from ratecert.certificates.witnesses.members import exact_state, member_of

# A run is replayed step by step this far. One step that is repeated is raised to a power, within so many bits.
MAX_STEPS, MAX_BITS = 1000, 2_000_000
MAX_NOISY_STEPS = 60


def _linear(setting: Setting, witness: Witness) -> ExactMember:
    if not isinstance(witness, Quadratic):
        raise Rejected("only a quadratic witness can be replayed this far, or with noise")
    member = member_of(setting.function_class, witness.coefficients)
    if not member.affine or any(vector.coefficients for vector in member.solution().values()):
        raise Rejected("this witness must have linear gradients")
    return member


def _repeated(member: ExactMember, step: Recurrence, times: int, state: State) -> State:
    """Take so many steps, by squaring the matrix of one."""
    places = [(name, index) for name, space in step.spaces.items() for index in range(member.dimensions[space])]

    def state_of(entries: list[Fraction]) -> State:
        own = {name: [x for place, x in zip(places, entries, strict=True) if place[0] == name] for name in state}
        return exact_state(member, step.spaces, own)

    units = (member.advance(step, state_of([Fraction(place == one) for place in places])) for one in places)
    *columns, now = ([each[name].coordinate(index) for name, index in places] for each in (*units, state))
    if times * len(places) ** 2 * max(bits(x) for column in columns for x in column) > MAX_BITS:
        raise Rejected("the witness's run has numbers too long to replay")
    while times:
        rows = list(zip(*columns, strict=True))
        now = [sum(map(mul, row, now), Fraction(0)) for row in rows] if times % 2 else now
        times //= 2
        columns = [[sum(map(mul, row, column), Fraction(0)) for row in rows] for column in columns if times]
    return state_of(now)


def attained_far(setting: Setting, measure: Measure, witness: Witness) -> Fraction:
    """Return the measure on the witness, for each unit of the initial quantity."""
    member, spaces = _linear(setting, witness), set(setting.recurrence.spaces.values())
    assert isinstance(witness, Quadratic)
    starts = exact_state(member, {space: space for space in spaces}, witness.start)
    if len(setting.schedule) == 1 and measure.over == "last":

        def leap(_: int, step: Recurrence, state: State) -> State:
            return member.advance(step, _repeated(member, step, measure.horizon - 1, state))

        run = measured(member, setting, replace(measure, horizon=1), starts, leap)
    elif measure.horizon <= MAX_STEPS:
        run = measured(member, setting, measure, starts)
    else:
        raise Rejected(f"such a run is replayed for at most {MAX_STEPS} steps")
    if run.initial <= 0:
        raise Rejected("the witness starts at the solution")
    return Fraction(measure.of(run.metrics.values()) / run.initial)


def _responses(member: ExactMember, setting: Setting, metric: str, first: int, steps: int) -> Iterator[list[Fraction]]:
    """For each call of one step, yield what its error adds to the expected metric after that and each later step."""
    zero = {name: Vector(space, {}) for name, space in setting.recurrence.spaces.items()}

    def answer(faulty: Call, variances: list[Fraction], call: Call, *points: Vector) -> Vector:
        found: Vector = member.call(call, *points)
        if call is not faulty or found.space not in setting.noise:
            return found
        variances.append(setting.noise[found.space].constant)
        return found + Vector.of(found.space, [Fraction(1)])

    for faulty in (call for call in setting.recurrence_at(first).calls if not ORACLES[call.oracle].lands):
        member.begin(setting.recurrence_at(first))
        variances, added = list[Fraction](), []
        state = setting.recurrence_at(first).advance(partial(answer, faulty, variances), zero)
        for k in range(first + 1, steps + 1):
            added.append(sum(variances) * setting.quantity(metric).at(member, state))
            state = member.advance(setting.recurrence_at(k), state)
        yield added


def stirred(setting: Setting, metric: str, witness: Witness, steps: int) -> list[Fraction]:
    """Return the expected metric after 0 to so many steps from the solution, if each error is a fair coin's.

    The errors are independent and the run is linear in them, so what they add to a quadratic metric adds up.
    """
    member, is_constant = _linear(setting, witness), len(setting.schedule) == 1
    if not 0 < steps <= (MAX_STEPS if is_constant else MAX_NOISY_STEPS) or not setting.quantity(metric).is_squares:
        raise Rejected("a noisy run is replayed only for the gap or the distance, and within the limit of steps")
    means = [Fraction(0)] * (steps + 1)
    for first in range(1 if is_constant else steps):
        for added in _responses(member, setting, metric, first, steps):
            for k, amount in enumerate(accumulate(added) if is_constant else added, first + 1):
                means[k] += amount
    return means
