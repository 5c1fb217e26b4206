"""Chooses the problems and the states from which an optimiser is tried."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.methods.recurrence import State, iterates
from ratecert.inputs.defaults import SEEDS
from ratecert.solvers.arrays.backends import Backend
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.execution.starts import at_rest_on, starts
from ratecert.solvers.problems.sampling import AnyProblem, Sampling
from ratecert.solvers.problems.sums import SumProblem
from ratecert.solvers.problems.witness import witness_problem
from ratecert.testing.subjects.base import Subject
from ratecert.testing.subjects.epochs import Epochs
from ratecert.testing.subjects.steps import Steps
from ratecert.testing.subjects.views import View, answering
from ratecert.testing.trials import Trial
from ratecert.verify.witnesses.slowest import slowest

RANDOM_RUNS, EPOCH_RUNS, HORIZONS = 32, 8, 8
# One run that stands for all of its twins is so many times as long.
TWIN_LENGTH = 4
# Starts are scaled to have these multiples of the floor as V: where the rate is tested, and where the noise is.
FAR, NEAR = 1e8, 10.0
CANDIDATES, ROUNDS, WORST, REPEATS = 512, 6, 8, 64


def _columns(state: State, which: Sequence[int] | np.typing.NDArray[np.intp]) -> State:
    return {name: Batch(x.array[..., which], x.space) for name, x in state.items()}


def _repeated(state: State, times: int) -> State:
    return {name: Batch(x.array.repeat(times, axis=1), x.space) for name, x in state.items()}


@dataclass(frozen=True)
class Planner:
    """A planner makes trials, and adds `noise` to the noisy ones. An optimiser with `own_noise` is never exact.

    Where its copies are `twins`, which draw the same random numbers, only one of them counts as a sample.
    """

    subject: Subject
    backend: Backend
    noise: Fraction
    own_noise: bool
    moves: int | None
    runs: int | None
    seed: int
    twins: bool = False

    def trial(self, check: str, name: str, sampling: Sampling, first: State | None = None) -> Trial:
        """Make a trial, by default from the problem's own starts."""
        subject, epochs = self.subject, self.subject.draws_components
        by_chance = subject.is_random and (sampling.is_random or self.own_noise or epochs)
        runs = self.runs or (EPOCH_RUNS if epochs else RANDOM_RUNS if by_chance else SEEDS)
        first = first or subject.rest(sampling.problem, starts(sampling.problem, runs, self.seed))
        moves = self.moves or subject.moves() * (HORIZONS if subject.certified.horizon and check == "problems" else 1)
        if self.twins and by_chance:
            longer = 1 if self.moves or isinstance(subject, Epochs) else TWIN_LENGTH
            first, moves = _columns(first, [0]), subject.certified.horizon or moves * longer
        return Trial(check, name, sampling, first, moves, by_chance)

    def _centre(self, problem: AnyProblem, like: State) -> State:
        """Return the state at rest at the solution. Every built-in min-max problem that is scaled has that at 0."""
        sizes = self.subject.sizes(like)
        solution = (
            {"x": problem.solution}
            if isinstance(problem, SumProblem)
            else {s: np.zeros((d, 1)) for s, d in sizes.items()}
        )
        return self.subject.rest(problem, solution)

    def _scaled(self, problem: AnyProblem, state: State, multiple: float) -> State:
        certified = self.subject.certified
        floor = certified.nu / certified.parameters["gamma"] if certified.nu else certified.floor
        if not floor or certified.horizon:
            return state
        centre, values = self._centre(problem, state), self.subject.gauge(Sampling(problem))(state).high
        factors = np.sqrt(multiple * float(floor) / np.maximum(values, 1e-300))
        return {n: Batch(centre[n].array + factors * (x.array - centre[n].array), x.space) for n, x in state.items()}

    def _with_and_without_noise(
        self, check: str, name: str, problem: AnyProblem, first: State | None, repeats: int
    ) -> Iterator[Trial]:
        """Yield an exact trial and a noisy one. The certificate allows zero noise, which leaves nothing to chance."""
        if not self.own_noise:
            exact = self.trial(check, name, Sampling(problem), first)
            yield replace(exact, first=self._scaled(problem, exact.first, FAR))
        if self.noise or self.own_noise:
            noisy = self.trial(check, name, Sampling(problem, self.noise), first and _repeated(first, repeats))
            yield replace(noisy, first=self._scaled(problem, noisy.first, NEAR))

    def on_fitted(self) -> Iterator[Trial]:
        for name, problem in self.subject.problems(self.backend):
            if self.subject.draws_components:
                yield self.trial("problems", name, Sampling(problem))
            else:
                yield from self._with_and_without_noise("problems", name, problem, None, 1)

    def on_large_gradients(self) -> Trial:
        """Make one exact run on a fitted problem, from where the gradients are far larger than the noise."""
        name, problem = next(self.subject.problems(self.backend))
        trial = replace(self, runs=1).trial("recurrence", name, Sampling(problem))
        return replace(trial, first=self._scaled(problem, trial.first, FAR))

    def _witness(self) -> tuple[AnyProblem, State] | None:
        subject, certified = self.subject, self.subject.certified
        if not isinstance(subject, Steps) or subject.draws_components or subject.setting.function_class.has_map:
            return None
        witness = subject.answer.witness or (
            None if certified.horizon else slowest(subject.setting, certified.metric or "").witness
        )
        if witness is None:
            return None
        try:
            problem, start = witness_problem(self.backend, subject.setting, subject.answer.measure, witness)
        except InputError:  # Some witnesses are replayed exactly, but cannot be run on arrays.
            return None
        return problem, at_rest_on(problem, subject.setting, start, by_variable=not certified.horizon)

    def _from_rest(self, problem: AnyProblem, state: State) -> State:
        return self.subject.rest(
            problem, {space: state[name].array for space, name in iterates(self.subject.spaces).items()}
        )

    def on_witness(self, whole: bool) -> Iterator[Trial]:
        """Yield the trials on the witness. Unless the optimiser takes the `whole` state, it starts at rest."""
        if found := self._witness():
            problem, first = found
            if not (whole or self.subject.certified.horizon):
                first = self.subject.rest(problem, {s: np.ones((d, 1)) for s, d in self.subject.sizes(first).items()})
            yield from self._with_and_without_noise("witness", "the witness", problem, first, self.runs or RANDOM_RUNS)

    def _worst_states(self, subject: Steps, problem: AnyProblem, like: State, whole: bool) -> State:
        """Find the states from which the certified step gains least, by a random search that closes in."""
        random, gauge = np.random.default_rng(self.seed), subject.gauge(Sampling(problem))
        best = _repeated(self._centre(problem, like), WORST)
        for spread in np.geomspace(1, 0.03, ROUNDS):
            near = _repeated(best, CANDIDATES // WORST)
            states = {
                n: Batch(x.array + spread * random.standard_normal(x.array.shape), x.space) for n, x in near.items()
            }
            states = states if whole else self._from_rest(problem, states)
            new, _ = View(subject).advance(0, answering(problem), {name: x.array for name, x in states.items()})
            ratios: Floats = gauge({n: Batch(x, subject.spaces[n]) for n, x in new.items()}).low / gauge(states).high
            # On a quadratic many states tie, and rounding must not choose among them, or processors would differ.
            best = _columns(states, np.argsort(-np.nan_to_num(ratios).clip(max=1e200).round(12), kind="stable")[:WORST])
        return best

    def near_the_worst(self, whole: bool) -> Iterator[Trial]:
        subject = self.subject
        if not isinstance(subject, Steps) or subject.certified.horizon or subject.draws_components:
            return
        name, problem = next(subject.problems(self.backend))
        places = {name: (problem, subject.rest(problem, starts(problem, 1, 0))), "the witness": self._witness()}
        for name, place in places.items():
            if place:
                states = self._worst_states(subject, *place, whole)
                for trial in self._with_and_without_noise("worst-case", name, place[0], states, REPEATS):
                    # One step shows its noise best where there is little else.
                    first = (
                        self._scaled(place[0], trial.first, float(subject.certified.gap or 1) / 10)
                        if trial.by_chance
                        else trial.first
                    )
                    yield replace(trial, moves=1, first=first)
