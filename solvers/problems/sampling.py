"""Draws stochastic gradients of a problem, and bounds their variance."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from ratecert.certificates.axioms.noise import NOISE_BLOCKS
from ratecert.certificates.axioms.oracles import ORACLES
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import UP, rounded
from ratecert.solvers.arrays.backends import Array
from ratecert.solvers.arrays.draws import Draws
from ratecert.solvers.arrays.floats import Indices
from ratecert.solvers.problems.base import SaddleProblem
from ratecert.solvers.problems.components.base import DIGITS, Components
from ratecert.solvers.problems.sums import SumProblem

MAX_NUMBERS = 10**8
AnyProblem = SaddleProblem | SumProblem
# The arguments are the oracle, the term, the points, and the step of a prox.
OnArrays = Callable[[str, int, Sequence[Array], float | None], Array]


class Sampling:
    """A sampling takes each gradient as a mean over a `batch`, plus Gaussian `noise` of that total variance."""

    def __init__(
        self, problem: AnyProblem, noise: Fraction = Fraction(0), batch: int | None = None, blocks: int = 0
    ) -> None:
        """With so many `blocks`, coordinate j lies in the block j modulo that."""
        self.problem, self.noise, self.batch, self.blocks = problem, noise, batch, blocks
        self._sample = problem.sample if isinstance(problem, SumProblem) else None
        self.is_random = bool(noise or batch or blocks or self._sample)

    @cached_property
    def components(self) -> Components:
        if self.problem.split is None:
            raise InputError(
                "this problem is not a mean of components, unlike least-squares, logistic, robust-least-squares, "
                "quadratic and sine"
            )
        return self.problem.split()

    @property
    def is_table(self) -> bool:
        """Say whether the components are the rows of a table, where other problems have made-up ones."""
        return self.problem.split is not None and self.components.are_rows

    @cached_property
    def variances(self) -> dict[str, Fraction]:
        """Bound the variances. The errors of the batch and of the noise are independent, so theirs add."""
        found = dict(self.problem.variances) if isinstance(self.problem, SumProblem) else {}
        if self.batch and not self.components.variances:
            raise InputError(
                "this problem is not a mean of components alone, and beside its other terms the variance of a batch "
                "is not known: use --noise, saga or l-svrg"
            )
        if self.batch:
            found = {name: rounded(x / self.batch, DIGITS, UP) for name, x in self.components.variances.items()}
        if self.noise:
            names = ["sigma2", *(block for block in NOISE_BLOCKS["sigma2"] if block in found)]
            found |= {name: found.get(name, 0) + self.noise for name in names}
        return found

    def answer(self, seed: int, runs: range, draws: Draws | None = None) -> Callable[..., Array]:
        """Return a sampling oracle. It takes the arguments of the problem's own, and then perhaps the batch's rows."""
        problem, deviation = self.problem, float(self.noise) ** 0.5
        source = draws or Draws(seed, runs)
        generators = [np.random.default_rng([seed, run, 1]) for run in runs] if self._sample else []

        def sampled(
            oracle: str, term: int, points: Sequence[Array], step: float | None, rows: Indices | None = None
        ) -> Array:
            if ORACLES[oracle].lands:
                return problem.answer(oracle, term, points, step)
            if oracle == "partial":
                labels = np.arange(points[0].shape[0], dtype=float)[:, None] % self.blocks
                mask = np.maximum(1 - np.abs(labels - np.floor(source.uniforms(1) * self.blocks)), 0)
                return problem.answer(oracle, term, points, step) * problem.backend.to_device(mask)
            if self.batch and not term:
                if self.batch * len(runs) * points[0].shape[0] > MAX_NUMBERS:
                    raise InputError(f"the batches of all runs hold over {MAX_NUMBERS:,} numbers: use fewer seeds")
                rows = source.indices(self.batch, self.components.n) if rows is None else rows
                gradient = self.components.gradient(oracle, points, rows)
            elif self._sample and not term:
                gradient = self._sample(points[0], generators)
            else:
                gradient = problem.answer(oracle, term, points, step)
            if not deviation:
                return gradient
            size = gradient.shape[0]
            return gradient + problem.backend.to_device(source.normals(size) * (deviation / size**0.5))

        return sampled
