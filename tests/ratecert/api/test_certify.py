"""Bounds are tested from one side by a function in the class, and from the other by a stated distance."""

from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ratecert
from ratecert.certificates.claims.contraction import Contraction
from ratecert.verify.sdp import backends
from ratecert.verify.sdp.search import RateSearch

NOTE = {"mu": "0.1", "L": 1, "tau1": "1/3400", "tau2": 1}
NOTE_LIMIT = 1 - (1 - F(1, 34000)) ** 2


@pytest.mark.parametrize("kappa", [10, 1000, 10**6])
@pytest.mark.parametrize("L", [1, F(1, 10**9), 37 * 10**6])
def test_the_gap_is_within_one_percent_of_the_limit_in_any_units(kappa, L):
    result = ratecert.certify("agda", L=L, mu=F(L) / kappa, tau2="1/L", tau1="mu^2*tau2/(34*L^2)")
    limit = 1 - (1 - F(1, 34 * kappa**3)) ** 2
    assert (result.verdict, result.engine, result.evidence, result.floor) == ("proved", "sdp", "certificate", 0)
    assert F(99, 100) * limit <= result.gap <= limit <= 1 - result.limit
    assert 1 <= result.room <= F(101, 100)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["agda", "gda"])
def test_chosen_steps_give_about_100_times_the_lemmas_gap(method):
    result = ratecert.certify(method, mu=0.1, L=1)
    least = F(100, 68000) if method == "agda" else F(90, 68000)
    assert least <= result.gap <= 1 - (1 - result.parameters["tau1"] / 10) ** 2


def test_one_step_can_be_left_out():
    result = ratecert.certify("agda", mu=0.1, L=1, tau2=0.5)
    assert result.parameters["tau2"] == F(1, 2)
    assert F("6e-4") <= result.gap <= 1 - result.limit


def test_constants_by_blocks():
    result = ratecert.certify("agda", mu_x=0.0171, mu_y=4, L_xx=8.05, L_xy=4.02, L_yy=4, tau1=0.1, tau2=0.25)
    assert F("2.6e-3") <= result.gap <= 1 - (1 - F("0.00171")) ** 2


@pytest.mark.parametrize("method", ["agda", "gda"])
def test_strong_convexity_certifies_steps_that_pl_cannot(method):
    steps = {"mu": 0.1, "L": 1, "tau1": 0.02, "tau2": 0.5}
    assert F("3.95e-3") <= ratecert.certify(method, steps, class_="strongly-convex-concave").gap <= F("3.996e-3")
    doubt = ratecert.certify(method, steps)
    assert (doubt.verdict, doubt.rate, doubt.evidence, doubt.limit) == ("unknown", None, None, F("0.996004"))
    assert "no V that contracts" in doubt.reason


@pytest.mark.parametrize("class_", ["two-sided-pl", "strongly-convex-concave"])
@pytest.mark.parametrize(
    "parameters",
    [
        {"tau1": 0.001, "tau2": 2.000001},
        {"tau1": 0.001, "tau2": 2},
        {"tau1": 0.001, "tau2": "2 + 1e-40"},
        {"tau1": 2.5, "tau2": 1},
        {"tau1": 0.001, "tau2": 3, "L_xy": 0},
        {"tau2": 2.5},
    ],
)
def test_divergent_steps_are_refuted_by_a_counterexample_that_replays(tmp_path, class_, parameters):
    result = ratecert.certify("agda", parameters, mu=0.1, L=1, class_=class_, out=tmp_path / "c.json")
    assert (result.verdict, result.rate) == ("refuted", None)
    assert ratecert.check(tmp_path / "c.json").claims[0].limit == result.limit >= 1


@pytest.mark.parametrize(
    ("gap", "verdicts"),
    [
        (F("1e-30"), ["proved"]),
        (F("5e-5"), ["proved"]),
        (NOTE_LIMIT, ["proved", "unknown"]),
        (NOTE_LIMIT + F("1e-30"), ["refuted"]),
        (F("6e-5"), ["refuted"]),
        (F(1), ["refuted"]),
    ],
)
def test_asking_for_a_rate(gap, verdicts):
    result = ratecert.certify("agda", NOTE, rate=1 - gap)
    assert result.verdict in verdicts
    assert result.gap == (gap if result.verdict == "proved" else None)
    assert (result.limit > 1 - gap) == (result.verdict == "refuted")


def test_a_rate_is_not_refuted_at_steps_that_the_user_did_not_give():
    result = ratecert.certify("agda", mu=0.1, L=1, tau2=1, rate=0.9)
    assert result.verdict == "unknown"
    assert "the best rate that the SDP certifies" in result.reason


@settings(max_examples=20)
@given(st.sampled_from(["agda", "gda"]), st.lists(st.integers(-8, 1), min_size=5, max_size=5))
def test_any_verdict_agrees_with_the_quadratics(method, exponents):
    mu_x, mu_y, L_xy, tau1, tau2 = (F(3, 2) ** exponent * F(2, 3) for exponent in exponents)
    result = ratecert.certify(method, mu_x=mu_x, mu_y=mu_y, L=1, L_xy=L_xy, tau1=tau1 / 4, tau2=2.1 * float(tau2))
    assert (result.limit >= 1) == (result.verdict == "refuted")
    assert (result.rate is not None) == (result.verdict == "proved")
    if result.verdict == "proved":
        assert max(result.limit, (1 - mu_x * tau1 / 4) ** 2) <= result.rate < 1


@settings(max_examples=8)
@given(st.lists(st.integers(-8, 0), min_size=4, max_size=4))
def test_steps_that_the_lemma_covers_are_proved_by_sdp_between_its_rate_and_the_quadratics(exponents):
    mu_x, mu_y, L_xy, tau2 = (F(3, 2) ** exponent * F(2, 3) for exponent in exponents)
    mu = min(mu_x, mu_y)
    tau1 = mu**2 * tau2 / 34
    result = ratecert.certify("agda", mu_x=mu_x, mu_y=mu_y, L=1, L_xy=L_xy, tau1=tau1, tau2=tau2, engine="sdp")
    assert result.verdict == "proved"
    assert max(result.limit, (1 - mu_x * tau1) ** 2) <= result.rate <= 1 - mu * tau1 / 2


def test_another_solver_is_reached_through_cvxpy():
    assert F("5.8e-5") <= ratecert.certify("agda", NOTE, solver="SCS").gap <= NOTE_LIMIT


class Panic(BaseException):
    """As Rust's panics arrive in Python."""


def panic(*arguments):
    raise Panic("index out of bounds")


def test_a_panic_ends_in_a_second_try(monkeypatch):
    monkeypatch.setattr(backends, "_clarabel", panic)
    assert F("5.8e-5") <= ratecert.certify("agda", NOTE, engine="sdp").gap <= NOTE_LIMIT


@pytest.mark.parametrize("failure", [panic, lambda *arguments: np.full(arguments[-1].shape[1], np.nan)])
def test_two_failures_end_in_unknown_or_a_lemma(monkeypatch, failure):
    monkeypatch.setattr(backends, "_clarabel", failure)
    monkeypatch.setattr(backends, "_cvxpy", failure)
    result = ratecert.certify("agda", NOTE, engine="sdp")
    assert (result.verdict, result.reason[:21]) == ("unknown", "the SDP solver failed")
    assert ratecert.certify("agda", NOTE).lemma == "agda-3"
    assert ratecert.certify("agda", mu=0.1, L=1).gap == F(1, 3000)


def test_a_search_that_lies_is_caught_by_the_checker(monkeypatch):
    lie = Contraction({"a": F(1)}, F(1, 2)), {"decrease": {}, "domination": {}}
    monkeypatch.setattr(RateSearch, "best", lambda search: lie)
    result = ratecert.certify("agda", NOTE, engine="sdp")
    assert (result.verdict, result.rate) == ("unknown", None)
    assert "checker" in result.reason
