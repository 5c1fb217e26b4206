"""Proves a goal for all positive values of some variables, by an identity between rational functions of them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import lcm
from typing import Any, NamedTuple

from ratecert.certificates.core.errors import Rejected, quoted
from ratecert.certificates.core.forms import Form, Matrix
from ratecert.certificates.core.matrices import is_semidefinite
from ratecert.certificates.core.polynomials import MAX_PAIRS, Polynomial
from ratecert.certificates.core.quotients import Number, factored, total
from ratecert.certificates.core.statements import Fact

# The one symbol of this space has the constant 1 as its square.
UNIT = "1"


class Gram(NamedTuple):
    """A gram is weight x the sum of matrix[i][j] <frame[i], frame[j]>, for vectors with polynomial coefficients."""

    space: str
    weight: Number
    frame: Sequence[Mapping[str, Polynomial]]
    matrix: Matrix

    def entries(self) -> Iterator[tuple[Any, Number]]:
        size, unit = len(self.frame), lcm(*(entry.denominator for row in self.matrix for entry in row))
        if [list(column) for column in zip(*self.matrix, strict=False)] != self.matrix or len(self.matrix) != size:
            raise Rejected("a matrix is not symmetric, or does not fit its vectors")
        if self.weight < 0 or not is_semidefinite(self.matrix) or (self.space == UNIT) != self._is_constant():
            raise Rejected("what remains is not a sum of squares")
        terms = [[(name, *term) for name, p in vector.items() for term in p.terms.items()] for vector in self.frame]
        if sum(map(len, terms)) ** 2 > MAX_PAIRS:
            raise Rejected(f"a sum of squares expands past the limit of {MAX_PAIRS:,} terms")
        found = defaultdict[tuple[str, str], list[Any]](list)
        for i, j in product(range(size), repeat=2):
            if entry := int(self.matrix[i][j] * unit):
                for (left, m, a), (right, n, b) in product(terms[i], terms[j]):
                    found[min(left, right), max(left, right)].append((tuple(sorted(m + n)), entry * a * b))
        for pair, sum_of in found.items():
            yield UNIT if self.space == UNIT else (self.space, *pair), self.weight * factored(Polynomial(sum_of)) / unit

    def _is_constant(self) -> bool:
        return all(set(vector) == {UNIT} for vector in self.frame)


class Identity(NamedTuple):
    """An identity says that `scale` x the goal is the sum of the hypotheses with their `weights`, and of the grams."""

    scale: Number
    weights: Mapping[str, Number]
    grams: Sequence[Gram] = ()

    def require(self, goal: Form[Any], hypotheses: Mapping[str, Fact]) -> None:
        if self.scale <= 0:
            raise Rejected("the scale of the goal is not positive")
        weighted = [(-self.scale, goal)]
        for name, weight in self.weights.items():
            if name not in hypotheses:
                raise Rejected(f"the class has no inequality named {quoted(name)} here")
            if not hypotheses[name].equality and weight < 0:
                raise Rejected(f"the multiplier of {quoted(name)} is negative")
            weighted.append((weight, hypotheses[name].build()))
        sums = defaultdict[Any, list[Number]](list)
        for weight, form in weighted:
            for key, coefficient in (*form.values.items(), *form.products.items()):
                sums[key].append(weight * coefficient)
        for key, coefficient in (entry for gram in self.grams for entry in gram.entries()):
            sums[key].append(coefficient)
        if any(map(total, sums.values())):
            raise Rejected("the inequalities and the squares do not add up to the goal")


def require_signs(goal: Form[Any]) -> None:
    """Accept with no identity a goal that is a constant, and plainly not negative."""
    if goal.products or set(goal.values) - {UNIT} or goal.values.get(UNIT, 0) < 0:
        raise Rejected("it is negative, or has no proof")
