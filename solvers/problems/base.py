"""Defines what a run needs from a min-max problem."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.certificates.axioms.oracles import ORACLES
from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.problems.components.base import Components


class Enclosure(NamedTuple):
    """An enclosure holds two ends between which a quantity lies in each run, up to rounding."""

    low: Floats
    high: Floats

    @staticmethod
    def exactly(values: Floats) -> "Enclosure":
        return Enclosure(values, values)


class SaddleProblem(ABC):
    """A min-max problem's points and gradients are arrays of shape (dimension, runs) on the back end."""

    backend: Backend
    # These hold by blocks for two-sided PL, and for strong convexity too if there is one saddle point, `solution`.
    constants: Mapping[str, Fraction]
    solution: tuple[Array, Array] | None = None
    # The gradients' constant terms have this size, as a value of f. They are rounded even at a small state.
    magnitude: float = 0.0
    warnings: tuple[str, ...] = ()
    # An oracle works on this many numbers for each run, where that is more than the state holds.
    rows: int = 0
    # This builds the problem as a mean of components, if it is one.
    split: Callable[[], Components] | None = None

    @abstractmethod
    def start(self, random: np.random.Generator, run: int) -> tuple[Floats, Floats]:
        """Return the x and y, as vectors on the host, from which that run of the ensemble starts."""

    @abstractmethod
    def grad_x(self, x: Array, y: Array) -> Array: ...

    @abstractmethod
    def grad_y(self, x: Array, y: Array) -> Array: ...

    def answer(self, oracle: str, term: int, points: Sequence[Array], step: float | None) -> Array:
        return getattr(self, ORACLES[oracle].function)(*points)

    def value(self, term: int, x: Array, y: Array) -> Array:
        """Return f, less its value at the solution."""
        a, b = self.gaps(x, y, Blocks.read(self.constants))
        return self.backend.to_device((a.low + a.high - b.low - b.high) / 2)

    @abstractmethod
    def gaps(self, x: Array, y: Array, claimed: Blocks) -> tuple[Enclosure, Enclosure]:
        """Enclose the gaps a = g(x) - g* and b = g(x) - f(x, y)."""
