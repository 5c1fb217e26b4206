import re
import tracemalloc
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

import ratecert
from ratecert.solvers.arrays.progress import silent
from ratecert.solvers.problems import Source
from ratecert.solvers.problems.data import REGRESSION
from ratecert.solvers.problems.data.in_memory import held_table
from ratecert.solvers.problems.data.numbers import COLUMNS

RANDOM = np.random.default_rng(3)
X = RANDOM.normal(size=(40, 3)).round(2) * (RANDOM.random((40, 3)) < 0.6)
Y = (X @ [1.0, -1.0, 2.0] + RANDOM.normal(size=40) > 0).astype(float)
FRAME = pd.DataFrame(X, columns=["a", "b", "c"]).assign(y=Y)
SPARSE = scipy.sparse.csr_matrix(X)


def design(data, target=None):
    return Source(data, target).read(REGRESSION, silent)[0]


def exact_column(numbers, column):
    found, (wholes, unit, at) = np.zeros(len(numbers.target), object), numbers.exact(COLUMNS, column)
    found[at] = wholes.astype(object) * unit
    return found.tolist()


@pytest.fixture
def file(tmp_path):
    FRAME.to_csv(tmp_path / "table.csv", index=False)
    return tmp_path / "table.csv"


@pytest.mark.parametrize(
    ("data", "target"),
    [
        (FRAME, "y"),
        (FRAME[["y", "a", "b", "c"]].set_index(FRAME.index[::-1]), "Y"),
        (FRAME.assign(y=Y > 0), "y"),
        (FRAME.convert_dtypes(), "y"),
        (FRAME.astype("float32"), "y"),
        (FRAME.set_axis(range(4), axis=1), 3),
        (FRAME.to_dict("list"), "y"),
        ((FRAME[["a", "b", "c"]], FRAME["y"]), None),
        ((X.tolist(), Y.tolist()), None),
        ([X, Y[:, None]], None),
        ((SPARSE, Y), None),
        ([scipy.sparse.coo_array(X.astype("float32")), Y > 0], None),
    ],
)
def test_a_table_in_memory_is_its_csv_file(data, target, file):
    ours, theirs = design(data, target), design(file, "y")
    assert [exact_column(ours.numbers, j) for j in range(3)] == [exact_column(theirs.numbers, j) for j in range(3)]
    assert np.array_equal(ours.features @ np.eye(3), theirs.features)
    assert np.array_equal(ours.target, theirs.target)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(*[st.just(0.0) | st.floats(-1e30, 1e30)] * 3), min_size=1, max_size=6))
def test_sparse_columns_are_exact(rows):
    table, exact = np.array(rows), np.array([[Fraction(repr(x)) for x in row] for row in rows])
    numbers = held_table((scipy.sparse.csr_array(table), table[:, 2]), None)
    assert [exact_column(numbers, column) for column in range(3)] == exact.T.tolist()


def test_single_precision_is_spelt_as_numpy_spells_it():
    singles = np.random.default_rng(0).integers(0, 0x7F000000, 20_000, np.uint32).view(np.float32)
    found = held_table((singles[:, None], singles), None).target
    assert np.array_equal(found, singles.astype(str).astype(float))


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("gd", {"problem": "logistic", "tau": "1/L", "backend": "cpu"}),
        ("sgd", {"problem": "least-squares", "batch": 4, "tau": 0.05, "seeds": 4}),
        ("saga", {"problem": "logistic", "l2": 0.1, "tau": 0.05, "seeds": 4}),
        ("svrg", {"problem": "least-squares", "l2": 1, "seeds": 2}),
        ("prox-gradient", {"problem": "lasso", "tau": "1/L"}),
        ("subgradient", {"problem": "residual-norm", "tau": 0.01}),
        ("agda", {"problem": "robust-least-squares", "tau1": 1e-3, "tau2": 0.2}),
        ("agda", {"problem": "robust-least-squares", "tau1": 1e-6, "tau2": 1e-3, "batch": 1, "seeds": 2}),
    ],
)
def test_sparse_features_run_as_dense_ones_do(method, options):
    ours, theirs = (ratecert.run(method, data=(each, Y), iterations=10, **options) for each in (SPARSE, X))
    assert (ours.verdict, ours.certification.parameters) == (theirs.verdict, theirs.certification.parameters)
    assert ours.final["x"] == pytest.approx(theirs.final["x"])


def test_sparse_features_stay_sparse():
    rows, columns = 100_000, 100
    features = scipy.sparse.random_array((rows, columns), density=0.002, rng=0)
    labels = np.arange(rows) % 2
    ratecert.run("gd", problem="logistic", data=(SPARSE, Y), tau="1/L", iterations=1)
    tracemalloc.start()
    result = ratecert.run("gd", problem="logistic", data=(features, labels), tau="1/L", iterations=3, seeds=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.verdict == "held"
    assert peak < 8 * rows * columns / 2


def test_returns_may_be_a_frame_with_dates(tmp_path):
    frame = FRAME.drop(columns="y").assign(Date=pd.date_range("2020-01-01", periods=40))
    frame.to_csv(tmp_path / "returns.csv", index=False)
    assert np.array_equal(*(Source(data).returns(silent).table for data in (frame, tmp_path / "returns.csv")))


def test_compare_and_sweep_take_a_frame(tmp_path):
    source = {"problem": "least-squares", "data": FRAME, "target": "y"}
    assert ratecert.compare(["gd"], passes=3, seeds=2, **source).verdict == "held"
    cells = ratecert.sweep("gd", tau=[0.5, 1], out=tmp_path / "sweep", workers=1, iterations=5, **source).cells
    assert [cell["run"] for cell in cells] == ["held", "held"]


def with_nan(array):
    return np.where(np.arange(array.size).reshape(array.shape) == 7, np.nan, array)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"data": FRAME}, "target="),
        ({"data": FRAME, "target": "yy"}, "no column 'yy'"),
        ({"data": FRAME.set_axis(list("abyy"), axis=1), "target": "y"}, "two columns"),
        ({"data": FRAME.assign(city="Oslo"), "target": "y"}, "'city' holds something other than numbers"),
        ({"data": FRAME[["y"]], "target": "y"}, "no feature"),
        ({"data": FRAME[:0], "target": "y"}, "no rows"),
        ({"data": (with_nan(X), Y)}, "row 3, column '2': the value is missing"),
        ({"data": (scipy.sparse.csr_array(with_nan(X)), Y)}, "row 3, column '2': the value is missing"),
        ({"data": (X * 1e60, Y)}, "1e50 or more"),
        ({"data": (X, Y[1:])}, "40 rows"),
        ({"data": (X[:, 0], Y)}, "a column for each feature"),
        ({"data": (X + 1j, Y)}, "other than numbers"),
        ({"data": (X, Y), "target": "y"}, "leave out target="),
        ({"data": SPARSE}, "a pair (X, y)"),
        ({"data": 3}, "a pair (X, y)"),
        ({"data": (SPARSE, Y), "standardize": True}, "dense"),
        ({"data": (scipy.sparse.csr_array((40, 10**6)), Y)}, "past the limit"),
    ],
)
def test_a_fault_is_named(options, cause):
    with pytest.raises(ratecert.InputError, match=re.escape(cause)):
        ratecert.run("gd", problem="least-squares", **options)
