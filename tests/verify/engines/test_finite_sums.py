"""Rates on finite sums are held to exact expected values on drawn members, and to their classical values."""

import json
from fractions import Fraction as F
from functools import cache

import finite_sums as concrete
import pytest
from documents import STORED, accepted, read
from finite_sums import DRAWS, WIDE, each_of, functions, lyapunov, numbers, saddles, successors
from hypothesis import given, settings
from hypothesis import strategies as st

import ratecert
from ratecert import InputError
from ratecert.certificates.checker import load
from ratecert.inputs.own_methods import resolve

THREE = each_of(3, "1/10", "1/2", "1")
FEW = {"mu": "0.1", "L": 1, "n": 3}
MANY = {"mu": "0.01", "L": 1, "n": 100}
# Each case has its method, its members, and its stored certificate or its question.
CASES = {
    "saga": ("saga", functions(THREE, composite=True), "saga"),
    "l-svrg-pl": ("l-svrg", functions(WIDE, one_kink=True), "l-svrg-pl"),
    "l-vr-agda": ("l-vr-agda", saddles(), "l-vr-agda"),
    "l-svrg": ("l-svrg", functions(THREE), {"tau": "0.8", "p": "1/3"}),
    "sag": ("sag", functions(THREE), {"tau": "0.5"}),
    "point-saga": ("point_saga", functions(THREE), {"tau": 2}),
    "finito": ("finito", functions(THREE), {"tau": 1}),
    "page": ("page", functions(THREE), {"tau": "0.5", "p": "1/3"}),
    "batch": ("batch_svrg", functions(THREE), {"tau": 1, "p": "1/3"}),
}


@cache
def certified(case):
    name, _, question = CASES[case]
    spec = getattr(concrete, name, name)
    if isinstance(question, str):
        return resolve(spec, []), load(STORED / f"{question}.json")
    return resolve(spec, []), ratecert.certify(spec, **FEW, **question)._stored


@pytest.mark.parametrize("case", list(CASES))
@settings(max_examples=40)
@given(data=st.data())
def test_v_contracts_in_exact_expectation_and_bounds_the_metric(case, data):
    (method, claim), problem = certified(case), data.draw(CASES[case][1])
    rows, (weights, rate) = (
        st.lists(numbers, min_size=3, max_size=3),
        (claim.contraction.lyapunov, claim.contraction.rate),
    )
    state = {name: data.draw(rows if "table" in name else numbers) for name in method.state}
    following = successors(method, problem, state, claim.setting.parameters, DRAWS[method.step.__name__])
    before = lyapunov(problem, state, weights)
    assert sum(chance * lyapunov(problem, new, weights) for chance, new in following) <= rate * before
    metric = "|x|^2" if claim.metric == "distance" else "a" if "y" in state else "D[x]"
    assert concrete.term(problem, state, metric) <= before


@pytest.mark.parametrize("n", [1, 2, 100, 10**9])
@pytest.mark.parametrize("mu", [F(1), F(1, 10**6)])
def test_the_classical_rates_are_beaten_and_the_witness_is_near(mu, n):
    saga = ratecert.certify("saga", mu=mu, L=1, n=n, tau="1/(2*(mu*n + L))")
    assert saga.gap >= mu * saga.parameters["tau"]
    assert (saga.evidence, saga.trusted, saga.per) == ("certificate", (), "step")
    assert 1 <= saga.room <= F(101, 100)
    assert ratecert.certify("l-svrg", mu=mu, L=1, n=n, tau="1/6", p="1/n").gap >= min(mu / 6, F(1, 2 * n))


def test_one_component_gives_the_rate_of_gradient_descent():
    assert ratecert.certify("saga", mu="0.1", L=1, n=1, tau=1).rate == F(81, 100)


def test_finer_constants_allow_a_longer_step():
    plain, finer = (
        ratecert.certify("l-svrg", class_="pl", **MANY, p="1/n", tau="0.09", **more)
        for more in ({}, {"L_mean": "0.1", "L_rms": "0.3"})
    )
    assert (plain.verdict, finer.verdict) == ("unknown", "proved")


def test_a_probability_is_chosen_for_the_gap_per_gradient():
    chosen = ratecert.certify("l-svrg", class_="pl", **MANY)
    usual = ratecert.certify("l-svrg", class_="pl", **MANY, p="1/n")
    assert chosen.parameters["p"] < F(1, 5)
    assert chosen.gap / (2 + 100 * chosen.parameters["p"]) >= usual.gap / 3


@pytest.mark.parametrize(
    ("method", "steps", "cost"),
    [
        ("saga", {}, 100 + 1000),
        ("l-svrg", {"p": "1/20"}, 100 + 1000 * (2 + 5)),
        (concrete.page, {"p": "1/20"}, 1000 * (F(19, 20) * 2 + 5)),
    ],
)
def test_a_forecast_counts_component_gradients(method, steps, cost):
    found = ratecert.certify(method, **MANY, tau="0.2", iterations=1000, **steps)
    assert (found.iterations, found.cost) == (1000, cost)
    assert f"That takes {int(cost):,} component gradients" in str(found)


def test_a_step_that_diverges_only_through_its_variance_is_refuted():
    assert ratecert.certify("gd", class_="strongly-convex", mu="0.1", L=1, tau="1.5").verdict == "proved"
    assert ratecert.certify("saga", mu="0.1", L=1, n=100, tau="1.5").verdict == "refuted"


def test_a_rate_is_proved_or_refuted():
    verdicts = [ratecert.certify("saga", **MANY, tau="1/3", rate=rate).verdict for rate in ("0.999", "0.99")]
    assert verdicts == ["proved", "refuted"]


def test_plain_sgd_converges_only_with_one_component():
    many, one = (ratecert.certify(concrete.sgd, mu="0.1", L=1, n=n, tau="0.5") for n in (2, 1))
    assert (many.verdict, many.limit, one.verdict) == ("refuted", 1, "proved")
    assert "sigma2" in many.reason


def test_a_theorem_leaves_n_open_and_serves_as_a_certificate():
    theorem = ratecert.theorem("saga", tau="1/(2*(mu*n + L))", rate="1 - mu*tau")
    assert "1 <= n" in theorem.statement
    for n in 1, 50:
        assert ratecert.certify("saga", mu="0.1", L=1, n=n, certificate=theorem).gap == F(1, 2 * (n + 10))


def test_a_false_theorem_fails_at_a_whole_n():
    found = ratecert.theorem("saga", tau="1/(2*(mu*n + L))", rate="1 - 3*mu*tau")
    assert (found.verdict, F(found.parameters["n"]).denominator) == ("refuted", 1)


@pytest.mark.slow
def test_a_theorem_leaves_the_probability_open():
    found = ratecert.theorem("l-svrg", class_="pl", tau="p/(3*L)", rate="1 - mu*tau")
    assert (found.verdict, "p <= 1" in found.statement) == ("proved", True)


@pytest.mark.parametrize(
    ("method", "question", "message"),
    [
        ("saga", {"n": 0}, "at least 1"),
        ("saga", {"n": "2.5"}, "must be whole"),
        ("saga", {"sigma2": 1}, "noise such as sigma2 is not supported"),
        ("saga", {"horizon": 3}, "a horizon is not supported"),
        ("saga", {"L_mean": "0.01"}, "L_mean must be at least 0.1"),
        ("saga", {"class_": "quadratic"}, "but not quadratic"),
        ("saga", {"class_": "pl", "mu_mean": "0.1"}, "not for pl"),
        ("saga", {"class_": "strongly-convex+convex+convex"}, "must take each of them"),
        ("saga", {"class_": "two-sided-pl"}, "no table"),
        ("l-svrg", {"p": 2}, "at most 1, not 2"),
        ("l-svrg", {"p": 0}, "above 0"),
        (concrete.point_saga, {"class_": "pl"}, "offers grad, not 'prox'"),
    ],
)
def test_what_is_not_supported_is_refused(method, question, message):
    with pytest.raises(InputError, match=message):
        ratecert.certify(method, **FEW | question)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("if f.coin(0.5): x = 2 * x", "cannot branch on a coin"),
        ("if i == j: x = 2 * x", "an index has no value"),
        ("x = table[i + 1]", "an index has no value"),
        ("x = table[0]", "index from f.sample"),
        ("x = x[i]", "only a table has rows"),
        ("table = table / 2", "a table is no vector"),
        ("x = f.grad(table, i)", "takes vectors of the spaces x"),
        ("table[i] = x; table[j] = x", "only one index"),
        ("table[i] = x; x = table[j]", "no row can be read at another index"),
        ("new = table.copy(); new[i] = x; x = f.coin(0.5).pick(new, table)[j]", "no row can be read at another"),
        ("x = f.coin(0.5).pick(x, table)", "one of two vectors"),
        ("x = f.prox(x, 1)", "no prox of its mean"),
        ("x = f.subgradient(x)", "no subgradient"),
        ("f.sample(), f.sample()", "up to 3 indices"),
    ],
)
def test_a_step_that_cannot_be_modelled_is_refused(tmp_path, lines, message):
    source = f"def step(f, x, table):\n    i, j = f.sample(), f.sample()\n    {lines}\n    return x, table\n"
    (tmp_path / "own.py").write_text(source)
    with pytest.raises(InputError, match=message):
        ratecert.certify(f"{tmp_path / 'own.py'}:step", class_="strongly-convex", **FEW)


@pytest.mark.parametrize(("certificate", "values"), [("saga.json", {}), ("theorem-saga.json", FEW)])
def test_an_optimiser_is_held_to_a_stored_rate(certificate, values):
    def saga(f, g, x, table, *, tau):
        gradient = f.grad(x, i := f.sample())
        new = g.prox(x - tau * (gradient - table[i] + table.mean()), tau)
        table[i] = gradient
        return new, table

    assert ratecert.assert_obeys(saga, STORED / certificate, **values).smallest_error < 1e-6
    with pytest.raises(ratecert.Disobeyed, match="recurrence"):
        ratecert.assert_obeys(concrete.sag, STORED / certificate, **values)


@pytest.mark.parametrize("question", [{"metric": "gap"}, {"sigma2": 1}, {"lyapunov": "norm(x - x_star)^2"}])
def test_a_theorem_is_about_a_linear_rate_alone(question):
    with pytest.raises(InputError, match="not supported on a finite sum"):
        ratecert.theorem("saga", tau="1/(3*L)", **question)


def altered(name, *changes, own=False):
    """A user's method is its recurrence alone, so that no built-in name guards it."""
    document = read(STORED, name)
    document["claim"]["method"] += ":own" if own else ""
    text = json.dumps(document)
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return json.loads(text)


@pytest.mark.parametrize("name", ["saga", "l-svrg-pl", "l-vr-agda", "saga-diverges"])
def test_a_certificate_holds_under_a_name_of_ones_own(name):
    assert accepted(altered(name, own=True))


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("saga", [('"n": "3"', '"n": "30"')]),
        ("saga", [('"n": "3"', '"n": "1/2"')]),
        ("saga", [("finite-sum-", "")]),
        ("saga", [("strongly-convex+", "pl+")]),
        ("saga", [("row[i]", "row[j]")]),
        ("saga", [("write[i]", "write[j]")]),
        ("saga", [('{"table": "1"}', '{"table": "2"}')]),
        ("saga", [('{"table": "1"}', "{}")]),
        ("saga", [("grad[i]", "grad[m]")]),
        ("l-svrg-pl", [('"L_mean": "8/15"', '"L_mean": "17/20"')]),
        ("l-svrg-pl", [('"L_rms": "17/20"', '"L_rms": "99/100"')]),
        ("l-svrg-pl", [('"step": "1/3"', '"step": "1/30"')]),
        ("l-svrg-pl", [('"step": "1/3"', '"step": "4/3"')]),
        (
            "l-svrg-pl",
            [("2:grad[i]", "2:grad[j]"), ('"2:grad[j]", "oracle": "grad[i]"', '"2:grad[j]", "oracle": "grad[j]"')],
        ),
        ("l-vr-agda", [("grad_y[j]", "grad_y[i]")]),
        ("l-vr-agda", [('"pick_y[a]", "step": "1/2"', '"pick_y[a]", "step": "1/3"')]),
        ("saga-diverges", [('"n": "2"', '"n": "5/2"')]),
        ("saga-diverges", [('"count": "1"', '"count": "1/2"')]),
        ("saga-diverges", [('"count": "1"', '"count": "2"')]),
        ("saga-diverges", [('"mu": "1/10"', '"mu": "1/5"')]),
        ("saga-diverges", [('"n": "2"', '"n": "2", "L_rms": "3/5"')]),
        ("saga-diverges", [('"n": "2"', '"n": "2", "L_mean": "1/2"')]),
    ],
)
def test_a_tampered_certificate_is_rejected(name, changes):
    assert not accepted(altered(name, *changes, own=True))


@pytest.mark.parametrize("change", [("4*n", "n"), ("1 <= n", "0 < n"), ("finite-sum-strongly-convex", "finite-sum-pl")])
def test_a_tampered_theorem_is_rejected(change):
    assert not accepted(altered("theorem-saga", change))


@pytest.mark.parametrize("name", ["heavy-ball-cycle", "heavy-ball-cone", "gd-horizon", "theorem-bound"])
def test_evidence_about_one_function_says_nothing_of_a_finite_sum(name):
    """Such a witness need not obey the finer constants."""
    claim = (document := read(STORED, name))["claim"]
    claim["class"], claim["parameters"]["n"] = f"finite-sum-{claim['class']}", "2"
    assert not accepted(document)
