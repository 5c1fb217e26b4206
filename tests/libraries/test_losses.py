import re
from dataclasses import replace

import numpy as np
import pytest

import ratecert

torch, jax = pytest.importorskip("torch"), pytest.importorskip("jax")
jnp, from_loss = jax.numpy, ratecert.Objective.from_loss

RANDOM = np.random.default_rng(5)
X = RANDOM.normal(size=(80, 4)).astype("float32")
Y = (X @ [1, -2, 0.5, 0] + 1 + RANDOM.normal(size=80)).astype("float32")
WIDE = np.column_stack([np.ones(80), X])
CURVATURES, FIT = np.linalg.eigvalsh(2 * WIDE.T @ WIDE / 80), np.linalg.lstsq(WIDE, Y)[0]


def squares(xp):
    features, target = xp.asarray(X), xp.asarray(Y)
    return lambda p: ((features @ p["weight"] + p["bias"] - target) ** 2).mean()


def logistic(xp):
    rows = xp.asarray(X * np.sign(Y)[:, None])
    return lambda w: xp.logaddexp(0 * (rows @ w), -rows @ w).mean() + 0.01 * w @ w


@pytest.mark.parametrize("xp", [torch, jnp], ids=["torch", "jax"])
def test_a_float32_loss_is_run_on_estimates_that_enclose_the_truth(xp):
    problem = from_loss(squares(xp), x0={"weight": xp.zeros(4), "bias": xp.zeros(())})
    assert 0.95 * CURVATURES[0] <= problem.constants["mu"] <= CURVATURES[0]
    assert CURVATURES[-1] <= problem.constants["L"] <= 1.05 * CURVATURES[-1]
    assert problem.solution == pytest.approx(FIT, abs=1e-5)
    result = ratecert.run("gd", problem=problem, tau="1/L", iterations=60)
    assert (result.verdict, list(result.estimated)) == ("held", ["mu", "L", "solution"])
    assert result.to_json()["certified"] == "unknown"
    assert not re.search("Certificate|(?<!not )certified", str(result))
    for answer in result, result.certification, ratecert.check_problem(problem):
        assert "estimated" in " ".join(answer.warnings)


@pytest.mark.parametrize("xp", [torch, jnp], ids=["torch", "jax"])
def test_a_curved_loss_holds_to_its_estimates(xp):
    problem = from_loss(logistic(xp), x0=xp.zeros(4))
    assert ratecert.run("nesterov", problem=problem, tau="1/L", beta=0.5, iterations=300, seed=3).verdict == "held"


def test_what_is_given_is_not_estimated():
    stated = {"mu": 0.9 * CURVATURES[0], "L": 1.1 * CURVATURES[-1]}
    x0, solution = {"weight": torch.zeros(4), "bias": torch.zeros(())}, {"weight": FIT[1:], "bias": FIT[0]}
    whole = from_loss(squares(torch), x0=x0, constants=stated, solution=solution)
    partly = from_loss(squares(torch), x0=x0, constants={"L": stated["L"]})
    results = [
        ratecert.run("gd", problem=problem, tau="1/L", iterations=20)
        for problem in (whole, partly, replace(partly, constants=stated))
    ]
    assert [list(result.estimated) for result in results] == [[], ["mu", "solution"], ["solution"]]
    assert results[0].to_json()["certified"] == "proved"


def test_float32_does_not_hide_a_wrong_constant():
    x0, stated = {"weight": torch.zeros(4), "bias": torch.zeros(())}, {"L": 0.95 * CURVATURES[-1], "mu": 0}
    assert " L = " in ratecert.check_problem(from_loss(squares(torch), x0=x0, constants=stated)).reason


def test_a_loss_that_is_not_convex_is_taken_as_smooth():
    problem = from_loss(lambda x: (x**2 + 3 * torch.sin(x) ** 2).sum(), x0=torch.tensor([2.0, -1.0]))
    result = ratecert.run("gd", problem=problem, tau="1/L", horizon=3, iterations=12)
    assert (result.verdict, result.certification.class_) == ("held", "smooth")


@pytest.mark.parametrize("loss", [lambda x: torch.sum((x - 1) ** 2), lambda x: jnp.sum((x - 1) ** 2)])
def test_a_plain_start_serves_either_library(loss):
    assert from_loss(loss, x0=[[0, 0], [2, 5]]).solution == pytest.approx(np.ones(4))


def test_a_jax_loss_may_branch():
    problem = from_loss(lambda x: x @ x if x[0] > 0 else x @ x + x[0] ** 2, x0=jnp.ones(2))
    assert problem.constants["L"] >= 4


def test_a_torch_loss_runs_within_a_time_limit():
    problem = from_loss(logistic(torch), x0=torch.zeros(4))
    assert ratecert.run("gd", problem=problem, tau="1/L", iterations=5, timeout=100).verdict == "held"
    with pytest.raises(ratecert.InputError, match="JAX"):
        ratecert.run("gd", problem=from_loss(logistic(jnp), x0=jnp.zeros(4)), timeout=100)


@pytest.mark.parametrize(
    ("loss", "x0", "cause"),
    [
        (lambda x: x**2, torch.ones(2), "one number"),
        (lambda x: (x**2).sum().item(), torch.ones(2), "not float"),
        (lambda x: (x**2).sum().detach(), torch.ones(2), "cannot be differentiated"),
        (lambda x: (x**2).sum(), torch.ones(2).half(), "float32 or float64"),
        (lambda x: (x**2).sum() + torch.rand(()), torch.ones(2), "changes from call to call"),
        (lambda x: x.log().sum(), torch.zeros(2), "not finite"),
        (lambda x: x.sum(), torch.ones(2), "without end"),
        (lambda x: x.sum(), "zeros", "x0 must be"),
        (3, torch.ones(2), "a function"),
    ],
)
def test_a_fault_is_named(loss, x0, cause):
    with pytest.raises(ratecert.InputError, match=cause):
        from_loss(loss, x0=x0)
