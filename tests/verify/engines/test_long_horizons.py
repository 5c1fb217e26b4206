"""Leaving inequalities out of the search must cost no tightness, and the quick replay must agree with the plain one."""

from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ratecert
from ratecert.certificates.axioms.quantities import Measure
from ratecert.certificates.axioms.rules import by_rule
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.methods import METHODS
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.settings.unroll import citable, unknown_run
from ratecert.certificates.witnesses.families import Interpolated
from ratecert.certificates.witnesses.horizons import attained
from ratecert.certificates.witnesses.samples import Assignment
from ratecert.verify.sdp.horizons import columns, horizon
from ratecert.verify.sdp.horizons.newton import Newton
from ratecert.verify.sdp.horizons.reserve import Reserve

CONVEX = {"class_": "convex", "L": 1}
RUNS = [
    ("nesterov", "strongly-convex", {"mu": F(1, 7), "L": 2, "tau": F(1, 3), "beta": F(2, 5)}),
    ("fista", "convex+convex", {"L": 3, "tau": F(1, 3)}),
    ("projected-gradient", "convex+indicator", {"L": 1, "tau": F(3, 2)}),
    ("subgradient", "lipschitz-convex", {"M": 2, "tau": F(1, 5)}),
    ("halpern", "nonexpansive", {}),
    ("proximal-point", "strongly-monotone", {"mu": F(1, 3), "tau": 2}),
    ("gd", "smooth", {"L": 1, "tau": F(1, 2)}),
]
numbers = st.fractions(-2, 2, max_denominator=9)


def drawn(data, case):
    """Return an unknown member after three steps, and samples for it that need not lie in the class."""
    name, class_name, parameters = case
    setting = Setting.traced(METHODS[name], class_name, {key: F(x) for key, x in parameters.items()}, 3)
    member, _ = unknown_run(setting, Measure(3, "distance", "distance", "last"))
    symbols = ["x offset", "f*", *(f"g{n}" for n in range(1, 8))]
    vectors = {symbol: data.draw(st.lists(numbers, min_size=1, max_size=2)) for symbol in symbols}
    return member, Interpolated(vectors, {f"D{n}": data.draw(numbers) for n in range(1, 8)})


@settings(max_examples=40)
@given(data=st.data(), case=st.sampled_from(RUNS))
def test_a_rule_that_is_expanded_once_gives_each_form_its_sign(data, case):
    member, witness = drawn(data, case)
    value, (families, _) = Assignment(member, witness), by_rule(member.facts())
    assert families
    for family in families:
        quick, plain = list(value.signs(list(family.values()))), [value(build()) for build in family.values()]
        assert np.sign(quick).tolist() == np.sign(plain).tolist()
        assert len({F(a) / b for a, b in zip(quick, plain, strict=True) if b}) <= 1


@settings(max_examples=20)
@given(data=st.data(), case=st.sampled_from(RUNS))
def test_the_reserve_measures_the_slacks_of_its_unbuilt_forms(data, case):
    member, witness = drawn(data, case)
    value, reserve = Assignment(member, witness), Reserve(facts := member.facts())
    rows = {name: [*row, 0][: witness.dimension] for name, row in witness.vectors.items()}
    rows |= {name: value.coordinates(vector) for name, vector in member.definitions.items()}
    values = {**witness.values, "1": 1}
    slacks, _ = reserve.gauge(rows, values)(np.array([*rows.values()], float), np.array([*values.values()], float))
    exact = [value(facts[name].build()) for family in by_rule(facts)[0] for name in family]
    assert np.allclose(slacks, np.array(exact, float), atol=1e-10)


@pytest.mark.parametrize(
    ("method", "question"),
    [
        ("gd", {**CONVEX, "tau": 1.9, "horizon": 14}),
        ("silver", {**CONVEX, "tau": 1, "horizon": 15}),
        ("davis-yin", {"L": 1, "tau": 1, "horizon": 8}),
        ("extragradient", {"class_": "monotone", "L": 1, "tau": 0.5, "horizon": 7}),
        ("gd", {**CONVEX, "tau": 1.7, "horizon": 14, "metric": "gradient", "initial": "gap"}),
        ("subgradient", {"M": 1, "tau": 0.3, "horizon": 14}),
        ("extragradient", {"class_": "monotone", "L": 1, "tau": 0.5, "sigma2": 0.01, "horizon": 10}),
        (
            "coordinate-descent",
            {"class_": "convex&blockwise", "L": 1, "L_block": 1, "blocks": 4, "tau": 1, "horizon": 16},
        ),
    ],
)
def test_the_bound_is_that_of_all_the_inequalities(monkeypatch, method, question):
    lazy = ratecert.certify(method, **question)
    monkeypatch.setattr(horizon, "FEW_FACTS", 10**9)
    monkeypatch.setattr(columns, "FEW_COLUMNS", 10**9)
    whole = ratecert.certify(method, **question)
    assert whole.limit <= lazy.bound + lazy.floor <= (whole.bound + whole.floor) * F("1.0001")
    assert lazy.limit >= whole.limit * F("0.999")


def test_a_worst_case_on_the_edge_of_the_class_gets_a_small_witness(tmp_path):
    result = ratecert.certify("fista", L=1, tau=1, horizon=15, out=tmp_path / "c.json")
    assert (result.optimal, result.room <= F("1.0001")) == (False, True)
    assert '"family": "interpolated"' in (tmp_path / "c.json").read_text()
    assert "in 6 dimensions" in str(result)


def test_a_search_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(horizon, "MOST_COLUMNS", 10)
    monkeypatch.setattr(horizon, "LEAST_INEQUALITIES", 10)
    result = ratecert.certify("silver", **CONVEX, tau=1, horizon=15)
    assert (result.verdict, "may allow a smaller bound" in result.reason) == ("proved", True)


def test_a_search_that_stalls_says_so(monkeypatch):
    step = Newton.step
    monkeypatch.setattr(Newton, "step", lambda self: self._at if self.proves else step(self))
    result = ratecert.certify("sgd", **CONVEX, tau=0.5, sigma2=0.1, horizon=4)
    assert (result.verdict, "stalled" in result.reason) == ("proved", True)


@pytest.mark.slow
def test_two_hundred_steps_are_stored_and_checked(tmp_path):
    result = ratecert.certify("gd", **CONVEX, tau=1, horizon=200, out=tmp_path / "c.json")
    assert result.limit <= F(1, 802) <= result.bound <= result.limit * F("1.0001")
    assert ratecert.check(tmp_path / "c.json").claims[0].bound == result.bound


@pytest.mark.slow
def test_twenty_steps_of_a_min_max_method():
    result = ratecert.certify("agda", mu=0.1, L=1, tau1=0.005, tau2=1, horizon=20)
    assert F("0.98") <= result.limit <= result.bound <= result.limit * F("1.001")


@pytest.mark.parametrize(
    ("name", "class_name", "parameters"),
    [
        ("nesterov", "strongly-convex", {"mu": F(1, 7), "L": 2, "tau": F(1, 3), "beta": F(2, 5), "sigma2": 1}),
        ("fista", "convex+convex", {"L": 3, "tau": F(1, 3), "sigma2": 1}),
        ("extragradient", "monotone", {"L": 1, "tau": F(1, 2), "sigma2": 1}),
        ("coordinate-descent", "convex&blockwise", {"L": 1, "L_block": 1, "blocks": 3, "tau": 1}),
        ("agda", "two-sided-pl", {"mu": F(1, 2), "L": 1, "tau1": F(1, 9), "tau2": 1, "sigma2": 1}),
    ],
)
def test_a_fact_about_the_state_is_a_sum_of_facts_about_its_symbols(name, class_name, parameters):
    setting = Setting.traced(METHODS[name], class_name, {key: F(x) for key, x in parameters.items()}, 4)
    member, _ = unknown_run(setting, Measure(4, "gap" if name == "agda" else "distance", "distance", "last"))
    plain = member.facts()
    vanishing = {product for fact in plain.values() if fact.equality for product in fact.build().products}
    added = [fact.build().substitute(member.definitions) for key, fact in citable(member).items() if key not in plain]
    assert max(len(form.products) for form in added) > 4
    assert all(not form.values and form.products.keys() <= vanishing for form in added)


def test_a_quadratic_needs_few_of_its_equations(tmp_path):
    question = {"metric": "gap", "initial": "distance", "horizon": 60, "out": tmp_path / "c.json"}
    result = ratecert.certify("gd", class_="quadratic", L=1, tau=1, **question)
    # The gap is c (1 - c)^120/2 at the curvature c, which is greatest at 1/121.
    worst = F(1, 242) * F(120, 121) ** 120
    assert worst <= result.bound <= worst * F("1.0001")
    assert (result.reason, ratecert.check(tmp_path / "c.json").verdict) == (None, "proved")


@pytest.mark.slow
def test_a_long_horizon_with_noise_is_as_good_as_the_textbook_s(tmp_path):
    """Each step contracts the distance by (1 - mu tau)^2 and adds tau^2 sigma2, and a quadratic attains both."""
    question = {"class_": "strongly-convex", "mu": 0.01, "L": 1, "tau": 1, "sigma2": 0.01, "horizon": 80}
    result = ratecert.certify("sgd", **question, metric="distance", out=tmp_path / "c.json")
    worst = F("0.99") ** 160 + sum(F("0.99") ** (2 * k) for k in range(80)) / 100
    assert worst <= result.bound + result.floor <= worst * F("1.0001")
    assert "nearby" in result.reason
    assert ratecert.check(tmp_path / "c.json").verdict == ratecert.explain(tmp_path / "c.json").verdict == "proved"


@pytest.mark.slow
def test_a_min_max_method_with_noise_goes_past_a_few_steps():
    question = {"class_": "strongly-convex-concave", "mu": 0.5, "L": 1, "tau1": 0.1, "tau2": 0.1, "horizon": 12}
    result = ratecert.certify("gda", **question, sigma2=0.01)
    assert F("0.333") <= result.limit <= result.bound <= result.limit * F("1.001")
    assert F(2, 10**4) <= result.floor <= F(2, 10**3)


def test_steps_whose_common_denominator_is_too_long_are_refused():
    with pytest.raises(ratecert.InputError, match="limit of 10000 digits"):
        ratecert.certify("gd", **CONVEX, tau=[F(10**190, 10**190 + k) for k in range(200)])


def test_a_witness_that_would_take_too_long_is_rejected():
    setting = Setting.traced(METHODS["gd"], "convex", {"L": F(1), "tau": F(1)}, 200)
    vectors = {f"g{n}": [F(1, 3**4000), *[F(1)] * 399] for n in range(1, 202)}
    with pytest.raises(Rejected, match="past the limit"):
        attained(setting, Measure(200, "gap", "distance", "last"), Interpolated(vectors, {}))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("sgd --class convex L=1 tau=1 sigma2=1 --horizon 201", "limit of 200 on convex"),
        ("fista L=1 tau=1 sigma2=1 --horizon 101", "202 oracle calls, past the limit of 200"),
        ("agda mu=0.1 L=1 sigma2=1 --horizon 21", "limit of 20 on two-sided-pl"),
        ("davis-yin L=1 tau=1 --horizon 134", "limit of 400"),
    ],
)
def test_a_horizon_past_its_limit_is_refused(cli, line, cause):
    done = cli(f"certify {line}")
    assert (done.status, cause in done.err) == (2, True)
