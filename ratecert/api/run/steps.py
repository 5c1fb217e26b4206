"""Plans the run of a method that is one step, taken again and again."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from ratecert.api.run.drawn import plan_drawn
from ratecert.api.run.job import Job, require_within_limit
from ratecert.api.run.placement import Placement
from ratecert.api.run.plan import Plan
from ratecert.api.run.preparing import Preparer
from ratecert.certificates.axioms.quantities import Measure
from ratecert.certificates.methods.handles import Answer
from ratecert.certificates.methods.recurrence import State
from ratecert.certificates.settings.setting import Stepwise
from ratecert.inputs.defaults import ITERATIONS
from ratecert.inputs.own_methods import resolve
from ratecert.solvers.arrays.draws import Draws
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.execution.driver import Stepper
from ratecert.solvers.execution.errors import with_errors
from ratecert.solvers.execution.kernels.devices import Device
from ratecert.solvers.execution.kernels.horizons import FusedRunner
from ratecert.solvers.execution.kernels.runs import KernelAtCheckpoints, KernelEveryStep, KernelRun
from ratecert.solvers.execution.restarts import Restarts, Runner
from ratecert.solvers.execution.starts import at_rest_on, starts
from ratecert.solvers.execution.steppers import AtCheckpoints, EveryStep, checkpoints, side_by_side
from ratecert.solvers.execution.stepping import Step, on_batches, step_of
from ratecert.solvers.monitors.base import Monitor
from ratecert.solvers.monitors.contraction import ContractionMonitor, KernelContractionMonitor
from ratecert.solvers.monitors.curves import Curve
from ratecert.solvers.monitors.diagnosis.constants import diagnose_setting
from ratecert.solvers.monitors.diagnosis.own import STARTS, examine_own, verdict_of
from ratecert.solvers.monitors.expectations import CHECKPOINTS, ExpectationMonitor
from ratecert.solvers.monitors.horizon import HorizonMonitor
from ratecert.solvers.monitors.readings import Gauge, Reading, first_reading, gauge_of
from ratecert.solvers.problems import WITNESS
from ratecert.solvers.problems.sampling import Sampling

MAX_FUSED_HORIZON = 50


class _Pairing(NamedTuple):
    sampling: Sampling
    stepper: Stepper[Any]
    monitor: Monitor[Any]
    curve: Sequence[tuple[int, float]] = ()


class _Planner:
    def __init__(self, job: Job, placement: Placement, progress: Progress) -> None:
        self._job, self._placement, self._progress = job, placement, progress
        method = resolve(job.spec, job.given, job.class_, mu_is_known=job.poser.problem != WITNESS)
        preparer = Preparer(job, method, progress)
        self._prepared, self._iterations = preparer.prepared(placement.first_backend), preparer.iterations
        self._method, self._answer = self._prepared.method, self._prepared.answer
        self._subject: Stepwise = self._answer.subject
        self._guarantee: Any = self._answer.guarantee

    def _size_up(self, iterations: int) -> None:
        prepared, calls = self._prepared, len(self._subject.first.recurrence.calls) + 1
        sampling = prepared.sampling
        size = max(*map(len, prepared.start.values()), sampling.problem.rows) * (sampling.batch or 1)
        self._placement.size_up(iterations * calls, prepared.runs * size, is_random=sampling.is_random)

    def _on_arrays(self) -> tuple[Sampling, Draws]:
        job, sampling, backend = self._job, self._prepared.sampling, self._placement.backend
        if sampling.problem.backend.xp is not backend.xp:
            problem = job.poser.pose(backend, [self._subject.first.class_name], job.given, self._progress).problem
            sampling = Sampling(problem, sampling.noise, sampling.batch, sampling.blocks)
        return sampling, self._placement.draws(self._prepared.runs) if sampling.is_random else Draws(0, range(1))

    def _sampled(self, sampling: Sampling, draws: Draws) -> Answer:
        return on_batches(sampling.answer(self._job.seed, range(self._prepared.runs), draws))

    def _erring(self, sampling: Sampling, answer: Answer) -> Answer:
        return with_errors(answer, sampling.problem, getattr(self._subject.first.function_class, "parts", ()))

    def _over_horizons(self, measure: Measure) -> _Pairing:
        setting, sampling, start = self._subject.first, self._prepared.sampling, self._prepared.start

        def runner(sampling: Sampling, first: Mapping[str, Floats], draws: Draws) -> Runner:
            sampled = self._sampled(sampling, draws)

            def both(exact: Answer, *call: Any) -> Any:
                found = exact(*call)
                return sampled(*call) if sampling.is_random else found

            def stepping(exact: Answer) -> Step:
                return step_of(self._method, setting, measure.horizon, self._erring(sampling, partial(both, exact)))

            return Runner(sampling.problem, stepping, setting, measure, self._guarantee, first)

        level = self._job.false_alarm if setting.noise and sampling.is_random else None
        self._size_up(steps := self._iterations or measure.horizon)
        fuse = partial(FusedRunner, runner=partial(runner, sampling), first=start, seed=self._job.seed)
        # A kernel writes out every step of a horizon.
        if (fused := self._placement.fused(fuse if measure.horizon <= MAX_FUSED_HORIZON else None)) is None:
            sampling, draws = self._on_arrays()
        stepper = Restarts(fused or runner(sampling, start, draws), measure.horizon, steps, self._progress)
        return _Pairing(sampling, stepper, HorizonMonitor(measure, self._guarantee, steps, level))

    def _at_a_rate(self) -> _Pairing:
        job, setting, progress = self._job, self._subject.first, self._progress
        forecast = self._answer.summary.get("iterations") if job.options.accuracy else None
        iterations = self._iterations or forecast or ITERATIONS
        require_within_limit(iterations, "iterations", "that accuracy")
        stride, rate = math.ceil(iterations / CHECKPOINTS), self._answer.summary.get("rate")
        # Without noise and with constant steps, V must contract in every step of every run.
        by_means = bool(setting.noise or setting.has_floor or self._subject.changing_steps(0))

        def stepping(sampling: Sampling, draws: Draws) -> Step:
            return step_of(self._method, self._subject, None, self._erring(sampling, self._sampled(sampling, draws)))

        def begin(sampling: Sampling) -> tuple[Gauge, State, Reading]:
            gauge = gauge_of(sampling.problem, setting, self._guarantee)
            first = at_rest_on(
                sampling.problem, setting, self._prepared.start, by_variable=job.poser.problem == WITNESS
            )
            return gauge, first, first_reading(gauge, first)

        def of_means(sampling: Sampling, start: Reading) -> ExpectationMonitor:
            level = job.false_alarm if sampling.is_random else None
            return ExpectationMonitor(start, self._guarantee, math.ceil(iterations / stride), level)

        def in_a_kernel(device: Device) -> _Pairing:
            gauge, first, start = begin(sampling := self._prepared.sampling)
            run = KernelRun(partial(stepping, sampling), gauge, first, job.seed, iterations, stride, progress)
            if by_means:
                return _Pairing(sampling, KernelAtCheckpoints(device, run), of_means(sampling, start))
            monitor = KernelContractionMonitor(start, rate, iterations)
            stepper = KernelEveryStep(device, replace(run, stride=monitor.stride), start, monitor.factor)
            return _Pairing(sampling, stepper, monitor)

        self._size_up(iterations)
        if pairing := self._placement.fused(in_a_kernel):
            return pairing
        sampling, draws = self._on_arrays()
        step, (gauge, first, start), points = stepping(sampling, draws), begin(sampling), list[tuple[int, float]]()
        problem = sampling.problem
        if job.passes:
            cost, plain = self._prepared.step_cost or 0, step
            curve = Curve(problem, first, iterations, lambda k: k * cost)
            step, points = (lambda k, state: curve.note(k + 1, plain(k, state))), curve.points
        if by_means:
            states = checkpoints(step, first, iterations, stride, progress)
            return _Pairing(sampling, AtCheckpoints(states, gauge), of_means(sampling, start), points)
        width = max(sum(variable.array.size for variable in first.values()), self._prepared.runs * problem.rows)
        stepper = EveryStep(step, first, partial(side_by_side, problem.backend, gauge), width, iterations, progress)
        return _Pairing(sampling, stepper, ContractionMonitor(start, rate, iterations), points)

    def plan(self) -> Plan:
        prepared, measure = self._prepared, self._answer.measure
        if self._subject.first.function_class.is_finite_sum:
            self._placement.fused(None)
            return plan_drawn(self._job, self._method, prepared, self._on_arrays()[0], self._placement, self._progress)
        sampling, stepper, monitor, curve = self._over_horizons(measure) if measure else self._at_a_rate()
        plan = Plan(
            answer=self._answer,
            stepper=stepper,
            monitor=monitor,
            backend=sampling.problem.backend,
            warnings=[*prepared.warnings, *self._placement.warnings],
            noise=sampling.noise or None,
            cost=lambda steps: (cost := prepared.step_cost) and cost * steps,
            curve=curve,
        )
        if self._job.poser.problem == WITNESS:
            return plan
        if self._job.poser.is_own:
            first, members = starts(sampling.problem, STARTS, self._job.seed), self._subject.first.function_class
            plan = replace(plan, flaw=verdict_of(examine_own(sampling.problem, members, first))[0])
        return replace(plan, suspect=partial(diagnose_setting, self._subject.first, sampling, prepared.start))


def plan_steps(job: Job, placement: Placement, progress: Progress) -> Plan:
    return _Planner(job, placement, progress).plan()
