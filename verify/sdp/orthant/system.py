"""Writes demands as a system of polynomial equations, in which each unknown polynomial multiplies a group of rows."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

from flint import fmpq_mpoly_ctx

from ratecert.certificates.core.forms import Form
from ratecert.certificates.core.identities import UNIT
from ratecert.certificates.core.polynomials import Polynomial
from ratecert.certificates.core.quotients import Number, factored, is_positive, parts, variables_in
from ratecert.solvers.arrays.exact import to_fmpq, to_fraction

# A group's unknown is the weight of an inequality, of an equation, of a term of the potential, or of the goal.
FACT, EQUALITY, TERM, SCALE = "fact", "equality", "term", "scale"
Exponents = tuple[int, ...]


class Row(NamedTuple):
    """A row is an inner product in one demand or, with no space, a function value."""

    demand: str
    space: str
    left: str
    right: str


class Label(NamedTuple):
    """A fact belongs to one demand. A term has the `place` of one function in its weight's basis."""

    role: str
    demand: str = ""
    name: str = ""
    place: int = 0


def rows_of(demand: str, form: Form[Any]) -> dict[Row, Number]:
    values = {Row(demand, *((UNIT,) * 3 if name == UNIT else ("", name, ""))): x for name, x in form.values.items()}
    return values | {Row(demand, *pair): x for pair, x in form.products.items()}


def clearing(numbers: Iterable[Number]) -> Number:
    """Return a positive factor that makes polynomials of the numbers, and leaves them little in common."""
    listed = [parts(number)[1] for number in numbers]
    factors = (factor for factor in dict.fromkeys(factor for own in listed for factor in own))
    powers = {factor: min(own.get(factor, 0) for own in listed) for factor in factors}
    return prod((factored(f) ** -power for f, power in powers.items() if power and is_positive(f)), start=Fraction(1))


def ring(variables: Sequence[str]) -> Any:
    return fmpq_mpoly_ctx.get(tuple(f"v{index}" for index in range(max(len(variables), 1))), "lex")


@lru_cache(maxsize=8192)
def converted(polynomial: Polynomial, variables: tuple[str, ...]) -> Any:
    terms = {tuple(map(m.count, variables or "-")): to_fmpq(c) for m, c in polynomial.terms.items()}
    return ring(variables).from_dict(terms)


def polynomial_of(terms: Mapping[Exponents, Any], variables: Sequence[str]) -> Polynomial:
    def monomial(exponents: Exponents) -> tuple[str, ...]:
        return tuple(sorted(name for name, power in zip(variables, exponents, strict=False) for _ in range(power)))

    return Polynomial((monomial(exponents), to_fraction(c)) for exponents, c in terms.items())


def _expanded(number: Number, variables: tuple[str, ...]) -> Any:
    constant, factors = parts(number)
    start = ring(variables).constant(to_fmpq(constant))
    return prod((converted(factor, variables) ** power for factor, power in factors.items()), start=start)


@dataclass(frozen=True)
class System:
    """In each row, the groups times their unknowns must add up to the entry of a sum of squares.

    Only the `open` variables, by their places, still occur. The others have been given values.
    A fact was multiplied by its `denominators`, which are listed with repeats.
    """

    variables: tuple[str, ...]
    open: tuple[int, ...]
    groups: Mapping[Label, Mapping[Row, Any]]
    denominators: Mapping[Label, Sequence[Any]]

    @classmethod
    def of(cls, groups: Mapping[Label, Mapping[Row, Number]], factors: Mapping[Label, Number]) -> System:
        variables = tuple(sorted(variables_in(x for rows in groups.values() for x in rows.values())))
        written = {label: {row: _expanded(x, variables) for row, x in rows.items()} for label, rows in groups.items()}
        denominators = {
            label: [
                converted(each, variables)
                for each, power in parts(factor)[1].items()
                for _ in range(power if len(each.terms) > 1 and each.variables <= {*variables} else 0)
            ]
            for label, factor in factors.items()
        }
        kept = {label: rows for label, rows in written.items() if rows}
        return cls(variables, tuple(range(len(variables))), kept, denominators)

    def at(self, values: Mapping[int, Fraction]) -> System:
        known = {place: to_fmpq(value) for place, value in values.items()}
        groups = {
            label: {row: new for row, entry in rows.items() if (new := entry.subs(known))}
            for label, rows in self.groups.items()
        }
        denominators = {label: [each.subs(known) for each in listed] for label, listed in self.denominators.items()}
        return System(self.variables, tuple(place for place in self.open if place not in values), groups, denominators)

    def only(self, labels: Iterable[Label]) -> System:
        kept = set(labels)
        return replace(self, groups={label: rows for label, rows in self.groups.items() if label in kept})
