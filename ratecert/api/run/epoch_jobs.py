"""Certifies, runs and judges a variance-reduced method."""

import math

from ratecert.api.run.jobs import MAX_ITERATIONS, Job
from ratecert.api.run.placement import Placement
from ratecert.api.run.promised import promise_of, with_suspect
from ratecert.certificates.axioms.cited.base import FiniteSum
from ratecert.certificates.core.errors import InputError
from ratecert.inputs import constants
from ratecert.results.certification import Certification
from ratecert.results.run import Run, judged_in_expectation
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.execution.driver import first_reading, follow, starts
from ratecert.solvers.execution.epochs import TheoremGauge, at_rest_for, class_to_pose, constants_for, epochs
from ratecert.solvers.monitors.curves import Curve, initial_size
from ratecert.solvers.monitors.expectations import SPANS, Expectations
from ratecert.solvers.problems import WITNESS
from ratecert.solvers.problems.sampling import Sampling
from ratecert.verify.targets import logarithm

# Unless told, a run goes on until its bound has fallen this far, or for about this many steps, or numbers of state.
FALL, STEPS, NUMBERS = 1e4, 50_000, 10**8


def _iterations(job: Job, theorem: FiniteSum, certified: Certification, size: int) -> int:
    """In whole epochs."""
    if job.passes:
        wanted = (
            job.passes
            * theorem.n
            * len(set(theorem.spaces.values()))
            * theorem.epoch_steps
            / theorem.cost(theorem.epoch_steps)
        )
    elif job.iterations or (job.options.accuracy and certified.iterations):
        wanted = job.iterations or certified.iterations or 0
    else:
        rounds = math.log(FALL) / max(-logarithm(certified.rate), 1e-9) if certified.rate else 10
        wanted = min(math.ceil(rounds) * theorem.period, STEPS, NUMBERS / size)
    iterations = theorem.epoch_steps * max(1, math.ceil(wanted / theorem.epoch_steps))
    if iterations > MAX_ITERATIONS:
        raise InputError(f"that takes {iterations:.3g} iterations, past a run's limit of {MAX_ITERATIONS:,}")
    return iterations


def run_epochs(job: Job, rule: type[FiniteSum], placement: Placement, progress: Progress) -> Run:
    if job.noise or job.batch or job.poser.problem == WITNESS:
        raise InputError(
            f"{rule.name} draws one component at a time, and has no witness: it takes no --noise or --batch"
        )
    if job.stored and job.stored.method != rule.name:
        raise InputError(f"the file is a certificate for {job.stored.method} on {job.stored.class_}")
    problem = job.poser.pose(placement.backend, [class_to_pose(rule)], job.given, progress).problem
    sampling, runs = Sampling(problem), job.runs(True)
    known, start = constants_for(rule, sampling), starts(problem, runs, job.seed)
    given = known | job.stated(rule.names(), known, {})
    sized = {"gap0": initial_size(problem, start, "gap"), **given} if job.options.accuracy else given
    certified = job.stored or job.options.citation(rule, job.class_, sized).answer(progress)
    theorem = certified._rule
    assert isinstance(theorem, FiniteSum)
    if theorem.n != known["n"]:
        raise InputError(f"n is {theorem.n}, but {job.poser.name} has {known['n']} components")
    first, gauge = at_rest_for(theorem, problem, start), TheoremGauge(theorem, sampling).read
    iterations = _iterations(job, theorem, certified, sum(x.size for x in start.values()))
    count, per_round = (steps // theorem.epoch_steps for steps in (iterations, theorem.period))
    tally = Expectations(
        first_reading(gauge, first), promise_of(certified), count, job.false_alarm, (*SPANS, per_round)
    )
    placement.size_up(iterations, runs, is_random=True)
    placement.fused(None)
    states = epochs(theorem, sampling, first, iterations, placement.draws(runs), progress)
    curve = Curve(problem, first, iterations, theorem.cost) if job.passes else None
    final = follow(((k, curve.note(k, state)) for k, state in states) if curve else states, gauge, tally)
    warnings = [*problem.warnings, *constants.overclaims(known, theorem.parameters, ("mu", "L")), *placement.warnings]
    if certified.rate and iterations < theorem.period:
        warnings.append(f"a restart takes {theorem.period:,} steps, so this run shows only that no epoch raises E V")
    facts = (
        job.facts(problem, final)
        | placement.facts
        | {"cost": theorem.cost(tally.steps), "curve": curve.points if curve else ()}
    )
    return with_suspect(judged_in_expectation(tally, certified, warnings, **facts), sampling, start, final)
