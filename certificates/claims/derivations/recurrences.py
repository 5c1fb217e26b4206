"""Derives what many steps give from what one step gives, at a cost that grows as the logarithm of their number."""

from collections.abc import Iterable
from fractions import Fraction

from ratecert.certificates.axioms.writing import Written, summed, symbol, written
from ratecert.certificates.claims.derivations.leaves import linear
from ratecert.certificates.claims.derivations.moves import at, by_induction, generalised, last_term
from ratecert.certificates.core.logic import Sequent
from ratecert.certificates.core.sorts import INDEX

# A stage holds a count, and upper bounds on that power of a factor and on the sum of the lower powers.
Stage = tuple[int, Fraction, Fraction]
COUNT = symbol("count", INDEX)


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
