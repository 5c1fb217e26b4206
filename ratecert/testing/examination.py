"""Puts an optimiser, or a record of one, through the checks of a certificate for steps or epochs."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from ratecert.certificates.axioms.classes import constant_names
from ratecert.certificates.core.errors import InputError, require_known
from ratecert.certificates.format.rationals import Value
from ratecert.certificates.methods.recurrence import iterates
from ratecert.inputs import constants
from ratecert.inputs.problems import Poser
from ratecert.solvers.arrays.backends import EPSILON, Backend
from ratecert.solvers.arrays.progress import silent
from ratecert.solvers.execution.adapters.functions import Copies, Optimiser
from ratecert.solvers.execution.epochs import constants_for
from ratecert.solvers.execution.stepping import Step
from ratecert.solvers.execution.trajectories import read_trajectory
from ratecert.solvers.problems.sampling import Sampling
from ratecert.testing.noises import of_own_noise, shows_its_errors
from ratecert.testing.obedience import Finding
from ratecert.testing.power import power_of_bounds, standing_still
from ratecert.testing.records import judge_record
from ratecert.testing.recurrences.drawn import of_drawn, with_its_tables
from ratecert.testing.recurrences.epochs import of_epochs
from ratecert.testing.recurrences.lockstep import SINGLE
from ratecert.testing.recurrences.sizes import Compared
from ratecert.testing.recurrences.steps import Comparer
from ratecert.testing.samples import Freshness
from ratecert.testing.subjects.base import Subject
from ratecert.testing.subjects.drawn import Drawn
from ratecert.testing.subjects.epochs import Epochs
from ratecert.testing.subjects.steps import Steps
from ratecert.testing.subjects.views import View
from ratecert.testing.trial_plans import Planner
from ratecert.testing.trials import Trial, attempt

PROBED_MOVES = 8


@dataclass(frozen=True)
class NamedProblem:
    """The user names this problem, with its options and its sampling."""

    poser: Poser
    options: Mapping[str, Value]
    noise: Fraction | None
    batch: int | None

    def sampling(self, subject: Subject, backend: Backend) -> tuple[Sampling, list[str]]:
        """Return the problem's sampling, with a warning if the certificate is not known to cover it."""
        for name in self.options:
            require_known(f"option of {self.poser.name}", name, self.poser.options)
        posed = self.poser.pose(backend, [subject.class_name], self.options, silent)
        parameters = subject.certified.parameters
        if subject.draws_components:
            sampling, is_theorem = Sampling(posed.problem), isinstance(subject, Epochs)
            known = constants_for(type(subject.answer.subject), sampling) if is_theorem else dict(posed.constants)
            if known["n"] != parameters["n"]:
                raise InputError(
                    f"the certificate has n = {parameters['n']}, but {self.poser.name} has {known['n']} components"
                )
            names = ("mu", "L") if is_theorem else constant_names(subject.class_name)
            return sampling, constants.overclaims(known, parameters, names)
        sampling = Sampling(posed.problem, self.noise or Fraction(0), self.batch)
        if self.noise is None and not sampling.is_random:
            sampling = Sampling(posed.problem, subject.variance)
        known = {**posed.constants, **sampling.variances}
        return sampling, constants.overclaims(known, parameters, constant_names(subject.class_name))


def _probe(optimiser: Optimiser, trial: Trial, subject: Steps | Epochs) -> tuple[bool, bool]:
    """Say whether the optimiser repeats itself on exact gradients, and whether it shows its whole state."""
    setup = subject.setup(Sampling(trial.sampling.problem), trial.first, 0, alike=True)
    once, again = (Copies(optimiser, setup, 1)(0, trial.first) for _ in range(2))
    alike = (
        np.allclose(once[name].array, again[name].array, 100 * optimiser.epsilon, 0, equal_nan=True)
        for name in iterates(subject.spaces).values()
    )
    return all(alike), len(optimiser.takes) == len(subject.spaces)


def _uses_the_same_rows(optimiser: Optimiser, trial: Trial, subject: Steps | Epochs) -> bool:
    """Say whether two copies of the optimiser use the same rows, as when each seeds a generator of its own."""
    pair, used = Copies(optimiser, subject.setup(trial.sampling, trial.first, 0), 2), list[list[list[int]]]()
    for k in range(min(PROBED_MOVES, subject.moves())):
        pair(k, trial.first)
        used.append([log.used for log in pair.logs])
    return any(one for one, _ in used) and all(one == other for one, other in used)


@dataclass(frozen=True)
class Examination:
    subject: Steps | Epochs
    place: NamedProblem | None
    checks: Collection[str]
    planner: Planner
    precision: float | None
    false_alarm: float

    def _problem_trials(self, planner: Planner) -> tuple[list[Trial], list[str]]:
        """Return the trials on the user's problem, or else on fitted ones, with any warnings."""
        if self.place is None:
            return list(planner.on_fitted()), []
        sampling, warnings = self.place.sampling(planner.subject, planner.backend)
        return [planner.trial("problems", self.place.poser.name, sampling)], warnings

    def _suited(self, optimiser: Optimiser) -> tuple[Planner, bool]:
        """Suit the planner to the optimiser's precision and noise. A coarser type than float32 is judged as float32."""
        subject, planner = self.subject, self.planner
        repeats, whole = _probe(optimiser, self._problem_trials(replace(planner, runs=1))[0][0], subject)
        own_noise = planner.noise < subject.variance and not (repeats and planner.noise)
        if not (repeats or own_noise):
            raise InputError(
                f"{optimiser.name} does not take the same step each time. If it keeps state between calls, write it as "
                "a generator. If it adds noise of its own, give a certificate with sigma2, and noise=0"
            )
        epsilon = self.precision or min(max(optimiser.epsilon, EPSILON), SINGLE)
        twins = (own_noise and repeats) or (
            subject.is_random
            and _uses_the_same_rows(optimiser, self._problem_trials(replace(planner, runs=2))[0][-1], subject)
        )
        backend = replace(planner.backend, epsilon=epsilon)
        return replace(planner, backend=backend, own_noise=own_noise, twins=twins), whole

    def _exact_trial(self, planner: Planner, runs: int) -> Trial:
        last = self._problem_trials(replace(planner, runs=1))[0][-1]
        planner = replace(planner, runs=runs, own_noise=False, twins=False)
        return planner.trial("recurrence", last.problem, Sampling(last.sampling.problem))

    def _recurrence(self, optimiser: Optimiser, planner: Planner, view: View | None, level: float) -> Compared:
        subject, seed, is_open_ended = (
            planner.subject,
            planner.seed,
            not (planner.moves or planner.subject.certified.horizon),
        )
        if planner.own_noise and view and not view.point and shows_its_errors(view.subject, optimiser.takes):
            trial = self._exact_trial(planner, 1) if self.place else planner.on_large_gradients()
            return of_own_noise(view.subject, optimiser, trial, seed, level)
        if planner.own_noise:
            return Compared(
                warnings=["the recurrence was not checked, since noise=0 leaves the noise to the optimiser"]
            )
        if isinstance(subject, Drawn):
            return of_drawn(subject, optimiser, self._exact_trial(planner, 1), seed, level, is_open_ended=is_open_ended)
        if isinstance(subject, Epochs):
            if subject.restarts_at_once:
                cause = "with Te = 1 every epoch ends at a random iterate"
                return Compared(warnings=[f"the recurrence was not checked, since {cause}"])
            return of_epochs(subject, optimiser, self._exact_trial(planner, 1), seed)
        assert view is not None
        comparer = self._comparer(view.subject, optimiser, planner)
        compared = comparer.compared(view, is_open_ended=is_open_ended)
        if compared.findings[0].fault or not (finer := optimiser.in_doubles()):
            return compared
        return replace(comparer, optimiser=finer).in_doubles(view, compared)

    def _comparer(self, subject: Steps, optimiser: Optimiser, planner: Planner) -> Comparer:
        return Comparer(subject, optimiser, self._exact_trial(planner, 2), planner.seed, self.place is not None)

    def of_callable(self, function: Callable[..., Any]) -> Compared:
        subject, optimiser, view = self.subject, Optimiser(function, self.subject.spaces, self.subject.numbers), None
        planner, whole = self._suited(optimiser)
        if isinstance(subject, Drawn):
            subject = with_its_tables(subject, optimiser, self._exact_trial(planner, 1), planner.seed)
            planner = replace(planner, subject=subject)
        elif isinstance(subject, Steps):
            view = (
                View(subject)
                if whole
                else self._comparer(subject, optimiser, planner).view(has_noise=planner.own_noise)
            )
        own, warnings = self._problem_trials(planner)
        trials = [*(own if "problems" in self.checks else ())]
        trials += planner.on_witness(whole) if "witness" in self.checks else ()
        trials += planner.near_the_worst(whole) if "worst-case" in self.checks else ()
        # The bound and the samples of each trial get this share, and so do the coins or errors of a step.
        shares = 2 * len(trials) + (isinstance(subject, Drawn) or planner.own_noise)
        level, findings = self.false_alarm / max(shares, 1), []

        def held(trial: Trial, step: Step) -> Finding:
            return attempt(subject, view.following(step, trial.sampling.problem) if view else step, trial, level)

        def is_caught(trial: Trial, gain: float) -> bool:
            setup = replace(subject.setup(trial.sampling, trial.first, planner.seed), gain=gain)
            step = Copies(optimiser, setup, trial.runs) if gain else standing_still(optimiser.takes)
            return held(replace(trial, is_planted=True), step).fault is not None

        for trial in trials:
            copies = Copies(optimiser, setup := subject.setup(trial.sampling, trial.first, planner.seed), trial.runs)
            moves = trial.moves + (subject.certified.horizon or 0)
            watched = Freshness(copies, setup.n, trial.sampling.batch, moves, by_epochs=isinstance(subject, Epochs))
            findings.append(held(trial, watched if trial.check == "problems" else copies))
            findings += [watched.finding(trial.place, level)] if watched.compared else []
        if planner.twins:
            warnings.append(
                "every copy of the optimiser makes the same draws, so each trial with chance in it has one run; "
                "draw with f.sample, or share one generator among the copies"
            )
        compared = self._recurrence(optimiser, planner, view, level) if "recurrence" in self.checks else Compared()
        findings += compared.findings
        if compared.power.early > 1 and not any(finding.fault for finding in findings):
            compared.power = power_of_bounds(trials, is_caught)
        return Compared(findings, compared.power, [*warnings, *compared.warnings])

    def of_record(self, recorded: Any, decimal: str | None) -> Compared:
        if self.place is None:
            raise InputError("a trajectory needs the problem that it was recorded on: give problem=")
        record = read_trajectory(recorded, decimal)
        shown = min(record.epsilon, SINGLE) if record.is_binary else record.epsilon
        was_float32 = np.array_equal(record.points, record.points.astype(np.float32), equal_nan=True)
        epsilon = max(self.precision or (SINGLE if was_float32 else 0.0), shown)
        sampling, warnings = self.place.sampling(self.subject, replace(self.planner.backend, epsilon=epsilon))
        compared = judge_record(self.subject, self.place.poser.name, sampling, record, self.checks, self.false_alarm)
        return replace(compared, warnings=warnings)
