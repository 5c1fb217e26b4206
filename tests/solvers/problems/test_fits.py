"""A problem's solution meets its optimality conditions, on tables of every shape, in memory that is linear in them."""

import tracemalloc

import numpy as np
import pytest

import ratecert
from ratecert.solvers.arrays.hessians import LowRank, hessian_of, resolvent
from ratecert.solvers.arrays.recall import recalling
from ratecert.solvers.problems import fits

RANDOM = np.random.default_rng(0)
TABLES = {
    "tall": RANDOM.normal(size=(40, 12)),
    "wide": RANDOM.normal(size=(8, 50)),
    "correlated": RANDOM.normal(size=(40, 30)).cumsum(axis=1).cumsum(axis=1),
    "duplicated, with zeros": np.tile(RANDOM.normal(size=(20, 6)), 2) * (np.arange(12) != 3),
    "badly scaled": RANDOM.normal(size=(40, 12)) * np.geomspace(1e-6, 1e6, 12),
}


@pytest.fixture(params=list(TABLES))
def table(request):
    A = TABLES[request.param]
    return A, np.random.default_rng(1).normal(size=(len(A), 1))


def rounding(A, x, t):
    return 1e-11 * np.abs(A).T @ (np.abs(A) @ np.abs(x) + np.abs(t))


@pytest.mark.parametrize("steps", [0, 3, fits.ROUGH_STEPS])
@pytest.mark.parametrize(("weight", "nonnegative"), [(1.0, False), (1e-3, False), (0.1, True), (0.0, True)])
def test_the_lasso_is_solved_from_any_rough_start(monkeypatch, table, steps, weight, nonnegative):
    monkeypatch.setattr(fits, "ROUGH_STEPS", steps)
    A, t = table
    x = fits.lasso_fit(A, t, weight, nonnegative=nonnegative)
    descent = A.T @ (t - A @ x)
    allowed = np.where(x, weight * np.sign(x), descent.clip(None if nonnegative else -weight, weight))
    assert (np.abs(descent - allowed) <= rounding(A, x, t)).all()
    assert x.min() >= 0 or not nonnegative


@pytest.mark.parametrize("ridge", [1e-50, 1e-6, 1.0])
def test_the_ridge_is_solved(table, ridge):
    A, t = table
    x = fits.ridge_fit(A, t, ridge)
    assert (np.abs(A.T @ (t - A @ x) - ridge * x) <= rounding(A, x, t)).all()


def test_the_logistic_loss_is_minimised(table):
    rows = table[0] * np.sign(table[1])
    x = fits.logistic_fit(rows, 0.01)
    gradient = 0.01 * x - rows.T @ (1 - np.tanh(rows @ x / 2)) / (2 * len(rows))
    assert np.linalg.norm(gradient) <= 1e-13 * np.linalg.norm(rows)


def test_a_wide_hessian_acts_as_its_matrix():
    factor, one = TABLES["wide"], np.eye(50)
    held, matrix = hessian_of(factor, 0.5), factor.T @ factor + 0.5 * one
    assert isinstance(held, LowRank)
    np.testing.assert_allclose(held @ one, matrix, atol=1e-12)
    np.testing.assert_allclose(held.diagonal(), matrix.diagonal())
    np.testing.assert_allclose(resolvent(held, 3.0) @ one, resolvent(matrix, 3.0), atol=1e-12)


def test_a_point_that_changed_in_place_is_not_recalled():
    calls, x = [], np.ones((2, 1))
    doubled = recalling(lambda x: calls.append(1) or 2 * x)
    assert doubled(x) is doubled(x.copy())
    x += 1
    assert (doubled(x).tolist(), len(calls)) == ([[4], [4]], 2)


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("gd", {"problem": "least-squares", "tau": "1/L", "standardize": True}),
        ("gd", {"problem": "logistic", "tau": "1/L"}),
        ("saga", {"problem": "least-squares", "l2": 100, "tau": "1/(4*L)"}),
        ("douglas-rachford", {"problem": "lasso", "tau": "1/L", "horizon": 2}),
        ("chambolle-pock", {"problem": "lasso", "tau": 0.01, "sigma": 0.01, "horizon": 2}),
        ("projected-gradient", {"problem": "nonnegative-least-squares", "tau": "1/L", "horizon": 2}),
        ("agda", {"problem": "robust-least-squares", "tau1": "0.5/L_xx", "tau2": "1/L_yy"}),
    ],
)
def test_memory_is_linear_in_the_columns(method, options):
    features, labels = np.random.default_rng(0).normal(size=(6, 5000)), np.arange(6) % 2
    ratecert.run(method, data=(features[:, :20], labels), iterations=4, seeds=2, **options)
    tracemalloc.start()
    verdict = ratecert.run(method, data=(features, labels), iterations=4, seeds=2, **options).verdict
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert verdict == "held"
    assert peak < 100 * features.nbytes


def test_a_nested_problem_has_a_lower_limit():
    with pytest.raises(ratecert.InputError, match="501 features, past this problem's limit of 500"):
        ratecert.run("alset", problem="ridge-prior", data=(np.eye(3, 501), np.ones(3)))
