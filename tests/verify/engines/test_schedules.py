"""A schedule is chosen, stored under the method's own name, run, and held against other people's code."""

import json
from fractions import Fraction as F

import numpy as np
import pytest

import ratecert
from ratecert.verify.tuning.joins import patterns

CONVEX = {"class_": "convex", "L": 1}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    path = tmp_path_factory.mktemp("schedule") / "c.json"
    return path, ratecert.certify("gd", class_="convex", L=2, horizon=4, schedule="free", out=path)


@pytest.mark.parametrize(
    ("steps", "best"),
    [
        (1, "0.125"),
        (2, "0.065946"),
        (3, "0.042893"),
        (5, "0.024071"),
        pytest.param(10, "0.010622", marks=pytest.mark.slow),
    ],
)
def test_gradient_descent_reaches_the_global_optimum(steps, best):
    result = ratecert.certify("gd", **CONVEX, horizon=steps, schedule="free")
    assert F(best) - F("1e-6") <= result.bound <= F(best) * F("1.001")
    assert [list(step) for step in result.schedule] == [["tau"]] * steps
    assert "tau" not in result.parameters


@pytest.mark.parametrize("length", [1, 2, 3, 6])
def test_the_best_join_has_the_rate_that_its_sum_gives(length):
    steps = next(patterns(length, 0))
    result = ratecert.certify("gd", **CONVEX, tau=steps.round(9).tolist())
    assert result.limit <= result.bound <= F(1 / (4 * steps.sum() + 2)) * F("1.0001")


def two_calls(f, x, *, first, second):
    y = x - first * f.grad(x)
    return y - second * f.grad(y)


def indexed(f, x, *, k, tau):
    return x - tau[k] * f.grad(x)


@pytest.mark.parametrize(
    ("method", "question", "most"),
    [
        (two_calls, {**CONVEX, "horizon": 1}, "0.066"),
        (indexed, {**CONVEX, "horizon": 2}, "0.066"),
        # This is M/sqrt(N + 1), which no method beats.
        ("subgradient", {"M": 1, "horizon": 3}, "0.5001"),
        ("gd", {**CONVEX, "horizon": 3, "metric": "gradient", "initial": "gap"}, "0.17175"),
        ("heavy-ball", {**CONVEX, "horizon": 3}, "0.0384"),
    ],
)
def test_any_method_gets_a_schedule(method, question, most):
    result = ratecert.certify(method, **question, schedule="free")
    assert result.bound + result.floor <= F(most)


@pytest.mark.parametrize(
    ("method", "question"),
    [
        ("prox-gradient", {"class_": "strongly-convex", "mu": 0.1, "L": 1}),
        ("sgd", {**CONVEX, "sigma2": 0.1}),
        ("douglas-rachford", {"mu": 0.1, "L": 1}),
    ],
)
def test_a_free_schedule_is_no_worse_than_constant_steps(method, question):
    free, constant = (ratecert.certify(method, **question, horizon=2, schedule=rule) for rule in ("free", "constant"))
    assert free.bound + free.floor <= (constant.bound + constant.floor) * F("1.0002")
    assert (len(free.schedule), constant.schedule) == (2, None)


def test_a_step_that_is_given_stays():
    result = ratecert.certify("nesterov", **CONVEX, tau=[1, F(3, 2)], schedule="free")
    assert [step["tau"] for step in result.schedule] == [1, F(3, 2)]
    assert all("beta" in step for step in result.schedule)


@pytest.mark.parametrize(("steps", "best"), [(5, "0.027071"), (30, "0.0042946")])
def test_the_best_constant_step_is_found_at_its_kink(steps, best):
    assert ratecert.certify("gd", **CONVEX, horizon=steps).bound <= F(best) * F("1.0005")


def test_the_file_keeps_the_schedule(stored):
    path, result = stored
    (checked,) = ratecert.check(path).claims
    assert (checked.method, checked.schedule, checked.bound) == ("gd", result.schedule, result.bound)
    assert [F(step["tau"]) for step in result.to_json()["schedule"]] == [step["tau"] for step in result.schedule]


@pytest.mark.parametrize(
    "change",
    [
        lambda steps: steps[::-1],
        lambda steps: steps[:-1],
        lambda steps: [],
        lambda steps: [{}] * len(steps),
        lambda steps: [{**step, "L": "1"} for step in steps],
        lambda steps: [{**step, "beta": "1"} for step in steps],
        lambda steps: [*steps[:-1], {"tau": "-1"}],
    ],
)
def test_steps_that_are_not_the_recurrence_are_rejected(stored, tmp_path, change):
    document = json.loads(stored[0].read_text())
    document["claim"]["steps"] = change(document["claim"]["steps"])
    (tmp_path / "c.json").write_text(json.dumps(document))
    assert ratecert.check(tmp_path / "c.json").verdict == "rejected"


def test_a_constant_of_the_class_cannot_pass_for_a_step_of_a_users_method(tmp_path):
    ratecert.certify(indexed, **CONVEX, tau=[1, 1], out=(path := tmp_path / "c.json"))
    path.write_text(path.read_text().replace('"tau"', '"sigma2"'))
    assert "sigma2 is no step" in ratecert.check(path).reason


@pytest.mark.parametrize("backend", ["numpy", "cpu"])
def test_a_run_takes_the_stored_schedule(stored, backend):
    run = ratecert.run("gd", problem="witness", certificate=stored[0], backend=backend)
    # On the witness any other steps would end far from the bound.
    assert (run.verdict, run.slack < 1.001) == ("held", True)


def test_a_run_chooses_a_schedule_or_takes_a_list():
    chosen = ratecert.run("gd", problem="logistic", standardize=True, schedule="free", horizon=3, iterations=9)
    assert (chosen.verdict, len({step["tau"] for step in chosen.certification.schedule})) == ("held", 3)
    listed = ratecert.run(indexed, problem="quadratic", tau=["1/L", "1.5/L"], iterations=6)
    assert (listed.verdict, listed.certification.horizon) == ("held", 2)


def test_a_run_refuses_a_list_that_is_not_the_stored_one(stored):
    with pytest.raises(ratecert.InputError, match="tau differs from the certificate"):
        ratecert.run("gd", problem="witness", certificate=stored[0], tau=[1, 1, 1, 1])


@pytest.mark.parametrize(
    ("method", "problem", "name", "cause"),
    [
        ("svrg", "logistic", "eta", "eta must be {}"),
        ("svrg", "logistic", "tau", "unknown parameter 'tau'"),
        ("saga", "logistic", "tau", "tau must be {}"),
        ("alset", "ridge-prior", "alpha", "alpha must be {}"),
    ],
)
@pytest.mark.parametrize(("listed", "wanted"), [("0.1,0.2", "a finite number"), ([0.1, 0.2], "a number or a formula")])
def test_a_run_that_takes_no_schedule_refuses_a_list(method, problem, name, cause, listed, wanted):
    with pytest.raises(ratecert.InputError, match=cause.format(wanted)):
        ratecert.run(method, problem=problem, standardize=True, iterations=2, **{name: listed})


def test_an_optimiser_is_held_to_the_order_of_the_steps(stored):
    steps = np.array([float(step["tau"]) for step in stored[1].schedule])
    assert ratecert.assert_obeys(lambda f, x, *, k: x - steps[k] * f.grad(x), stored[0]).findings
    assert ratecert.assert_obeys(lambda f, x, *, tau: x - tau * f.grad(x), stored[1]).findings
    with pytest.raises(ratecert.Disobeyed, match="step 0"):
        ratecert.assert_obeys(lambda f, x, *, k: x - steps[-1 - k] * f.grad(x), stored[0])


def test_the_plot_has_a_panel_for_each_step(tmp_path):
    ratecert.certify("heavy-ball", **CONVEX, tau=[1, 1.5], beta=0.1, plot=tmp_path / "steps.svg")
    assert (tmp_path / "steps.svg").read_text().count('id="axes_') == 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("gd --class convex L=1 --schedule free", "needs --horizon"),
        ("gd --class convex L=1 tau=1 --schedule free --horizon 2", "has none left"),
        ("gd --class convex L=1 tau=1,-1,1", "tau must be positive"),
        ("sgd mu=0.1 L=1 sigma2=1 tau=1,1,1 --schedule decaying", "over its own horizon"),
        ("svrg mu=0.1 L=1 n=10 --schedule free", "a method of one step"),
        ("gd mu=0.1 L=1 --plot steps.png", "give --horizon"),
        ("gd --class convex L=1 --horizon 2 --plot steps.txt", "must end in"),
    ],
)
def test_refusals_name_the_cause(cli, line, cause):
    done = cli(f"certify {line}")
    assert (done.status, done.out) == (2, "")
    assert cause in done.err
