"""Puts a theorem about epochs in the terms in which an optimiser is tried."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ratecert.certificates.axioms.finite_sums.base import FiniteSum
from ratecert.certificates.methods.recurrence import State
from ratecert.results.certification import Certification
from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.batches import as_plain
from ratecert.solvers.arrays.floats import Floats, Indices
from ratecert.solvers.execution.adapters.handles import VALUE, Setup
from ratecert.solvers.execution.epochs import SumOracles, at_rest_for, class_to_pose
from ratecert.solvers.monitors.diagnosis.constants import diagnose_theorem
from ratecert.solvers.monitors.diagnosis.suspects import Suspect
from ratecert.solvers.monitors.readings import Gauge
from ratecert.solvers.monitors.theorem_readings import TheoremGauge
from ratecert.solvers.problems import fitted
from ratecert.solvers.problems.sampling import AnyProblem, Sampling
from ratecert.testing.subjects.base import Subject

EPOCHS = 4, 12


class Epochs(Subject):
    is_random = draws_components = True

    def __init__(self, certified: Certification) -> None:
        super().__init__(certified)
        theorem: FiniteSum = self.answer.subject
        self.theorem, self.spaces, self.stride = theorem, theorem.spaces, theorem.epoch_steps
        self.class_name = class_to_pose(type(theorem))
        if self.most_moves:
            # An optimiser is followed through its first restart only, and not into the epoch that ends it.
            self.guarantee = replace(self.guarantee, period=2 * theorem.period)

    def suspect(self, sampling: Sampling, start: Mapping[str, Floats], final: State) -> Suspect | None:
        return diagnose_theorem(self.theorem, sampling, start, final)

    @property
    def most_moves(self) -> int | None:
        """Limit the moves, since the last epoch of a restart may end by going back to an earlier iterate.

        Where every epoch is a restart, each is held to the restart's rate.
        """
        return self.theorem.period // self.stride - 1 or None if self.theorem.round == "restart" else None

    @property
    def restarts_at_once(self) -> bool:
        return self.theorem.round == "restart" and self.theorem.period == self.stride

    def moves(self) -> int:
        return min(self._moves(EPOCHS), self.most_moves or EPOCHS[1])

    def numbers(self, k: int) -> Mapping[str, Any]:
        return {name: as_plain(value) for name, value in self.certified.parameters.items()} | {"k": k}

    def problems(self, backend: Backend) -> Iterator[tuple[str, AnyProblem]]:
        yield "quadratic", fitted.for_theorem(backend, self.theorem)

    def rest(self, problem: AnyProblem, start: Mapping[str, Floats]) -> State:
        return at_rest_for(self.theorem, problem, start)

    def gauge(self, sampling: Sampling, *, whole: bool = True) -> Gauge:
        return TheoremGauge(self.theorem, sampling).read

    def setup(self, sampling: Sampling, first: State, seed: int, *, alike: bool = False) -> Setup:
        f = SumOracles(self.theorem, sampling)

        def answer(
            oracle: str, term: int, points: Sequence[Array], step: float | None, rows: Indices | str | None
        ) -> Array:
            if oracle == VALUE:
                return sampling.problem.value(term, *points)
            if step is not None:
                return f.prox(points[0], step)
            return f.gradient(oracle, points, None if alike or isinstance(rows, str) else rows)

        return Setup(lambda *_: answer, self.sizes(first), 1, self.theorem.n, seed)
