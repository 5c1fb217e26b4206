"""Cuts the values of some real names into cells, in each of which they are rational functions of positive variables.

Each cut leaves nothing out, so what holds in every cell that the hypotheses allow holds wherever they do.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from math import isqrt, prod
from typing import Any, NamedTuple

from ratecert.certificates.core.errors import Rejected, quoted
from ratecert.certificates.core.factors import end_of, square_root
from ratecert.certificates.core.polynomials import Polynomial
from ratecert.certificates.core.quotients import (
    Number,
    Undecided,
    expanded,
    factored,
    parts,
    sign,
    substituted,
    total,
    variable,
    variables_in,
)
from ratecert.certificates.core.sorts import SIGNS
from ratecert.certificates.core.terms import Term, minus

Cell = Mapping[str, Number]
ROOT, ROOT_PLACES = "root", 10**6


def variable_of(name: str) -> str:
    return f"p_{name}"


def _constant_root(value: Fraction) -> Number:
    """An irrational root is taken to be any number in a narrow interval, by way of a variable of its own."""
    whole = value.numerator * value.denominator
    if isqrt(whole) ** 2 == whole:
        return Fraction(isqrt(whole), value.denominator)
    place = variable(f"{ROOT}{whole}")
    return (isqrt(whole * ROOT_PLACES**2) + place / (1 + place)) / (ROOT_PLACES * value.denominator)


def _root(number: Number) -> Number:
    constant, factors = parts(number)
    if sign(number) < 0:
        raise Rejected("a formula takes the root of a negative number")
    odd = expanded({factor: power % 2 for factor, power in factors.items()})
    if (root := square_root(odd)) is None:
        raise Undecided(odd * constant, under_root=True)
    halves = (factored(factor) ** (power // 2) for factor, power in factors.items())
    return abs(prod(halves, start=factored(root))) * _constant_root(constant)


def evaluated(formula: Term, cell: Cell) -> Number:
    """Return a formula's value, if it has one throughout the cell."""

    def value(term: Term, args: list[Number]) -> Number:
        match term.op:
            case "number":
                return term.value
            case "name" if term.name in cell:
                return cell[term.name]
            case "+" | "*" | "min" | "max":
                return {"+": total, "*": prod, "min": min, "max": max}[term.op](args)  # type: ignore[operator]
            case "-" | "abs" | "sqrt":
                return -args[0] if term.op == "-" else abs(args[0]) if term.op == "abs" else _root(args[0])
            case "/" | "^":
                exponent = int(args[1]) if args[1:] else -1
                if exponent < 0 and not args[0]:
                    raise Rejected("a formula divides by zero")
                return args[0] ** exponent
        raise Rejected(f"{quoted(term.name or term.op)} has no value in a formula of the parameters")

    return formula.fold(value)


def is_excluded(hypotheses: Sequence[Term], cell: Cell) -> bool:
    for hypothesis in hypotheses:
        with suppress(Rejected):  # A hypothesis that cannot be decided excludes nothing.
            if sign(evaluated(minus(*hypothesis.args), cell)) not in SIGNS[hypothesis.op]:
                return True
    return False


def _orders(number: Number, name: str) -> list[int]:
    """Return the powers of the variable by which a number goes at 0 and at infinity, whatever the others are."""

    def order(factor: Polynomial, end: Any) -> int:
        power, coefficient = end_of(factor, name, end)
        sign(factored(coefficient))
        return power

    return [sum(power * order(factor, end) for factor, power in parts(number)[1].items()) for end in (min, max)]


class Cut(NamedTuple):
    """A cut is about a name and its variable p, and has one of the `parts` for each case, in order.

    Without a `value`, the name is new and is -p, 0 or p. With a value free of p, p is below, at or above that.
    A value that has p in it replaces p, in the one case. A part is a cut, a proof, or None if it is excluded.
    """

    name: str
    value: Number | None
    parts: Sequence[Any] = ()

    def cases(self, cell: Cell) -> list[Cell]:
        p = variable(own := variable_of(self.name))
        if (self.value is None) == (self.name in cell) or (self.value is not None and self.value <= 0):
            raise Rejected(f"the cut in {quoted(self.name)} does not apply")
        if self.value is None:
            return [{**cell, self.name: value} for value in (-p, Fraction(0), p)]
        used = variables_in([self.value])
        if not all(name.startswith(ROOT) or name in map(variable_of, cell) for name in used):
            raise Rejected(f"the cut in {quoted(self.name)} uses a variable that the cell lacks")
        if own not in used:
            values = [self.value * p / (1 + p), self.value, self.value * (1 + p)]
        elif min(_orders(self.value, own)) > 0:
            values = [self.value]  # It is continuous, and runs from 0 to infinity.
        else:
            raise Rejected(f"the change of {quoted(self.name)} leaves values out")
        return [{name: substituted(x, {own: value}) for name, x in cell.items()} for value in values]


def cells(tree: Any, names: Collection[str], hypotheses: Sequence[Term], cell: Cell) -> Iterator[tuple[Cell, Any]]:
    """Yield each cell that needs a proof, with the one that the tree holds for it."""
    if isinstance(tree, Cut):
        cases = tree.cases(cell)
        if tree.name not in names or len(cases) != len(tree.parts):
            raise Rejected(f"the cut in {quoted(tree.name)} does not fit the claim")
        for case, part in zip(cases, tree.parts, strict=True):
            yield from cells(part, names, hypotheses, case)
    elif tree is not None and set(cell) == set(names):
        yield cell, tree
    elif not is_excluded(hypotheses, cell):
        raise Rejected("the hypotheses allow values for which there is no proof")
