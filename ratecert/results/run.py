"""What a run showed, as a result and in words."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal

from ratecert.certificates.core.rationals import UP, decimal_text
from ratecert.results.certification import Certification

if TYPE_CHECKING:
    from ratecert.api.run.jobs import Job
    from ratecert.solvers.execution.restarts import Stretches
    from ratecert.solvers.monitors.contraction import Judge, Violation
    from ratecert.solvers.monitors.descent import Judge as NestedJudge
    from ratecert.solvers.monitors.expectations import Expectations

# A run shows little if its bound has not halved, or if its slowest step gains this many times the certified gap.
TOO_SLACK = 100


@dataclass(frozen=True, kw_only=True)
class Run:
    """`trace` holds about a thousand pairs (k, the largest V_k/V_0 among the runs), and `final` the last iterates.

    `slack` is the bound over that V at `slack_step`, the last step at which V stood clear of rounding.
    `slowest_step` is the largest V_k/V_(k-1) that was seen. `violation` is the first step that broke the bound.
    Over a horizon the metric stands for V, and `attained` is the greatest ratio of the measure to the initial quantity.

    A bound on an expectation is judged at the level `false_alarm`, and is violated if `p_value` falls to that. Then
    `trace` and `slack` are of the mean V, and `ceiling` traces its bound. `suspect` shows a constant that is broken.
    `cost` counts each run's component gradients. Unless the steps were `fused` into a kernel, `notice` may say why.

    For alset, `observed` is the mean squared gradient, which `trace` follows. `descent` holds (k, the mean V, its
    bound), and `attained` is the greatest share of its allowance that one step used.
    """

    verdict: Literal["held", "violated", "inconclusive", "unknown"]
    problem: str
    backend: str
    fused: bool = False
    notice: str | None = None
    seeds: int
    seed: int = 0
    noise: Fraction | None = None
    batch: int | None = None
    iterations: int = 0
    cost: int | None = None
    false_alarm: float | None = None
    p_value: float | None = None
    suspect: str | None = None
    certification: Certification | None = None
    violation: int | None = None
    slack: float | None = None
    slack_step: int | None = None
    slowest_step: float | None = None
    attained: float | None = None
    observed: float | None = None
    reason: str | None = None
    warnings: Sequence[str] = ()
    trace: Sequence[tuple[int, float]] = field(default=(), repr=False)
    ceiling: Sequence[tuple[int, float]] = field(default=(), repr=False)
    curve: Sequence[tuple[int, float]] = field(default=(), repr=False)
    descent: Sequence[tuple[int, float, float]] = field(default=(), repr=False)
    final: Mapping[str, Any] = field(default_factory=dict, repr=False)
    _job: Job | None = field(default=None, repr=False, compare=False)

    @property
    def _stored(self) -> object:
        return self.certification and self.certification._stored

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints: the certificate's fields, with its verdict as `certified`, and the run's."""
        own = {
            item.name: getattr(self, item.name) for item in fields(self) if item.repr and item.name != "certification"
        }
        own["noise"] = None if self.noise is None else str(self.noise)
        if self.certification is None:
            return own
        return self.certification.to_json() | {"certified": self.certification.verdict} | own

    def __str__(self) -> str:
        runs = f"{self.seeds} run{'s' * (self.seeds > 1)} of {self.iterations} steps on {self.problem}"
        horizon = self.certification and self.certification.horizon
        held = f"V contracted at the certified rate in every step of {runs}"
        if self.ceiling:
            held = f"the bound on {'E V' if self.false_alarm else 'V'} was kept in {runs}"
        if self.descent:
            held = f"the mean squared gradient kept its bound, and V its descent at every step, in {runs}"
        if horizon:
            held = f"the bound was kept in {runs}" + f", started again after each {horizon}" * (
                self.iterations > horizon
            )
        lines = [f"{self.verdict}: {self.reason or held}"]
        if self.suspect:
            lines.append(f"Most likely broken is {self.suspect}.")
        if self.false_alarm and self.p_value is not None:
            lines.append(
                f"Test: p = {self.p_value:.2g} with the seed {self.seed}. A true bound is called violated with a "
                f"probability of at most {self.false_alarm:g}, over all checkpoints together."
            )
        if self.cost and (self.batch or (self.certification and self.certification.evidence == "theorem")):
            lines.append(f"Cost: {self.cost:,} component gradients in each run.")
        if self.observed is not None:
            times = f" The bound is {self.slack:.3g} times that." if self.slack else ""
            lines.append(f"Observed: the mean squared gradient is {self.observed:.4g}.{times}")
        elif self.slack is not None:
            observed = (
                f"{self.slack:.6g} times what was observed" if horizon else f"{self.slack:.3g} times the observed V"
            )
            lines.append(f"Slack: at step {self.slack_step} the bound is {observed}.")
        lines += [self.notice] if self.notice else [f"The steps ran in a fused kernel on {self.backend}."] * self.fused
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


def violation_text(broken: Violation, quantity: str) -> str:
    since = f", given V at step {broken.since}" if broken.since is not None else ""
    values = f"{broken.observed:.9g} where at most {broken.allowed:.9g} is allowed{since}"
    if broken.run is None:
        return f"by step {broken.step} the runs had broken the bound beyond chance: the mean {quantity} = {values}"
    return f"step {broken.step} of run {broken.run} was the first to break the bound: {quantity} = {values}"


def not_held(
    judge: Judge | Stretches | Expectations | NestedJudge, certification: Certification, quantity: str
) -> dict[str, Any] | None:
    overflow = f"the run overflowed at step {judge.overflow}"
    if certification.verdict != "proved":
        fault = "do not converge on some member of the class" if certification.evidence else "have no certificate"
        reason = f"these steps {fault}, so there is no bound to hold the run to"
        return {"verdict": "inconclusive", "reason": reason + f"; {overflow}" * bool(judge.overflow)}
    advice = "most likely because the constants do not hold for this problem"
    if broken := judge.violation:
        reason = f"{violation_text(broken, quantity)}, {advice}"
        return {"verdict": "violated", "violation": broken.step, "reason": reason}
    return (
        {"verdict": "violated", "violation": judge.overflow, "reason": f"{overflow}, {advice}"}
        if judge.overflow
        else None
    )


def judged(judge: Judge, certification: Certification, warnings: Sequence[str], **facts: Any) -> Run:
    facts |= {"certification": certification, "iterations": judge.steps, "trace": judge.trace}
    if fault := not_held(judge, certification, "V"):
        return Run(warnings=warnings, **fault, **facts)
    if judge.resolved:
        step, observed = judge.resolved
        facts |= {"slack_step": step, "slack": math.exp(step * judge.log_rate) / observed}
    warnings = [*warnings, *_weaknesses(judge, certification.rate or Fraction(0))]
    return Run(verdict="held", slowest_step=judge.slowest_step, warnings=warnings, **facts)


def chances(judge: Expectations | Stretches | NestedJudge, certification: Certification) -> dict[str, float | None]:
    tested = judge.false_alarm and certification.verdict == "proved"
    return {"false_alarm": judge.false_alarm, "p_value": judge.chance if tested else None}


def judged_in_expectation(
    judge: Expectations, certification: Certification, warnings: Sequence[str], **facts: Any
) -> Run:
    facts |= {"certification": certification, "iterations": judge.steps, "trace": judge.trace, "ceiling": judge.ceiling}
    facts |= chances(judge, certification)
    if fault := not_held(judge, certification, "V"):
        return Run(warnings=warnings, **fault, **facts)
    weak = ["the run is too short to show much: the bound has not yet halved V's start"] * (judge.remaining > 0.5)
    if judge.slack is None:
        return Run(
            verdict="held",
            warnings=[*warnings, "V never stood clear of rounding errors, so the run shows little"],
            **facts,
        )
    step, slack = judge.slack
    weak += [f"the bound is slack here: at step {step} it is {slack:.2g} times the mean V"] * (slack > TOO_SLACK)
    return Run(verdict="held", slack=slack, slack_step=step, warnings=[*warnings, *weak], **facts)


def judged_stretches(found: Stretches, certification: Certification, warnings: Sequence[str], **facts: Any) -> Run:
    facts |= {
        "certification": certification,
        "iterations": found.steps,
        "trace": found.trace,
        "attained": found.attained,
        **chances(found, certification),
    }
    if fault := not_held(found, certification, certification.metric or ""):
        return Run(warnings=warnings, **fault, **facts)
    if found.closest is None:
        return Run(
            verdict="held",
            warnings=[*warnings, "the measure never stood clear of rounding errors, so the run shows little"],
            **facts,
        )
    slack, step = 1 / found.closest[0], found.closest[1]
    weak = [f"the bound is slack here: it is at least {slack:.2g} times what was observed"] * (slack > TOO_SLACK)
    return Run(verdict="held", slack=slack, slack_step=step, warnings=[*warnings, *weak], **facts)
