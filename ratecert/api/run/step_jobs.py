"""Runs and judges a method that is one step, taken again and again."""

import math
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from ratecert.api.run.jobs import MAX_ITERATIONS, Job
from ratecert.api.run.placement import Placement
from ratecert.api.run.preparing import Prepared, Preparer
from ratecert.api.run.promised import contraction_of, promise_of, setting_of, with_suspect
from ratecert.certificates.claims.decay import Schedule
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.methods.base import Method
from ratecert.certificates.methods.handles import Answer
from ratecert.certificates.methods.recurrence import State
from ratecert.inputs.defaults import ITERATIONS
from ratecert.results.run import Run, judged, judged_in_expectation, judged_stretches
from ratecert.solvers.arrays.draws import Draws
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.execution.driver import Gauge, advance, at_rest_on, checkpoints, first_reading, follow, gauge_of
from ratecert.solvers.execution.kernels.devices import Device
from ratecert.solvers.execution.kernels.horizons import FusedRunner
from ratecert.solvers.execution.kernels.runs import FusedRun
from ratecert.solvers.execution.restarts import Runner, run_stretches
from ratecert.solvers.execution.stepping import Step, on_batches, stepper
from ratecert.solvers.monitors.curves import Curve
from ratecert.solvers.monitors.expectations import CHECKPOINTS, Expectations
from ratecert.solvers.problems import WITNESS
from ratecert.solvers.problems.sampling import Sampling


class _Ending(NamedTuple):
    sampling: Sampling
    final: State
    verdict: partial[Run]


class StepJob:
    def __init__(self, job: Job, method: Method, placement: Placement, progress: Progress) -> None:
        self._job, self._method, self._placement, self._progress = job, method, placement, progress
        preparer = Preparer(job, method, progress)
        self._prepared, self._iterations = preparer.prepared(placement.first_backend), preparer.iterations

    def _size_up(self, prepared: Prepared, iterations: int) -> None:
        sampling, calls = prepared.sampling, len(setting_of(prepared.certified).recurrence.calls) + 1
        size = max(*map(len, prepared.start.values()), sampling.problem.rows) * (sampling.batch or 1)
        self._placement.size_up(iterations * calls, prepared.runs * size, is_random=sampling.is_random)

    def _on_arrays(self, prepared: Prepared) -> tuple[Sampling, Draws]:
        job, sampling, backend = self._job, prepared.sampling, self._placement.backend
        if sampling.problem.backend is not backend:
            problem = job.poser.pose(backend, [prepared.certified.class_], job.given, self._progress).problem
            sampling = Sampling(problem, sampling.noise, sampling.batch)
        return sampling, self._placement.draws(prepared.runs) if sampling.is_random else Draws(0, range(1))

    def _sampled(self, prepared: Prepared, sampling: Sampling, draws: Draws) -> Answer:
        return on_batches(sampling.answer(self._job.seed, range(prepared.runs), draws))

    def _over_horizons(self, prepared: Prepared) -> _Ending:
        certified, sampling = prepared.certified, prepared.sampling
        setting, measure = setting_of(certified), certified._measure
        assert measure is not None
        promise = None if certified.bound is None else (certified.bound, certified.floor or Fraction(0))

        def runner(sampling: Sampling, first: Mapping[str, Floats], draws: Draws) -> Runner:
            sampled = self._sampled(prepared, sampling, draws)

            def both(exact: Answer, *call: Any) -> Any:
                found = exact(*call)
                return sampled(*call) if sampling.is_random else found

            def stepping(exact: Answer) -> Step:
                return stepper(self._method, setting, measure.horizon, partial(both, exact))

            return Runner(sampling.problem, stepping, setting, measure, promise, first)

        level = self._job.false_alarm if setting.noise and sampling.is_random else None
        self._size_up(prepared, steps := self._iterations or measure.horizon)
        fuse = partial(FusedRunner, runner=partial(runner, sampling), first=prepared.start, seed=self._job.seed)
        if (fused := self._placement.fused(fuse)) is None:
            sampling, draws = self._on_arrays(prepared)
        chosen = fused or runner(sampling, prepared.start, draws)
        found, final = run_stretches(chosen, measure.horizon, promise, steps, self._progress, level)
        return _Ending(sampling, final, partial(judged_stretches, found))

    def _at_a_rate(self, prepared: Prepared) -> _Ending:
        job, certified, setting = self._job, prepared.certified, setting_of(prepared.certified)
        schedule = certified._rule if isinstance(certified._rule, Schedule) else None
        iterations = self._iterations or (certified.iterations if job.options.accuracy else None) or ITERATIONS
        if iterations > MAX_ITERATIONS:
            raise InputError(
                f"that accuracy takes {iterations:.3g} iterations, past a run's limit of {MAX_ITERATIONS:,}"
            )
        stride, by_means = math.ceil(iterations / CHECKPOINTS), bool(schedule or setting.noise)

        def stepping(sampling: Sampling, draws: Draws) -> Step:
            return stepper(self._method, setting, None, self._sampled(prepared, sampling, draws), schedule)

        def begin(sampling: Sampling) -> tuple[Gauge, State, Expectations]:
            gauge = gauge_of(sampling.problem, setting, contraction_of(certified))
            first = at_rest_on(sampling.problem, setting, prepared.start, by_variable=job.poser.problem == WITNESS)
            level, count = job.false_alarm if sampling.is_random else None, math.ceil(iterations / stride)
            return gauge, first, Expectations(first_reading(gauge, first), promise_of(certified), count, level)

        def in_a_kernel(device: Device) -> _Ending:
            gauge, first, tally = begin(sampling := prepared.sampling)
            run = FusedRun(device, partial(stepping, sampling), gauge, first, job.seed, iterations, self._progress)
            if by_means:
                return _Ending(sampling, run.follow(tally, stride), partial(judged_in_expectation, tally))
            judge, final = run.advance(certified.rate)
            return _Ending(sampling, final, partial(judged, judge))

        self._size_up(prepared, iterations)
        if ending := self._placement.fused(in_a_kernel):
            return ending
        sampling, draws = self._on_arrays(prepared)
        step, (gauge, first, tally), points = stepping(sampling, draws), begin(sampling), list[tuple[int, float]]()
        if job.passes:
            cost, plain = prepared.step_cost or 0, step
            curve = Curve(sampling.problem, first, iterations, lambda k: k * cost)
            step, points = (lambda k, state: curve.note(k + 1, plain(k, state))), curve.points
        if by_means:
            final = follow(checkpoints(step, first, iterations, stride, self._progress), gauge, tally)
            return _Ending(sampling, final, partial(judged_in_expectation, tally, curve=points))
        judge, final = advance(sampling.problem, step, gauge, certified.rate, first, iterations, self._progress)
        return _Ending(sampling, final, partial(judged, judge, curve=points))

    def run(self) -> Run:
        job, prepared, certified = self._job, self._prepared, self._prepared.certified
        sampling, final, verdict = (self._over_horizons if certified.horizon else self._at_a_rate)(prepared)
        facts = job.facts(sampling.problem, final) | {"noise": sampling.noise or None} | self._placement.facts
        result: Run = verdict(certified, [*prepared.warnings, *self._placement.warnings], **facts)
        cost = prepared.step_cost
        result = replace(result, cost=cost and cost * result.iterations)
        return result if job.poser.problem == WITNESS else with_suspect(result, sampling, prepared.start, final)
