"""Divides polynomials with whole coefficients, and takes their square roots."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache
from math import isqrt, prod
from zlib import crc32

from ratecert.certificates.core.polynomials import Monomial, Polynomial, Rational


def leading(terms: Collection[Monomial]) -> Monomial:
    """Return the greatest monomial, in an order that multiplication keeps."""
    return max(zip(map(len, terms), terms, strict=True))[1]


@lru_cache(maxsize=4096)
def degrees(whole: Polynomial) -> dict[str, int]:
    return {name: max(monomial.count(name) for monomial in whole.terms) for name in whole.variables}


@lru_cache(maxsize=4096)
def probe(whole: Polynomial) -> Rational:
    """Return the value at one fixed point of positive integers, which tells most polynomials apart at once."""
    point = {name: 100 + crc32(name.encode()) % 900 for name in whole.variables}
    return sum(prod(map(point.__getitem__, monomial), start=c) for monomial, c in whole.terms.items())


def end_of(whole: Polynomial, name: str, end: Callable[[Iterable[int]], int]) -> tuple[int, Polynomial]:
    """Return the least or the greatest power of a variable, with its coefficient."""
    power = end(monomial.count(name) for monomial in whole.terms)
    kept = ((monomial, c) for monomial, c in whole.terms.items() if monomial.count(name) == power)
    return power, Polynomial((tuple(other for other in monomial if other != name), c) for monomial, c in kept)


def _over(terms: Mapping[Monomial, Rational], divisor: Polynomial) -> tuple[Monomial, int] | None:
    """Divide one leading term by the other."""
    rest, below = list(above := leading(terms)), leading(divisor.terms)
    for name in below:
        if name not in rest:
            return None
        rest.remove(name)
    whole, left = divmod(terms[above], divisor.terms[below])
    return None if left else (tuple(rest), whole)


def divided(whole: Polynomial, divisor: Polynomial) -> Polynomial | None:
    if probe(divisor) and probe(whole) % probe(divisor):
        return None
    rest, found = dict(whole.terms), []
    while rest:
        if (term := _over(rest, divisor)) is None:
            return None
        found.append(term)
        for monomial, c in divisor.terms.items():
            if left := rest.pop(key := tuple(sorted(monomial + term[0])), 0) - c * term[1]:
                rest[key] = left
    return Polynomial(found)


def square_root(whole: Polynomial) -> Polynomial | None:
    top = leading(whole.terms)
    root = first = Polynomial([(top[::2], isqrt(abs(int(whole.terms[top]))))])
    if (first * first).terms != {top: whole.terms[top]}:
        return None
    while (rest := whole - root * root) and (term := _over(rest.terms, 2 * first)):
        root += Polynomial([term])
    return None if rest else root
