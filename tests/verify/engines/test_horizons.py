from fractions import Fraction as F
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from terms import BENT, CORNERED, Bent, Interval, Separable, Turn, dot, vector

import ratecert
from ratecert.certificates.methods import METHODS

WITHIN = 1 + F(1, 10**4)
coordinates = st.fractions(-3, 3, max_denominator=4)


@pytest.mark.parametrize("L", [F(1, 10**6), F(1), F(10**6)])
@pytest.mark.parametrize("n", [1, 8])
def test_the_bound_is_tight_in_any_units(L, n):
    result = ratecert.certify("gd", class_="convex", L=L, tau=1 / L, horizon=n, metric="gap", initial="distance")
    assert result.limit <= L / (4 * n + 2) <= result.bound <= result.limit * WITHIN


@pytest.mark.slow
def test_fifty_steps_are_stored_and_checked(tmp_path):
    result = ratecert.certify("gd", class_="convex", L=1, tau=1, horizon=50, out=tmp_path / "c.json")
    assert result.limit <= F(1, 202) <= result.bound <= result.limit * WITHIN
    assert ratecert.check(tmp_path / "c.json").claims[0].bound == result.bound


def test_a_worst_case_that_floating_point_misses():
    result = ratecert.certify("nesterov", mu=1, L=10**6, tau="1/L", beta="999/1001", horizon=5, metric="distance")
    assert F("15.840718") <= result.bound <= result.limit * WITHIN


@pytest.mark.parametrize(
    ("method", "question", "exact"),
    [
        (
            "gd",
            {"class_": "strongly-convex", "mu": 0.5, "L": 1, "tau": 1, "horizon": 20, "metric": "distance"},
            F(1, 4**20),
        ),
        ("gd", {"class_": "convex", "L": 1, "tau": 1, "horizon": 4, "metric": "gradient"}, F(1, 25)),
        ("gd", {"class_": "convex", "L": 1, "tau": 1, "horizon": 4, "metric": "gradient", "initial": "gap"}, F(2, 9)),
        ("gd", {"class_": "convex", "L": 1, "tau": 3, "horizon": 3, "metric": "distance"}, F(64)),
        ("gd", {"class_": "convex", "L": 1, "tau": 3, "horizon": 3, "metric": "distance", "over": "mean"}, F(85, 4)),
        ("gd", {"class_": "convex", "L": 1, "tau": 3, "horizon": 3, "metric": "distance", "over": "best"}, F(1)),
        ("gd", {"class_": "quadratic", "L": 1, "tau": 1, "horizon": 12}, F(24, 25) ** 24 / 50),
        ("projected-gradient", {"class_": "convex+indicator", "L": 1, "tau": 1, "horizon": 5}, F(1, 20)),
        ("proximal-point", {"class_": "monotone", "tau": 1, "horizon": 4, "metric": "residual"}, F(27, 256)),
    ],
)
def test_metrics_and_averages_with_known_worst_cases(method, question, exact):
    result = ratecert.certify(method, **question)
    assert result.limit <= exact <= result.bound <= result.limit * WITHIN


def test_a_class_with_a_size_gets_a_floor():
    result = ratecert.certify("subgradient", M=3, dist0=4, tau="1/3", horizon=3, over="best")
    assert result.limit * 4 <= 3 <= result.bound * 4 + result.floor <= 3 * WITHIN


def test_a_method_that_lands_on_the_solution_has_the_bound_zero():
    assert ratecert.certify("gd", class_="strongly-convex", mu=2, L=2, tau=0.5, horizon=2).bound == 0


def weight_decay(f, x, *, tau):
    return 0.99 * x - tau * f.grad(x)


@pytest.mark.parametrize(
    ("method", "question", "reason"),
    [
        ("gd", {"initial": "gap", "metric": "distance"}, "unbounded"),
        (weight_decay, {}, "not a fixed point"),
    ],
)
def test_what_has_no_bound_is_unknown(method, question, reason):
    result = ratecert.certify(method, class_="convex", L=1, tau=1, horizon=3, **question)
    assert (result.verdict, result.bound) == ("unknown", None)
    assert reason in result.reason


def called(term):
    def operator(x):
        return term.gradient(x)

    vars(operator).update(grad=term.gradient, prox=term.prox, resolvent=term.prox, project=lambda x: term.prox(x, 1))
    return operator


TILTED, ORTHANT = Separable(*BENT.parts, tilt=(1, -2)), Separable(Interval(0, 9), Interval(-9, 0))


@pytest.fixture(
    scope="module",
    params=[
        ("heavy-ball", {"mu": 1, "L": 5, "tau": F(1, 3), "beta": F(1, 2)}, [BENT]),
        ("ogm", {"L": 5, "tau": F(1, 5)}, [Separable(Bent(0, 5), Bent(5, 1))]),
        ("fista", {"L": 5, "tau": F(1, 5)}, [TILTED, CORNERED]),
        ("projected-gradient", {"mu": 1, "L": 5, "tau": F(1, 3)}, [TILTED, ORTHANT]),
        ("ogda", {"mu": 3, "L": 5, "tau": F(1, 8)}, [Turn(3, 4)]),
    ],
    ids=lambda case: case[0],
)
def certified(request):
    name, parameters, terms = request.param
    bound = ratecert.certify(name, parameters, horizon=3, metric="distance").bound
    return SimpleNamespace(method=METHODS[name], parameters=parameters, terms=terms, bound=bound)


@settings(max_examples=30)
@given(start=st.builds(vector, coordinates, coordinates))
def test_the_step_function_itself_keeps_the_bound_on_members(certified, start):
    method, state = certified.method, [start] * len(certified.method.state)
    for k in range(3):
        new = method.step(*map(called, certified.terms), *state, **method.arguments(certified.parameters, k, 3))
        state = new if isinstance(new, tuple) else [new]
    assert dot(state[0], state[0]) <= certified.bound * dot(start, start)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("gd --class convex L=1 tau=1 --horizon 201", "limit of 200"),
        ("gd --class convex L=1 tau=1 --horizon 0", "from 1"),
        ("agda mu=0.1 L=1 --horizon 21", "limit of 20"),
        ("gd --class convex L=1 tau=1 --metric gap", "needs --horizon"),
        ("gd --class convex L=1 tau=1 --horizon 2 --metric gapp", "did you mean 'gap'"),
        ("gd --class convex L=1 tau=1 --horizon 2 --rate 0.5", "cannot be used"),
        ("forward mu=0.1 L=1 --horizon 2 --metric gap", "has no values"),
        ("ogm L=1", "give --horizon"),
        ("gd mu=2 L=1", "mu = 2 exceeds L = 1"),
        ("gd mu=0 L=1", "mu must be positive"),
        ("halpern L=2 --horizon 2", "at most 1"),
        ("gd --class convex tau=1 --horizon 2", "once you give L"),
        ("gd --class lipschitz-convex M=1 --horizon 2", "lacks the oracle 'grad'"),
        ("proximal-point --class smooth L=1 --horizon 2", "lacks the oracle 'prox or resolvent'"),
        ("projected-gradient --class convex+convex L=1 --horizon 2", "lacks the oracle 'project'"),
        ("gd --class monotone&convex L=1", "different things"),
        ("gd --class strongly-convex&indicator mu=1 L=10", "write a sum with +"),
        ("gd --class pl&indicator mu=1 L=1", "no members"),
        ("gd --class two-sided-pl+convex mu=1 L=1", "stands alone"),
    ],
)
def test_refusals_name_the_cause(cli, line, cause):
    done = cli(f"certify {line}")
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert cause in done.err
