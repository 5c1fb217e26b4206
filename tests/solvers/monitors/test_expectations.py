import tracemalloc
from fractions import Fraction as F
from itertools import product

import alarms
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ratecert
from ratecert.certificates.axioms.classes import function_class
from ratecert.certificates.axioms.noise import read_noise
from ratecert.inputs.problems import Poser
from ratecert.solvers.arrays.backends import load_backend
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.draws import Draws, philox
from ratecert.solvers.arrays.progress import silent
from ratecert.solvers.execution.starts import starts
from ratecert.solvers.monitors.curves import gaps
from ratecert.solvers.monitors.sequential_test import Bet
from ratecert.solvers.problems import Source
from ratecert.solvers.problems.data import REGRESSION
from ratecert.solvers.problems.regression import by_rows
from ratecert.solvers.problems.sampling import Sampling

NOISY = {"problem": "quadratic", "tau": 0.5, "noise": 1, "class_": "strongly-convex", "iterations": 200}


def test_philox_gives_its_published_answers():
    zeros, ones = ([np.array([word], dtype=np.uint64)] * 4 for word in (0, 2**32 - 1))
    assert [int(word[0]) for word in philox(zeros, 0)] == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    assert [int(word[0]) for word in philox(ones, 2**64 - 1)] == [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD]


@settings(max_examples=20)
@given(st.lists(st.integers(1, 40), min_size=1, max_size=5), st.integers(0, 2**64))
def test_a_run_draws_the_same_under_any_split(counts, seed):
    alone = Draws(seed, range(3, 4))
    pieces = np.vstack([alone.normals(count) for count in counts])
    np.testing.assert_allclose(pieces[:, 0], Draws(seed, range(5)).normals(sum(counts))[:, 3], rtol=1e-14)


def test_the_draws_have_their_moments():
    draws = Draws(1, range(100))
    normals, counts = draws.normals(4000), np.bincount(draws.indices(4000, 8).ravel())
    assert max(abs(normals.mean()), abs(normals.var() - 1), abs((normals**4).mean() / 3 - 1)) < 0.015
    assert np.abs(counts / 50_000 - 1).max() < 0.02


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize(
    ("name", "class_name", "options"),
    [
        ("least-squares", "pl", {}),
        ("least-squares", "pl", {"l2": 0.01}),
        ("logistic", "pl", {}),
        ("quadratic", "pl", {}),
        ("robust-least-squares", "two-sided-pl", {}),
        ("quadratic", "two-sided-pl", {}),
        ("sine", "two-sided-pl", {}),
    ],
)
def test_components_are_unbiased_and_within_their_constants(name, class_name, options, standardize):
    """By going through every row, from far away to the solution itself."""
    source = Source(standardize=standardize and name not in ("quadratic", "sine"))
    posed = Poser(name, source).pose(load_backend("numpy"), [class_name], options, silent)
    problem, sampling = posed.problem, Sampling(posed.problem, batch=1)
    components, rows = sampling.components, np.arange(sampling.components.n)[None]
    noise = read_noise(function_class(class_name, posed.constants), sampling.variances)
    start = starts(problem, 2, 0)
    centres = [problem.solution] if class_name == "pl" else problem.solution or (0, 0)
    for share in 0, 1e-3, 1, 30:
        here = [centre + share * (x[:, 1:] - centre) for x, centre in zip(start.values(), centres, strict=True)]
        many = [point.repeat(components.n, axis=1) for point in here]
        if class_name == "pl":
            named = {"gap": gaps(problem, {"x": Batch(here[0])})[0]}
        else:
            named = {gap: ends.high[0] for gap, ends in zip("ab", problem.gaps(*here, None), strict=True)}
        for index, space in enumerate(start):
            oracle = "grad" if class_name == "pl" else f"grad_{space}"
            each = components.gradient(oracle, many, rows)
            errors = each - problem.answer(oracle, 0, here, None)
            allowed = noise[space].constant + sum(weight * named[gap] for gap, weight in noise[space].growth.items())
            assert np.abs(errors.mean(axis=1)).max() <= 1e-9 * (1 + np.abs(each).max())
            assert (errors**2).sum(axis=0).mean() <= allowed + 1e-15
            moved = many[index] + np.sign(each) * 1e-3
            change = components.gradient(oracle, [*many[:index], moved, *many[index + 1 :]], rows) - each
            steps = np.linalg.norm(moved - many[index], axis=0)
            assert (np.linalg.norm(change, axis=0) <= float(components.L + components.ridge) * steps * 1.000001).all()


def test_the_variance_at_the_solution_is_enclosed_from_a_poor_solution():
    table = Source(standardize=True).read(REGRESSION, silent)
    good = by_rows(load_backend("numpy"), *table)
    poor = by_rows(load_backend("numpy"), *table, x=table[1].minimiser * 0.9)
    design, fit = table[0], table[1].minimiser[:, 0]
    true = np.mean((design.features**2).sum(axis=1) * (design.features @ fit - design.target) ** 2)
    assert true <= good.variance_at_solution <= 1.001 * true < poor.variance_at_solution


@pytest.mark.parametrize(
    ("method", "case"),
    [
        ("sgd", {"problem": "least-squares", "standardize": True, "batch": 16}),
        ("sgd", {"problem": "logistic", "batch": 4, "noise": 10}),
        ("sgd", {"problem": "logistic", "standardize": True, "batch": 8, "schedule": "decaying"}),
        ("sgd", {"problem": "witness", "mu": 0.1, "L": 1, "tau": 0.5, "sigma2": 1, "class_": "strongly-convex"}),
        ("sgd", {"problem": "quadratic", "class_": "convex", "tau": 0.5, "noise": 1, "horizon": 5}),
        ("agda", {"problem": "quadratic", "kappa": 2, "noise": 1, "schedule": "decaying"}),
        ("agda", {"problem": "quadratic", "kappa": 2, "batch": 8, "tau1": 0.01, "tau2": 0.2}),
        ("gda", {"problem": "sine", "noise": 0.1, "tau1": 0.0005, "tau2": 0.02}),
        ("prox-gradient", {"problem": "lasso", "standardize": True, "noise": 0.1, "tau": 100}),
        ("svrg", {"problem": "quadratic", "kappa": 1, "components": 8}),
        ("vr-agda", {"problem": "robust-least-squares", "standardize": True, "seeds": 2}),
        ("katyusha", {"problem": "least-squares", "standardize": True, "l2": 1e-4}),
    ],
)
def test_true_bounds_hold(method, case):
    result = ratecert.run(method, iterations=200, **case)
    assert (result.verdict, result.false_alarm, result.p_value > 0.01) == ("held", 1e-6, True)
    assert not any("claim more" in warning for warning in result.warnings)


def test_the_solver_follows_the_schedule():
    problem = ratecert.Objective(
        lambda x: x @ x / 4, lambda x: x / 2, x0=[1.0], solution=[0], constants={"mu": 0.5, "L": 1}
    )
    result = ratecert.run("sgd", problem=problem, beta=3, gamma=4, iterations=10, seeds=1)
    assert result.final["x"][0, 0] == pytest.approx(np.prod([1 - 1.5 / (k + 4) for k in range(10)]), rel=1e-13)


def test_a_restart_begins_at_a_uniform_iterate():
    """With one component SVRG is GD, and x falls by 1 - eta in each of the restart's six steps."""
    case = {"problem": "quadratic", "kappa": 1, "d": 1, "components": 1, "eta": 0.2, "Te": 6, "seeds": 1200}
    before, after = (ratecert.run("svrg", iterations=steps, **case).final["x"][0] for steps in (1, 6))
    counts = np.bincount(np.round(1 + np.log(after / before) / np.log(0.8)).astype(int))
    assert (len(counts), np.abs(counts - 200).max() < 50) == (6, True)


@pytest.mark.parametrize(
    ("claimed", "suspect"),
    [({"sigma2": 0.2}, "sigma2 = 0.2"), ({"mu": 0.8}, "mu = 0.8"), ({"L": 0.2, "tau": 2.5}, "L = 0.2")],
)
def test_a_false_constant_is_caught_and_named(claimed, suspect):
    result = ratecert.run("sgd", **NOISY | claimed)
    assert (result.verdict, result.p_value <= 1e-6, result.suspect.startswith(suspect)) == ("violated", True, True)


def test_a_false_smoothness_of_the_components_is_caught_and_named():
    result = ratecert.run(
        "katyusha", problem="least-squares", standardize=True, l2=1e-4, L=0.003, iterations=2000, seeds=8
    )
    assert (result.verdict, result.suspect.startswith("L = 0.003")) == ("violated", True)


def test_a_false_horizon_bound_is_caught():
    assert ratecert.run("sgd", **NOISY | {"class_": "convex", "horizon": 5, "sigma2": 0.001}).verdict == "violated"


def sampled(sample):
    stated = {"x0": [1.0, 2.0], "solution": [0, 0], "constants": {"mu": 1, "L": 1, "sigma2": 2}}
    return ratecert.Objective(lambda x: x @ x / 2, lambda x: x, sample=sample, **stated)


def test_a_users_own_samples_are_judged():
    def run(sample):
        return ratecert.run("sgd", problem=sampled(sample), tau=0.1, iterations=100, seeds=16)

    assert run(lambda x, random: x + random.standard_normal(2)).verdict == "held"
    biased = run(lambda x, random: x + 0.9 + 0.1 * random.standard_normal(2))
    assert (biased.verdict, biased.suspect.startswith("bias")) == ("violated", True)
    assert run(lambda x, random: x * (np.nan if random.random() < 0.01 else 1)).verdict == "violated"


def test_runs_are_reproducible_from_the_seed():
    first, again, more, other = (ratecert.run("sgd", **NOISY | o) for o in ({}, {}, {"seeds": 70}, {"seed": 1}))
    assert (first.trace == again.trace != other.trace, first.p_value == again.p_value) == (True, True)
    np.testing.assert_allclose(more.final["x"][:, :64], first.final["x"], rtol=1e-12)


def test_memory_is_flat_in_the_iterations(tmp_path):
    ratecert.run("sgd", **NOISY, out=tmp_path / "c.json")
    peaks = []
    for iterations in 400, 4000:
        tracemalloc.start()
        ratecert.run("sgd", problem="quadratic", noise=1, certificate=tmp_path / "c.json", iterations=iterations)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] <= 1.2 * peaks[0]


@pytest.mark.parametrize("noise", list(alarms.NOISES))
def test_the_level_is_kept_where_the_bound_is_attained(noise):
    chances = alarms.p_values(noise, 150, 40)
    assert all((chances <= level).mean() <= level for level in (0.5, 0.1, 0.02))
    assert (alarms.p_values(noise, 10, 200, variance=30) <= 1e-6).all()


@pytest.mark.parametrize("chained", [False, True])
def test_a_bet_is_fair(chained):
    """Over all outcomes of three rounds, the chance of reaching 1/p is at most p."""
    reached = []
    for outcomes in product([(F(1, 1000), 1000.0), (F(999, 1000), 0.0)], repeat=3):
        bet = Bet(3, chained=chained)
        for _, ratio in outcomes:
            bet.play(np.array([ratio]))
        reached.append((bet.chance, outcomes[0][0] * outcomes[1][0] * outcomes[2][0]))
    assert min(reached)[0] < 0.01
    assert all(sum(p for chance, p in reached if chance <= level) <= level * 1.000001 for level, _ in reached)


def test_methods_are_compared_at_one_cost(cli, tmp_path):
    line = (
        "compare gd sgd sgd@10 svrg katyusha components=20 gd.tau=1 --problem quadratic --passes 60 --plot c.svg --json"
    )
    runs = cli(line).json()["runs"]
    assert {run["verdict"] for run in runs.values()} == {"held"}
    assert [run["cost"] for run in runs.values()] == [run["curve"][-1][0] for run in runs.values()] == [1200] * 5
    assert (runs["gd"]["iterations"], runs["sgd@10"]["iterations"], runs["gd"]["parameters"]["tau"]) == (60, 120, "1")
    assert len({run["curve"][0][1] for run in runs.values()}) == 1
    assert runs["katyusha"]["curve"][-1][1] < 1e-6 < runs["sgd"]["curve"][-1][1]
    assert "component gradients" in (tmp_path / "c.svg").read_text()
