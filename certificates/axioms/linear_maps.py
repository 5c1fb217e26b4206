"""States that a matrix of forms is semidefinite, and what that gives for linear maps.

A matrix is symmetric and semidefinite just when it holds the inner products of some vectors. Those are further unknowns
in a space of their own, so a matrix inequality becomes equations, which the core can combine like any others.
The conditions on maps are those of Bousselmi, Hendrickx and Glineur (2024), and they interpolate.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations_with_replacement, product

from ratecert.certificates.axioms.inequalities import Sample
from ratecert.certificates.core.forms import ZERO, Form, Vector
from ratecert.certificates.core.statements import Fact

Facts = Iterator[tuple[str, Fact]]


def semidefinite(name: str, rows: Sequence[Sequence[Form]], labels: Sequence[str]) -> Facts:
    """Yield `name(i,j)`, which says that entry is the inner product of the vectors `name#i` and `name#j`."""
    roots = [
        Vector(name, {}) if rows[i][i] == ZERO else Vector.basis(name, f"{name}#{label}")
        for i, label in enumerate(labels)
    ]
    for i, j in product(range(len(rows)), repeat=2):
        if i <= j or rows[i][j] != rows[j][i]:
            yield f"{name}({labels[i]},{labels[j]})", Fact.of(rows[i][j] - roots[i].dot(roots[j]), equality=True)


def _norm(name: str, samples: Sequence[Sample], L: Fraction) -> Facts:
    rows = [[L**2 * i.point.dot(j.point) - i.gradient.dot(j.gradient) for j in samples] for i in samples]
    return semidefinite(name, rows, [sample.label for sample in samples])


def general_map(name: str, forward: Sequence[Sample], backward: Sequence[Sample], L: Fraction) -> Facts:
    """State that a map of norm at most L has the `forward` samples, and its adjoint the `backward` ones."""
    yield from _norm(f"norm[{name}]", forward, L)
    yield from _norm(f"norm[{name}.T]", backward, L)
    for i, j in product(forward, backward):
        adjoint = i.gradient.dot(j.point) - i.point.dot(j.gradient)
        yield f"adjoint[{name}]({i.label},{j.label})", Fact.of(adjoint, equality=True)


def skew_map(name: str, samples: Sequence[Sample], L: Fraction) -> Facts:
    yield from _norm(f"norm[{name}]", samples, L)
    for i, j in combinations_with_replacement(samples, 2):
        skew = i.gradient.dot(j.point) + i.point.dot(j.gradient)
        yield f"skew[{name}]({i.label},{j.label})", Fact.of(skew, equality=True)


def symmetric_map(name: str, samples: Sequence[Sample], mu: Fraction, L: Fraction) -> Facts:
    """State that (A - mu)(L - A) is symmetric and semidefinite on the samples, where mu < L."""
    rows = [[(i.gradient - mu * i.point).dot(L * j.point - j.gradient) for j in samples] for i in samples]
    return semidefinite(f"spectrum[{name}]", rows, [sample.label for sample in samples])
