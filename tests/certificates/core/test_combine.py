"""The rule `combine`, on forms, on polynomials in a parameter, and on terms beside the other rules."""

from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratecert.certificates.core.combinations import PARAMETER, Combination, bernstein
from ratecert.certificates.core.derivations import Step, check
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.forms import ONE, Form, Vector, weighted
from ratecert.certificates.core.normalise import Theory
from ratecert.certificates.core.polynomials import Polynomial, total
from ratecert.certificates.core.statements import Fact, Statement
from ratecert.inputs.statements import read_statement

U, V, A, T = Vector.basis("x", "u"), Vector.basis("x", "v"), Form.value("a"), Polynomial.monomial(PARAMETER)
BASIS = [U.squared(), U.dot(V), V.squared(), A, ONE]
small = st.integers(-3, 3).map(F)
forms = st.lists(small, min_size=5, max_size=5).map(lambda weights: weighted(zip(weights, BASIS, strict=True)))


def combine(weights, degrees=(0, 0), goal="0"):
    return Step("combine", (goal, Combination(weights, degrees)), "the step")


def proves(statement, *steps):
    try:
        check(statement, steps)
    except Rejected:
        return False
    return True


def value(form, u, v, a):
    known = {"1": 1, "a": a, "u": u, "v": v}
    products = sum(x * known[left] * known[right] for (_, left, right), x in form.products.items())
    return products + sum(x * known[name] for name, x in form.values.items())


@given(forms, small, st.booleans(), small, small, small, st.lists(st.tuples(small, small, small), min_size=20))
def test_a_goal_is_proved_just_when_the_weight_has_its_sign_and_squares_remain(fact, weight, equal, p, q, r, points):
    goal = weight * fact + (U + p * V).squared() + q * V.squared() + r * ONE
    statement = Statement({"fact": Fact.of(fact, equality=equal)}, [Fact.of(goal)])
    proved = proves(statement, combine({"fact": weight}))
    assert proved == ((equal or weight >= 0) and q >= 0 and r >= 0)
    for point in points if proved else ():
        holds = value(fact, *point) == 0 if equal else value(fact, *point) >= 0
        assert not holds or value(goal, *point) >= 0


@pytest.mark.parametrize(
    ("goals", "steps", "cause"),
    [
        ([Fact.of(A)], [combine({})], "the function value a does not cancel"),
        ([Fact.of(U.dot(V))], [combine({})], "not a sum of squares"),
        ([Fact.of(A)], [combine({"other": F(1)})], "gives no fact 'other'"),
        ([Fact.of(A, equality=True)], [combine({"a": F(1)})], "combine does not apply"),
        ([Fact.of(A)], [combine({"a": F(1)}, goal="1")], "combine does not apply"),
        ([Fact.of(A), Fact.of(-A)], [combine({"a": F(1)})], "do not reach the claim"),
        ([Fact.of(A)], [Step("combine", ("0", "a"), "the step")], "do not fit the rule"),
        ([Fact.of(A)], [Step("fact", ("a",), "the step")], "only the rule combine"),
    ],
)
def test_a_step_that_does_not_prove_its_goal_is_rejected(goals, steps, cause):
    with pytest.raises(Rejected, match=cause):
        check(Statement({"a": Fact.of(A)}, goals), steps)


def test_a_defined_vector_is_written_out():
    goal = Vector.basis("x", "p").squared() - U.squared()
    assert proves(Statement({}, [Fact.of(goal)], {"p": 2 * U}), combine({}))
    assert not proves(Statement({}, [Fact.of(goal)], {"p": U / 2}), combine({}))


@given(st.lists(small, min_size=1, max_size=4), st.integers(0, 2), st.fractions(0, 1, max_denominator=9))
def test_a_polynomial_lies_between_its_bernstein_coefficients(powers, raised, t):
    coefficients = bernstein(total(x * T**n for n, x in enumerate(powers)), len(powers) - 1 + raised)
    assert min(coefficients) <= sum(x * t**n for n, x in enumerate(powers)) <= max(coefficients)
    assert (coefficients[0], coefficients[-1]) == (powers[0], sum(powers))


@pytest.mark.parametrize(
    ("weight", "square", "degrees", "proved"),
    [
        (T, -T + 1, (1, 1), True),
        (T, -2 * T + 1, (1, 1), False),
        (2 * T - 1, T, (1, 1), False),
        # These are right at both ends of the interval, and wrong in its middle.
        (T, (2 * T - 1) ** 2 - F(1, 100), (1, 9), False),
        ((2 * T - 1) ** 2 - F(1, 100), T, (9, 9), False),
        # A degree that is too low must not hide the higher terms.
        (T, -2 * T**2 + 1, (1, 1), False),
        (T, -2 * T + 1, (0, 0), False),
        (T, Polynomial.monomial("s"), (1, 1), False),
    ],
)
def test_a_statement_with_a_parameter_must_hold_from_0_to_1(weight, square, degrees, proved):
    goal = weighted([(weight, A), (square, U.squared())])
    assert proves(Statement({"a": Fact.of(A)}, [Fact.of(goal)]), combine({"a": weight}, degrees)) == proved


@pytest.mark.parametrize(
    ("claim", "given_", "weight", "proved"),
    [
        ("2*dot(u, v) <= norm(u)^2 + c", "norm(v)^2 <= c", 1, True),
        ("3*dot(u, v) <= norm(u)^2 + c", "norm(v)^2 <= c", 1, False),
        ("2*dot(u, v) < norm(u)^2 + c", "norm(v)^2 <= c", 1, False),
        ("c*norm(u)^2 >= 0", "c <= 0", 0, False),
        ("c <= 1", "c = 1", 1, False),
        ("c <= 1", "c = 1", -1, True),
        # The sign of a divisor is not known until a step has shown it.
        ("1/c >= 0", "c <= 0", 0, False),
    ],
)
def test_it_applies_to_written_statements_too(claim, given_, weight, proved):
    theory = Theory.of(read_statement(claim, given_, "u v", ()).statement)
    assert proves(theory, combine({"given:0": F(weight)})) == proved


def test_its_conclusion_serves_the_other_rules():
    theory = Theory.of(read_statement("0 <= c <= 2*c", "norm(v)^2 <= c", "v", ()).statement)
    first = combine({"given:0": F(1)})
    assert not proves(theory, first)
    assert proves(theory, first, Step("conclude", ("1", 0), "the next step"))
