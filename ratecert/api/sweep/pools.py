"""Answers many cells at once, on this machine or on a cluster. One that dies or overruns is unknown."""

import multiprocessing
import time
from collections.abc import Generator, Iterable
from concurrent.futures import CancelledError
from itertools import islice
from multiprocessing.connection import wait

from ratecert.api.sweep.cells import Answer, Cell, preload, unknown
from ratecert.certificates.core.errors import InputError
from ratecert.runtime.clusters import connected, threads_of
from ratecert.solvers.arrays.progress import silent
from ratecert.verify.worker import Unfinished, Worker

Numbered = Iterable[tuple[int, Cell]]
# So many tasks wait on the scheduler, for each thread of the cluster.
QUEUED = 8
TIMED_OUT = "the cell reached its time limit of"


def locally(cells: Numbered, seconds: float, workers: int) -> Generator[tuple[int, Answer], None, None]:
    preload()
    waiting, running = iter(cells), dict[int, tuple[Worker[Answer], float]]()
    try:
        while True:
            for number, cell in islice(waiting, workers - len(running)):
                running[number] = Worker(cell), time.monotonic() + seconds
            if not running:
                return
            soonest = min(deadline for _, deadline in running.values()) - time.monotonic()
            ready = wait([worker.pipe for worker, _ in running.values()], min(max(soonest, 0), 60))
            for number, (worker, deadline) in list(running.items()):
                if worker.pipe in ready or time.monotonic() >= deadline:
                    with running.pop(number)[0]:
                        answer = _collected(worker) if worker.pipe in ready else unknown(f"{TIMED_OUT} {seconds:g} s")
                    yield number, answer
    finally:
        for worker, _ in running.values():
            worker.stop()


def _collected(worker: Worker[Answer]) -> Answer:
    try:
        return worker.answer(60, silent)
    except Unfinished as reason:
        return unknown(str(reason))


def _on_a_worker(number: int, cell: Cell, seconds: float) -> tuple[int, Answer]:
    # Dask starts its workers as daemons, and those may have no children.
    multiprocessing.current_process().daemon = False
    (answered,) = locally([(number, cell)], seconds, 1)
    return answered


def on_a_cluster(cells: Numbered, seconds: float, address: str) -> Generator[tuple[int, Answer], None, None]:
    with connected(address) as client:
        from distributed import as_completed

        waiting, numbers, finished = iter(cells), dict[str, int](), as_completed(loop=client.loop)

        def submit(count: int) -> None:
            for number, cell in islice(waiting, count):
                finished.add(task := client.submit(_on_a_worker, number, cell, seconds, pure=False))
                numbers[task.key] = number

        submit(QUEUED * threads_of(client))
        for task in finished:
            number = numbers.pop(task.key)
            try:
                answer = task.result()[1]
            except (CancelledError, OSError):
                raise InputError("the scheduler was lost: give the same command again to resume") from None
            except Exception as error:
                answer = unknown(f"the cell failed on the cluster ({type(error).__name__}: {str(error)[:200]})")
            yield number, answer
            submit(1)
