"""Carries out the plan of a run, and judges every run in the same way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from ratecert.api.run.job import Job
from ratecert.api.run.placement import Placement
from ratecert.certificates.methods.recurrence import State
from ratecert.results.certification import certification_of
from ratecert.results.run import Run
from ratecert.solvers.arrays.backends import Backend
from ratecert.solvers.execution.driver import Stepper, drive
from ratecert.solvers.monitors.base import Finding, Monitor
from ratecert.solvers.monitors.diagnosis.suspects import Suspect
from ratecert.solvers.problems.stated import estimated_text
from ratecert.verify.engines.base import Answer


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A plan pairs a stepper, whose state is on the `backend`, with a monitor."""

    answer: Answer
    stepper: Stepper[Any]
    monitor: Monitor[Any]
    backend: Backend
    warnings: Sequence[str]
    noise: Fraction | None = None
    # This gives the component gradients that so many steps take.
    cost: Callable[[int], int | None] = lambda _: None
    # This looks near the last state for a constant that the problem breaks.
    suspect: Callable[[State], Suspect | None] = lambda _: None
    curve: Sequence[tuple[int, float]] = ()
    # This gives the fields of a `Run` that set the certified steps beside the observed ones.
    paces: Callable[[], dict[str, Any]] = dict
    # The problem itself is outside the assumptions, as the answer's reason says.
    unfounded: bool = False
    # A user's problem was found, before the run, not to be as it was stated.
    flaw: Suspect | None = None


def _fault(plan: Plan, found: Finding) -> dict[str, Any] | None:
    """Give the verdict and its reason, unless the run held."""
    claim, overflow = plan.answer.claim, f"the run overflowed at step {found.overflow}"
    if claim is None or claim.verdict != "proved":
        fault = "do not converge on some member of the class" if claim else "have no certificate"
        reason = f"these steps {fault}, so there is no bound to hold the run to"
        if plan.unfounded:
            reason = f"{plan.answer.reason}, so there is no bound to hold it to"
        return {"verdict": "inconclusive", "reason": f"{reason}; {overflow}" if found.overflow else reason}
    advice = "most likely because the constants do not hold for this problem"
    if broken := found.violation:
        return {
            "verdict": "violated",
            "violation": broken.step,
            "reason": f"{broken.in_words(found.quantity)}, {advice}",
        }
    if found.overflow:
        return {"verdict": "violated", "violation": found.overflow, "reason": f"{overflow}, {advice}"}
    return None


def executed(job: Job, plan: Plan, placement: Placement) -> Run:
    (found,) = drive(plan.stepper, [plan.monitor])
    state, certification = plan.stepper.state, certification_of(plan.answer)
    if estimated := job.poser.estimated:
        certification = replace(certification, warnings=[*certification.warnings, estimated_text(estimated)])
    final = {name: plan.backend.to_host(variable.array) for name, variable in state.items()}
    result = Run(
        verdict="held",
        problem=job.poser.name,
        estimated=estimated,
        seeds=next(iter(final.values())).shape[1],
        seed=job.seed,
        noise=plan.noise,
        batch=job.batch,
        iterations=found.steps,
        cost=plan.cost(found.steps),
        false_alarm=found.false_alarm,
        p_value=found.chance if found.false_alarm and certification.verdict == "proved" else None,
        certification=certification,
        attained=found.attained,
        observed=found.observed,
        warnings=plan.warnings,
        trace=found.trace,
        ceiling=found.ceiling,
        curve=plan.curve,
        descent=found.descent,
        final=final,
        **plan.paces(),
        **placement.facts,
    )
    fault = _fault(plan, found)
    if plan.flaw and not (fault and fault["verdict"] == "violated"):
        reason = f"the problem contradicts what was stated of it, in {plan.flaw.name}, so no bound applies to it"
        return replace(result, verdict="violated", reason=reason, suspect=plan.flaw.text)
    if fault:
        suspect = plan.flaw or (plan.suspect(state) if fault["verdict"] == "violated" else None)
        return replace(result, suspect=suspect.text if suspect else None, **fault)
    step, slack = found.slack or (None, None)
    warnings = [*plan.warnings, *found.weaknesses]
    return replace(result, slack=slack, slack_step=step, slowest_step=found.slowest_step, warnings=warnings)
