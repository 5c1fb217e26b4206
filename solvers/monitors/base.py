"""A monitor takes the readings of a run as they come, in memory that does not grow, and says what they show."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

TRACE_POINTS = 1000
# sqrt(V) must stand this far above the allowance for a ratio of two readings to mean something.
RESOLVED = 1e4
# A run shows little if the bound is this many times what was seen, or its slowest step gains this many certified gaps.
TOO_SLACK = 100
TINY = 2.2250738585072014e-308
Read = TypeVar("Read", contravariant=True)


@dataclass(frozen=True)
class Violation:
    """A violation is a step of a run, both counted from 1, at which V was `observed` but less was `allowed`.

    With no run, these are means over the runs. `since` is the step from whose V the bound was reckoned, if only one.
    """

    step: int
    run: int | None
    observed: float
    allowed: float
    since: int | None = None

    def in_words(self, quantity: str) -> str:
        since = f", given V at step {self.since}" if self.since is not None else ""
        values = f"{self.observed:.9g} where at most {self.allowed:.9g} is allowed{since}"
        if self.run is None:
            return f"by step {self.step} the runs had broken the bound beyond chance: the mean {quantity} = {values}"
        return f"step {self.step} of run {self.run} was the first to break the bound: {quantity} = {values}"


@dataclass
class Finding:
    """A finding is what a monitor saw. The fields that a `Run` has too mean the same as there.

    A `violation` is of the named `quantity`. `slack` holds a step and the bound over what was seen there, and the
    `weaknesses` say why a run that held may still show little.
    """

    quantity: str = "V"
    steps: int = 0
    violation: Violation | None = None
    overflow: int | None = None
    false_alarm: float | None = None
    chance: float = 1.0
    slack: tuple[int, float] | None = None
    slowest_step: float | None = None
    attained: float | None = None
    observed: float | None = None
    trace: list[tuple[int, float]] = field(default_factory=list)
    ceiling: Sequence[tuple[int, float]] = ()
    descent: Sequence[tuple[int, float, float]] = ()
    weaknesses: Sequence[str] = ()


class Monitor(ABC, Generic[Read]):
    found: Finding

    @abstractmethod
    def observe(self, steps: range, reading: Read) -> None:
        """Take what was read in these steps, which are counted from 1."""

    @property
    def finished(self) -> bool:
        """Say whether further readings would tell nothing."""
        return self.found.overflow is not None

    def finding(self) -> Finding:
        return self.found


def lost_in_rounding(quantity: str = "V") -> str:
    return f"{quantity} never stood clear of rounding errors, so the run shows little"
