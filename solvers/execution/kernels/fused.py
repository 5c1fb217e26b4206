"""Advances an ensemble in a kernel."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from ratecert.certificates.methods.recurrence import State
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.nodes import Untraceable
from ratecert.solvers.arrays.progress import Progress, silent
from ratecert.solvers.execution.kernels.devices import Device, Launch, padded
from ratecert.solvers.execution.kernels.programs import Measure, Step, compiled


def as_state(spaces: Mapping[str, str], arrays: Sequence[Any]) -> State:
    """Make a state from the leading arrays, one for each variable."""
    return {name: Batch(array, space) for (name, space), array in zip(spaces.items(), arrays, strict=False)}


class Fused:
    """A fused ensemble is advanced by one kernel. The `first` arrays have a column for each run.

    The constructor raises `Untraceable` for work that is better left to arrays.
    """

    def __init__(self, device: Device, first: Sequence[Floats], step: Step, measure: Measure, seed: int) -> None:
        self.program = program = compiled([len(array) for array in first], first[0].shape[1], step, measure)
        if program.side > device.most_side or program.held > device.most_held:
            raise Untraceable(f"a run holds {program.held:,} numbers, with matrices of side {program.side}")
        self._device, self._kernel, self._seed = device, device.kernel(program.source, program.constants), seed
        self.steps, self._runs, self._rows = 0, first[0].shape[1], sum(program.sizes)
        rows = np.vstack([*first, np.zeros((program.readings, self._runs))])
        spare = padded(self._runs, program.tile) - self._runs
        self._array = device.xp.asarray(np.ascontiguousarray(np.pad(rows, ((0, 0), (0, spare)), "edge")))

    def advance(self, until: int, progress: Progress = silent, total: int | None = None) -> Floats:
        """Run until that step and return the readings, one in each row. A launch is short, so that Ctrl-C is heard."""
        most = max(1, self._device.most_work // (self.program.work * self._array.shape[1]))
        while True:
            steps = min(most, until - self.steps)
            work, tile = steps * self.program.work, self.program.tile
            self._kernel(self._array, Launch(self._seed, 0, self.steps, self.steps + steps, work, tile))
            self.steps += steps
            readings = self._device.to_host(self._array[self._rows :, : self._runs])
            progress("running", self.steps, total)
            if self.steps == until:
                return readings

    def arrays(self) -> list[Floats]:
        whole = self._device.to_host(self._array[: self._rows, : self._runs])
        return np.split(whole, list(accumulate(self.program.sizes))[:-1])
