"""Checks that an optimiser takes the certified step, by taking that step beside it on the same samples."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ratecert.certificates.axioms.oracles import ORACLES
from ratecert.certificates.methods.recurrence import State
from ratecert.solvers.arrays.backends import Array
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.floats import Indices
from ratecert.solvers.arrays.rounding import amplification
from ratecert.solvers.execution.adapters.functions import Copies, Optimiser
from ratecert.solvers.execution.epochs import SumOracles, plain_arguments
from ratecert.solvers.problems.sampling import Sampling
from ratecert.testing.obedience import Finding
from ratecert.testing.subjects import Epochs, Steps
from ratecert.testing.trials import Trial
from ratecert.verify.hints import hints

MOVES, EPOCHS = 12, 3
# So many roundings are allowed in each step.
ROUNDINGS = 16
# Each pair holds the optimiser's state and the certified one after a move.
Pairs = Iterator[tuple[State, State]]


def compared(trial: Trial, pairs: Pairs, stride: int, growth: float) -> Finding:
    """Compare each pair of states. A step adds up terms of the size `growth`, and momentum adds its error up again."""
    found, before, size = Finding(check="recurrence", problem=trial.problem), trial.first, 0.0
    for move, (theirs, ours) in enumerate(pairs, 1):
        size = max(size, *(float(np.abs(x.array).max()) for x in (*ours.values(), *before.values())))
        allowed = ROUNDINGS * trial.sampling.problem.backend.epsilon * growth * size * (move * stride) ** 1.5
        for name, variable in theirs.items():
            if not (observed := float(np.abs(variable.array - ours[name].array).max())) <= allowed:
                moved, meant = (state[name].array - before[name].array for state in (theirs, ours))
                fault = (
                    f"at step {move * stride}, {name} is {observed:.3g} from the certified recurrence's, where "
                    f"rounding allows {allowed:.3g}"
                )
                if observed <= allowed * 2.0**-23 / trial.sampling.problem.backend.epsilon:
                    fault += ', and precision="float32" would allow it'
                elif meant.any():
                    fault += f"; it went {np.sum(moved * meant) / np.sum(meant**2):.4g} times as far along that step"
                return replace(found, fault=fault, step=move * stride, observed=observed, allowed=allowed)
        before = ours
    return found


def growth_of(subject: Steps) -> float:
    curvatures = {space: float(x) for space, x in hints(subject.setting).curvatures.items()}
    return max(amplification(step, curvatures) for step in subject.setting.schedule)


def of_steps(subject: Steps, optimiser: Optimiser, trial: Trial, seed: int) -> Finding:
    """Compare steps. All calls of an oracle get one error, so the optimiser may ask as often or early as it likes."""
    problem, random = trial.sampling.problem, np.random.default_rng(seed)
    sizes = subject.sizes(trial.first)
    errors = {s: random.standard_normal((d, 1)) * float(subject.variance / d) ** 0.5 for s, d in sizes.items()}

    def answer(oracle: str, term: int, points: Sequence[Array], step: float | None, _: object = None) -> Array:
        exact = problem.answer(oracle, term, points, step)
        return exact if ORACLES[oracle].lands else exact + errors[ORACLES[oracle].signature.result]

    def pairs() -> Pairs:
        setup = replace(subject.setup(Sampling(problem), trial.first, seed), source=lambda *_: answer)
        step, ours = Copies(optimiser, setup, trial.runs), trial.first
        for k in range(min(MOVES, subject.moves())):
            yield step(k, trial.first), (ours := subject.certified_step(answer, k, ours))

    return compared(trial, pairs(), 1, growth_of(subject))


def _epoch_pairs(
    subject: Epochs, optimiser: Optimiser, trial: Trial, seed: int, order: Sequence[int] | None
) -> list[tuple[State, State]] | None:
    """Return the optimiser's and the certified states, or None if it does not draw just what an epoch needs.

    `order` says which of its draws the certified epoch takes in turn. Without one, all components are alike.
    """
    theorem, ours, pairs = subject.theorem, trial.first, []
    step = Copies(optimiser, subject.setup(trial.sampling, trial.first, seed, alike=order is None), trial.runs)
    for k in range(min(EPOCHS, subject.moves())):
        theirs, drawn = step(k, trial.first), [handles[0].drawn for handles in step.handles]
        f = SumOracles(theorem, trial.sampling)
        if order is not None:
            if {len(each) for each in drawn} != {len(order)}:
                return None
            queue: deque[Indices] = deque(np.array(drawn).T[list(order), None, :])
            f = SumOracles(theorem, trial.sampling, queue.popleft)
        (last,) = deque(theorem.epoch(f, *(x.array for x in ours.values()), **plain_arguments(theorem)), maxlen=1)
        ours = {name: Batch(array, space) for (name, space), array in zip(subject.spaces.items(), last, strict=True)}
        pairs.append((theirs, ours))
    return pairs


def _orders(steps: int, players: int) -> list[list[int]]:
    """List the orders of draws. Two players may draw step by step or one after the other, and either may be first."""
    places = np.arange(steps * players)
    tables = [places.reshape(steps, players), places.reshape(players, steps).T][:players]
    return [table[:, ::way].ravel().tolist() for table in tables for way in (1, -1)[:players]]


def of_epochs(subject: Epochs, optimiser: Optimiser, trial: Trial, seed: int) -> Finding:
    """Compare epochs. An optimiser that draws its own indices is compared on identical components, which shows less."""
    findings = []
    for order in _orders(subject.stride, len(subject.sizes(trial.first))):
        if pairs := _epoch_pairs(subject, optimiser, trial, seed, order):
            findings.append(compared(trial, iter(pairs), subject.stride, 4))
            if not findings[-1].fault:
                return findings[-1]
    if findings:
        return findings[0]
    trial = replace(
        trial, problem=f"{trial.problem} with all components alike, since f.sample did not draw the indices"
    )
    return compared(trial, iter(_epoch_pairs(subject, optimiser, trial, seed, None) or ()), subject.stride, 4)
