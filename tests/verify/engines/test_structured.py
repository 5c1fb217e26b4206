"""Methods with sets, maps, kernels, blocks, line searches and errors get their known rates, and no false ones."""

from fractions import Fraction as F

import pytest

import ratecert
from ratecert.certificates.axioms.classes import function_class

STRONG = {"mu": F(1, 10), "L": 1}
INEXACT = {"class_": "strongly-convex&inexact", **STRONG, "tau": 1}


def certified(method, tmp_path, **question):
    result = ratecert.certify(method, out=tmp_path / "c.json", **question)
    assert (result.verdict, result.trusted) == ("proved", ())
    assert ratecert.check(tmp_path / "c.json").verdict == "proved"
    assert ratecert.explain(tmp_path / "c.json", format="latex").complete
    return result


@pytest.mark.parametrize(
    ("method", "question", "rate"),
    [
        ("steepest-descent", STRONG, F(9, 11) ** 2),
        ("steepest-descent", {"class_": "pl", **STRONG}, F(9, 10)),
        ("mirror-descent", {**STRONG, "tau": 1}, F(9, 10)),
        ("coordinate-descent", {"class_": "pl", "mu": 0.1, "L": 5, "L_block": 1, "blocks": 10, "tau": 1}, F(99, 100)),
        ("admm", {**STRONG, "tau": 3}, F(100, 169)),
        ("gd", {**INEXACT, "eps": 0.1}, F(91, 100) ** 2),
        ("proximal-point", {"class_": "strongly-monotone&inexact", "mu": 1, "eps": 0.5, "tau": 1}, F(9, 25)),
        ("gd", {"class_": "quadratic-growth", **STRONG, "tau": 1}, F(9, 10)),
        (
            "chambolle-pock",
            {"class_": "strongly-convex", "mu": 0.1, "L_2": 1, "L_K": 1, "tau": 1, "sigma": 1},
            F(100, 121),
        ),
    ],
)
def test_a_known_rate_is_found(tmp_path, method, question, rate):
    assert certified(method, tmp_path, **question).rate == rate


def through_a_map(g, K, x, *, tau):
    return x - tau * K.T(g.grad(K(x)))


@pytest.mark.parametrize(
    ("method", "question", "bound"),
    [
        ("mirror-descent", {"L": 1000, "tau": "1/L", "horizon": 7}, F(1000, 7)),
        (through_a_map, {"L": 1, "L_K": 2, "tau": 0.25, "horizon": 3}, F(4, 14)),
        ("steepest-descent", {**STRONG, "horizon": 2, "initial": "gap"}, F(9, 11) ** 4),
        ("gd", {"class_": "weakly-convex", "rho": 0.5, "L": 1, "tau": 1, "horizon": 4, "over": "best"}, F(6, 23)),
        ("proximal-point", {"class_": "weakly-convex", "rho": 1, "tau": 0.5, "horizon": 4, "over": "best"}, F(2, 3)),
    ],
)
def test_a_known_bound_is_found(tmp_path, method, question, bound):
    assert certified(method, tmp_path, **question).bound == bound


def test_frank_wolfe_is_bounded_by_the_diameter_alone(tmp_path):
    result = certified("frank-wolfe", tmp_path, L=2, D=3, horizon=3)
    assert result.bound == 0
    assert result.floor * F(9999, 10000) <= result.limit * 9 <= result.floor <= 2 * 2 * 9 / F(5)


def overshooting(f, C, x, *, gamma):
    return x + gamma * (C.lmo(f.grad(x)) - x)


def test_a_step_that_leaves_the_set_proves_nothing():
    assert ratecert.certify(overshooting, L=1, D=1, gamma=1.5, horizon=2).verdict == "unknown"
    with pytest.raises(ratecert.InputError, match="convex combination"):
        ratecert.certify(overshooting, **STRONG, D=1, gamma=1.5)


def test_an_absolute_error_gives_a_floor(tmp_path):
    result = certified("gd", tmp_path, **INEXACT, delta=0.1)
    # A constant error of delta moves the solution of the flattest member by delta/mu.
    assert result.floor >= 1


@pytest.mark.parametrize(
    ("method", "question"),
    [
        ("chambolle-pock", {"L_K": 1, "tau": 2, "sigma": 2}),
        ("gda", {"class_": "convex-concave", "L": 1, "tau1": 0.1, "tau2": 0.1}),
        ("gd", {**INEXACT, "eps": 0.5, "tau": 1.5}),
        ("mirror-descent", {**STRONG, "tau": 2}),
    ],
)
def test_steps_that_diverge_are_refuted(tmp_path, method, question):
    assert ratecert.certify(method, out=tmp_path / "c.json", **question).verdict == "refuted"
    assert ratecert.check(tmp_path / "c.json").verdict == "proved"


def test_the_mean_step_of_random_blocks_proves_nothing_of_the_real_one():
    result = ratecert.certify("coordinate-descent", mu=0.5, L=1, L_block=1, blocks=10, tau=5)
    assert result.verdict != "proved"


def test_a_convex_concave_gap_is_bounded(tmp_path):
    result = certified("agda", tmp_path, class_="convex-concave", L=1, tau1=0.3, tau2=0.3, horizon=1, metric="gap")
    assert 0 < result.limit <= result.bound


@pytest.mark.parametrize(
    ("method", "question", "cause"),
    [
        ("gd", {"class_": "inexact"}, "only how a term is reached"),
        ("gd", {**INEXACT, "eps": 1}, "below 1"),
        ("gd", {**INEXACT, "eps": 0.1, "sigma2": 1}, "no further noise"),
        ("gd", {**INEXACT, "eps": 0.1, "contraction": True}, "not compared"),
        ("gd", {"class_": "weakly-convex", "rho": 2, "L": 1}, "rho exceeds L"),
        ("gd", {"class_": "convex+linear-map", "L": 1, "L_K": 1}, "then the map K"),
        ("chambolle-pock", {"class_": "linear-map+convex+convex", "L_K": 1}, "ends a sum"),
        ("mirror-descent", {"class_": "relatively-smooth+convex", "L": 1}, "stands alone"),
        ("coordinate-descent", {**STRONG, "L_block": 1, "blocks": 2.5}, "whole number"),
        ("frank-wolfe", {"class_": "convex+indicator", "L": 1, "horizon": 2}, "lacks the oracle 'lmo'"),
        ("saga", {"class_": "convex&inexact", "L": 1, "n": 3}, "finite sum cannot"),
    ],
)
def test_bad_input_names_its_cause(method, question, cause):
    with pytest.raises(ratecert.InputError, match=cause):
        ratecert.certify(method, **question)


@pytest.mark.parametrize(
    ("method", "question"),
    [
        (
            "chambolle-pock",
            {"problem": "lasso", "standardize": True, "L_K": 0.01, "tau": 100, "sigma": 90, "horizon": 4},
        ),
        ("mirror-descent", {"problem": "relative-entropy", "L": 0.2, "tau": 5}),
        ("coordinate-descent", {"problem": "quadratic", "L_block": 0.3, "tau": "1/L_block"}),
        ("steepest-descent", {"problem": "quadratic", "mu": 0.9}),
    ],
)
def test_a_run_catches_a_constant_that_does_not_hold(method, question):
    assert ratecert.run(method, iterations=100, **question).verdict == "violated"


@pytest.mark.parametrize(
    ("method", "question"),
    [
        ("gd", {"class_": "strongly-convex&inexact", "eps": 0.2, "delta": 0.01, "tau": 1}),
        ("proximal-point", {"class_": "convex&inexact", "eps": 0.5, "tau": 1, "horizon": 3, "metric": "residual"}),
        ("agda", {"class_": "convex-concave", "tau1": 0.3, "tau2": 0.3, "horizon": 1, "metric": "gap"}),
        ("gd", {"class_": "quadratic-growth", "tau": 1}),
        ("gd", {"class_": "weakly-convex", "rho": 0.5, "tau": 1, "horizon": 3}),
    ],
)
def test_a_run_keeps_its_bound(method, question):
    assert ratecert.run(method, problem="quadratic", iterations=300, **question).verdict == "held"


def test_a_run_has_the_errors_that_its_class_allows():
    result = ratecert.run("gd", problem="quadratic", class_="strongly-convex&inexact", eps=0.1, tau=1, iterations=300)
    assert 0.81 < result.slowest_step <= 0.8281 * (1 + 1e-9)


def test_no_optimiser_is_held_to_a_class_without_test_problems():
    with pytest.raises(ratecert.InputError, match="use run"):
        ratecert.assert_obeys(lambda f, x: x - f.grad(x), ratecert.certify("gd", **INEXACT, eps=0.1))


def searching_a_component(f, x):
    return f.line_search(x, f.grad(x, f.sample()))


def test_a_finite_sum_has_no_line_search():
    with pytest.raises(ratecert.InputError, match="not the oracle 'line_search'"):
        ratecert.certify(searching_a_component, class_="finite-sum-strongly-convex", n=2, **STRONG)


def test_a_stationary_point_is_no_witness_of_a_long_prox():
    """Every prox has f(p) + |p - x|^2/(2 tau) <= f(x), so it neither cycles nor passes the bound 2/tau."""
    weak = {"class_": "weakly-convex", "rho": 1}
    assert ratecert.certify("proximal-point", **weak, L=1, tau=4).verdict == "unknown"
    result = ratecert.certify("proximal-point", **weak, tau=1.5, horizon=1, metric="residual", initial="gap")
    assert result.limit <= F(4, 3)


def test_a_cycle_must_respect_the_curvature_along_blocks():
    """With one block the curvature is at most 1, so this step converges."""
    result = ratecert.certify("gd", class_="strongly-convex&blockwise", mu=0.1, L=10, L_block=1, blocks=1, tau=1)
    assert result.verdict != "refuted"


def test_the_image_of_the_solution_need_not_minimise_its_term():
    """In least squares with a residual, the term's gradient at K x* is not 0."""
    members = function_class("pl+linear-map", {"mu": F(1), "L": F(1), "L_K": F(1)})
    assert "pl[f](least-f)" in members.unknown().facts()
    assert not any(
        "descent" in name for name in function_class("smooth+linear-map", {"L": 1, "L_K": 1}).unknown().facts()
    )


def test_a_gap_through_a_map_bounds_a_gradient_without_convexity():
    question = {"metric": "gradient", "initial": "gap", "over": "best", "horizon": 2}
    result = ratecert.certify(through_a_map, class_="smooth+linear-map", L=1, L_K=1, tau=1, **question)
    assert F(1, 2) <= result.bound <= 1


def test_the_solution_has_no_gradient_under_a_kernel():
    with pytest.raises(ratecert.InputError, match="boundary"):
        ratecert.certify("mirror-descent", L=1, tau=1, horizon=2, metric="dot(grad(f, x_star), x - x_star)")
