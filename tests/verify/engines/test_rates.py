"""Linear rates on sums, their witnesses, and the choice of steps."""

from fractions import Fraction as F

import pytest

import ratecert


@pytest.mark.parametrize("root", [3, 1000])
@pytest.mark.parametrize("L", [F(1, 10**6), F(10**6)])
def test_triple_momentum_reaches_its_published_rate(root, L):
    best = 1 - (1 - F(1, root)) ** 2
    assert best * F(99, 100) <= ratecert.certify("triple-momentum", mu=L / root**2, L=L).gap <= best


@pytest.mark.parametrize(
    ("method", "steps"),
    [
        ("gd", {"class_": "strongly-convex", "tau": 1}),
        ("nesterov", {"tau": 1, "beta": 0.9}),
        ("heavy-ball", {"tau": 1, "beta": 0.5}),
        ("douglas-rachford", {"tau": 1000}),
        ("forward", {"tau": 1e-6}),
        ("extragradient", {"tau": 0.25}),
        ("ogda", {"tau": 0.25}),
    ],
)
def test_the_gap_is_near_the_witnesss_at_a_kappa_of_a_million(method, steps):
    assert 1 <= ratecert.certify(method, mu=1e-6, L=1, **steps).room <= F(101, 100)


def test_gd_under_pl_has_its_lemma_and_the_sdp_beats_it():
    by_lemma, by_sdp = (ratecert.certify("gd", mu=0.1, L=1, tau=1, engine=engine) for engine in ("lemma", "sdp"))
    assert (by_lemma.lemma, by_lemma.gap) == ("gd-pl", F(1, 10))
    assert F("0.1427") <= by_sdp.gap <= F("0.19")
    assert "fails: tau = 2.5 exceeds 2 by 25%" in ratecert.certify("gd", mu=0.1, L=1, tau=2.5, engine="lemma").reason


def pulled_to_zero(f, x, *, tau):
    return 0.9 * x - tau * f.grad(x)


@pytest.mark.parametrize(
    ("method", "question", "family"),
    [
        ("gd", {"class_": "strongly-convex", "mu": 0.001, "L": 1, "tau": 2.000001}, "quadratic"),
        ("gd", {"class_": "strongly-convex", "mu": 0.001, "L": 1, "tau": 2}, "quadratic"),
        ("forward", {"class_": "monotone", "L": 1, "tau": 0.001}, "quadratic"),
        (pulled_to_zero, {"mu": 0.1, "L": 1, "tau": 1}, "quadratic"),
        ("heavy-ball", {"mu": 0.04, "L": 1, "tau": 3.2, "beta": 0.9}, "piecewise-quadratic"),
        ("heavy-ball", {"mu": 1, "L": 25, "tau": "1/9", "beta": "4/9"}, "cycle"),
    ],
)
def test_divergence_is_refuted_by_a_witness_that_runs(tmp_path, method, question, family):
    result = ratecert.certify(method, **question, out=tmp_path / "c.json")
    assert (result.verdict, result.witness["family"]) == ("refuted", family)
    assert ratecert.check(tmp_path / "c.json").claims[0].limit >= 1
    run = ratecert.run(method, problem="witness", certificate=tmp_path / "c.json", iterations=60)
    assert run.verdict == "inconclusive"
    assert max(value for _, value in run.trace[-20:]) > 0.2


def test_a_class_with_flat_members_is_pointed_to_a_horizon():
    result = ratecert.certify("gd", class_="convex", L=1, tau=1)
    assert (result.verdict, "--horizon" in result.reason) == ("unknown", True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "question", "least", "best"),
    [
        ("gd", {"class_": "strongly-convex"}, F("0.329"), F(40, 121)),
        ("prox-gradient", {}, F("0.329"), F(40, 121)),
        ("forward", {}, F("0.00995"), F("0.01")),
        ("douglas-rachford", {}, F("0.42"), F("0.4228")),
        ("nesterov", {}, F("0.45"), F("0.74")),
    ],
)
def test_steps_are_chosen_for_the_greatest_gap(method, question, least, best):
    assert least <= ratecert.certify(method, mu=1e5, L=1e6, **question).gap <= best


def test_steps_are_chosen_for_the_least_bound():
    result = ratecert.certify("gd", class_="convex", L=1e-6, horizon=1)
    assert F(1, 8) <= result.bound * 10**6 <= F(1, 8) * F(1005, 1000)


@pytest.mark.parametrize("mu", ["0.9", "0.99", "0.999999"])
def test_the_gap_stays_near_its_limit_as_mu_nears_L(mu):
    result = ratecert.certify("agda", class_="strongly-convex-concave", mu=mu, L=1, tau1="1/4", tau2=1)
    assert result.gap >= (1 - (1 - F(mu) / 4) ** 2) * F(3, 4)
