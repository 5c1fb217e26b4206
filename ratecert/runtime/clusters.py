"""Runs work on a Dask cluster. Every task is a pure function, so one that is lost with its worker is done again."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np

from ratecert.certificates.core.errors import InputError, quoted
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.execution.kernels.devices import Cpu, Device, Kernel, Launch, shares

WAIT_SECONDS = 15


@contextmanager
def connected(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ModuleNotFoundError:
        raise InputError("--scheduler needs Dask: install ratecert with its extra [cluster]") from None
    try:
        client = Client(address or "none given", timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"no Dask scheduler answers at {quoted(address)} ({str(error)[:100]})") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
        except TimeoutError:
            raise InputError(f"the Dask scheduler at {quoted(address)} has no workers") from None
        try:
            client.run(find_spec, "ratecert.runtime.clusters")
        except ImportError as error:
            raise InputError(f"ratecert must be installed on every worker ({error})") from None
        yield client


def threads_of(client: Any) -> int:
    return max(1, int(sum(client.nthreads().values())))


def _advanced(source: str, constants: Floats, columns: Floats, job: Launch) -> Floats:
    Cpu(1).kernel(source, constants)(array := np.array(columns, order="C"), job)
    return array


class Cluster(Device):
    """A cluster splits the runs among its workers' threads. Each builds the kernel for its own processor."""

    most_side = 10**6

    def __init__(self, client: Any) -> None:
        self._client, self._parts = client, threads_of(client)
        self.most_work = 10 * Cpu.most_work * self._parts

    def kernel(self, source: str, constants: Floats) -> Kernel:
        def launch(array: Floats, job: Launch) -> None:
            submit = partial(self._client.submit, _advanced, source, constants, pure=False)
            parts = shares(array.shape[1], self._parts, job.tile)
            tasks = [submit(array[:, a:b], job._replace(first_run=job.first_run + a)) for a, b in parts]
            array[:] = np.hstack(self._client.gather(tasks))

        return launch
