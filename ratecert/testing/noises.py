"""Tests that the errors which a noisy run's steps imply have the mean 0, as they have only at the certified step.

If the error e has the mean 0 and a mean square of at most s, then |e - t g|^2 has a mean of at most s + t^2 |g|^2 for
the gradient g and any t that the past has fixed. A step that is too short or too long shows as an error along g.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ratecert.certificates.axioms.oracles import ORACLES
from ratecert.certificates.methods.recurrence import Call, State, iterates
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.krylov import lengths
from ratecert.solvers.execution.adapters.functions import Copies, Optimiser
from ratecert.solvers.execution.plain_steps import Arrays
from ratecert.solvers.monitors.diagnosis.constants import Examiner
from ratecert.solvers.monitors.sequential_test import Bet, shared_chance
from ratecert.testing.obedience import Finding
from ratecert.testing.power import power_of_bounds, standing_still
from ratecert.testing.recurrences.lockstep import ROUNDINGS
from ratecert.testing.recurrences.sizes import Compared
from ratecert.testing.recurrences.steps import arrays_of
from ratecert.testing.subjects.steps import Steps
from ratecert.testing.trials import Trial


def shows_its_errors(subject: Steps, shown: Collection[str]) -> bool:
    """Each player must make one call, for a gradient that moves its iterate, and all else must follow from the rows."""
    step, firsts = subject.recurrence(0), iterates(subject.spaces)
    results = {ORACLES[call.oracle].signature.result: call.result for call in step.calls if not call.step}
    hidden = (new.coefficients for name, new in step.successor.items() if name not in shown)
    return (
        len(step.calls) == len(results) == len(firsts)
        and all(
            step.successor[name].coefficients.keys() - step.successor.keys() == {results[s]}
            for s, name in firsts.items()
        )
        and all(weights.keys() <= step.successor.keys() for weights in hidden)
    )


class _Errors:
    """This reads off the error in each call of a step, given the state before it and the row after it."""

    def __init__(self, subject: Steps, trial: Trial, rounds: int) -> None:
        self._subject, self._examiner, self._firsts = subject, Examiner(trial.sampling, {}), iterates(subject.spaces)
        self.bets = {(space, way): Bet(rounds, chained=True) for space in self._firsts for way in (1, -1)}
        # These sum the products of the errors with the gradients, and of the gradients with themselves.
        self.along = self.squares = 0.0

    def _variance(self, space: str, points: list[Floats]) -> Floats | float:
        if (variance := self._subject.setting.noise.get(space)) is None:
            return 0.0
        growths = (float(weight) * self._examiner.gaps(*points)[gap] for gap, weight in variance.growth.items())
        return float(variance.constant) + sum(growths)

    def answer(self, k: int, state: Arrays, shown: Arrays, call: Call, points: list[Floats]) -> Floats:
        space, exact = ORACLES[call.oracle].signature.result, self._examiner.ask(call.oracle, *points, term=call.term)
        name, new = self._firsts[space], self._subject.plain_step(k).successor[self._firsts[space]]
        if not (weight := new.weights.get(call.result)):
            return exact
        error, most = (shown[name] - new(state | {call.result: exact})) / weight, self._variance(space, points)
        rounding = ROUNDINGS * self._examiner.problem.backend.epsilon * self._subject.growth * lengths(state[name])
        square = np.maximum(lengths(exact) ** 2, 1e-300)
        share = np.minimum(most / square, 1e6)
        for way in 1, -1:
            length = np.maximum(lengths(error - way * share * exact) - rounding / abs(weight), 0)
            self.bets[space, way].play(length**2 / np.maximum(most + share**2 * square, 1e-300))
        self.along, self.squares = self.along + float((error * exact).sum()), self.squares + float(square.sum())
        return np.asarray(exact + error)


def of_errors(subject: Steps, trial: Trial, later: Sequence[State], level: float) -> Finding:
    errors, state = _Errors(subject, trial, len(later)), arrays_of(trial.first)
    found = Finding(check="noise", problem=trial.place)
    for k, shown in enumerate(map(arrays_of, later)):
        if not all(np.isfinite(x).all() for x in shown.values()):
            break
        step = subject.plain_step(k)
        state = step.after(step.answered(partial(errors.answer, k, state, shown), state)) | shown
        if (chance := shared_chance(errors.bets.values())) <= level:
            fault = (
                f"by step {k + 1} the steps imply errors that are too large, or not of mean 0: on average they go "
                f"{1 + errors.along / errors.squares:.3g} times as far along the gradient as the certified ones"
            )
            return replace(found, fault=fault, step=k + 1, p_value=chance)
    return replace(found, p_value=shared_chance(errors.bets.values()))


def of_own_noise(subject: Steps, optimiser: Optimiser, trial: Trial, seed: int, level: float) -> Compared:
    """An optimiser that adds noise of its own can be compared with the certified step only up to that noise."""
    moves = min(trial.moves, subject.certified.horizon or trial.moves)

    def found(gain: float) -> Finding:
        setup = replace(subject.setup(trial.sampling, trial.first, seed), gain=gain)
        step = Copies(optimiser, setup, trial.runs) if gain else standing_still(optimiser.takes)
        return of_errors(subject, trial, [step(k, trial.first) for k in range(moves)], level)

    if (finding := found(1.0)).fault:
        return Compared([finding])
    power = power_of_bounds([trial], lambda _, gain: found(gain).fault is not None)
    return Compared([finding], power, ["the recurrence was checked only up to the optimiser's own noise"])
