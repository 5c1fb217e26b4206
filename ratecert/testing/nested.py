"""Holds an optimiser to a certificate for ALSET: to its outer step, and on a named problem to its descent."""

from collections import deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

import numpy as np

from ratecert.certificates.axioms.nested.constants import curvatures
from ratecert.certificates.axioms.nested.setting import Nesting
from ratecert.certificates.claims.guarantees import Descending
from ratecert.certificates.methods.recurrence import State
from ratecert.solvers.arrays.backends import EPSILON
from ratecert.solvers.arrays.batches import Batch, as_plain
from ratecert.solvers.arrays.floats import Floats, Indices
from ratecert.solvers.arrays.progress import silent
from ratecert.solvers.execution.adapters.functions import Copies, Optimiser
from ratecert.solvers.execution.adapters.nested_handles import NestedSetup
from ratecert.solvers.execution.driver import drive
from ratecert.solvers.execution.nested import Oracles, nested_step
from ratecert.solvers.execution.plain_steps import Arrays
from ratecert.solvers.execution.starts import starts
from ratecert.solvers.execution.steppers import EveryStep
from ratecert.solvers.execution.stepping import Step
from ratecert.solvers.monitors.descent import DescentMonitor, nested_readings
from ratecert.solvers.problems.fitted import DIMENSION
from ratecert.solvers.problems.nested.base import NestedProblem
from ratecert.solvers.problems.probes import NestedProbe
from ratecert.testing.obedience import Finding, Power
from ratecert.testing.power import standing_still
from ratecert.testing.recurrences.lockstep import COLUMNS, SINGLE, Experiment
from ratecert.testing.recurrences.sizes import USUAL, Compared, at_all_sizes
from ratecert.testing.recurrences.steps import PROBES, arrays_of
from ratecert.testing.samples import frequency
from ratecert.testing.trials import finding_of

SPACES = {"x": "x", "y": "y"}
# A run takes about so many samples, within these limits on its outer steps.
SAMPLES, MOVES, RUNS, RANDOM_RUNS = 4000, (3, 200), 4, 16
# The start of a test is its own, so the size that the certificate grants it is lifted.
ANY_START = {"gap0": 10**50, "dist0": 10**50}


@dataclass(frozen=True)
class NamedNested:
    name: str
    problem: NestedProblem
    batch: int | None
    noise: Fraction


class _AtDepths(Oracles):
    chosen: Indices

    def depths(self, N: int) -> Indices:
        return self.chosen


@dataclass(frozen=True)
class NestedExamination:
    function: Callable[..., Any]
    guarantee: Descending
    place: NamedNested | None
    moves: int | None
    runs: int | None
    seed: int
    precision: float | None

    @property
    def _p(self) -> Nesting:
        return self.guarantee.nesting

    @cached_property
    def _optimiser(self) -> Optimiser:
        numbers = {name: as_plain(x) for name, x in self._p.parameters.items()}
        return Optimiser(self.function, SPACES, lambda k: numbers | {"k": k})

    @property
    def _moves(self) -> int:
        return self.moves or max(MOVES[0], min(MOVES[1], SAMPLES // self._p.samples))

    def _first(self, problem: NestedProblem, runs: int) -> State:
        return {space: Batch(x, space) for space, x in starts(problem, runs, self.seed).items()}

    def _copies(self, problem: NestedProblem, first: State, **sampling: Any) -> Copies:
        sizes = {space: len(x.array) for space, x in first.items()}
        return Copies(self._optimiser, NestedSetup(problem, sizes, self.seed, **sampling), first["x"].array.shape[1])

    def _probe(self, size: float) -> NestedProblem:
        first = self.place and self._first(self.place.problem, 1)
        sizes = {space: len(first[space].array) if first else DIMENSION - (space == "y") for space in SPACES}
        return NestedProbe(self._p, sizes, size)

    @cached_property
    def _habits(self) -> tuple[float, bool, bool]:
        """Return the optimiser's precision, and say whether it asks f for its gradients, and for its depths."""
        problem = self.place.problem if self.place else self._probe(USUAL)
        (copies := self._copies(problem, first := self._first(problem, 1)))(0, first)
        epsilon = self.precision or min(max(self._optimiser.epsilon, EPSILON), SINGLE)
        return epsilon, bool(copies.logs[0].asked), bool(copies.logs[0].drawn)

    def _experiment(
        self, name: str, problem: NestedProblem, moves: int, shallow: list[bool] | None = None
    ) -> Experiment:
        """The depth of each Neumann series is read off the move. `shallow` notes which were below a legible limit."""
        p, first, chosen = self._p, self._first(problem, 1), deque[int]()
        copies, f = self._copies(problem, first), _AtDepths(problem, 0, range(1), None, Fraction(0))
        count, step = int(p["N"]) if p.is_neumann else 1, nested_step(f, p)

        def theirs(state: Arrays) -> Iterator[Arrays]:
            for k in range(moves):
                new, f.chosen = arrays_of(copies(k, first)), np.arange(count)[None]
                x = step(*(state[space].repeat(count, axis=1) for space in SPACES))[0] if count > 1 else new["x"]
                misses = np.abs(x - new["x"]).max(axis=0)
                chosen.append(int(np.nan_to_num(misses, nan=np.inf).argmin()))
                if (
                    shallow is not None
                    and count > 1
                    and np.ptp(x[:, self._limit - 1 :][:, :2], axis=1).max() > 10 * misses.min()
                ):
                    shallow.append(chosen[-1] < self._limit)
                # The inner loop comes first, so an error in it is reported before its echo in x.
                yield (state := {space: new[space] for space in "yx"})

        def model(k: int, state: Arrays, gain: Floats) -> tuple[Arrays, Arrays]:
            f.chosen = np.full((1, len(COLUMNS)), chosen.popleft())
            x, y = step(state["x"], state["y"])
            new = {"x": state["x"] + gain * (x - state["x"]), "y": y}
            return new, dict(new)

        return Experiment(
            problem=name,
            first=arrays_of(first),
            spaces=SPACES,
            theirs=theirs(arrays_of(first)),
            model=model,
            moves=moves,
            epsilon=self._habits[0],
            growth=2 * p.samples,
            offset=problem.reach,
        )

    @property
    def _limit(self) -> int:
        mu, top = curvatures(self._p)
        return max(1, min(int(self._p["N"]) // 2, int(top / mu)))

    def _recurrence(self, level: float) -> Compared:
        shallow, place = list[bool](), self.place

        def probe(size: float, moves: int) -> Experiment:
            return self._experiment(PROBES, self._probe(size), moves, shallow if size == USUAL else None)

        own = (
            [self._experiment(place.name, place.problem, self._moves)] if place and not place.problem.is_random else []
        )
        compared = at_all_sizes(probe if self._habits[1] or not own else None, own, self._moves, self._moves)
        if shallow and not compared.findings[0].fault:
            event, chance = f"the depth of the series was below {self._limit}", self._limit / int(self._p["N"])
            compared.findings.append(frequency(event, shallow, chance, PROBES, level))
        return compared

    def _descent(self, place: NamedNested, level: float, step: Step | None = None) -> Finding:
        problem, (epsilon, _, draws_depths) = place.problem, self._habits
        has_depths = self._p.is_neumann and self._p["N"] > 1
        by_chance = bool(place.batch or place.noise or problem.is_random or has_depths)
        # Copies that draw their own depths may seed themselves alike, so one of them is taken.
        first = self._first(
            problem, 1 if has_depths and not draws_depths else self.runs or (RANDOM_RUNS if by_chance else RUNS)
        )
        problem.backend = replace(problem.backend, epsilon=epsilon)
        guarantee = replace(self.guarantee, nesting=self._p.with_(**ANY_START))
        monitor = DescentMonitor(problem, guarantee, first, self._moves, level if by_chance else None)
        step, width = step or self._copies(problem, first, batch=place.batch, noise=place.noise), 10**4
        (seen,) = drive(
            EveryStep(step, first, partial(nested_readings, problem), width, self._moves, silent), [monitor]
        )
        return finding_of(seen, Finding(check="problems", problem=place.name), seen.quantity, by_chance=by_chance)

    def examined(self, checks: Collection[str], false_alarm: float) -> Compared:
        compared = self._recurrence(false_alarm / 2) if "recurrence" in checks else Compared()
        if self.place and "problems" in checks:
            compared.findings.insert(0, self._descent(self.place, false_alarm / 2))
            if compared.power.early > 1 and self._descent(self.place, false_alarm / 2, standing_still(SPACES)).fault:
                compared.power = Power(1.0)
        return compared
