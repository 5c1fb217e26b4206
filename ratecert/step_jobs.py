"""Certifies, runs and judges a method that is one step, taken again and again."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

from ratecert import constants
from ratecert.asking import Options
from ratecert.certificates.classes import constant_names
from ratecert.certificates.decays import Schedule
from ratecert.certificates.errors import InputError, require_known
from ratecert.certificates.methods.base import Method
from ratecert.certificates.noise import read_noise
from ratecert.certificates.oracles import Answer
from ratecert.certificates.recurrence import Recurrence, State
from ratecert.certificates.settings import SIZES, Setting, Weights, completed, require_given
from ratecert.certificates.tracing import trace
from ratecert.certification import Certification
from ratecert.defaults import ITERATIONS
from ratecert.jobs import MAX_ITERATIONS, Job
from ratecert.measures import Asked
from ratecert.outcome import Run, judged, judged_in_expectation, judged_stretches
from ratecert.own_methods import is_own
from ratecert.promised import contraction_of, promise_of, setting_of, with_suspect
from ratecert.solvers.backends import Backend, load_backend
from ratecert.solvers.curves import Curve, initial_size
from ratecert.solvers.ensemble import advance, at_rest_on, checkpoints, first_reading, follow, gauge_of, starts
from ratecert.solvers.exact import Floats
from ratecert.solvers.expectations import CHECKPOINTS, Expectations
from ratecert.solvers.problems import WITNESS
from ratecert.solvers.problems.witness import witness_problem
from ratecert.solvers.progress import Progress
from ratecert.solvers.sampling import Sampling
from ratecert.solvers.stepping import Step, on_batches, stepper
from ratecert.solvers.stretches import run_stretches
from ratecert.verify.hints import has_linear_rates
from ratecert.verify.questions import TRIAL_STEP
from ratecert.verify.targets import UNBOUNDED_START

# The horizon where no rate can hold and none is given: the iterations if they are few, or else this.
HORIZON, FEW_ITERATIONS = 10, 20


@dataclass(frozen=True)
class _Prepared:
    """`start` is by variable for a rate on a witness, and otherwise by space."""

    certified: Certification
    sampling: Sampling
    start: Mapping[str, Floats]
    warnings: list[str]


def _gradients(step: Recurrence) -> int:
    """Of the term that has components."""
    return sum(not (call.term or call.step) for call in step.calls)


class StepJob:
    def __init__(self, job: Job, method: Method, progress: Progress) -> None:
        self._job, self._method, self._progress, self._iterations = job, method, progress, job.iterations

    def _classes(self) -> list[str]:
        """Those that the problem may be taken in."""
        job, method, stored = self._job, self._method, self._job.stored
        job.poser.require_not_nested()
        if stored is None:
            classes = [completed(method, name) for name in ([job.class_] if job.class_ else method.classes)]
            by_lemma = job.options.lemma or job.options.engine == "lemma" or job.options.decays(method, job.given)
            if job.batch and not by_lemma:  # Under PL alone, a variance that grows costs a factor of kappa.
                classes.sort(key=lambda name: name != "strongly-convex")
        else:
            classes, renamed = [stored.class_], is_own(method.name) and is_own(stored.method)
            if (
                not (renamed or stored.method == method.name)
                or completed(method, job.class_ or classes[0]) != classes[0]
            ):
                raise InputError(f"the file is a certificate for {stored.method} on {stored.class_}")
        known = [name for class_name in classes for name in job.options.names(method, class_name, job.given)]
        for name in job.given:
            require_known("parameter", name, dict.fromkeys([*known, *job.poser.options]))
        for name in set(known) & set(job.poser.options):
            raise InputError(f"{name} names both a number of the method and an option of {job.poser.name}: rename it")
        return classes

    def _aimed(self, class_name: str, given: Weights) -> tuple[Options, str | None]:
        """With a horizon where no rate can hold, and the iterations where noise asks for a choice.

        Also the initial quantity whose size then matters, if one does.
        """
        options, method, iterations = self._job.options, self._method, self._iterations
        aimed = options if options.accuracy else replace(options, iterations=iterations or ITERATIONS)
        if options.decays(method, given):
            return aimed, "gap"
        members, asked = require_given(method, class_name, given), options.asked
        floored = any(variance.constant for variance in read_noise(members, given).values())
        if has_linear_rates(members) and not method.varies and asked == Asked():
            return (aimed, members.metric_name) if floored or options.accuracy else (options, None)
        few = iterations is not None and iterations <= FEW_ITERATIONS
        horizon = min(iterations if few and iterations else HORIZON, members.max_horizon)
        asked = replace(asked, horizon=horizon) if asked.horizon is None else asked
        measure = asked.measure(members)
        sized = measure and measure.initial in SIZES and (floored or not members.homogeneous)
        return replace(options, asked=asked), measure.initial if measure and sized else None

    def _certify(self, class_name: str, known: Weights, sizes: partial[Fraction] | None) -> Certification:
        job, method, stored = self._job, self._method, self._job.stored
        given = job.stated(job.options.names(method, class_name, job.given), known, method.defaults)
        if stored is None:
            given = constants.kept(known, given) | given
            options, initial = self._aimed(class_name, given)
            sized = {SIZES[initial]: sizes(initial), **given} if initial and sizes else given
            found = options.question(method, class_name, sized).answer(self._progress)
            if found.reason == UNBOUNDED_START and not options.accuracy:
                return job.options.question(method, class_name, given).answer(self._progress)
            return found
        setting = setting_of(stored)
        if Setting.traced(method, class_name, setting.parameters, stored.horizon).schedule != setting.schedule:
            raise InputError(f"{method.name} does not take the steps of the certificate's recurrence: certify it again")
        return stored

    def _step_cost(self, prepared: _Prepared) -> int | None:
        """In component gradients."""
        sampling, step = prepared.sampling, setting_of(prepared.certified).recurrence
        if sampling.problem.split is None:
            return None
        return _gradients(step) * (sampling.batch or sampling.components.n)

    def _within_passes(self, sampling: Sampling, class_name: str, known: Weights) -> int:
        """The iterations that the passes pay for. A pass takes each player's gradient of every component."""
        method, n = self._method, sampling.components.n
        members = require_given(method, class_name, known)
        if method.varies or not has_linear_rates(members):
            raise InputError(f"{method.name} has no linear rate on {self._job.poser.name}, so it cannot be compared")
        step = trace(method, members, dict.fromkeys(method.numbers, TRIAL_STEP) | dict(method.defaults))
        per_step = max(1, _gradients(step)) * (sampling.batch or n) / len(set(step.spaces.values()))
        return math.ceil((self._job.passes or 0) * n / per_step)

    def _on_problem(self, backend: Backend) -> _Prepared:
        job = self._job
        posed = job.poser.pose(backend, self._classes(), job.given, self._progress)
        problem, sampling = posed.problem, Sampling(posed.problem, job.noise or Fraction(0), job.batch)
        start, known = (
            starts(problem, job.runs(sampling.is_random), job.seed),
            {**posed.constants, **sampling.variances},
        )
        if job.passes:
            self._iterations = self._within_passes(sampling, posed.class_name, known)
        certified = self._certify(posed.class_name, known, partial(initial_size, problem, start))
        warnings = [
            *problem.warnings,
            *constants.overclaims(known, certified.parameters, constant_names(posed.class_name)),
        ]
        if setting_of(certified).noise and not sampling.is_random:
            warnings.append("the certificate allows for noise, but this run has none: give --noise or --batch")
        return _Prepared(certified, sampling, start, warnings)

    def _on_witness(self, backend: Backend) -> _Prepared:
        job = self._job
        job.poser.source.require_unused(WITNESS)
        if job.backend != "numpy" or job.batch:
            raise InputError("a witness runs on numpy only, and has no components for --batch")
        known = {"sigma2": job.noise} if job.noise else {}
        certified = self._certify(self._classes()[0], known, None)
        if certified._witness is None:
            raise InputError("no witness was found for these steps, so there is none to run")
        setting = setting_of(certified)
        problem, start = witness_problem(backend, setting, certified._measure, certified._witness)
        sampling = Sampling(problem, setting.least_variance if job.noise is None else job.noise)
        copies = job.runs(True) if sampling.is_random else 1
        warnings = constants.overclaims(known, certified.parameters, ())
        return _Prepared(certified, sampling, {name: x.repeat(copies, axis=1) for name, x in start.items()}, warnings)

    def _over_horizons(self, prepared: _Prepared, sampled: Answer) -> tuple[State, partial[Run]]:
        certified, sampling = prepared.certified, prepared.sampling
        setting, measure = setting_of(certified), certified._measure
        assert measure is not None

        def stepping(exact: Answer) -> Step:
            def both(*call: Any) -> Any:
                found = exact(*call)
                return sampled(*call) if sampling.is_random else found

            return stepper(self._method, setting, measure.horizon, both)

        promise = None if certified.bound is None else (certified.bound, certified.floor or Fraction(0))
        level = self._job.false_alarm if setting.noise and sampling.is_random else None
        steps = self._iterations or measure.horizon
        found, final = run_stretches(
            sampling.problem, stepping, setting, measure, promise, prepared.start, steps, self._progress, level
        )
        return final, partial(judged_stretches, found)

    def _at_a_rate(self, prepared: _Prepared, sampled: Answer) -> tuple[State, partial[Run]]:
        job, certified, sampling = self._job, prepared.certified, prepared.sampling
        problem, setting = sampling.problem, setting_of(certified)
        schedule = certified._rule if isinstance(certified._rule, Schedule) else None
        step, gauge = (
            stepper(self._method, setting, None, sampled, schedule),
            gauge_of(problem, setting, contraction_of(certified)),
        )
        first = at_rest_on(problem, setting, prepared.start, by_variable=job.poser.problem == WITNESS)
        iterations = self._iterations or (certified.iterations if job.options.accuracy else None) or ITERATIONS
        if iterations > MAX_ITERATIONS:
            raise InputError(
                f"that accuracy takes {iterations:.3g} iterations, past a run's limit of {MAX_ITERATIONS:,}"
            )
        curve = None
        if job.passes:
            cost, plain = self._step_cost(prepared) or 0, step
            curve = watched = Curve(problem, first, iterations, lambda k: k * cost)
            step = lambda k, state: watched.note(k + 1, plain(k, state))  # noqa: E731
        points = curve.points if curve else []
        if not (schedule or setting.noise):
            judge, final = advance(problem, step, gauge, certified.rate, first, iterations, self._progress)
            return final, partial(judged, judge, curve=points)
        stride, level = math.ceil(iterations / CHECKPOINTS), job.false_alarm if sampling.is_random else None
        tally = Expectations(first_reading(gauge, first), promise_of(certified), math.ceil(iterations / stride), level)
        final = follow(checkpoints(step, first, iterations, stride, self._progress), gauge, tally)
        return final, partial(judged_in_expectation, tally, curve=points)

    def run(self) -> Run:
        job, backend = self._job, load_backend(self._job.backend)
        prepared = self._on_witness(backend) if job.poser.problem == WITNESS else self._on_problem(backend)
        certified, sampling = prepared.certified, prepared.sampling
        sampled = on_batches(sampling.answer(job.seed, range(next(iter(prepared.start.values())).shape[1])))
        final, verdict = (self._over_horizons if certified.horizon else self._at_a_rate)(prepared, sampled)
        facts = job.facts(sampling.problem, final) | {"noise": sampling.noise or None}
        result: Run = verdict(certified, prepared.warnings, **facts)
        cost = self._step_cost(prepared)
        result = replace(result, cost=cost and cost * result.iterations)
        return result if job.poser.problem == WITNESS else with_suspect(result, sampling, prepared.start, final)
