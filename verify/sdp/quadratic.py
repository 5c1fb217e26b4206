"""Holds a pencil in doubles for all steps at once, where it is quadratic in them, as it is for most plain methods."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations_with_replacement

import numpy as np
from flint import fmpq_mat

from ratecert.solvers.arrays.exact import to_fmpq
from ratecert.solvers.arrays.floats import Floats
from ratecert.verify.sdp.pencil import Pencil
from ratecert.verify.sdp.refine import Local

# The pencil is sampled at changes of this size, which are too small to alter its shape.
STRIDE = Fraction(1, 1000)
_SECOND = tuple(map(Fraction, (1, -1, -1, 1)))
Matrices = list[fmpq_mat]


def _combined(terms: Sequence[tuple[Fraction | int, Matrices]]) -> Matrices:
    scaled = ([matrix * to_fmpq(weight) for matrix in matrices] for weight, matrices in terms)
    return [sum(same[1:], same[0]) for same in zip(*scaled, strict=True)]


class Quadratic:
    """A change has an entry for each step. `terms` has the matrix and its slope in the gap, for each monomial of it."""

    def __init__(self, local: Local, terms: dict[tuple[int, ...], Floats]) -> None:
        self._local, self._terms = local, {(): np.array([local.data, local.slope]), **terms}

    def at(self, change: Floats, unit: Fraction) -> Local:
        """Return the local pencil, whose point y need not be inside."""
        data, slope = np.sum([np.prod(change[list(key)]) * term for key, term in self._terms.items()], axis=0)
        stretch = float(unit / self._local.unit)
        return replace(
            self._local, unit=unit, data=data, slope=stretch * slope, size_slope=stretch * self._local.size_slope
        )

    def slope(self, change: Floats, index: int, gap: Fraction, y: Floats) -> Floats:
        """Return how the matrix at y changes with one entry."""
        total = np.zeros(len(self._local.data))
        for monomial, (data, slope) in self._terms.items():
            for place in (place for place, each in enumerate(monomial) if each == index):
                others = np.prod(change[[*monomial[:place], *monomial[place + 1 :]]])
                total += others * (data @ y + float(gap / self._local.unit) * (slope @ y))
        return total


def quadratic(local: Local, count: int, changed: Callable[[Sequence[Fraction]], Pencil]) -> Quadratic | None:
    """Fit the pencil at a few changes, exactly. Return None unless the fit holds at one more."""
    found: dict[tuple[int, ...], Matrices] = {}
    pairs = list(combinations_with_replacement(range(count), 2))
    # The last change has each entry at another multiple of the stride.
    test = tuple(index for index in range(count) for _ in range(3 + index))
    for counts in (), *((index,) for index in range(count)), *pairs, test:
        pencil = changed([STRIDE * counts.count(index) for index in range(count)]) if counts else local.pencil
        if not pencil.is_like(local.pencil):
            return None
        found[counts] = [*(b.constant for b in pencil.all_blocks), *(b.slope for b in pencil.all_blocks)]
    terms: dict[tuple[int, ...], Matrices] = {
        (i, j): _combined(
            [(x / (1 + (i == j)), found[key]) for x, key in zip(_SECOND, [(i, j), (i,), (j,), ()], strict=True)]
        )
        for i, j in pairs
    }
    for i in range(count):
        terms[i,] = _combined([(1, found[i,]), (-1, found[()]), (-1, terms[i, i])])
    weights = (int(np.prod([test.count(index) for index in monomial])) for monomial in terms)
    if _combined([(1, found[()]), *zip(weights, terms.values(), strict=True)]) != found[test]:
        return None
    return Quadratic(local, {key: local.in_doubles(each) / float(STRIDE) ** len(key) for key, each in terms.items()})
