"""A theorem serves as the certificate of certify, run and assert_obeys."""

from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ratecert
from ratecert import InputError, certify

shares = st.just(F(1)) | st.fractions(F(1, 1000), 1, max_denominator=1000)


@settings(max_examples=25)
@given(
    ratio=shares, step=st.fractions(F(1, 100), F(199, 100), max_denominator=100), L=st.sampled_from([1, F(1, 10**9), 7])
)
def test_a_rate_is_taken_anywhere_in_its_region(ratio, step, L):
    result = certify("gd", mu=ratio * L, L=L, tau=step / L, certificate="gd-strongly-convex")
    assert (result.verdict, result.engine) == ("proved", "theorem")
    assert result.rate == max((1 - ratio * step) ** 2, (1 - step) ** 2)


def test_the_result_is_an_ordinary_certificate(tmp_path):
    result = certify("agda", mu=1e-6, L=1, certificate="agda-kappa", out=tmp_path / "steps.json")
    assert (result.gap, result.parameters["tau1"]) == (F(5, 8 * 10**18), F(1, 2 * 10**12))
    assert ratecert.check(tmp_path / "steps.json").claims[0].rate == result.rate


def test_constants_by_blocks_are_covered_by_the_joint_ones():
    blocks = {"mu_x": 0.2, "mu_y": 0.1, "L_xx": 0.5, "L_xy": 1, "L_yy": 0.3, "sigma2_x": 2, "sigma2_y": 1}
    assert (
        certify("agda", blocks, certificate="agda-noise").floor
        == certify("agda", mu=0.1, L=1, sigma2=2, certificate="agda-noise").floor
    )


def test_a_step_that_is_left_out_is_chosen_near_the_best():
    assert F(9, 11) ** 2 <= certify("gd", mu=0.1, L=1, certificate="gd-strongly-convex").rate < F("0.671")
    assert certify("forward", mu=0.1, L=1, certificate="forward").parameters["tau"] == F(1, 10)


def test_an_irrational_root_widens_the_class_a_little():
    result = certify("nesterov", mu=0.1, L=1, certificate="nesterov")
    assert result.verdict == "proved"
    assert F("0.0999") < result.gap**2 == result.parameters["mu"] < F("0.1")
    assert "makes a root rational" in result.warnings[0]
    assert certify("nesterov", mu=0.01, L=1, certificate="nesterov").rate == F(9, 10)


@pytest.mark.parametrize(("rate", "verdict"), [("0.95", "proved"), ("0.999", "proved"), ("0.9499", "unknown")])
def test_a_stated_rate_may_be_the_theorems_or_larger(rate, verdict):
    assert certify("heavy-ball", mu=0.1, L=1, beta=0.25, rate=rate, certificate="heavy-ball").verdict == verdict


@pytest.mark.parametrize(
    ("method", "name", "values", "reason"),
    [
        ("gd", "gd-strongly-convex", {"tau": 2}, "tau < 2/L fails"),
        ("agda", "agda-large-kappa", {"mu": 0.2}, "10 mu <= L fails"),
        ("agda", "agda-kappa", {"tau2": 0.5}, "it has tau2 = 1/L, which is 1 here and not 0.5"),
        ("agda", "agda-kappa", {"sigma2_y": 1}, "it does not allow for sigma2_y"),
        ("agda", "agda-noise", {"sigma2_xa": 1}, "it needs a bounded variance"),
        ("heavy-ball", "heavy-ball", {"beta": -0.1}, "0 <= beta fails"),
        ("sgd", "sgd-decaying", {"tau": 1, "horizon": 3}, "tau changes with k"),
    ],
)
def test_outside_the_hypotheses_the_answer_is_unknown(method, name, values, reason):
    result = certify(method, **{"mu": 0.1, "L": 1, **values}, certificate=name)
    assert result.verdict == "unknown"
    assert reason in result.reason


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("gd", {"certificate": "gd-convex"}, "give --horizon"),
        ("gd", {"certificate": "gd-pl", "mu": 0.1, "horizon": 3}, "leave out --horizon"),
        ("gd", {"certificate": "gd-pl"}, "needs a value for mu"),
        ("gd", {"certificate": "gd-convex", "horizon": 3, "metric": "gradient"}, "its own metric"),
        ("gd", {"certificate": "gd-convex", "horizon": 0}, "whole number from 1"),
        ("gd", {"certificate": "gd-convex", "horizon": 3, "class_": "smooth"}, "about gd on convex"),
        ("nesterov", {"certificate": "gd-pl"}, "about gd on pl"),
        ("svrg", {"certificate": "gd-pl"}, "about gd"),
        ("gd", {"certificate": "no-such-theorem"}, "cannot read"),
    ],
)
def test_a_question_that_the_theorem_does_not_answer_is_refused(method, options, message):
    with pytest.raises(InputError, match=message):
        certify(method, L=1, **options)


def test_a_bound_is_taken_at_any_horizon_and_holds_its_theorem(tmp_path):
    result = certify("gd", L=2, horizon=10**9, certificate="gd-convex", out=(file := tmp_path / "far.json"))
    assert result.bound == F(2, 4 * 10**9 + 2) == ratecert.check(file).claims[0].bound
    file.write_text(file.read_text().replace('"bound": "1/2000000001"', '"bound": "1/2000000002"'))
    assert ratecert.check(file).verdict == "rejected"


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("agda", {"problem": "sine", "certificate": "agda-kappa"}),
        ("nesterov", {"problem": "quadratic", "certificate": "nesterov"}),
        ("accelerated-gradient", {"problem": "quadratic", "certificate": "accelerated-gradient"}),
        ("sgd", {"problem": "quadratic", "certificate": "sgd-decaying", "noise": 1}),
    ],
)
def test_a_run_is_held_to_a_theorem(method, options, tmp_path):
    result = ratecert.run(method, iterations=80, backend="numpy", out=tmp_path / "used.json", **options)
    assert (result.verdict, result.iterations, result.certification.engine) == ("held", 80, "theorem")
    again = ratecert.run(method, iterations=80, backend="numpy", **options | {"certificate": tmp_path / "used.json"})
    assert again.verdict == "held"


def test_a_run_outside_the_theorem_is_refused_and_one_with_false_constants_is_caught():
    with pytest.raises(InputError, match="outside the theorem"):
        ratecert.run("gd", problem="quadratic", tau=3, certificate="gd-strongly-convex")
    bold = ratecert.run("gd", problem="logistic", L=1, iterations=60, certificate="gd-convex", backend="numpy")
    assert bold.verdict == "violated"


def test_an_optimiser_is_held_to_a_theorem():
    ratecert.assert_obeys(lambda f, x: x - 1.5 * f.grad(x), "gd-strongly-convex", mu=0.1, L=1, tau=1.5)
    ratecert.assert_obeys(lambda f, x, *, tau: x - tau * f.grad(x), "gd-convex")
    ratecert.assert_obeys(
        lambda f, x, *, tau: x - tau * f.grad(x), "gd-strongly-convex", problem="quadratic", tau="1/L"
    )
    decaying = {"mu": 0.5, "L": 1, "sigma2": 1, "iterations": 20}
    ratecert.assert_obeys(lambda f, x, *, k: x - 2 / (k / 2 + 2) * f.grad(x), "sgd-decaying", **decaying)
    with pytest.raises(ratecert.Disobeyed):
        ratecert.assert_obeys(lambda f, x: x - 1.2 * f.grad(x), "gd-strongly-convex", mu=0.1, L=1, tau=1.5)
    with pytest.raises(ratecert.Disobeyed):
        ratecert.assert_obeys(lambda f, x: x - f.grad(x), "sgd-decaying", **decaying)
    with pytest.raises(InputError, match="outside the theorem"):
        ratecert.assert_obeys(lambda f, x: x - 3 * f.grad(x), "gd-strongly-convex", mu=0.1, L=1, tau=3)


def test_a_theorem_about_ones_own_method_serves_only_that_recurrence():
    def halved(f, x, *, tau):
        return x - tau / 2 * f.grad(x)

    found = ratecert.theorem(halved, tau="2/L", rate="(1 - mu/L)^2")
    assert certify(halved, mu=1, L=4, certificate=found).rate == F(9, 16)
    assert ratecert.run(halved, problem="quadratic", certificate=found, iterations=30).verdict == "held"
    with pytest.raises(InputError, match="does not take the steps"):
        certify(lambda f, x, *, tau: x - tau * f.grad(x), mu=1, L=4, certificate=found)
