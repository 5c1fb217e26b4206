"""Defines `run`, which finds a problem's constants, certifies steps, runs them and gives a verdict."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from ratecert.api.check import as_file, stored_bound
from ratecert.api.run.charts import run_chart
from ratecert.api.run.job import MAX_ITERATIONS, Job
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.files import Location, write_atomically
from ratecert.certificates.format.rationals import Value
from ratecert.certificates.format.tables import Table
from ratecert.inputs.defaults import FALSE_ALARM, FEW_ITERATIONS
from ratecert.inputs.own_methods import MethodSpec, is_named, source_file
from ratecert.inputs.parameters import merged
from ratecert.inputs.probing.identified import Identified, identify
from ratecert.inputs.probing.responses import STEPS, Unidentified
from ratecert.inputs.problems import Poser, ProblemSpec
from ratecert.render.plots import draw, picture_format
from ratecert.results.certification import Certification
from ratecert.results.run import Run
from ratecert.runtime.limits import count, limited, positive, probability, require_writable
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.execution.adapters.wrapped import Wrapped
from ratecert.solvers.problems import WITNESS, Data, Source
from ratecert.solvers.problems.stated import Objective
from ratecert.verify.engines import NAMED_METHODS
from ratecert.verify.engines.options import Options
from ratecert.verify.measures import Asked

if TYPE_CHECKING:
    from ratecert.results.theorem_proof import TheoremProof

MAX_SEEDS, MAX_BATCH, MAX_SEED = 10**6, 10**6, 2**64


# A method that an engine knows by name is run by the planner of its kind, and any other is one step.
PLANNERS = Table[Callable[..., Any]](
    {
        "rate": "ratecert.api.run.steps:plan_steps",
        "theorem": "ratecert.api.run.epochs:plan_epochs",
        "stationarity": "ratecert.api.run.nested:plan_nested",
    }
)


def carry_out(job: Job, progress: Progress) -> Run:
    from ratecert.api.run.placement import Placement
    from ratecert.api.run.plan import executed

    kind = NAMED_METHODS[str(job.spec)] if is_named(job.spec) else "rate"
    if kind not in PLANNERS:
        raise InputError(f"{job.spec} can be certified, but not run")
    if kind == "stationarity" and job.passes:
        raise InputError(f"{job.spec} has no bound on a gap, so it cannot be compared: use run")
    try:
        with Placement(job) as placement:
            plan = PLANNERS[kind](job, placement, progress)
            return plan if isinstance(plan, Run) else executed(job, plan, placement)
    except OverflowError:
        raise InputError("the ratios of the constants lie outside the range of doubles: rescale the problem") from None


def _work(job: Job, picture: str | None, progress: Progress) -> tuple[Run, bytes | None]:
    result = carry_out(job, progress)
    return result, draw(run_chart(result), picture) if picture and result.iterations else None


def _unfinished(job: Job, reason: str) -> tuple[Run, None]:
    seeds = job.runs(bool(job.noise or job.batch))
    return Run(
        verdict="unknown", problem=job.poser.name, backend=job.backend or "numpy", seeds=seeds, reason=reason
    ), None


def _probed(job: Job, wrapped: Wrapped) -> Job:
    horizon = job.stored.summary.get("horizon") if job.stored else job.options.asked.horizon
    found = identify(wrapped, count("the horizon", horizon, 1, STEPS), FEW_ITERATIONS)
    given = found.shifted(job.given, job.class_)
    return replace(job, spec=found, given=given, poser=replace(job.poser, decay=found.decay))


def run(
    method: MethodSpec,
    parameters: Mapping[str, Value | Sequence[Value]] | None = None,
    /,
    *,
    problem: ProblemSpec,
    data: Data = None,
    target: str | None = None,
    standardize: bool = False,
    decimal: str | None = None,
    class_: str | None = None,
    engine: str | None = None,
    lemma: str | None = None,
    horizon: int | None = None,
    metric: str | None = None,
    initial: str | None = None,
    over: str | None = None,
    schedule: str | None = None,
    accuracy: Value | None = None,
    estimator: str | None = None,
    solver: str = "clarabel",
    certificate: "Location | TheoremProof | None" = None,
    iterations: int | None = None,
    seeds: int | None = None,
    seed: int = 0,
    noise: Value | None = None,
    batch: int | None = None,
    false_alarm: float = FALSE_ALARM,
    backend: str | None = None,
    scheduler: str | None = None,
    plot: Location | None = None,
    out: Location | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
    **named: Value | Sequence[Value],
) -> Run:
    """Work out the problem's constants, certify steps for them, run those steps, and hold every step to the bound.

    `problem` is a built-in name, an `Objective`, a `Problem` or a `Bilevel`. Parameters replace its constants.
    `certificate` is a stored file, or a theorem, to take the steps and the bound from. `seeds` is the number of runs.
    A method with no linear rate is held to a bound over a `horizon`, and started again after each one.
    Each gradient may be the mean of a `batch` of components, and have Gaussian `noise` of that total variance.
    A true bound on an expectation is then called violated with a probability of at most `false_alarm`.
    `backend` is "numpy", "cpu" or "cuda"; by default the better of the first two. A Dask `scheduler` splits the runs.
    """
    asked = Asked(horizon, metric, initial, over)
    stored = None if certificate is None else stored_bound(certificate, or_counterexample=problem == WITNESS)
    theorem, answer = (None, stored._answer) if isinstance(stored, Certification) else (stored, None)
    if answer and (engine or lemma or schedule or accuracy or estimator or asked != Asked()):
        raise InputError(
            "a stored certificate needs no search: leave out --engine, --lemma, --schedule, --accuracy, "
            "--estimator and --horizon"
        )
    if iterations is not None and accuracy is not None:
        raise InputError("give --iterations or --accuracy, which sets the iterations")
    job = Job(
        spec=method,
        class_=class_,
        poser=Poser(problem, Source(data, target, standardize, decimal)),
        given=merged((parameters or {}).items(), named.items()),
        stored=answer,
        options=Options(
            engine, lemma, solver, asked, schedule, None, positive("the accuracy", accuracy), estimator, theorem=theorem
        ),
        backend=backend,
        scheduler=scheduler,
        iterations=count("iterations", iterations, 1, MAX_ITERATIONS),
        seeds=count("seeds", seeds, 1, MAX_SEEDS),
        seed=count("seed", seed, 0, MAX_SEED) or 0,
        noise=positive("the variance of the noise", noise, or_zero=True),
        batch=count("batch", batch, 1, MAX_BATCH),
        false_alarm=probability(false_alarm),
    )
    if timeout is not None and isinstance(problem, Objective) and problem._origin and problem._origin.library == "jax":
        raise InputError("timeout= works in another process, in which a JAX loss cannot run: leave it out")
    picture_kind = None if plot is None else picture_format(plot)
    require_writable(
        {"out": out, "plot": plot},
        {"method": source_file(method), "data": job.poser.source.file, "certificate": as_file(certificate)},
    )
    if isinstance(method, Wrapped):
        try:
            job = _probed(job, method)
        except Unidentified as reason:
            return _unfinished(job, str(reason))[0]
    result, picture = limited(partial(_work, job, picture_kind), partial(_unfinished, job), timeout, progress)
    if out is not None and result.certification and result.certification.evidence:
        result.certification.save(out)
    if plot is not None and picture:
        write_atomically(plot, picture)
    if isinstance(job.spec, Identified):
        notes = [*job.spec.notes, "the run takes the steps of that recurrence: assert_obeys tests the code"]
        result = replace(result, warnings=[*notes, *result.warnings])
    return replace(result, _job=job)
