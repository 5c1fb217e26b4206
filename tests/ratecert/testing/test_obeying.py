import re
import subprocess
import sys
from functools import cache, partial

import numpy as np
import planted
import pytest
from documents import ROOT
from planted import CURVATURES, bowl, certificate, failure

import ratecert
from ratecert.certificates.methods import METHODS, finite_sums


@pytest.mark.slow
@pytest.mark.parametrize("name", list(planted.CORRECT))
def test_no_correct_optimiser_is_flagged(name):
    assert ratecert.assert_obeys(planted.CORRECT[name], certificate(name), seed=7).failures == []


@pytest.mark.slow
@pytest.mark.parametrize("bug", list(planted.BUGS))
def test_each_planted_bug_is_caught_as_the_manual_says(bug):
    row = planted.row(bug)
    assert "None" not in row
    assert row in (ROOT / "docs" / "testing.md").read_text()


@pytest.mark.parametrize(
    ("method", "question"),
    [
        ("nesterov", {"mu": 1e5, "L": 1e6, "tau": "1/L", "beta": 0.5}),
        ("prox-gradient", {"mu": 0.1, "L": 1, "tau": 1, "sigma2": 0.1}),
        ("projected-gradient", {"mu": 0.1, "L": 1, "tau": 1}),
        ("douglas-rachford", {"mu": 0.1, "L": 1, "tau": 2}),
        ("extragradient", {"mu": 0.1, "L": 1, "tau": 0.5, "sigma2": 1}),
        ("gda", {"mu": 0.5, "L": 1, "tau1": 0.1, "tau2": 0.5, "class_": "strongly-convex-concave"}),
        ("agda", {"mu": 0.05, "L": 30, "tau1": 1e-8, "tau2": 0.03}),
        ("fista", {"L": 1, "tau": 1, "horizon": 4}),
        ("halpern", {"horizon": 4}),
        ("subgradient", {"M": 1, "tau": 0.3, "horizon": 3, "over": "best"}),
        ("sgd", {"L": 1, "tau": 0.5, "sigma2": 1, "class_": "convex", "horizon": 3}),
    ],
)
def test_a_step_function_obeys_its_own_certificate(method, question):
    def step(*arguments, **numbers):
        returned = METHODS[method].step(*arguments, **numbers)
        return tuple(x.astype(float) for x in returned) if isinstance(returned, tuple) else returned

    step.__wrapped__ = METHODS[method].step
    report = ratecert.assert_obeys(step, ratecert.certify(method, **question), iterations=20, seeds=8)
    assert {finding.check for finding in report.findings} >= {"problems", "witness", "recurrence"}


@pytest.mark.parametrize("method", ["vr-agda", "katyusha"])
def test_an_epoch_obeys_its_theorem(method):
    def vr_agda(f, x, y, *, n, tau1, tau2):
        return list(finite_sums.vr_agda(f, x, y, n=n, tau1=tau1, tau2=tau2))[-1]

    def katyusha(f, x, *, m, tau, mu, L):
        state = x, x, x
        while True:
            *_, state = finite_sums.katyusha(f, *state, m=m, tau=tau, mu=mu, L=L)
            yield state[0]

    optimiser = vr_agda if method == "vr-agda" else katyusha
    report = ratecert.assert_obeys(optimiser, ratecert.certify(method, mu=0.1, L=1, n=10))
    assert "alike" not in report.findings[-1].problem


def test_float32_is_allowed_for_only_where_it_shows_or_is_stated():
    def hidden(f, x):
        return planted.gd(f, x, dtype=np.float32).astype(float)

    ratecert.assert_obeys(partial(planted.gd, dtype=np.float32), certificate("gd"))
    ratecert.assert_obeys(hidden, certificate("gd"), precision="float32")
    assert [finding.check for finding in failure(hidden, certificate("gd")).failures] == ["recurrence"]


def test_an_object_with_a_step_of_its_own_is_built_for_each_run():
    class Descent:
        def __init__(self, f, x):
            self.f, self.x = f, x

        def __call__(self):
            self.x -= self.f.grad(self.x)
            return self.x

    assert len(ratecert.assert_obeys(Descent, certificate("gd")).findings) == 6


def test_a_better_method_keeps_the_bound_but_is_not_the_recurrence():
    def twice(f, x):
        return planted.gd(f, planted.gd(f, x))

    assert [finding.check for finding in failure(twice, certificate("gd")).failures] == ["recurrence"]
    ratecert.assert_obeys(twice, certificate("gd"), checks=["problems", "witness", "worst-case"])


def test_an_optimiser_may_bring_its_own_noise():
    random = np.random.default_rng(0)

    def private(f, x, *, deviation=1.0):
        return x - 0.5 * (f.grad(x) + deviation * random.standard_normal(x.size) / x.size**0.5)

    assert "recurrence" in ratecert.assert_obeys(private, certificate("sgd"), noise=0).warnings[0]
    assert failure(partial(private, deviation=2), certificate("sgd"), noise=0).failures
    with pytest.raises(ratecert.InputError, match="noise=0"):
        ratecert.assert_obeys(private, certificate("sgd"))


def test_copies_that_seed_themselves_alike_count_as_one():
    def private(f, x):
        random = np.random.default_rng(3)
        while True:
            yield (x := x - 0.5 * (f.grad(x) + random.standard_normal(x.size) / x.size**0.5))

    def own_rows(f, x):
        random = np.random.default_rng(3)
        while True:
            yield (x := x - 10 * f.grad(x, random.integers(f.n, size=16)))

    assert "one run" in ratecert.assert_obeys(private, certificate("sgd"), noise=0).warnings[0]
    assert "one run" in ratecert.assert_obeys(own_rows, certificate("mini-batch")).warnings[0]


def test_a_gradient_may_be_fetched_a_step_early():
    def eager(f, x):
        gradient = f.grad(x)
        while True:
            x = x - 0.5 * gradient
            gradient = f.grad(x)
            yield x

    assert ratecert.assert_obeys(eager, certificate("sgd"), checks="recurrence").failures == []


def test_the_players_may_draw_their_indices_one_after_the_other():
    def vr_agda(f, x, y, *, n, tau1, tau2):
        for_y, for_x, s = f.sample(n), f.sample(n), (x, y)
        for i, j in zip(for_x, for_y, strict=True):
            x = x - tau1 * (f.grad_x(x, y, i) - f.grad_x(*s, i) + f.full_grad_x(*s))
            y = y + tau2 * (f.grad_y(x, y, j) - f.grad_y(*s, j) + f.full_grad_y(*s))
        return x, y

    report = ratecert.assert_obeys(vr_agda, ratecert.certify("vr-agda", mu=0.1, L=1, n=10), checks="recurrence")
    assert "alike" not in report.findings[0].problem


@pytest.mark.parametrize(("n", "epochs"), [(8, 2), (64, 1)])
def test_svrg_may_restart_as_its_theorem_says(n, epochs):
    def restarting(f, x, *, eta, Te):
        while True:
            visited = []
            for epoch in range(Te):
                for (after,) in finite_sums.svrg(f, x, n=n, eta=eta):
                    visited, x = [*visited, x], after
                yield (x := visited[int(f.sample()) * Te]) if epoch == Te - 1 else x

    proved = ratecert.certify("svrg", mu=0.9, L=1, n=n, Te=epochs)
    assert ratecert.assert_obeys(restarting, proved).failures == []


def test_an_objective_may_cancel_large_terms_near_its_solution():
    centre = np.array([3e3, -2e3, 1e3])
    far = ratecert.Objective(
        lambda x: x @ (CURVATURES * x) / 2 - x @ (CURVATURES * centre) + centre @ (CURVATURES * centre) / 2,
        lambda x: CURVATURES * (x - centre),
        x0=centre + 1,
        solution=centre,
        constants={"mu": 0.1, "L": 1},
    )
    assert ratecert.assert_obeys(planted.gd, certificate("gd"), problem=far, iterations=200).failures == []


def test_a_failure_gives_the_step_the_values_the_seed_and_a_pair_that_breaks_l():
    steep = np.array([0.1, 0.5, 2.5])
    report = failure(planted.gd, certificate("gd"), problem=bowl(steep), seed=5)
    (found,), text = report.failures, str(report)
    here, there = found.points
    assert (found.step, found.observed > found.allowed, found.suspect.startswith("L = 1")) == (1, True, True)
    assert np.linalg.norm(steep * (here - there)) > 2 * np.linalg.norm(here - there)
    assert all(part in text for part in ("step 1", f"{found.observed:.9g}", f"{found.allowed:.9g}", "seed=5", "L = 1"))


@pytest.mark.parametrize(
    ("name", "options", "suspect"),
    [
        ("gd", {"problem": bowl(np.array([0.001, 0.5, 1]))}, "mu = 0.1"),
        ("sgd", {"problem": "quadratic", "noise": 9}, "sigma2 = 1"),
        ("agda", {"problem": "sine"}, "L_yy = 1"),
    ],
)
def test_a_failure_names_the_assumption(name, options, suspect):
    report = failure(planted.CORRECT[name], certificate(name), checks="problems", **options)
    assert report.failures[0].suspect.startswith(suspect)
    assert "claim more" in report.warnings[0]


def test_nan_is_a_failure():
    assert "NaN" in failure(lambda f, x: x * np.nan, certificate("gd")).failures[0].fault


@cache
def recorded(tau=1.0):
    return np.array([bowl().x0 * (1 - tau * CURVATURES) ** k for k in range(30)])


def as_text(rows, separator=",", spell=repr):
    return "".join(separator.join(spell(cell) for cell in row) + "\n" for row in rows.tolist())


def numbered(rows, first=0):
    return np.column_stack([np.arange(len(rows)) + first, rows])


SAVED = {
    "plain": lambda rows: as_text(rows),
    "titled": lambda rows: "\ufeffMy run, second try\n\nx1,x2,x3\n" + as_text(rows).replace("\n", "\r\n\r\n"),
    "semicolons": lambda rows: "Step;a;b;c\n" + as_text(numbered(rows, 1), ";").replace(".", ","),
    "numpy": lambda rows: "# a b c\n" + as_text(rows, " ", "{:.18e}".format),
    "pandas": lambda rows: ",0,1,2\n" + as_text(numbered(rows)),
    "units": lambda rows: "step,a,b,c\n-,m,m,m\n" + as_text(numbered(rows)),
    "six places": lambda rows: as_text(rows, "\t", "{:.6f}".format),
    "every third": lambda rows: "k,a,b,c\n" + as_text(numbered(rows)[::3]),
    "two runs": lambda rows: (
        "run,k,a,b,c\n" + "".join(f"{r},{x}" for x in as_text(numbered(rows)).splitlines(True) for r in (1, 2))
    ),
}


@pytest.mark.parametrize("form", list(SAVED))
def test_a_trajectory_is_read_as_people_save_it(tmp_path, form):
    for name, tau in ("good", 1.0), ("slow", 0.3):
        (tmp_path / f"{name}.csv").write_bytes(SAVED[form](recorded(tau)).encode())
    report = ratecert.assert_obeys(tmp_path / "good.csv", certificate("gd"), problem=bowl())
    assert len(report.findings) == 1 + (form != "every third")
    assert failure(tmp_path / "slow.csv", certificate("gd"), problem=bowl()).failures[0].check == "problems"


def test_a_trajectory_is_read_from_npy_or_an_array(tmp_path):
    np.save(tmp_path / "run.npy", recorded().astype(np.float32))
    widened = recorded().astype(np.float32).astype(float)
    for record in tmp_path / "run.npy", str(tmp_path / "run.npy"), recorded(), [recorded(), -recorded()], widened:
        assert [f.check for f in ratecert.assert_obeys(record, certificate("gd"), problem=bowl()).findings] == [
            "problems",
            "recurrence",
        ]
    assert [f.check for f in failure(recorded(1.1), certificate("gd"), problem=bowl()).failures] == ["recurrence"]
    broken = np.vstack([recorded(), [np.nan] * 3])
    assert failure(broken, certificate("gd"), problem=bowl()).failures[0].step == 30


def test_one_noisy_trajectory_is_enough():
    def record(deviation):
        rows, random = [np.ones(3)], np.random.default_rng(0)
        for error in deviation * random.standard_normal((1000, 3)) / 3**0.5:
            rows.append(rows[-1] - 0.5 * (CURVATURES * rows[-1] + error))
        return np.array(rows)

    assert ratecert.assert_obeys(record(1), certificate("sgd"), problem=bowl()).findings[0].p_value > 0.01
    assert failure(record(3), certificate("sgd"), problem=bowl()).failures[0].p_value <= 1e-6


@pytest.mark.parametrize(
    ("optimiser", "options", "cause"),
    [
        (recorded()[:, :2], {"problem": bowl()}, "wrong shape, 30 rows of 2"),
        (recorded().T, {"problem": bowl()}, "transposed"),
        (recorded()[:1], {"problem": bowl()}, "a row for the start"),
        (np.zeros((2, 2, 2, 3)), {"problem": bowl()}, "its shape"),
        ([[1, 2], [3]], {"problem": bowl()}, "cannot use the trajectory"),
        ("missing.npy", {"problem": bowl()}, "cannot read"),
        (recorded(), {}, "give problem="),
        (max, {}, "no signature"),
        (lambda f, x: None, {}, "must have the shape"),
        (lambda f, x, count: (x, count + 1), {}, "generator"),
        (lambda f, x, *, lr: x, {}, "needs lr"),
        (lambda f, x: iter([x - f.grad(x)]), {}, "stopped too soon"),
        (planted.gd, {"noise": -1}, "at least 0"),
        (planted.gd, {"problem": "logistic", "batch": 0}, "batch"),
        (planted.gd, {"checks": ["recurence"]}, "did you mean"),
    ],
)
def test_refusals_name_the_cause(optimiser, options, cause):
    with pytest.raises(ratecert.InputError, match=re.escape(cause)):
        ratecert.assert_obeys(optimiser, certificate("gd"), **options)


def test_a_record_without_the_velocity_must_begin_at_rest(tmp_path):
    (tmp_path / "late.csv").write_text("k,a,b,c\n" + as_text(numbered(recorded(), 5)))
    with pytest.raises(ratecert.InputError, match="begin at rest"):
        ratecert.assert_obeys(tmp_path / "late.csv", certificate("momentum"), problem=bowl())


@pytest.mark.parametrize(
    ("text", "cause"),
    [("k,a,b,c\n0,1,n/a,3\n1,1,2,3\n", "row 2, column 3"), ("k,a,b,c\n0,1,2,\n1,1,2,\n", "the header has 4")],
)
def test_a_faulty_record_is_refused_at_its_cell(tmp_path, text, cause):
    (tmp_path / "run.csv").write_text(text)
    with pytest.raises(ratecert.InputError, match=cause):
        ratecert.assert_obeys(tmp_path / "run.csv", certificate("gd"), problem=bowl())


def test_swapped_arguments_are_named():
    with pytest.raises(ratecert.InputError, match="optimiser comes first"):
        ratecert.assert_obeys(certificate("gd"), planted.gd)


def test_only_a_proved_certificate_can_be_obeyed():
    with pytest.raises(ratecert.InputError, match="refuted"):
        ratecert.assert_obeys(planted.gd, ratecert.certify("gd", mu=0.1, L=1, tau=3))


SUITE = """
import sys

def test_a_suite_that_does_not_use_it_loads_nothing():
    loaded = {name for name in sys.modules if name.startswith(("ratecert", "numpy"))}
    assert loaded == {"ratecert", "ratecert.pytest_plugin"}

def test_good(assert_obeys):
    assert_obeys(lambda f, x: x - f.grad(x), "gd.json")

def test_bad(assert_obeys):
    assert_obeys(lambda f, x: x + f.grad(x), "gd.json")
"""


def test_the_plugin_works_in_another_project(tmp_path):
    certificate("gd").save(tmp_path / "gd.json")
    (tmp_path / "test_mine.py").write_text(SUITE)
    command = [sys.executable, "-m", "pytest", "-q", "-W", "error", "-p", "no:hypothesispytest", "--ratecert-seed", "3"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert all(part in done.stdout for part in ("1 failed, 2 passed", "seed=3", "test_bad")), done.stdout
