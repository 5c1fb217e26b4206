"""Plans the run of a variance-reduced method."""

import math
from dataclasses import replace
from functools import partial

from ratecert.api.run.job import Job, require_within_limit
from ratecert.api.run.placement import Placement
from ratecert.api.run.plan import Plan
from ratecert.certificates.axioms.finite_sums import THEOREMS
from ratecert.certificates.axioms.finite_sums.base import FiniteSum
from ratecert.certificates.core.errors import InputError
from ratecert.inputs import constants
from ratecert.inputs.parameters import with_mu
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.execution.epochs import at_rest_for, class_to_pose, constants_for, epochs
from ratecert.solvers.execution.starts import starts
from ratecert.solvers.execution.steppers import AtCheckpoints
from ratecert.solvers.monitors.curves import Curve, initial_size
from ratecert.solvers.monitors.diagnosis.constants import diagnose_theorem
from ratecert.solvers.monitors.expectations import SPANS, ExpectationMonitor
from ratecert.solvers.monitors.readings import first_reading
from ratecert.solvers.monitors.theorem_readings import TheoremGauge
from ratecert.solvers.problems import WITNESS
from ratecert.solvers.problems.sampling import Sampling
from ratecert.verify.engines import engine_for
from ratecert.verify.engines.base import Answer
from ratecert.verify.targets import logarithm

# Unless told, a run goes on until its bound has fallen this far, or for about this many steps, or numbers of state.
FALL, STEPS, NUMBERS = 1e4, 50_000, 10**8


def _iterations(job: Job, theorem: FiniteSum, answer: Answer, size: int) -> int:
    """Return the number of inner steps to run, which makes up whole epochs."""
    if job.passes:
        gradients = job.passes * theorem.n * len(set(theorem.spaces.values()))
        wanted = gradients * theorem.epoch_steps / theorem.cost(theorem.epoch_steps)
    elif job.iterations or (job.options.accuracy and answer.summary.get("iterations")):
        wanted = job.iterations or answer.summary.get("iterations") or 0
    else:
        rounds = math.log(FALL) / max(-logarithm(rate), 1e-9) if (rate := answer.summary.get("rate")) else 10
        wanted = min(math.ceil(rounds) * theorem.period, STEPS, NUMBERS / size)
    iterations = theorem.epoch_steps * max(1, math.ceil(wanted / theorem.epoch_steps))
    require_within_limit(iterations, "iterations")
    return iterations


def plan_epochs(job: Job, placement: Placement, progress: Progress) -> Plan:
    rule = THEOREMS[str(job.spec)]
    job = replace(job, given=with_mu(rule.name, job.given))
    if job.noise or job.batch or job.poser.problem == WITNESS:
        raise InputError(
            f"{rule.name} draws one component at a time, and has no witness: it takes no --noise or --batch"
        )
    job.require_stored_for(rule.name)
    problem = job.poser.pose(placement.backend, [class_to_pose(rule)], job.given, progress).problem
    sampling, runs = Sampling(problem), job.runs(True)
    known, start = constants_for(rule, sampling), starts(problem, runs, job.seed)
    given = known | job.stated(rule.names(), known, {})
    sized = {"gap0": initial_size(problem, start, "gap"), **given} if job.options.accuracy else given
    answer = job.stored or engine_for(rule.name, job.class_, job.options, sized).pose(sized).answer(progress)
    theorem: FiniteSum = answer.subject
    if theorem.n != known["n"]:
        raise InputError(f"n is {theorem.n}, but {job.poser.name} has {known['n']} components")
    first, gauge = at_rest_for(theorem, problem, start), TheoremGauge(theorem, sampling).read
    iterations = _iterations(job, theorem, answer, sum(x.size for x in start.values()))
    count, per_round = (steps // theorem.epoch_steps for steps in (iterations, theorem.period))
    monitor = ExpectationMonitor(
        first_reading(gauge, first), answer.guarantee, count, job.false_alarm, (*SPANS, per_round)
    )
    placement.size_up(iterations, runs, is_random=True)
    placement.fused(None)
    states = epochs(theorem, sampling, first, iterations, placement.draws(runs), progress)
    curve = Curve(problem, first, iterations, theorem.cost) if job.passes else None
    warnings = [*problem.warnings, *constants.overclaims(known, theorem.parameters, ("mu", "L")), *placement.warnings]
    if answer.claim and iterations < theorem.period:
        warnings.append(f"a restart takes {theorem.period:,} steps, so this run shows only that no epoch raises E V")
    return Plan(
        answer=answer,
        stepper=AtCheckpoints(((k, curve.note(k, state)) for k, state in states) if curve else states, gauge),
        monitor=monitor,
        backend=problem.backend,
        warnings=warnings,
        noise=job.noise,
        cost=theorem.cost,
        suspect=partial(diagnose_theorem, theorem, sampling, start),
        curve=curve.points if curve else (),
    )
