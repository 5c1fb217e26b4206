"""What a run showed, as a result and in words."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal

from ratecert.certificates.rationals import UP, decimal_text
from ratecert.certifying import Certification

if TYPE_CHECKING:
    from ratecert.solvers.judge import Judge

# A run shows little if its bound has not halved, or if its slowest step gains this many times the certified gap.
TOO_SLACK = 100


@dataclass(frozen=True, kw_only=True)
class Run:
    """`trace` holds about a thousand pairs (k, the largest V_k/V_0 among the runs), and `final` the last iterates.

    `slack` is the bound over that V at `slack_step`, the last step at which V stood clear of rounding.
    `slowest_step` is the largest V_k/V_(k-1) that was seen. `violation` is the first step that broke the bound.
    """

    verdict: Literal["held", "violated", "inconclusive", "unknown"]
    problem: str
    backend: str
    seeds: int
    iterations: int = 0
    certification: Certification | None = None
    violation: int | None = None
    slack: float | None = None
    slack_step: int | None = None
    slowest_step: float | None = None
    reason: str | None = None
    warnings: Sequence[str] = ()
    trace: Sequence[tuple[int, float]] = field(default=(), repr=False)
    final: Mapping[str, Any] = field(default_factory=dict, repr=False)

    @property
    def _stored(self) -> object:
        return self.certification and self.certification._stored

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints: the certificate's fields, with its verdict as `certified`, and the run's."""
        own = {name: value for name, value in vars(self).items() if name not in ("certification", "trace", "final")}
        if self.certification is None:
            return own
        return self.certification.to_json() | {"certified": self.certification.verdict} | own

    def __str__(self) -> str:
        runs = f"{self.seeds} run{'s' * (self.seeds > 1)} of {self.iterations} steps on {self.problem}"
        lines = [f"{self.verdict}: {self.reason or f'V contracted at the certified rate in every step of {runs}'}"]
        if self.slack is not None:
            lines.append(f"Slack: at step {self.slack_step} the bound is {self.slack:.3g} times the observed V.")
        if self.slowest_step is not None and self.slowest_step < 1:
            lines.append(f"The slowest step multiplied V by 1 - {1 - self.slowest_step:.3g}.")
        return "\n".join([*lines, f"Certificate: {self.certification}"] if self.certification else lines)


def _weaknesses(judge: Judge, rate: Fraction) -> list[str]:
    found, gap = [], 1 - rate
    if judge.steps * judge.log_rate > -math.log(2):
        needed = decimal_text(Fraction(math.log(2)) / gap, UP, 2)
        found.append(f"the run is too short to show much: the bound takes about {needed} steps to halve")
    if judge.resolved is None:
        found.append("V never stood clear of rounding errors, so the run shows little")
    elif judge.slowest_step is not None and 1 - judge.slowest_step > TOO_SLACK * gap:
        times = decimal_text(Fraction(1 - judge.slowest_step) / gap, digits=2)
        found.append(f"the bound is slack here: even the slowest step gains {times} times the certified gap")
    return found


def judged(judge: Judge, certification: Certification, warnings: Sequence[str], **facts: Any) -> Run:
    facts |= {"certification": certification, "iterations": judge.steps, "trace": judge.trace}
    overflow = f"the run overflowed at step {judge.overflow}"
    if certification.rate is None:
        fault = "do not converge on some member of the class" if certification.evidence else "have no certificate"
        reason = f"these steps {fault}, so there is no bound to hold the run to"
        return Run(
            verdict="inconclusive", reason=reason + f"; {overflow}" * bool(judge.overflow), warnings=warnings, **facts
        )
    advice = "most likely because the constants do not hold for this problem"
    if broken := judge.violation:
        reason = (
            f"step {broken.step} of run {broken.run} was the first to break the bound: "
            f"V = {broken.observed:.9g} where at most {broken.allowed:.9g} is allowed, {advice}"
        )
        return Run(verdict="violated", violation=broken.step, reason=reason, warnings=warnings, **facts)
    if judge.overflow:
        return Run(
            verdict="violated", violation=judge.overflow, reason=f"{overflow}, {advice}", warnings=warnings, **facts
        )
    if judge.resolved:
        step, observed = judge.resolved
        facts |= {"slack_step": step, "slack": math.exp(step * judge.log_rate) / observed}
    warnings = [*warnings, *_weaknesses(judge, certification.rate)]
    return Run(verdict="held", slowest_step=judge.slowest_step, warnings=warnings, **facts)
