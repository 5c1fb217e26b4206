"""Plans the run of a step that draws components of a finite sum."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

from ratecert.api.run.job import Job, require_within_limit
from ratecert.api.run.placement import Placement
from ratecert.api.run.plan import Plan
from ratecert.api.run.preparing import Prepared
from ratecert.certificates.methods.base import Method
from ratecert.certificates.methods.draws import costs, gradient_shares
from ratecert.certificates.methods.recurrence import State
from ratecert.certificates.settings.setting import Setting
from ratecert.inputs.defaults import ITERATIONS
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.execution.drawn_steps import DrawnSteps
from ratecert.solvers.execution.starts import at_rest_with_tables
from ratecert.solvers.execution.steppers import AtCheckpoints, checkpoints
from ratecert.solvers.monitors.curves import Curve
from ratecert.solvers.monitors.diagnosis.constants import diagnose_finite_sum
from ratecert.solvers.monitors.expectations import CHECKPOINTS, ExpectationMonitor
from ratecert.solvers.monitors.finite_readings import finite_gauge
from ratecert.solvers.monitors.guarantees import log_rate
from ratecert.solvers.monitors.pace import REDUCTION, Pace
from ratecert.solvers.monitors.readings import first_reading
from ratecert.solvers.problems.sampling import Sampling

# Unless told, a run goes on until its bound has fallen by `REDUCTION`, or for this many steps, or numbers of state.
STEPS, NUMBERS = 20_000, 10**8
# A reading takes a pass over the components, so a short run takes few: ten in n steps, and this many at least.
FEWEST_CHECKPOINTS = 20
# The steps to a smaller fall of the metric say nothing of a rate.
LEAST_REDUCTION = 2


def _iterations(job: Job, prepared: Prepared) -> int:
    setting: Setting = prepared.answer.subject.first
    summary, n = prepared.answer.summary, setting.parameters["n"]
    if job.passes:
        left = job.passes * n * len(prepared.start) - (setting.function_class.cost(setting.recurrence, 0) or 0)
        return max(1, math.ceil(left / (costs(setting.recurrence, n)[0] or 1)))
    if asked := job.iterations or (job.options.accuracy and summary.get("iterations")):
        return asked
    wanted = math.log(REDUCTION) / max(-log_rate(rate), 1e-9) if (rate := summary.get("rate")) else ITERATIONS
    return math.ceil(min(wanted, STEPS, NUMBERS / sum(x.size for x in prepared.start.values())))


def plan_drawn(
    job: Job, method: Method, prepared: Prepared, sampling: Sampling, placement: Placement, progress: Progress
) -> Plan:
    answer, problem, n, runs = prepared.answer, sampling.problem, sampling.components.n, prepared.runs
    setting: Setting = answer.subject.first
    iterations, rate = _iterations(job, prepared), answer.summary.get("rate") if answer.guarantee else None
    require_within_limit(iterations, "iterations")
    stride = math.ceil(max(iterations / CHECKPOINTS, min(n / 10, iterations / FEWEST_CHECKPOINTS)))
    gauge = finite_gauge(sampling, setting, answer.guarantee)
    first = at_rest_with_tables(sampling, setting, prepared.start)
    start, steps = first_reading(gauge, first), DrawnSteps(method, setting, sampling, placement.draws(runs), runs)
    filling = n if any(gradient_shares(setting.recurrence).values()) else 0

    def cost(k: int) -> int:
        return filling + steps.cost if k else 0

    pace = Pace(problem, setting.function_class.metric_name, first, iterations)
    curve = Curve(problem, first, iterations, cost) if job.passes else None

    def step(k: int, state: Mapping[str, Any]) -> State:
        new = pace.note(k + 1, steps(k, state))
        return curve.note(k + 1, new) if curve else new

    def paces() -> dict[str, Any]:
        if not pace.reduction >= LEAST_REDUCTION:
            return {}
        certified = None if rate is None else pace.promised(rate, start.high)
        return {"reduction": pace.reduction, "observed_steps": pace.steps, "certified_steps": certified}

    return Plan(
        answer=answer,
        stepper=AtCheckpoints(checkpoints(step, first, iterations, stride, progress), gauge),
        monitor=ExpectationMonitor(start, answer.guarantee, math.ceil(iterations / stride), job.false_alarm),
        backend=problem.backend,
        warnings=[*prepared.warnings, *placement.warnings],
        cost=cost,
        suspect=partial(diagnose_finite_sum, setting, sampling, prepared.start),
        curve=curve.points if curve else (),
        paces=paces,
    )
