"""Finds the variables that only set a scale, such as L, so that a search may put 1 for them and restore them later."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from operator import mul
from typing import Any, NamedTuple

from flint import fmpq_mat

from ratecert.solvers.arrays.exact import to_fraction
from ratecert.verify.sdp.orthant.system import SCALE, Exponents, Label, Row, System


class Scaling(NamedTuple):
    """Each variable goes as its power in `powers` of one unit, and that at `place` as the first power.

    Then the unknown of a group, and the coefficient of a symbol's square, go as their powers in `weights`.
    """

    place: int
    powers: Sequence[int]
    weights: Mapping[Any, int]


def _equations(label: Label, row: Row, entry: Any) -> list[dict[Any, Fraction]]:
    sides: dict[Any, Fraction] = {label: Fraction(1)}
    for symbol in row[2:] if row.space else (row.left, row.left):
        key = row.demand, row.space, symbol
        sides[key] = sides.get(key, 0) - Fraction(1, 2)
    first, *others = entry.monoms()
    same = ({i: Fraction(int(a - b)) for i, (a, b) in enumerate(zip(first, other, strict=True))} for other in others)
    return [sides | {i: Fraction(int(power)) for i, power in enumerate(first)}, *same]


def scalings(system: System, fixed: Sequence[int] = ()) -> list[Scaling]:
    """Return the ways to rescale that leave the system as it is, and the `fixed` variables alone."""
    found = (_equations(label, *entry) for label, rows in system.groups.items() for entry in rows.items())
    equations = list({tuple(each.items()): each for part in found for each in part}.values())
    equations += [{place: Fraction(1)} for place in fixed]
    places = range(len(system.variables))
    others = dict.fromkeys(key for each in equations for key in each if not isinstance(key, int))
    # The unknowns that come last are the ones left free.
    unknowns = [*sorted(others, key=lambda key: (isinstance(key, Label), key[0] == SCALE)), *places]
    if not (equations and places):
        return []
    matrix, column = fmpq_mat(len(equations), len(unknowns)), {key: index for index, key in enumerate(unknowns)}
    for index, equation in enumerate(equations):
        for key, value in equation.items():
            matrix[index, column[key]] = int(2 * value)
    reduced, rank = matrix.rref()
    pivots = [next(j for j in range(i, len(unknowns)) if reduced[i, j]) for i in range(rank)]
    ways = []
    for place in (place for place in places if column[place] not in pivots):
        solution = {unknowns[pivot]: -to_fraction(reduced[i, column[place]]) for i, pivot in enumerate(pivots)}
        if all(value.denominator == 1 for value in solution.values()):
            weights = {key: int(value) for key, value in solution.items()} | {place: 1}
            ways.append(Scaling(place, [weights.get(other, 0) for other in places], weights))
    return ways


def restored(exponents: Exponents, key: Any, ways: Sequence[Scaling]) -> Exponents:
    """Fill in the powers of the scales, for a monomial of a group's unknown or of a symbol's square."""
    powers = {way.place: way.weights.get(key, 0) - sum(map(mul, way.powers, exponents)) for way in ways}
    return tuple(powers.get(place, power) for place, power in enumerate(exponents))
