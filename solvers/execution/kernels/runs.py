"""Advances a run in a kernel, which measures V at each checkpoint or, without noise, after every step."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ratecert.certificates.methods.recurrence import State
from ratecert.solvers.arrays.draws import Draws
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.execution.kernels.devices import Device
from ratecert.solvers.execution.kernels.fused import Fused, as_state
from ratecert.solvers.execution.stepping import Step
from ratecert.solvers.monitors.contraction import Watch, Watched
from ratecert.solvers.monitors.readings import Gauge, Reading

# A stepping gives the step that takes its random numbers from these draws.
Stepping = Callable[[Draws], Step]


@dataclass
class KernelRun:
    """A kernel run is the work that a kernel is traced from. The kernel is then read every `stride` steps."""

    stepping: Stepping
    gauge: Gauge
    first: State
    seed: int
    iterations: int
    stride: int
    progress: Progress

    def state_of(self, arrays: Sequence[Any]) -> State:
        return as_state({name: variable.space for name, variable in self.first.items()}, arrays)

    def stepped(self, arrays: list[Any], k: Any, draws: Draws) -> list[Any]:
        return [new.array for new in self.stepping(draws)(k, self.state_of(arrays)).values()]

    def read(self, arrays: list[Any]) -> Reading:
        return self.gauge(self.state_of(arrays))

    def rows(self, fused: Fused) -> Iterator[tuple[range, Floats]]:
        for k in range(0, self.iterations, self.stride):
            end = min(k + self.stride, self.iterations)
            yield range(k + 1, end + 1), fused.advance(end, self.progress, self.iterations)


class KernelAtCheckpoints:
    def __init__(self, device: Device, run: KernelRun) -> None:
        self._run = run
        self._fused = Fused(device, [x.array for x in run.first.values()], run.stepped, run.read, run.seed)

    def readings(self) -> Iterator[tuple[range, Reading]]:
        return ((steps, Reading(*rows)) for steps, rows in self._run.rows(self._fused))

    @property
    def state(self) -> State:
        return self._run.state_of(self._fused.arrays())


class KernelEveryStep:
    """This stepper's kernel holds sqrt(V) to the `factor` in every step, from the reading at the `start`."""

    def __init__(self, device: Device, run: KernelRun, start: Reading, factor: float) -> None:
        def step(arrays: list[Any], k: Any, draws: Draws) -> list[Any]:
            after = run.stepped(arrays, k, draws)
            return [*after, *Watch(*arrays[len(run.first) :]).after(run.read(after), k + 1, factor)]

        first = [*(x.array for x in run.first.values()), *Watch.at_start(start)[:, None]]
        self._run, self._fused = run, Fused(device, first, step, lambda arrays: run.read(arrays)[:1], run.seed)

    def _record(self) -> Watch:
        return Watch(*(row[0] for row in self._fused.arrays()[len(self._run.first) :]))

    def readings(self) -> Iterator[tuple[range, Watched]]:
        return ((steps, Watched(low, self._record)) for steps, (low,) in self._run.rows(self._fused))

    @property
    def state(self) -> State:
        return self._run.state_of(self._fused.arrays())
