"""Defines `assert_obeys`, which holds anyone's optimiser, or a record of its iterates, to a certificate."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from os import PathLike
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from ratecert.api.check import stored_bound
from ratecert.api.run.command import MAX_BATCH, MAX_SEED, MAX_SEEDS
from ratecert.api.run.job import MAX_ITERATIONS
from ratecert.api.run.nested import nested_problem
from ratecert.certificates.claims.guarantees import Descending
from ratecert.certificates.core.errors import InputError, require_known
from ratecert.certificates.format.files import Location
from ratecert.certificates.format.rationals import Value
from ratecert.inputs.defaults import FALSE_ALARM
from ratecert.inputs.probing.identified import DECAY, LIBRARIES, PRIMED
from ratecert.inputs.problems import Poser, ProblemSpec
from ratecert.results.certification import Certification
from ratecert.results.run import Run
from ratecert.runtime.limits import count, positive, probability
from ratecert.solvers.arrays.backends import EPSILON, HOST
from ratecert.solvers.arrays.progress import silent
from ratecert.solvers.execution.adapters.wrapped import Wrapped, refuse_unwrapped
from ratecert.solvers.monitors.base import TOO_SLACK
from ratecert.solvers.problems import WITNESS, Data, Source
from ratecert.solvers.problems.stated import estimated_text
from ratecert.solvers.problems.sums import SumProblem
from ratecert.testing.examination import Examination, NamedProblem
from ratecert.testing.nested import NamedNested, NestedExamination
from ratecert.testing.obedience import Disobeyed, Obedience
from ratecert.testing.power import powerless
from ratecert.testing.recurrences.lockstep import SINGLE
from ratecert.testing.recurrences.sizes import Compared
from ratecert.testing.references import with_reference
from ratecert.testing.subjects import subject_of
from ratecert.testing.subjects.epochs import Epochs
from ratecert.testing.theorems import at_values
from ratecert.testing.trial_plans import Planner
from ratecert.verify.engines.options import Options
from ratecert.verify.measures import Asked

if TYPE_CHECKING:
    from ratecert.results.theorem_proof import TheoremProof
    from ratecert.verify.library.applying import Applicable

CHECKS = ("problems", "witness", "worst-case", "recurrence")
PRECISIONS = {"float64": EPSILON, "float32": SINGLE}


def _certified(certificate: Any) -> "Certification | Applicable":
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


def _weaknesses(compared: Compared) -> Iterator[str]:
    findings = compared.findings
    slacks = [finding.slack or float("inf") for finding in findings if finding.check not in ("recurrence", "samples")]
    if any(finding.fault for finding in findings):
        return
    if not any(finding.check == "recurrence" for finding in findings) and min(slacks) > TOO_SLACK:
        yield "the bound is far above all that was observed, or V was lost in rounding, so these checks show little"


def _report(compared: Compared, poser: Poser | None, seed: int, false_alarm: float) -> Obedience:
    findings, power = compared.findings, compared.power
    if power.early > 1 and not any(finding.fault for finding in findings):
        findings = [*findings, powerless(findings[0].problem)]
    estimated = [estimated_text(poser.estimated)] if poser and poser.estimated else []
    return Obedience(
        findings=findings,
        seed=seed,
        false_alarm=false_alarm,
        warnings=[*estimated, *compared.warnings, *_weaknesses(replace(compared, findings=findings))],
        smallest_error=power.early if power.early <= 1 else None,
        smallest_late_error=power.late if power.late <= 1 else None,
        compared_steps=power.steps,
    )


@dataclass(frozen=True)
class _Asked:
    """These are the options of a test that do not describe its problem."""

    checks: Collection[str]
    moves: int | None
    runs: int | None
    seed: int
    false_alarm: float
    precision: float | None
    decimal: str | None

    def of_reference(self, optimiser: Any, reference: Callable[..., Any], place: NamedProblem | None) -> Compared:
        if not callable(optimiser):
            raise InputError("the optimiser comes first, and then a certificate, its file or a reference function")
        if place and (place.noise or place.batch):
            raise InputError("a reference is given the same gradients as the optimiser: leave out noise and batch")
        problem = place and place.poser.pose(HOST, ["smooth"], place.options, silent).problem
        assert problem is None or isinstance(problem, SumProblem)
        return with_reference(optimiser, reference, problem, self.moves, self.seed, self.precision)

    def of_nested(self, optimiser: Any, guarantee: Descending, place: NamedProblem | None) -> Compared:
        if not callable(optimiser):
            raise InputError("a trajectory of alset cannot be judged: give its step, as a function or a generator")
        named, p = None, guarantee.nesting
        if place:
            options = Options(None, None, "clarabel", Asked(), estimator=p.estimator)
            problem = nested_problem(place.poser, HOST, options, place.options, silent)
            if problem.class_name != p.class_name:
                raise InputError(f"{place.poser.name} is of the class {problem.class_name}, not {p.class_name}")
            named = NamedNested(place.poser.name, problem, place.batch, place.noise or Fraction(0))
        examination = NestedExamination(optimiser, guarantee, named, self.moves, self.runs, self.seed, self.precision)
        return examination.examined(self.checks, self.false_alarm)

    def of_steps(
        self, optimiser: Any, certified: Certification, place: NamedProblem | None, noise: Fraction | None
    ) -> Compared:
        subject, moves = subject_of(certified), self.moves
        if moves and isinstance(subject, Epochs):
            moves = min(-(-moves // subject.stride), subject.most_moves or moves)
        if isinstance(optimiser, Wrapped) and certified.method.startswith(LIBRARIES):
            optimiser = replace(optimiser, is_primed=PRIMED in certified.method)
        if place and certified.method.startswith(LIBRARIES):
            place = replace(place, poser=replace(place.poser, decay=certified.parameters.get(DECAY, Fraction(0))))
        planner = Planner(
            subject, HOST, subject.variance if noise is None else noise, False, moves, self.runs, self.seed
        )
        examination = Examination(subject, place, self.checks, planner, self.precision, self.false_alarm)
        return (
            examination.of_callable(optimiser)
            if callable(optimiser)
            else examination.of_record(optimiser, self.decimal)
        )


def _place(
    certificate: object,
    poser: Poser | None,
    source: Source,
    options: Mapping[str, Value],
    noise: Fraction | None,
    batch: int | None,
) -> NamedProblem | None:
    """Return the problem that is named, or else the one that a run brings."""
    job = certificate._job if isinstance(certificate, Run) else None
    if poser is None and job and job.poser.problem != WITNESS:
        given = {name: value for name, value in job.given.items() if name in job.poser.options}
        return NamedProblem(job.poser, given | dict(options), job.noise if noise is None else noise, batch or job.batch)
    if poser.problem == WITNESS if poser else batch or options or source.given:
        raise InputError(
            "batch, data and options belong to a problem: give problem=, but not the witness, which is a check"
        )
    return NamedProblem(poser, options, noise, batch) if poser else None


def assert_obeys(
    optimiser: Callable[..., Any] | Location | Any,
    certificate: "Certification | Run | TheoremProof | Location | Callable[..., Any]",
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

    The optimiser is a function such as `step(f, x)`, a generator that yields its iterates, one from `from_torch` or
    `from_optax`, or a trajectory: an array, a .npy file or a CSV file. The certificate is a `Certification` or a file;
    a `Run` brings its problem too. In its place may stand a reference optimiser, whose steps are to be the same.
    With no `problem`, built-in ones are fitted to the certificate's constants. `options` are the problem's.
    A theorem is taken at the values among the `options` or the problem's constants, with `iterations` for its N.
    A test that a step of 0 would pass fails, with the check "power".
    """
    __tracebackhide__ = True
    refuse_unwrapped(optimiser)
    refuse_unwrapped(certificate)
    certified = None if callable(certificate) else _certified(certificate)
    checks = [checks] if isinstance(checks, str) else checks
    for check in checks:
        require_known("check", check, CHECKS)
    require_known("precision", precision or "float64", PRECISIONS)
    variance, batch = positive("the variance of the noise", noise, or_zero=True), count("batch", batch, 1, MAX_BATCH)
    source = Source(data, target, standardize, None if data is None else decimal)
    asked = _Asked(
        checks,
        count("iterations", iterations, 1, MAX_ITERATIONS),
        count("seeds", seeds, 1, MAX_SEEDS),
        count("seed", seed, 0, MAX_SEED) or 0,
        probability(false_alarm),
        PRECISIONS.get(precision or ""),
        decimal,
    )
    poser = None if problem is None else Poser(problem, source)
    if certified and not isinstance(certified, Certification):
        certified, options = at_values(certified, options, poser, variance, batch, asked.moves)
    place = _place(certificate, poser, source, options, variance, batch)
    optimiser, other = (x.in_precision(precision) if isinstance(x, Wrapped) else x for x in (optimiser, certificate))
    with np.errstate(all="ignore"):
        if not isinstance(certified, Certification):
            compared = asked.of_reference(optimiser, cast(Callable[..., Any], other), place)
        elif certified._answer and isinstance(guarantee := certified._answer.guarantee, Descending):
            compared = asked.of_nested(optimiser, guarantee, place)
        else:
            compared = asked.of_steps(optimiser, certified, place, variance)
    if not compared.findings:
        raise InputError(f"none of these checks applies here: {', '.join(checks) or 'none was named'}")
    report = _report(compared, place.poser if place else None, asked.seed, asked.false_alarm)
    if report.failures:
        raise Disobeyed(report)
    return report
