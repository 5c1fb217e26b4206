import math
from fractions import Fraction as F

import numpy as np
import pytest

import ratecert
from ratecert.certificates.methods import METHODS
from ratecert.solvers.problems.data import CLASSIFICATION, REGRESSION

SMOOTH, GAME = {"standardize": True, "tau": "1/L"}, {"problem": "bilinear", "l2": 0.2, "tau": 0.15}
RUNS = {
    "agda": {"problem": "sine", "tau1": 0.001, "tau2": 0.03, "horizon": 2},
    "gda": {"problem": "quadratic", "tau1": 0.001, "tau2": 1},
    "gd": {"problem": "least-squares", **SMOOTH},
    "sgd": {"problem": "logistic", **SMOOTH},
    "heavy-ball": {"problem": "logistic", "beta": 0.3, **SMOOTH},
    "nesterov": {"problem": "logistic", "beta": 0.8, **SMOOTH},
    "triple-momentum": {"problem": "least-squares"},
    "accelerated-gradient": {"problem": "logistic", **SMOOTH},
    "ogm": {"problem": "least-squares", **SMOOTH},
    "silver": {"problem": "logistic", **SMOOTH},
    "subgradient": {"problem": "residual-norm", "standardize": True, "tau": 50},
    "proximal-point": {"problem": "least-squares", **SMOOTH},
    "prox-gradient": {"problem": "lasso", **SMOOTH},
    "projected-gradient": {"problem": "nonnegative-least-squares", **SMOOTH},
    "fista": {"problem": "lasso", **SMOOTH},
    "douglas-rachford": {"problem": "lasso", **SMOOTH},
    "davis-yin": {"problem": "nonnegative-lasso", **SMOOTH},
    "admm": {"problem": "lasso", **SMOOTH},
    "chambolle-pock": {"problem": "lasso", "standardize": True, "tau": "1/L_K", "sigma": "1/L_K"},
    "frank-wolfe": {"problem": "constrained-lasso", "standardize": True},
    "mirror-descent": {"problem": "relative-entropy", "tau": 1},
    "coordinate-descent": {"problem": "least-squares", "standardize": True, "tau": "1/L_block"},
    "steepest-descent": {"problem": "least-squares", "standardize": True},
    "forward": GAME,
    "extragradient": GAME,
    "ogda": GAME,
    "forward-reflected-backward": {"box": 1, **GAME},
    "fast-extragradient": {"problem": "bilinear", "tau": 1},
    "halpern": {"problem": "bilinear"},
    "krasnoselskii-mann": {"problem": "logistic", "tau": 0.5},
}


@pytest.mark.parametrize("method", [name for name in METHODS if name not in ("saga", "l-svrg", "l-vr-agda")])
def test_every_method_runs_within_its_bound(method):
    result = ratecert.run(method, iterations=6, **RUNS[method])
    assert result.verdict == "held"
    assert result.slack >= 1 - 1e-9


@pytest.mark.parametrize(
    ("method", "question"),
    [
        ("gd", {"class_": "convex", "L": 1e6, "tau": "1/L"}),
        ("gd", {"class_": "smooth", "L": 1, "tau": 1, "over": "best"}),
        ("nesterov", {"mu": 1e-3, "L": 1, "tau": 1, "beta": 0.9, "metric": "distance"}),
        ("fista", {"L": 1, "tau": 1}),
        ("projected-gradient", {"class_": "convex+indicator", "L": 1, "tau": 1}),
        ("proximal-point", {"tau": 2}),
        ("forward", {"class_": "cocoercive", "L": 1, "tau": 1}),
        ("douglas-rachford", {"class_": "monotone", "tau": 1}),
        ("halpern", {}),
    ],
)
def test_the_method_attains_the_limit_on_the_witness(method, question):
    result = ratecert.run(method, problem="witness", horizon=4, **question)
    limit, bound = result.certification.limit, result.certification.bound
    assert result.verdict == "held"
    # A tight bound is attained exactly, so a run in doubles may pass it by a rounding error.
    assert bound * (1 - 1e-4) <= limit * (1 - 1e-6) <= result.attained <= bound * (1 + 1e-10)


@pytest.mark.parametrize(
    ("method", "question"),
    [("gd", {"mu": 0.5, "tau": 1}), ("nesterov", {"L": 0.5, "tau": 2, "beta": 0.3}), ("ogm", {"L": 0.3, "tau": "1/L"})],
)
def test_constants_that_do_not_hold_are_caught(method, question):
    result = ratecert.run(method, problem="quadratic", iterations=200, **question)
    assert result.verdict == "violated"
    assert "claim more than is known" in result.warnings[0]


def standardized(path):
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    features = table[:, :-1] - table[:, :-1].mean(axis=0)
    return features / np.linalg.norm(features, axis=0), table[:, -1:]


def test_the_lasso_ends_at_its_optimality_conditions():
    A, t = standardized(REGRESSION[0])
    x = ratecert.run("prox-gradient", problem="lasso", l1=0.2, iterations=5000, **SMOOTH).final["x"]
    pull = A.T @ (t - A @ x) / len(t)
    assert 0 < np.count_nonzero(x) < x.size
    np.testing.assert_allclose(pull, np.where(x, 0.2 * np.sign(x), np.clip(pull, -0.2, 0.2)), atol=1e-6)


def test_logistic_regression_ends_where_its_gradient_vanishes():
    A, t = standardized(CLASSIFICATION[0])
    x = ratecert.run("triple-momentum", problem="logistic", standardize=True, l2=1e-4, iterations=300).final["x"]
    assert np.abs(A.T @ (1 / (1 + np.exp(-A @ x)) - t) / len(t) + 1e-4 * x).max() < 1e-12


def test_a_stored_horizon_is_run_again_and_again_and_plotted(cli, tmp_path):
    assert cli("certify ogm L=1 tau=1 --horizon 3 --out c.json").status == 0
    done = cli("run ogm --problem quadratic --certificate c.json --iterations 10 --plot p.svg --json").json()
    assert (done["verdict"], done["iterations"]) == ("held", 3 * math.ceil(10 / 3))
    assert done["attained"] <= F(done["bound"])
    assert "<svg" in (tmp_path / "p.svg").read_text()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("gd --problem sine", "is a min-max problem"),
        ("agda --problem lasso", "not a min-max problem"),
        ("gd --problem lasso", "a sum of 2 terms"),
        ("gd --problem bilinear", "not known to be pl"),
        ("proximal-point --problem logistic tau=1", "none in closed form"),
        ("gd --problem logistic l2=-1", "l2 must be"),
        (f"gd --problem logistic --data {REGRESSION[0]} --target {REGRESSION[1]}", "two values"),
    ],
)
def test_a_problem_outside_the_class_is_refused(cli, line, cause):
    done = cli(f"run {line}")
    assert (done.status, done.out) == (2, "")
    assert cause in done.err
