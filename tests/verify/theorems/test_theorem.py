"""Statements for all parameters are proved, refuted and found."""

import math
from fractions import Fraction as F

import pytest

import ratecert
from ratecert import InputError, theorem
from ratecert.certificates.claims.theorems.conjectures import exactly
from ratecert.certificates.format.infix import from_plain
from ratecert.verify.theorems.constants import ConstantSearch, simplest

STRONG, CONVEX = {"class_": "strongly-convex"}, {"class_": "convex", "metric": "gap", "initial": "distance"}
NOISY = {"given": ["tau <= 1/L", "sigma2 >= 0"], "rate": "1 - mu*tau"}
FROM_GAP = {"metric": "gap", "initial": "gap"}
HALVING = {**STRONG, "mu": 1, "L": 2, "tau": 0.5, "metric": "distance"}
UNCUT = {"tau": "1/L", "given": "sigma2 >= 0", "rate": "1 - mu/L/sqrt(1 + mu^3/L^3)"}
ANY_STEP = {**STRONG, "given": "tau < 2/L", "rate": "max((1 - mu*tau)^2, (1 - L*tau)^2)"}
POLYAK = {"tau": "4/(sqrt(L) + sqrt(mu))^2", "beta": "((sqrt(L) - sqrt(mu))/(sqrt(L) + sqrt(mu)))^2"}
slow = pytest.mark.slow


def at(formula, **values):
    return exactly(from_plain(formula), {name: F(x) for name, x in values.items()})


def accelerated(f, x, x_prev, *, mu, L):
    q = math.sqrt(mu / L)
    y = x + (1 - q) / (1 + q) * (x - x_prev)
    return y - f.grad(y) / L, x


def relaxed(f, x, *, tau):
    return x + 1.5 * (f.prox(x, tau) - x)


def averaged(f, x, z, *, k, tau):
    z = z - tau * f.grad(z)
    return (k + 1) / (k + 2) * x + z / (k + 2), z


def qhm(f, x, v, *, tau):
    v = v / 2 + (g := f.grad(x)) / 2
    return x - tau * (0.3 * g + 0.7 * v), v


TRUE = [
    ("gd", {**STRONG, "given": "0 < tau <= 2/(L + mu)", "rate": "(1 - mu*tau)^2"}),
    (
        "gd",
        {**STRONG, "tau": "2/(L + mu)", "mu": "L/kappa", "given": "kappa >= 1", "rate": "((kappa - 1)/(kappa + 1))^2"},
    ),
    ("gd", {**STRONG, "tau": "1/L", "rate": "(1 - mu/L)^2", "lyapunov": "norm(grad(f, x))^2"}),
    ("gd", {**STRONG, "given": "tau^2*L^2 <= 1/2", "rate": "(1 - mu*tau)^2"}),
    ("gd", {**STRONG, "tau": "1/(sqrt(2)*L)", "rate": "1 - mu/(2*L)"}),
    ("gd", {"class_": "rsi-eb", "tau": "mu/L^2", "rate": "1 - mu^2/L^2"}),
    ("sgd", {**NOISY, "floor": "L*tau*sigma2/(2*mu)"}),
    ("heavy-ball", {"mu": 0.1, "L": 1, "beta": 0.3, "given": "1/2 <= tau <= 8/5", "rate": 0.87}),
    (accelerated, {"rate": "1 - sqrt(mu/L)"}),
    ("gd", {**CONVEX, "tau": "1/L", "bound": "L/(4*N + 2)"}),
    ("gd", {**CONVEX, "tau": "1/L", "over": "mean", "bound": "L/(N + 1)"}),
    ("gd", {**CONVEX, "tau": "1/(L*sqrt(N))", "bound": "L/(2*sqrt(N))"}),
    (
        "gd",
        {
            "class_": "smooth",
            "tau": "1/L",
            "metric": "gradient",
            "initial": "gap",
            "over": "best",
            "bound": "2*L/(N + 1)",
        },
    ),
    ("gd", {**STRONG, "tau": "1/L", "metric": "gap", "bound": "L/2*(1 - mu/L)^(2*N)"}),
    ("gd", {**ANY_STEP, "lyapunov": "tau*norm(x - x_star)^2"}),
    ("proximal-point", {**STRONG, "metric": "distance", "bound": "1/(1 + mu*tau)^(2*N)"}),
    ("sgd", {**FROM_GAP, "tau": "1/L", "sigma2": 1, "bound": "(1 - mu/L)^N", "floor": "1/(2*mu)"}),
    ("halpern", {"L": 1, "metric": "gradient", "bound": "4/(N + 1)^2"}),
    ("subgradient", {"over": "best", "bound": "1/(2*tau*(N + 1))", "floor": "tau*M^2/2"}),
    pytest.param("accelerated-gradient", {**CONVEX, "tau": "1/L", "bound": "9*L/(4*(N + 1)^2)"}, marks=slow),
    pytest.param("agda", {"tau1": "mu^2/(2*L^3)", "tau2": "1/L", "rate": "1 - 4*mu^3/(7*L^3)"}, marks=slow),
    pytest.param("agda", {"given": ["tau2 <= 1/L", "tau1 <= mu^2*tau2/(3*L^2)"], "rate": "1 - mu*tau1"}, marks=slow),
]
FALSE = [
    ("gd", {**STRONG, "given": "tau < 2/L", "rate": "(1 - mu*tau)^2"}),
    ("gd", {**STRONG, "given": "tau <= 2/(L + mu) + 1e-12/L", "rate": "(1 - mu*tau)^2"}),
    ("gd", {**STRONG, "tau": "1/L", "rate": "(1 - mu/L)^2 - 1e-15*(1 - mu/L)"}),
    ("gd", {**STRONG, "tau": "1/L", "rate": "1 - mu/L - 1e-7*(1 - mu/L)^2"}),
    ("gd", {}),
    ("sgd", {**NOISY, "floor": "L*tau*sigma2/(8*mu)"}),
    ("agda", {"tau1": "mu^2/(34*L^3)", "tau2": "1/L", "rate": "1 - 3*mu*tau1"}),
    ("agda", {"tau1": "mu^2/(34*L^3)", "tau2": "1/L", "rate": "1 - mu*tau1/2", "lyapunov": "a + b/10000"}),
    ("heavy-ball", {"tau": "1/L", "beta": 0.1, "rate": "1 - mu/(2*L)", "lyapunov": "norm(x - x_star)^2"}),
    ("gd", {**CONVEX, "tau": "1/L", "bound": "L/(4*N + 3)"}),
    ("gd", {**STRONG, "tau": "1/L", "metric": "distance", "bound": "(1 - mu/L)^(2*N + 1)"}),
    ("gd", {**HALVING, "bound": "1000*0.24^N"}),
    ("gd", {**HALVING, "given": "N <= 6", "bound": "0.5^(3*N - 5)"}),
    ("gd", {**CONVEX, "tau": "1/L", "bound": "L*(-1)^(N + 1)"}),
    ("sgd", {"tau": "1/L", "sigma2": 1, "metric": "gap", "initial": "gap", "bound": 1, "floor": "1/(4*L)"}),
    ("subgradient", {"over": "best", "bound": "1/(4*tau*(N + 1))", "floor": "tau*M^2/4"}),
    pytest.param("heavy-ball", {**POLYAK, "rate": "1 - mu/L"}, marks=slow),
    pytest.param("gd", {**CONVEX, "tau": "1/L", "bound": "1000*L/N^2"}, marks=slow),
]


@pytest.mark.parametrize(("method", "options"), TRUE)
def test_a_true_statement_is_proved_and_its_file_is_checked(method, options, tmp_path):
    result = theorem(method, out=tmp_path / "theorem.json", **options)
    assert (result.verdict, result.reason) == ("proved", None)
    (checked,) = ratecert.check(tmp_path / "theorem.json").claims
    assert checked.to_json() == result.to_json()


@pytest.mark.parametrize(("method", "options"), FALSE)
def test_a_false_statement_is_refuted_at_values_that_meet_its_hypotheses(method, options, tmp_path):
    result = theorem(method, out=tmp_path / "exception.json", **options)
    assert (result.verdict, result.witness is None) == ("refuted", False)
    assert all(exactly(from_plain(each, relation=True), result.parameters) for each in result.given)
    assert ratecert.check(tmp_path / "exception.json").claims[0].verdict == "refuted"


@pytest.mark.parametrize(
    ("method", "options", "reason"),
    [
        ("gd", {"given": ["tau > 3/L", "tau < 1/L"], "rate": "1/2"}, "cannot all hold"),
        ("gd", {"given": "mu > L", "tau": "1/L"}, "cannot all hold"),
        ("gd", {"mu": 2, "L": 1, "tau": 1, "rate": "1/2"}, "cannot all hold"),
        ("gd", {"given": "tau^2 < 2*tau - 1", "rate": "1/2"}, "hold"),
        ("gd", {**CONVEX, "tau": "1/L", "given": "1 < N < 2", "bound": 0}, "no values were found"),
        ("gd", {"tau": "1/L", "rate": "1 - mu/L + 0/(L - mu)"}, "where mu = L, a formula divides by zero"),
        ("gd", {"tau": "1/L", "rate": "(1 - mu/L)^2"}, "the SDP's best rate is about"),
        ("gd", {**HALVING, "given": "N <= 5", "bound": "0.5^(3*N - 5)"}, "no potential"),
        ("sgd", {**UNCUT, "lyapunov": "(f(x) - f_star)/100", "floor": "sigma2/(50*mu)"}, "V cannot be read"),
        ("gd", {**ANY_STEP, "lyapunov": "max(tau, 2/(L + mu))*norm(x - x_star)^2"}, "not one formula"),
        ("fista", {"tau": "1/L", "metric": "gap"}, "no formulas in its parameters and k"),
        (lambda f, x, *, k: x - (1 if k - 7 else 1000) * f.grad(x), {**CONVEX, "L": 1}, "with no branch"),
        (lambda f, x, *, c: x - ((c and 1) or 100) * f.grad(x), {"L": 1, "given": "c >= 0"}, "with no branch"),
    ],
)
def test_an_unknown_answer_says_why(method, options, reason):
    result = theorem(method, **options)
    assert result.verdict == "unknown"
    assert reason in result.reason


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tau": "1/l", "rate": "1/2"}, "'l' is no parameter here"),
        ({"tua": "1/L"}, "unknown parameter 'tua'; did you mean 'tau'"),
        ({"rate": "1 - 1/kappa"}, "Define it as kappa=FORMULA"),
        ({"rate": "1 - mu(tau)"}, r"write mu\*\(...\)"),
        ({"rate": "1 -"}, "in the rate, column 4: the formula ends too soon"),
        ({"given": "tau"}, "in hypothesis 1"),
        ({"tau": "2*tau"}, "go round in a circle"),
        ({"tau": "1/(L + k)", "rate": "1/2"}, "has no one rate"),
        ({"tau": "1/L", "bound": "1/k"}, "only a step may depend on k"),
        ({"tau": "1/L", "rate": "0.5^N"}, "only the bound may have N in an exponent"),
        ({"tau": "1/L", "bound": "0.5^N + 1/N"}, "must be a factor of the whole bound"),
        ({"tau": "1/L", "bound": "0.5^(N^2)"}, "a whole multiple of N"),
        ({"tau": "1/L", "bound": "0.5^(N/2)"}, "a whole multiple of N"),
        ({"tau": "1/L", "bound": "0.5^(mu*N)"}, "a whole multiple of N"),
        ({"tau": "1/L", "bound": "0.5^sqrt(N)"}, "a whole multiple of N"),
        ({"tau": "1/L", "bound": "0.5^max(N, 3)"}, "a whole multiple of N"),
        ({"tau": "1/L", "bound": "0.5^(2^N)"}, "a whole multiple of N"),
        ({"L": "k + 1", "bound": 1}, "only a step may depend on k"),
        ({"rate": "1/2", "metric": "gap"}, "give one kind"),
        ({"metric": "gaps"}, "did you mean 'gap'"),
        ({"maximize": "C"}, "give --rate or --bound"),
        ({"rate": "1 - mu*tau", "maximize": "C"}, "must be a name of its own"),
        ({"tau": "1/L", "rate": "1/2", "lyapunov": "norm(x)^2"}, "V must be a sum"),
        ({"tau": "1/L", "rate": "1/2", "lyapunov": "f(x)*f(x)"}, "a formula adds up multiples"),
        ({"tau": "1/L", "rate": "1/2", "lyapunov": "norm(grad(f(2*x), x))^2"}, "cannot be called in this way"),
        ({"class_": "monotone"}, "lacks the oracle"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    with pytest.raises(InputError, match=message):
        theorem("gd", **options)


def test_a_tight_rate_is_found_in_closed_form():
    found = theorem("gd", **STRONG, given="tau < 2/L").rate
    assert [at(found, mu="1/10", L=1, tau=tau) for tau in ("1/2", "19/10")] == [F("0.9025"), F("0.81")]
    assert at(theorem(relaxed, **STRONG).rate, mu=1, tau="1/2") == F(1, 4)


def test_a_tight_bound_is_found_in_closed_form():
    assert theorem("gd", **CONVEX, tau="1/L").bound == "L/(4*N + 2)"


@slow
def test_the_potential_for_the_longest_step_serves_for_all_shorter_ones():
    found = theorem("fast-extragradient", given="tau <= 1/L", metric="gradient", bound="4/(tau^2*N^2)")
    assert found.verdict == "proved"
    assert "L" not in "".join(found.lyapunov.values())


def test_a_geometric_bound_is_found_and_taken_at_any_horizon():
    found = theorem("gd", **STRONG, tau="1/L", metric="distance")
    assert found.bound == "(1 - mu/L)^(2*N)"
    bounds = [ratecert.certify("gd", mu=0.1, L=1, horizon=n, certificate=found).bound for n in (3, 5000, 10**9)]
    assert bounds[0] == F("0.81") ** 3
    assert 1 <= bounds[1] / F("0.81") ** 5000 <= F("1.000001")
    assert 0 < bounds[2] < F(1, 10**800)
    assert ratecert.run("gd", problem="quadratic", certificate=found, iterations=1000).verdict == "held"


def test_numbers_too_long_for_a_certificate_end_in_unknown():
    assert theorem("gd", **HALVING, bound="10^150*0.24^N").verdict == "unknown"
    growing = theorem("gd", **STRONG, tau="1/L", metric="distance", bound="2^N")
    result = ratecert.certify("gd", mu=0.1, L=1, horizon=15_000, certificate=growing)
    assert result.verdict == "unknown"
    assert "limit of 2000 characters" in result.reason


@slow
def test_the_floor_of_a_stated_bound_is_found():
    found = theorem("sgd", **FROM_GAP, tau="1/L", given="sigma2 >= 0", bound="(1 - mu/L)^N")
    assert at(found.floor, mu=1, L=10, sigma2=1) == F(1, 2)


@slow
def test_a_floor_is_found_with_the_rate():
    found = theorem("sgd", **STRONG, tau="1/L", given="sigma2 >= 0")
    assert (at(found.rate, mu=1, L=10), at(found.floor, mu=1, L=10, sigma2=1)) == (F("0.81"), F(1, 19))


@slow
def test_a_formula_for_ones_own_method_is_near_the_best_at_points():
    found = theorem(qhm, tau="1/L").rate
    for mu in "1/10", "1/1000":
        assert F(3, 5) <= (1 - at(found, mu=mu, L=1)) / ratecert.certify(qhm, mu=mu, L=1, tau=1).gap <= 1
    bound = theorem(averaged, **CONVEX, tau="1/L").bound
    assert F(1, 4) <= 10**6 * at(bound, L=1, N=10**6) <= 1


def test_the_best_constant_is_exact_where_it_is_a_short_fraction():
    assert theorem("gd", **CONVEX, tau="1/L", bound="C*L/N", minimize="C").value == F(1, 4)
    found = theorem("gd", **STRONG, tau="1/(2*L)", rate="1 - C*mu/L", maximize="C")
    assert (found.value, found.to_json()["value"], at(found.rate, mu=1, L=2)) == (F(3, 4), "3/4", F(5, 8))


def test_a_timeout_keeps_the_best_theorem_so_far(monkeypatch, tmp_path):
    def stalling(self, limit, closeness):
        self._proves(F(1, 2))
        self._progress("stalling", 0, None)
        while True:
            pass

    stages = []
    monkeypatch.setattr(ConstantSearch, "limit", lambda _: F(1))
    monkeypatch.setattr(ConstantSearch, "best", stalling)

    def stop_when_stalled(stage, *_):
        stages.append(stage)
        if stage == "stalling":
            raise ratecert.verify.worker.Unfinished("the time limit was reached")

    options = {"rate": "1 - C*mu/L", "maximize": "C", "timeout": 600, "progress": stop_when_stalled}
    result = theorem("gd", tau="1/L", out=tmp_path / "kept.json", **options)
    assert (result.verdict, result.value) == ("proved", F(1, 2))
    assert "best so far" in result.reason
    assert ratecert.check(tmp_path / "kept.json").verdict == "proved"
    assert "proving it cell by cell" in stages


@pytest.mark.parametrize(
    ("low", "high", "found"),
    [("0.33", "0.34", "1/3"), ("1.4", "1.45", "7/5"), ("-2.6", "-2.4", "-5/2"), ("-1", "3", "0")],
)
def test_the_simplest_fraction_lies_between(low, high, found):
    assert simplest(F(low), F(high)) == simplest(F(high), F(low)) == F(found)


def test_the_command_prints_formulas_as_strings(cli):
    done = cli("theorem gd tau=1/L --json --out pl.json --rate", "1 - mu/L")
    answer = done.json()
    assert (done.status, answer["rate"], answer["floor"], answer["lyapunov"]) == (0, "1 - mu/L", "0", {"D[f]": "1"})
    assert "For all L, mu with 0 < mu, 0 < L, mu <= L, tau = 1/L" in answer["statement"]
    assert cli("certify gd mu=0.1 L=1 --certificate pl.json --json").json()["rate"] == "9/10"
    assert cli("theorem gd tau=3/L --rate 1/2").status == 1
