"""Puts a certificate for one linear step in the terms in which an optimiser is tried."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from ratecert.certificates.methods.recurrence import Recurrence, State, iterates
from ratecert.certificates.settings.setting import Stepwise
from ratecert.inputs.probing.identified import DECAY, LIBRARIES
from ratecert.results.certification import Certification
from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.batches import as_plain
from ratecert.solvers.arrays.draws import Draws
from ratecert.solvers.arrays.floats import Floats, Indices
from ratecert.solvers.arrays.rounding import amplification
from ratecert.solvers.execution.adapters.handles import VALUE, Setup, Source
from ratecert.solvers.execution.plain_steps import PlainStep
from ratecert.solvers.execution.starts import at_rest_on
from ratecert.solvers.monitors.diagnosis.constants import diagnose_setting
from ratecert.solvers.monitors.diagnosis.suspects import Suspect
from ratecert.solvers.monitors.readings import Gauge, gauge_of
from ratecert.solvers.problems import fitted
from ratecert.solvers.problems.components.scattered import COMPONENTS
from ratecert.solvers.problems.sampling import AnyProblem, Sampling
from ratecert.testing.subjects.base import Subject
from ratecert.verify.hints import hints

STEPS = 50, 400


class Steps(Subject):
    def __init__(self, certified: Certification) -> None:
        super().__init__(certified)
        self._steps: Stepwise = self.answer.subject
        self.setting = setting = self._steps.first
        self.spaces, self.class_name = setting.recurrence.spaces, setting.class_name
        self.variance, self.is_random = setting.least_variance, bool(setting.noise)
        self._numbers = {name: as_plain(value) for name, value in certified.parameters.items()}
        self.varies = len(setting.schedule) > 1 or bool(self._steps.changing_steps(0))
        self._plain_steps: dict[int, PlainStep] = {}
        # The f of a recurrence that was probed includes a weight decay, which the optimiser adds by itself.
        self._decay = float(certified.parameters.get(DECAY, 0)) if certified.method.startswith(LIBRARIES) else 0.0

    @cached_property
    def unit(self) -> float:
        """Return a typical curvature."""
        return float(hints(self.setting).curvatures["x"])

    @cached_property
    def growth(self) -> float:
        curvatures = {space: float(x) for space, x in hints(self.setting).curvatures.items()}
        return max(amplification(step, curvatures) for step in self.setting.schedule)

    def moves(self) -> int:
        return self.certified.horizon or self._moves(STEPS)

    def suspect(self, sampling: Sampling, start: Mapping[str, Floats], final: State) -> Suspect | None:
        return diagnose_setting(self.setting, sampling, start, final)

    def numbers(self, k: int) -> Mapping[str, Any]:
        horizon = {"N": self.certified.horizon} if self.certified.horizon else {}
        return {**self._numbers, **self._steps.changing_steps(k), **horizon, "k": k}

    def recurrence(self, k: int) -> Recurrence:
        return self._steps.recurrence_at(k)

    def plain_step(self, k: int) -> PlainStep:
        if (key := k if self.varies else 0) not in self._plain_steps:
            self._plain_steps[key] = PlainStep(self.recurrence(key))
        return self._plain_steps[key]

    def problems(self, backend: Backend) -> Iterator[tuple[str, AnyProblem]]:
        return fitted.in_class(backend, self.setting, hints(self.setting).curvatures["x"])

    def rest(self, problem: AnyProblem, start: Mapping[str, Floats]) -> State:
        return at_rest_on(problem, self.setting, start)

    def gauge(self, sampling: Sampling, *, whole: bool = True) -> Gauge:
        problem = sampling.problem
        if whole:
            return gauge_of(problem, self.setting, self.guarantee)
        metric, firsts = gauge_of(problem, self.setting, None), iterates(self.spaces)
        return lambda state: metric(self.rest(problem, {space: state[name].array for space, name in firsts.items()}))

    def setup(self, sampling: Sampling, first: State, seed: int, *, alike: bool = False) -> Setup:
        """Rows are those of a batch, or of a table if no noise is certified. Otherwise each is the whole problem."""
        problem, members = sampling.problem, self.setting.function_class
        by_rows = sampling.is_table and not (self.is_random or alike)

        def source(run: int, draws: Draws) -> Source:
            sampled = sampling.answer(seed, range(run, run + 1), draws)

            def answer(
                oracle: str, term: int, points: Sequence[Array], step: float | None, rows: Indices | str | None
            ) -> Array:
                if oracle == VALUE:
                    return problem.value(term, *points) - self._decay * (points[0] ** 2).sum(axis=0) / 2
                if isinstance(rows, str):
                    found = problem.answer(oracle, term, points, step)
                elif by_rows and rows is not None and not term:
                    found = sampling.components.gradient(oracle, points, rows)
                else:
                    found = sampled(oracle, term, points, step, rows)
                return found - self._decay * points[0] if self._decay else found

            return answer

        n = sampling.components.n if sampling.batch or sampling.is_table else int(COMPONENTS)
        return Setup(source, self.sizes(first), len(members.term_names), n, seed, members.is_map(0), members.has_map)
