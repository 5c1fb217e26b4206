"""Builds problems on a table, with features A, a target t and n rows."""

from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import DOWN, UP, exact_text, rounded
from ratecert.certificates.methods.tunings import root
from ratecert.solvers.arrays.backends import Backend
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.hessians import LowRank, hessian_of
from ratecert.solvers.arrays.sparse import scaled_rows
from ratecert.solvers.problems.components.base import MARGIN
from ratecert.solvers.problems.components.linear_model import LinearModel
from ratecert.solvers.problems.data.design import Design
from ratecert.solvers.problems.data.spectrum import Spectrum
from ratecert.solvers.problems.fits import lasso_fit, logistic_fit, ridge_fit
from ratecert.solvers.problems.sums import SumProblem
from ratecert.solvers.problems.terms.base import Term
from ratecert.solvers.problems.terms.logistic import Logistic, loss_curvature, loss_slope
from ratecert.solvers.problems.terms.simple import Box, Linear, OneNorm, ResidualNorm
from ratecert.solvers.problems.terms.structured import OneBall, SquaresOfMap

DIGITS = 4


def weight_or(name: str, given: Fraction | None, usual: Fraction) -> Fraction:
    if given is not None and not Fraction(1, 10**50) <= given <= 10**50:
        raise InputError(f"{name} must be from 1e-50 to 1e50, not {exact_text(given)}")
    return given or rounded(usual, 1) or Fraction(1)


class _Squares:
    """This loss is |A x - t|^2/(2 n), which equals |factor x - projected|^2/2 + a constant."""

    def __init__(self, backend: Backend, design: Design, spectrum: Spectrum, ridge: float = 0.0) -> None:
        self._backend, self._design, self._spectrum, self._rows = backend, design, spectrum, len(design.target)
        self.factor, self.projected = (part / self._rows**0.5 for part in (spectrum.factor, spectrum.projected))
        self._ridge = ridge

    def problem(self, solution: Floats, *others: Term, nonnegative: bool = False) -> SumProblem:
        slope = -sum((self._backend.to_host(term.slope) for term in others), 0 * solution)
        term, spectrum = Linear(self._backend, hessian_of(self.factor, self._ridge), solution, slope), self._spectrum
        term.quadratic, term.L = True, rounded(spectrum.greatest / self._rows, DIGITS, UP)
        term.level = float(np.mean((self._design.features @ solution[:, 0] - self._design.target) ** 2)) / 2
        term.diagonal = self._design.longest**2 / self._rows + self._ridge
        term.pl = rounded(spectrum.least / self._rows, DIGITS, DOWN)
        term.mu = term.pl if spectrum.rank == len(solution) else Fraction(0)
        allowed = np.abs if nonnegative else np.asarray
        problem = SumProblem(self._backend, [term, *others], solution, allowed=allowed, warnings=spectrum.warnings)
        # `root` rounds down, in the thirtieth digit.
        norm = root(spectrum.greatest / self._rows + Fraction(self._ridge)) * MARGIN
        hessian = LowRank(self.factor, self._ridge)
        problem = replace(problem, composed=partial(SquaresOfMap, self._backend, hessian, norm, solution, slope))
        return replace(problem, split=self._beside_a_term) if others else problem

    def _beside_a_term(self) -> LinearModel:
        """The model bounds the variance about the minimiser of the squares alone, so that bound is dropped."""
        model = by_rows(self._backend, self._design, self._spectrum)
        model.variances = {}
        return model

    def descent(self, x: Floats) -> Floats:
        return np.asarray(self.factor.T @ (self.projected - self.factor @ x))

    def l1(self, given: Fraction | None) -> float:
        """Return the given weight, or by default a tenth of the weight at which the solution becomes zero."""
        return float(weight_or("l1", given, Fraction(np.abs(self.factor.T @ self.projected).max() / 10)))


def by_rows(
    backend: Backend, design: Design, spectrum: Spectrum, l2: Fraction = Fraction(0), x: Floats | None = None
) -> LinearModel:
    """Write least squares as a mean over the rows, with its solution near x."""
    least = spectrum.least / len(design.target)
    pl = least + l2 if spectrum.minimiser is not None or not l2 else l2
    table, solution = (design.features, design.target), spectrum.fit if x is None else x
    return LinearModel(
        backend,
        table,
        lambda _, fit, t: fit - t,
        blur=design.blur,
        bend=Fraction(1),
        ridge=l2,
        pl=pl,
        solution=solution,
    )


def least_squares(backend: Backend, design: Design, spectrum: Spectrum, l2: Fraction = Fraction(0)) -> SumProblem:
    squares = _Squares(backend, design, spectrum, ridge := float(l2 and weight_or("l2", l2, l2)))
    if not l2:
        return replace(squares.problem(spectrum.fit), split=partial(by_rows, backend, design, spectrum))
    problem = squares.problem(ridge_fit(squares.factor, squares.projected, ridge))
    (term,), model = problem.terms, by_rows(backend, design, spectrum, l2, problem.solution)
    term.mu = term.pl = rounded(term.mu + l2, DIGITS, DOWN)
    term.L = rounded((term.L or 0) + l2, DIGITS, UP)
    term.level += float(l2) * float((problem.solution**2).sum()) / 2
    return replace(problem, residual=model.residual, split=lambda: model, warnings=())


def _sparse(squares: _Squares, weight: float) -> tuple[Floats, Floats]:
    """Return the lasso's solution, and the penalty's gradient there."""
    x = lasso_fit(squares.factor, squares.projected, weight)
    return x, np.where(x, weight * np.sign(x), np.clip(squares.descent(x), -weight, weight))


def lasso(backend: Backend, design: Design, spectrum: Spectrum, l1: Fraction | None = None) -> SumProblem:
    squares = _Squares(backend, design, spectrum)
    x, slope = _sparse(squares, weight := squares.l1(l1))
    return squares.problem(x, OneNorm(backend, weight, slope))


def constrained_lasso(backend: Backend, design: Design, spectrum: Spectrum, l1: Fraction | None = None) -> SumProblem:
    squares = _Squares(backend, design, spectrum)
    x, slope = _sparse(squares, squares.l1(l1))
    if not x.any():
        raise InputError("with so large an l1 the lasso's solution is 0, and the ball is a point: lower l1")
    ball = OneBall(backend, x, slope)
    return replace(squares.problem(x, ball), allowed=ball.inside)


def _nonnegative(backend: Backend, squares: _Squares, weight: float) -> SumProblem:
    x = lasso_fit(squares.factor, squares.projected, weight, nonnegative=True)
    orthant = Box(backend, x, np.where(x, 0, np.minimum(squares.descent(x) - weight, 0)), 0.0, None)
    penalty = [OneNorm(backend, weight, np.full_like(x, weight))] if weight else []
    return squares.problem(x, *penalty, orthant, nonnegative=True)


def nonnegative_least_squares(backend: Backend, design: Design, spectrum: Spectrum) -> SumProblem:
    return _nonnegative(backend, _Squares(backend, design, spectrum), 0.0)


def nonnegative_lasso(backend: Backend, design: Design, spectrum: Spectrum, l1: Fraction | None = None) -> SumProblem:
    squares = _Squares(backend, design, spectrum)
    return _nonnegative(backend, squares, squares.l1(l1))


def residual_norm(backend: Backend, design: Design, spectrum: Spectrum) -> SumProblem:
    x = spectrum.fit
    least = float(np.linalg.norm(design.features @ x[:, 0] - design.target))
    return SumProblem(
        backend, [ResidualNorm(backend, spectrum.factor, x, least, rounded(spectrum.norm, DIGITS, UP))], x
    )


def signs_of(design: Design) -> Floats:
    labels = np.unique(design.target)
    if len(labels) != 2:
        raise InputError(f"logistic needs a target with two values, and this one has {len(labels)}")
    return np.where(design.target == labels[1], 1.0, -1.0)


def logistic(backend: Backend, design: Design, spectrum: Spectrum, l2: Fraction | None = None) -> SumProblem:
    rows, count = scaled_rows(design.features, signs_of(design)), len(design.target)
    curvature = spectrum.greatest / (4 * count)
    l2 = weight_or("l2", l2, curvature / 100)
    x = logistic_fit(rows, float(l2))
    term = Logistic(backend, rows, float(l2), x)
    term.mu = term.pl = l2
    term.L = rounded(curvature + l2, DIGITS, UP)
    table = rows, np.zeros(count)
    model = LinearModel(
        backend,
        table,
        loss_slope,
        blur=design.blur,
        bend=Fraction(1, 4),
        ridge=l2,
        pl=l2,
        solution=x,
        curvature=loss_curvature,
    )
    return SumProblem(backend, [term], x, model.residual, rows=count, split=lambda: model)
