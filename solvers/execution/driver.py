"""Drives every run: a stepper gives readings, and monitors hold them to what was guaranteed."""

from collections.abc import Iterator, Sequence
from typing import Protocol, TypeVar

import numpy as np

from ratecert.certificates.methods.recurrence import State
from ratecert.solvers.monitors.base import Finding, Monitor

Given = TypeVar("Given", covariant=True)
Read = TypeVar("Read")


class Stepper(Protocol[Given]):
    """A stepper advances steps, epochs, horizons, a kernel or a user's optimiser, and reads them in batches."""

    def readings(self) -> Iterator[tuple[range, Given]]:
        """Yield the numbers of some further steps, counted from 1, with what was read in them."""

    @property
    def state(self) -> State: ...


def drive(stepper: Stepper[Read], monitors: Sequence[Monitor[Read]]) -> list[Finding]:
    """Run to the end, or until every monitor has finished. An overflow is for the monitors to report."""
    watching = list(monitors)
    with np.errstate(all="ignore"):
        for steps, reading in stepper.readings():
            for monitor in watching:
                monitor.observe(steps, reading)
            if not (watching := [monitor for monitor in watching if not monitor.finished]):
                break
        return [monitor.finding() for monitor in monitors]
