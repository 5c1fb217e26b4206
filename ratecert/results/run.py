"""Defines what a run showed, as a result and in words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import Any, Literal

from ratecert.certificates.axioms.classes import FINITE
from ratecert.certificates.core.errors import counted
from ratecert.results.certification import Certification
from ratecert.solvers.problems.stated import estimated_text


@dataclass(frozen=True, kw_only=True)
class Run:
    """`trace` holds about a thousand pairs (k, the largest V_k/V_0 among the runs), and `final` the last iterates.

    `slack` is the bound over that V at `slack_step`, the last step at which V stood clear of rounding.
    `slowest_step` is the largest V_k/V_(k-1) that was seen. `violation` is the first step that broke the bound.
    Over a horizon the metric stands for V, and `attained` is the greatest ratio of the measure to the initial quantity.

    A bound on an expectation is judged at the level `false_alarm`, and is violated if `p_value` falls to that. Then
    `trace` and `slack` are of the mean V, and `ceiling` traces its bound. `suspect` shows a constant that is broken.
    `cost` counts each run's component gradients. Unless the steps were `fused` into a kernel, `notice` may say why.

    `estimated` names what was estimated of the problem. The certificate is then for a class that it may not lie in.

    On a finite sum, the mean metric fell by the factor `reduction` in `observed_steps`, and the rate promises that from
    the same starts in `certified_steps`. Where coins decide the `cost`, it is the mean over the runs.

    On a nested problem, `observed` is the mean squared gradient, which `trace` follows. `descent` holds (k, the mean
    V, its bound), and `attained` is the greatest share of its allowance that one step used.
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
    reduction: float | None = None
    observed_steps: int | None = None
    certified_steps: int | None = None
    reason: str | None = None
    warnings: Sequence[str] = ()
    estimated: Sequence[str] = ()
    trace: Sequence[tuple[int, float]] = field(default=(), repr=False)
    ceiling: Sequence[tuple[int, float]] = field(default=(), repr=False)
    curve: Sequence[tuple[int, float]] = field(default=(), repr=False)
    descent: Sequence[tuple[int, float, float]] = field(default=(), repr=False)
    final: Mapping[str, Any] = field(default_factory=dict, repr=False)
    # `assert_obeys` poses the same problem again from this.
    _job: Any = field(default=None, repr=False, compare=False)

    @property
    def _stored(self) -> object:
        return self.certification and self.certification._stored

    def to_json(self) -> dict[str, Any]:
        """Return what `--json` prints: the certificate's fields, with its verdict as `certified`, and the run's."""
        own = {
            item.name: getattr(self, item.name) for item in fields(self) if item.repr and item.name != "certification"
        }
        own["noise"] = None if self.noise is None else str(self.noise)
        if not self.estimated:
            del own["estimated"]
        if self.certification is None:
            return own
        certified = "unknown" if self.estimated else self.certification.verdict
        return self.certification.to_json() | {"certified": certified} | own

    def _paces(self) -> str:
        metric = self.certification.metric if self.certification else "metric"
        text = f"Steps: the mean {metric} fell by a factor of {self.reduction:.3g} in {self.observed_steps:,}."
        if not (self.certified_steps and self.observed_steps):
            return text
        times = self.certified_steps / self.observed_steps
        return f"{text} The certificate promises that in {self.certified_steps:,}, which is {times:.3g} times as many."

    def __str__(self) -> str:
        runs = f"{counted(self.seeds, 'run')} of {self.iterations} steps on {self.problem}"
        horizon = self.certification and self.certification.horizon
        held = f"V contracted at the certified rate in every step of {runs}"
        if self.ceiling:
            held = f"the bound on {'E V' if self.false_alarm else 'V'} was kept in {runs}"
        if self.descent:
            held = f"the mean squared gradient kept its bound, and V its descent at every step, in {runs}"
        if horizon:
            held = f"the bound was kept in {runs}"
            if self.iterations > horizon:
                held += f", started again after each {horizon}"
        lines = [f"{self.verdict}: {self.reason or held}"]
        if self.estimated:
            lines[0] = f"{self.verdict} on estimates: {self.reason or held.replace('certified rate', 'rate')}"
            lines.append(f"Note: {estimated_text(self.estimated)}.")
        if self.suspect:
            lines.append(f"Most likely broken is {self.suspect}.")
        if self.false_alarm and self.p_value is not None:
            lines.append(
                f"Test: p = {self.p_value:.2g} with the seed {self.seed}. A true bound is called violated with a "
                f"probability of at most {self.false_alarm:g}, over all checkpoints together."
            )
        if self.cost and (self.batch or (self.certification and self.certification.per in ("restart", "epoch"))):
            lines.append(f"Cost: {self.cost:,} component gradients in each run.")
        elif self.cost and self.certification and self.certification.class_.startswith(FINITE):
            lines.append(f"Cost: {self.cost:,} component gradients in a run, on average.")
        if self.reduction:
            lines.append(self._paces())
        if self.observed is not None:
            times = f" The bound is {self.slack:.3g} times that." if self.slack else ""
            lines.append(f"Observed: the mean squared gradient is {self.observed:.4g}.{times}")
        elif self.slack is not None:
            observed = (
                f"{self.slack:.6g} times what was observed" if horizon else f"{self.slack:.3g} times the observed V"
            )
            lines.append(f"Slack: at step {self.slack_step} the bound is {observed}.")
        if self.notice or self.fused:
            lines.append(self.notice or f"The steps ran in a fused kernel on {self.backend}.")
        if self.slowest_step is not None and self.slowest_step < 1:
            lines.append(f"The slowest step multiplied V by 1 - {1 - self.slowest_step:.3g}.")
        title = "For a problem that has those constants" if self.estimated else "Certificate"
        return "\n".join([*lines, f"{title}: {self.certification}"] if self.certification else lines)
