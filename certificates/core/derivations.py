"""A proof as numbered steps of text, such as `multiply, @3, @7`, and its replay from the statement alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from ratecert.certificates.core.atoms import Atoms
from ratecert.certificates.core.errors import Rejected, quoted
from ratecert.certificates.core.normalise import Theory
from ratecert.certificates.core.polynomials import Polynomial
from ratecert.certificates.core.rationals import parse_rational
from ratecert.certificates.core.rules import SIGNATURES, Line, Rules
from ratecert.certificates.core.terms import MAX_DEGREE, Statement

MAX_BITS = 20_000


@dataclass(frozen=True)
class Derivation:
    """`atoms` introduces the inner products and expectations that the steps mention, as `dot u v` or `mean a b`."""

    statement: Statement
    atoms: Sequence[str]
    steps: Sequence[str]


def _modest(p: Polynomial) -> Polynomial:
    """A few lines of repeated squaring would otherwise fill the memory."""
    for monomial, c in p.terms.items():
        if len(monomial) > 4 * MAX_DEGREE or max(c.numerator.bit_length(), c.denominator.bit_length()) > MAX_BITS:
            raise Rejected("a polynomial is past the limit of degree or digits")
    return p


def _polynomial(text: str) -> Polynomial:
    terms = (term.split(" ") for term in text.split(" + "))
    return _modest(Polynomial((tuple(sorted(rest)), parse_rational(first, "a coefficient")) for first, *rest in terms))


def _introduce(atoms: Atoms, text: str) -> None:
    kind, *parts = text.split(" ")
    if kind == "dot" and len(parts) == 2:
        atoms.dot(*map(Polynomial.monomial, parts))
    elif kind == "mean":
        atoms.mean(Polynomial.monomial(*parts))
    else:
        raise Rejected(f"{quoted(text)} introduces no quantity")


def _apply(rules: Rules, lines: dict[str, Line], step: str) -> Line:
    rule, *texts = step.split(", ")
    if rule not in SIGNATURES:
        raise Rejected(f"there is no rule {quoted(rule)}")
    kinds = SIGNATURES[rule].replace("*", "L" * (len(texts) - 1))
    if len(kinds) != len(texts) or any(k == "L" and text not in lines for k, text in zip(kinds, texts, strict=True)):
        raise Rejected(f"the arguments do not fit the rule {rule}")
    arguments = [lines[t] if k == "L" else _polynomial(t) if k == "P" else t for k, t in zip(kinds, texts, strict=True)]
    if (
        rule == "multiply"
        and sum(max(map(len, lines[t].polynomial.terms), default=0) + 1 for t in texts) > 8 * MAX_DEGREE
    ):
        raise Rejected("a product is past the limit of degree")
    line: Line = getattr(rules, rule)(*arguments)
    if rules.theory.atoms.is_vector(_modest(line.polynomial)):
        raise Rejected("a vector has no sign")
    return line


def verify_derivation(derivation: Derivation) -> None:
    rules = Rules(Theory.of(derivation.statement))
    for text in derivation.atoms:
        _introduce(rules.theory.atoms, text)
    lines: dict[str, Line] = {}
    for index, step in enumerate(derivation.steps):
        try:
            lines[f"@{index}"] = _apply(rules, lines, step)
        except Rejected as fault:
            raise Rejected(f"in step {index}, {fault}") from None
    if len(rules.defined) < len(rules.theory.guards):
        raise Rejected("a division or a root is not shown to be defined")
    if len(rules.concluded) < len(rules.theory.goals):
        raise Rejected("the steps do not reach the claim")
