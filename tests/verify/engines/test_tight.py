"""A tight answer is the fraction itself, nothing below it is proved, and only a witness makes it optimal."""

import json
from fractions import Fraction as F

import numpy as np
import pytest

import ratecert
from ratecert.verify.sdp.horizons import optimum
from ratecert.verify.sdp.recognition import recognised

HAIR = F(1, 10**30)
STRONG = {"class_": "strongly-convex", "mu": 0.1, "L": 1}
CONVEX = {"class_": "convex", "L": 1, "tau": 1}


def two_steps(f, x, *, tau):
    y = x - tau * f.grad(x)
    return y - tau / 2 * f.grad(y)


def checked(tmp_path, method, question):
    result = ratecert.certify(method, **question, out=tmp_path / "c.json")
    (claim,) = ratecert.check(tmp_path / "c.json").claims
    assert claim.optimal is result.optimal is result.to_json()["optimal"]
    assert ("is optimal" in str(result)) == ("is optimal" in str(claim)) == result.optimal
    return claim


@pytest.mark.parametrize(
    ("method", "question", "rate", "optimal"),
    [
        ("gd", {**STRONG, "tau": 1}, F(81, 100), True),
        ("gd", {**STRONG, "tau": "2/(L + mu)"}, F(81, 121), True),
        ("gd", {**STRONG, "tau": 1.95}, F("0.95") ** 2, True),
        ("gd", {**STRONG, "mu": 1, "tau": 0.5}, F(1, 4), True),
        ("gd", {**STRONG, "mu": 1, "L": 10**6, "tau": "1/L"}, F("0.999999") ** 2, True),
        ("gd", {**STRONG, "mu": 0.123457, "tau": 0.7713}, (1 - F("0.123457") * F("0.7713")) ** 2, True),
        ("gd", {"class_": "pl", "mu": 0.1, "L": 1, "tau": 1}, F(6, 7), False),
        ("prox-gradient", {**STRONG, "tau": 1}, F(81, 100), True),
        ("douglas-rachford", {"mu": 0.1, "L": 1, "tau": 2}, F(25, 36), True),
        ("forward", {"mu": 0.1, "L": 1, "tau": 0.1}, F(99, 100), True),
        (two_steps, {**STRONG, "tau": 1}, F("0.855") ** 2, True),
    ],
)
def test_a_tight_rate_is_found_and_may_be_stated(tmp_path, method, question, rate, optimal):
    for stated in None, rate:
        claim = checked(tmp_path, method, {**question, "rate": stated})
        assert (claim.rate, claim.optimal) == (rate, optimal)
    assert ratecert.certify(method, **question, rate=rate - HAIR).verdict != "proved"


def test_a_rate_a_hair_above_the_tight_one_is_proved_but_not_optimal(tmp_path):
    claim = checked(tmp_path, "gd", {**STRONG, "tau": 1, "rate": F(81, 100) + HAIR})
    assert (claim.verdict, claim.optimal) == ("proved", False)


def test_noise_gets_its_least_floor_at_the_tight_rate(tmp_path):
    claim = checked(tmp_path, "sgd", {**STRONG, "tau": 0.5, "sigma2": 1})
    assert (claim.rate, claim.floor) == (F("0.95") ** 2, F(1, 4) / (1 - F("0.95") ** 2))


@pytest.mark.parametrize(
    ("method", "question", "bound"),
    [
        ("gd", {**CONVEX, "horizon": 3}, F(1, 14)),
        ("gd", {**CONVEX, "horizon": 20}, F(1, 82)),
        ("gd", {**CONVEX, "L": 10**6, "tau": "0.37/L", "horizon": 7}, 10**6 / (28 * F("0.37") + 2)),
        ("gd", {**CONVEX, "tau": 1.5, "horizon": 1}, F(1, 8)),
        ("gd", {**CONVEX, "tau": 1.9, "horizon": 5}, F("0.9") ** 10 / 2),
        ("gd", {**CONVEX, "horizon": 4, "metric": "gradient", "initial": "gap"}, F(2, 9)),
        ("gd", {**STRONG, "tau": 1, "horizon": 8}, F(1, 20) / (F("0.9") ** -16 - F("0.9"))),
        ("gd", {**CONVEX, "class_": "quadratic", "horizon": 3}, F(6, 7) ** 6 / 14),
        ("prox-gradient", {**CONVEX, "horizon": 5}, F(1, 20)),
        ("proximal-point", {"class_": "monotone", "tau": 1, "horizon": 4, "metric": "residual"}, F(27, 256)),
        ("halpern", {"horizon": 5}, F(4, 36)),
    ],
)
def test_a_tight_bound_is_the_fraction_itself(tmp_path, method, question, bound):
    claim = checked(tmp_path, method, question)
    assert (claim.bound, claim.floor, claim.limit, claim.optimal) == (bound, 0, bound, True)


def test_a_bound_with_a_floor_is_optimal_at_its_size(tmp_path):
    claim = checked(tmp_path, "subgradient", {"M": 3, "dist0": 4, "tau": "1/3", "horizon": 3, "over": "best"})
    assert (claim.bound, claim.floor, claim.optimal) == (F(3, 8), F(3, 2), True)


def test_a_noisy_bound_is_exact_though_no_witness_has_noise(tmp_path):
    claim = checked(tmp_path, "sgd", {**CONVEX, "tau": 0.5, "sigma2": 1, "horizon": 1})
    assert (claim.bound, claim.floor, claim.optimal) == (F(1, 4), F(1, 8), False)


@pytest.mark.parametrize("question", [{}, {"horizon": 4}])
def test_an_irrational_optimum_keeps_a_short_decimal(tmp_path, question):
    claim = checked(tmp_path, "heavy-ball", {"mu": 0.1, "L": 1, "tau": 1, "beta": 0.5, **question})
    assert (claim.optimal, 10**10 % (claim.bound or claim.rate).denominator) == (False, 0)


def test_a_breakdown_on_the_face_leaves_the_loose_bound(monkeypatch):
    monkeypatch.setattr(optimum, "_inverse", lambda *_: np.linalg.cholesky(-np.eye(2)))
    result = ratecert.certify("gd", **CONVEX, horizon=3)
    assert (result.optimal, F(1, 14) < result.bound < F("0.07143")) == (False, True)


@pytest.mark.parametrize(
    ("question", "field"), [({**STRONG, "tau": 1}, "rate"), ({**CONVEX, "horizon": 20}, "bound")], ids=["rate", "bound"]
)
def test_a_tight_certificate_has_nothing_to_spare(tmp_path, question, field):
    path = tmp_path / "c.json"
    tight = getattr(ratecert.certify("gd", **question, out=path), field)
    stored = json.loads(path.read_text())

    def changed(**claim):
        path.write_text(json.dumps(stored | {"claim": stored["claim"] | claim}))
        return ratecert.check(path)

    assert changed(**{field: str(tight - HAIR), "limit": "0"}).verdict == "rejected"
    assert changed(limit=str(tight - HAIR)).claims[0].optimal is False


def test_only_a_fraction_too_short_for_chance_is_recognised():
    assert recognised(F(1, 14) + F(1, 10**9), F(1, 10**8)) == F(1, 14)
    assert recognised(F(2**0.5), F(1, 10**12)) is None
