from fractions import Fraction as F
from functools import cache, partial
from itertools import product

import numpy as np
import pytest

import ratecert
from ratecert.certificates.axioms.nested.constants import constants_of
from ratecert.certificates.axioms.nested.setting import Nesting
from ratecert.certificates.methods import alset
from ratecert.inputs.problems import Poser
from ratecert.solvers.arrays.backends import load_backend
from ratecert.solvers.arrays.progress import silent
from ratecert.solvers.execution.nested import Oracles, estimator
from ratecert.solvers.execution.starts import starts
from ratecert.solvers.problems import PROBLEMS, Source

run = partial(ratecert.run, "alset")
CERTIFIED = ["ridge-prior", "logistic-prior", "mean-variance", "robust-least-squares", "quadratic"]


@cache
def built(name):
    source = Source(standardize=PROBLEMS[name].table is not None)
    return Poser(name, source).built_by(PROBLEMS[name].nested, load_backend("numpy"), {}, silent)


def stated(name, batch=None, **steps):
    problem = built(name)
    given = {**problem.constants(batch, F(0)), **{step: F(x) for step, x in steps.items()}}
    return Nesting(problem.class_name, "neumann" if problem.class_name == "bilevel" else None, given)


def value(problem, x, y):
    """F by its definition, at a y* that the oracle confirms."""
    y = problem.truth(x, y).response
    assert np.abs(problem.grad_g(x, y, None)).max() <= 1e-7 * np.abs(problem.grad_g(x, 1 + 0 * y, None)).max()
    return problem.truth(x, y).gap


@pytest.mark.parametrize("name", [*CERTIFIED, "ridge-weight"])
def test_the_hypergradient_matches_finite_differences(name):
    problem = built(name)
    x, y = (z[:, 1:] for z in starts(problem, 2, 0).values())
    truth, step = problem.truth(x, y), 1e-3 * np.abs(x).max() * np.eye(len(x))
    rises = (value(problem, x + sign * step, y.repeat(len(x), axis=1)) for sign in (1, -1))
    differences, close = (next(rises) - next(rises)) / (2 * step[0, 0]), 1e-4 * np.abs(truth.gradient).max()
    np.testing.assert_allclose(truth.gradient[:, 0], differences, atol=close)
    # Each column cuts the series off at a depth of its own, so their mean is the expectation.
    p, f = stated(name), Oracles(problem, 0, range(1), None, F(0))
    f.cutoff = lambda N: lambda n: (np.arange(N) >= n) * 1.0
    p, copies = (p.with_(N=100), 100) if p.is_neumann else (p, 1)
    mean = estimator(f, p)(x.repeat(copies, axis=1), truth.response.repeat(copies, axis=1)).mean(axis=1)
    np.testing.assert_allclose(mean, differences, atol=close)


@pytest.mark.parametrize("N", [1, 2, 5])
def test_the_series_has_the_stated_bias_and_second_moment(N):
    """Over every outcome, where g_yy is 1 +- 1/2, g_xy is -2 +- 1/2 and grad f is (3/5, 4/5 +- 1)."""
    p = {"mu_g": 1, "l_g1": 2, "l_g2": 1, "l_f0": 1, "l_f1": 1, "sigma2_f": 1, "sigma2_g2": F(1, 4), "N": N}
    c, samples = constants_of(Nesting("bilevel", "neumann", {name: F(x) for name, x in p.items()})), []
    for depth, signs in product(range(N), product((-1, 1), repeat=N + 1)):

        class Sampled:
            sign = partial(next, iter(signs))
            grad_f = lambda self, x, y: (F(3, 5), F(4, 5) + self.sign())  # noqa: E731
            g_yy = lambda self, x, y, v: (1 + F(self.sign(), 2)) * v  # noqa: E731
            g_xy = lambda self, x, y, v: (-2 + F(self.sign(), 2)) * v  # noqa: E731
            cutoff = lambda self, N, depth=depth: lambda n: int(n <= depth)  # noqa: E731

        samples.append(alset.neumann(Sampled(), 0, 0, N=N, l_g1=F(2)))
    mean, square = (sum(h**power for h in samples) / len(samples) for power in (1, 2))
    assert F(11, 5) - mean == F(4, 5) * c.b
    assert c.S0 / 20 <= square - mean**2 <= c.S0
    assert square <= c.Ch


@pytest.mark.parametrize("name", CERTIFIED)
@pytest.mark.parametrize(("far", "lag"), [(0, 0), (30, 0), (0, 30), (1, 1)])
def test_the_facts_hold_for_batches_of_one_row(name, far, lag):
    problem, p, copies = built(name), stated(name, 1), 4000
    c = constants_of(p := p.with_(N=6) if p.is_neumann else p)
    x, y = (z[:, 1:] for z in starts(problem, 2, 1).values())
    truth = problem.truth(far * x, y)
    x, d = far * x, lag * np.abs(y).max() * np.random.default_rng(0).standard_normal(y.shape)
    G, D, f = np.sum(truth.gradient**2), np.sum(d**2), Oracles(problem, 0, range(copies), 1, F(0))
    x, y = x.repeat(copies, axis=1), (truth.response + d).repeat(copies, axis=1)
    inner, h = f.grad_g(x, y), estimator(f, p)(x, y)
    assert inner.var(axis=1).sum() <= 1.1 * float(c.sigma2 + c.w1 * F(D) + c.w2 * F(G)) + 1e-12
    assert h.var(axis=1).sum() <= float(c.S0 + c.S1 * F(G) + c.S2 * F(D))
    by_chance = 4 * (h.var(axis=1).sum() / copies) ** 0.5
    allowed = float(c.L_f) * D**0.5 + float(c.b**2 + c.m1 * F(G) / 2) ** 0.5 + by_chance
    assert np.linalg.norm(h.mean(axis=1) - truth.gradient[:, 0]) <= allowed


@pytest.mark.parametrize("batch", [None, 16])
@pytest.mark.parametrize("name", CERTIFIED)
def test_each_problem_holds(name, batch):
    found = run(problem=name, standardize=PROBLEMS[name].table is not None, batch=batch, iterations=60, seeds=4)
    assert (found.verdict, found.iterations, len(found.descent)) == ("held", 60, 61)
    assert found.observed * found.slack <= found.certification.bound
    assert 1 <= found.slack < 100


def test_tuning_a_weight_is_run_but_inconclusive(tmp_path):
    found = run(problem="ridge-weight", standardize=True, iterations=200, seeds=4, plot=tmp_path / "run.svg")
    assert (found.verdict, "A2" in found.reason, found.final["x"].shape) == ("inconclusive", True, (1, 4))
    assert found.descent[-1][1] < found.descent[0][1]
    assert (tmp_path / "run.svg").stat().st_size


@pytest.mark.parametrize(
    "overclaim",
    [{"L_F": 0.5, "L_f": 0.1}, {"noise": 1, "sigma2": 0.001}, {"gap0": 1e-3, "dist0": 0}, {"l_f1": 0.1, "l_gxy": 0.01}],
)
def test_false_constants_are_violated(overclaim):
    found = run(problem="quadratic", iterations=300, **overclaim)
    assert (found.verdict, "claim more" in found.warnings[0]) == ("violated", True)


def test_a_run_is_the_same_in_any_ensemble_and_from_a_saved_certificate(tmp_path):
    options = {"problem": "ridge-prior", "standardize": True, "batch": 4, "noise": 0.1, "seed": 3}
    many = run(**options, seeds=5, iterations=30, out=tmp_path / "c.json", plot=tmp_path / "run.png")
    few = run(**options, seeds=2, certificate=tmp_path / "c.json")
    np.testing.assert_allclose(few.final["x"], many.final["x"][:, :2], rtol=1e-12)


def noisy(exact, random):
    return exact if random is None else exact + 0.1 * random.standard_normal(exact.shape)


START = {"x0": 2.0, "y0": -1.0, "F_low": 0}
OWN = {
    "bilevel": {
        "f": lambda x, y: np.hypot(1, y[0]) - 1,
        "grad_f": lambda x, y: (0 * x, y / np.hypot(1, y)),
        "grad_g": lambda x, y, random: noisy(y + np.tanh(y) - x, random),
        "g_yy": lambda x, y, v: (2 - np.tanh(y) ** 2) * v,
        "g_xy": lambda x, y, v: -v,
        "constants": {"mu_g": 1, "l_g1": 2, "l_gxy": 1, "l_g2": 0.77, "l_f0": 1, "l_f1": 1, "sigma2_g1": 0.01},
    },
    "min-max": {
        "f": lambda x, y: x[0] * y[0] - y[0] ** 2 / 2,
        "grad_f": lambda x, y: (y, x - y),
        "constants": {"mu_g": 1, "l_f1": 1.62, "l_f2": 0},
    },
    "compositional": {
        "f": lambda y: np.hypot(1, y[0]) - 1,
        "grad_f": lambda y: y / np.hypot(1, y),
        "inner": lambda x: np.sin(x),
        "pull_back": lambda x, v: np.cos(x) * v,
        "constants": {"l_m0": 1, "l_m1": 1, "l_f0": 1, "l_f1": 1},
    },
}


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize("class_name", list(OWN))
def test_a_user_brings_oracles_with_a_scalar_x(class_name, batched):
    found = run(problem=ratecert.Bilevel(**OWN[class_name], **START, batched=batched), iterations=100, seeds=3)
    assert (found.verdict, found.certification.class_) == ("held", class_name)
    assert bool(found.false_alarm) == (class_name == "bilevel")


HYPOT = {**OWN["compositional"], "inner": lambda x: x, "pull_back": lambda x, v: v}
SHIFTED = {
    "f": lambda x, y: (x[0] - 1) * y[0] - y[0] ** 2 / 2,
    "grad_f": lambda x, y: (y, (x - y) - 1),
    "constants": OWN["min-max"]["constants"],
}


@pytest.mark.parametrize("x0", [0, 1e-4, 3])
@pytest.mark.parametrize("stated", [{**HYPOT, "constants": {**HYPOT["constants"], "l_m1": 0}}, SHIFTED])
def test_terms_that_cancel_at_the_solution_raise_no_alarm(stated, x0):
    problem = ratecert.Bilevel(**stated, x0=x0, y0=x0, F_low=0, batched=True)
    assert run(problem=problem, iterations=600).verdict == "held"


@pytest.mark.parametrize("returns", [lambda r: r - r.mean(axis=0), lambda r: 1 + 1e-4 * r])
def test_returns_without_a_mean_or_with_little_else_raise_no_alarm(tmp_path, returns):
    np.savetxt(tmp_path / "r.csv", returns(np.array(RETURNS)), delimiter=",", header="A,B")
    assert run(problem="mean-variance", data=tmp_path / "r.csv", iterations=200).verdict == "held"


def test_the_exact_solve_needs_no_bound_on_the_gradient():
    problem = ratecert.Bilevel(
        **{**OWN["bilevel"], **START, "constants": {"mu_g": 1, "l_g1": 1, "l_g2": 0, "l_f1": 1}}
        | {"grad_g": lambda x, y: y - x, "g_yy": lambda x, y, v: v, "pull_back": lambda x, v: v}
    )
    assert run(problem=problem, estimator="exact", iterations=50).verdict == "held"


def test_a_wrong_oracle_is_violated():
    flipped = {**OWN["compositional"], "pull_back": lambda x, v: -np.cos(x) * v}
    assert run(problem=ratecert.Bilevel(**flipped, **START), iterations=50).verdict == "violated"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"g_xy": None}, "needs the function g_xy"),
        ({"grad_f": lambda x, y: y}, "the pair"),
        ({"g_yy": lambda x, y, v: np.ones(3)}, "g_yy returned the shape"),
        ({"F_low": 5}, "below F_low"),
        ({"constants": {"mu_g": 1, "l_g1": 2}}, "needs l_"),
        ({"constants": {**OWN["bilevel"]["constants"], "mu_g": 0.1, "l_g1": 0.1}}, "does not settle"),
    ],
)
def test_a_faulty_problem_is_refused(change, cause):
    with pytest.raises(ratecert.InputError, match=cause):
        run(problem=ratecert.Bilevel(**{**OWN["bilevel"], **START, **change}), iterations=5, seeds=2)


RETURNS = [(0.01, 0.03), (-0.02, 0.01), (0.04, -0.01), (0.0, 0.05), (0.03, 0.02)]


@pytest.mark.parametrize(
    ("header", "row"),
    [("Date,A,B", "2020-0{k}-01,{a},{b}"), (",A,B", "{k},{a},{b}"), ("My funds\n\nMONTH;A;B", "0{k}.2020;{a};{b}")],
)
def test_returns_are_read_without_their_dates(tmp_path, header, row):
    def constants(header, row):
        lines = [row.format(k=k, a=a, b=b) for k, (a, b) in enumerate(RETURNS, 1)]
        (tmp_path / "r.csv").write_text("\n".join([header, *lines]))
        return run(
            problem="mean-variance", data=tmp_path / "r.csv", iterations=5, engine="lemma"
        ).certification.parameters

    found = constants(header, row)
    assert found == constants("A,B", "{a},{b}")
    assert 1 <= found["L_F"] / F(2 * np.linalg.eigvalsh(np.cov(np.transpose(RETURNS), bias=True))[-1]) < 1.002


@pytest.mark.parametrize("third", [lambda a, b: round(a + b + 0.1, 2), lambda a, b: 0.01])
def test_a_singular_covariance_is_refused(cli, tmp_path, third):
    (tmp_path / "r.csv").write_text("A,B,C\n" + "".join(f"{a},{b},{third(a, b)}\n" for a, b in RETURNS))
    done = cli("run alset --problem mean-variance --data r.csv")
    assert (done.status, "singular: the column 'C'" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run gd --problem ridge-prior", "only alset"),
        ("run alset --problem logistic-prior lam=0.001", "--standardize"),
        ("run alset --problem sine", "choose from"),
        ("run alset --problem ridge-prior --class min-max", "of the class bilevel"),
        ("run alset --problem logistic-prior --estimator exact", "quadratic lower level"),
        ("run gd --problem quadratic --estimator exact", "is for alset"),
        ("run alset --problem quadratic T=0", "positive whole"),
        ("compare alset gd --problem quadratic", "cannot be compared"),
    ],
)
def test_refusals_name_the_cause(cli, line, cause):
    done = cli(line)
    assert (done.status, cause in done.err) == (2, True)


def test_a_row_of_totals_is_no_period(cli, tmp_path):
    (tmp_path / "r.csv").write_text("Month,A,B\n" + "".join(f"May,{a},{b}\n" for a, b in RETURNS) + "Total,0.06,0.1\n")
    assert "row 7 is a summary" in cli("run alset --problem mean-variance --data r.csv").err
