"""Work in a process of its own, since native solvers cannot be interrupted and have ignored their own time limits."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import TypeVar

from ratecert.solvers.progress import Progress

Answer = TypeVar("Answer")


class Unfinished(Exception):
    """The work ran out of time, or its process died."""


def _leave_with_parent() -> None:
    parent = multiprocessing.parent_process()
    if parent is not None:
        parent.join()
        os._exit(1)


def _serve(work: Callable[[Progress], object], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    try:
        pipe.send(("answer", work(lambda *report: pipe.send(("progress", report)))))
    except Exception as error:
        error.add_note(traceback.format_exc())
        try:
            pipe.send(("error", pickle.loads(pickle.dumps(error))))
        except Exception:  # A user's own exception need not survive pickling.
            pipe.send(("error", RuntimeError(error.__notes__[-1])))


def within(seconds: float, work: Callable[[Progress], Answer], progress: Progress) -> Answer:
    """The work's answer, or its exception. The process is ended at the deadline, and on Ctrl-C."""
    deadline = time.monotonic() + seconds
    # Forking lets the work close over a user's lambdas.
    context = multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_serve, args=(work, theirs))
    process.start()
    try:
        theirs.close()
        while (left := deadline - time.monotonic()) > 0:
            if not ours.poll(min(left, 60)):
                continue
            kind, content = ours.recv()
            if kind == "error":
                raise content
            if kind == "answer":
                answer: Answer = content
                return answer
            progress(*content)
        raise Unfinished(f"the time limit of {seconds:g} s was reached")
    except EOFError:
        process.join()
        raise Unfinished(f"the worker process died with status {process.exitcode}") from None
    finally:
        process.kill()
        process.join()
        ours.close()
