"""Defines `assert_obeys`, which holds anyone's optimiser, or a record of its iterates, to a certificate."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from ratecert.api.check import stored_bound
from ratecert.api.run.command import MAX_BATCH, MAX_SEED, MAX_SEEDS
from ratecert.api.run.job import MAX_ITERATIONS
from ratecert.certificates.axioms.classes import constant_names
from ratecert.certificates.core.errors import InputError, require_known
from ratecert.certificates.format.files import Location
from ratecert.certificates.format.rationals import Value
from ratecert.inputs import constants
from ratecert.inputs.defaults import FALSE_ALARM
from ratecert.inputs.problems import Poser, ProblemSpec
from ratecert.results.certification import Certification
from ratecert.results.run import Run
from ratecert.runtime.limits import count, positive, probability
from ratecert.solvers.arrays.backends import EPSILON, Backend, load_backend
from ratecert.solvers.arrays.progress import silent
from ratecert.solvers.execution.adapters.functions import Copies, Optimiser
from ratecert.solvers.execution.epochs import constants_for
from ratecert.solvers.execution.trajectories import read_trajectory
from ratecert.solvers.monitors.base import TOO_SLACK
from ratecert.solvers.problems import WITNESS, Data, Source
from ratecert.solvers.problems.sampling import Sampling
from ratecert.testing import recurrences
from ratecert.testing.obedience import Disobeyed, Finding, Obedience
from ratecert.testing.records import judge_record
from ratecert.testing.subjects import Epochs, Steps, subject_of
from ratecert.testing.theorems import at_values
from ratecert.testing.trial_plans import Planner
from ratecert.testing.trials import Trial, attempt

if TYPE_CHECKING:
    from ratecert.results.theorem_proof import TheoremProof
    from ratecert.verify.library.applying import Applicable

CHECKS = ("problems", "witness", "worst-case", "recurrence")
PROBED_MOVES = 8
PRECISIONS = {"float64": EPSILON, "float32": 2.0**-23}


@dataclass(frozen=True)
class _NamedProblem:
    """The user names this problem, with its options and its sampling."""

    poser: Poser
    options: Mapping[str, Value]
    noise: Fraction | None
    batch: int | None

    def sampling(self, subject: Steps | Epochs, backend: Backend) -> tuple[Sampling, list[str]]:
        """Return the problem's sampling, with a warning if the certificate is not known to cover it."""
        for name in self.options:
            require_known(f"option of {self.poser.name}", name, self.poser.options)
        posed = self.poser.pose(backend, [subject.class_name], self.options, silent)
        parameters = subject.certified.parameters
        if isinstance(subject, Epochs):
            known = constants_for(type(subject.theorem), sampling := Sampling(posed.problem))
            if known["n"] != parameters["n"]:
                raise InputError(
                    f"the certificate has n = {parameters['n']}, but {self.poser.name} has {known['n']} components"
                )
            return sampling, constants.overclaims(known, parameters, ("mu", "L"))
        sampling = Sampling(posed.problem, self.noise or Fraction(0), self.batch)
        if self.noise is None and not sampling.is_random:
            sampling = Sampling(posed.problem, subject.variance)
        known = {**posed.constants, **sampling.variances}
        return sampling, constants.overclaims(known, parameters, constant_names(subject.class_name))


def _certified(certificate: "Certification | Run | TheoremProof | Location") -> "Certification | Applicable":
    if not (isinstance(certificate, Run | str | PathLike) or hasattr(certificate, "_stored")):
        raise InputError(
            f"the optimiser comes first, and then a certificate or its file, not {type(certificate).__name__}"
        )
    found: Any = certificate.certification if isinstance(certificate, Run) else certificate
    if not isinstance(found, str | PathLike) and (found is None or found.verdict != "proved" or found._stored is None):
        raise InputError(
            f"the certificate gives no bound to obey: its verdict is {found.verdict if found else 'unknown'}"
        )
    return stored_bound(found)


def _probe(optimiser: Optimiser, trial: Trial, subject: Steps | Epochs) -> tuple[bool, bool]:
    """Say whether the optimiser repeats itself on exact gradients, and whether it shows its whole state."""
    sampling = Sampling(trial.sampling.problem)
    setup = (
        subject.setup(sampling, trial.first, 0, alike=True)
        if isinstance(subject, Epochs)
        else subject.setup(sampling, trial.first, 0)
    )
    once, again = (Copies(optimiser, setup, 1)(0, trial.first) for _ in range(2))
    alike = (
        np.allclose(once[name].array, again[name].array, 100 * optimiser.epsilon, 0, equal_nan=True) for name in once
    )
    return all(alike), len(optimiser.takes) == len(subject.spaces)


def _uses_the_same_rows(optimiser: Optimiser, trial: Trial, subject: Steps | Epochs) -> bool:
    """Say whether two copies of the optimiser use the same rows, as when each seeds a generator of its own."""
    pair, used = Copies(optimiser, subject.setup(trial.sampling, trial.first, 0), 2), list[list[list[int]]]()
    for k in range(min(PROBED_MOVES, subject.moves())):
        pair(k, trial.first)
        used.append([handles[0].used for handles in pair.handles])
    return any(one for one, _ in used) and all(one == other for one, other in used)


@dataclass(frozen=True)
class _Examination:
    subject: Steps | Epochs
    place: _NamedProblem | None
    checks: Collection[str]
    planner: Planner
    precision: float | None
    false_alarm: float

    def _problem_trials(self, planner: Planner) -> tuple[list[Trial], list[str]]:
        """Return the trials on the user's problem, or else on fitted ones, with any warnings."""
        if self.place is None:
            return list(planner.on_fitted()), []
        sampling, warnings = self.place.sampling(self.subject, planner.backend)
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
        epsilon = self.precision or min(max(optimiser.epsilon, EPSILON), PRECISIONS["float32"])
        twins = (own_noise and repeats) or (
            subject.is_random
            and _uses_the_same_rows(optimiser, self._problem_trials(replace(planner, runs=2))[0][-1], subject)
        )
        backend = replace(planner.backend, epsilon=epsilon)
        return replace(planner, backend=backend, own_noise=own_noise, twins=twins), whole

    def of_callable(self, function: Callable[..., Any]) -> tuple[list[Finding], list[str]]:
        subject, optimiser = self.subject, Optimiser(function, self.subject.spaces, self.subject.numbers)
        planner, whole = self._suited(optimiser)
        own, warnings = self._problem_trials(planner)
        trials = [*(own if "problems" in self.checks else ())]
        trials += planner.on_witness(whole) if "witness" in self.checks else ()
        trials += planner.near_the_worst(whole) if "worst-case" in self.checks else ()
        level, seed = self.false_alarm / (2 * len(trials) or 1), planner.seed
        findings = [finding for trial in trials for finding in attempt(subject, optimiser, trial, seed, level)]
        if planner.twins:
            warnings.append(
                "every copy of the optimiser makes the same draws, so each trial with chance in it has one run; "
                "draw with f.sample, or share one generator among the copies"
            )
        if "recurrence" in self.checks and planner.own_noise:
            warnings.append("the recurrence was not checked, since noise=0 leaves the noise to the optimiser")
        elif "recurrence" in self.checks and isinstance(subject, Epochs) and subject.restarts_at_once:
            warnings.append("the recurrence was not checked, since with Te = 1 every epoch ends at a random iterate")
        elif "recurrence" in self.checks:
            short = replace(planner, runs=2).trial("recurrence", own[-1].problem, Sampling(own[-1].sampling.problem))
            if isinstance(subject, Epochs):
                findings.append(recurrences.of_epochs(subject, optimiser, short, seed))
            else:
                findings.append(recurrences.of_steps(subject, optimiser, short, seed))
        return findings, warnings

    def of_record(self, recorded: Any, decimal: str | None) -> tuple[list[Finding], list[str]]:
        if self.place is None:
            raise InputError("a trajectory needs the problem that it was recorded on: give problem=")
        record = read_trajectory(recorded, decimal)
        shown = min(record.epsilon, PRECISIONS["float32"]) if record.is_binary else record.epsilon
        was_float32 = np.array_equal(record.points, record.points.astype(np.float32), equal_nan=True)
        epsilon = max(self.precision or (PRECISIONS["float32"] if was_float32 else 0.0), shown)
        sampling, warnings = self.place.sampling(self.subject, replace(self.planner.backend, epsilon=epsilon))
        return list(
            judge_record(self.subject, self.place.poser.name, sampling, record, self.checks, self.false_alarm)
        ), warnings


def _weaknesses(findings: list[Finding]) -> Iterator[str]:
    slacks = [finding.slack or float("inf") for finding in findings if finding.check not in ("recurrence", "samples")]
    if not any(finding.check == "recurrence" or finding.fault for finding in findings) and min(slacks) > TOO_SLACK:
        yield "the bound is far above all that was observed, or V was lost in rounding, so these checks show little"


def assert_obeys(
    optimiser: Callable[..., Any] | Location | Any,
    certificate: "Certification | Run | TheoremProof | Location",
    /,
    *,
    problem: ProblemSpec | None = None,
    data: Data = None,
    target: str | None = None,
    standardize: bool = False,
    decimal: str | None = None,
    noise: Value | None = None,
    batch: int | None = None,
    checks: Collection[str] = CHECKS,
    iterations: int | None = None,
    seeds: int | None = None,
    seed: int = 0,
    false_alarm: float = FALSE_ALARM,
    precision: str | None = None,
    **options: Value,
) -> Obedience:
    """Raise `Disobeyed` if the optimiser breaks the certificate. For a correct one, the chance is `false_alarm`.

    The optimiser is a function such as `step(f, x)`, a generator that yields its iterates, or a trajectory: an array,
    a .npy file or a CSV file. The certificate is a `Certification` or a file; a `Run` brings its problem too.
    With no `problem`, built-in ones are fitted to the certificate's constants. `options` are the problem's.
    A theorem is taken at the values among the `options` or the problem's constants, with `iterations` for its N.
    """
    __tracebackhide__ = True
    certified, checks = _certified(certificate), [checks] if isinstance(checks, str) else checks
    for kind, name, known in [
        *(("check", check, CHECKS) for check in checks),
        ("precision", precision or "float64", PRECISIONS),
    ]:
        require_known(kind, name, known)
    variance, batch = positive("the variance of the noise", noise, or_zero=True), count("batch", batch, 1, MAX_BATCH)
    source = Source(data, target, standardize, None if data is None else decimal)
    moves, poser = (
        count("iterations", iterations, 1, MAX_ITERATIONS),
        None if problem is None else Poser(problem, source),
    )
    if not isinstance(certified, Certification):
        certified, options = at_values(certified, options, poser, variance, batch, moves)
    subject, place = subject_of(certified), None if poser is None else _NamedProblem(poser, options, variance, batch)
    if place is None and isinstance(certificate, Run) and (job := certificate._job) and job.poser.problem != WITNESS:
        given = {name: value for name, value in job.given.items() if name in job.poser.options}
        place = _NamedProblem(
            job.poser, given | options, job.noise if variance is None else variance, batch or job.batch
        )
    elif (place is None and (batch or options or source.given)) or problem == WITNESS:
        raise InputError(
            "batch, data and options belong to a problem: give problem=, but not the witness, which is a check"
        )
    if moves and isinstance(subject, Epochs):
        moves = min(-(-moves // subject.stride), subject.most_moves or moves)
    runs, seed = count("seeds", seeds, 1, MAX_SEEDS), count("seed", seed, 0, MAX_SEED) or 0
    planner = Planner(
        subject, load_backend("numpy"), subject.variance if variance is None else variance, False, moves, runs, seed
    )
    examination = _Examination(
        subject, place, checks, planner, PRECISIONS.get(precision or ""), probability(false_alarm)
    )
    with np.errstate(all="ignore"):
        findings, warnings = (
            examination.of_callable(optimiser) if callable(optimiser) else examination.of_record(optimiser, decimal)
        )
    if not findings:
        raise InputError(f"none of these checks applies here: {', '.join(checks) or 'none was named'}")
    report = Obedience(
        findings=findings, seed=seed, false_alarm=false_alarm, warnings=[*warnings, *_weaknesses(findings)]
    )
    if report.failures:
        raise Disobeyed(report)
    return report
