import tracemalloc
from dataclasses import replace
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ratecert
from ratecert.api.run.charts import bounds
from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.solvers.arrays.backends import load_backend
from ratecert.solvers.arrays.progress import silent
from ratecert.solvers.monitors.contraction import ContractionMonitor
from ratecert.solvers.monitors.readings import Reading
from ratecert.solvers.problems import PROBLEMS, Source

SCSC = "strongly-convex-concave"
DIABETES = {"problem": "robust-least-squares", "standardize": True, "tau1": 0.1, "tau2": 0.25}


def saddle(p, c, q, **changes):
    stated = ratecert.Problem(
        lambda x, y: p * x + c * y,
        lambda x, y: c * x - q * y,
        x0=[1.0],
        y0=[0.0],
        constants={"mu": 0.1, "L": 1},
        f=lambda x, y: p * x * x / 2 + c * x * y - q * y * y / 2,
        g=lambda x: (p + c * c / q) * x * x / 2,
        g_min=0,
        solution=([0], [0]),
    )
    return replace(stated, **changes)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["agda", "gda"])
@pytest.mark.parametrize(
    "options",
    [
        {"problem": "sine", "tau1": 0.0005, "tau2": "1/L_yy"},
        {"problem": "quadratic", "tau1": 0.005, "tau2": 1, "d": 7},
        {"problem": "quadratic", "tau1": 0.02, "tau2": 0.5, "class_": SCSC},
        DIABETES | {"tau1": 0.05},
        DIABETES | {"class_": SCSC},
    ],
    ids=str,
)
def test_runs_obey_their_certificates_down_into_rounding(method, options):
    result = ratecert.run(method, iterations=12_000, seeds=2, **options)
    assert (result.verdict, result.iterations, result.violation) == ("held", 12_000, None)
    assert result.slack >= 1
    assert result.slowest_step <= result.certification.rate
    assert len(result.trace) <= 1002


@pytest.mark.parametrize("name", [name for name, entry in PROBLEMS.items() if entry.saddle])
def test_a_problems_gaps_have_its_gradients_and_obey_its_constants(name):
    entry = PROBLEMS[name]
    table = Source().read(entry.table, silent) if entry.table else ()
    problem = entry.saddle(load_backend("numpy"), *table, **entry.options)
    c, random = Blocks.read(problem.constants), np.random.default_rng(0)
    x, y = (np.column_stack(z) for z in zip(*(problem.start(random, run) for run in range(1, 300)), strict=True))
    a, b = (gap.low for gap in problem.gaps(x, y, c))
    u, v = problem.grad_x(x, y), problem.grad_y(x, y)
    dx, dy = 1e-5 * x * random.standard_normal(x.shape), 1e-5 * y * random.standard_normal(y.shape)
    (a1, b1), (a0, b0) = ((gap.low for gap in problem.gaps(x + s * dx, y + s * dy, c)) for s in (1, -1))
    slope = (u * dx).sum(axis=0) + (v * dy).sum(axis=0)
    np.testing.assert_allclose(((a1 - b1) - (a0 - b0)) / 2, slope, atol=1e-6 * np.abs(slope).max())
    assert (2 * float(c.mu_y) * b <= (1 + 1e-9) * (v * v).sum(axis=0)).all()
    assert (2 * float(c.mu_x) * (a - b) <= (u * u).sum(axis=0)).all()


def test_false_constants_are_warned_of_and_caught():
    result = ratecert.run("agda", problem="sine", mu=1, L=1, tau1="1/34", tau2=1, iterations=200)
    assert (result.verdict, result.violation) == ("violated", 1)
    assert "step 1 of run 1" in result.reason
    assert "L_yy = 1 (known: 28)" in result.warnings[0]


def test_weaker_constants_replace_the_problems_without_a_warning():
    result = ratecert.run("agda", problem="sine", L=30, mu_x=0.05, tau2="1/L", lemma="agda-3", iterations=10)
    constants = {name: value for name, value in result.certification.parameters.items() if name != "tau1"}
    assert constants == {"L": 30, "mu_x": F(1, 20), "mu_y": F(3, 4), "tau2": F(1, 30)}
    assert [warning[:20] for warning in result.warnings] == ["the run is too short"]


def test_a_bound_far_above_the_run_is_warned_of():
    result = ratecert.run("agda", problem=saddle(1, 0, 1, constants={"mu": 0.001, "L": 1}), lemma="agda-3")
    assert result.verdict == "held"
    assert "gains 2000 times the certified gap" in result.warnings[-1]


@pytest.mark.parametrize(("p", "verdict"), [(0.1, "held"), (0.0999, "violated")])
@pytest.mark.parametrize("batched", [False, True])
def test_a_constant_that_is_false_by_a_thousandth_is_caught(stored, p, verdict, batched):
    problem = saddle(p, 0, 1)
    if batched:
        problem = replace(
            problem, batched=True, f=lambda x, y: (p * x * x - y * y)[0] / 2, g=lambda x: p * x[0] ** 2 / 2
        )
    assert ratecert.run("agda", problem=problem, certificate=stored / "agda-sdp.json").verdict == verdict


def test_the_first_violation_is_named_though_the_bound_from_the_start_still_holds():
    """y falls fast and hides, for 15 steps, that x falls too slowly."""
    problem = saddle(0.01, 0, 0.5, y0=[1000.0])
    result = ratecert.run("agda", problem=problem, lemma="agda-3", seeds=1, iterations=300)
    V = [(0.01 * (1 - 0.01 / 300) ** (2 * k) + 0.5e6 * 0.25**k) / 2 for k in range(301)]
    assert result.violation == next(k for k in range(1, 301) if V[k] > (1 - 1 / 3000) * V[k - 1]) > 15


@pytest.mark.parametrize(("q", "verdict"), [(1, "held"), (2.5, "violated")])
def test_gradients_alone_are_enough(stored, q, verdict):
    problem = saddle(0.1, 0.5, q, f=None, g=None, g_min=None, solution=None)
    result = ratecert.run("agda", problem=problem, certificate=stored / "agda-sdp.json", iterations=300)
    assert result.verdict == verdict
    assert "only enclosed" in result.warnings[0]


def test_own_gradients_in_several_dimensions_find_the_saddle_point():
    target = np.array([1.0, -2.0, 3.0])
    problem = ratecert.Problem(
        lambda x, y: x - target + y.sum() / 3,
        lambda x, y: x.sum() / 3 - y,
        x0=np.zeros(3),
        y0=np.zeros(2),
        constants={"mu": 1, "L": 1},
    )
    result = ratecert.run("agda", problem=problem, tau1=0.3, tau2=1, iterations=200, timeout=100)
    assert result.verdict == "held"
    np.testing.assert_allclose(result.final["y"], np.full((2, 4), 0.4))


def test_a_run_that_overflows_is_violated(stored):
    problem = saddle(0.1, 0, 1, grad_x=lambda x, y: 0.1 * x if x > 0.999 else x * np.nan)
    result = ratecert.run("agda", problem=problem, certificate=stored / "agda-sdp.json", seeds=1)
    assert (result.verdict, result.violation, result.iterations) == ("violated", 36, 35)
    assert "overflowed" in result.reason


@pytest.mark.parametrize(("tau1", "words"), [(0.05, "have no certificate"), (50, "overflowed")])
def test_steps_without_a_certificate_are_inconclusive(tmp_path, tau1, words):
    result = ratecert.run("agda", problem="quadratic", tau1=tau1, tau2=1, plot=tmp_path / "p.png")
    assert result.verdict == "inconclusive"
    assert words in result.reason
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"grad_x": lambda x, y: np.ones(2)}, r"grad_x returned the shape \(2,\)"),
        ({"grad_y": lambda x, y: np.float32(-y)}, "float32"),
        ({"x0": [np.nan]}, "x0 must be"),
        ({"g": None}, "all of f, g and g_min"),
        ({"g_min": 5}, "g is below g_min"),
        ({"constants": {"mu": 2, "L": 1}}, "exceeds L"),
        ({"constants": {"mu": 1, "l": 1}}, "did you mean 'L'"),
        ({"solution": ([0, 0], [0])}, "has 2 entries"),
    ],
)
def test_a_badly_stated_problem_is_refused(changes, cause):
    with pytest.raises(ratecert.InputError, match=cause):
        ratecert.run("agda", problem=saddle(1, 0, 1, **changes), lemma="agda-3")


def test_a_run_is_the_same_in_an_ensemble_of_any_size():
    small, large = (ratecert.run("agda", problem="sine", lemma="agda-3", seeds=n, iterations=50).final for n in (2, 5))
    np.testing.assert_allclose(small["x"], large["x"][:, :2], rtol=1e-13)


def test_memory_is_flat_in_the_iterations(stored):
    peaks = []
    for iterations in 10, 2000, 20_000:
        tracemalloc.start()
        ratecert.run("agda", problem="quadratic", certificate=stored / "agda-sdp.json", iterations=iterations)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < peaks[1] + 200_000


@given(st.lists(st.tuples(st.floats(0.3, 1.05), st.floats(1, 30)), min_size=1, max_size=40), st.integers(1, 9))
def test_the_monitor_agrees_with_a_plain_loop_however_the_steps_are_batched(moves, batch):
    lows = np.cumprod([factor for factor, _ in moves])
    highs, allowance = lows * [width for _, width in moves], 1e-3
    ceiling, expected = 1.0, None
    for step, (low, high) in enumerate(zip(lows, highs, strict=True), 1):
        allowed = 0.7 * ceiling + allowance
        expected = expected or (step if low > allowed**2 else None)
        ceiling = min(np.sqrt(high), allowed)
    monitor = ContractionMonitor(Reading(np.ones(1), np.ones(1), np.full(1, allowance)), F(49, 100), len(moves))
    for start in range(0, len(moves), batch):
        low, high = lows[start : start + batch, None], highs[start : start + batch, None]
        monitor.observe(range(start + 1, start + len(low) + 1), Reading(low, high, np.full_like(low, allowance)))
    violation = monitor.finding().violation
    assert (violation and violation.step) == expected


def test_the_plot_shows_the_run_and_both_bounds(tmp_path):
    result = ratecert.run("agda", plot=tmp_path / "p.SVG", **DIABETES)
    drawn = (tmp_path / "p.SVG").read_text()
    assert all(label in drawn for label in ("observed V", "SDP bound", "lemma agda-34"))
    assert list(bounds(result.certification).values()) == [
        result.certification.gap,
        F("0.01712") ** 3 / F("8.049") ** 3 / 68,
    ]
