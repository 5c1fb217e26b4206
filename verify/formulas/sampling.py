"""Draws exact points at which a system's conditions hold, one variable at a time and often on a bound."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import chain, repeat
from operator import eq, ge, gt, ne
from random import Random
from typing import Any

from flint import fmpq

from ratecert.certificates.core.normalise import Theory
from ratecert.certificates.core.polynomials import Monomial, Polynomial, product
from ratecert.certificates.core.statements import NONNEGATIVE, POSITIVE, ZERO, Condition, Ratio
from ratecert.certificates.witnesses.surds import Real, Surd, Undefined, reciprocal, square_root
from ratecert.solvers.arrays.exact import to_fraction
from ratecert.verify.formulas.algebra import by_power, simplest, triangular_order
from ratecert.verify.formulas.concrete import SIMPLE

NONZERO = "!="
COMPARISONS = {POSITIVE: gt, NONNEGATIVE: ge, ZERO: eq, NONZERO: ne}
CANDIDATES, FINEST = 8, 10**7
SMALL = [Fraction(text) for text in str.split("0 1 2 1/2 -1 3 1/3 -2 -1/2 4 1/4")]

# A number is one of flint's rationals, which are several times faster, or a Real in a system with roots.
Number = Any
Terms = list[tuple[Number, Monomial]]
# A row holds the coefficients of a polynomial in one variable, and the sign that it must have.
Row = tuple[list[Number], str]
# Such a function returns a value of the variable that fits the rows.
Choose = Callable[[Sequence[Row], str], Number]


def negated(condition: Condition) -> Condition:
    opposite = {POSITIVE: NONNEGATIVE, NONNEGATIVE: POSITIVE, ZERO: NONZERO}
    return Condition(condition.ratio.negative(), opposite[condition.sign])


def definedness(theory: Theory) -> list[Condition]:
    return [Condition(guard.ratio, NONZERO if guard.divides else NONNEGATIVE) for guard in theory.guards]


def _variables(ratio: Ratio) -> frozenset[str]:
    return ratio.numerator.variables.union(*(divisor.variables for divisor in ratio.divisors))


def _over(numerator: Number, denominator: Number) -> Number:
    return numerator * reciprocal(denominator) if isinstance(denominator, Surd | Fraction) else numerator / denominator


def _fits(x: Number, rows: Sequence[Row]) -> bool:
    for coefficients, sign in rows:
        value = coefficients[-1]
        for coefficient in coefficients[-2::-1]:
            value = value * x + coefficient
        if not COMPARISONS[sign](value, 0):
            return False
    return True


def _bounds(rows: Sequence[Row]) -> tuple[Number, Number]:
    """Return the lower and the upper bound that the linear rows set, with None for one that is missing."""
    lows, highs = [], []
    for row, sign in rows:
        if sign != NONZERO and len(row) > 1 and row[1] != 0 and all(higher == 0 for higher in row[2:]):
            end = _over(-row[0], row[1])
            if sign == ZERO or row[1] > 0:
                lows.append(end)
            if sign == ZERO or row[1] < 0:
                highs.append(end)
    return max(lows, default=None), min(highs, default=None)


def _cornering(sides: Iterator[int], gap: Number) -> Choose:
    """Return a rule that puts each variable at the end that its side names, or within `gap` of an open one."""

    def choose(rows: Sequence[Row], _: str) -> Number:
        (low, high), side, one = _bounds(rows), next(sides), gap / gap
        if low is not None and high is not None:
            places = [[high, high - (high - low) * gap], [low, low + (high - low) * gap], []]
        elif low is not None or high is not None:
            end, way = (low, one) if high is None else (high, -one)
            places = [[way, end + way], [end, end + way * gap], [end + way / gap]]
        else:
            places = [[one], [-one], [0 * one]]
        for x in places[side]:
            if _fits(x, rows):
                return x
        raise Undefined("no value fits")

    return choose


class _Chooser:
    """A chooser draws values, more often extreme the bolder it is. `tightness` is how often it stays on a bound."""

    def __init__(self, number: Callable[[int, int], Number]) -> None:
        self._number, self._random = number, Random(0)
        self._simple = [number(value.numerator, value.denominator) for value in SIMPLE]
        self.boldness, self.tightness = 0, 0.0

    def _inside(self, low: Number, high: Number) -> Number:
        random, low, high = self._random, *(Fraction(float(x)) if isinstance(x, Surd) else x for x in (low, high))
        extreme = random.random() < min(self.boldness / 100, 0.35)
        simple = self._simple[: 4 + self.boldness // 2]
        if low is not None or high is not None:
            simple = [x for x in simple if (low is None or low < x) and (high is None or x < high)]
        if simple and not extreme:
            return random.choice(simple)
        share = self._number(
            1, 10 ** random.randint(1, 2 + min(self.boldness // 10, 7)) if extreme else random.randint(2, 4)
        )
        if low is None or high is None or low >= high:
            end = low if low is not None else high if high is not None else 0
            direction = 1 if low is not None else -1 if high is not None else random.choice((-1, 1))
            reach = direction * (abs(end) or 1) * share ** random.choice((-1, 1))
        else:
            end, reach = random.choice(((low, (high - low) * share), (high, (low - high) * share)))
        value = simplest(*sorted((end + reach / 2, end + reach * 3 / 2)))
        return self._number(value.numerator, value.denominator)

    def choose(self, rows: Sequence[Row], _: str) -> Number:
        low, high = _bounds(rows)
        ends = [end for end in (low, high) if end is not None]
        pinned = len(ends) == 2 and low >= high
        for attempt in range(1 if pinned else CANDIDATES):
            on_bound = pinned or (ends and attempt < 2 and self._random.random() < self.tightness)
            if _fits(x := self._random.choice(ends) if on_bound else self._inside(low, high), rows):
                return x
        # A square that must not be positive is zero.
        for row in (row for row, _ in rows if len(row) == 3 and row[2] != 0):
            if _fits(x := _over(-row[1], 2 * row[2]), rows):
                return x
        raise Undefined("no value fits")


class Sampler:
    def __init__(self, theory: Theory, conditions: Sequence[Condition]) -> None:
        self._atoms = theory.atoms
        self._number = Fraction if any(atom.kind == "root" for atom in theory.atoms.values()) else fmpq
        cleared = [
            (c.ratio.numerator if c.sign == NONZERO else c.cleared({d: d for d in c.ratio.divisors}), c.sign)
            for c in (*conditions, *definedness(theory))
        ]
        self._impossible = any(not p.variables and not COMPARISONS[sign](p.constant, 0) for p, sign in cleared)
        needs = {label: frozenset[str]().union(*map(_variables, parts)) for label, parts in theory.arguments.items()}
        computed = {label for label in needs if theory.atoms[label].kind != "call"}
        binding = [(p, sign == ZERO) for p, sign in cleared if sign != NONZERO]
        order = triangular_order(binding, lambda variable: 10 if variable in computed else 0, needs)
        order = sorted({variable for p, _ in cleared for variable in p.variables} - set(order)) + order
        self._plan: dict[str, list[tuple[list[Terms], str]]] = {variable: [] for variable in order}
        for p, sign in cleared:
            if last := max(p.variables, key=order.index, default=None):
                self._plan[last].append((list(map(self._terms, by_power(p, last))), sign))
        self._arguments = {
            label: [(self._terms(part.numerator), self._terms(product(part.divisors.elements()))) for part in parts]
            for label, parts in theory.arguments.items()
        }

    def _terms(self, p: Polynomial) -> Terms:
        return [(self._number(c.numerator, c.denominator), monomial) for monomial, c in p.terms.items()]

    def _draw(self, choose: Choose) -> dict[str, Real]:
        values: dict[str, Number] = {}
        calls: list[tuple[str, list[Number], str]] = []
        zero, look_up = self._number(0, 1), values.__getitem__

        def value(terms: Terms) -> Number:
            return sum([math.prod(map(look_up, monomial), start=c) for c, monomial in terms], zero)

        for variable, conditions in self._plan.items():
            node, forced = self._atoms[variable].node, None
            arguments = [_over(value(above), value(below)) for above, below in self._arguments.get(variable, ())]
            if node and node.op == "call":
                forced = next(
                    (values[other] for name, at, other in calls if name == node.name and at == arguments), None
                )
                calls.append((node.name, arguments, variable))
            elif node and arguments:
                forced = (min if node.op == "min" else max)(arguments) if arguments[1:] else square_root(arguments[0])
            rows = [(list(map(value, coefficients)), sign) for coefficients, sign in conditions]
            if forced is not None and not _fits(forced, rows):
                raise Undefined("a value that follows from the others does not fit")
            values[variable] = choose(rows, variable) if forced is None else forced
        return {name: to_fraction(x) if isinstance(x, fmpq) else x for name, x in values.items()}

    def draws(self, attempts: int, boldest: int) -> Iterator[tuple[dict[str, Real], int]]:
        """Yield points, each with its boldness. The first are the simplest, and every third stays on most bounds."""
        chooser, drawn = _Chooser(self._number), 0
        for attempt in range(0 if self._impossible else attempts):
            chooser.boldness = boldest * attempt // attempts
            chooser.tightness = 0.9 if drawn % 3 == 1 and attempt % 2 else 0.35
            with suppress(Undefined, OverflowError, ZeroDivisionError):
                yield self._draw(chooser.choose), chooser.boldness
                drawn += 1

    def near(self, target: Mapping[str, float]) -> Iterator[dict[str, Real]]:
        """Yield points ever closer to the target, with ever longer numbers. A variable on a bound there stays on it."""
        sides: dict[str, int] = {}

        def choose(most: int, rows: Sequence[Row], variable: str) -> Number:
            ends, hint = _bounds(rows), Fraction(target.get(variable, 1)).limit_denominator(most)
            wanted = self._number(hint.numerator, hint.denominator)
            for side, end in enumerate(ends):
                if most == FINEST and end is not None and abs(float(end - wanted)) < 1e-4:
                    sides[variable] = side
            for x in ends[sides[variable]] if variable in sides else None, wanted, *ends:
                if x is not None and _fits(x, rows):
                    return x
            return _Chooser(self._number).choose(rows, variable)

        for most in FINEST, 1, 2, 4, 10, 100, 10_000:
            with suppress(Undefined, OverflowError, ZeroDivisionError):
                values = self._draw(partial(choose, most))
                if most != FINEST:
                    yield values

    def _exact(self, x: Real) -> Number:
        return self._number(x.numerator, x.denominator) if isinstance(x, Fraction) else x

    def _small_fit(self, rows: Sequence[Row], first: Sequence[Real]) -> Number:
        """Return the first of some values that fits, or else a small one, or else one on or near a bound."""
        low, high = _bounds(rows)
        near = [end + step for step in (0, 1) for end, step in ((low, step), (high, -step)) if end is not None]
        middle = [(low + high) * self._exact(Fraction(1, 2))] if low is not None and high is not None else []
        for x in chain(map(self._exact, (*first, *SMALL)), middle, near):
            if _fits(x, rows):
                return x
        raise Undefined("no value fits")

    def small_draws(self, attempts: int) -> Iterator[dict[str, Real]]:
        """Yield points whose values are among the very smallest wherever they can be."""
        random = Random(0)

        def choose(choices: Sequence[Fraction], rows: Sequence[Row], _: str) -> Number:
            return self._small_fit(rows, random.sample(choices, 2))

        for attempt in range(0 if self._impossible else attempts):
            with suppress(Undefined, OverflowError, ZeroDivisionError, TypeError):
                yield self._draw(partial(choose, SMALL[: 2 + min(attempt // 4, 4)]))

    def moved(self, values: Mapping[str, Real], variable: str, value: Fraction) -> dict[str, Real] | None:
        """Give one variable a new value. Each other keeps its own if that fits, or takes a small one that does."""

        def choose(rows: Sequence[Row], name: str) -> Number:
            if name == variable and not _fits(self._exact(value), rows):
                raise Undefined("the value does not fit")
            return self._small_fit(rows, [value if name == variable else values.get(name, SMALL[0])])

        with suppress(Undefined, OverflowError, ZeroDivisionError, TypeError):
            return self._draw(choose)
        return None

    @property
    def freedom(self) -> int:
        """Return how many variables are chosen, at most."""
        return sum(self._atoms[variable].kind in ("name", "call") for variable in self._plan)

    def corner(self, sides: Sequence[int], digits: int) -> dict[str, Real] | None:
        """Draw the corner that `sides` names, by 0, 1 or 2 for each variable, to within 10^-digits of open ends."""
        with suppress(Undefined, OverflowError, ZeroDivisionError):
            choose = _cornering(chain(sides, repeat(0)), self._number(1, 10**digits))
            return None if self._impossible else self._draw(choose)
        return None
