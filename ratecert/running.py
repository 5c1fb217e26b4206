"""`run`: constants, certificate, run and verdict."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral
from typing import TYPE_CHECKING

from ratecert import constants
from ratecert.certificates.claims import Contraction, Setting, default_class, parameter_names
from ratecert.certificates.classes.strongly_convex_concave import StronglyConvexConcave
from ratecert.certificates.errors import InputError, quoted, require_known
from ratecert.certificates.files import Location, write_atomically
from ratecert.certificates.rationals import Value
from ratecert.certifying import Certification, answer_question
from ratecert.checking import check
from ratecert.limits import limited, require_writable
from ratecert.outcome import Run, judged
from ratecert.parameters import Parameters, merged
from ratecert.plots import draw, picture_format
from ratecert.solvers.problems import PROBLEMS, Source
from ratecert.solvers.problems.stated import Problem
from ratecert.solvers.progress import Progress
from ratecert.verify.questions import Question

if TYPE_CHECKING:
    from ratecert.solvers.problems.base import SaddleProblem

ITERATIONS, SEEDS = 1000, 4
MAX_ITERATIONS, MAX_SEEDS = 10**12, 10**6


def _count(name: str, value: object, least: int, most: int) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {quoted(value)}")
    return int(value)


def _stored(file: Location, method: str, class_: str | None) -> Certification:
    checked = check(file)
    claim = checked.claims[0] if checked.claims else None
    if not isinstance(claim, Certification) or claim.rate is None:
        raise InputError(f"{file} gives no bound to hold a run to: {checked.reason or 'it certifies no rate'}")
    if claim.method != method or class_ not in (None, claim.class_):
        raise InputError(f"{file} is a certificate for {claim.method} on {claim.class_}")
    return claim


@dataclass(frozen=True, kw_only=True)
class _Job:
    method: str
    class_name: str
    problem: str | Problem
    source: Source
    given: Mapping[str, Value]
    stored: Certification | None
    engine: str | None
    lemma: str | None
    solver: str
    backend: str
    iterations: int
    seeds: int
    seed: int
    picture: str | None

    @property
    def name(self) -> str:
        return self.problem if isinstance(self.problem, str) else "your problem"

    @property
    def options(self) -> Mapping[str, Fraction]:
        return PROBLEMS[self.problem].options if isinstance(self.problem, str) else {}

    def parameters(self, known: Mapping[str, Fraction]) -> Parameters:
        names = (*parameter_names(self.method, self.class_name), *self.options)
        return Parameters(self.given, names, {**self.options, **known})

    def _build(self, progress: Progress) -> SaddleProblem:
        from ratecert.solvers.backends import load_backend
        from ratecert.solvers.problems.own import OwnProblem

        options, backend = {**self.options, **self.parameters({}).values(self.options)}, load_backend(self.backend)
        if isinstance(self.problem, str):
            return PROBLEMS[self.problem].build(backend, self.source, progress, **options)
        self.source.require_unused(self.name)
        names = StronglyConvexConcave.constant_names
        return OwnProblem(backend, self.problem, Parameters(self.problem.constants, names, {}).values(names))

    def _certify(self, problem: SaddleProblem, progress: Progress) -> Certification:
        parameters = self.parameters(constants.for_formulas(problem.constants, self.given))
        given = parameters.values(parameter_names(self.method, self.class_name))
        if self.stored is None:
            given = constants.kept(problem.constants, given) | given
            question = Question(self.method, self.class_name, given, self.engine, self.lemma, None, self.solver)
            return answer_question(question, progress)
        for name, value in given.items():
            if self.stored.parameters.get(name) != value:
                raise InputError(f"{name} differs from the certificate, which fixes the constants and the steps")
        return self.stored

    def work(self, progress: Progress) -> tuple[Run, bytes | None]:
        from ratecert.solvers.ensemble import advance, starts

        problem = self._build(progress)
        if self.class_name == StronglyConvexConcave.name and problem.solution is None:
            raise InputError(f"{self.name} is not known to be {self.class_name} with one saddle point, its solution")
        start = starts(problem, self.seeds, self.seed)
        certified = self._certify(problem, progress)
        setting = Setting.traced(self.method, self.class_name, certified.parameters)
        contraction = None if certified.rate is None else Contraction(certified.lyapunov or {}, certified.rate)
        judge, final = advance(problem, setting, contraction, start, self.iterations, progress)
        warnings = [*problem.warnings, *constants.overclaims(problem.constants, certified.parameters)]
        result = judged(
            judge, certified, warnings, problem=self.name, backend=self.backend, seeds=self.seeds, final=final
        )
        return result, draw(result, certified, self.picture) if self.picture else None

    def unfinished(self, reason: str) -> tuple[Run, None]:
        return Run(verdict="unknown", problem=self.name, backend=self.backend, seeds=self.seeds, reason=reason), None


def run(
    method: str,
    parameters: Mapping[str, Value] | None = None,
    /,
    *,
    problem: str | Problem,
    data: Location | None = None,
    target: str | None = None,
    standardize: bool = False,
    decimal: str | None = None,
    class_: str | None = None,
    engine: str | None = None,
    lemma: str | None = None,
    solver: str = "clarabel",
    certificate: Location | None = None,
    iterations: int = ITERATIONS,
    seeds: int = SEEDS,
    seed: int = 0,
    backend: str = "numpy",
    plot: Location | None = None,
    out: Location | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
    **named: Value,
) -> Run:
    """Work out the problem's constants, certify steps for them, run those steps, and hold every step to the bound.

    `problem` is a built-in name or a `Problem`. Parameters are as in `certify`, and replace the problem's constants.
    `certificate` is a stored file to take the steps and the bound from. `seeds` is the number of runs.
    """
    if not isinstance(problem, Problem):
        require_known("problem", str(problem), PROBLEMS)
    if certificate is not None and (engine or lemma):
        raise InputError("a stored certificate needs no search: leave out --engine and --lemma")
    first_class = default_class(method)
    stored = None if certificate is None else _stored(certificate, method, class_)
    job = _Job(
        method=method,
        class_name=stored.class_ if stored else class_ or first_class,
        problem=problem,
        source=Source(data, target, standardize, decimal),
        given=merged((parameters or {}).items(), named.items()),
        stored=stored,
        engine=engine,
        lemma=lemma,
        solver=solver,
        backend=backend,
        iterations=_count("iterations", iterations, 1, MAX_ITERATIONS),
        seeds=_count("seeds", seeds, 1, MAX_SEEDS),
        seed=_count("seed", seed, 0, 2**64),
        picture=None if plot is None else picture_format(plot),
    )
    require_writable({"out": out, "plot": plot}, {"data": data, "certificate": certificate})
    result, picture = limited(job.work, job.unfinished, timeout, progress)
    if out is not None and result.certification and result.certification.evidence:
        result.certification.save(out)
    if plot is not None and picture:
        write_atomically(plot, picture)
    return result
