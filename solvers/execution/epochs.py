"""Runs the variance-reduced methods epoch by epoch, and finds the constants that their theorems need."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.certificates.axioms.finite_sums.base import FiniteSum
from ratecert.certificates.axioms.finite_sums.katyusha import Katyusha
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.methods.recurrence import State
from ratecert.solvers.arrays.backends import Array
from ratecert.solvers.arrays.batches import Batch, as_plain
from ratecert.solvers.arrays.draws import Draws
from ratecert.solvers.arrays.floats import Floats, Indices
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.execution.steppers import BATCH_STEPS, Checkpoints
from ratecert.solvers.problems.sampling import AnyProblem, Sampling
from ratecert.solvers.problems.sums import SumProblem


def class_to_pose(theorem: type[FiniteSum]) -> str:
    """Return the class to pose a problem in. Katyusha's strong convexity is the ridge, which `constants_for` needs."""
    return "smooth-convex" if theorem is Katyusha else theorem.class_name


def constants_for(theorem: type[FiniteSum], sampling: Sampling) -> dict[str, Fraction]:
    """Return the theorem's mu, L and n for this problem, where L is that of every component."""
    problem, components = sampling.problem, sampling.components
    if theorem is Katyusha and not components.ridge:
        raise InputError("katyusha needs a strongly convex term of its own: give a positive l2")
    if theorem is Katyusha:
        return {"mu": components.ridge, "L": components.L, "n": Fraction(components.n)}
    mu = problem.terms[0].pl if isinstance(problem, SumProblem) else Blocks.read(problem.constants).mu
    return {"mu": mu, "L": components.L + components.ridge, "n": Fraction(components.n)}


class SumOracles:
    """An epoch is handed these oracles. For Katyusha the gradients leave out the ridge, which `prox` reaches."""

    def __init__(
        self, theorem: FiniteSum, sampling: Sampling, sample: Callable[[], Indices | None] = lambda: None
    ) -> None:
        self._problem, self._components, self.sample = sampling.problem, sampling.components, sample
        self._ridge = float(self._components.ridge) if isinstance(theorem, Katyusha) else 0.0
        for oracle in "grad", "grad_x", "grad_y":
            setattr(self, oracle, partial(self._ask, oracle))
            setattr(self, f"full_{oracle}", lambda *points, oracle=oracle: self.gradient(oracle, points, None))

    def _ask(self, oracle: str, *arguments: Any) -> Array:
        return self.gradient(oracle, arguments[:-1], arguments[-1])

    def gradient(self, oracle: str, points: Sequence[Array], rows: Indices | None) -> Array:
        whole = (
            self._problem.answer(oracle, 0, points, None)
            if rows is None
            else self._components.gradient(oracle, points, rows)
        )
        return whole - self._ridge * points[0] if self._ridge else whole

    def prox(self, v: Array, step: float) -> Array:
        return v / (1 + step * self._ridge)


def plain_arguments(theorem: FiniteSum) -> dict[str, int | float]:
    return {name: as_plain(value) for name, value in theorem.arguments.items()}


def at_rest_for(theorem: FiniteSum, problem: AnyProblem, start: Mapping[str, Floats]) -> State:
    return {name: Batch(problem.backend.to_device(start[space]), space) for name, space in theorem.spaces.items()}


def epochs(
    theorem: FiniteSum, sampling: Sampling, first: State, iterations: int, draws: Draws, progress: Progress
) -> Checkpoints:
    """Yield the state after each epoch. At the end of a restart, yield the state from which the next begins."""
    backend, n, period = sampling.problem.backend, sampling.components.n, theorem.period
    f, arguments = SumOracles(theorem, sampling, partial(draws.indices, 1, n)), plain_arguments(theorem)
    state = kept = tuple(variable.array for variable in first.values())
    k, chosen, due = 0, np.zeros(0), set[int]()
    while k < iterations:
        if theorem.round == "restart" and k % period == 0:
            chosen = np.floor(draws.uniforms(1)[0] * float(period))
            due = set(map(int, chosen.tolist()))
        for after in theorem.epoch(f, *state, **arguments):
            if k % period in due:
                mask = backend.to_device(chosen == k % period)
                kept = tuple(backend.xp.where(mask, now, old) for now, old in zip(state, kept, strict=True))
            state, k = after, k + 1
            if k % BATCH_STEPS == 0:
                progress("running", k, iterations)
        # A run that has overflowed must not hide that by going back.
        if theorem.round == "restart" and k % period == 0:
            state = tuple(old + 0.0 * now for old, now in zip(kept, state, strict=True))
        yield k, {name: Batch(array, space) for (name, space), array in zip(theorem.spaces.items(), state, strict=True)}
