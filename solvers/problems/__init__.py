"""The built-in problems by name. Each is imported when it is built, so that listing them loads no NumPy."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING

from ratecert.certificates.errors import InputError
from ratecert.certificates.files import Location
from ratecert.solvers.data import BUNDLED, BUNDLED_TARGET
from ratecert.solvers.progress import Progress

if TYPE_CHECKING:
    from ratecert.solvers.backends import Backend
    from ratecert.solvers.problems.base import SaddleProblem


@dataclass(frozen=True)
class Source:
    """Where a problem's data comes from. Without a file, it is the bundled diabetes data."""

    data: Location | None = None
    target: str | None = None
    standardize: bool = False
    decimal: str | None = None

    def require_unused(self, problem: str) -> None:
        for option, value in vars(self).items():
            if value not in (None, False):
                raise InputError(f"{problem} reads no data, so --{option} does not apply")


@dataclass(frozen=True)
class BuiltIn:
    """`build(backend, source, progress, **options)`; `options` holds the problem's own parameters and defaults."""

    summary: str
    build: Callable[..., SaddleProblem]
    options: Mapping[str, Fraction] = field(default_factory=dict)


def _sine(backend: Backend, source: Source, progress: Progress) -> SaddleProblem:
    from ratecert.solvers.problems.sine import Sine

    source.require_unused("sine")
    return Sine(backend)


def _quadratic(backend: Backend, source: Source, progress: Progress, **options: Fraction) -> SaddleProblem:
    from ratecert.solvers.problems.quadratic import Quadratic

    source.require_unused("quadratic")
    return Quadratic(backend, **options)


def _robust_least_squares(backend: Backend, source: Source, progress: Progress, *, w: Fraction) -> SaddleProblem:
    from ratecert.solvers.data.design import read_design
    from ratecert.solvers.data.spectrum import spectrum
    from ratecert.solvers.data.table import open_table
    from ratecert.solvers.problems.robust_least_squares import RobustLeastSquares

    path, target = (BUNDLED, source.target or BUNDLED_TARGET) if source.data is None else (source.data, source.target)
    with open_table(path, target, source.decimal) as table:
        design = read_design(table, progress, standardize=source.standardize)
        enclosed = spectrum(design, progress)
    return RobustLeastSquares(backend, design, enclosed, w=w)


PROBLEMS = {
    "sine": BuiltIn("x^2 + 3 sin^2 x sin^2 y - 4 y^2 - 10 sin^2 y, neither convex in x nor concave in y", _sine),
    "quadratic": BuiltIn(
        "a coupled quadratic in dimension d, with L = 1 and mu = 1/kappa",
        _quadratic,
        {"d": Fraction(10), "kappa": Fraction(10)},
    ),
    "robust-least-squares": BuiltIn(
        "|A x - y|^2 - w |y - t|^2 for the features A and the target t of a table",
        _robust_least_squares,
        {"w": Fraction(3)},
    ),
}
