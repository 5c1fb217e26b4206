"""Counts the steps that an ensemble takes to cut its mean metric, and the steps that a rate promises for the same."""

import math
from fractions import Fraction

import numpy as np

from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.certificates.methods.recurrence import State, iterate
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.monitors.curves import gaps
from ratecert.solvers.monitors.guarantees import log_rate
from ratecert.solvers.problems.sampling import AnyProblem
from ratecert.solvers.problems.sums import SumProblem

# The metric is followed until it has fallen by this factor, and is read whenever the steps have grown by 1/SPACING.
REDUCTION, SPACING = 1e6, 25


def metrics(problem: AnyProblem, metric: str, state: State) -> Floats:
    """Return each run's gap or squared distance. Where a gap is only enclosed, return the upper end."""
    backend, x = problem.backend, iterate(state, "x").array
    if isinstance(problem, SumProblem):
        return gaps(problem, state) if metric == "gap" else backend.squares(x - backend.to_device(problem.solution))
    y = iterate(state, "y").array
    if metric == "gap" or problem.solution is None:
        return problem.gaps(x, y, Blocks.read(problem.constants))[0].high
    return backend.squares(x - problem.solution[0]) + backend.squares(y - problem.solution[1])


class Pace:
    """After so many `steps`, the mean metric had fallen by the factor `reduction`, which stops at `REDUCTION`."""

    def __init__(self, problem: AnyProblem, metric: str, first: State, iterations: int) -> None:
        self._problem, self._metric, self._iterations = problem, metric, iterations
        self._initial, self._due = self._mean(first), 1
        self.steps, self.reduction = 0, 1.0

    def _mean(self, state: State) -> float:
        return float(np.mean(metrics(self._problem, self._metric, state)))

    def note(self, k: int, state: State) -> State:
        if (k >= self._due or k == self._iterations) and self.reduction < REDUCTION and self._initial > 0:
            mean = self._mean(state)
            self.steps, self._due = k, k + 1 + k // SPACING
            self.reduction = REDUCTION if mean * REDUCTION <= self._initial else self._initial / mean
        return state

    def promised(self, rate: Fraction, first: Floats) -> int:
        """Return the steps after which rate^k times the `first` mean V, which bounds the metric, is as low."""
        return math.ceil(math.log(float(first.mean()) / self._initial * self.reduction) / -log_rate(rate))
