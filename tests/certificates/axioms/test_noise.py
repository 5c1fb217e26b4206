"""Certificates with noise, against expectations that are worked out exactly on members of the class."""

from fractions import Fraction as F
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from members import Member, bumpy, kinked

import ratecert
from ratecert.certificates.claims.contraction import requirements
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.format.rationals import power_above
from ratecert.certificates.methods import METHODS
from ratecert.certificates.settings.setting import Setting

SGD = {"mu": F(1, 10), "L": 1, "tau": F(1, 2), "sigma2": 1}
AGDA = {"mu": F(1, 2), "L": 1, "tau1": F(1, 272), "tau2": F(1, 2), "sigma2": 1}
points = st.fractions(-3, 3, max_denominator=4)
# An error of mean 0 and variance 1 that is far from symmetric, with the probabilities.
SKEWED = [(F(1, 5), F(2)), (F(4, 5), F(-1, 2))]


@pytest.mark.parametrize("method", ["agda", "gda"])
@settings(max_examples=10)
@given(x=points, y=points)
def test_every_fact_holds_in_expectation(method, x, y):
    constants = {"mu": F(1, 7), "L": F(1), "tau1": F(1, 3), "tau2": F(1, 2), "sigma2": F(1)}
    owed = requirements(Setting.traced(METHODS[method], "two-sided-pl", constants))["decrease"]
    member = Member([bumpy(1), kinked(1, F(1, 2))], [[F(0)], [F(1, 2)]], [kinked(F(1, 2), 1)])
    means = dict.fromkeys(owed.facts, 0)
    for (p, first), (q, second) in product(SKEWED, repeat=2):
        # The second error's sign depends on the first, which leaves its mean given the past at 0.
        errors = {"noise#1": Vector.of("x", [first * F(3, 5), first * F(4, 5)])}
        errors["noise#2"] = Vector.of("y", [second if first > 0 else -second])
        value = member.evaluator(owed.member.model, [x, x], [y], errors)
        for name, fact in owed.facts.items():
            constant = fact.values.get("1", 0)
            means[name] += p * q * (value(fact - constant * owed.per_floor) + constant)
    assert min(means.values()) == 0
    assert {means[name] for name in owed.equalities} == {means["variance(noise#1)"]} == {0}
    assert ("unbiased(noise#2,grad_y(x1,y0))" in means, "unbiased(noise#1,grad_g(x1))" in means) == (True, False)


def moments(step, steps, start):
    """E x^2 after each step of a linear method on the line, whose errors have variance 1."""
    size, second, found = len(start), [[a * b for b in start] for a in start], []
    for _ in range(steps):
        columns = [step([F(i == j) for i in range(size)], 0) for j in range(size)]
        kick = step([F(0)] * size, 1)
        second = [
            [
                kick[a] * kick[b]
                + sum(columns[i][a] * second[i][j] * columns[j][b] for i in range(size) for j in range(size))
                for b in range(size)
            ]
            for a in range(size)
        ]
        found.append(second[0][0])
    return found


def test_the_sgd_lemma_has_its_closed_form():
    result = ratecert.certify("sgd", SGD, engine="lemma")
    assert (result.lemma, result.gap, result.floor) == ("sgd-pl", F(3, 40), F(5, 3))


def test_the_agda_lemma_has_the_published_floor():
    mu, L, tau1, tau2 = F(1, 2), 1, F(1, 272), F(1, 2)
    q, L_g = 1 - mu * tau2, L + L**2 / mu
    floor = (L * tau2**2 + 10 * L_g * tau1**2 + q * (L + L_g) * tau1**2) / (10 * mu * tau1)
    assert ratecert.certify("agda", AGDA, lemma="agda-34").floor == floor


@pytest.mark.parametrize(
    ("mu", "L", "sigma2"), [(F(1, 10), 1, 1), (F(1, 10**6), 1, 10**6), (10**5, 10**6, F(1, 10**9))]
)
def test_the_floor_of_sgd_is_that_of_the_flattest_quadratic(mu, L, sigma2):
    tau = F(1, 2) / L
    result = ratecert.certify("sgd", mu=mu, L=L, tau=tau, sigma2=sigma2, class_="strongly-convex")
    gap = 1 - (1 - mu * tau) ** 2
    assert gap * F(999, 1000) <= result.gap <= gap
    assert 1 <= result.floor / (tau**2 * sigma2 / gap) <= F(1001, 1000)


def own_momentum(f, x, v, *, tau):
    v = v / 2 + f.grad(x)
    return x - tau * v, v


@pytest.mark.parametrize("method", ["heavy-ball", own_momentum])
def test_momentum_with_noise_stays_below_its_forecast(method):
    beta = {"beta": F(1, 2)} if method == "heavy-ball" else {}
    result = ratecert.certify(method, SGD | beta, dist0=100, iterations=30)
    worst = max(
        moments(lambda s, e, a=a: [s[0] + (s[0] - s[1]) / 2 - (a * s[0] + e) / 2, s[0]], 30, [10, 10])[-1]
        for a in (F(1, 10), F(1, 2), F(1))
    )
    assert worst <= result.accuracy <= 3 * worst


@pytest.mark.parametrize(
    ("method", "parameters"),
    [
        *(("sgd", SGD | {"tau": tau}) for tau in (F(1, 1000), F(1, 2), 1, F(19, 10))),
        ("sgd", SGD | {"sigma2_gap": F(1, 5)}),
        ("agda", AGDA),
        ("agda", {"mu": F(1, 1000), "L": 1, "tau1": F(1, 34 * 10**6), "tau2": 1, "sigma2": 5}),
        ("agda", {"mu": 1, "L": 1, "tau1": F(1, 34), "tau2": 1, "sigma2_x": 1}),
    ],
)
def test_the_sdp_is_never_worse_than_the_lemma(method, parameters):
    by_sdp = ratecert.certify(method, parameters, engine="sdp")
    for lemma in ["sgd-pl"] if method == "sgd" else ["agda-34", "agda-sharp"]:
        by_lemma = ratecert.certify(method, parameters, lemma=lemma)
        assert by_sdp.rate <= by_lemma.rate
        assert by_sdp.floor <= by_lemma.floor


def test_a_variance_that_grows_costs_rate_and_has_no_floor():
    result = ratecert.certify("sgd", mu=0.1, L=1, tau=0.5, sigma2_gap=1, class_="strongly-convex")
    on_the_flattest = F(95, 100) ** 2 + F(1, 4) * F(1, 20)
    assert (result.floor, on_the_flattest <= result.rate <= on_the_flattest + F(1, 10**4)) == (0, True)
    assert ratecert.certify("sgd", mu=0.1, L=1, tau=0.5, sigma2_gap=10, class_="strongly-convex").verdict == "unknown"


@pytest.mark.parametrize("engine", ["sdp", "lemma"])
def test_steps_are_chosen_for_an_accuracy(engine):
    constants = {"mu": 0.1, "L": 1, "sigma2": 1, "gap0": 10}
    chosen = ratecert.certify("sgd", constants, accuracy="1e-2", engine=engine)
    tau, K = chosen.parameters["tau"], chosen.iterations
    assert chosen.floor + power_above(chosen.rate, K) * (10 * chosen.start - chosen.floor) <= F(1, 100)
    for other in tau * F(9, 10), tau * F(49, 50), tau * F(51, 50):
        assert ratecert.certify("sgd", constants, tau=other, accuracy="1e-2", engine="lemma").iterations > 0.99 * K
    assert ratecert.certify("sgd", constants, iterations=K, engine=engine).accuracy <= F(1005, 10**5)


def test_the_iterations_are_the_fewest_that_the_bound_allows():
    result = ratecert.certify("gd", mu=0.5, L=1, tau=1, accuracy="1/1024", engine="lemma")
    assert (result.rate, result.iterations) == (F(1, 2), 10)


def test_an_accuracy_below_the_floor_is_unknown():
    result = ratecert.certify("sgd", SGD, accuracy=0.1)
    assert (result.verdict, "floor" in result.reason) == ("unknown", True)


def test_a_horizon_with_noise_covers_quadratics():
    result = ratecert.certify("sgd", L=1, tau=0.5, sigma2=1, class_="convex", horizon=5)
    curvatures = [F(n, 10) for n in range(1, 11)]
    worst = max(a / 2 * moments(lambda s, e, a=a: [s[0] - (a * s[0] + e) / 2], 5, [1])[-1] for a in curvatures)
    assert worst <= result.bound + result.floor <= 2.5 * worst


@given(st.fractions(0, 1, max_denominator=1000), st.integers(0, 300))
def test_powers_are_rounded_up(base, exponent):
    assert base**exponent <= power_above(base, exponent) <= base**exponent * (1 + F(1, 10**20)) + F(1, 10**890)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("certify sgd mu=0.1 L=1 tau=0.5 sigma2=-1", "sigma2"),
        ("certify agda mu=0.1 L=1 sigma2_y=-1", "sigma2_y"),
        ("certify forward mu=0.1 L=1 sigma2_gap=1", "no gap"),
        ("certify sgd mu=0.1 L=1 --iterations 0", "iterations"),
        ("certify sgd mu=0.1 L=1 --accuracy 0", "accuracy must be positive"),
        ("certify sgd mu=0.1 L=1 --accuracy 1 --iterations 5", "--iterations or --accuracy"),
        ("certify sgd mu=0.1 L=1 dist0=2 --accuracy 1", "gap0"),
        ("certify sgd mu=0.1 L=1 --accuracy 1 --horizon 3", "--horizon"),
        ("run sgd --problem least-squares --batch 0", "batch"),
        ("run sgd --problem quadratic --noise -1", "variance"),
        ("run sgd --problem quadratic --noise 1 --false-alarm 1", "false-alarm"),
        ("run prox-gradient --problem lasso --batch 4", "not a mean of components"),
    ],
)
def test_refusals_name_the_cause(cli, line, cause):
    done = cli(line)
    assert (done.status, cause in done.err) == (2, True)


def test_a_gap_that_may_be_negative_cannot_scale_a_variance():
    with pytest.raises(ratecert.InputError, match="may be negative"):
        ratecert.certify("prox-gradient", class_="pl+strongly-convex", L=1, mu=0.1, mu_2=1.5, tau=0.5, sigma2_gap=0.01)


@pytest.mark.parametrize(("method", "steps"), [("proximal-point", {"tau": 1}), ("douglas-rachford", {"tau": 2})])
def test_noise_leaves_no_floor_where_every_call_is_a_prox(method, steps):
    given = {"class_": "strongly-convex", "mu": 0.25, "L": 1, **steps}
    exact, noisy = ratecert.certify(method, **given), ratecert.certify(method, sigma2=1, **given)
    assert (noisy.verdict, noisy.floor) == ("proved", 0)
    assert exact.limit <= noisy.rate <= exact.rate + exact.gap / 100
