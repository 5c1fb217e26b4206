"""Measures the V of a method in epochs on the states of a run."""

import math
from collections.abc import Mapping

import numpy as np

from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.certificates.axioms.finite_sums.base import FiniteSum
from ratecert.certificates.axioms.finite_sums.katyusha import Katyusha
from ratecert.certificates.axioms.finite_sums.restarts import VrAgda
from ratecert.certificates.methods.recurrence import State
from ratecert.solvers.arrays.backends import Array
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.rounding import relative_error
from ratecert.solvers.monitors.readings import Reading
from ratecert.solvers.problems.sampling import Sampling
from ratecert.solvers.problems.sums import SumProblem

# The terms that an inner step adds up are this large, for a state of size 1.
AMPLIFICATION = 4


class TheoremGauge:
    def __init__(self, theorem: FiniteSum, sampling: Sampling) -> None:
        self._theorem, self._problem = theorem, sampling.problem
        self._L, self._weights = float(theorem.L + theorem.mu), dict.fromkeys(list(theorem.spaces)[:1], 1.0)
        self._on_distance = 0.0
        if isinstance(theorem, Katyusha):
            growth, tau = float(theorem.theta - 1), float(theorem.tau)
            W = math.expm1(min(theorem.epoch_steps * math.log1p(growth), 700)) / growth
            self._weights["y"], self._on_distance = max(1 - 2 * tau, 0) / W, 3 * float(theorem.L) * tau**2 / W

    def _values(self, arrays: Mapping[str, Array]) -> tuple[Floats, Floats, float, float]:
        """Return the two ends of V's enclosure, and the sizes of the data and of the solution's error as distances."""
        problem, backend = self._problem, self._problem.backend
        if not isinstance(problem, SumProblem):
            a, b = problem.gaps(arrays["x"], arrays["y"], Blocks.read(problem.constants))
            low, high = (ends[0] + float(VrAgda.weight) * ends[1] for ends in zip(a, b, strict=True))
            return low, high, math.sqrt(problem.magnitude / float(self._theorem.mu)), 0.0
        (term,) = problem.terms
        value = sum(
            weight * backend.to_host(term.excess(arrays[name]))
            for name, weight in self._weights.items()
            if name in arrays
        )
        if "z" in arrays:
            value = value + self._on_distance * backend.squares(arrays["z"] - backend.to_device(problem.solution))
        reach = float(np.linalg.norm(problem.solution)) + term.steepness / self._L
        return np.asarray(value), np.asarray(value), reach, problem.residual / self._L

    def read(self, state: State) -> Reading:
        """Read V or, where the state lacks a variable, the part of V that does without it."""
        arrays = {name: variable.array for name, variable in state.items()}
        low, high, reach, misplaced = self._values(arrays)
        size = np.sqrt(sum(map(self._problem.backend.squares, arrays.values()))) + reach
        shift = AMPLIFICATION * (
            relative_error(self._problem.backend, sum(x.shape[0] for x in arrays.values())) * size + misplaced
        )
        curvature = (
            self._L if isinstance(self._problem, SumProblem) else self._L * (1 + self._L / float(self._theorem.mu))
        )
        return Reading(np.maximum(low, 0), np.maximum(high, 0), math.sqrt(2 * curvature) * shift)
