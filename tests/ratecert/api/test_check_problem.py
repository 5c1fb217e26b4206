import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ratecert


def bowl(curvatures, seed=0, size=1.0, **constants):
    random, count = np.random.default_rng(seed), len(curvatures)
    turn, centre = np.linalg.qr(random.standard_normal((count, count)))[0], size * random.standard_normal(count)
    hessian = turn * curvatures @ turn.T
    return ratecert.Objective(
        lambda x: (x - centre) @ hessian @ (x - centre) / 2 + 3,
        lambda x: hessian @ (x - centre),
        x0=size * np.ones(count),
        solution=centre,
        constants={"mu": min(curvatures), "L": max(curvatures)} | constants,
    )


BOWL = bowl([0.125, 0.5, 1.0])
WAVY = ratecert.Objective(
    lambda x: x[0] ** 2 + 3 * np.sin(x[0]) ** 2,
    lambda x: 2 * x + 3 * np.sin(2 * x),
    x0=2.0,
    solution=0.0,
    constants={"mu": "1/32", "L": 8},
)
HUBER = ratecert.Objective(
    lambda x: np.where(abs(x) < 1, x * x / 2, abs(x) - 0.5).sum(),
    lambda x: x.clip(-1, 1),
    x0=[1.0, -3.0],
    solution=[0, 0],
    constants={"L": 1},
)
SADDLE = ratecert.Problem(
    grad_x=lambda x, y: x + y / 2,
    grad_y=lambda x, y: x / 2 - y,
    x0=[2.0, -1.0],
    y0=[0.5, 0.5],
    constants={"mu": 1, "L": 1},
    f=lambda x, y: (x @ x + x @ y - y @ y) / 2,
    g=lambda x: 5 * (x @ x) / 8,
    g_min=0,
    solution=([0.0, 0.0], [0.0, 0.0]),
)
BARE = replace(SADDLE, f=None, g=None, g_min=None, solution=None)
COUPLING = np.array([[0.6, 0.0, 0.8], [0.0, 0.5, 0.0]])
LOWER = {"mu_g": 1.5, "l_g1": 2.5, "l_gxy": 1, "l_g2": 0.5, "l_f0": 1.5, "l_f1": 1}
NESTED = ratecert.Bilevel(
    f=lambda x, y: np.logaddexp(y - 1, 1 - y).sum() - 2 * np.log(2),
    grad_f=lambda x, y: (0 * x, np.tanh(y - 1)),
    grad_g=lambda x, y: 2 * y + np.sin(y) / 2 - COUPLING @ x,
    g_yy=lambda x, y, v: (2 + np.cos(y) / 2) * v,
    g_xy=lambda x, y, v: -COUPLING.T @ v,
    F_low=0,
    x0=[-1.0, 2.0, 0.0],
    y0=[0.0, 0.0],
    constants=LOWER,
)
COMPOSED = ratecert.Bilevel(
    f=lambda y: np.hypot(1, y[0]) - 1,
    grad_f=lambda y: y / np.hypot(1, y),
    inner=np.sin,
    pull_back=lambda x, v: np.cos(x) * v,
    F_low=0,
    x0=1.0,
    y0=0.0,
    constants={"l_m0": 1, "l_m1": 1, "l_f0": 1, "l_f1": 1},
)
GAME = ratecert.Bilevel(
    f=lambda x, y: x @ y - y @ y / 2,
    grad_f=lambda x, y: (y, x - y),
    F_low=0,
    x0=[1.0, 2.0],
    y0=[0.0, 0.0],
    constants={"mu_g": 1, "l_f1": 1.62, "l_f2": 0},
)


def stating(problem, **constants):
    return replace(problem, constants={**problem.constants, **constants})


@pytest.mark.parametrize("problem", [BOWL, HUBER, SADDLE, BARE, NESTED, COMPOSED, GAME])
@pytest.mark.parametrize("seed", range(3))
def test_a_truthful_problem_is_held(problem, seed):
    result = ratecert.check_problem(problem, seed=seed)
    assert (result.verdict, result.reason) == ("held", None)
    assert str(result).startswith("held: no point")


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(1, 30), st.floats(0, 6), st.integers(-6, 6), st.integers(-4, 4), st.integers(0, 100))
def test_exact_constants_are_held_and_those_five_percent_off_are_not(count, decades, unit, size, seed):
    curvatures = 10.0**unit * np.geomspace(10**-decades, 1, count + 1)
    problem = bowl(curvatures, seed, 10.0**size)
    assert ratecert.check_problem(problem).reason is None
    low = stating(problem, L=0.95 * curvatures[-1], mu=curvatures[0] / 2)
    assert " L = " in ratecert.check_problem(low).reason
    assert " mu = " in ratecert.check_problem(stating(problem, mu=1.05 * curvatures[0], L=2 * curvatures[-1])).reason


def test_one_steep_direction_among_thousands_is_found():
    curvatures = np.append(np.linspace(0.1, 0.95, 5000), 1)
    stated = {"x0": np.ones(5001), "solution": np.zeros(5001), "constants": {"mu": 0.1, "L": 0.95}}
    result = ratecert.check_problem(
        ratecert.Objective(lambda x: curvatures @ x**2 / 2, lambda x: curvatures * x, **stated)
    )
    here, there = result.points
    assert np.linalg.norm(curvatures * (here - there)) > 0.95 * np.linalg.norm(here - there)


@pytest.mark.parametrize(
    ("cause", "problem"),
    [
        ("the gradient", replace(BOWL, grad=lambda x: 1.01 * BOWL.grad(x))),
        ("the gradient", replace(BOWL, grad=lambda x: BOWL.grad(x) * [1, 1, 0])),
        ("the gradient", replace(BOWL, grad=lambda x: 0 * x)),
        ("the gradient", replace(BOWL, f=lambda x: 2 * BOWL.f(x))),
        ("the solution", replace(BOWL, solution=BOWL.solution + 0.05)),
        ("the solution", replace(flat := bowl([1e-5, 1.0]), solution=np.linalg.lstsq([flat.grad([0, 0])], [0])[0] + 9)),
        ("convexity", replace(WAVY, constants={"L": 8})),
        ("the gradient grad_y", replace(SADDLE, grad_y=lambda x, y: y - x / 2)),
        ("the gradient grad_x", replace(BARE, grad_x=lambda x, y: x - y / 2)),
        ("the solution", replace(SADDLE, solution=([0.0, 0.3], [0.0, 0.0]))),
        ("g:", replace(SADDLE, g=lambda x: x @ x)),
        ("g or g_min", replace(SADDLE, g=lambda x: x @ x / 2)),
        ("g_min:", replace(SADDLE, g_min=-1)),
        ("L_xy", stating(SADDLE, L_xy=0.47)),
        ("mu_x", replace(BARE, constants={"mu_x": 2, "mu_y": 1, "L": 2})),
        ("mu_y", replace(SADDLE, constants={"mu_x": 1, "mu_y": 1.05, "L": 2})),
        ("grad_f in y", replace(NESTED, grad_f=lambda x, y: (0 * x, np.tanh(y)))),
        ("grad_f in x", replace(NESTED, grad_f=lambda x, y: (x / 100, np.tanh(y - 1)))),
        ("g_yy", replace(NESTED, g_yy=lambda x, y, v: 2 * v)),
        ("g_xy", replace(NESTED, g_xy=lambda x, y, v: 0 * x)),
        ("g_xy", replace(NESTED, g_xy=lambda x, y, v: -COUPLING.T @ v[::-1])),
        ("pull_back", replace(NESTED, pull_back=lambda x, v: COUPLING.T @ v)),
        ("mu_g", stating(NESTED, mu_g=2.2)),
        ("l_g1", stating(NESTED, l_g1=2.4)),
        ("l_gxy", stating(NESTED, l_gxy=0.95)),
        ("l_g2", stating(NESTED, l_g2=0)),
        ("l_f0", stating(NESTED, l_f0=1)),
        ("F_low", replace(NESTED, F_low=5)),
        ("pull_back", replace(COMPOSED, pull_back=lambda x, v: v)),
        ("l_m0", stating(COMPOSED, l_m0=0.9)),
        ("l_f1", stating(GAME, l_f1=1.5)),
    ],
)
def test_what_is_wrong_is_named(cause, problem):
    result = ratecert.check_problem(problem)
    assert result.verdict == "violated"
    assert result.reason.startswith(f"the problem contradicts {cause}")


def test_mu_is_held_to_the_class_in_which_it_is_used():
    assert 'class_="pl"' in ratecert.check_problem(WAVY).reason
    assert ratecert.run("gd", problem=WAVY, tau="1/L", iterations=50).verdict == "held"
    assert "mu = " in ratecert.run("heavy-ball", problem=WAVY, tau="1/L", beta=0.01, iterations=50).suspect
    assert "mu = " in ratecert.check_problem(stating(BOWL, mu=0.135), class_="pl").reason


def test_a_numerical_gradient_is_no_fault():
    def differences(x):
        return np.array([BOWL.f(x + 1e-7 * unit) - BOWL.f(x - 1e-7 * unit) for unit in np.eye(3)]) / 2e-7

    assert ratecert.check_problem(replace(BOWL, grad=differences)).verdict == "held"


@pytest.mark.parametrize(
    ("method", "problem", "cause"),
    [
        ("gd", replace(BOWL, solution=BOWL.solution + 1), "solution"),
        ("gd", stating(BOWL, L=0.95), "L"),
        ("alset", replace(NESTED, g_xy=lambda x, y, v: 0 * x), "g_xy"),
    ],
)
def test_a_run_on_a_wrong_problem_is_not_held(method, problem, cause):
    steps = {"tau": 0.1} if method == "gd" else {"alpha": 0.001, "beta": 0.4, "T": 3, "N": 4}
    result = ratecert.run(method, steps, problem=problem, iterations=10, seeds=2)
    assert result.verdict == "violated"
    assert cause in re.findall(r"\w+", result.suspect)[:2]


@pytest.mark.parametrize("class_", ["pl", "strongly-convex"])
@pytest.mark.parametrize("error", [1e-12, 1e-9, 1e-6, 1e-4])
def test_a_numerical_solution_gives_no_step_that_is_slower_than_the_rate(error, class_):
    problem = bowl([0.01, 1.0])
    numerical = replace(problem, solution=problem.solution + error)
    result = ratecert.run("gd", problem=numerical, tau=1, class_=class_, iterations=3000, seeds=2)
    assert result.verdict == "held"
    assert (result.slowest_step or 0) <= result.certification.rate


def test_only_a_stated_problem_is_taken():
    with pytest.raises(ratecert.InputError, match="an Objective"):
        ratecert.check_problem("logistic")
