"""Exact points at which a system's conditions hold, drawn one variable at a time, often on a bound."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from random import Random

from ratecert.certificates.formulas.polynomials import Polynomial, product
from ratecert.certificates.formulas.surds import Real, Surd, Undefined, reciprocal, sign, square_root
from ratecert.certificates.formulas.theory import NONNEGATIVE, POSITIVE, ZERO, Condition, Ratio, Theory
from ratecert.verify.formulas.algebra import by_power, simplest, triangular_order, value_of
from ratecert.verify.formulas.concrete import SIMPLE

NONZERO = "!="
_ALLOWED = {POSITIVE: (1,), NONNEGATIVE: (0, 1), ZERO: (0,), NONZERO: (-1, 1)}
CANDIDATES = 10


def negated(condition: Condition) -> Condition:
    opposite = {POSITIVE: NONNEGATIVE, NONNEGATIVE: POSITIVE, ZERO: NONZERO}
    return Condition(condition.ratio.negative(), opposite[condition.sign])


def definedness(theory: Theory) -> list[Condition]:
    return [Condition(guard.ratio, NONZERO if guard.divides else NONNEGATIVE) for guard in theory.guards]


def _variables(ratio: Ratio) -> frozenset[str]:
    return ratio.numerator.variables.union(*(divisor.variables for divisor in ratio.divisors))


def _quotient(ratio: Ratio, values: dict[str, Real]) -> Real:
    value = value_of(ratio.numerator, values)
    return value * reciprocal(value_of(product(ratio.divisors.elements()), values)) if ratio.divisors else value


def _rational(value: Real | None) -> Fraction | None:
    return Fraction(float(value)) if isinstance(value, Surd) else value


def _inside(low: Fraction | None, high: Fraction | None, random: Random, boldness: int) -> Fraction:
    simple = [x for x in SIMPLE[: 4 + boldness // 2] if (low is None or low < x) and (high is None or x < high)]
    extreme = random.random() < min(boldness / 80, 0.35)
    if simple and not extreme:
        return random.choice(simple)
    share = (
        Fraction(1, 10 ** random.randint(1, 2 + min(boldness // 10, 7)))
        if extreme
        else Fraction(1, random.randint(2, 4))
    )
    if low is None or high is None or low >= high:
        end = low if low is not None else high if high is not None else Fraction(0)
        direction = 1 if low is not None else -1 if high is not None else random.choice((-1, 1))
        reach = direction * (abs(end) or 1) * share ** random.choice((-1, 1))
    else:
        end, reach = random.choice(((low, (high - low) * share), (high, (low - high) * share)))
    return simplest(*sorted((end + reach / 2, end + reach * 3 / 2)))


def _choose(rows: list[tuple[list[Real], str]], random: Random, boldness: int) -> Real:
    """A value at which each polynomial, given by its coefficients, has its sign."""
    lows: list[Real] = []
    highs: list[Real] = []
    for row, wanted in rows:
        if wanted != NONZERO and len(row) > 1 and sign(row[1]) and not any(map(sign, row[2:])):
            end = -row[0] * reciprocal(row[1])
            lows += [end] * (wanted == ZERO or sign(row[1]) > 0)
            highs += [end] * (wanted == ZERO or sign(row[1]) < 0)
    low, high = max(lows, default=None), min(highs, default=None)
    ends = [end for end in (low, high) if end is not None]
    if len(ends) == 2 and ends[0] > ends[1]:
        raise Undefined("the bounds cross")
    for _ in range(CANDIDATES):
        if ends and (random.random() < 0.45 or low == high):
            x = random.choice(ends)
        else:
            x = _inside(_rational(low), _rational(high), random, boldness)
        values = (sum((math.prod([x] * k, start=c) for k, c in enumerate(row)), Fraction(0)) for row, _ in rows)
        if all(sign(value) in _ALLOWED[wanted] for value, (_, wanted) in zip(values, rows, strict=True)):
            return x
    raise Undefined("no value fits")


class Sampler:
    def __init__(self, theory: Theory, conditions: Sequence[Condition]) -> None:
        self._theory = theory
        cleared = [
            (c.ratio.numerator if c.sign == NONZERO else c.cleared({d: d for d in c.ratio.divisors}), c.sign)
            for c in (*conditions, *definedness(theory))
        ]
        self._impossible = any(not p.variables and sign(Fraction(p.constant)) not in _ALLOWED[s] for p, s in cleared)
        needs = {label: frozenset[str]().union(*map(_variables, parts)) for label, parts in theory.arguments.items()}
        computed = {label for label in needs if theory.atoms[label].kind != "call"}
        binding = [(p, s == ZERO) for p, s in cleared if s != NONZERO]
        order = triangular_order(binding, lambda variable: 10 * (variable in computed), needs)
        order = sorted({variable for p, _ in cleared for variable in p.variables} - set(order)) + order
        self._plan: dict[str, list[tuple[Polynomial, str]]] = {variable: [] for variable in order}
        for p, wanted in cleared:
            if p.variables:
                self._plan[max(p.variables, key=order.index)].append((p, wanted))

    def _draw(self, random: Random, boldness: int) -> dict[str, Real]:
        values: dict[str, Real] = {}
        calls: list[tuple[str, list[Real], str]] = []
        for variable, conditions in self._plan.items():
            node, parts = self._theory.atoms[variable].node, self._theory.arguments.get(variable, ())
            arguments = [_quotient(ratio, values) for ratio in parts]
            if node is None or not arguments:
                forced = None
            elif node.op == "call":
                forced = next(
                    (values[other] for name, at, other in calls if name == node.name and at == arguments), None
                )
                calls.append((node.name, arguments, variable))
            else:
                forced = square_root(arguments[0]) if len(parts) == 1 else (min if node.op == "min" else max)(arguments)
            if forced is None:
                rows = [([value_of(c, values) for c in by_power(p, variable)], wanted) for p, wanted in conditions]
                values[variable] = _choose(rows, random, boldness)
                continue
            values[variable] = forced
            if any(sign(value_of(p, values)) not in _ALLOWED[wanted] for p, wanted in conditions):
                raise Undefined("a value that follows from the others does not fit")
        return values

    def draws(self, attempts: int, stride: int = 1) -> Iterator[tuple[dict[str, Real], int]]:
        """Each with its boldness: the first are the simplest, and later ones reach for extremes."""
        random = Random(0)
        for attempt in range(0 if self._impossible else attempts):
            with suppress(Undefined, OverflowError):
                yield self._draw(random, attempt * stride), attempt * stride
