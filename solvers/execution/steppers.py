"""Advances an ensemble on arrays, and reads it at checkpoints or after every step."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic

from ratecert.certificates.methods.recurrence import State
from ratecert.solvers.arrays.backends import Backend
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.execution.driver import Read
from ratecert.solvers.execution.stepping import Step
from ratecert.solvers.monitors.readings import Gauge, Reading

# Steps are measured in batches, which spares the device a wait for the host at each one.
BATCH_STEPS, BATCH_NUMBERS = 256, 500_000
# Checkpoints are some steps, each with the state after it.
Checkpoints = Iterator[tuple[int, State]]


def checkpoints(step: Step, state: State, iterations: int, stride: int, progress: Progress) -> Checkpoints:
    for k in range(iterations):
        state = step(k, state)
        if k % BATCH_STEPS == 0:
            progress("running", k, iterations)
        if (k + 1) % stride == 0 or k + 1 == iterations:
            yield k + 1, state


@dataclass
class AtCheckpoints:
    states: Checkpoints
    gauge: Gauge
    state: State = field(default_factory=dict)

    def readings(self) -> Iterator[tuple[range, Reading]]:
        last = 0
        for k, state in self.states:
            self.state = state
            yield range(last + 1, k + 1), self.gauge(state)
            last = k


@dataclass
class EveryStep(Generic[Read]):
    """This stepper reads every step. `read` takes several states at once, and about `width` numbers for each."""

    step: Step
    state: State
    read: Callable[[Sequence[State]], Read]
    width: int
    iterations: int
    progress: Progress
    # Steps that are slow report their progress one by one.
    slow: bool = False

    def readings(self) -> Iterator[tuple[range, Read]]:
        batch = max(1, min(BATCH_STEPS, BATCH_NUMBERS // self.width))
        for first in range(0, self.iterations, batch):
            end, states = min(first + batch, self.iterations), []
            for k in range(first, end):
                if self.slow:
                    self.progress("running", k, self.iterations)
                self.state = self.step(k, self.state)
                states.append(self.state)
            if not self.slow:
                self.progress("running", end, self.iterations)
            yield range(first + 1, end + 1), self.read(states)


def side_by_side(backend: Backend, gauge: Gauge, states: Sequence[State]) -> Reading:
    """Read several states as one wide ensemble, and give the reading the shape (steps, runs)."""

    def joined(name: str) -> Batch:
        stacked = backend.xp.stack([each[name].array for each in states], axis=1)
        return Batch(backend.xp.reshape(stacked, (stacked.shape[0], -1)), states[0][name].space)

    reading = gauge({name: joined(name) for name in states[0]})
    return Reading(*(part.reshape(len(states), -1) for part in reading))
