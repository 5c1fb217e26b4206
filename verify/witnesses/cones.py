"""Finds witnesses with one curvature on each side of 0, on which momentum can be slower than on any quadratic."""

from collections.abc import Iterator
from fractions import Fraction
from math import inf

import numpy as np

from ratecert.certificates.axioms.classes.sums import Sum
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.format.rationals import DOWN, UP, rounded
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.witnesses.cones import growth
from ratecert.certificates.witnesses.families import MAX_PERIOD, Piecewise
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.floats import Floats
from ratecert.verify.witnesses.quadratics import Candidates
from ratecert.verify.witnesses.slowest import DIGITS, Slowest

STARTS, SETTLING = 32, 300
WIDTH, RAY_DIGITS = 1e-4, 14


def _advance(setting: Setting, member: Candidates, states: Floats, steps: int) -> Floats:
    state = dict(zip(setting.recurrence.successor, map(Batch, states), strict=True))
    for _ in range(steps):
        state = member.advance(setting.recurrence, state)
    return np.array([vector.array for vector in state.values()])


def _cones(setting: Setting, member: Candidates) -> Iterator[tuple[Floats, int]]:
    """Yield narrow cones around the direction that the fastest-growing run settles on, with their periods."""
    size = len(setting.recurrence.successor)
    states, grown = np.random.default_rng(0).standard_normal((size, STARTS)), np.zeros(STARTS)
    for step in range(SETTLING):
        states = _advance(setting, member, states, 1)
        lengths = np.linalg.norm(states, axis=0)
        states, grown = states / lengths, grown + np.log(lengths) * (1 if 2 * step > SETTLING else 0)
    axis = later = states[:, [np.nan_to_num(grown, nan=-inf).argmax()]]
    for period in range(1, MAX_PERIOD + 1):
        later = _advance(setting, member, later, 1)
        if np.linalg.norm(later / np.linalg.norm(later) - axis) < 1e-9:
            matrix = (_advance(setting, member, axis + 1e-6 * np.eye(size), period) - later) / 1e-6
            others = np.linalg.svd(matrix - np.linalg.norm(later) * np.eye(size))[0][:, :-1]
            corners = np.linalg.svd(np.eye(size) - 1 / size)[2][:-1]
            yield from ((axis + WIDTH * others @ corners, steps) for steps in range(period, MAX_PERIOD + 1, period))
            return


def slower_on_two_curvatures(setting: Setting, known: Slowest) -> Slowest:
    """Return a witness with two curvatures on which the method is slower than on `known`, or else `known`."""
    members, names = setting.function_class, list(setting.recurrence.successor)
    if members.is_finite_sum or not isinstance(members, Sum) or not 0 < members.parts[0].lo < members.parts[0].hi < inf:
        return known
    if not setting.is_linear or members.has_map:
        return known
    first, *others = members.parts
    coefficients = {first.name: Fraction(first.hi), f"{first.name} left": first.lo} | {p.name: p.lo for p in others}
    right, left = (np.array([[float(a), *(float(p.lo) for p in others)]]).T for a in (first.hi, first.lo))
    with np.errstate(all="ignore"):
        cones = list(_cones(setting, Candidates(members.parts, right, left)))
    for rays, period in cones:
        exact = [{name: rounded(Fraction(x), RAY_DIGITS) for name, x in zip(names, ray, strict=True)} for ray in rays.T]
        witness = Piecewise(coefficients, exact, period)
        try:
            factor = growth(setting, witness)
        except Rejected:
            continue
        rate = Fraction(float(factor) ** (2 / period) * (1 - 1e-12))
        limit = 1 + rounded(rate - 1, DIGITS, DOWN) if rate > 1 else 1 - rounded(1 - rate, DIGITS, UP)
        if limit > known.limit and limit**period <= factor**2:
            return Slowest(witness, known.metric, limit)
        break
    return known
