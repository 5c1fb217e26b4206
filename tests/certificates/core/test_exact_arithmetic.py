from fractions import Fraction as F

import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from ratecert.certificates.core.forms import Vector
from ratecert.certificates.core.matrices import is_semidefinite
from ratecert.certificates.format.rationals import DOWN, UP, decimal_text, exact_text, parse_rational
from ratecert.certificates.witnesses.sequences import has_root_outside, minimal_polynomial, with_squared_roots

small = st.fractions(-2, 2, max_denominator=4)


def from_factors(factors):
    z = sympy.Symbol("z")
    return [F(c.p, c.q) for c in sympy.prod([sympy.Poly(f, z) for f in [[1], *factors]]).all_coeffs()]


@given(st.dictionaries(st.sampled_from("abcde"), small))
def test_a_square_is_the_product_of_a_vector_with_itself(coefficients):
    vector = Vector("x", coefficients)
    assert vector.squared() == vector.dot(vector)


@given(st.lists(st.lists(st.integers(-2, 2), min_size=3, max_size=3), min_size=1, max_size=4), st.sampled_from([0, 1]))
def test_semidefiniteness_agrees_with_the_principal_minors(rows, dent):
    matrix = sympy.Matrix(rows).T * sympy.Matrix(rows) - sympy.diag(0, sympy.Rational(dent, 10**30), 0)
    minors = (matrix.extract(list(kept), list(kept)).det() for kept in sympy.subsets(range(3)) if kept)
    assert is_semidefinite([[F(c.p, c.q) for c in row] for row in matrix.tolist()]) == all(m >= 0 for m in minors)


@settings(max_examples=15)
@given(st.randoms(use_true_random=False), st.integers(-60, -1), st.sampled_from([-1, 1]))
def test_a_large_matrix_is_judged_by_the_sign_of_a_tiny_eigenvalue(random, exponent, sign):
    size = 20
    rows = [[random.randint(-9, 9) * (j < i) + (j == i) for j in range(size)] for i in range(size)]
    pivots, scales = [1] * (size - 1) + [sign * F(10) ** exponent], [F(10) ** random.randint(-40, 40) for _ in rows]
    matrix = [
        [
            s * t * sum(p * x * y for p, x, y in zip(pivots, a, b, strict=True))
            for b, t in zip(rows, scales, strict=True)
        ]
        for a, s in zip(rows, scales, strict=True)
    ]
    assert is_semidefinite(matrix) == (sign > 0)


@settings(max_examples=15)
@given(st.randoms(use_true_random=False), st.integers(1, 19), st.sampled_from([0, 30, 700]))
def test_a_large_singular_matrix_is_accepted_unless_it_is_dented(random, rank, depth):
    size = 20
    rows = [[random.randint(-3, 3) * (j < i) + (j == i) for j in range(rank)] for i in range(size)]
    rows = [[x * scale for x in row] for row in rows for scale in [F(10) ** random.randint(-9, 9)]]
    # The last row is a combination of the others, so it has a part in a null vector.
    matrix = [[sum(x * y for x, y in zip(a, b, strict=True)) for b in rows] for a in rows]
    matrix[-1][-1] -= F(1, 10**depth) if depth else 0
    assert is_semidefinite(matrix) == (not depth)


def test_a_singular_corner_does_not_hide_what_lies_beyond_it():
    matrix = [[F(i == j) for j in range(20)] for i in range(20)]
    matrix[0][1] = matrix[1][0] = F(1)
    assert is_semidefinite(matrix)
    matrix[1][19] = matrix[19][1] = F(1, 10**700)
    assert not is_semidefinite(matrix)


@given(st.lists(small, max_size=4))
def test_graeffes_step_squares_the_roots(roots):
    squared = with_squared_roots(from_factors([[1, -root] for root in roots]))
    assert squared == from_factors([[1, -(root**2)] for root in roots])


@given(st.lists(small, max_size=2), st.lists(st.tuples(small, small), max_size=2), small.filter(lambda r: r > 0))
def test_a_root_on_or_outside_a_circle_is_found(real, pairs, radius):
    polynomial = from_factors([[1, -r] for r in real] + [[1, -2 * a, a * a + b * b] for a, b in pairs])
    squares = [r * r for r in real] + [a * a + b * b for a, b in pairs]
    assert has_root_outside(polynomial, radius) == any(square >= radius**2 for square in squares)


@given(st.dictionaries(small, small, max_size=4))
def test_the_minimal_polynomial_has_only_the_modes_that_are_present(modes):
    terms = [sum((weight * root**k for root, weight in modes.items()), F(0)) for k in range(8)]
    assert minimal_polynomial(terms) == from_factors([[1, -root] for root, weight in modes.items() if weight])


@given(st.fractions(), st.integers(-60, 60))
def test_text_is_exact_or_rounded_to_the_named_side(mantissa, exponent):
    value = mantissa * F(10) ** exponent
    assert parse_rational(exact_text(value), "it") == value
    assert F(decimal_text(value, DOWN)) <= value <= F(decimal_text(value, UP))
