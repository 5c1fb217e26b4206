"""Constants from data are compared with exact root counts of the characteristic polynomial."""

import tracemalloc
from fractions import Fraction as F

import numpy as np
import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import ratecert
from ratecert.solvers.arrays.backends import load_backend
from ratecert.solvers.arrays.progress import silent
from ratecert.solvers.problems import PROBLEMS, Source
from ratecert.solvers.problems.data import REGRESSION

STEPS = {"lemma": "agda-3", "iterations": 50}


def write(tmp_path, rows):
    path = tmp_path / "table.csv"
    header = [*(f"f{i}" for i in range(len(rows[0]) - 1)), "t"]
    path.write_text("\n".join(",".join(map(str, row)) for row in [header, *rows]))
    return path


def build(path, standardize=False):
    source = Source(path, "t" if path else None, standardize)
    return PROBLEMS["robust-least-squares"].saddle(load_backend("numpy"), *source.read(REGRESSION, silent), w=F(3))


def assert_tight_enclosure(constants, rows, standardize):
    features = sympy.Matrix([[sympy.Rational(str(cell)) for cell in row[:-1]] for row in rows])
    if standardize:
        features -= sympy.ones(len(rows)) * features / len(rows)
    gram = features.T * features
    similar = gram * sympy.diag(*(1 / entry for entry in gram.diagonal())) if standardize else gram
    roots = sympy.Poly((2 * similar).charpoly().as_expr()).terms_gcd()[1].sqf_part()
    least, greatest, slack = *map(sympy.Rational, (constants["mu_x"], constants["L_xx"])), sympy.Rational("1.002")
    assert roots.count_roots(least, greatest) == roots.degree()
    assert roots.count_roots(least, least * slack) > 0 < roots.count_roots(greatest / slack, greatest)
    assert roots.count_roots(None, sympy.Rational(constants["L_xy"] ** 2 / 2)) == roots.degree()


@settings(max_examples=30)
@given(
    rows=st.lists(st.lists(st.decimals(-9, 9, places=2), min_size=4, max_size=4), min_size=2, max_size=5),
    dependent=st.booleans(),
    standardize=st.booleans(),
)
def test_the_constants_enclose_the_nonzero_eigenvalues(tmp_path, rows, dependent, standardize):
    rows = [[row[0] + row[1], *row] for row in rows] if dependent else rows
    assume(all(len(set(column)) > 1 for column in list(zip(*rows, strict=True))[:-1]))
    assert_tight_enclosure(build(write(tmp_path, rows), standardize).constants, rows, standardize)


@pytest.mark.parametrize("standardize", [False, True])
def test_a_nearly_dependent_column_is_not_a_dependent_one(tmp_path, standardize):
    rows = [["0.1", "0.2", "0.3", 1], ["0.7", "0.1", "0.8", 2], ["0.4", "0.9", "1.3", 0], ["1", "3", "4", 5]]
    dependent = build(write(tmp_path, rows), standardize)
    assert dependent.constants["mu_x"] > F(1, 100)
    assert (dependent.solution, dependent.warnings) == (None, ())
    rows[0][2] = "0.3000000000000000000000001"
    nearly = build(write(tmp_path, rows), standardize)
    assert_tight_enclosure(nearly.constants, rows, standardize)
    assert nearly.constants["mu_x"] < F("1e-48")
    assert "nearly a combination" in nearly.warnings[0]


def test_the_bundled_data_has_its_known_constants():
    known = {"mu_x": F("0.01712"), "mu_y": 4, "L_xx": F("8.049"), "L_xy": F("4.013"), "L_yy": 4}
    assert build(None, standardize=True).constants == known


@pytest.mark.parametrize("shape", [(30, 4), (3, 6)], ids=["repeated columns", "more columns than rows"])
@pytest.mark.parametrize("standardize", [False, True])
def test_rank_deficient_data_reaches_the_least_squares_fit(tmp_path, shape, standardize):
    cells = np.random.default_rng(1).integers(-9, 9, shape)
    features, target = np.column_stack([cells, cells[:, 0]])[:, 1:], np.arange(shape[0])
    features[:, 0] = features[:, -1]
    path = write(tmp_path, np.column_stack([features, target]).tolist())
    options = {"data": path, "target": "t", "standardize": standardize, "iterations": 20_000}
    result = ratecert.run("agda", problem="robust-least-squares", tau1="0.5/L_xx", tau2="1/L_yy", **options)
    assert result.verdict == "held"
    if standardize:
        features = (features - features.mean(axis=0)) / np.linalg.norm(features - features.mean(axis=0), axis=0)
    fit = features @ np.linalg.lstsq(features, target, rcond=1e-10)[0]
    np.testing.assert_allclose(features @ result.final["x"][:, 0], fit, atol=1e-6)


def test_a_constant_column_cannot_be_standardized_but_may_be_an_intercept(tmp_path):
    options = {"problem": "robust-least-squares", "data": write(tmp_path, [[1, 5, 1], [2, 5, 0]]), "target": "t"}
    with pytest.raises(ratecert.InputError, match="'f1' is constant"):
        ratecert.run("agda", standardize=True, **options)
    assert ratecert.run("agda", **options, **STEPS).verdict == "held"


def test_standardizing_keeps_the_digits_of_a_large_offset(tmp_path):
    rows = [[1, 4, 1], [2, 3, 0], [4, 8, 2]]
    plain = build(write(tmp_path, rows), standardize=True)
    shifted = build(write(tmp_path, [[10**25 + a, b, t] for a, b, t in rows]), standardize=True)
    x, y = np.ones((2, 1)), np.arange(3.0)[:, None]
    assert plain.constants == shifted.constants
    np.testing.assert_array_equal(plain.grad_y(x, y), shifted.grad_y(x, y))


def test_memory_is_linear_in_the_rows(tmp_path):
    path = write(tmp_path, np.random.default_rng(0).integers(0, 99, (20_000, 3)).tolist())
    build(None)
    tracemalloc.start()
    verdict = ratecert.run("agda", problem="robust-least-squares", data=path, target="t", **STEPS).verdict
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert verdict == "held"
    assert peak < 2000 * 20_000
