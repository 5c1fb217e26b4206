from functools import cache, partial

import numpy as np
import planted
import pytest
from planted import certificate, faults

import ratecert


@cache
def bilevel():
    constants = {"mu_g": 1, "l_g1": 2, "l_g2": 1, "l_f0": 1, "l_f1": 1, "sigma2": 0.01, "gap0": 1, "dist0": 1}
    return ratecert.certify("alset", constants, K=1000, T=4, N=5)


def neumann(f, x, y, *, alpha, beta, T, N, l_g1, depth=lambda f, N: f.sample(N), sign=1, warm=True):
    y = y * warm
    for _ in range(T):
        y = y - beta * f.grad_g(x, y)
    f_x, v = f.grad_f(x, y)
    for _ in range(depth(f, N)):
        v = v - f.g_yy(x, y, v) / l_g1
    return x - alpha * (f_x - sign * N / l_g1 * f.g_xy(x, y, v)), y


def test_the_depth_of_the_series_may_be_drawn_in_any_way():
    random = np.random.default_rng(0)
    for step in neumann, partial(neumann, depth=lambda f, N: random.integers(N)):
        assert [each.check for each in ratecert.assert_obeys(step, bilevel()).findings] == ["recurrence", "samples"]


@pytest.mark.parametrize(
    ("bug", "check", "words"),
    [
        ({"sign": -1}, "recurrence", "step 0 moves x"),
        ({"sign": 0}, "recurrence", "step 0 moves x"),
        ({"warm": False}, "recurrence", "step 1 moves y"),
        ({"depth": lambda f, N: f.sample(N) + 1}, "recurrence", "moves x"),
        ({"depth": lambda f, N: N - 1}, "samples", "the depth of the series"),
    ],
)
def test_bugs_of_a_hypergradient_are_caught(bug, check, words):
    assert words in faults(partial(neumann, **bug), bilevel())[check]


def test_a_run_adds_the_descent_on_its_problem():
    report = ratecert.assert_obeys(planted.alset, certificate("alset"))
    assert [each.check for each in report.findings] == ["problems", "recurrence"]
    assert list(faults(lambda f, x, y: (x, y), certificate("alset"))) == ["recurrence", "problems"]


def test_a_composition_is_reached_through_its_inner_map():
    def step(f, x, y, *, alpha, beta, T, factor=1):
        for _ in range(T):
            y = y - beta * (y - f.inner(x))
        return x - factor * alpha * f.pull_back(x, f.grad_f(y)), y

    run = ratecert.run("alset", problem="mean-variance", iterations=20, seeds=2)
    assert ratecert.assert_obeys(step, run).smallest_error < 1e-6
    assert "0.5 times as far" in faults(partial(step, factor=0.5), run)["recurrence"]


@pytest.mark.parametrize(
    ("optimiser", "cause"),
    [(np.zeros((3, 2)), "give its step"), (lambda f, x, y: (f.inner(x), y), "min-max has no inner")],
)
def test_refusals_name_the_cause(optimiser, cause):
    with pytest.raises(ratecert.InputError, match=cause):
        ratecert.assert_obeys(optimiser, certificate("alset"))
