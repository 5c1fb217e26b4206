"""A user states the metric, the start, V or the class as a formula, or compares two runs."""

import json
from fractions import Fraction as F

import pytest

import ratecert

STRONG = {"class_": "strongly-convex", "mu": 0.1, "L": 1, "tau": 1}
CONVEX = {"class_": "convex", "L": 1, "tau": 1, "horizon": 3}
SECANT = "{dot(grad(f,x), x - x_star) >= mu*norm(x - x_star)^2; norm(grad(f,x))^2 <= L^2*norm(x - x_star)^2}"
COCOERCIVE = "{f(y) >= f(x) + dot(grad(f,x), y - x) + norm(grad(f,x) - grad(f,y))^2/(2*L)}"


def splitting(f, g, w, *, tau):
    x = g.prox(w, tau)
    return w + f.prox(2 * x - w, tau) - x


def projections(A, B, x):
    return A.project(B.project(x))


@pytest.mark.parametrize(
    ("metric", "initial", "bound"),
    [
        ("f(x) - f_star", "norm(x - x_star)^2", F(1, 14)),
        ("10^6*(f(x) - f(x_star))", "L/2*dot(x - x_star, x - x_star)", F(10**6, 7)),
        ("norm(grad(f, x))^2", "distance", F(1, 16)),
        ("gap", "3*norm(x_star - x)**2", F(1, 42)),
    ],
)
def test_a_formula_gives_what_its_name_does(tmp_path, metric, initial, bound):
    result = ratecert.certify("gd", **CONVEX, metric=metric, initial=initial, out=tmp_path / "c.json")
    assert (result.bound, result.optimal) == (bound, True)
    assert ratecert.check(tmp_path / "c.json").verdict == "proved"


def test_a_file_with_a_larger_formula_is_rejected(tmp_path):
    ratecert.certify("gd", **CONVEX, metric="f(x) - f_star", out=(path := tmp_path / "c.json"))
    document = json.loads(path.read_text())
    document["claim"]["metric"] = "1.01*(f(x) - f_star)"
    path.write_text(json.dumps(document))
    assert ratecert.check(path).verdict == "rejected"


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ({"metric": "f(x)"}, "as differences"),
        ({"metric": "norm(z)^2"}, "norm"),
        ({"metric": "norm(x - x_star)"}, "adds up multiples"),
        ({"initial": "norm(x - x_star)^2 + 1"}, "must vanish"),
        ({"metric": "__import__('os')"}, "in "),
        ({"lyapunov": "f(x) - f_star"}, "for a linear rate"),
        ({"class_": "{f(x) >= L*norm(x)^2}"}, "only as differences"),
        ({"class_": "{f(x + y) >= L*f(x)}"}, "nowhere else"),
        ({"metric": "norm(grad(f(2*x), x))^2"}, "cannot be called in this way"),
        ({"class_": COCOERCIVE.replace("f(y)", "f(y(2))")}, "nowhere else"),
        ({"class_": COCOERCIVE.replace("grad(f,y)", "grad(of_f(2),y)")}, "nowhere else"),
        ({"contraction": True, "metric": "norm(grad(f(2*x), x) - grad(f, x_star))^2"}, "only their differences"),
        ({"contraction": True, "metric": "gap"}, "compares two runs"),
        ({"contraction": True, "metric": "norm(x)^2"}, "only their differences"),
        ({"contraction": True, "metric": "norm(grad(f, x))^2"}, "only their differences"),
        ({"contraction": True, "metric": "f(x) - f_star"}, "no function values"),
        ({"class_": "{norm(grad(f, x))^2 = L^2}"}, "fails at x_star"),
        ({"class_": "{f(x) - f_star > L*norm(x - x_star)^2}"}, "strict"),
    ],
)
def test_bad_input_names_its_cause(question, cause):
    with pytest.raises(ratecert.InputError, match=cause):
        ratecert.certify("gd", **CONVEX | question)


def test_a_stated_v_is_kept_but_for_a_factor():
    result = ratecert.certify("heavy-ball", **STRONG, beta=0.1, lyapunov="f(x) - f_star + norm(x - x_prev)^2/10")
    assert result.lyapunov.keys() == {"D[f]", "|x_prev|^2"}
    assert result.lyapunov["D[f]"] == 10 * result.lyapunov["|x_prev|^2"]
    assert result.rate >= ratecert.certify("heavy-ball", **STRONG, beta=0.1).rate


def test_a_stated_v_that_does_not_contract_is_unknown():
    result = ratecert.certify("heavy-ball", **STRONG, beta=0.1, lyapunov="norm(x - x_star)^2")
    assert result.verdict == "unknown"
    assert "this V" in result.reason


def test_a_class_of_ones_own_gives_what_the_built_in_one_does(tmp_path):
    own = ratecert.certify("gd", class_=SECANT, mu=0.5, L=1, tau=0.5, out=tmp_path / "c.json")
    assert own.rate == ratecert.certify("gd", class_="rsi-eb", mu=0.5, L=1, tau=0.5).rate == F(3, 4)
    assert "dot(grad(f, x), x - x_star)" in str(ratecert.check(tmp_path / "c.json"))
    assert ratecert.certify("gd", **CONVEX | {"class_": COCOERCIVE}, initial="distance").bound == F(1, 14)
    dominated = "smooth&{norm(grad(f,x))^2 >= 2*mu*(f(x) - f_star)}"
    assert ratecert.certify("gd", **STRONG | {"class_": dominated}).rate == F(6, 7)
    assert ratecert.certify("gd", class_=SECANT, mu=0.5, L=1, tau=2).verdict == "refuted"


@pytest.mark.parametrize(
    ("method", "question", "rate"),
    [("gd", STRONG, F(81, 100)), (splitting, {"mu": 0.1, "L": 1, "tau": 3}, F(100, 169))],
)
def test_two_runs_contract(method, question, rate):
    result = ratecert.certify(method, **question, contraction=True)
    assert (result.rate, result.optimal) == (rate, True)
    assert "Two runs" in str(result)


def test_a_class_that_speaks_only_of_its_solution_gives_no_contraction():
    assert ratecert.certify("gd", **STRONG | {"class_": "rsi-eb", "tau": 0.1}, contraction=True).verdict == "unknown"
    assert ratecert.certify("gd", **STRONG | {"class_": "pl"}, contraction=True).verdict == "unknown"


@pytest.mark.parametrize(
    ("question", "verdict"),
    [
        ({"class_": "strongly-convex", "tau": "1/L", "contraction": True, "rate": "(1 - mu/L)^2"}, "proved"),
        ({"class_": "strongly-convex", "tau": "1/L", "contraction": True, "rate": "(1 - mu/L)^3"}, "refuted"),
        ({"class_": SECANT, "tau": "mu/L^2", "rate": "1 - mu^2/L^2"}, "proved"),
        *(
            (
                {
                    "class_": "convex",
                    "tau": "1/L",
                    "metric": "f(x) - f_star + norm(grad(f, x))^2/(2*L)",
                    "initial": "L*norm(x - x_star)^2",
                    "bound": bound,
                },
                verdict,
            )
            for bound, verdict in (("1/(2*N)", "proved"), ("1/(5*N)", "refuted"))
        ),
    ],
)
def test_a_theorem_takes_them_too(question, verdict):
    assert ratecert.theorem("gd", **question).verdict == verdict


def test_a_governing_variable_is_measured_from_its_own_fixed_point():
    strong = {"class_": "strongly-convex+convex", "mu": 0.1, "L": 1, "tau": 3}
    result = ratecert.certify(splitting, **strong)
    assert (result.rate, result.metric) == (F(100, 169), "fixed-point")
    assert ratecert.certify(splitting, **strong, horizon=2).bound == F(100, 169) ** 2
    assert ratecert.certify(splitting, class_="convex+convex", tau=1, horizon=3).bound == F(4, 27)
    assert ratecert.certify(splitting, class_="convex+convex", tau=1).verdict == "unknown"
    assert ratecert.run(splitting, problem="lasso", standardize=True, tau=100).verdict == "held"
    with pytest.raises(ratecert.InputError, match="rests away from the solution"):
        ratecert.certify(splitting, **strong, horizon=2, metric="gap")


def test_alternating_projections_have_a_bound():
    result = ratecert.certify(projections, horizon=3)
    assert (result.bound, result.optimal) == (F(3456, 100000), True)


@pytest.mark.parametrize("steps", [1, 2, 4])
@pytest.mark.parametrize(
    ("method", "class_"), [("prox-gradient", "smooth+convex"), ("projected-gradient", "smooth+indicator")]
)
def test_a_composite_gap_measures_a_start_without_convexity(method, class_, steps):
    question = {"metric": "residual", "initial": "gap", "over": "best"}
    result = ratecert.certify(method, class_=class_, L=1, tau=1, horizon=steps, **question)
    assert 1 / F(steps) <= result.bound <= F(4, 3 * steps - 1) * F(10001, 10000)


def test_two_smooth_terms_are_as_good_as_their_sum():
    question = {"tau": 0.5, "horizon": 2, "metric": "gradient", "initial": "gap", "over": "best"}
    apart = ratecert.certify("gd", class_="smooth+smooth", L=1, L_2=1, **question)
    assert ratecert.certify("gd", class_="smooth", L=2, **question).bound == 1 <= apart.bound <= F(1001, 1000)


@pytest.mark.parametrize(("mu", "tau"), [("0.1", "0.2"), ("1/3", "2/3"), ("0.9", "1.8")])
def test_a_rate_of_exactly_one_is_refuted(tmp_path, mu, tau):
    result = ratecert.certify("forward", mu=mu, L=1, tau=tau, out=tmp_path / "c.json")
    assert (result.verdict, result.limit) == ("refuted", 1)
    assert ratecert.check(tmp_path / "c.json").verdict == "proved"


@pytest.mark.parametrize("metric", ["distance", "gap", "gradient"])
@pytest.mark.parametrize(
    ("method", "steps"), [("gd", {"tau": 0.2}), ("heavy-ball", {"tau": 0.25, "beta": 0.25}), ("ogm", {"tau": "1/9"})]
)
def test_quadratics_are_tight_and_no_worse_than_the_class_around_them(method, steps, metric):
    question = {"mu": 1, "L": 9, "horizon": 4, "metric": metric, **steps}
    result = ratecert.certify(method, class_="quadratic", **question)
    assert result.bound <= result.limit * F(10001, 10000)
    assert result.limit <= ratecert.certify(method, class_="strongly-convex", **question).bound


def test_the_rate_on_quadratics_is_reached_where_no_v_attains_it():
    result = ratecert.certify("heavy-ball", class_="quadratic", mu=1, L=9, tau=0.25, beta=0.25)
    assert F(1, 4) <= result.rate <= F(2501, 10000)


def test_a_class_without_a_known_quadratic_is_still_certified():
    class_ = "{dot(grad(f,x) - grad(f,y), x - y) >= 2*norm(x - y)^2; norm(grad(f,x) - grad(f,y))^2 <= 9*norm(x - y)^2}"
    assert ratecert.certify("gd", class_=class_, tau=0.2).rate == F(14, 25)


def test_a_metric_has_no_step_that_changes():
    with pytest.raises(ratecert.InputError, match="depends on k"):
        ratecert.theorem("gd", class_="convex", L=1, tau="1/(k + 1)", metric="tau*(f(x) - f_star)", bound="1/(6*N)")


def test_only_a_method_that_rests_has_a_fixed_point():
    with pytest.raises(ratecert.InputError, match="does not give this method a fixed point"):
        ratecert.certify(lambda f, x: x / 2 - f.grad(x), L=1, horizon=1, metric="fixed-point")


def test_a_theorem_states_that_its_metric_is_from_the_fixed_point(tmp_path):
    question = {"class_": "strongly-convex+convex", "tau": "1/L", "rate": "L^2/(L + mu)^2"}
    result = ratecert.theorem(splitting, **question, out=(path := tmp_path / "t.json"))
    assert "their fixed point <= V_k" in result.statement
    document = json.loads(path.read_text())
    del document["claim"]["metric"]
    path.write_text(json.dumps(document))
    assert ratecert.check(path).verdict == "rejected"
