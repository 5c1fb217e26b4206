"""Runs on finite sums keep their certified rates, and planted faults do not."""

import math
from dataclasses import replace
from fractions import Fraction as F

import finite_sums as concrete
import numpy as np
import pytest
from documents import STORED

import ratecert
from ratecert.api.run import drawn
from ratecert.solvers.arrays.tables import Table

SMALL = {"problem": "quadratic", "d": 3, "components": 8}
BUNDLED = {"standardize": True, "seeds": 4, "iterations": 300}
HELD = [
    ("saga", SMALL, "strongly-convex"),
    ("saga", {"problem": "least-squares", **BUNDLED, "tau": "1/(4*L)"}, "convex"),
    ("saga", {"problem": "lasso", **BUNDLED, "tau": "1/(4*L)"}, "convex+convex"),
    ("l-svrg", {"problem": "nonnegative-least-squares", **BUNDLED, "tau": "1/(6*L)", "p": "1/n"}, "convex+convex"),
    ("l-svrg", {"problem": "logistic", **BUNDLED, "class_": "pl", "tau": 0.5, "p": "1/n"}, "pl"),
    (concrete.point_saga, {"problem": "logistic", **BUNDLED, "tau": 5}, "strongly-convex"),
    (concrete.finito, {**SMALL, "tau": 1}, "strongly-convex"),
    (concrete.page, {**SMALL, "tau": 0.3, "p": 0.2}, "strongly-convex"),
    pytest.param(
        "l-vr-agda",
        {**SMALL, "kappa": 2, "tau1": 0.005, "tau2": 0.08, "p": 0.1, "class_": "strongly-convex-concave"},
        "strongly-convex-concave",
        marks=pytest.mark.slow,
    ),
    pytest.param(
        "l-vr-agda",
        {"problem": "robust-least-squares", **BUNDLED, "tau1": 5e-5, "tau2": 1e-4, "p": "1/n"},
        "two-sided-pl",
        marks=pytest.mark.slow,
    ),
]


@pytest.mark.parametrize(("method", "case", "class_name"), HELD)
def test_a_run_is_held(method, case, class_name):
    result = ratecert.run(method, **case)
    assert (result.verdict, result.certification.class_) == ("held", f"finite-sum-{class_name}")
    assert result.trace[-1][1] < 1
    assert not [warning for warning in result.warnings if "claim more" in warning]


@pytest.mark.parametrize("problem", ["lasso", "logistic"])
def test_a_run_that_has_sunk_into_rounding_is_held(tmp_path, problem):
    (tmp_path / "rows.csv").write_text("a,b,t\n1,2,100\n2,-1,0\n-1,-2,100\n1,1,0\n")
    result = ratecert.run("saga", problem=problem, data=tmp_path / "rows.csv", target="t", iterations=4000, seeds=8)
    assert (result.verdict, result.trace[-1][1] < 1e-20) == ("held", True)


def test_dependent_columns_leave_the_class_pl(tmp_path):
    (tmp_path / "rows.csv").write_text("a,b,t\n1,2,1\n2,4,0\n-1,-2,3\n")
    result = ratecert.run("l-svrg", problem="least-squares", data=tmp_path / "rows.csv", target="t", p=0.3, tau=0.01)
    assert (result.verdict, result.certification.class_) == ("held", "finite-sum-pl")


def test_the_certified_steps_stand_beside_the_observed_ones():
    result = ratecert.run("saga", **SMALL, tau=0.2, iterations=600)
    assert result.reduction == 1e6
    assert math.log(1e6) / -math.log(result.certification.rate) <= result.certified_steps <= 2 * result.observed_steps
    assert f"in {result.observed_steps:,}. The certificate promises that in {result.certified_steps:,}" in str(result)
    first, last = (ratecert.run("saga", **SMALL, tau=0.2, iterations=result.observed_steps * k // 10) for k in (9, 10))
    assert first.reduction < last.reduction == 1e6
    assert result.cost == 8 + 600


def test_a_run_is_the_same_in_any_ensemble_and_differs_by_seed():
    few, many, other = (
        ratecert.run("l-svrg", **SMALL, tau=0.1, p=0.2, iterations=50, seeds=seeds, seed=seed).final["x"]
        for seeds, seed in ((2, 1), (5, 1), (2, 2))
    )
    np.testing.assert_allclose(few, many[:, :2], rtol=1e-12)
    assert not np.allclose(few, other)


@pytest.mark.parametrize("factor", [F(1, 2), F(12)])
def test_a_wrong_step_is_violated(monkeypatch, factor):
    steps = drawn.DrawnSteps

    def wrong(method, setting, *others):
        return steps(method, replace(setting, parameters={**setting.parameters, "tau": factor / 5}), *others)

    monkeypatch.setattr(drawn, "DrawnSteps", wrong)
    assert ratecert.run("saga", **SMALL, tau=0.2).verdict == "violated"


def test_a_table_that_is_not_updated_is_violated(monkeypatch):
    monkeypatch.setattr(Table, "__setitem__", lambda *_: None)
    assert ratecert.run("saga", **SMALL, tau=0.2).verdict == "violated"


@pytest.mark.parametrize(("method", "steps"), [("saga", {}), ("l-svrg", {"p": 0.2})])
def test_a_forged_rate_is_violated(monkeypatch, method, steps):
    monitor = drawn.ExpectationMonitor
    monkeypatch.setattr(
        drawn, "ExpectationMonitor", lambda start, true, *rest: monitor(start, replace(true, rate=true.rate**2), *rest)
    )
    result = ratecert.run(method, **SMALL, tau=0.2, **steps)
    assert (result.verdict, result.p_value <= 1e-6) == ("violated", True)


def test_a_false_constant_is_violated_and_named():
    result = ratecert.run("saga", **SMALL, tau=0.2, mu_mean=0.3)
    assert (result.verdict, result.suspect.partition(":")[0]) == ("violated", "mu_mean = 0.3")
    assert "mu_mean = 0.3 (known: 0.1)" in result.warnings[0]


def test_steps_without_a_certificate_are_run_and_inconclusive():
    result = ratecert.run(concrete.sgd, **SMALL, tau=0.1, iterations=50)
    assert (result.verdict, result.certified_steps, result.observed_steps) == ("inconclusive", None, 50)


def test_a_stored_certificate_gives_the_same_run(cli, tmp_path):
    line = "run l-svrg --problem quadratic d=3 components=8 --iterations 100 --json"
    first = cli(f"{line} tau=0.1 p=0.2 --out steps.json --plot run.png").json()
    again = cli(f"{line} --certificate steps.json").json()
    assert (first["verdict"], first["warnings"], first["seeds"]) == ("held", [], 64)
    for field in "verdict", "warnings", "cost", "reduction", "observed_steps", "certified_steps":
        assert again[field] == first[field]
    assert (tmp_path / "run.png").read_bytes().startswith(b"\x89PNG")
    assert "n is 8, but quadratic has 9" in cli(f"{line.replace('=8', '=9')} --certificate steps.json").err


def test_a_theorem_gives_its_steps_at_the_problems_constants():
    result = ratecert.run("saga", **SMALL, certificate=STORED / "theorem-saga.json")
    known = result.certification.parameters
    assert (result.verdict, known["tau"]) == ("held", 1 / (3 * known["L"]))


def test_an_accuracy_sets_the_iterations():
    result = ratecert.run("saga", **SMALL, tau=0.2, accuracy=1e-4)
    assert result.iterations == result.certification.iterations
    assert (result.final["x"] ** 2).sum(axis=0).mean() <= 1e-4


def test_a_comparison_gives_each_method_the_same_passes():
    steps = {"l-svrg.tau": 0.1, "l-svrg.p": 0.1}
    result = ratecert.compare(["gd", "saga", "l-svrg"], steps, **SMALL, passes=100)
    assert result.verdict == "held"
    for run in result.runs.values():
        assert 720 <= run.cost == run.curve[-1][0] <= 880
        assert run.curve[-1][1] < 1e-2 * run.curve[0][1]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("saga --problem quadratic d=100 components=1e4", "past the limit of 50,000,000: use at most --seeds 50"),
        ("saga --problem quadratic n=5", "n is 5, but quadratic has 100 components"),
        ("saga --problem quadratic --batch 2", "takes no --noise, --batch or witness"),
        ("saga --problem witness mu=0.1 L=1 n=5", "takes no --noise, --batch or witness"),
        ("saga --problem quadratic --horizon 3", "horizon"),
        ("saga --problem least-squares --class strongly-convex", "components are not known to be strongly convex"),
        ("saga --problem bilinear", "not known to be"),
        ("l-vr-agda --problem lasso", "not a min-max problem"),
    ],
)
def test_refusals_name_the_cause(cli, line, cause):
    done = cli(f"run {line}")
    assert (done.status, cause in done.err) == (2, True), done.err
