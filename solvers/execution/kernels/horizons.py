"""Runs a whole horizon, with all that is measured of it, as one step of a kernel."""

from collections.abc import Callable, Mapping
from typing import Any

from ratecert.certificates.methods.recurrence import State
from ratecert.solvers.arrays.draws import Draws
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.execution.kernels.devices import Device
from ratecert.solvers.execution.kernels.fused import Fused, as_state
from ratecert.solvers.execution.restarts import Runner
from ratecert.solvers.monitors.horizon import Stretch


class FusedRunner:
    """A kernel runs each horizon, and holds the starts, the runner's `shift`, the last state and the last `Stretch`."""

    def __init__(
        self,
        device: Device,
        runner: Callable[[Mapping[str, Any], Draws], Runner],
        first: Mapping[str, Floats],
        seed: int,
    ) -> None:
        plain = runner(first, Draws(seed, range(1)))
        self._spaces, count, zero = plain.setting.recurrence.spaces, len(first), 0 * first["x"][:1]

        def step(arrays: list[Any], _: Any, draws: Draws) -> list[Any]:
            traced = runner(dict(zip(first, arrays, strict=False)), draws)
            traced.shift = arrays[count]
            *numbers, metrics = traced.stretch()
            vectors = [traced.starts[space].array for space in first]
            return [*vectors, traced.shift, *(traced.state[name].array for name in self._spaces), *numbers, *metrics]

        held = len(Stretch._fields) - 1 + plain.measure.horizon
        arrays = [*first.values(), zero, *(first[space] for space in self._spaces.values()), *[zero] * held]
        self._fused, self._skipped = Fused(device, arrays, step, lambda arrays: arrays[-held:], seed), count + 1

    def stretch(self) -> Stretch:
        initial, observed, allowed, noise, *metrics = self._fused.advance(self._fused.steps + 1)
        return Stretch(initial, observed, allowed, noise, metrics)

    @property
    def state(self) -> State:
        return as_state(self._spaces, self._fused.arrays()[self._skipped :])
