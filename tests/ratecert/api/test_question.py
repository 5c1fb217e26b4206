"""Questions posed in Python, held to bounds that are known in closed form."""

import time
from fractions import Fraction as F
from math import sqrt, ulp

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ratecert
from ratecert import InputError, Question
from ratecert.inputs.posing.numbers import Numbers


def started(class_="convex", **constants):
    q = Question()
    f, x = q.function(class_, **constants), q.point("x0")
    q.assume((x - f.minimiser()) ** 2 <= 1)
    return q, f, x


def descent(steps, L=1):
    q, f, x = started(L=L)
    for step in steps:
        x = x - step * f.grad(x)
    return q, f(x) - f(f.minimiser())


def is_tight(answer, value, within=F(1, 10**5)):
    return answer.verdict == "proved" and value <= answer.bound <= value + within * abs(value)


@pytest.mark.parametrize("L", [F(1, 10**6), 1, 10**6])
def test_gradient_descent_gets_its_exact_bound_at_any_scale(L, tmp_path):
    q, gap = descent([1 / L] * 3, L)
    answer = q.bound(gap, out=tmp_path / "c.json")
    assert (answer.bound, answer.optimal, answer.trusted, answer.warnings) == (F(L) / 14, True, (), [])
    assert ratecert.check(tmp_path / "c.json").claims[0].bound == answer.bound


@settings(max_examples=8)
@given(st.fractions(F(1, 10), F(19, 10), max_denominator=10), st.integers(1, 3))
def test_a_question_agrees_with_certify(step, horizon):
    q, gap = descent([step] * horizon)
    ours, theirs = q.bound(gap), ratecert.certify("gd", class_="convex", L=1, tau=step, horizon=horizon)
    assert ours.limit <= theirs.bound
    assert theirs.limit <= ours.bound <= theirs.bound * F(100_001, 100_000)


def test_questions_share_nothing_and_can_be_asked_again():
    (first, short), (second, long) = descent([1]), descent([1, 1])
    assert [first.bound(short).bound, second.bound(long).bound, first.bound(2 * short).bound] == [
        F(1, 6),
        F(1, 10),
        F(1, 3),
    ]
    with pytest.raises(InputError, match="another question"):
        first.bound(long)


def test_the_witness_gives_points_and_scalars():
    q, f, x = started(L=1)
    answer = q.bound(gap := f(x - f.grad(x)) - f(f.minimiser()))
    assert (q.at_witness(answer, gap), q.at_witness(answer, f.grad(x) ** 2)) == (F(1, 6), F(1, 9))
    np.testing.assert_allclose(np.abs(q.at_witness(answer, x - f.minimiser())), [1])
    with pytest.raises(InputError, match="knows nothing of late"):
        q.at_witness(answer, q.point("late"))


def test_the_least_of_several_quantities_is_bounded():
    q, f, x = started("lipschitz-convex", M=1)
    points = [x]
    for _ in range(3):
        points.append(points[-1] - f.subgradient(points[-1]) / 2)
    assert is_tight(q.bound(*(f(x) - f(f.minimiser()) for x in points)), F(1, 2))


def test_a_semidefinite_constraint_takes_a_root():
    q = Question()
    x, length = q.point(), q.scalar()
    q.assume(x**2 <= F(9, 4))
    q.assume_semidefinite([[x**2, length], [length, 1]])
    answer = q.bound(length)
    assert (answer.bound, answer.optimal) == (F(3, 2), True)


def test_a_matrix_is_assumed_symmetric_too():
    q = Question()
    a, b = q.scalar(), q.scalar()
    q.assume_semidefinite(np.array([[4, a], [b, 1]]))
    assert is_tight(q.bound(2 * a - b), 2)


def test_a_potential_has_the_bound_0_and_a_false_one_has_none():
    q = Question()
    f, x = q.function("convex", L=1), q.point()

    def potential(k, x):
        return k * (f(x) - f(f.minimiser())) + (x - f.minimiser()) ** 2 / 2

    assert q.bound(potential(8, x - f.grad(x)) - potential(7, x)).bound == 0
    false = q.bound(potential(10, x - f.grad(x)) - potential(7, x))
    assert (false.verdict, false.bound, "unbounded" in false.reason) == ("unknown", None, True)


def test_a_bound_may_be_negative():
    q = Question()
    f, x = q.function("strongly-convex", mu=0.1), q.point()
    q.assume(f(x) - f(f.minimiser()) == 1)
    assert is_tight(q.bound(-(f.grad(x) ** 2)), F(-1, 5))


@pytest.mark.parametrize("least", [1.01, 4, 10**6])
def test_hypotheses_that_contradict_each_other_prove_nothing(least):
    q, f, x = started(L=1)
    q.assume(f.grad(x) ** 2 >= least)
    answer = q.bound(f(x) - f(f.minimiser()))
    assert (answer.verdict, "contradict" in answer.reason) == ("unknown", True)


def test_an_exact_line_search():
    q = Question()
    f, x = q.function("strongly-convex", mu=1, L=3), q.point()
    q.assume(f(x) - f(f.minimiser()) <= 1)
    assert is_tight(q.bound(f(f.line_search(x, f.grad(x))) - f(f.minimiser())), F(1, 4))


def test_a_relative_error_widens_the_spectrum():
    q = Question()
    f, x = q.function("strongly-convex", mu=2, L=6), q.point()
    q.assume(f(x) - f(f.minimiser()) <= 1)
    assert is_tight(q.bound(f(x - f.inexact_grad(x, relative=0.5) / 5) - f(f.minimiser())), F(4, 5) ** 2)


def test_a_prox_with_no_gap_is_exact_and_a_gap_costs_something():
    def bound(allowed):
        q, f, x = started()
        found = f.inexact_prox(x, 1)
        q.assume(found.gap <= allowed)
        return q.bound(f(found.point) - f(f.minimiser())).bound

    assert F(1, 4) <= bound(F(1, 10**8)) <= F(2502, 10**4) < F(35, 100) <= bound(F(1, 10))


def test_mirror_descent_under_relative_smoothness():
    q = Question()
    f, h, x = q.function("convex"), q.function("convex"), q.point()
    (2 * h - f).require("convex")
    q.assume(h.bregman(f.minimiser(), x) <= 1)
    for _ in range(3):
        x = h.mirror_step(x, f.grad(x) / 2)
    assert is_tight(q.bound(f(x) - f(f.minimiser())), F(2, 3))


def test_one_step_of_frank_wolfe_is_bounded_by_the_diameter():
    q = Question()
    f, C = q.function("convex", L=1), q.function("bounded-indicator", D=2)
    assert is_tight(q.bound(f(C.lmo(f.grad(C.point()))) - f((f + C).minimiser())), 2)


def test_the_value_of_an_indicator_does_not_put_a_point_in_its_set():
    q = Question()
    C, x = q.function("indicator"), q.point()
    q.assume((x - C.point()) ** 2 <= 1)
    assert q.bound(C(x)).verdict == "unknown"
    q = Question()
    C = q.function("indicator")
    assert q.bound(C((C.point() + C.point()) / 2)).bound == 0


@pytest.mark.parametrize(
    ("kind", "constants", "value"),
    [("linear", {"L": 2}, 9), ("skew", {"L": 2}, 5), ("symmetric", {"mu": -0.5, "L": 2}, F(9, 4))],
)
def test_linear_maps(kind, constants, value):
    q = Question()
    K, x = q.linear_map(kind, **constants), q.point()
    q.assume(x**2 <= 1)
    assert is_tight(q.bound((x - K @ x) ** 2), value)
    assert repr(K(2 * x) - 2 * K(x)) == "0"


def test_the_adjoint_is_tied_to_the_map():
    q = Question()
    K, x = q.linear_map(L=1), q.point()
    q.assume(x**2 <= 1)
    assert is_tight(q.bound(K(x - K.T(K(x))) ** 2), F(4, 27))


def test_random_coordinates():
    q, f, x = started("strongly-convex", mu=0.5, L=1)
    errors = [(x - P(f.grad(x)) - f.minimiser()) ** 2 for P in q.blocks(3)]
    assert is_tight(q.bound(np.mean(errors)), F(3, 4))


def test_a_class_of_ones_own_is_its_inequalities():
    q = Question()
    A, x = q.operator(), q.point()
    A.require(lambda i, j: (i.gradient - j.gradient) @ (i.point - j.point) >= -((i.gradient - j.gradient) ** 2) / 4)
    q.assume((x - (solution := A.zero())) ** 2 <= 1)
    answer = q.bound(A(A.resolvent(x)) ** 2)
    assert is_tight(answer, F(16, 9))
    assert "rule(1,2)" in str(answer)
    assert repr(solution) == "x_star"


def test_one_curvature_leaves_no_error():
    q, f, x = started("strongly-convex", mu=2, L=2)
    assert 0 <= q.bound((x - f.grad(x) / 2 - f.minimiser()) ** 2).bound <= F(1, 10**9)


def test_floats_are_read_as_short_fractions_and_rounding_is_said():
    def halpern(weight):
        q = Question()
        T, x = q.operator("nonexpansive"), q.point()
        q.assume((x - T.zero()) ** 2 <= 1)
        y = weight * x + (1 - weight) * T(x)
        return q.bound((y - T(y)) ** 2)

    assert (halpern(1 / 3).bound, halpern(1 / 3).warnings) == (halpern(F(1, 3)).bound, [])
    rounded = halpern(sqrt(0.002))
    assert rounded.verdict == "proved"
    assert "x_star at 0" in rounded.warnings[0]
    assert "x_star = 0" in str(rounded)


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_float_of_any_size_is_read_as_a_number_near_it(value):
    # The least floats lie further apart than 2^-47 of their size.
    assert abs(Numbers()(value) - F(value)) <= max(abs(F(value)) / 2**47, F(ulp(value)) / 2)


@pytest.mark.parametrize("radius", [1e-30, 1e12, 1e30])
def test_a_start_may_have_any_scale(radius):
    q = Question()
    q.assume((x := q.point()) ** 2 <= radius)
    assert q.bound((2 * x) ** 2).bound == 4 * F(repr(radius))


def test_a_time_limit_keeps_the_bound_without_its_witness(monkeypatch):
    q, gap = descent([1])
    q.bound(gap)
    monkeypatch.setattr("ratecert.verify.engines.question_search.QuestionSearch.witnessed", lambda *_: time.sleep(600))
    answer = q.bound(gap, timeout=5)
    assert (answer.bound, answer.limit, "time limit" in answer.reason) == (F(1, 6), None, True)


@pytest.mark.slow
def test_the_explanation_passes_an_audit(tmp_path):
    q, f, x = started("quadratic", mu=0.25, L=1)
    odd = q.point("My_start")
    q.assume((odd - x) ** 2 <= 1, name=r"near $\input{x}$")
    explained = ratecert.explain(q.bound(f(odd - f.grad(odd)) - f(f.minimiser())), out=tmp_path / "proof.tex")
    assert explained.complete
    assert r"\input{x}" not in explained.text
    assert ratecert.audit(tmp_path / "proof.tex").verdict == "proved"


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda q, f, x: q.function("convex+convex"), "declare each term"),
        (lambda q, f, x: q.function("monotone"), "with operator"),
        (lambda q, f, x: q.function("convx"), "did you mean 'convex'"),
        (lambda q, f, x: q.function("pl", L=1), "needs mu"),
        (lambda q, f, x: q.function("convex", M=1), "unknown constant"),
        (lambda q, f, x: q.function("convex", L=float("inf")), "finite number"),
        (lambda q, f, x: q.function(L=1), "name of a class"),
        (lambda q, f, x: q.linear_map("symmetric", L=1), "takes mu and L"),
        (lambda q, f, x: q.point("x*"), "a name is a letter"),
        (lambda q, f, x: q.assume(x == f.minimiser()), r"\(x - y\)\*\*2 <= 0"),
        (lambda q, f, x: q.assume(0 <= f(x) <= 1), "as two"),
        (lambda q, f, x: q.assume(f(x) <= 1, name="a\nb"), "printable"),
        (lambda q, f, x: q.assume_semidefinite([f(x), 1]), "square"),
        (lambda q, f, x: x + 1, "a point is needed"),
        (lambda q, f, x: x + f(x), "a point is needed here, not a scalar"),
        (lambda q, f, x: f(x) * f(x), "scaled only by a number"),
        (lambda q, f, x: f(x) * x, "scaled only by a number"),
        (lambda q, f, x: abs(x), "use its square"),
        (lambda q, f, x: x / 0, "division by zero"),
        (lambda q, f, x: f.prox(x, -1), "must be positive"),
        (lambda q, f, x: q.operator("monotone").minimiser(), "use zero"),
        (lambda q, f, x: f - q.function("indicator"), "cannot be subtracted"),
        (lambda q, f, x: q.operator("nonexpansive") + f, "stands alone"),
        (lambda q, f, x: f.require(lambda: None), "1 to 3 samples"),
        (lambda q, f, x: q.bound(), "give a quantity"),
        (lambda q, f, x: q.bound(x), "a scalar is needed"),
        (lambda q, f, x: q.blocks(0), "whole number"),
        (lambda q, f, x: [q.point() for _ in range(300)], "limit of 200"),
        (lambda q, f, x: q.bound(sum(f(k * x) for k in range(120))), "limit of 12,000"),
        (lambda q, f, x: ratecert.run("gd", problem="quadratic", certificate=q.bound(f.grad(x) ** 2)), "question"),
    ],
)
def test_a_misuse_is_named(misuse, cause):
    with pytest.raises(InputError, match=cause):
        misuse(*started(L=1))
