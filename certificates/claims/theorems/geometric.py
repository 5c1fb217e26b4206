"""Takes apart a formula that has powers such as rho^(2 N), which no cell can evaluate."""

from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.quotients import variable
from ratecert.certificates.core.regions import evaluated
from ratecert.certificates.core.sorts import POW
from ratecert.certificates.core.terms import Term, build, number


class Geometric(NamedTuple):
    """The formula is first x ratio^(N - 1), where 0^0 is 1. Both may have N in them, but in no exponent."""

    first: Term
    ratio: Term


def has_powers(formula: Term) -> bool:
    return any(part.op == POW for part in formula.walk())


def _of_power(base: Term, exponent: Term) -> Geometric:
    powers = []
    if exponent.symbols == {"N"} and not has_powers(base):
        with suppress(Rejected):
            later = variable("steps")
            first, any_later = (evaluated(exponent, {"N": n}) for n in (Fraction(1), 1 + later))
            powers = [x for x in (first, (any_later - first) / later) if isinstance(x, Fraction) and x.denominator == 1]
    if len(powers) == 2:
        return Geometric(*(build("^", base, number(power)) for power in powers))
    raise Rejected("an exponent that is no number must be a whole multiple of N plus a whole number")


def geometric(formula: Term) -> Geometric:
    if not has_powers(formula):
        return Geometric(formula, number(1))
    if formula.op == POW:
        return _of_power(*formula.args)
    if formula.op == "^":
        return Geometric(*(formula.rebuilt([part, formula.args[1]]) for part in geometric(formula.args[0])))
    if formula.op in ("*", "/"):
        return Geometric(*map(formula.rebuilt, zip(*map(geometric, formula.args), strict=True)))
    raise Rejected("a power with N in its exponent must be a factor of the whole bound, as in L*max(a, b)^N")
