"""Compares an optimiser with a linear recurrence, on probes of several sizes and on a problem of the class."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count, islice

import numpy as np

from ratecert.certificates.methods.recurrence import Call, State
from ratecert.solvers.arrays.backends import EPSILON
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.execution.adapters.functions import Copies, Optimiser
from ratecert.solvers.execution.plain_steps import Arrays
from ratecert.solvers.problems.probes import probe_for
from ratecert.solvers.problems.sampling import AnyProblem, Sampling
from ratecert.solvers.problems.sums import SumProblem
from ratecert.testing.recurrences.explanations import explanation
from ratecert.testing.recurrences.lockstep import OF_MOVE, SINGLE, Experiment, Outcome, lockstep
from ratecert.testing.recurrences.sizes import LARGE, LONG, LONG_NUMBERS, SHORT, USUAL, Compared, at_all_sizes
from ratecert.testing.subjects.steps import Steps
from ratecert.testing.subjects.views import MOVES, View, answering, view_of, with_gain
from ratecert.testing.trials import Trial

PROBES, FAR = "the probes", 2.0**14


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
        problem=name,
        aside=f", taking x for {view.words}" if view.words else "",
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

    def _probe(self, size: float, start: float = 0.0) -> tuple[AnyProblem, State]:
        """The flat coordinate begins at `start`, and all others at 0."""
        sizes = self.subject.sizes(self.trial.first)
        problem = probe_for(self.subject.setting, sizes, self.subject.unit, size)
        return problem, self.subject.rest(problem, {space: start * np.eye(d, 1) for space, d in sizes.items()})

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

    def _on_probe(self, view: View, size: float, moves: int, start: float = 0.0) -> Experiment:
        problem, first = self._probe(size, start)
        found = experiment(view, PROBES, problem, first, rows_of(self._copies(problem, first), first), moves)
        return replace(found, epsilon=self.trial.sampling.problem.backend.epsilon)

    def _cause(self, view: View, outcome: Outcome, start: float = 0.0) -> str | None:
        assert outcome.mismatch is not None
        moves = min(outcome.experiment.moves, max(outcome.moves, outcome.mismatch.k + 1))
        again = self._on_probe(view, USUAL, moves, start)
        return explanation(view, again, outcome.mismatch, answering(self._probe(USUAL)[0]))

    def compared(self, view: View, *, is_open_ended: bool) -> Compared:
        trial, probe = self.trial, partial(self._on_probe, view) if self._takes_any_problem else None
        moves = min(trial.moves, self.subject.certified.horizon or trial.moves)
        most = min(LONG, LONG_NUMBERS // sum(self.subject.sizes(trial.first).values())) if is_open_ended else 0
        rows = rows_of(self._copies(trial.sampling.problem, trial.first, trial.runs), trial.first)
        own = experiment(view, trial.problem, trial.sampling.problem, trial.first, rows, moves)
        return at_all_sizes(probe, [own], moves, max(moves, most), partial(self._cause, view))

    def in_doubles(self, view: View, passed: Compared) -> Compared:
        """Compare again, with a library's optimiser on doubles, where only its coefficients may be in float32.

        A late error then shows as well as an early one, and from far away so does a weight decay that float32 loses.
        """
        power = passed.power
        for start, moves in (FAR / self.subject.unit**0.5, min(SHORT, power.steps)), (0.0, power.steps):
            tried = replace(self._on_probe(view, USUAL, moves, start), epsilon=EPSILON, leeway=OF_MOVE * SINGLE)
            if (outcome := lockstep(tried)).mismatch:
                return Compared([outcome.finding(self._cause(view, outcome, start))])
            power = power if start else replace(power, late=min(power.late, outcome.power.late))
        return replace(passed, power=power)
