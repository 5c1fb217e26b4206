"""The constants of a finite sum are held to its components' Hessians, and each prox to its optimality condition."""

from fractions import Fraction as F

import numpy as np
import pytest

from ratecert.inputs.problems import Poser
from ratecert.solvers.arrays.backends import HOST
from ratecert.solvers.arrays.progress import silent
from ratecert.solvers.problems import PROBLEMS, Source

SUMS = [
    ("quadratic", "strongly-convex", {"components": 7}),
    ("quadratic", "strongly-convex", {"components": 1}),
    ("least-squares", "convex", {}),
    ("least-squares", "strongly-convex", {"l2": "0.05"}),
    ("lasso", "convex+convex", {}),
    ("logistic", "strongly-convex", {"l2": "0.01"}),
]


def posed(name, class_name, options, source=None):
    source = source or Source(standardize=bool(PROBLEMS[name].table))
    return Poser(name, source).pose(HOST, [f"finite-sum-{class_name}"], options, silent)


def jacobians(components, oracle, sizes, moved):
    """Differentiate each component's gradient at 0, where the logistic loss bends most."""
    found, nudge = [], 1e-4
    for i in range(components.n):
        points = [nudge * np.eye(size, sizes[moved]) * (at == moved) for at, size in enumerate(sizes)]
        rows = np.full((1, sizes[moved]), i)
        ends = [components.gradient(oracle, [sign * point for point in points], rows) for sign in (1, -1)]
        found.append((ends[0] - ends[1]) / (2 * nudge))
    return np.array(found)


def norms(matrices):
    squares = np.einsum("nij,nik->jk", matrices, matrices) / len(matrices)
    each, mean = np.linalg.norm(matrices, 2, axis=(1, 2)).max(), np.linalg.norm(matrices.mean(axis=0), 2)
    return {"": each, "_rms": np.linalg.eigvalsh(squares)[-1] ** 0.5, "_mean": mean}


def encloses(stated, found):
    return found * (1 - 1e-8) <= stated <= found * 1.003


@pytest.mark.parametrize("case", SUMS, ids=str)
def test_the_constants_of_a_sum_are_true_and_tight(case):
    found = posed(*case)
    hessians = jacobians(found.problem.split(), "grad", [len(found.problem.solution)], 0)
    for suffix, norm in norms(hessians).items():
        assert encloses(found.constants[f"L{suffix}"], norm), suffix
    assert found.constants.get("mu", 0) <= np.linalg.eigvalsh(hessians).min() + 1e-8
    assert found.constants["mu_mean"] <= np.linalg.eigvalsh(hessians.mean(axis=0))[0] + 1e-8


@pytest.mark.parametrize("name", ["quadratic", "robust-least-squares"])
def test_the_blocks_of_a_min_max_problem_are_true_and_tight(tmp_path, name):
    np.savetxt(
        tmp_path / "rows.csv", np.random.default_rng(0).random((9, 4)), "%.2f", ",", header="a,b,c,t", comments=""
    )
    source = Source(tmp_path / "rows.csv", "t") if PROBLEMS[name].table else None
    found = posed(name, "two-sided-pl", {}, source)
    sizes = [len(point) for point in found.problem.solution]
    for block, pairs in {"L_xx": [("x", 0)], "L_xy": [("x", 1), ("y", 0)], "L_yy": [("y", 1)]}.items():
        sides = [norms(jacobians(found.problem.split(), f"grad_{space}", sizes, moved)) for space, moved in pairs]
        for suffix in "", "_mean":
            assert encloses(found.constants[block + suffix], max(side[suffix] for side in sides)), block + suffix
        for name, side in zip((f"{block}_rms", "L_yx_rms"), sides, strict=False):
            assert encloses(found.constants.get(name, found.constants[f"{block}_rms"]), side["_rms"]), name


@pytest.mark.parametrize("scale", ["e-40", "e40"])
def test_the_mean_square_is_enclosed_in_any_units(tmp_path, scale):
    (tmp_path / "rows.csv").write_text(f"a,t\n1{scale},1\n2{scale},3\n")
    stated = posed("least-squares", "convex", {}, Source(tmp_path / "rows.csv", "t")).constants["L_rms"]
    assert 1 <= (stated / F(f"1{scale}") ** 2) ** 2 / F(17, 2) <= 1.003


@pytest.mark.parametrize("step", [1e-3, 5.0, 1e6])
@pytest.mark.parametrize("case", SUMS, ids=str)
def test_a_components_prox_undoes_its_gradient_step(case, step):
    problem = posed(*case).problem
    components, random = problem.split(), np.random.default_rng(0)
    v, rows = 100 * random.standard_normal((len(problem.solution), 50)), random.integers(components.n, size=(1, 50))
    x = components.prox(v, step, rows)
    np.testing.assert_allclose(x + step * components.gradient("grad", [x], rows), v, atol=1e-9 * (1 + step))
