"""Derives inequalities between norms. They are stated in squares, so that no root is needed."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache

from ratecert.certificates.axioms.writing import Written, for_all, provided, symbols, written
from ratecert.certificates.claims.derivations.leaves import by_squares, cauchy, linear, product, square
from ratecert.certificates.claims.derivations.moves import assumed, at, by_law, met, shown, within
from ratecert.certificates.core.logic import Sequent
from ratecert.certificates.core.sorts import SCALAR, VECTOR

a, b, w = symbols("a b w", VECTOR)
A, B, Z = symbols("A B Z", SCALAR)


@cache
def _inner_product() -> Sequent:
    both = A * B
    conditions = Z >= 0, a.squared() <= A, b.squared() <= B, both <= Z.squared()
    sign, of_a, of_b, of_both = map(assumed, conditions)
    products = product(of_a, square(b)), product(linear(A >= 0, of_a, square(a)), of_b)
    line = by_squares(a.dot(b), Z, sign, cauchy(a, b), *products, of_both)
    return shown(for_all(a, b, A, B, Z, provided(*conditions, line.formula)), lambda *_: [line])


def inner_product(
    first: tuple[Written, Written], second: tuple[Written, Written], most: Written, *lines: Sequent
) -> Sequent:
    """Bound an inner product. Each vector comes with a bound on its square, and those multiply to at most most^2."""
    return met(at(_inner_product(), first[0], second[0], first[1], second[1], most), *lines)


@cache
def _triangle() -> Sequent:
    first, second = A.squared() * Z, B.squared() * Z
    conditions = A >= 0, B >= 0, Z >= 0, a.squared() <= first, b.squared() <= second
    lines = [*map(assumed, conditions)]
    crossed = inner_product((a, first), (b, second), A * B * Z, product(product(*lines[:2]), lines[2]), *lines)
    claim = (a + b).squared() <= (A + B).squared() * Z
    return shown(for_all(a, b, A, B, Z, provided(*conditions, claim)), lambda *_: [crossed, *lines])


def triangle(
    first: tuple[Written, Fraction], second: tuple[Written, Fraction], unit: Written, *lines: Sequent
) -> Sequent:
    """Bound the square of a sum. Each vector comes with a number c, and its square is at most c^2 times the unit."""
    return met(at(_triangle(), first[0], second[0], first[1], second[1], unit), *lines)


@cache
def _adjoint() -> Sequent:
    conditions = A >= 0, a.squared() <= A * w.squared(), a.dot(b).equals(w.squared())
    sign, of_a, equation = map(assumed, conditions)
    half, lines = Fraction(1, 2) * A * b.squared(), [product(sign, square(b)), product(of_a, square(b)), cauchy(a, b)]
    line = by_squares(w.squared() - half, half, *lines, within(Written.squared, equation))
    return shown(for_all(a, b, w, A, provided(*conditions, w.squared() <= A * b.squared())), lambda *_: [line])


def transposed(
    matrix: Written, vector: Written, most: Written | Fraction, bound: Callable[[Written], Sequent], *signs: Sequent
) -> Sequent:
    """Derive |M' v|^2 <= most |v|^2, where `bound` gives the same of M at any vector."""
    image = matrix.transposed() * vector
    lines = by_law("adjoint", [matrix, image, vector]), bound(image), *signs
    return met(at(_adjoint(), matrix * image, vector, image, written(most)), *lines)


def gradient_step(
    u: Written, slope: Written, step: Fraction, ends: tuple[Fraction, Fraction], line: Sequent
) -> Sequent:
    """Bound |u - step slope|^2, where the line says <slope - mu u, L u - slope> >= 0 for the `ends` mu and L."""
    middle, radius = (ends[0] + ends[1]) / 2, (ends[1] - ends[0]) / 2
    along, aside = (1 - step * middle) * u, step * (middle * u - slope)
    return triangle((along, abs(1 - step * middle)), (aside, step * radius), u.squared(), square(u), line)
