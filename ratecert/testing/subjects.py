"""Puts a certificate in the terms in which an optimiser is tried: its variables, its step, its V and its promise."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from ratecert.certificates.axioms.classes import FINITE
from ratecert.certificates.axioms.finite_sums.base import FiniteSum
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.methods.recurrence import Call, Recurrence, State, iterates
from ratecert.certificates.settings.setting import Stepwise
from ratecert.results.certification import Certification
from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.batches import Batch, as_plain
from ratecert.solvers.arrays.draws import Draws
from ratecert.solvers.arrays.floats import Floats, Indices
from ratecert.solvers.execution.adapters.functions import Setup, Source
from ratecert.solvers.execution.epochs import SumOracles, at_rest_for, class_to_pose
from ratecert.solvers.execution.starts import at_rest_on
from ratecert.solvers.monitors.diagnosis.constants import diagnose_setting, diagnose_theorem
from ratecert.solvers.monitors.diagnosis.suspects import Suspect
from ratecert.solvers.monitors.readings import Gauge, gauge_of
from ratecert.solvers.monitors.theorem_readings import TheoremGauge
from ratecert.solvers.problems import fitted
from ratecert.solvers.problems.components.scattered import COMPONENTS
from ratecert.solvers.problems.sampling import AnyProblem, OnArrays, Sampling
from ratecert.verify.hints import hints

# A run goes on until its bound has fallen by about this power of e, within these limits on its steps or its epochs.
FALL, STEPS, EPOCHS = 8, (50, 400), (4, 12)


class Subject(ABC):
    """A subject is a certificate to obey. A move is one call of the optimiser: a step, or `stride` in an epoch."""

    spaces: Mapping[str, str]
    stride: int = 1
    # A problem is posed in this class, and the certificate allows this noise everywhere.
    class_name: str
    variance: Fraction = Fraction(0)
    # This says whether the bound is on an expectation.
    is_random: bool

    def __init__(self, certified: Certification) -> None:
        assert certified._answer is not None
        self.certified, self.answer = certified, certified._answer
        self.guarantee: Any = self.answer.guarantee

    @abstractmethod
    def suspect(self, sampling: Sampling, start: Mapping[str, Floats], final: State) -> Suspect | None: ...

    def _moves(self, limits: tuple[int, int]) -> int:
        gap = self.certified.gap
        return limits[1] if gap is None else max(limits[0], min(limits[1], math.ceil(FALL / gap)))

    @abstractmethod
    def moves(self) -> int: ...

    @abstractmethod
    def numbers(self, k: int) -> Mapping[str, Any]: ...

    @abstractmethod
    def problems(self, backend: Backend) -> Iterator[tuple[str, AnyProblem]]: ...

    @abstractmethod
    def rest(self, problem: AnyProblem, start: Mapping[str, Floats]) -> State: ...

    @abstractmethod
    def gauge(self, sampling: Sampling, *, whole: bool = True) -> Gauge:
        """Return a gauge of V or, unless the state is `whole`, of the metric from the iterates alone."""

    @abstractmethod
    def setup(self, sampling: Sampling, first: State, seed: int) -> Setup: ...

    def sizes(self, state: State) -> dict[str, int]:
        return {space: len(state[name].array) for space, name in sorted(iterates(self.spaces).items())}


class Steps(Subject):
    def __init__(self, certified: Certification) -> None:
        super().__init__(certified)
        self._steps: Stepwise = self.answer.subject
        self.setting = setting = self._steps.first
        self.spaces, self.class_name = setting.recurrence.spaces, setting.class_name
        self.variance, self.is_random = setting.least_variance, bool(setting.noise)
        self._numbers = {name: as_plain(value) for name, value in certified.parameters.items()}

    def moves(self) -> int:
        return self.certified.horizon or self._moves(STEPS)

    def suspect(self, sampling: Sampling, start: Mapping[str, Floats], final: State) -> Suspect | None:
        return diagnose_setting(self.setting, sampling, start, final)

    def numbers(self, k: int) -> Mapping[str, Any]:
        horizon = {"N": self.certified.horizon} if self.certified.horizon else {}
        return {**self._numbers, **self._steps.changing_steps(k), **horizon, "k": k}

    def recurrence(self, k: int) -> Recurrence:
        return self._steps.recurrence_at(k)

    def certified_step(self, answer: OnArrays, k: int, state: State) -> State:
        def oracle(call: Call, *points: Batch) -> Batch:
            step = None if call.step is None else float(call.step)
            return Batch(answer(call.oracle, call.term, [point.array for point in points], step))

        return {
            name: Batch(new.array, self.spaces[name]) for name, new in self.recurrence(k).advance(oracle, state).items()
        }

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

    def setup(self, sampling: Sampling, first: State, seed: int) -> Setup:
        """Set up the optimiser's oracles. Without a batch, every component is the whole problem."""

        def source(run: int, draws: Draws) -> Source:
            sampled = sampling.answer(seed, range(run, run + 1), draws)

            def answer(
                oracle: str, term: int, points: Sequence[Array], step: float | None, rows: Indices | str | None
            ) -> Array:
                if isinstance(rows, str):
                    return sampling.problem.answer(oracle, term, points, step)
                return sampled(oracle, term, points, step, rows)

            return answer

        members, n = self.setting.function_class, sampling.components.n if sampling.batch else int(COMPONENTS)
        return Setup(source, self.sizes(first), len(members.term_names), n, seed, members.is_map(0))


class Epochs(Subject):
    is_random = True

    def __init__(self, certified: Certification) -> None:
        super().__init__(certified)
        theorem: FiniteSum = self.answer.subject
        self.theorem, self.spaces, self.stride = theorem, theorem.spaces, theorem.epoch_steps
        self.class_name = class_to_pose(type(theorem))
        if theorem.round == "restart":
            # An optimiser is followed through its first restart only, and not into the epoch that ends it.
            self.guarantee = replace(self.guarantee, period=2 * theorem.period)

    def suspect(self, sampling: Sampling, start: Mapping[str, Floats], final: State) -> Suspect | None:
        return diagnose_theorem(self.theorem, sampling, start, final)

    @property
    def most_moves(self) -> int | None:
        """Limit the moves, since the last epoch of a restart may end by going back to an earlier iterate."""
        return max(self.theorem.period // self.stride - 1, 1) if self.theorem.round == "restart" else None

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
        """Set up the optimiser's oracles. If `alike`, every component is the whole problem."""
        f = SumOracles(self.theorem, sampling)

        def answer(
            oracle: str, term: int, points: Sequence[Array], step: float | None, rows: Indices | str | None
        ) -> Array:
            if step is not None:
                return f.prox(points[0], step)
            return f.gradient(oracle, points, None if alike or isinstance(rows, str) else rows)

        return Setup(lambda *_: answer, self.sizes(first), 1, self.theorem.n, seed)


# An optimiser can be held to these kinds of claim.
SUBJECTS: dict[str, type[Steps | Epochs]] = {
    **dict.fromkeys(("rate", "horizon", "instance", "decay"), Steps),
    "theorem": Epochs,
}
ADVICE = {"stationarity": "needs y* and the true gradient: test it with run, on a Bilevel of your oracles"}


# No test problems are fitted to classes that have these in their names.
UNTESTED = ("{", "linear-map", "relatively-smooth", "blockwise", "inexact", "bounded-indicator")


def subject_of(certified: Certification) -> Steps | Epochs:
    kind = certified._answer.kind if certified._answer else ""
    if kind not in SUBJECTS:
        raise InputError(
            f"{certified.method}'s bound {ADVICE.get(kind, 'is of a kind that no optimiser can be held to')}"
        )
    if certified.class_.startswith(FINITE):
        raise InputError(f"{certified.method} on a finite sum can be certified, but no optimiser can be held to it")
    if certified.class_ == "convex-concave" or any(name in certified.class_ for name in UNTESTED):
        raise InputError(f"no optimiser can be held to a bound on the class {certified.class_}: use run")
    subject = SUBJECTS[kind](certified)
    if isinstance(subject, Steps) and not subject.setting.is_linear:
        raise InputError(f"{certified.method} calls an oracle that an optimiser under test cannot be given: use run")
    return subject
