"""Derives what many steps give from what one step gives, at a cost that grows as the logarithm of their number."""

from collections.abc import Callable, Iterable
from decimal import Context, Decimal
from fractions import Fraction
from typing import NamedTuple

from ratecert.certificates.axioms.writing import Written, summed, symbol, written
from ratecert.certificates.claims.derivations.leaves import linear
from ratecert.certificates.claims.derivations.moves import at, by_induction, generalised, last_term
from ratecert.certificates.core.logic import Sequent
from ratecert.certificates.core.sorts import INDEX
from ratecert.certificates.format.rationals import UP

# A stage holds a count, and upper bounds on that power of a factor and on the sum of the lower powers.
Stage = tuple[int, Fraction, Fraction]
COUNT = symbol("count", INDEX)


class _Power(NamedTuple):
    """The line says that so many steps multiply a size by at most the power."""

    length: int
    power: Decimal
    line: Sequent


def iterated(
    index: Written, size: Written, added: Written, stages: Iterable[Stage], step: Sequent, *signs: Sequent
) -> Sequent:
    """Bound the size at the last stage's count by the size at 0. Each count is twice the one before, or one more.

    The step says that the next size is at most factor * size + added. The signs say that both are nonnegative.
    """

    def later(count: int) -> Written:
        return written(size.replaced({index.name: index + count}))

    each, done, line = generalised(index, step), 0, linear(size <= size)
    for count, power, total in stages:
        lines = [line, at(generalised(index, line), index + done), *signs]
        if count > 2 * done:
            lines.append(at(each, index + 2 * done))
        done, line = count, linear(later(count) <= power * size + total * added, *lines)
    return at(generalised(index, line), 0)


def powered(
    index: Written,
    size: Callable[[Written], Written],
    factor: Fraction,
    count: int,
    step: Sequent,
    signs: Sequent,
    *,
    backwards: bool = False,
) -> Sequent:
    """Derive size(count) <= p size(0), or with the two swapped if `backwards`. Here p is `power_above(factor, count)`.

    The step says the same of neighbours, with the factor for p. The signs say that every size is nonnegative.
    """
    up = Context(prec=30 + count.bit_length() // 3, rounding=UP, Emin=-900)

    def stage(length: int, power: Decimal, *lines: Sequent) -> _Power:
        small, large = (index, index + length) if backwards else (index + length, index)
        line = linear(size(small) <= Fraction(power) * size(large), at(signs, large), *lines)
        return _Power(length, power, line)

    def joined(first: _Power, second: _Power) -> _Power:
        later = at(generalised(index, second.line), index + first.length)
        return stage(first.length + second.length, up.multiply(first.power, second.power), first.line, later)

    result, square = stage(0, Decimal(1)), stage(1, up.divide(factor.numerator, factor.denominator), step)
    for place in range(count.bit_length()):
        square = joined(square, square) if place else square
        result = joined(result, square) if count >> place & 1 else result
    return at(generalised(index, result.line), 0)


def geometric_sum(
    index: Written, size: Written, factor: Fraction, stages: Iterable[Stage], step: Sequent, sign: Sequent
) -> Sequent:
    """Bound a sum of sizes by a multiple of the first. Each is nonnegative, and at most `factor` times the last."""
    first, total = written(size.replaced({index.name: written(0)})), summed(index, COUNT, size)
    each, signs, split = generalised(index, step), generalised(index, sign), last_term(index, COUNT, size)
    positive = by_induction(COUNT, total >= 0, tuple, lambda before: [before, split, at(signs, COUNT)])
    grows = summed(index, COUNT + 1, size) <= factor * total + first
    lines = [split, last_term(index, COUNT + 1, size), at(each, COUNT)]
    growth = by_induction(COUNT, grows, tuple, lambda before: [before, *lines])
    return iterated(COUNT, total, first, stages, at(growth, COUNT), at(positive, COUNT), at(signs, 0))


def telescoped(index: Written, potential: Written, gain: Written, floor: Fraction, step: Sequent) -> Sequent:
    """Derive, for every count, that the potential and the gains so far are at most the first potential and the floors.

    The step says that the next potential and the gain are at most the potential and the floor.
    """
    first, last = (written(potential.replaced({index.name: count})) for count in (written(0), COUNT))
    lines = [at(generalised(index, step), COUNT), last_term(index, COUNT, gain)]
    claim = last + summed(index, COUNT, gain) <= first + floor * COUNT
    return by_induction(COUNT, claim, tuple, lambda before: [before, *lines])
