"""A witness is a member of a class on which a method does badly. It is stored in one of three families."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from ratecert.certificates.format.rationals import Weights

MAX_PERIOD = 50
Coordinates = Mapping[str, Sequence[Fraction]]


@dataclass(frozen=True)
class Quadratic:
    """A quadratic witness is a quadratic or a linear operator, with the state from which the method is replayed."""

    coefficients: Weights
    start: Coordinates


@dataclass(frozen=True)
class Piecewise:
    """A piecewise witness has two curvatures, and a cone of states that `period` steps take into itself."""

    coefficients: Weights
    rays: Sequence[Weights]
    period: int


@dataclass(frozen=True)
class Interpolated:
    """An interpolated witness gives a vector or a value to each symbol of a run, which may be a cycle."""

    vectors: Coordinates
    values: Weights
    period: int | None = None

    @property
    def dimension(self) -> int:
        return max(map(len, self.vectors.values()), default=0)


Witness = Quadratic | Piecewise | Interpolated
