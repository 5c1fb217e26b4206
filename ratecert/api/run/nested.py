"""Plans a run of ALSET."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import cast

import numpy as np

from ratecert.api.run.job import Job, require_within_limit
from ratecert.api.run.placement import Placement
from ratecert.api.run.plan import Plan
from ratecert.certificates.axioms.nested.constants import constants_of
from ratecert.certificates.axioms.nested.setting import ALSET, SIZES, STEPS, Nesting
from ratecert.certificates.claims.guarantees import Descending
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import UP, Value, Weights, decimal_text, rounded
from ratecert.certificates.methods.recurrence import State
from ratecert.inputs.defaults import ITERATIONS
from ratecert.inputs.parameters import Parameters
from ratecert.inputs.problems import Poser
from ratecert.results.certification import certification_of
from ratecert.results.run import Run
from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.draws import Draws
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.execution.kernels.devices import Device
from ratecert.solvers.execution.kernels.fused import Fused
from ratecert.solvers.execution.nested import Oracles, nested_step
from ratecert.solvers.execution.starts import starts
from ratecert.solvers.execution.steppers import EveryStep
from ratecert.solvers.execution.stepping import Step
from ratecert.solvers.monitors.descent import DescentMonitor, NestedReading, nested_readings
from ratecert.solvers.monitors.diagnosis.nested import examine_nested
from ratecert.solvers.monitors.diagnosis.own import STARTS, verdict_of
from ratecert.solvers.monitors.diagnosis.suspects import Suspect
from ratecert.solvers.problems import PROBLEMS
from ratecert.solvers.problems.nested.base import NestedProblem
from ratecert.solvers.problems.nested.own import OwnNested
from ratecert.solvers.problems.stated import Bilevel
from ratecert.verify.engines import engine_for
from ratecert.verify.engines.base import Answer
from ratecert.verify.engines.options import Options
from ratecert.verify.engines.stationarity import nesting_of, unproved, variance_names
from ratecert.verify.measures import Asked

# A run chooses no more inner steps than this, since it must take them.
MOST_T = 20
# A constant that the user gives replaces those that the problem would have derived from its own.
FEEDS = {
    "l_f1": ("L_f", "L_F"),
    "l_gxy": ("L_y", "L_f", "L_F"),
    "l_m0": ("L_f", "L_F"),
    "mu_g": ("L_y",),
    "sigma2_f": ("S0",),
    "sigma2": ("S0", "sigma2_f", "sigma2_g1", "sigma2_m0"),
}


def _estimator(job: Job) -> str | None:
    return job.stored.summary.get("estimator") if job.stored else job.options.estimator


def own_nested(poser: Poser, backend: Backend, options: Options | None = None) -> OwnNested:
    stated = poser.problem
    assert isinstance(stated, Bilevel)
    poser.source.require_unused(poser.name)
    if options is None:
        is_exact = stated._class_name == "bilevel" and stated.constants.keys().isdisjoint(("l_f0", "B0", "B1"))
        options = Options(None, None, "clarabel", Asked(), estimator="exact" if is_exact else None)
    names = engine_for(ALSET, stated._class_name, options, ()).names(())
    values = Parameters(stated.constants, names, {}).values(names)
    return OwnNested(backend, stated, nesting_of(options, stated._class_name, values)[0])


def nested_problem(
    poser: Poser, backend: Backend, options: Options, given: Mapping[str, Value], progress: Progress
) -> NestedProblem:
    if isinstance(stated := poser.problem, Bilevel):
        return own_nested(poser, backend, options)
    build = PROBLEMS[stated].nested if isinstance(stated, str) else None
    if build is None:
        fitting = ", ".join(name for name, entry in PROBLEMS.items() if entry.nested)
        raise InputError(f"alset cannot run on {poser.name}. Give a ratecert.Bilevel, or choose from: {fitting}")
    return poser.built_by(build, backend, given, progress)


def _posed(job: Job, backend: Backend, progress: Progress) -> NestedProblem:
    options = replace(job.options, accuracy=None, estimator=_estimator(job))
    return nested_problem(job.poser, backend, options, job.given, progress)


def _flaw(job: Job, problem: NestedProblem, stated: Nesting | None = None) -> Suspect | None:
    if not isinstance(problem, OwnNested):
        return None
    return verdict_of(examine_nested(problem, stated or problem.nesting, starts(problem, STARTS, job.seed)))[0]


def _known(job: Job, problem: NestedProblem, first: NestedReading) -> dict[str, Fraction]:
    """Return the problem's constants. The bound is linear in the start's size, so the runs' mean size serves."""
    known = dict(problem.constants(job.batch, job.noise or Fraction(0)))
    if job.noise:
        inner = known.get("sigma2_f", Fraction(0)) if problem.class_name == "min-max" else Fraction(0)
        for name, usual in zip(variance_names(problem.class_name), (Fraction(0), inner), strict=True):
            known[name] = known.get(name, usual) + job.noise
    if not np.isfinite(first).all():
        raise InputError("F or its gradient is not finite at the start")
    sizes = {"gap0": (first.gap + first.blur).mean(), "dist0": first.distance.mean()}
    return known | {name: rounded(Fraction(max(float(size), 0.0)), 3, UP) for name, size in sizes.items()}


def _overclaims(known: Weights, p: Nesting) -> list[str]:
    steps = {name: x for name, x in p.parameters.items() if name in STEPS}
    claimed, own = constants_of(p)._asdict(), constants_of(replace(p, parameters={**known, **steps}))._asdict()
    claimed, own = (part | {n: sizes[n] for n in SIZES[1:]} for part, sizes in ((claimed, p.parameters), (own, known)))
    bolder = [
        f"{name} = {decimal_text(x)} (known: {decimal_text(own[name])})"
        for name, x in claimed.items()
        if (x > own[name] if name == "mu" else x < own[name])
    ]
    return [f"the constants claim more than is known of the problem: {', '.join(bolder)}"] if bolder else []


def _kept(known: Weights, given: Collection[str]) -> dict[str, Fraction]:
    replaced = {name for source in given for name in FEEDS.get(source, ())}
    return {name: x for name, x in known.items() if name not in replaced}


def _certified(job: Job, problem: NestedProblem, known: Weights, progress: Progress) -> Answer:
    stored, class_name = job.stored, problem.class_name
    job.require_stored_for(ALSET, class_name)
    if job.class_ not in (None, class_name):
        raise InputError(f"{job.poser.name} is of the class {class_name}, not {job.class_}")
    given = job.stated(engine_for(ALSET, class_name, job.options, ()).names(()), known, {})
    counted = "K" in given or job.options.accuracy
    options = replace(job.options, iterations=job.iterations or (None if counted else ITERATIONS))
    if problem.broken:
        usable = {name: x for name, x in known.items() if name != "N" or options.estimator != "exact"}
        p = nesting_of(replace(options, accuracy=None), class_name, usable | given)[0]
        return unproved(p, f"{job.poser.name} breaks the assumption {problem.broken}")
    engine = engine_for(ALSET, class_name, replace(options, most_inner_steps=MOST_T), given)
    return stored or engine.pose(_kept(known, given) | given).answer(progress)


def _state(arrays: Iterable[Array]) -> State:
    return {space: Batch(array, space) for space, array in zip("xy", arrays, strict=True)}


def _stepping(
    job: Job, problem: NestedProblem, p: Nesting, first: list[Floats], placement: Placement, progress: Progress
) -> tuple[NestedProblem, Step]:
    """Return the problem on the iterates' back end, and the step. A kernel takes one outer step at each launch."""
    runs = range(first[0].shape[1])

    def step(problem: NestedProblem, draws: Draws) -> Callable[[Array, Array], tuple[Array, Array]]:
        return nested_step(Oracles(problem, job.seed, runs, job.batch, job.noise or Fraction(0), draws), p)

    def fuse(device: Device) -> Fused:
        return Fused(device, first, lambda state, _, draws: step(problem, draws)(*state), lambda _: (), job.seed)

    if fused := placement.fused(fuse):

        def launched(*_: object) -> State:
            fused.advance(fused.steps + 1)
            return _state(fused.arrays())

        return problem, launched
    if problem.backend is not placement.backend:
        problem = _posed(job, placement.backend, progress)
    on_arrays = step(problem, placement.draws(len(runs)))
    return problem, lambda _, state: _state(on_arrays(state["x"].array, state["y"].array))


def plan_nested(job: Job, placement: Placement, progress: Progress) -> Plan | Run:
    """Return the plan or, if no steps were found, a finished run of no steps."""
    problem = _posed(job, placement.first_backend, progress)
    is_random = bool(job.noise or job.batch or problem.is_random)
    by_series = problem.class_name == "bilevel" and _estimator(job) != "exact"
    runs = job.runs(is_random or by_series)
    first = list(starts(problem, runs, job.seed).values())
    try:
        with np.errstate(all="ignore"):
            known = _known(job, problem, nested_readings(problem, [_state(map(problem.backend.to_device, first))])[0])
    except InputError as fault:
        if (flaw := _flaw(job, problem)) and flaw.points:
            raise InputError(f"{fault}. The problem contradicts {flaw.text}") from None
        raise
    answer = _certified(job, problem, known, progress)
    p: Nesting = answer.subject
    if p.missing_steps:
        reason = f"{answer.reason}, so nothing was run: give {', '.join(p.missing_steps)}"
        return Run(
            verdict="inconclusive",
            problem=job.poser.name,
            backend=placement.name,
            seeds=runs,
            certification=certification_of(answer),
            reason=f"{reason}, or a larger --batch" if job.batch else reason,
        )
    K = job.iterations or int(p.parameters.get("K", ITERATIONS))
    require_within_limit(K * p.samples, "samples")
    level = job.false_alarm if is_random or (by_series and p["N"] > 1) else None
    placement.size_up(K * p.samples, max(x.size for x in first) * (job.batch or 1), is_random=is_random)
    problem, step = _stepping(job, problem, p, first, placement, progress)
    state, guarantee = _state(map(problem.backend.to_device, first)), cast(Descending | None, answer.guarantee)
    with np.errstate(all="ignore"):
        monitor = DescentMonitor(problem, guarantee, state, K, level)
    # Working out the truth at a state takes about four arrays of its size, or of the data's.
    width = 4 * runs * max(sum(map(len, first)), *(problem.counts or (1,)))
    overclaims = _overclaims(known, p) if guarantee else []
    return Plan(
        answer=answer,
        stepper=EveryStep(step, state, partial(nested_readings, problem), width, K, progress, slow=True),
        monitor=monitor,
        backend=problem.backend,
        warnings=[*problem.warnings, *placement.warnings, *answer.warnings, *overclaims],
        noise=job.noise,
        cost=lambda steps: job.batch and job.batch * steps * p.samples,
        unfounded=bool(problem.broken),
        flaw=_flaw(job, problem, p),
    )
