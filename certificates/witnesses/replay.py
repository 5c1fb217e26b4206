"""Decides in exact arithmetic whether a method is as slow on a witness as a claim says."""

from fractions import Fraction
from functools import reduce

from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.format.rationals import bits
from ratecert.certificates.methods.recurrence import State, iterates
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.witnesses.families import (
    Piecewise,
    Quadratic,
    Witness,
)
from ratecert.certificates.witnesses.members import exact_state, member_of
from ratecert.certificates.witnesses.sequences import (
    Polynomial,
    has_root_outside,
    minimal_polynomial,
    product,
    with_squared_roots,
)

# The effort is the bits in a number of a replay, times the square of the count of numbers in the state.
MAX_EFFORT = 1_500_000


def modes(setting: Setting, witness: Quadratic, metric: str) -> Polynomial:
    """Return a polynomial that has a root of modulus r or more only if metric_k / r^k does not tend to 0.

    The metric is a sum of squares, so it is at least a multiple of the square of its slope along any coordinate. That
    slope is linear in the state, of n numbers and a constant, and 2 (n + 1) steps determine its least recurrence.
    """
    if setting.function_class.is_finite_sum:
        from ratecert.certificates.witnesses import moments

        return moments.modes(setting, witness, metric)
    member, step = member_of(setting.function_class, witness.coefficients), setting.recurrence
    if not setting.quantity(metric).is_squares:
        raise Rejected(f"a rate cannot be replayed for the {metric}, which is not known to be a sum of squares")
    if not member.affine:
        raise Rejected("a witness with two curvatures needs a cone of states")
    states = [exact_state(member, step.spaces, witness.start)]
    n = sum(map(len, witness.start.values()))
    for _ in range(2 * n + 1):
        states.append(member.advance(step, states[-1]))
        if any(n**2 * bits(x) > MAX_EFFORT for vector in states[-1].values() for x in vector.coefficients.values()):
            raise Rejected("the witness's run has numbers too long to replay: round the coefficients")

    def slope(state: State, name: str, unit: Vector) -> Fraction:
        ahead, behind = (
            setting.quantity(metric).at(member, state | {name: state[name] + side * unit}) for side in (1, -1)
        )
        return Fraction(ahead - behind)

    recurrences = {
        tuple(minimal_polynomial([slope(state, name, Vector.basis(space, str(index))) for state in states]))
        for space, name in iterates(step.spaces).items()
        for index in range(member.dimensions[space])
    }
    return with_squared_roots(reduce(product, recurrences, [Fraction(1)]))


def is_as_slow(setting: Setting, witness: Witness, metric: str, limit: Fraction) -> bool:
    """Say whether metric_k / limit^k does not tend to 0 on the witness."""
    if isinstance(witness, Quadratic):
        polynomial = modes(setting, witness, metric)
        return not limit or has_root_outside(polynomial, limit)
    if isinstance(witness, Piecewise):
        from ratecert.certificates.witnesses.cones import growth

        return setting.quantity(metric).is_squares and growth(setting, witness) ** 2 >= limit**witness.period
    from ratecert.certificates.witnesses.samples import is_cycle

    return metric == "distance" and limit <= 1 and is_cycle(setting, witness)
