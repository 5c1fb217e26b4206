"""Shows progress on standard error: a bar on a terminal, an occasional line in a log, and nothing for short work."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from ratecert.solvers.arrays.progress import Progress

QUIET_SECONDS, BAR_SECONDS, LINE_SECONDS = 1.0, 0.1, 5.0


def _bar() -> Any:
    from rich.console import Console
    from rich.progress import Progress as Bar

    bar = Bar(console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False)
    bar.add_task("")
    return bar


@contextmanager
def progress_display() -> Iterator[Progress]:
    due, bar = time.monotonic() + QUIET_SECONDS, None

    def report(stage: str, done: int, total: int | None) -> None:
        nonlocal due, bar
        if time.monotonic() < due:
            return
        if not sys.stderr.isatty():
            due = time.monotonic() + LINE_SECONDS
            share = f": {100 * done // total}%" if total else f": {done} tried" if done else ""
            print(stage + share, file=sys.stderr, flush=True)
            return
        due, bar = time.monotonic() + BAR_SECONDS, bar or stack.enter_context(_bar())
        (task,) = bar.tasks
        if task.description != stage:
            bar.remove_task(task.id)
            bar.add_task(stage, total=total)
        bar.update(bar.task_ids[0], completed=done, refresh=True)

    with ExitStack() as stack:
        yield report
