"""Defines the guards that every command shares: on the time limit, counts, and files that are about to be written."""

import gc
import math
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Self, TypeVar

from ratecert.certificates.core.errors import InputError, quoted
from ratecert.certificates.format.files import Location
from ratecert.certificates.format.rationals import Value, exact_text, require_modest
from ratecert.inputs.defaults import GARBAGE_THRESHOLD
from ratecert.inputs.parameters import Parameters
from ratecert.solvers.arrays.progress import Progress, silent

Answer = TypeVar("Answer")


class Interim(str):
    """An interim is a stage of progress that brings the best `answer` so far out of a worker."""

    answer: Any

    def __new__(cls, stage: str, answer: Any = None) -> Self:
        self = super().__new__(cls, stage)
        self.answer = answer
        return self


def require_seconds(timeout: float) -> float:
    if not (isinstance(timeout, int | float) and 0 < timeout < math.inf):
        raise InputError(f"the timeout must be a positive number of seconds, not {quoted(timeout)}")
    return timeout


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    usual = gc.get_threshold()
    gc.set_threshold(usual[0] and max(usual[0], GARBAGE_THRESHOLD))
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@_seldom_collecting()
def limited(
    work: Callable[[Progress], Answer],
    unfinished: Callable[[str], Answer],
    timeout: float | None,
    progress: Progress | None,
) -> Answer:
    """Return the work's answer, or the one that `unfinished` makes of the reason why there is none."""
    if timeout is None:
        return work(progress or silent)
    from ratecert.verify.worker import Unfinished, within

    try:
        return within(require_seconds(timeout), work, progress or silent)
    except Unfinished as reason:
        return unfinished(str(reason))


def best_so_far(
    work: Callable[[Progress], Answer],
    unfinished: Callable[[str], Answer],
    timeout: float | None,
    progress: Progress | None,
) -> Answer:
    """Do as `limited` does, but fall back on the work's last `Interim`, with the reason."""
    kept: list[Any] = []

    def heard(stage: str, done: int, total: int | None) -> None:
        kept.extend([stage.answer] if isinstance(stage, Interim) else [])
        if progress:
            progress(str(stage), done, total)

    def stopped(reason: str) -> Any:
        return replace(kept[-1], reason=f"{reason}, and this is the best so far") if kept else unfinished(reason)

    return limited(work, stopped, timeout, heard)


def count(name: str, value: object, least: int, most: int) -> int | None:
    if value is None:
        return None
    if not isinstance(value, Integral) or isinstance(value, bool) or not least <= int(value) <= most:
        limit = f"{most:,}" if most < 10**30 else f"{most:.0e}".replace("+", "")
        raise InputError(f"{name} must be a whole number from {least} to {limit}, not {quoted(value)}")
    return int(value)


def positive(name: str, value: Value | None, *, or_zero: bool = False) -> Fraction | None:
    if value is None:
        return None
    number = Parameters({name: value}, [name], {}).look_up(name)
    require_modest(name, number)
    if number < 0 or not (number or or_zero):
        raise InputError(f"{name} must be {'at least 0' if or_zero else 'positive'}, not {exact_text(number)}")
    return number


def probability(value: object) -> float:
    if not (isinstance(value, Real) and 1e-300 <= float(value) < 1):
        raise InputError(f"the false-alarm probability must be above 0 and below 1, not {quoted(value)}")
    return float(value)


def require_writable(outputs: Mapping[str, Location | None], inputs: Mapping[str, Location | None]) -> None:
    """Before long work, refuse an output that cannot be written or that would replace another file in use."""
    taken = {Path(path).resolve(): option for option, path in inputs.items() if path is not None}
    for option, path in outputs.items():
        if path is None:
            continue
        target = Path(path).resolve()
        if target in taken:
            other = "the method" if taken[target] == "method" else f"--{taken[target]}"
            raise InputError(f"--{option} and {other} name the same file, {path}")
        if os.path.exists(target) and not target.is_file():  # noqa: PTH110 - Path.exists raises on a long name
            raise InputError(f"cannot write {path}: it is a folder or a device, not a file")
        if not os.access(target.parent, os.W_OK) or not target.parent.is_dir():
            raise InputError(f"cannot write {path}: its folder is missing or read-only")
        taken[target] = option
