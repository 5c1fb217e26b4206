"""Defines what the checks of an optimiser found."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any, Self


@dataclass(frozen=True, kw_only=True)
class Finding:
    """A finding is of one `check` on one `problem`. With a `fault`, `observed` exceeded `allowed` at that `step`.

    `suspect` then says which assumption most likely broke, and `points` are those that show it, if any do.
    """

    check: str
    problem: str
    fault: str | None = None
    step: int | None = None
    observed: float | None = None
    allowed: float | None = None
    slack: float | None = None
    p_value: float | None = None
    suspect: str | None = None
    points: Sequence[Any] = field(default=(), repr=False)

    def __str__(self) -> str:
        slack = f", with the bound {self.slack:.3g} times what was observed" if self.slack else ""
        return f"{self.check}, on {self.problem}: {self.fault or 'kept' + slack}"


@dataclass(frozen=True)
class Power:
    """A relative error in the step would be caught from these sizes on: from the start, or late in so many `steps`."""

    early: float = inf
    late: float = inf
    steps: int = 0

    @classmethod
    def of(cls, early: float, late: float, *, steps: int) -> Self:
        """Take the allowances that an error of 1 stands out by. Rounding may hide one, so an error needs two."""
        return cls(2 / early if early else inf, 2 / late if late else inf, steps)


@dataclass(frozen=True, kw_only=True)
class Obedience:
    """A correct optimiser fails any of the `findings` with a probability of at most `false_alarm`.

    A step that is off by the share `smallest_error` would have been caught, where 1 stands for a step of 0.
    `smallest_late_error` is the same for an error that begins in the last quarter of the `compared_steps`.
    """

    findings: Sequence[Finding]
    seed: int
    false_alarm: float
    warnings: Sequence[str] = ()
    smallest_error: float | None = None
    smallest_late_error: float | None = None
    compared_steps: int = 0

    def _power(self) -> str:
        text = f"Power: a step that is off by a share of {self.smallest_error:.2g} would have been caught"
        if self.smallest_late_error is None:
            late = f", but rounding could hide one late in the {self.compared_steps:,} steps"
            return f"{text}{late if self.compared_steps else ''}."
        return f"{text}, or by {self.smallest_late_error:.2g} in the last quarter of {self.compared_steps:,} steps."

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.fault]

    def __str__(self) -> str:
        failures = self.failures
        headline = f"the optimiser fails {len(failures)} of" if failures else "the optimiser keeps all"
        lines = [f"{headline} {len(self.findings)} checks, with seed={self.seed} and false_alarm={self.false_alarm:g}"]
        lines += [f"- {finding}" for finding in failures or self.findings]
        if self.smallest_error and not failures:
            lines.append(self._power())
        if any(finding.check != "power" for finding in failures):
            broken = "the step itself: no sampled points violate the stated constants or variance"
            lines.append(f"Most likely broken is {next((f.suspect for f in failures if f.suspect), broken)}.")
        return "\n".join([*lines, *(f"Warning: {warning}." for warning in self.warnings)])


class Disobeyed(AssertionError):
    """An optimiser broke its certificate. The `report` has every finding."""

    def __init__(self, report: Obedience) -> None:
        super().__init__(report)
        self.report = report
