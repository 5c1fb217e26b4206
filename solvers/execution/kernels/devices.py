"""Defines where a kernel runs. Its array has a column for each run, and stays there between launches."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property, partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ratecert.solvers.arrays.draws import UNIFORMS, WIDTHS, Draws
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.execution.kernels.builds import built
from ratecert.solvers.execution.kernels.programs import TILE, source_of

# This is a multiple of the runs in a vector, on every processor.
LANES = 4
# A thread is worth waking for so many operations.
SHARED_FROM, THREADS_IN_BLOCK = 500_000, 128


class Launch(NamedTuple):
    """A launch is one call of a kernel. Its first column is `first_run`, and each run takes about `work` operations."""

    seed: int
    first_run: int
    since: int
    until: int
    work: int
    tile: int
    # A GPU gives each run so many threads.
    threads: int = 1


Kernel = Callable[[Any, Launch], None]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def padded(runs: int, tile: int) -> int:
    """Round a number of runs up to whole tiles of columns."""
    return -(-runs // (LANES * tile)) * LANES * tile


def shares(columns: int, parts: int, tile: int) -> list[tuple[int, int]]:
    ends = sorted({padded(columns * part // parts, tile) for part in range(parts + 1)})
    return list(pairwise(ends))


class Device(ABC):
    xp: Any = np
    # BLAS is the faster past this side of a matrix. The others limit a run's numbers and a launch's operations.
    most_side, most_held, most_work = 32, 20_000, 10**9

    @abstractmethod
    def kernel(self, source: str, constants: Floats) -> Kernel: ...

    def to_host(self, array: Any) -> Floats:
        return np.array(array)

    @cached_property
    def _fills(self) -> list[Kernel]:
        return [
            self.kernel(source_of({"TILE": TILE}, "", "fill.h"), np.array([float(stream)]))
            for stream in range(len(WIDTHS))
        ]

    def _block(self, fills: list[Kernel], stream: int, seed: int, runs: range, position: int, count: int) -> Any:
        """Draw a block of numbers. Uniform ones go to the host, where some problems use them to pick rows."""
        array = self.xp.empty((WIDTHS[stream] * count, padded(len(runs), TILE)))
        fills[stream](array, Launch(seed, runs.start, position, position + count, 160 * count, TILE, count))
        return self.to_host(array[:, : len(runs)]) if stream == UNIFORMS else array[:, : len(runs)]

    def draws(self, seed: int, runs: range) -> Draws:
        return Draws(seed, runs, partial(self._block, self._fills))


@cache
def _threads(_process: int) -> ThreadPoolExecutor:
    """Return the thread pool of a process, since a forked process needs threads of its own."""
    return ThreadPoolExecutor()


class Cpu(Device):
    def __init__(self, threads: int | None = None) -> None:
        self._count = threads or cores()

    def kernel(self, source: str, constants: Floats) -> Kernel:
        function = built(source)

        def launch(array: Floats, job: Launch) -> None:
            def part(begin: int, end: int) -> None:
                function(array.ctypes.data, constants.ctypes.data, pitch, begin, end, *job[:4])

            pitch = array.shape[1]
            own, *others = shares(pitch, min(self._count, 1 + job.work * pitch // SHARED_FROM), job.tile)
            started = [_threads(os.getpid()).submit(part, *columns) for columns in others]
            part(*own)
            for other in started:
                other.result()

        return launch


class Cuda(Device):
    """On a GPU, what a thread holds beyond its registers lies in slow memory, reserved for every thread at once."""

    most_held, most_work = 2000, 10**11

    def __init__(self, cupy: Any) -> None:
        self.xp = cupy

    def to_host(self, array: Any) -> Floats:
        found: Floats = self.xp.asnumpy(array)
        return found

    def kernel(self, source: str, constants: Floats) -> Kernel:
        function, on_device = self.xp.RawKernel(source, "launch"), self.xp.asarray(constants)

        def launch(array: Any, job: Launch) -> None:
            pitch = array.shape[1]
            numbers = *map(np.int64, (pitch, 0, pitch)), np.uint64(job.seed % 2**64), *map(np.int64, job[1:4])
            function((-(-pitch * job.threads // THREADS_IN_BLOCK),), (THREADS_IN_BLOCK,), (array, on_device, *numbers))

        return launch
