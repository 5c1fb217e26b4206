"""Reads and writes exact numbers as text, and rounds them towards a chosen side."""

import re
from collections.abc import Mapping
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction

from ratecert.certificates.core.errors import InputError, quoted
from ratecert.certificates.core.forms import Symbolic

MAX_DIGITS, MAX_PARAMETER_DIGITS = 2000, 200
Weights = Mapping[str, Fraction]
DOWN, UP, NEAREST = ROUND_FLOOR, ROUND_CEILING, ROUND_HALF_EVEN
# A caller gives a number or a formula. A float stands for the decimal that it prints as.
Value = Fraction | Decimal | int | float | str

_NUMBER = re.compile(r"[-+]?(?:\d+/\d+|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE](?P<exponent>[-+]?\d+))?)", re.ASCII)


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def parse_rational(text: str, what: str) -> Fraction:
    """Read `0.1`, `1e-4` or `1/34` exactly."""
    if len(text) > MAX_DIGITS:
        raise InputError(f"{what} is longer than the limit of {MAX_DIGITS} characters")
    match = _NUMBER.fullmatch(text)
    if match is None:
        raise InputError(f"{what} must be a finite number such as 0.1, 1e-4 or 1/34, not {quoted(text)}")
    if abs(int(match["exponent"] or 0)) + len(text) > MAX_DIGITS:
        raise InputError(f"the exponent of {what} is too large: {quoted(text)} has over {MAX_DIGITS} digits")
    try:
        return Fraction(text)
    except ZeroDivisionError:
        raise InputError(f"{what} divides by zero") from None


def bits(value: Fraction | int) -> int:
    return 0 if isinstance(value, Symbolic) else max(value.numerator.bit_length(), value.denominator.bit_length())


def _decimal(value: Fraction, digits: int, side: str) -> Decimal:
    context = Context(prec=digits, rounding=side)
    return context.normalize(context.divide(Decimal(value.numerator), Decimal(value.denominator)))


def rounded(value: Fraction, digits: int, side: str = NEAREST) -> Fraction:
    """Round to so many significant digits."""
    return Fraction(_decimal(value, digits, side))


def power_above(base: Fraction, exponent: int) -> Fraction:
    """Bound base^exponent from above, for a base from 0 to 1. Products round up, and none falls far below 1e-900."""
    context = Context(prec=30 + exponent.bit_length() // 3, rounding=UP, Emin=-900)
    square, result = context.divide(Decimal(base.numerator), Decimal(base.denominator)), Decimal(1)
    while exponent > 0:
        result = context.multiply(result, square) if exponent % 2 else result
        square, exponent = context.multiply(square, square), exponent // 2
    return Fraction(result)


def decimal_text(value: Fraction, side: str = NEAREST, digits: int = 4) -> str:
    number = _decimal(value, digits, side)
    return format(number, "f" if -4 <= number.adjusted() < 7 else "e").replace("e+", "e")


def ratio_text(value: Fraction) -> str:
    """Spell a fraction as `str` does, but for any number of digits."""
    return f"{Decimal(value.numerator)}/{Decimal(value.denominator)}".removesuffix("/1")


def exact_text(value: Fraction) -> str:
    """Spell a number exactly: as a decimal where there is one that is not much longer, or else as a quotient."""
    if isinstance(value, Symbolic):
        return str(value)
    quotient = ratio_text(value)
    decimal = decimal_text(value, digits=len(quotient) + 3)
    return decimal if Fraction(Decimal(decimal)) == value and len(decimal) <= len(quotient) + 2 else quotient


def rate_text(rate: Fraction) -> str:
    """Spell a rate exactly, through its gap to 1 where that is the more readable."""
    return f"1 - {exact_text(1 - rate)}" if Fraction(9, 10) < rate < 1 else exact_text(rate)


def sum_text(weights: Mapping[str, Fraction]) -> str:
    parts = [
        f"{'-' if weight < 0 else '+'} {'' if abs(weight) == 1 else exact_text(abs(weight)) + ' '}{name}"
        for name, weight in weights.items()
        if weight
    ]
    text = " ".join(parts) or "+ 0"
    return text[0].strip("+") + text[2:]


def require_modest(name: str, value: Fraction) -> None:
    if bits(value) and max(abs(value.numerator), value.denominator) >= 10**MAX_PARAMETER_DIGITS:
        raise InputError(f"{name} is past the limit of {MAX_PARAMETER_DIGITS} digits in a numerator or denominator")
