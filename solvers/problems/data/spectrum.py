"""Encloses the extreme nonzero eigenvalues of A' A, by work in doubles with a bound on every rounding error."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from scipy.linalg import cho_solve, lstsq, solve_triangular

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import decimal_text
from ratecert.solvers.arrays.backends import EPSILON
from ratecert.solvers.arrays.definite import above_eigenvalues, above_ratios
from ratecert.solvers.arrays.exact import binary_size
from ratecert.solvers.arrays.floats import Floats, Indices
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.arrays.sparse import dense
from ratecert.solvers.problems.data.design import Design
from ratecert.solvers.problems.data.lines import TWO, Combination, Lines
from ratecert.solvers.problems.data.rank import Rank

ILL_CONDITIONED = 10**12
# Beside numbers of size 1, this is above all that underflow can lose.
NEGLIGIBLE = 1e-100


@dataclass(frozen=True)
class Spectrum:
    """A spectrum says that every nonzero eigenvalue of A' A lies in [least, greatest], and that |A| <= norm.

    |A x - t|^2 exceeds its minimum by |factor @ x - projected|^2, and `fit` is the shortest minimiser.
    """

    rank: int
    least: Fraction
    greatest: Fraction
    norm: Fraction
    factor: Floats
    projected: Floats
    fit: Floats

    @property
    def minimiser(self) -> Floats | None:
        """Return the minimiser, where it is unique."""
        return self.fit if self.rank == len(self.fit) else None

    @property
    def warnings(self) -> tuple[str, ...]:
        if (ratio := self.greatest / self.least) <= ILL_CONDITIONED:
            return ()
        return (
            f"the nonzero eigenvalues of A'A span a factor of {decimal_text(ratio, digits=2)}, which makes the "
            "rate slow: the columns differ in scale (try --standardize), or one is nearly a combination of others",
        )


def _norm(rank: Rank, lines: Lines) -> Fraction:
    """Bound the greatest singular value of the lines."""
    columns = rank.scaled
    sizes = [Fraction(x) / rank.factors.get(index, 1) for index, x in enumerate(columns.norms.tolist())]
    unit, norms = max(sizes), np.where(columns.norms, columns.norms, 1)
    # A line that is exactly 0 has no error, however small the others are.
    shares = np.array([float(size / unit) for size in sizes]) / norms
    gram = columns.gram * shares * shares[:, None]
    rounding = EPSILON * (lines.length + 8) * np.trace(gram)
    norm = above_eigenvalues(gram, rounding) ** 0.5 + np.linalg.norm(columns.errors * shares)
    return Fraction(norm * (1 + 4 * EPSILON)) * unit


def _in_doubles(combinations: Sequence[Combination], lines: Lines) -> tuple[Floats, Indices]:
    """Round combinations to columns of weights on the lines, each at about size 1 and with its power of two."""
    columns, exponents = np.zeros((lines.count, len(combinations))), []
    for place, combination in enumerate(combinations):
        weights = [x / lines.unit(index) for index, x in combination.items()]
        exponents.append(exponent := max(map(binary_size, weights)))
        columns[list(combination), place] = [float(x / TWO**exponent) for x in weights]
    return columns, np.array(exponents, np.int64)


def _shortest_weights(rank: Rank, lines: Lines, relations: Floats) -> tuple[Floats, Floats, int]:
    """Return U/2^e, a bound on the error of each of its columns, and e, where the lines times U are the basis N.

    Any multiple of a relation may be taken from U. The nearer that is to the projection, the tighter is the bound.
    """
    places, weights = list(rank.combinations), rank.separation.weights
    combined, exponents = _in_doubles(list(rank.combinations.values()), lines)
    powers, widest = np.zeros(lines.count, np.int64), np.abs(weights).max(axis=1)
    powers[places] = exponents
    exponent = int((powers + np.frexp(widest)[1])[widest > 0].max())
    weights = np.ldexp(weights, (powers - exponent)[:, None])
    taken, weights[places] = weights[places], 0
    sizes = np.linalg.norm(weights, axis=0) + np.linalg.norm(combined, axis=0) @ np.abs(taken)
    if places:
        weights += combined @ taken
    if relations.size:
        shares = lstsq(relations, weights, lapack_driver="gelsy", check_finite=False)[0]
        weights -= relations @ shares
        sizes += np.linalg.norm(relations, axis=0) @ np.abs(shares)
    return weights, EPSILON * (len(places) + relations.shape[1] + 4) * sizes + NEGLIGIBLE, exponent


def _least(rank: Rank, weights: Floats, errors: Floats) -> Fraction:
    """Bound |N y|^2/|U y|^2 from below. That proves the basis independent, and bounds the least nonzero eigenvalue.

    Errors e_j in the columns of N give N'N >= (1 - sum e) G - diag(e), for the Gram matrix G of the rounded columns.
    """
    basis, size, error = rank.separation, np.linalg.norm(weights), np.linalg.norm(errors)
    above = EPSILON * (len(weights) + 2) * size**2 + 2.01 * error * (size + error)
    share = 1 - 1.01 * basis.errors.sum() - EPSILON
    below = (1.01 * basis.errors + EPSILON * basis.terms) / share
    ratio = above_ratios(weights.T @ weights, above, basis.gram, below) if share > 0 else None
    if ratio is None:
        raise InputError("the features are too nearly dependent for their eigenvalues to be enclosed")
    return Fraction(share) / Fraction(ratio)


def spectrum(design: Design, progress: Progress) -> Spectrum:
    rank = Rank(lines := Lines(design), progress)
    if not rank.value:
        raise InputError("every feature is zero")
    progress("enclosing eigenvalues", 0, 2)
    norm = _norm(rank, lines) * (1 + Fraction(design.scale_error))
    progress("enclosing eigenvalues", 1, 2)
    relations = _in_doubles(list(rank.relations.values()), lines)[0]
    weights, errors, exponent = _shortest_weights(rank, lines, relations)
    least = _least(rank, weights, errors) * ((1 - Fraction(design.scale_error)) / TWO**exponent) ** 2
    basis, target = rank.separation, design.target[:, None]
    if lines.are_rows:
        factor = dense(design.features)
        projected = (
            target - relations @ lstsq(relations, target, lapack_driver="gelsy")[0] if relations.size else target
        )
        fit = basis.times(cho_solve((basis.root, False), weights.T @ projected))
    else:
        factor, projected = (
            solve_triangular(basis.root, basis.products(part), trans="T", check_finite=False)
            for part in (design.features, target)
        )
        fit = weights @ solve_triangular(basis.root, projected)
    # A minimiser past the range of doubles is refused when the run starts.
    with np.errstate(over="ignore"):
        return Spectrum(rank.value, least, norm**2, norm, factor, projected, np.ldexp(fit, exponent))
