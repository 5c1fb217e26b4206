"""Reads and writes the cuts of a region, and the identities that hold in its cells."""

import re
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from ratecert.certificates.core.errors import InputError, Rejected, quoted
from ratecert.certificates.core.identities import Gram, Identity
from ratecert.certificates.core.polynomials import Polynomial
from ratecert.certificates.core.quotients import MAX_DEGREE, Number, factored, parts
from ratecert.certificates.core.regions import Cut
from ratecert.certificates.format.fields import Field, require_common_denominator
from ratecert.certificates.format.rationals import exact_text, parse_rational

MAX_FRAME = 400


def _polynomial_text(polynomial: Polynomial) -> str:
    def powers(monomial: tuple[str, ...]) -> list[str]:
        return [f"{name}^{power}".removesuffix("^1") for name, power in Counter(monomial).items()]

    return " + ".join(" ".join([str(c), *powers(monomial)]) for monomial, c in sorted(polynomial.terms.items()))


def _power(text: str, where: str, base: str = "[^^]+") -> tuple[str, int]:
    match = re.fullmatch(rf"({base})(?:\^(-?[0-9]{{1,3}}))?", text)
    if match is None:
        raise InputError(f"{where} has {quoted(text)} in place of a power")
    return match[1], int(match[2] or 1)


def _polynomial(text: str, where: str) -> Polynomial:
    """Read such as `3 + -2 p_mu^2 p_tau`."""
    terms = []
    for first, *rest in (term.split(" ") for term in text.split(" + ")):
        powers = [_power(each, where) for each in rest]
        if sum(abs(power) for _, power in powers) > MAX_DEGREE or any(power < 0 for _, power in powers):
            raise InputError(f"{where} has a negative power, or a degree past the limit of {MAX_DEGREE}")
        terms.append((tuple(sorted(name for name, n in powers for _ in range(n))), parse_rational(first, where)))
    require_common_denominator(c for _, c in terms)
    return Polynomial(terms)


def number_text(number: Number) -> str:
    constant, factors = parts(number)
    powers = (f"({_polynomial_text(factor)})^{power}".removesuffix("^1") for factor, power in factors.items())
    return " * ".join([str(constant), *powers])


def _number(field: Field) -> Number:
    """Read such as `3/2 * (1 + 1 p_mu)^-2 * (1 p_L)`."""
    first, *others = field.text().split(" * ")
    found: Number = parse_rational(first, field.where)
    for text in others:
        bracketed, power = _power(text, field.where, r"\([^()]+\)")
        factor = factored(_polynomial(bracketed[1:-1], field.where))
        if abs(parts(factor)[0]) != 1 or not parts(factor)[1]:
            raise InputError(f"{field.where} must have all of its constant factor in front")
        try:
            found *= factor**power
        except Rejected as fault:
            raise InputError(f"{field.where} is no usable number: {fault}") from None
    return found


def _gram(field: Field) -> Gram:
    field.only("space", "weight", "frame", "matrix")
    frame = [
        {symbol: _polynomial(part.text(), part.where) for symbol, part in vector.members().items()}
        for vector in field["frame"].elements()
    ]
    lower = [[parse_rational(x, row.where) for x in row.text().split()] for row in field["matrix"].elements()]
    if len(frame) > MAX_FRAME or list(map(len, lower)) != list(range(1, len(frame) + 1)):
        raise InputError(f"{field.where} needs a lower triangle, with a row for each of at most {MAX_FRAME} vectors")
    require_common_denominator(entry for row in lower for entry in row)
    matrix = [[lower[max(i, j)][min(i, j)] for j in range(len(lower))] for i in range(len(lower))]
    return Gram(field["space"].text(), _number(field["weight"]), frame, matrix)


def _gram_document(gram: Gram) -> dict[str, Any]:
    frame = [{symbol: _polynomial_text(p) for symbol, p in vector.items()} for vector in gram.frame]
    lower = [" ".join(exact_text(Fraction(x)) for x in row[: i + 1]) for i, row in enumerate(gram.matrix)]
    return {"space": gram.space, "weight": number_text(gram.weight), "frame": frame, "matrix": lower}


def read_identity(field: Field) -> Identity:
    weights = {name: _number(x) for name, x in field.only("scale", "weights", "squares")["weights"].members().items()}
    return Identity(_number(field["scale"]), weights, list(map(_gram, field["squares"].elements())))


def identity_document(identity: Identity) -> dict[str, Any]:
    weights, squares = {name: number_text(x) for name, x in identity.weights.items()}, identity.grams
    return {"scale": number_text(identity.scale), "weights": weights, "squares": list(map(_gram_document, squares))}


def read_tree(field: Field, read_proof: Callable[[Field], Any]) -> Any:
    """Read a tree that is listed from its root down, since its depth would pass the limit of nesting."""
    nodes = field.elements()[::-1]

    def tree(depth: int) -> Any:
        if not nodes or depth > MAX_FRAME // 4:
            raise InputError(f"{field.where} ends too soon, or has too many cuts in a row")
        if (node := nodes.pop()).value is None or "cut" not in node:
            return None if node.value is None else read_proof(node)
        value = _number(node["value"]) if "value" in node.only("cut", "value", "cases") else None
        return Cut(node["cut"].text(), value, [tree(depth + 1) for _ in range(node["cases"].count())])

    whole = tree(0)
    if nodes:
        raise InputError(f"{field.where} has entries past its end")
    return whole


def tree_document(tree: Any, write_proof: Callable[[Any], dict[str, Any]]) -> list[Any]:
    if not isinstance(tree, Cut):
        return [None if tree is None else write_proof(tree)]
    head = {"cut": tree.name, **({} if tree.value is None else {"value": number_text(tree.value)})}
    return [head | {"cases": len(tree.parts)}, *(x for part in tree.parts for x in tree_document(part, write_proof))]
