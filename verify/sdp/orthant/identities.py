"""Finds the identity that proves one demand, or the weights of a potential that meets them all."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from math import prod
from typing import Any

from ratecert.certificates.core.forms import Form, weighted
from ratecert.certificates.core.identities import Gram, Identity
from ratecert.certificates.core.polynomials import Polynomial, total
from ratecert.certificates.core.quotients import Number, factored, variable
from ratecert.certificates.core.statements import Fact
from ratecert.verify.sdp.orthant.program import Block
from ratecert.verify.sdp.orthant.scales import restored
from ratecert.verify.sdp.orthant.search import Found, Guide, Search
from ratecert.verify.sdp.orthant.system import (
    EQUALITY,
    FACT,
    SCALE,
    TERM,
    Exponents,
    Label,
    Row,
    System,
    clearing,
    polynomial_of,
    rows_of,
)

Groups = dict[Label, dict[Row, Number]]


def _cleared(demand: str, facts: Mapping[str, Fact]) -> tuple[Groups, dict[Label, Number]]:
    """Return the facts as groups that are taken from the goal, and what each was multiplied by."""
    groups, factors = {}, {}
    for name, fact in facts.items():
        label, rows = Label(EQUALITY if fact.equality else FACT, demand, name), rows_of(demand, fact.build())
        factors[label] = clearing(rows.values())
        groups[label] = {row: -factors[label] * x for row, x in rows.items()}
    return groups, factors


def _monomial(exponents: Exponents, variables: Sequence[str]) -> Number:
    return prod((variable(name) ** power for name, power in zip(variables, exponents, strict=True)), start=Fraction(1))


def _lowest(listed: Collection[Exponents]) -> Exponents:
    return tuple(map(min, zip(*listed, strict=True)))


def _unknowns(found: Found, values: Sequence[Any]) -> dict[Label, Number]:
    terms, variables = defaultdict[Label, dict[Exponents, Any]](dict), found.system.variables
    for scalar, value in zip(found.solution.program.scalars, values, strict=True):
        if value:
            terms[scalar.label][restored(scalar.exponents, scalar.label, found.ways)] = value
    unknowns = {}
    for label, own in terms.items():
        low = _lowest(own)
        shifted = {tuple(a - b for a, b in zip(exponents, low, strict=True)): x for exponents, x in own.items()}
        unknowns[label] = factored(polynomial_of(shifted, variables)) * _monomial(low, variables)
    return unknowns


def _gram(found: Found, block: Block, matrix: Any) -> Gram:
    variables = found.system.variables
    squares = [
        restored(exponents, (block.demand, block.space, symbol), found.ways) for symbol, exponents in block.elements
    ]
    low, frame = _lowest(squares), []
    for vector in block.frame:
        terms = defaultdict[str, list[Polynomial]](list)
        for index, weight in vector.items():
            halves = tuple((a - b) // 2 for a, b in zip(squares[index], low, strict=True))
            terms[block.elements[index][0]].append(polynomial_of({halves: weight}, variables))
        frame.append({symbol: total(parts) for symbol, parts in terms.items()})
    return Gram(block.space, _monomial(low, variables), frame, matrix)


def identity_for(demand: str, goal: Form[Any], facts: Mapping[str, Fact], guide: Guide) -> Identity | None:
    if not (rows := rows_of(demand, goal)):
        return Identity(Fraction(1), {})
    groups, factors = _cleared(demand, facts)
    factors[Label(SCALE)] = clearing(rows.values())
    groups[Label(SCALE)] = {row: factors[Label(SCALE)] * x for row, x in rows.items()}
    found = Search(System.of(groups, {}), {}, guide).found()
    if found is None:
        return None
    program, values, matrices = found.solution
    weights = {label: x * factors[label] for label, x in _unknowns(found, values).items()}
    grams = [_gram(found, block, matrix) for block, matrix in zip(program.blocks, matrices, strict=True)]
    return Identity(weights.pop(Label(SCALE)), {label.name: x for label, x in weights.items()}, grams)


class PotentialSearch:
    """Each demand has parts, a rest and facts. A term's weight is a sum of the functions of k in its `basis`.

    Their coefficients are rational functions of the cell's variables.
    """

    def __init__(self, demands: Mapping[str, Any], basis: Callable[[str, Number], Sequence[Number]]) -> None:
        self._basis = basis
        groups, factors = Groups(), dict[Label, Number]()
        every = [forms for demand in demands.values() for _, forms in demand.parts]
        # Of two names for one term, the later speaks of the iterate and not of a call.
        distinct = {tuple(forms[term] for forms in every): term for term in every[0]}.values()
        for name, demand in demands.items():
            goal = {Label(SCALE): rows_of(name, demand.rest)}
            for term in distinct:
                parts = [[(weight, forms[term]) for weight in basis(term, k)] for k, forms in demand.parts]
                for index, alike in enumerate(zip(*parts, strict=True)):
                    goal[Label(TERM, "", term, index)] = rows_of(name, weighted(alike))
            factor = clearing(x for rows in goal.values() for x in rows.values())
            for label, rows in goal.items():
                groups[label] = groups.get(label, {}) | {row: factor * x for row, x in rows.items()}
            facts, cleared = _cleared(name, demand.facts)
            groups, factors = groups | facts, factors | cleared
        self._system = System.of(groups, factors)

    def potentials(self, always: Mapping[str, int], guide: Guide) -> Iterator[dict[str, Number]]:
        """Yield ever longer roundings of one potential. Its variable k is the count of steps."""
        if (found := Search(self._system, always, guide).found()) is None:
            return
        for values in found.rounding.scalars():
            unknowns, weights = _unknowns(found, values), defaultdict[str, Number](Fraction)
            if all(x > 0 for s, x in zip(found.solution.program.scalars, values, strict=True) if s.label.role == SCALE):
                for label, x in unknowns.items():
                    if label.role == TERM:
                        weights[label.name] += (
                            x * self._basis(label.name, variable("k"))[label.place] / unknowns[Label(SCALE)]
                        )
                yield weights
