"""Finds weighted products of facts that add up to a contradiction, with the weights from linear programming."""

from collections.abc import Sequence
from itertools import combinations_with_replacement
from math import comb

from ratecert.certificates.core.polynomials import ONE, Polynomial, product
from ratecert.certificates.core.rules import Line
from ratecert.certificates.core.statements import NONNEGATIVE, POSITIVE
from ratecert.solvers.arrays.exact import rational_matrix, reduced, to_fraction
from ratecert.verify.formulas.algebra import content, height
from ratecert.verify.formulas.deduction import Deduction

MAX_PRODUCTS, MAX_FACTORS, MAX_TERMS = 2500, 4, 150_000


def nearest(facts: Sequence[Line], p: Polynomial, most: int) -> list[Line]:
    """Return the facts linked to p through shared variables, those that bring in the fewest new ones first."""
    chosen: list[Line] = []
    seen, left = set(p.variables), list({line.polynomial: line for line in facts}.values())
    while len(chosen) < most and (linked := [line for line in left if not seen.isdisjoint(line.polynomial.variables)]):
        chosen.append(best := min(linked, key=lambda line: len(line.polynomial.variables - seen)))
        left.remove(best)
        seen |= best.polynomial.variables
    return chosen


def _weights(columns: list[Polynomial], strict: list[bool]) -> dict[int, Polynomial] | None:
    """Find exact nonnegative weights, at a vertex, under which the columns cancel and the strict ones weigh 1."""
    from scipy import sparse
    from scipy.optimize import linprog

    rows = {monomial: row for row, monomial in enumerate(dict.fromkeys(m for p in columns for m in p.terms), 1)}
    entries = [(1.0, 0, column) for column, counts in enumerate(strict) if counts]
    for column, p in enumerate(columns):
        largest = height(p)
        entries += [(float(c / largest), rows[monomial], column) for monomial, c in p.terms.items()]
    values, *places = zip(*entries, strict=True)
    matrix = sparse.csc_matrix((values, tuple(places)), (len(rows) + 1, len(columns)))
    costs = [len(p.terms) for p in columns]
    result = linprog(costs, A_eq=matrix, b_eq=[1] + [0] * len(rows), method="highs-ds", options={"time_limit": 5})
    if result.status != 0:
        return None
    support = [column for column, weight in enumerate(result.x) if weight > 0]
    monomials = dict.fromkeys(monomial for column in support for monomial in columns[column].terms)
    system = [[*(columns[column].terms.get(monomial, 0) for column in support), 0] for monomial in monomials]
    echelon, pivots = reduced(rational_matrix([*system, [*(int(strict[column]) for column in support), 1]]))
    if len(support) in pivots or any(row[-1] < 0 for row in echelon):
        return None
    return {support[pivot]: ONE * to_fraction(row[-1]) for row, pivot in zip(echelon, pivots, strict=True) if row[-1]}


def by_products(rules: Deduction, facts: Sequence[Line], p: Polynomial, strict: bool) -> Line | None:
    denial = rules.assume(-p, NONNEGATIVE if strict else POSITIVE)
    lines = [denial, *nearest(facts, p, 30)]
    primitive = [line.polynomial * (1 / content(line.polynomial)) for line in lines]
    choices: list[tuple[int, ...]] = [()]
    for count in range(1, MAX_FACTORS + 1):
        if (
            comb(len(lines) + count, count) > MAX_PRODUCTS
            or sum(len(q.terms) for q in primitive) ** count > MAX_TERMS * count
        ):
            break
        choices += combinations_with_replacement(range(len(lines)), count)
        columns = [product(lines[index].polynomial for index in choice) for choice in choices]
        if weights := _weights(columns, [all(lines[i].sign == POSITIVE for i in choice) for choice in choices]):
            terms = [rules.multiply(rules.constant(w), *(lines[i] for i in choices[c])) for c, w in weights.items()]
            if strict:
                return rules.split(p, rules.assume(p, POSITIVE), rules.absurd(rules.add(*terms), p, POSITIVE))
            return rules.split(-p, rules.absurd(rules.add(*terms), p, NONNEGATIVE), rules.assume(p, NONNEGATIVE))
    return None
