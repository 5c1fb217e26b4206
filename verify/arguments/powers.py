"""Chooses the laws of powers, exp and log that bear on some terms."""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, permutations

from ratecert.certificates.core.canonical import canonical, constant
from ratecert.certificates.core.sorts import EXP, LOG, POW
from ratecert.certificates.core.terms import Term, build, minus, number
from ratecert.verify.arguments.shapes import parts

MAX_PAIRED = 4
# A use is the name of a law with its values. Of the uses in one list, the first that applies is enough.
Use = tuple[str, *tuple[Term, ...]]


def sum_of_exponents(base: Term, one: Term, other: Term) -> list[Use]:
    whole: list[Use] = [("power-whole-sum", base, one, other)] if one.sort.whole and other.sort.whole else []
    return [*whole, ("power-sum", base, one, other)]


def _of_powers(powers: Sequence[Term], exps: Sequence[Term]) -> Iterator[Sequence[Use]]:
    for power in powers:
        base, exponent = power.args
        yield [
            ("power-positive", base, exponent),
            *([("power-nonnegative", base, exponent)] if exponent.sort.whole else []),
        ]
        yield [
            ("power-small", base, exponent),
            ("power-large", base, exponent),
            *([("power-order", base, number(1), exponent)] if exponent.sort.whole else []),
        ]
        yield from ([("power-exp", base, exponent, other.args[0])] for other in exps)
    for one, other in permutations(powers[:MAX_PAIRED], 2):
        (base, exponent), gap = one.args, canonical(minus(other.args[1], one.args[1]))
        if base == other.args[0]:
            falls: list[Use] = [("power-falls", base, exponent, other.args[1])]
            is_listed = (constant(gap) or 0) > 0 or build(POW, base, gap) in powers
            yield sum_of_exponents(base, exponent, gap) if is_listed else falls
        elif constant(gap) == 0:
            values = base, other.args[0], exponent
            names = ("power-order", "power-real-order") if exponent.sort.whole else ("power-real-order",)
            yield [(name, *values) for name in names]


def _of_exp_and_log(exps: Sequence[Term], logs: Sequence[Term]) -> Iterator[Use]:
    inner = {op: [each.args[0] for each in group] for op, group in (("exp", exps), ("log", logs))}
    for op, arguments in inner.items():
        for argument in arguments:
            yield from (
                (f"{op}-{name}", argument) for name in ("tangent", "reciprocal", *(["positive"] if op == "exp" else []))
            )
        yield from ((f"{op}-order", *pair) for pair in permutations(arguments, 2))
        for one, other in combinations_with_replacement(arguments, 2) if len(arguments) > 1 else ():
            yield f"{op}-opposite", one, other
            thirds = (third for third in arguments if third not in (one, other))
            yield from (("exp-sum" if op == "exp" else "log-product", one, other, third) for third in thirds)
    for s in inner["exp"]:
        yield from ((name, s, a) for a in inner["log"] for name in ("exp-log", "exp-minus-log"))


def uses(terms: Sequence[Term]) -> Iterator[Sequence[Use]]:
    exps, logs = (parts(terms, op)[: MAX_PAIRED - 1] for op in (EXP, LOG))
    yield from _of_powers(parts(terms, POW), exps)
    yield from ([use] for use in _of_exp_and_log(exps, logs))
