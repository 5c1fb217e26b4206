"""Measures the gaps of an ensemble: at its start, and as a mean against the work done."""

from collections.abc import Callable, Mapping
from fractions import Fraction

import numpy as np

from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.certificates.format.rationals import UP, rounded
from ratecert.certificates.methods.recurrence import State, iterate
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.problems.sampling import AnyProblem
from ratecert.solvers.problems.sums import SumProblem

POINTS = 200


def gaps(problem: AnyProblem, state: State) -> Floats:
    """Return f - f*, or a + b, for each run. Where that is only enclosed, return the upper end."""
    x = iterate(state, "x").array
    if isinstance(problem, SumProblem):
        return np.asarray(sum(problem.backend.to_host(term.excess(term.map(x))) for term in problem.terms))
    a, b = problem.gaps(x, iterate(state, "y").array, Blocks.read(problem.constants))
    return a.high + b.high


def initial_size(problem: AnyProblem, start: Mapping[str, Floats], initial: str) -> Fraction:
    """Return the greatest gap or squared distance among the starts, rounded up."""
    backend = problem.backend
    if initial == "gap":
        values = gaps(problem, {space: Batch(backend.to_device(x), space) for space, x in start.items()})
    else:
        solution = (
            [problem.solution] if isinstance(problem, SumProblem) else map(backend.to_host, problem.solution or ())
        )
        values = np.sum(
            [((x - centre) ** 2).sum(axis=0) for x, centre in zip(start.values(), solution, strict=False)], axis=0
        )
    greatest = float(np.max(values))
    return rounded(Fraction(greatest), 3, UP) if 0 < greatest < np.inf else Fraction(1)


class Curve:
    """A curve's `points` are pairs (the cost of so many steps, the mean gap after them)."""

    def __init__(self, problem: AnyProblem, first: State, iterations: int, cost: Callable[[int], int]) -> None:
        self._problem, self._iterations, self._cost, self._due = problem, iterations, cost, 0
        self.points: list[tuple[int, float]] = []
        self.note(0, first)

    def note(self, k: int, state: State) -> State:
        if k >= self._due or k == self._iterations:
            self.points.append((self._cost(k), float(gaps(self._problem, state).mean())))
            self._due = k + self._iterations // POINTS
        return state
