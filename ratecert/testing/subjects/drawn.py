"""Puts a certificate for a step that draws components, such as SAGA's, in the terms in which an optimiser is tried."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from typing import Self

import numpy as np

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.methods.draws import gradient_shares
from ratecert.certificates.methods.recurrence import TABLE, State, iterates
from ratecert.results.certification import Certification
from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.draws import Draws
from ratecert.solvers.arrays.floats import Floats, Indices
from ratecert.solvers.arrays.tables import Table
from ratecert.solvers.execution.adapters.handles import VALUE, Setup, Source
from ratecert.solvers.execution.starts import at_rest_with_tables, require_room
from ratecert.solvers.monitors.diagnosis.constants import diagnose_finite_sum
from ratecert.solvers.monitors.diagnosis.suspects import Suspect
from ratecert.solvers.monitors.finite_readings import finite_gauge
from ratecert.solvers.monitors.pace import metrics
from ratecert.solvers.monitors.readings import Gauge, Reading
from ratecert.solvers.problems import fitted
from ratecert.solvers.problems.sampling import AnyProblem, Sampling
from ratecert.testing.subjects.steps import Steps

STEPS = 200, 1000


class Drawn(Steps):
    """A table is held as an array of the shape (rows, dimension, runs)."""

    draws_components = True

    def __init__(self, certified: Certification) -> None:
        super().__init__(certified)
        self.is_random, self.n, self._has_empty_tables = True, int(certified.parameters["n"]), False
        if any(call.oracle.startswith("prox[") for call in self.setting.recurrence.calls):
            raise InputError(f"{certified.method} needs the prox of a component, which a test does not offer: use run")

    def with_empty_tables(self) -> Self:
        variant = copy(self)
        variant._has_empty_tables = True
        return variant

    def moves(self) -> int:
        return self._moves(STEPS)

    def suspect(self, sampling: Sampling, start: Mapping[str, Floats], final: State) -> Suspect | None:
        return diagnose_finite_sum(self.setting, sampling, start, final)

    def problems(self, backend: Backend) -> Iterator[tuple[str, AnyProblem]]:
        yield "quadratic", fitted.as_a_mean(backend, self.setting)

    def rest(self, problem: AnyProblem, start: Mapping[str, Floats]) -> State:
        require_room(self.spaces, self.n, start)
        state, shares = (
            at_rest_with_tables(Sampling(problem), self.setting, start),
            gradient_shares(self.setting.recurrence),
        )
        emptied = {name for name, share in shares.items() if share and self._has_empty_tables}
        return {name: Batch(0 * x.array if name in emptied else x.array, x.space) for name, x in state.items()}

    def gauge(self, sampling: Sampling, *, whole: bool = True) -> Gauge:
        backend, read = sampling.problem.backend, finite_gauge(sampling, self.setting, self.guarantee)

        def as_stored(x: Batch) -> Batch | Table:
            _, size, runs = x.array.shape
            return Table.of(backend, np.moveaxis(x.array, 1, 2).reshape(-1, size), runs)

        def metric(state: State) -> Reading:
            value = metrics(
                sampling.problem, self.setting.metric_name, {n: state[n] for n in iterates(self.spaces).values()}
            )
            return Reading(value, value, 0 * value)

        return (
            (lambda state: read({n: as_stored(x) if x.space == TABLE else x for n, x in state.items()}))
            if whole
            else metric
        )

    def setup(self, sampling: Sampling, first: State, seed: int, *, alike: bool = False) -> Setup:
        problem = sampling.problem

        def answer(
            oracle: str, term: int, points: Sequence[Array], step: float | None, rows: Indices | str | None
        ) -> Array:
            if oracle == VALUE:
                return problem.value(term, *points)
            if term or alike or not isinstance(rows, np.ndarray):
                return problem.answer(oracle, term, points, step)
            return sampling.components.gradient(oracle, points, rows)

        def source(run: int, draws: Draws) -> Source:
            return answer

        terms = len(self.setting.function_class.term_names)
        return Setup(source, self.sizes(first), terms, self.n, seed, takes_zeros=True)
