"""Compares an optimiser with a linear recurrence, on probes of several sizes and on a problem of the class."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, islice

import numpy as np

from ratecert.certificates.methods.recurrence import Call, State
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.execution.adapters.functions import Copies, Optimiser
from ratecert.solvers.execution.plain_steps import Arrays
from ratecert.solvers.problems.probes import probe_for
from ratecert.solvers.problems.sampling import AnyProblem, Sampling
from ratecert.solvers.problems.sums import SumProblem
from ratecert.testing.recurrences.explanations import explanation
from ratecert.testing.recurrences.lockstep import Experiment, Outcome
from ratecert.testing.recurrences.sizes import LARGE, LONG, LONG_NUMBERS, USUAL, Compared, at_all_sizes
from ratecert.testing.subjects.steps import Steps
from ratecert.testing.subjects.views import MOVES, View, answering, view_of, with_gain
from ratecert.testing.trials import Trial

PROBES = "the probes"


def arrays_of(state: State) -> Arrays:
    return {name: x.array for name, x in state.items()}


def rows_of(copies: Copies, first: State) -> Iterator[Arrays]:
    return (arrays_of(copies(k, first)) for k in count())


def experiment(
    view: View, name: str, problem: AnyProblem, first: State, rows: Iterable[Arrays], moves: int
) -> Experiment:
    subject, exact = view.subject, answering(problem)

    def model(k: int, state: Arrays, gain: Floats) -> tuple[Arrays, Arrays]:
        def answer(call: Call, points: list[Floats]) -> Floats:
            return with_gain(gain, call, points[0], exact(call, points))

        return view.advance(k, answer, state)

    # A gradient is rounded at the size of the solution and of the slopes there, even where the state is small.
    offset = 0.0
    if isinstance(problem, SumProblem):
        offset = float(np.abs(problem.solution).max()) + sum(term.steepness for term in problem.terms) / subject.unit
    elif problem.magnitude:
        offset = (problem.magnitude / subject.unit) ** 0.5
    return Experiment(
        problem=f"{name}, taking x for {view.words}" if view.words else name,
        first=arrays_of(first),
        spaces=subject.spaces,
        theirs=rows,
        model=model,
        moves=moves,
        epsilon=problem.backend.epsilon,
        growth=subject.growth,
        offset=offset,
    )


@dataclass(frozen=True)
class Comparer:
    """The `trial` is exact. If its problem `is_named` by the user, the optimiser may have parts of it built in."""

    subject: Steps
    optimiser: Optimiser
    trial: Trial
    seed: int
    is_named: bool

    def _copies(self, problem: AnyProblem, first: State, runs: int = 1) -> Copies:
        n = self.subject.setup(self.trial.sampling, self.trial.first, self.seed).n
        return Copies(self.optimiser, replace(self.subject.setup(Sampling(problem), first, self.seed), n=n), runs)

    def _probe(self, size: float) -> tuple[AnyProblem, State]:
        sizes = self.subject.sizes(self.trial.first)
        problem = probe_for(self.subject.setting, sizes, self.subject.unit, size)
        return problem, self.subject.rest(problem, {space: np.zeros((d, 1)) for space, d in sizes.items()})

    @cached_property
    def _takes_any_problem(self) -> bool:
        if not self.is_named:
            return True
        copies = self._copies(self.trial.sampling.problem, self.trial.first)
        copies(0, self.trial.first)
        return copies.logs[0].asked >= {call.term for call in self.subject.recurrence(0).calls}

    def view(self, *, has_noise: bool) -> View:
        """Noise of the optimiser's own is lost beside large gradients."""
        problem, first = self.trial.sampling.problem, self.trial.first
        if self._takes_any_problem:
            problem, first = self._probe(LARGE if has_noise else USUAL)
        rows = rows_of(self._copies(problem, first, next(iter(first.values())).array.shape[1]), first)
        return view_of(self.subject, problem, arrays_of(first), list(islice(rows, min(MOVES, self.trial.moves))))

    def compared(self, view: View, *, is_open_ended: bool) -> Compared:
        trial, epsilon = self.trial, self.trial.sampling.problem.backend.epsilon

        def probe(size: float, moves: int) -> Experiment:
            problem, first = self._probe(size)
            found = experiment(view, PROBES, problem, first, rows_of(self._copies(problem, first), first), moves)
            return replace(found, epsilon=epsilon)

        def explain(outcome: Outcome) -> str | None:
            assert outcome.mismatch is not None
            again = probe(USUAL, min(outcome.experiment.moves, max(outcome.moves, outcome.mismatch.k + 1)))
            return explanation(view, again, outcome.mismatch, answering(self._probe(USUAL)[0]))

        moves = min(trial.moves, self.subject.certified.horizon or trial.moves)
        most = min(LONG, LONG_NUMBERS // sum(self.subject.sizes(trial.first).values())) if is_open_ended else 0
        rows = rows_of(self._copies(trial.sampling.problem, trial.first, trial.runs), trial.first)
        own = experiment(view, trial.problem, trial.sampling.problem, trial.first, rows, moves)
        return at_all_sizes(probe if self._takes_any_problem else None, [own], moves, max(moves, most), explain)
