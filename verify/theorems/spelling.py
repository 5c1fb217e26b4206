"""Writes rational functions as short formulas. A root that was met stands in them as one symbol."""

from collections.abc import Mapping
from fractions import Fraction
from math import prod
from typing import Any

import sympy

from ratecert.certificates.core.quotients import Number, parts
from ratecert.certificates.core.sorts import SCALAR
from ratecert.certificates.core.terms import Term, build, joined, named, number
from ratecert.certificates.format.infix import from_plain
from ratecert.certificates.format.notation import plain


def symbol(term: Term) -> Any:
    return sympy.Symbol(plain(term))


def expression(term: Term) -> Any:
    def value(part: Term, args: list[Any]) -> Any:
        match part.op:
            case "number":
                return sympy.Rational(part.value)
            case "+" | "*":
                return (sympy.Add if part.op == "+" else sympy.Mul)(*args)
            case "-" | "/" | "^":
                return -args[0] if part.op == "-" else args[0] ** (args[1] if args[1:] else -1)
        return symbol(part)

    return term.fold(value)


def in_names(value: Number, inverses: Mapping[str, Any]) -> Any:
    """Write a number of a cell in the names, given each variable in those."""
    constant, factors = parts(value)
    sums = {
        factor: sympy.Add(*(sympy.Rational(c) * prod(inverses[name] for name in m) for m, c in factor.terms.items()))
        for factor in factors
    }
    return prod((sums[factor] ** power for factor, power in factors.items()), start=sympy.Rational(constant))


def _product(whole: Any) -> Term:
    constant, factors = whole.as_coeff_mul()
    powers = [factor.as_base_exp() for factor in factors]
    # A difference is turned round so that it takes in a minus, or so that its constant comes first.
    turnable = [
        i for i, (base, _) in enumerate(powers) if base.is_Add and any(a.could_extract_minus_sign() for a in base.args)
    ]
    for index in turnable:
        base, power = powers[index]
        if (constant < 0) if power % 2 else base.as_coeff_Add()[0] < 0:
            constant, powers[index] = constant * (-1) ** power, (-base, power)

    def side(coefficient: int, sign: int) -> list[Term]:
        own = [(_term(base), sign * int(power)) for base, power in powers if sign * power > 0]
        raised = [base if power == 1 else build("^", base, number(power)) for base, power in own]
        return raised if coefficient == 1 else [number(coefficient), *raised]

    above, below = side(abs(constant.p), 1) or [number(1)], side(constant.q, -1)
    term = joined("*", [*above, *([build("/", joined("*", below))] if below else [])])
    return build("-", term) if constant < 0 else term


def _term(whole: Any) -> Term:
    if whole.is_Symbol:
        return from_plain(whole.name) if "(" in whole.name else named(whole.name, SCALAR)
    if whole.is_Rational and whole >= 0:
        return number(Fraction(whole.p, whole.q))
    if not whole.is_Add:
        return _product(whole)
    return joined("+", sorted(map(_term, whole.as_ordered_terms()), key=lambda term: term.op == "-"))


def _without_squared_roots(whole: Any) -> Any:
    def is_squared_root(part: Any) -> bool:
        return bool(part.is_Pow and part.base.is_Symbol and part.base.name.startswith("sqrt(") and abs(part.exp) > 1)

    def lowered(part: Any) -> Any:
        halves = int(part.exp / 2)
        return expression(from_plain(part.base.name).args[0]) ** halves * part.base ** (part.exp - 2 * halves)

    return whole.replace(is_squared_root, lowered)


def spelt(whole: Any) -> Term:
    """Return the shorter of the factored and the expanded formula."""
    factored = sympy.factor(_without_squared_roots(sympy.factor(whole)))
    options = [factored, *([_without_squared_roots(sympy.expand(factored))] if sympy.count_ops(factored) < 25 else [])]
    return min(map(_term, options), key=lambda term: len(plain(term)))


def tidied(term: Term) -> Term:
    """Shorten a formula. It may then have a value where it had none."""
    return min(spelt(expression(term)), term, key=lambda each: len(plain(each)))
