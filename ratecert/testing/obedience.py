"""Defines what the checks of an optimiser found."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any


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


@dataclass(frozen=True, kw_only=True)
class Obedience:
    """A correct optimiser fails any of the `findings` with a probability of at most `false_alarm`."""

    findings: Sequence[Finding]
    seed: int
    false_alarm: float
    warnings: Sequence[str] = ()

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.fault]

    def __str__(self) -> str:
        failures = self.failures
        headline = f"the optimiser fails {len(failures)} of" if failures else "the optimiser keeps all"
        lines = [f"{headline} {len(self.findings)} checks, with seed={self.seed} and false_alarm={self.false_alarm:g}"]
        lines += [f"- {finding}" for finding in failures or self.findings]
        if failures:
            broken = "the step itself: no sampled points violate the stated constants or variance"
            lines.append(f"Most likely broken is {next((f.suspect for f in failures if f.suspect), broken)}.")
        return "\n".join([*lines, *(f"Warning: {warning}." for warning in self.warnings)])


class Disobeyed(AssertionError):
    """An optimiser broke its certificate. The `report` has every finding."""

    def __init__(self, report: Obedience) -> None:
        super().__init__(report)
        self.report = report
