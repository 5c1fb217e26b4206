"""Certifies, runs and judges ALSET."""

from collections.abc import Callable, Collection
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from ratecert.api import nested_questions as alset_asking
from ratecert.api.run.jobs import MAX_ITERATIONS, Job
from ratecert.api.run.placement import Placement
from ratecert.certificates.axioms.nested.constants import constants_of
from ratecert.certificates.axioms.nested.setting import ALSET, SIZES, STEPS, Nesting
from ratecert.certificates.claims.stationarity import Stationarity
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.rationals import UP, decimal_text, rounded
from ratecert.certificates.settings.setting import Weights
from ratecert.inputs.defaults import ITERATIONS
from ratecert.inputs.parameters import Parameters
from ratecert.results.certification import Certification, about_nesting
from ratecert.results.run import TOO_SLACK, Run, chances, not_held
from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.draws import Draws
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.execution.driver import starts
from ratecert.solvers.execution.kernels.devices import Device
from ratecert.solvers.execution.kernels.fused import Fused
from ratecert.solvers.execution.nested import Oracles, stepper
from ratecert.solvers.monitors.descent import Judge, Reading, readings
from ratecert.solvers.problems import PROBLEMS
from ratecert.solvers.problems.nested.base import NestedProblem
from ratecert.solvers.problems.nested.own import OwnNested
from ratecert.solvers.problems.stated import Bilevel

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
    return job.stored.estimator if job.stored else job.options.estimator


def _posed(job: Job, backend: Backend, progress: Progress) -> NestedProblem:
    stated = job.poser.problem
    if isinstance(stated, Bilevel):
        job.poser.source.require_unused(job.poser.name)
        names = alset_asking.names_for(stated._class_name)
        values = Parameters(stated.constants, names, {}).values(names)
        options = replace(job.options, accuracy=None, estimator=_estimator(job))
        return OwnNested(backend, stated, alset_asking.nesting_of(options, stated._class_name, values)[0])
    build = PROBLEMS[stated].nested if isinstance(stated, str) else None
    if build is None:
        fitting = ", ".join(name for name, entry in PROBLEMS.items() if entry.nested)
        raise InputError(f"alset cannot run on {job.poser.name}. Give a ratecert.Bilevel, or choose from: {fitting}")
    return job.poser.built_by(build, backend, job.given, progress)


def _known(job: Job, problem: NestedProblem, first: Reading) -> dict[str, Fraction]:
    """The bound is linear in the size of the start, so the runs' mean size serves for their mean."""
    known = dict(problem.constants(job.batch, job.noise or Fraction(0)))
    if job.noise:
        inner = known.get("sigma2_f", Fraction(0)) * (problem.class_name == "min-max")
        for name, usual in zip(alset_asking.variance_names(problem.class_name), (Fraction(0), inner), strict=True):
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


def _certified(job: Job, problem: NestedProblem, known: Weights, progress: Progress) -> Certification:
    stored, class_name = job.stored, problem.class_name
    if stored and (stored.method, stored.class_) != (ALSET, class_name):
        raise InputError(f"the file is a certificate for {stored.method} on {stored.class_}")
    if job.class_ not in (None, class_name):
        raise InputError(f"{job.poser.name} is of the class {class_name}, not {job.class_}")
    given = job.stated(alset_asking.names_for(class_name), known, {})
    counted = "K" in given or job.options.accuracy
    options = replace(job.options, iterations=job.iterations or (None if counted else ITERATIONS))
    if problem.broken:
        usable = {name: x for name, x in known.items() if name != "N" or options.estimator != "exact"}
        p = alset_asking.nesting_of(replace(options, accuracy=None), class_name, usable | given)[0]
        return about_nesting(p, verdict="unknown", reason=f"{job.poser.name} breaks the assumption {problem.broken}")
    return stored or alset_asking.question(options, class_name, _kept(known, given) | given, MOST_T).answer(progress)


def _verdict(judge: Judge, certified: Certification, broken: str | None) -> dict[str, Any]:
    facts: dict[str, Any] = {"iterations": judge.steps, **chances(judge, certified), "descent": judge.values}
    facts |= {
        "trace": [(k, mean) for k, mean, _ in judge.means],
        "observed": judge.means[-1][1] if judge.means else None,
    }
    facts["ceiling"] = [(k, bound) for k, _, bound in judge.means] * (certified.verdict == "proved")
    if broken:
        reason = f"{certified.reason}, so there is no bound to hold it to"
        overflow = f"; the run overflowed at step {judge.overflow}" * bool(judge.overflow)
        return facts | {"verdict": "inconclusive", "reason": reason + overflow}
    if fault := not_held(judge, certified, judge.quantity):
        return facts | fault
    k, mean, bound = judge.means[-1]
    slack = {"slack": bound / mean, "slack_step": k} if judge.tightest and mean > 1e-300 * bound else {}
    return facts | slack | {"verdict": "held", "attained": judge.tightest}


def _stepping(
    job: Job, problem: NestedProblem, p: Nesting, first: list[Floats], placement: Placement, progress: Progress
) -> tuple[NestedProblem, Callable[[Array, Array], tuple[Array, Array]]]:
    """With the problem on the back end that the iterates are on. A kernel takes one outer step at each launch."""
    runs = range(first[0].shape[1])

    def step(problem: NestedProblem, draws: Draws) -> Callable[[Array, Array], tuple[Array, Array]]:
        return stepper(Oracles(problem, job.seed, runs, job.batch, job.noise or Fraction(0), draws), p)

    def fuse(device: Device) -> Fused:
        return Fused(device, first, lambda state, _, draws: step(problem, draws)(*state), lambda _: (), job.seed)

    if fused := placement.fused(fuse):

        def launched(*_: Array) -> tuple[Array, Array]:
            fused.advance(fused.steps + 1)
            x, y = fused.arrays()
            return x, y

        return problem, launched
    if problem.backend is not placement.backend:
        problem = _posed(job, placement.backend, progress)
    return problem, step(problem, placement.draws(len(runs)))


def run_alset(job: Job, placement: Placement, progress: Progress) -> Run:
    problem = _posed(job, placement.first_backend, progress)
    is_random = bool(job.noise or job.batch or problem.is_random)
    by_series = problem.class_name == "bilevel" and _estimator(job) != "exact"
    runs = range(job.runs(is_random or by_series))
    first = list(starts(problem, len(runs), job.seed).values())
    x, y = map(problem.backend.to_device, first)
    with np.errstate(all="ignore"):
        known = _known(job, problem, next(readings(problem, [(x, y)])))
    certified = _certified(job, problem, known, progress)
    p, stored = certified._nesting, certified._stored
    assert p is not None
    if missing := [name for name in ("alpha", "beta", "T", *["N"] * p.is_neumann) if name not in p.parameters]:
        reason = f"{certified.reason}, so nothing was run: give {', '.join(missing)}" + ", or a larger --batch" * bool(
            job.batch
        )
        facts = {"problem": job.poser.name, "backend": placement.name, "certification": certified}
        return Run(verdict="inconclusive", seeds=len(runs), reason=reason, **facts)  # type: ignore[arg-type]
    K = job.iterations or int(p.parameters.get("K", ITERATIONS))
    if K * p.samples > MAX_ITERATIONS:
        raise InputError(f"that takes {K * p.samples:.3g} samples, past a run's limit of {MAX_ITERATIONS:,}")
    level = job.false_alarm if is_random or (by_series and p["N"] > 1) else None
    placement.size_up(K * p.samples, max(x.size for x in first) * (job.batch or 1), is_random=is_random)
    problem, step = _stepping(job, problem, p, first, placement, progress)
    x, y = map(problem.backend.to_device, first)
    with np.errstate(all="ignore"):
        judge = Judge(problem, stored if isinstance(stored, Stationarity) else None, x, y, K, level)
        x, y = judge.follow(step, (x, y), progress)
    found = _verdict(judge, certified, problem.broken) | placement.facts
    warnings = [
        *problem.warnings,
        *placement.warnings,
        *certified.warnings,
        *(_overclaims(known, p) if certified.bound is not None else ()),
    ]
    if found["verdict"] == "held" and "slack" not in found:
        warnings.append("V never stood clear of rounding errors, so the run shows little")
    if found.get("slack", 0) > TOO_SLACK:
        warnings.append(f"the bound is slack here: it is {found['slack']:.2g} times the mean squared gradient")
    cost = job.batch and job.batch * judge.steps * p.samples
    final = {"x": Batch(x, "x"), "y": Batch(y, "y")}
    return Run(certification=certified, warnings=warnings, cost=cost, **found, **job.facts(problem, final))
