"""Defines what a run needs from a mean of n components."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import UP, Weights, rounded
from ratecert.solvers.arrays.backends import Array
from ratecert.solvers.arrays.floats import Indices

DIGITS = 4
# This covers the relative error of a sum of up to a million positive doubles.
MARGIN = 1 + Fraction(1, 10**9)


def above(value: float | Fraction) -> Fraction:
    return rounded(Fraction(value) * MARGIN, DIGITS, UP)


class Components(ABC):
    n: int
    are_rows = True
    # Every component holds (ridge/2)|x|^2. Without it, each has an L-Lipschitz gradient, and outside min-max is convex.
    ridge: Fraction = Fraction(0)
    L: Fraction
    # These bound the variance of one component's gradient, as the parameters of a certificate, where that is known.
    variances: Weights

    @abstractmethod
    def gradient(self, oracle: str, points: Sequence[Array], rows: Indices) -> Array:
        """Return each run's mean gradient over the components in its column of `rows`."""

    @abstractmethod
    def smoothness(self, of_mean: Weights) -> dict[str, Fraction]:
        """Bound L for each component, with its ridge, and L_rms, or their blocks, from the constants of the mean."""

    def prox(self, v: Array, step: float, rows: Indices) -> Array:
        """Return each run's prox of the one component in its column of `rows`."""
        raise InputError("the method needs the prox of a component, which this problem does not answer")
