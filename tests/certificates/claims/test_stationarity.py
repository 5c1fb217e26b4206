import json
import math
import re
from fractions import Fraction as F
from functools import cache, partial
from itertools import product
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ratecert
from ratecert.certificates.axioms.nested.constants import constants_of, powers, root_above
from ratecert.certificates.axioms.nested.setting import Nesting
from ratecert.certificates.checker import dumps, load
from ratecert.certificates.methods import alset
from ratecert.certificates.witnesses.nested_quadratic import NestedQuadratic, mean_step

SIZES = {"K": 1000, "gap0": 1, "dist0": 1}
SADDLE = {"class_": "min-max", "mu_g": 0.1, "l_f1": 1, "l_f2": 0, **SIZES}
STEPPED = {**SADDLE, "beta": "20/11", "T": 1}
NOISY = {"sigma2_f": 0.01, "sigma2_g1": 0.01, "sigma2_g2": 0.01}
BILEVEL = {"mu_g": 1, "l_g1": 2, "l_g2": 1, "l_f0": 1, "l_f1": 1, **NOISY, **SIZES}
QUADRATIC = {"mu_g": 1, "l_g1": 2, "l_g2": 0, "l_f1": 1, **SIZES}
COMPOSED = {"class_": "compositional", "l_m0": 2, "l_m1": 1, "l_f0": 1, "l_f1": 1, **SIZES}
certify = partial(ratecert.certify, "alset")
fractions = partial(st.fractions, max_denominator=50)


def nesting(class_name, estimator=None, **values):
    return Nesting(class_name, estimator, {name: F(x) for name, x in values.items()})


def test_the_constants_of_each_class():
    """With L_y = 3/4, s is 5/4."""
    lower = {"mu_g": 4, "l_g1": 8, "l_gxy": 3, "l_f1": 8, "sigma2_f": 2}
    c = constants_of(nesting("bilevel", "neumann", **lower, l_g2=8, l_f0=3, sigma2_g2=7, N=2))
    M = F(9 + 7, 64) * 2 * (1 + F(1, 4) + F(7, 64))
    assert c[5:] == (F(3, 4), F(25, 8), F(35, 2), F(175, 8), F(9, 16), 0, 2 + 11 * M, 0, 0, 11 * (1 + M))
    c, M = constants_of(nesting("bilevel", "neumann", **lower, l_g2=0, B0=2, B1=4, N=2, v1=1)), F(9, 32) * F(5, 4)
    assert c[9:] == (F(3, 8), F(9, 8), 2 + 10 * M, 32 * M, 1 + 129 * M, 0)
    assert constants_of(nesting("bilevel", "exact", **lower, l_g2=0))[6:12] == (0, 10, F(25, 2), 0, 0, F(25, 8))
    c = constants_of(nesting("min-max", **lower, l_f2=4, l_fx=3))
    assert (c.sigma2, c.L_yx, c.L_f, c.L_F, c.S0, c.Ch) == (2, F(25, 16), 3, 10, 2, 11)
    c = constants_of(nesting("compositional", l_m0=2, l_m1=3, l_f0=5, l_f1=7, sigma2_f=1, sigma2_m0=9, sigma2_m1=6))
    assert (c.mu, c.sigma2, c.L_y, c.L_yx, c.L_f, c.L_F, c.S0, c.Ch) == (1, 9, 2, 3, 14, 43, 160, 260)


@given(fractions(0, 2), st.integers(1, 400))
def test_powers_and_roots_are_rounded_up(base, count):
    power, total = powers(base, count)
    exact = sum(base**j for j in range(count))
    assert base**count <= power <= base**count * (1 + F(1, 10**19)) + F(1, 10**100)
    assert exact <= total <= exact * (1 + F(1, 10**19))
    assert base <= root_above(base) ** 2 <= base * (1 + F(1, 10**10))


def test_the_theorem_splits_its_bound_and_names_its_limits():
    found = certify(**STEPPED, alpha=0.009, engine="lemma")
    assert (found.evidence, found.terms["start"], found.samples) == ("certificate", F(11, 45), 2000)
    assert F(11, 45) <= found.bound < F("0.24445")
    assert [(x["condition"], x["largest"]) for x in found.limited_by.values()] == [
        ("C3", F("0.00987654")),
        ("C1", F("1.81818")),
    ]
    assert (list(found.trusted), str(found).startswith("proved by alset, and replayed")) == ([], True)
    noisy = certify(**BILEVEL, engine="lemma")
    assert all(noisy.terms.values())
    assert sum(noisy.terms.values()) <= noisy.bound <= sum(noisy.terms.values()) * F("1.00002")


@pytest.mark.parametrize(
    ("change", "failed"),
    [
        ({"alpha": "4/405"}, None),
        ({"alpha": "4/405 + 1e-30"}, "C3"),
        ({"beta": "20/11 + 1e-30"}, "C1"),
        ({"alpha": 0.0167, "T": 50}, "C2"),
        ({"m1": 1}, "C4"),
        ({"m1": 0.999}, None),
        ({"w1": 0.2}, "C3"),
    ],
)
def test_each_condition_is_tested_exactly(change, failed):
    found = certify(**{**STEPPED, "alpha": 0.001, **change}, engine="lemma")
    assert re.findall(r"\((C\d)\)[^;]* fails", found.reason or "") == [failed] * bool(failed)
    assert found.verdict == ("unknown" if failed else "proved")


def test_the_sdp_admits_twice_the_theorems_step_and_no_bound_beats_a_member():
    assert certify(**STEPPED, alpha=0.019, engine="lemma").verdict == "unknown"
    found = certify(**STEPPED, alpha=0.019, engine="sdp")
    assert (found.evidence, len(found.trusted)) == ("certificate", 0)
    # A slope of constant G lowers F by alpha G in each step.
    assert 1 / (F("0.019") * 1000) <= found.bound < F("0.107")


@pytest.mark.parametrize("question", [BILEVEL, {**COMPOSED, "sigma2": 1}, {**QUADRATIC, "B0": 1, "B1": 2, "w1": 1}])
def test_the_sdp_is_below_the_theorem_at_the_theorems_steps(question):
    by_theorem = certify(**question, engine="lemma")
    assert certify(by_theorem.parameters, class_=by_theorem.class_, engine="sdp").bound < by_theorem.bound


@cache
def descent(engine, **question):
    found = certify(**question, engine=engine)
    return found.parameters, found._stored.descent()


def huber(t):
    return t * t / 2 if abs(t) <= 1 else abs(t) - F(1, 2)


def clipped(t):
    return max(F(-1), min(F(1), t))


def signed(count):
    """Each way in which so many calls can err by a sign."""
    return [partial(next, iter(signs)) for signs in product((-1, 1), repeat=count)]


def require_descent(p, found, state, outcomes, F_, gradient, response):
    def V(x, y):
        return found.gap * F_(x) + found.distance * (y - response(x)) ** 2

    inner = partial(alset.inner_loop, beta=p["beta"], T=int(p["T"]))
    after = [V(*alset.outer_step(partial(inner, f), estimate, *state, alpha=p["alpha"])) for f, estimate in outcomes]
    assert sum(after) / len(after) + gradient(state[0]) ** 2 <= V(*state) + found.floor


@pytest.mark.parametrize("engine", ["lemma", "sdp"])
@given(x=fractions(-3, 3), y=fractions(-3, 3), bend=st.sampled_from([-1, 1]), tilt=fractions(-1, 1))
def test_v_descends_on_a_curved_composition_with_noise(engine, x, y, bend, tilt):
    p, found = descent(engine, **COMPOSED, T=2, sigma2_f=0.01, sigma2_m0=0.04, sigma2_m1=0.01)

    def m(x):
        return bend * huber(x) + tilt * x

    def oracles(sign):
        f = SimpleNamespace(
            grad_g=lambda x, y: y - m(x) + F(sign(), 5),
            grad_f=lambda x, y: (0, clipped(y) + F(sign(), 10)),
            pull_back=lambda x, y, v: (bend * clipped(x) + tilt + F(sign(), 10)) * v,
        )
        return f, partial(alset.exact, f)

    def gradient(x):
        return (bend * clipped(x) + tilt) * clipped(m(x))

    require_descent(p, found, (x, y), map(oracles, signed(4)), lambda x: huber(m(x)), gradient, m)


def on_quadratic(m, depth):
    return SimpleNamespace(
        grad_g=lambda x, y: m.g_yy * (y - m.J * x),
        grad_f=lambda x, y: (m.f_xx * x + m.f_xy * y, m.f_xy * x + m.f_yy * y),
        g_yy=lambda x, y, v: m.g_yy * v,
        g_xy=lambda x, y, v: -m.g_yy * m.J * v,
        cutoff=lambda N: lambda n: int(n <= depth),
    )


def by_series(m, p):
    members = [on_quadratic(m, depth) for depth in range(int(p["N"]))]
    return [(f, partial(alset.neumann, f, N=int(p["N"]), l_g1=p["l_g1"])) for f in members]


@pytest.mark.parametrize("engine", ["lemma", "sdp"])
@given(
    y=fractions(-2, 2), f_xx=fractions(0, 1), f_yy=fractions(F(1, 2), 1), g_yy=fractions(1, 2), J=fractions(F(1, 2), 1)
)
def test_v_descends_on_a_quadratic_with_the_series(engine, y, f_xx, f_yy, g_yy, J):
    p, found = descent(engine, **QUADRATIC, B0=0, B1=2, T=2)
    m = NestedQuadratic(f_xx, F(0), f_yy, g_yy, J)
    truths = (lambda x: m.curvature * x * x / 2), (lambda x: m.curvature * x), (lambda x: J * x)
    require_descent(p, found, (F(1), y), by_series(m, p), *truths)


@given(st.builds(NestedQuadratic, *[fractions(-1, 1)] * 3, fractions(1, 2), fractions(F(1, 9), 1)), fractions(-1, 1))
def test_a_witness_is_replayed_as_the_step_runs(m, y):
    p = nesting("bilevel", "neumann", l_g1=2, alpha=F(1, 3), beta=F(2, 5), T=2, N=3)
    inner = partial(alset.inner_loop, beta=p["beta"], T=2)
    after = [alset.outer_step(partial(inner, f), h, F(1), y, alpha=p["alpha"]) for f, h in by_series(m, p)]
    assert [sum(part) / 3 for part in zip(*after, strict=True)] == [a + b * y for a, b in mean_step(p, m)]


@pytest.mark.parametrize(
    "question",
    [
        {**STEPPED, "alpha": 2.5},
        {**STEPPED, "alpha": 0.3},
        {**STEPPED, "alpha": 1e-3, "beta": 2.5},
        {**STEPPED, "alpha": 2.5, "T": 10**9},
        {**STEPPED, "alpha": 2.5, "l_f2": 1, "l_fx": 1},
        {**BILEVEL, "alpha": 2, "beta": 0.5, "T": 2, "N": 3},
        {**COMPOSED, "alpha": 0.5, "beta": 1, "T": 1},
        {**QUADRATIC, "alpha": 0.6, "beta": 0.5, "T": 9, "estimator": "exact"},
    ],
)
def test_divergent_steps_are_refuted(question, tmp_path):
    assert certify(**question, out=tmp_path / "c.json").verdict == "refuted"
    assert ratecert.check(tmp_path / "c.json").claims[0].verdict == "refuted"


def test_growing_noise_reaches_the_inner_step_of_a_min_max_problem():
    """On x y - y^2/2, with the error +-2 (y - x) in f_y, these steps diverge in mean square."""
    question = {**SADDLE, "mu_g": 1, "l_f1": 2, "beta": "2/3", "T": 5, "alpha": 0.01, "v1": 4}
    assert (certify(**question).verdict, certify(**question, w1=0).verdict) == ("unknown", "proved")


def test_no_quadratic_refutes_a_class_that_it_is_not_in():
    """|f_x| <= 0.1 leaves the Hessian no room to fall from 0.8 to 0."""
    assert certify(**{**STEPPED, "l_f2": 1}, l_fx=0.1, alpha=2.5).verdict == "unknown"


def test_a_series_too_short_for_the_problem_is_not_certified():
    """On g = (y - x)^2/2 and f = y^2/2 - 15 x^2/32, its mean step goes uphill."""
    assert certify(**QUADRATIC, B0=0, B1=16, N=3, alpha=1e-9, beta=0.5, T=9).verdict != "proved"


def explicit_steps(K):
    N = math.ceil(2 * math.log(2 * K**0.25))
    c = constants_of(nesting("bilevel", "neumann", **{n: str(x) for n, x in BILEVEL.items()}, N=N))
    a1 = 1 / (2 * c.L_F + 4 * c.L_f * c.L_y + 2 * c.L_f / c.L_y * c.L_yx)
    Lam = 5 * c.L_f * c.L_y + c.L_yx * c.Ch * a1 / 2
    alpha = min(a1, 4 / (3 * Lam), F(1, math.isqrt(K)))
    return {"N": N, "T": 1, "eta": 1, "alpha": alpha, "beta": Lam * alpha / 2}


def test_chosen_steps_give_the_root_rate_and_beat_the_explicit_ones():
    answers = {K: certify(**{**BILEVEL, "K": K}, engine="lemma") for K in (10**4, 10**8, 10**12, 10**16)}
    for K, found in answers.items():
        assert found.bound <= certify(**{**BILEVEL, "K": K}, **explicit_steps(K), engine="lemma").bound
        assert found.bound**2 * K <= 1200 * found.parameters["N"] * F(3, 2)
        assert abs(found.parameters["N"] - math.log2(K) / 4) <= 2


@pytest.mark.parametrize("engine", ["lemma", "sdp"])
def test_an_accuracy_gets_enough_steps_and_no_more(engine):
    question = {name: x for name, x in BILEVEL.items() if name != "K"}
    found = certify(**question, accuracy=0.01, engine=engine)
    K, p = found.iterations, found.parameters
    assert found.bound <= F("0.01") < found._stored.descent().floor + found._stored.terms()["start"] * K / (K - 1)
    assert found.samples == K * (p["T"] + p["N"] + 1)
    assert (
        "never falls below" in certify(**question, accuracy=0.01, N=1, T=1, alpha=1e-4, beta=0.5, engine=engine).reason
    )


def test_a_series_whose_noise_grows_gets_a_warning(cli):
    line = "certify alset mu_g=1 l_g1=1 l_g2=0 l_f0=1 l_f1=1 sigma2_g2=4 K=10 gap0=1 dist0=1 N=10 --engine lemma --json"
    done = cli(line)
    assert (done.status, "r = 4 is above 1" in done.err) == (0, True)
    assert constants_of(ratecert.certify("alset", done.json()["parameters"])._answer.subject).S0 == 5 * 3495250


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        *(({name: None}, f"needs {name}") for name in ("mu_g", "l_g1", "l_g2", "l_f0", "l_f1", "K", "gap0", "dist0")),
        *(({name: x}, f"{name} must be a positive whole") for name in "TNK" for x in (0, -1, 2.5)),
        ({"l_g2": 0, "l_f0": None}, "B0 and B1, or --estimator exact"),
        ({"l_g2": 0, "B0": 1}, "needs B1"),
        ({"S1": 1}, "needs Ch"),
        ({"mu_g": 3}, "exceeds l_g1"),
        ({"B0": 1, "B1": 1}, "quadratic lower level"),
        ({"estimator": "exact"}, "quadratic lower level"),
        ({"sigma2_f": -1}, "at least 0"),
        ({"accuracy": 0.1}, "K or --accuracy"),
        ({"horizon": 3}, "leave out"),
        ({"class_": "convex"}, "unknown class"),
        ({"sigma2_g2": 100, "N": 1000}, "second moment"),
    ],
)
def test_refusals_name_the_cause(change, cause):
    with pytest.raises(ratecert.InputError, match=re.escape(cause)):
        certify(**{name: x for name, x in {**BILEVEL, **change}.items() if x is not None})


def test_the_constants_of_another_class_name_it():
    with pytest.raises(ratecert.InputError, match="give --class min-max"):
        certify(mu_g=1, l_f1=1, l_f2=0, **SIZES)


@pytest.mark.parametrize(("name", "verdict"), [("theorem", "proved"), ("sdp", "proved"), ("diverges", "refuted")])
def test_stored_files_open_whole(stored, name, verdict):
    path = stored / f"alset-{name}.json"
    assert ratecert.check(path).claims[0].verdict == verdict
    assert json.loads(dumps(load(path))) == json.loads(path.read_text())


@pytest.mark.parametrize(
    ("name", "path", "factor"),
    [
        *((name, "claim bound", "0.999") for name in ("theorem", "sdp")),
        *product(
            ("theorem", "sdp"), [f"claim parameters {n}" for n in ("alpha", "l_f0", "l_g2", "sigma2_g1", "gap0")], ["2"]
        ),
        *product(("theorem", "sdp"), [f"claim parameters {n}" for n in ("beta", "mu_g", "K")], ["0.5"]),
        *product(["sdp"], ("claim lyapunov gap", "claim lyapunov distance"), ("0.9", "-1")),
        *product(
            ["sdp"], [f"evidence multipliers {n}" for n in ("I4-variance", "I3-bias", "I5-remainder")], ("0.5", "-1")
        ),
        ("diverges", "claim parameters alpha", "0.1"),
        ("diverges", "claim parameters l_f1", "0.5"),
        ("diverges", "evidence witness g_yy", "0.5"),
        ("diverges", "evidence witness f_xx", "-1"),
    ],
)
def test_a_forged_file_is_rejected(stored, tmp_path, name, path, factor):
    place = document = json.loads((stored / f"alset-{name}.json").read_text())
    *parents, key = path.split()
    for parent in parents:
        place = place[parent]
    place[key] = str(F(place[key]) * F(factor))
    (tmp_path / "forged.json").write_text(json.dumps(document))
    assert ratecert.check(tmp_path / "forged.json").verdict == "rejected"


def test_the_note_fails_at_its_slips_and_the_repaired_proof_holds():
    steps = ratecert.audit("alset-note").steps
    named = {verdict: {s.name for s in steps if s.verdict == verdict} for verdict in ("proved", "refuted", "unknown")}
    correct = {"hypergradient", "jacobian", "three-parts", "young", "young-again", "min-max-updates"}
    assert named["proved"] - named["refuted"] == correct
    assert (len(named["refuted"]), len(named["unknown"])) == (9, 5)
    assert all(re.search("scalar is added|different types", s.reason) for s in steps if s.verdict == "unknown")
    assert {(s.verdict, s.evidence) for s in ratecert.audit("alset-corrected").steps} == {("proved", "certificate")}
