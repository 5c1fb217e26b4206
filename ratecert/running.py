"""`run`: constants, certificate, run and verdict."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from numbers import Integral
from typing import TYPE_CHECKING, Any

from ratecert import constants
from ratecert.certificates.claims import Certificate
from ratecert.certificates.classes import constant_names
from ratecert.certificates.errors import InputError, quoted, require_known
from ratecert.certificates.files import Location, write_atomically
from ratecert.certificates.methods.base import Method
from ratecert.certificates.rationals import UP, Value, rounded
from ratecert.certificates.recurrence import at_rest
from ratecert.certificates.settings import Setting, Weights, completed, parameter_names, require_given
from ratecert.certification import Certification
from ratecert.certifying import Options, answer_question
from ratecert.checking import check
from ratecert.limits import limited, require_writable
from ratecert.measures import Asked
from ratecert.outcome import Run, judged, judged_stretches
from ratecert.own_methods import MethodSpec, is_own, resolve, source_file
from ratecert.parameters import Parameters, merged
from ratecert.plots import draw, picture_format
from ratecert.posing import Poser
from ratecert.solvers.problems import PROBLEMS, WITNESS, Source
from ratecert.solvers.problems.stated import Problem
from ratecert.solvers.progress import Progress
from ratecert.verify.hints import has_linear_rates

if TYPE_CHECKING:
    from ratecert.solvers.backends import Backend
    from ratecert.solvers.ensemble import AnyProblem
    from ratecert.solvers.exact import Floats

ITERATIONS, SEEDS = 1000, 4
# The horizon where no rate can hold and none is given: the iterations if they are few, or else this.
HORIZON, FEW_ITERATIONS = 10, 20
MAX_ITERATIONS, MAX_SEEDS = 10**12, 10**6


def _count(name: str, value: object, least: int, most: int) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {quoted(value)}")
    return int(value)


def _stored(file: Location, of_witness: bool) -> Certification:
    checked = check(file)
    claim = checked.claims[0] if checked.claims else None
    if not isinstance(claim, Certification) or not (claim.verdict == "proved" or of_witness):
        raise InputError(f"{file} gives no bound to hold a run to: {checked.reason or 'it certifies no rate'}")
    return claim


@dataclass(frozen=True, kw_only=True)
class _Job:
    spec: MethodSpec
    class_: str | None
    poser: Poser
    given: Mapping[str, Value]
    stored: Certification | None
    options: Options
    backend: str
    iterations: int | None
    seeds: int
    seed: int
    picture: str | None

    def _classes(self, method: Method) -> list[str]:
        """Those that the problem may be taken in."""
        if self.stored is None:
            classes = [completed(method, name) for name in ([self.class_] if self.class_ else method.classes)]
        else:
            classes, renamed = [self.stored.class_], is_own(method.name) and is_own(self.stored.method)
            if (
                not (renamed or self.stored.method == method.name)
                or completed(method, self.class_ or classes[0]) != classes[0]
            ):
                raise InputError(f"the file is a certificate for {self.stored.method} on {self.stored.class_}")
        known = [name for class_name in classes for name in parameter_names(method, class_name)]
        for name in self.given:
            require_known("parameter", name, dict.fromkeys([*known, *self.poser.options]))
        for name in set(known) & set(self.poser.options):
            raise InputError(f"{name} names both a number of the method and an option of {self.poser.name}: rename it")
        return classes

    def _options(self, method: Method, class_name: str, given: Weights) -> Options:
        members, asked = require_given(method, class_name, given), self.options.asked
        if asked.horizon is not None or (has_linear_rates(members) and not method.varies and asked == Asked()):
            return self.options
        few = self.iterations is not None and self.iterations <= FEW_ITERATIONS
        horizon = min(self.iterations if few and self.iterations else HORIZON, members.max_horizon)
        return replace(self.options, asked=replace(asked, horizon=horizon))

    def _certify(
        self, method: Method, class_name: str, known: Weights, progress: Progress, reach: float = 0
    ) -> Certification:
        """`reach` is the squared distance from the starts to the solution."""
        names = parameter_names(method, class_name)
        usable = {**method.defaults, **self.poser.defaults, **constants.for_formulas(known, self.given)}
        given = Parameters(self.given, (*names, *self.poser.options), usable).values(names)
        if self.stored is None:
            if "dist0" in names and reach and self.options.asked.initial != "gap":
                given.setdefault("dist0", rounded(Fraction(reach), 3, UP))
            given = constants.kept(known, given) | given
            return answer_question(
                self._options(method, class_name, given).question(method, class_name, given), progress
            )
        for name, value in given.items():
            if self.stored.parameters.get(name) != value:
                raise InputError(f"{name} differs from the certificate, which fixes the constants and the steps")
        stored = self.stored
        if Setting.traced(method, class_name, stored.parameters, stored.horizon).schedule != _setting(stored).schedule:
            raise InputError(f"{method.name} does not take the steps of the certificate's recurrence: certify it again")
        return stored

    def _on_problem(
        self, method: Method, backend: Backend, progress: Progress
    ) -> tuple[Certification, AnyProblem, dict[str, Floats], list[str]]:
        from ratecert.solvers.ensemble import starts
        from ratecert.solvers.problems.sums import SumProblem

        posed = self.poser.pose(backend, self._classes(method), self.given, progress)
        problem, start = posed.problem, starts(posed.problem, self.seeds, self.seed)
        reach = ((start["x"] - problem.solution) ** 2).sum(axis=0).max() if isinstance(problem, SumProblem) else 0
        certified = self._certify(method, posed.class_name, posed.constants, progress, reach)
        if certified.horizon is None:
            setting = _setting(certified)
            start = {
                name: float(x) * start[setting.recurrence.spaces[name]] for name, x in at_rest(setting.schedule).items()
            }
        bold = constants.overclaims(posed.constants, certified.parameters, constant_names(posed.class_name))
        return certified, problem, start, [*problem.warnings, *bold]

    def _on_witness(
        self, method: Method, backend: Backend, progress: Progress
    ) -> tuple[Certification, AnyProblem, dict[str, Floats], list[str]]:
        from ratecert.solvers.problems.witness import witness_problem

        self.poser.source.require_unused(WITNESS)
        if self.backend != "numpy":
            raise InputError("a witness runs on numpy only")
        certified = self._certify(method, self._classes(method)[0], {}, progress)
        if certified._witness is None:
            raise InputError("no witness was found for these steps, so there is none to run")
        return certified, *witness_problem(backend, _setting(certified), certified._measure, certified._witness), []

    def _judged(self, method: Method, progress: Progress) -> Run:
        from ratecert.solvers.backends import load_backend
        from ratecert.solvers.ensemble import advance
        from ratecert.solvers.stretches import run_stretches

        prepare = self._on_witness if self.poser.problem == WITNESS else self._on_problem
        certified, problem, start, warnings = prepare(method, load_backend(self.backend), progress)
        setting, measure, stored = _setting(certified), certified._measure, certified._stored
        facts: dict[str, Any] = {
            "problem": self.poser.name,
            "backend": self.backend,
            "seeds": next(iter(start.values())).shape[1],
        }
        if measure is None:
            contraction = stored.claim.contraction if isinstance(stored, Certificate) else None
            judge, final = advance(
                problem, method, setting, contraction, start, self.iterations or ITERATIONS, progress
            )
            return judged(judge, certified, warnings, final=final, **facts)
        promise = None if certified.bound is None else (certified.bound, certified.floor or Fraction(0))
        steps = self.iterations or measure.horizon
        stretches, final = run_stretches(problem, method, setting, measure, promise, start, steps, progress)
        return judged_stretches(stretches, certified, warnings, final=final, **facts)

    def work(self, progress: Progress) -> tuple[Run, bytes | None]:
        method = resolve(self.spec, self.given, mu_is_known=self.poser.problem != WITNESS)
        try:
            result = self._judged(method, progress)
        except OverflowError:
            raise InputError(
                "the ratios of the constants lie outside the range of doubles: rescale the problem"
            ) from None
        return result, draw(result, self.picture) if self.picture else None

    def unfinished(self, reason: str) -> tuple[Run, None]:
        return Run(
            verdict="unknown", problem=self.poser.name, backend=self.backend, seeds=self.seeds, reason=reason
        ), None


def _setting(certified: Certification) -> Setting:
    assert certified._setting is not None
    return certified._setting


def run(
    method: MethodSpec,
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
    horizon: int | None = None,
    metric: str | None = None,
    initial: str | None = None,
    over: str | None = None,
    solver: str = "clarabel",
    certificate: Location | None = None,
    iterations: int | None = None,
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
    A method with no linear rate is held to a bound over a `horizon`, and started again after each one.
    """
    if not isinstance(problem, Problem):
        require_known("problem", str(problem), PROBLEMS)
    asked = Asked(horizon, metric, initial, over)
    if certificate is not None and (engine or lemma or asked != Asked()):
        raise InputError(
            "a stored certificate needs no search: leave out --engine, --lemma, and --horizon with its options"
        )
    job = _Job(
        spec=method,
        class_=class_,
        poser=Poser(problem, Source(data, target, standardize, decimal)),
        given=merged((parameters or {}).items(), named.items()),
        stored=None if certificate is None else _stored(certificate, problem == WITNESS),
        options=Options(engine, lemma, solver, asked),
        backend=backend,
        iterations=None if iterations is None else _count("iterations", iterations, 1, MAX_ITERATIONS),
        seeds=_count("seeds", seeds, 1, MAX_SEEDS),
        seed=_count("seed", seed, 0, 2**64),
        picture=None if plot is None else picture_format(plot),
    )
    require_writable(
        {"out": out, "plot": plot}, {"method": source_file(method), "data": data, "certificate": certificate}
    )
    result, picture = limited(job.work, job.unfinished, timeout, progress)
    if out is not None and result.certification and result.certification.evidence:
        result.certification.save(out)
    if plot is not None and picture:
        write_atomically(plot, picture)
    return result
