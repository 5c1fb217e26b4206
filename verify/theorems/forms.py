"""Proposes the form of a formula from its values at points: a short product of powers of factors that are at hand."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import sympy
from scipy.optimize import Bounds, LinearConstraint, milp

from ratecert.certificates.axioms.noise import VARIANCES
from ratecert.certificates.claims.theorems.conjectures import Conjecture, exactly
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.terms import Term, joined, minus
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.witnesses.surds import nearly
from ratecert.verify.targets import logarithm
from ratecert.verify.theorems.proving import MAX_DEGREE
from ratecert.verify.theorems.spelling import expression, spelt

MAX_POWER = 8
# One more power of a sum, or of a name, must narrow the logarithm of the ratios by this much.
SUM_PRICE, NAME_PRICE = 0.12, 0.02
# A rate on quadratics is taken to be the best one if its gap is within this share of the estimate.
TIGHT = 2e-3
SHIFTS = (1, 2, 3, sympy.Rational(1, 2), 5)
_N = sympy.Symbol("N")
Samples = Sequence[tuple[Weights, float]]


def factors_for(conjecture: Conjecture, rates: Sequence[Any] = ()) -> list[Any]:
    """List the names, some simple sums, and the factors of the hypotheses, the steps and the rates' gaps."""
    parameters = conjecture.family.parameters
    slacks = [minus(*each.args) for each in conjecture.hypotheses]
    formulas = [*slacks, *(formula for formula in parameters.values() if "k" not in formula.symbols)]
    roots = [part for formula in formulas for part in formula.walk() if part.op == "sqrt"]
    variances = sympy.Add(*(expression(formula) for name, formula in parameters.items() if name in VARIANCES))
    wholes = [*map(expression, [*formulas, *roots]), *(1 - rate for rate in rates), variances]
    sides = (side for whole in wholes for side in sympy.fraction(sympy.together(whole)))
    factors = [factor for side in sides for factor, _ in sympy.factor_list(side)[1]]
    ordered = [each.args for each in conjecture.hypotheses if {arg.op for arg in each.args} == {"name"}]
    sums = [expression(high) + weight * expression(low) for low, high in ordered for weight in (1, 2, 4)]
    limits = [map(expression, each.args) for each in conjecture.hypotheses if "<" in each.op]
    ratios = [1, *(sympy.cancel(low / high) for low, high in limits if low != 0 and high != 0)]
    counts = [_N * ratio + shift for ratio in ratios for shift in SHIFTS]
    shifted = [] if conjecture.is_rate else [sympy.fraction(sympy.together(count))[0] for count in counts]
    return list(dict.fromkeys([*map(sympy.Symbol, conjecture.names), *factors, *shifted, *sums]))


def _logarithms(factors: Sequence[Any], samples: Samples) -> dict[Any, list[float]]:
    """Keep the factors that have one sign at all the samples, turned so that this is positive."""
    usable = {}
    for factor in factors:
        with suppress(Rejected):
            values = [nearly(exactly(spelt(factor), point)) for point, _ in samples]
            if min(values) > 0 or max(values) < 0:
                usable[factor if values[0] > 0 else -factor] = [logarithm(abs(value)) for value in values]
    return usable


def _order(factor: Any) -> float:
    return 0.5 if str(factor).startswith("sqrt(N") else float(sympy.degree(factor, _N))


def _fitted(logs: Mapping[Any, Sequence[float]], samples: Samples, order: float | None) -> dict[Any, int] | None:
    """Return the whole powers whose product is nearest to a constant times the values, with that order in N."""
    targets, count = [math.log(value) for _, value in samples], len(logs)
    features = np.array(list(logs.values())).reshape(count, len(targets)).T
    signed, ones, orders = np.hstack([features, -features]), np.ones((len(targets), 1)), np.array([*map(_order, logs)])
    constraints = [
        LinearConstraint(np.hstack([signed, ones, 0 * ones]), -np.inf, targets),
        LinearConstraint(np.hstack([signed, 0 * ones, ones]), targets, np.inf),
        *([] if order is None else [LinearConstraint(np.r_[orders, -orders, 0, 0], order, order)]),
    ]
    prices = [NAME_PRICE if factor.is_Symbol else SUM_PRICE for factor in logs]
    # A factor that grows with N may only divide.
    highest = [0 if factor.has(_N) else MAX_POWER for factor in logs] + [MAX_POWER] * count
    found = milp(
        np.r_[prices, prices, -1, 1],
        constraints=constraints,
        integrality=[1] * 2 * count + [0, 0],
        bounds=Bounds([0] * 2 * count + [-np.inf] * 2, highest + [np.inf] * 2),
        options={"node_limit": 20_000},
    )
    powers = None if found.x is None else found.x[:count] - found.x[count : 2 * count]
    return None if powers is None else dict(zip(logs, map(round, powers), strict=True))


def forms(factors: Sequence[Any], samples: Samples) -> Iterator[Any]:
    """Yield the product that fits best, then one of names alone, and then both again with a slower fall in N."""
    logs, seen = _logarithms(factors, samples), []
    plain = {factor: values for factor, values in logs.items() if factor.is_Symbol}
    best = _fitted(logs, samples, None) or {}
    fastest = max(sum(power * _order(factor) for factor, power in best.items()), -MAX_DEGREE)
    for order in np.arange(fastest, max(fastest, 0) + 0.25):
        for powers in filter(None, (_fitted(each, samples, order) for each in (logs, plain))):
            if (form := sympy.Mul(*(factor**power for factor, power in powers.items()))) not in seen:
                seen.append(form)
                yield form
    if not seen:
        yield sympy.Integer(1)


def largest_of(rates: Sequence[Any], samples: Samples) -> Term | None:
    """Return the largest of a few of the rates, if that has the sampled gap at every point."""
    matches, chosen, left = dict[Term, set[int]](), list[Term](), set(range(len(samples)))
    for rate in map(spelt, rates):
        with suppress(Rejected):
            errors = (abs(1 - nearly(exactly(rate, point)) - gap) / gap for point, gap in samples)
            matches[rate] = {index for index, error in enumerate(errors) if error <= TIGHT}
    if set[int]().union(*matches.values()) != left:
        return None
    while left:
        chosen.append(max(matches, key=lambda rate: len(matches[rate] & left)))
        left -= matches[chosen[-1]]
    return joined("max", chosen)
