"""Finds what least squares needs of A' A: its exact rank, enclosures of its extreme eigenvalues, and a factor."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import arb, arb_mat, ctx, fmpq_mat

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import decimal_text
from ratecert.solvers.arrays.exact import diagonal, midpoint, reduced, to_floats
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.problems.data.design import Design

SQUARINGS = 20
ILL_CONDITIONED = 10**12
PRECISIONS = (256, 512, 1024, 2048, 4096, 8192, 16384)


@dataclass(frozen=True)
class Spectrum:
    """A spectrum says that every nonzero eigenvalue of A' A lies in [least, greatest], and that |A| <= norm.

    |A x - t|^2 exceeds its minimum by |factor @ x - projected|^2. The minimiser is given where it is unique.
    """

    rank: int
    least: Fraction
    greatest: Fraction
    norm: Fraction
    factor: Floats
    projected: Floats
    minimiser: Floats | None

    @property
    def warnings(self) -> tuple[str, ...]:
        if (ratio := self.greatest / self.least) <= ILL_CONDITIONED:
            return ()
        return (
            f"the nonzero eigenvalues of A'A span a factor of {decimal_text(ratio, digits=2)}, which makes the "
            "rate slow: the columns differ in scale (try --standardize), or one is nearly a combination of others",
        )


class _Imprecise(Exception):
    """The balls have grown too wide at this precision."""


def _tight(ball: arb) -> arb:
    if not (ball > 0 and ball.rel_accuracy_bits() >= 64):
        raise _Imprecise
    return ball


def _above_eigenvalues(matrix: arb_mat) -> arb:
    """Return trace(M^m)^(1/m), which for n positive eigenvalues is from 1 to n^(1/m) times the greatest."""
    for _ in range(SQUARINGS):
        matrix = matrix * matrix
    return (_tight(matrix.trace()).log() / 2**SQUARINGS).exp()


def above_spectrum(symmetric: Floats) -> Fraction:
    """Bound the eigenvalues of a symmetric matrix of doubles, which is not 0."""
    for precision in PRECISIONS:
        with suppress(_Imprecise), ctx.workprec(precision):
            return midpoint(_above_eigenvalues(arb_mat(symmetric.tolist())).upper())
    return Fraction(np.abs(symmetric).max()) * len(symmetric)


def _cholesky(gram: arb_mat, pivots: list[int]) -> arb_mat:
    rows = []
    for pivot in pivots:
        root = _tight(gram[pivot, pivot]).sqrt()
        rows.append([gram[pivot, column] / root for column in range(gram.ncols())])
        row = arb_mat([rows[-1]])
        gram = gram - row.transpose() * row
    return arb_mat(rows)


def _enclose(design: Design, pivots: list[int], combinations: fmpq_mat) -> Spectrum:
    """Enclose the nonzero eigenvalues of A' A = D C' G_pp C D, which are those of the invertible G_pp C D^2 C'."""
    width, mixing = len(design.divisors), arb_mat(combinations)
    independent = arb_mat(fmpq_mat([[design.gram[i, j] for j in pivots] for i in pivots]))
    compressed = independent * (mixing * arb_mat(diagonal([1 / d for d in design.divisors])) * mixing.transpose())
    greatest, least = _above_eigenvalues(compressed), 1 / _above_eigenvalues(compressed.inv())
    scale = arb_mat(width + 1, width + 1)
    for column, divisor in enumerate([*design.divisors, 1]):
        scale[column, column] = arb(divisor).rsqrt()
    root = _cholesky(arb_mat(design.gram), pivots) * scale
    minimiser = None
    if len(pivots) == width:
        rows = root.tolist()
        minimiser = to_floats(arb_mat([row[:-1] for row in rows]).solve(arb_mat([row[-1:] for row in rows])))
    bounds = midpoint(least.lower()), midpoint(greatest.upper()), midpoint(greatest.sqrt().upper())
    factor, projected = np.hsplit(to_floats(root), [width])
    return Spectrum(len(pivots), *bounds, factor, projected, minimiser)


def spectrum(design: Design, progress: Progress) -> Spectrum:
    progress("finding the rank", 0, None)
    echelon, pivots = reduced(fmpq_mat([row[:-1] for row in design.gram.tolist()[:-1]]))
    if not pivots:
        raise InputError("every feature is zero")
    for tried, precision in enumerate(PRECISIONS):
        progress("enclosing eigenvalues", tried, None)
        try:
            with ctx.workprec(precision):
                return _enclose(design, pivots, fmpq_mat(echelon))
        except (_Imprecise, ZeroDivisionError):
            continue
    raise InputError(f"the features are too nearly dependent for {PRECISIONS[-1]} bits to enclose their eigenvalues")
