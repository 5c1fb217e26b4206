from fractions import Fraction as F

import pytest

import ratecert

K1 = "1 - mu*tau1*(1 - lambda*(1 - mu*tau2)*(3 + 2*tau1*L))"
K2 = "1 - mu*tau2 + L^2*tau1/mu*(1/lambda + (1 - mu*tau2)*(5 + 2*tau1*L))"
STEPS = "0 < mu <= L, 0 < tau2 <= 1/L, C > 0, 0 < tau1 <= mu^2*tau2/(C*L^2)"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "weight", "free", "least"),
    [
        (f"{K2} <= 1 - mu*tau2/2", F(1, 10), False, 30),
        (f"max({K1}, {K2}) <= 1 - mu*tau1/2", F(1, 10), False, F(31, 2)),
        (f"max({K1}, {K2}) <= 1 - mu*tau1/2", F(1, 6), True, F(23, 2)),
        (f"{K1} < 1, {K2} < 1", F(1, 3), True, 8),
    ],
    ids=["k2", "rate", "rate with a free weight", "contraction"],
)
def test_the_sharp_constants_of_agda(claim, weight, free, least):
    given = [STEPS, "lambda > 0" if free else f"lambda = {weight}"]
    best = ratecert.tighten(claim, minimize="C", given=given, choose=["lambda"] * free)
    assert (best.value, best.attained, best.choices) == (least, True, {"lambda": weight} if free else {})
    assert (best.proof.evidence, best.beyond.verdict) == ("certificate", "refuted")
    assert least - F(1, 100) < best.past < least
    assert least - F(1, 10**6) < best.enclosure[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "given", "way", "value", "attained"),
    [
        ("x^2*(1 - x) <= C", "0 <= x <= 1", "minimize", F(4, 27), True),
        ("x*(2 - x) <= 567*C/1234", (), "minimize", F(1234, 567), True),
        ("x^2 - x >= C", (), "maximize", F(-1, 4), True),
        ("x*(1 - x) < C", (), "minimize", F(1, 4), False),
        ("x/(1 + x) < C", "x >= 0", "minimize", 1, True),
        ("x^2 - 2*(C - 50)*x + 1 >= 0", (), "minimize", 49, True),
        ("1/(T - 1) <= 2/T", "T >= C > 1", "minimize", 2, True),
        ("(1 - t*h)^2 <= 1", "0 < h <= L, t = C/L, C > 0", "maximize", 2, True),
        ("(1 - t*h)^2 < 1", "0 < h <= L, 0 < t <= C/L", "maximize", 2, False),
        ("300*t*L <= 1", "L > 0, 0 < t <= C/L", "maximize", F(1, 300), True),
        ("t*L <= 1/7", "L > 0, 0 < t <= 1/(C*L)", "minimize", 7, True),
        ("norm(u + v)^2 <= C*norm(u)^2 + 3*norm(v)^2", (), "minimize", F(3, 2), True),
        ("E[norm(G)^2] <= norm(u)^2 + C*s", "E[G] = u, E[norm(G - u)^2] <= 2*s", "minimize", 2, True),
    ],
)
def test_a_rational_constant_is_found_exactly(claim, given, way, value, attained):
    best = ratecert.tighten(claim, given=given, vector="u v", random="G", **{way: "C"})
    assert (best.verdict, best.value, best.attained, best.exact) == ("proved", value, attained, True)
    assert best.beyond.verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "options"),
    [("x + y <= C*sqrt(x^2 + y^2)", {}), ("max(1/w, 2*w) <= C", {"given": "w > 0", "choose": "w"})],
)
def test_an_irrational_constant_is_enclosed_with_the_proof_on_the_safe_side(claim, options):
    best = ratecert.tighten(claim, minimize="C", **options)
    low, high = best.enclosure
    assert (best.exact, best.value, best.past) == (False, high, low)
    assert low**2 < 2 < high**2 < (low + F(1, 10**7)) ** 2
    assert str(best).splitlines()[0].endswith("on z3's word")


@pytest.mark.parametrize(("claim", "reason"), [("x <= C", "no value of C"), ("C <= x^2", "no best C")])
def test_without_a_best_value_the_answer_is_unknown(claim, reason):
    best = ratecert.tighten(claim, minimize="C")
    assert (best.verdict, best.value) == ("unknown", None)
    assert reason in best.reason


@pytest.mark.parametrize(
    ("claim", "given", "way", "value"),
    [
        ("(1 - C)^2 <= 1", "0 < C <= 0.99", "maximize", F(99, 100)),
        ("x <= 10", "1.001 <= x <= C", "minimize", F(1001, 1000)),
    ],
)
def test_values_at_which_the_hypotheses_cannot_hold_do_not_count(claim, given, way, value):
    best = ratecert.tighten(claim, given=given, **{way: "C"})
    assert (best.value, best.attained) == (value, True)


def test_a_constant_is_never_rounded_out_of_its_hypotheses():
    assert ratecert.tighten("w^2 > 2, C >= 0", minimize="C", choose="w", given="w^2 = 2, w > 0").verdict == "unknown"


def test_no_enclosure_is_claimed_while_better_values_may_exist():
    best = ratecert.tighten("1/C <= 2", minimize="C")
    assert (best.enclosure, bool(best.exact)) == (None, False)


def test_the_saved_certificate_is_of_the_claim_at_the_value(tmp_path):
    ratecert.tighten("2*x*y <= C*(x^2 + 4*y^2)", minimize="C", out=tmp_path / "c.json")
    (claim,) = ratecert.check(tmp_path / "c.json").claims
    assert claim.to_json()["claims"] == ["2*x*y <= 0.5*(x^2 + 4*y^2)"]
