"""Puts a certificate in the terms in which an optimiser is tried: its variables, its step, its V and its promise."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from ratecert.certificates.methods.recurrence import State, iterates
from ratecert.results.certification import Certification
from ratecert.solvers.arrays.backends import Backend
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.execution.adapters.handles import Setup
from ratecert.solvers.monitors.diagnosis.suspects import Suspect
from ratecert.solvers.monitors.readings import Gauge
from ratecert.solvers.problems.sampling import AnyProblem, Sampling

# A run goes on until its bound has fallen by about this power of e, within limits on its moves.
FALL = 8


class Subject(ABC):
    """A subject is a certificate to obey. A move is one call of the optimiser: a step, or `stride` in an epoch."""

    spaces: Mapping[str, str]
    stride: int = 1
    # A problem is posed in this class, and the certificate allows this noise everywhere.
    class_name: str
    variance: Fraction = Fraction(0)
    # This says whether the bound is on an expectation.
    is_random: bool
    # This says whether the method draws the components of a finite sum, where a noisy one is handed its errors.
    draws_components = False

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
    def setup(self, sampling: Sampling, first: State, seed: int, *, alike: bool = False) -> Setup:
        """Set up the optimiser's oracles. If `alike`, every component is the whole problem."""

    def sizes(self, state: State) -> dict[str, int]:
        return {space: len(state[name].array) for space, name in sorted(iterates(self.spaces).items())}
