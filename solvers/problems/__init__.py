"""Names the built-in problems. Each is imported when it is built, so that listing them loads no NumPy."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.files import Location
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.problems.data import CLASSIFICATION, REGRESSION

if TYPE_CHECKING:
    from ratecert.solvers.problems.base import SaddleProblem
    from ratecert.solvers.problems.data.design import Design
    from ratecert.solvers.problems.data.numbers import Numbers
    from ratecert.solvers.problems.data.returns import Returns
    from ratecert.solvers.problems.data.spectrum import Spectrum
    from ratecert.solvers.problems.nested.base import NestedProblem
    from ratecert.solvers.problems.sums import SumProblem


# Data is a CSV file, a DataFrame, or a pair of features and a target.
Data = Any


@dataclass(frozen=True, eq=False)
class Source:
    """A source says where a problem's data comes from. Without any, that is a bundled table."""

    data: Data = None
    target: str | None = None
    standardize: bool = False
    decimal: str | None = None

    @property
    def file(self) -> Location | None:
        return self.data if isinstance(self.data, str | PathLike) else None

    @property
    def is_sparse(self) -> bool:
        from ratecert.solvers.arrays.sparse import is_sparse

        return isinstance(self.data, tuple | list) and any(map(is_sparse, self.data[:1]))

    @property
    def given(self) -> list[str]:
        return [option for option, value in vars(self).items() if value is not None and value is not False]

    def require_unused(self, problem: str) -> None:
        for option in self.given:
            raise InputError(f"{problem} reads no data, so --{option} does not apply")

    @contextmanager
    def _numbers(self, progress: Progress, *, dated: bool = False) -> Iterator[Numbers]:
        """Give the table, within a context that adds a file's name to any fault that is found in it."""
        from ratecert.solvers.problems.data.in_memory import held_table
        from ratecert.solvers.problems.data.table import open_table

        if self.file is None:
            yield held_table(self.data, self.target, dated=dated)
        else:
            with open_table(self.file, self.target, self.decimal, dated=dated) as table:
                yield table.read(progress)

    def read(self, bundled: tuple[Path, str], progress: Progress) -> tuple[Design, Spectrum]:
        from ratecert.solvers.arrays.threads import threads_for
        from ratecert.solvers.problems.data.design import as_given, standardized
        from ratecert.solvers.problems.data.spectrum import spectrum

        if self.data is None:
            return replace(self, data=bundled[0], target=self.target or bundled[1]).read(bundled, progress)
        with self._numbers(progress) as numbers:
            design = standardized(numbers) if self.standardize else as_given(numbers)
            with threads_for(min(design.features.shape)):
                return design, spectrum(design, progress)

    def returns(self, progress: Progress) -> Returns:
        from ratecert.solvers.problems.data.returns import read_returns, synthetic

        if self.standardize:
            raise InputError("centring the returns would leave nothing to gain: leave out --standardize")
        if self.data is None:
            self.require_unused("mean-variance without --data")
            return synthetic()
        with self._numbers(progress, dated=True) as numbers:
            return read_returns(numbers, progress)


@dataclass(frozen=True)
class BuiltIn:
    """A built-in problem is built by `saddle` for a min-max class, by `nested` for two levels and by `plain` otherwise.

    Each takes (backend, *data, **options). `options` holds its own parameters, with any defaults.
    """

    summary: str
    saddle: Callable[..., SaddleProblem] | None = None
    plain: Callable[..., SumProblem] | None = None
    table: tuple[Path, str] | None = None
    options: Mapping[str, Fraction | None] = field(default_factory=dict)
    nested: Callable[..., NestedProblem] | None = None
    of_returns: bool = False


def _lazy_builder(module: str, name: str, package: str = __name__) -> Callable[..., Any]:
    return lambda *arguments, **options: getattr(import_module(f"{package}.{module}"), name)(*arguments, **options)


def _nested(module: str, name: str) -> Callable[..., Any]:
    return _lazy_builder(module, name, "ratecert.solvers.problems.nested")


def _on_table(summary: str, name: str, *options: str, table: tuple[Path, str] = REGRESSION) -> BuiltIn:
    return BuiltIn(summary, plain=_lazy_builder("regression", name), table=table, options=dict.fromkeys(options))


WITNESS = "witness"
PROBLEMS = {
    "sine": BuiltIn(
        "min-max: x^2 + 3 sin^2 x sin^2 y - 4 y^2 - 10 sin^2 y, neither convex in x nor concave in y",
        _lazy_builder("sine", "Sine"),
    ),
    "quadratic": BuiltIn(
        "a quadratic in dimension d with L = 1 and mu = 1/kappa; for a min-max method, a coupled one",
        _lazy_builder("quadratic", "coupled"),
        _lazy_builder("synthetic", "bowl"),
        options={"d": Fraction(10), "kappa": Fraction(10), "components": Fraction(100)},
        nested=_nested("saddles", "quadratic"),
    ),
    "robust-least-squares": BuiltIn(
        "min-max: |A x - y|^2 - w |y - t|^2 for the features A and the target t of a table",
        _lazy_builder("robust_least_squares", "RobustLeastSquares"),
        table=REGRESSION,
        options={"w": Fraction(3)},
        nested=_nested("saddles", "robust_least_squares"),
    ),
    "least-squares": BuiltIn(
        "|A x - t|^2/(2 n) + (l2/2)|x|^2 for a table of n rows",
        plain=_lazy_builder("regression", "least_squares"),
        table=REGRESSION,
        options={"l2": Fraction(0)},
    ),
    "logistic": _on_table("the mean logistic loss plus (l2/2)|x|^2", "logistic", "l2", table=CLASSIFICATION),
    "lasso": _on_table("least-squares plus l1 |x|_1, for methods with two terms", "lasso", "l1"),
    "constrained-lasso": _on_table(
        "least-squares over the ball of |x|_1 that has the lasso's solution, for frank-wolfe", "constrained_lasso", "l1"
    ),
    "nonnegative-least-squares": _on_table("least-squares over x >= 0, for projections", "nonnegative_least_squares"),
    "nonnegative-lasso": _on_table("the lasso over x >= 0, for methods with three terms", "nonnegative_lasso", "l1"),
    "residual-norm": _on_table("|A x - t|, which is Lipschitz, for subgradients", "residual_norm"),
    "bilinear": BuiltIn(
        "the operator of the game x' C y + (l2/2)(|x|^2 - |y|^2), with each coordinate within box unless that is 0",
        plain=_lazy_builder("synthetic", "bilinear"),
        options={"d": Fraction(10), "l2": Fraction(0), "box": Fraction(0)},
    ),
    "relative-entropy": BuiltIn(
        "the Kullback-Leibler divergence of A x from b over x > 0, with the entropy as its kernel, for mirror steps",
        plain=_lazy_builder("synthetic", "relative_entropy"),
        options={"d": Fraction(10)},
    ),
    "ridge-prior": BuiltIn(
        "bilevel: the prior x of a ridge regression with the weight lam, tuned on held-out rows, plus (tau/2)|x|^2",
        table=REGRESSION,
        options=dict.fromkeys(("lam", "tau")),
        nested=_nested("ridge", "RidgePrior"),
    ),
    "logistic-prior": BuiltIn(
        "bilevel: the prior x of a logistic regression with the weight lam, tuned on held-out rows",
        table=CLASSIFICATION,
        options={"lam": None},
        nested=_nested("logistic_prior", "LogisticPrior"),
    ),
    "ridge-weight": BuiltIn(
        "bilevel, and outside the assumptions: the weight of a ridge regression, up to about lam",
        table=REGRESSION,
        options={"lam": None},
        nested=_nested("ridge", "RidgeWeight"),
    ),
    "mean-variance": BuiltIn(
        "compositional: lam times a portfolio's variance, less its mean; without --data, on synthetic returns",
        options={"lam": Fraction(1)},
        nested=_nested("mean_variance", "MeanVariance"),
        of_returns=True,
    ),
    WITNESS: BuiltIn("the worst member that certify finds for the given constants"),
}
