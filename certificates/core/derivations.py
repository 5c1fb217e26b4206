"""A derivation is a list of steps, each of which applies one rule. `check` alone decides whether it is a proof."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ratecert.certificates.core.combinations import Combination
from ratecert.certificates.core.errors import ROOM, Rejected, quoted
from ratecert.certificates.core.polynomials import Polynomial
from ratecert.certificates.core.rules import SIGNATURES, Line, Rules
from ratecert.certificates.core.statements import Statement

MAX_BITS, MAX_DEGREE = 20_000, 400
ARGUMENTS = {"L": int, "P": Polynomial, "T": str, "C": Combination}


class Step(NamedTuple):
    """A step applies a rule, and a rejection names its `place`. A whole-number argument is the line of that step."""

    rule: str
    arguments: tuple[int | Polynomial | str | Combination, ...]
    place: str


def modest(p: Polynomial) -> Polynomial:
    """Reject a polynomial past the limits, since a few lines of repeated squaring would fill the memory."""
    for monomial, c in p.terms.items():
        if len(monomial) > MAX_DEGREE or max(abs(c.numerator), c.denominator).bit_length() > MAX_BITS * ROOM.get():
            raise Rejected("a polynomial is past the limit of degree or digits")
    return p


def argument_kinds(rule: str, count: int) -> str:
    """Return a letter of `ARGUMENTS` for each of so many arguments."""
    if rule not in SIGNATURES:
        raise Rejected(f"there is no rule {quoted(rule)}")
    kinds = SIGNATURES[rule].replace("*", "L" * (count - 1))
    if len(kinds) != count:
        raise Rejected(f"the arguments do not fit the rule {rule}")
    return kinds


def _apply(rules: Rules, lines: list[Line], step: Step) -> Line:
    for kind, argument in zip(argument_kinds(step.rule, len(step.arguments)), step.arguments, strict=True):
        if not isinstance(argument, ARGUMENTS[kind]) or (isinstance(argument, int) and not 0 <= argument < len(lines)):
            raise Rejected(f"the arguments do not fit the rule {step.rule}")
    arguments: list[Any] = [lines[each] if isinstance(each, int) else each for each in step.arguments]
    if step.rule == "multiply":
        degrees = (max(map(len, factor.polynomial.terms), default=0) + 1 for factor in arguments)
        if sum(degrees) > 2 * MAX_DEGREE:
            raise Rejected("a product is past the limit of degree")
    line: Line = getattr(rules, step.rule)(*arguments)
    if rules.statement.atoms.is_vector(modest(line.polynomial)):
        raise Rejected("a vector has no sign")
    return line


def check(statement: Statement, steps: Iterable[Step]) -> list[Line]:
    """Return the line that each step gives, if together they prove the statement. Otherwise raise `Rejected`."""
    rules, lines = Rules(statement), list[Line]()
    for step in steps:
        try:
            lines.append(_apply(rules, lines, step))
        except Rejected as fault:
            raise Rejected(f"in {step.place}, {fault}") from None
    if len(rules.defined) < len(statement.guards):
        raise Rejected("a division or a root is not shown to be defined")
    if len(rules.concluded) < len(statement.goals):
        raise Rejected("the steps do not reach the claim")
    return lines
