"""Finds the cell of a theorem that holds a point, and the values of the cell's variables there."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from ratecert.certificates.core.quotients import Number, expanded, parts, substituted, variables_in
from ratecert.certificates.core.regions import ROOT, Cell, Cut, variable_of
from ratecert.certificates.format.rationals import DOWN, UP, Weights, rounded
from ratecert.certificates.methods.tunings import root

# An irrational root is moved to a fraction of so many digits.
DIGITS = 5


class Place(NamedTuple):
    """A place has no `proof` if it is excluded. At a root that is irrational, it has the `nearby` values of a name."""

    proof: Any
    variables: Weights
    nearby: tuple[str, list[Fraction]] | None = None


def concrete(number: Number, variables: Weights) -> Fraction:
    """Put values for the variables. The root of a constant takes the middle of its interval."""
    roots = {name: Fraction(1) for name in variables_in([number]) if name.startswith(ROOT)}
    value: Fraction = substituted(number, {**variables, **roots})
    return value


def _preimage(cut: Cut, variables: Mapping[str, Fraction]) -> Fraction:
    """Return nearly, and exactly if it is rational, the value that a change of variable takes to the present one."""
    own = variable_of(cut.name)
    factors = parts(substituted(cut.value, {name: x for name, x in variables.items() if name != own}) - variables[own])[
        1
    ]
    terms = expanded({factor: power for factor, power in factors.items() if power > 0}).terms
    c, b, a = (Fraction(terms.get((own,) * power, 0)) for power in range(3))
    return (root(b**2 - 4 * a * c) - b) / (2 * a) if a else -c / b


def located(tree: Any, point: Weights) -> Place:
    variables: dict[str, Fraction] = {}
    cell: Cell = {}
    while isinstance(tree, Cut):
        own, cases, case = variable_of(tree.name), tree.cases(cell), 0
        if tree.value is None:
            case, variables[own] = 1 + (point[tree.name] > 0) - (point[tree.name] < 0), abs(point[tree.name])
        elif len(cases) == 1:
            old, new = variables[own], _preimage(tree, variables)
            if concrete(tree.value, variables | {own: new}) != old:
                ends = (variables | {own: rounded(new, DIGITS, side)} for side in (DOWN, UP))
                return Place(None, variables, (tree.name, sorted(concrete(cases[0][tree.name], end) for end in ends)))
            variables[own] = new
        else:
            old, edge = variables[own], concrete(tree.value, variables)
            case, variables[own] = (0, old / (edge - old)) if old < edge else (1 + (old > edge), old / edge - 1)
        cell, tree = cases[case], tree.parts[case]
    return Place(tree, variables)
