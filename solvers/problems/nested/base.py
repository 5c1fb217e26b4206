"""Defines what a run of ALSET needs from a nested problem."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import Weights
from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.draws import Draws
from ratecert.solvers.arrays.floats import Floats

# An oracle takes its sample from this, such as the rows of a batch. With None it is exact.
Sample = Any
# These are the relative errors of a y* that is found by iteration, and of a gap that is a difference of two values.
SOLVED_TO, VALUE_ERROR = 1e-9, 2.0**-42
MAX_KAPPA = 10**5


class Truth(NamedTuple):
    """The truth at each column of x is F(x) - F_low, which may be off by `blur`, with grad F(x) and y*(x).

    `steepness` is the size of the terms that cancel in a gradient of f, or between its two parts.
    """

    gap: Floats
    gradient: Array
    response: Array
    blur: Floats | float = 0.0
    steepness: Floats | float = 0.0


class NestedProblem(ABC):
    """A nested problem's points have the shape (dimension, runs) on the back end. A class needs only some oracles."""

    backend: Backend
    class_name: str
    warnings: tuple[str, ...] = ()
    # This names an assumption that the problem breaks, if any. Its constants are then steps that only serve to run it.
    broken: str | None = None
    # The problem may draw samples of its own, and its `truth` has this relative error.
    is_random, accuracy = False, 0.0
    # A batch is drawn from this many rows, for f and for g.
    counts: tuple[int, int] | None = None
    # This is the size of the solution. Rounding errors are of that size even where the iterates are small.
    reach = 0.0

    @abstractmethod
    def constants(self, batch: int | None, noise: Fraction) -> Weights:
        """Return the constants, less the Gaussian noise's own share of sigma2_f and of the inner variance."""

    @abstractmethod
    def start(self, random: np.random.Generator, run: int) -> tuple[Floats, Floats]: ...

    @abstractmethod
    def grad_f(self, x: Array, y: Array, sample: Sample) -> tuple[Array, Array]: ...

    @abstractmethod
    def grad_g(self, x: Array, y: Array, sample: Sample) -> Array: ...

    def g_yy(self, x: Array, y: Array, v: Array, sample: Sample) -> Array:
        raise NotImplementedError

    def g_xy(self, x: Array, y: Array, v: Array, sample: Sample) -> Array:
        raise NotImplementedError

    def pull_back(self, x: Array, y: Array, v: Array, sample: Sample) -> Array:
        raise InputError("this problem has no exact solve of its lower level: leave out --estimator exact")

    def sampler(self, draws: Draws, batch: int | None, seed: int, runs: range) -> Callable[[int], Sample]:
        """Return a function that gives a fresh sample for f, at the level 0, or for g, at the level 1."""
        if batch is None:
            return lambda level: None
        counts = self.counts
        if counts is None:
            raise InputError("this problem is not a mean over rows, so it takes no --batch")
        return lambda level: draws.indices(batch, counts[level])

    @abstractmethod
    def truth(self, x: Array, y: Array) -> Truth:
        """Work out the truth at x, where y is a guess at y*(x)."""


class Iterated(NestedProblem):
    """An iterated problem finds its y* and grad F by iterating its exact oracles."""

    accuracy = SOLVED_TO

    def __init__(self, mu: Fraction, top: Fraction, L_y: Fraction) -> None:
        """Take the spectrum of g_yy to lie from mu to top."""
        if top > MAX_KAPPA * mu:
            raise InputError(
                f"y* is found by iteration, which needs l_g1/mu_g within the limit of {MAX_KAPPA:,}: rescale the "
                "problem, as --standardize does, or raise its lam"
            )
        self._curvatures, self._L_y = (float(mu), float(top)), float(L_y)

    @abstractmethod
    def gap(self, x: Array, y: Array) -> tuple[Floats, Floats]:
        """Return f - F_low, and the size of the terms of that difference."""

    def hessian(self, x: Array, y: Array) -> Callable[[Array], Array]:
        return partial(self.g_yy, x, y, sample=None)

    def zero_of(self, field: Callable[[Array], Array], point: Array, size: Floats) -> Array:
        """Find a zero by gradient descent, with momentum if that is faster. `size` is a typical squared length."""
        (mu, top), squares, last = self._curvatures, self.backend.squares, point
        root = math.sqrt(top / mu)
        step, momentum = (2 / (mu + top), 0.0) if root < 3 else (1 / top, (root - 1) / (root + 1))
        for _ in range(math.ceil(80 * root)):
            slope = field(point)
            # A column of NaN counts as settled.
            if not (squares(slope) > (SOLVED_TO * mu) ** 2 * (size + squares(point))).any():
                return point
            point, last = (new := point - step * slope) + momentum * (new - last), new
        if (size < 1e200).all():
            raise InputError("the lower level does not settle as mu_g and l_g1 say that it must: check them")
        return point

    def truth(self, x: Array, y: Array) -> Truth:
        squares = self.backend.squares
        reach = squares(y) + self._L_y**2 * squares(x) + (1 + self._L_y**2) * self.reach**2
        y = self.zero_of(partial(self.grad_g, x, sample=None), y, reach)
        (gradient, f_y), (gap, size) = self.grad_f(x, y, None), self.gap(x, y)
        along_x, along_y = np.sqrt(squares(gradient)), np.sqrt(squares(f_y))
        if self.class_name == "bilevel":
            hessian, length = self.hessian(x, y), along_y / self._curvatures[1]
            gradient = gradient - self.g_xy(x, y, self.zero_of(lambda v: hessian(v) - f_y, 0.0 * y, length**2), None)
        elif self.class_name == "compositional":
            gradient = self.pull_back(x, y, f_y, None)
        misplaced = 2 * SOLVED_TO * along_y * np.sqrt(reach + squares(y))
        return Truth(
            gap, gradient, y, VALUE_ERROR * (size + along_x * np.sqrt(squares(x))) + misplaced, along_x + along_y
        )
