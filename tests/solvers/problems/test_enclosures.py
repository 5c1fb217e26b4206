"""The enclosures, which come from doubles, are held one-sidedly to exact counts of eigenvalues."""

from decimal import Decimal
from fractions import Fraction as F
from itertools import pairwise

import numpy as np
import pytest
import scipy.sparse
from flint import fmpq, fmpq_mat, fmpq_poly

import ratecert
from ratecert.solvers.arrays.backends import HOST
from ratecert.solvers.arrays.definite import above_eigenvalues, above_ratios
from ratecert.solvers.arrays.exact import rational_matrix, to_fmpq, to_fraction
from ratecert.solvers.arrays.progress import silent
from ratecert.solvers.problems import Source
from ratecert.solvers.problems.data import REGRESSION, lines, rank
from ratecert.solvers.problems.regression import by_rows, least_squares

TIGHT = F(1001, 1000)


def count_above(matrix, bound):
    """Descartes's rule of signs is exact for a polynomial whose roots are all real."""
    shifted = matrix.charpoly()(fmpq_poly([to_fmpq(F(bound)), 1]))
    return sum(a != b for a, b in pairwise(x > 0 for x in shifted.coeffs() if x))


def exact_gram(cells, standardize):
    """Return a rational matrix with the nonzero eigenvalues of A'A."""
    table = np.array([[F(Decimal(cell)) for cell in row] for row in cells])
    if standardize:
        table = table - table.sum(axis=0) / len(table)
    scaled = table / (table**2).sum(axis=0) if standardize else table
    left, right = (rational_matrix(each.tolist()) for each in (table, scaled))
    return left * right.transpose() if len(table) < table.shape[1] else left.transpose() * right


def assert_encloses(found, gram, tight=TIGHT):
    assert found.rank == count_above(gram, 0) == count_above(gram, found.least * (1 - F(1, 10**30)))
    assert count_above(gram, found.greatest) == count_above(gram, found.norm**2) == 0
    assert count_above(gram, found.greatest / tight) > 0
    assert count_above(gram, found.least * tight) < found.rank


def read(tmp_path, cells, standardize=False):
    lines = [",".join([*map(str, row), str(number % 7)]) for number, row in enumerate(cells)]
    (path := tmp_path / "table.csv").write_text("\n".join([",".join(["f"] * len(cells[0]) + ["t"]), *lines]))
    return Source(path, "t", standardize).read(REGRESSION, silent)


def spelt(table, digits=8):
    return [[f"{x:.{digits}g}" for x in row] for row in table]


def duplicated(random, n, d):
    return spelt(random.normal(size=(n, d))[:, random.integers(0, d, d)], 17)


def repeated_rows(random, n, d):
    return spelt(random.normal(size=(3, d))[np.arange(n) % 3])


def one_hot(random, n, d):
    groups = [np.eye(3)[random.permutation(n) % 3] for _ in range(d // 3)]
    return spelt(np.hstack([*groups, random.normal(size=(n, d % 3))]))


def rounded_low_rank(random, n, d):
    return spelt(random.normal(size=(n, 2)) @ random.normal(size=(2, d)), random.choice([4, 8, 12, 15, 17]))


def whole_low_rank(random, n, d):
    return (random.integers(-9999, 9999, (n, 3)) @ random.integers(-9999, 9999, (3, d))).astype(str).tolist()


def powers(random, n, d):
    return spelt(random.uniform(1, 2, (n, 1)) ** np.arange(1, d + 1), 17)


def offset(random, n, d):
    shifts = [10 ** int(size) for size in random.integers(0, 30, d)]
    return [[f"{shift}.{random.integers(10**6)}" for shift in shifts] for _ in range(n)]


def scaled_by(low, high):
    def scaled(random, n, d):
        exponents = random.integers(low, high, d)
        cells = spelt(random.uniform(1, 9, (n, d))[:, random.integers(0, d, d)])
        return [[f"{cell}e{exponent}" for cell, exponent in zip(row, exponents, strict=True)] for row in cells]

    scaled.__name__ = f"scaled from 1e{low} to 1e{high}"
    return scaled


def barely_independent(random, n, d):
    cells = random.integers(1, 99, (n, d))
    cells[:, 0], cells[0] = cells[:, 1] + cells[:, 2], cells[1] + cells[2]
    cells[0, 0] = cells[0, 1] + cells[0, 2]
    cells = cells.astype(str).tolist()
    cells[0][0] += f".{'0' * random.integers(5, 90)}1"
    return cells


def plain(random, n, d):
    return spelt(random.normal(size=(n, d)))


def mixed(random, n, d):
    parts = [make(random, n, 3) for make in (scaled_by(-12, 12), barely_independent, barely_independent)]
    return [[cell for part in parts for cell in part[row]][-d:] for row in range(n)]


USUAL = [plain, duplicated, repeated_rows, one_hot, rounded_low_rank, whole_low_rank, powers, offset]
USUAL += [barely_independent, mixed, scaled_by(-12, 12), scaled_by(-140, 49)]
EXTREME = [scaled_by(45, 49), scaled_by(-330, -300), scaled_by(-400, -380), scaled_by(-170, -150), scaled_by(-400, 49)]
SHAPES = [(12, 4), (25, 9), (6, 6), (7, 6), (4, 9)]


@pytest.mark.parametrize(
    ("make", "standardize"), [*((make, False) for make in USUAL + EXTREME), *((make, True) for make in USUAL)]
)
def test_the_rank_is_exact_and_the_bounds_are_true_and_tight(tmp_path, make, standardize):
    for seed, shape in enumerate(SHAPES * 2):
        cells = make(np.random.default_rng(seed), *shape)
        assert_encloses(read(tmp_path, cells, standardize)[1], exact_gram(cells, standardize))


@pytest.mark.parametrize("make", [plain, duplicated, one_hot, whole_low_rank, repeated_rows])
@pytest.mark.parametrize("shape", [(25, 9), (4, 9)])
@pytest.mark.parametrize("standardize", [False, True])
def test_the_factor_and_the_fit_are_those_of_the_table(tmp_path, make, shape, standardize):
    design, found = read(tmp_path, make(np.random.default_rng(0), *shape), standardize)
    A, t = design.features, design.target[:, None]
    fit = np.linalg.lstsq(A, t, rcond=1e-11)[0]
    x = np.abs(fit).max() * np.random.default_rng(1).normal(size=fit.shape)
    np.testing.assert_allclose(found.fit, fit, atol=1e-8 * np.abs(fit).max())
    excess = np.sum((A @ x - t) ** 2) - np.sum((A @ fit - t) ** 2)
    assert np.sum((found.factor @ x - found.projected) ** 2) == pytest.approx(excess)


@pytest.mark.parametrize("kind", [np.float64, np.float32, np.float16, np.int64, np.longdouble])
@pytest.mark.parametrize("shape", [(30, 8), (5, 12)])
def test_a_table_in_memory_stands_for_its_shortest_decimals(kind, shape):
    random = np.random.default_rng(0)
    table = random.normal(size=shape) * (random.random(shape) < 0.6)
    table = (table * 2.0**60).astype(kind) + (table != 0) if kind is np.int64 else table.astype(kind) / kind(3)
    table[:, 0], table[:, 3], table[:, 4], table[0] = table[:, 1] + table[:, 2], table[:, 5], 0, 0
    gram = exact_gram(table.astype(str).tolist(), False)
    for features in [table] if kind is np.float16 else [table, scipy.sparse.csr_array(table)]:
        assert_encloses(Source((features, np.ones(len(table)))).read(REGRESSION, silent)[1], gram)


@pytest.mark.parametrize("make", [plain, powers, offset, scaled_by(-170, -150)])
@pytest.mark.parametrize("shape", [(12, 4), (4, 9)])
def test_the_constants_of_the_rows_are_upper_bounds(tmp_path, make, shape):
    cells = make(np.random.default_rng(0), *shape)
    found = by_rows(HOST, *read(tmp_path, cells), l2=F(1, 10**9), x=np.zeros((shape[1], 1))).smoothness({})
    rows, ridge = np.array([[F(Decimal(cell)) for cell in row] for row in cells]), F(1, 10**9)
    squares = (rows**2).sum(axis=1)
    moments = rational_matrix((rows.T * (squares + 2 * ridge) @ rows / len(rows)).tolist())
    assert squares.max() + ridge <= found["L"] <= (squares.max() + ridge) * TIGHT**2
    assert count_above(moments, found["L_rms"] ** 2 - ridge**2) == 0


@pytest.mark.parametrize("make", [plain, offset, one_hot])
@pytest.mark.parametrize("standardize", [False, True])
def test_the_constants_of_a_coordinate_and_of_the_map_are_upper_bounds(tmp_path, make, standardize):
    cells = make(np.random.default_rng(0), 10, 4)
    problem, gram = least_squares(HOST, *read(tmp_path, cells, standardize)), exact_gram(cells, standardize)
    along = max(to_fraction(gram[j, j]) for j in range(4)) / 10
    assert along <= problem.terms[0].along_coordinates() <= along * TIGHT
    assert count_above(gram, 10 * problem.composed().norm ** 2) == 0


@pytest.mark.parametrize("seed", range(20))
def test_a_poor_estimate_cannot_make_a_false_bound(monkeypatch, seed):
    random = np.random.default_rng(seed)
    top, bottom = (x @ x.T / 6 for x in random.normal(size=(2, 5, 6)))
    exact_top, exact_bottom = (rational_matrix([list(map(F, row)) for row in x]) for x in (top, bottom))
    monkeypatch.setattr("ratecert.solvers.arrays.definite.MAX_STEPS", 1 + seed % 5)
    monkeypatch.setattr("ratecert.solvers.arrays.definite.MARGINS", [0, *2.0 ** np.arange(-53, 20)])
    assert count_above(exact_top, above_eigenvalues(top, 0.0)) == 0
    assert count_above(exact_bottom.inv() * exact_top, above_ratios(top, 0.0, bottom, np.zeros(5))) == 0


def test_a_singular_matrix_has_no_ratio():
    assert above_ratios(np.eye(2), 0.0, np.ones((2, 2)), np.zeros(2)) is None
    assert count_above(fmpq_mat([[2, 0], [0, fmpq(1, 2)]]), 1) == 1


def test_only_the_columns_in_doubt_are_read_exactly(tmp_path, monkeypatch):
    asked, line = set(), lines.Lines._line
    monkeypatch.setattr(lines.Lines, "_line", lambda self, index: asked.add(index) or line(self, index))
    table = np.random.default_rng(0).normal(size=(200, 60)) * np.geomspace(1e-9, 1e9, 60)
    assert (read(tmp_path, spelt(table))[1].rank, read(tmp_path, spelt(table[:20]), True)[1].rank) == (60, 19)
    assert asked == set()
    table[:, 7] = table[:, 30]
    assert (read(tmp_path, spelt(table))[1].rank, asked) == (59, {7, 30})


def test_elimination_past_its_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(rank, "MAX_ELIMINATED", 5)
    with pytest.raises(ratecert.InputError, match="rank is in doubt among 9 columns"):
        read(tmp_path, whole_low_rank(np.random.default_rng(0), 20, 9))
