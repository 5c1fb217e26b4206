"""The three kinds of question, each validated at once and answered later: constant steps, decaying ones, a theorem."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from ratecert.certificates.axioms.cited.base import FiniteSum
from ratecert.certificates.claims.decay import SCHEDULES, Schedule
from ratecert.certificates.claims.rate import Bound
from ratecert.certificates.core.errors import InputError, require_known
from ratecert.certificates.methods.base import Method
from ratecert.certificates.settings.setting import Weights, parameter_names, require_given, size_of, step_names
from ratecert.inputs.measures import Asked
from ratecert.inputs.own_methods import is_own, require_repeatable
from ratecert.results.certification import Certification, from_certificate, from_finding, from_unbounded, unproved
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.engines import theorem as citations
from ratecert.verify.questions import ENGINES, Question, require_rate
from ratecert.verify.targets import Target

STEP_RULES = ("constant", "decaying")


@dataclass(frozen=True)
class Pending:
    class_name: str
    given: Weights
    answer: Callable[[Progress], Certification]


def _by_search(question: Question, progress: Progress) -> Certification:
    if question.measure is None:
        from ratecert.verify.engines import rate as rates

        return from_finding(rates.answer(question, progress))
    from ratecert.verify.engines import horizon as bounds

    found = bounds.answer(question, question.measure, progress)
    if not isinstance(found, Bound):
        return from_unbounded(found)
    unused = f"{question.solver} was not used, since horizons have a solver of their own"
    return replace(from_certificate(found, engine="sdp"), reason=None if question.solver == "clarabel" else unused)


def _by_schedule(schedule: Schedule, lemma: str, target: Target | None, _: Progress) -> Certification:
    from ratecert.verify.engines import decay as decays

    found = decays.answer(schedule, lemma, target)
    origin = {"engine": "lemma", "lemma": lemma}
    return unproved(schedule, found, **origin) if isinstance(found, str) else from_certificate(found, **origin)


def _by_theorem(theorem: FiniteSum, rate: Fraction | None, target: Target | None, _: Progress) -> Certification:
    found = citations.answer(theorem, rate, target)
    return (
        unproved(theorem, found, engine="lemma") if isinstance(found, str) else from_certificate(found, engine="lemma")
    )


@dataclass(frozen=True)
class Options:
    """All that a question holds besides the method, the class and the parameters."""

    engine: str | None
    lemma: str | None
    solver: str
    asked: Asked
    schedule: str | None = None
    iterations: int | None = None
    accuracy: Fraction | None = None
    estimator: str | None = None

    def __post_init__(self) -> None:
        for kind, name, known in ("engine", self.engine, ENGINES), ("schedule", self.schedule, STEP_RULES):
            if name is not None:
                require_known(kind, name, known)
        if self.iterations is not None and self.accuracy is not None:
            raise InputError("give --iterations or --accuracy, and the answer states the other")

    def require_no_estimator(self) -> None:
        if self.estimator is not None:
            raise InputError("--estimator is for alset on the class bilevel")

    def _target(self, initial: str, given: Weights) -> Target | None:
        if self.iterations is None and self.accuracy is None:
            return None
        return Target(self.iterations, self.accuracy, size_of(initial, given))

    def decays(self, method: Method, given: Collection[str]) -> bool:
        """Whether that is asked for, by name or by a parameter of the schedule."""
        if self.schedule == "decaying" and method.name not in SCHEDULES:
            raise InputError("decaying steps are for sgd and agda; steps of your own that depend on k need --horizon")
        implied = self.schedule is None and not set(given).isdisjoint(SCHEDULES.get(method.name, ("", ()))[1])
        return self.schedule == "decaying" or implied

    def names(self, method: Method, class_name: str, given: Collection[str]) -> tuple[str, ...]:
        """Of the parameters."""
        names, steps = parameter_names(method, class_name), step_names(method, class_name)
        if not self.decays(method, given):
            return names
        if clashes := [step for step in steps if step in given]:
            raise InputError(f"decaying steps are set by beta and gamma, so leave out {' and '.join(clashes)}")
        return (*(name for name in names if name not in steps), *SCHEDULES[method.name][1])

    def _require_plain(self, subject: str, class_name: str, own_class: str) -> None:
        if class_name != own_class:
            raise InputError(f"{subject} about the class {own_class}, not {class_name}: leave out --class")
        if self.engine == "sdp" or self.asked != Asked():
            raise InputError(f"{subject} not found by SDP: leave out --engine sdp, and --horizon with its options")

    def question(self, method: Method, class_name: str, given: Weights, rate: Fraction | None = None) -> Pending:
        self.require_no_estimator()
        given = {**method.defaults, **given}
        if self.decays(method, given):
            return self._decaying(method, class_name, given, rate)
        members = require_given(method, class_name, given)
        aims = self.asked.measure(members), self._target(members.metric_name, given)
        question = Question(method, class_name, given, self.engine, self.lemma, rate, self.solver, *aims)
        if is_own(method.name):
            require_repeatable(method, question.trial, question.horizon)
        return Pending(class_name, given, partial(_by_search, question))

    def _decaying(self, method: Method, class_name: str, given: Weights, rate: Fraction | None) -> Pending:
        from ratecert.verify.engines import decay as decays

        own_class, names = SCHEDULES[method.name]
        self._require_plain("the bound for decaying steps is", class_name, own_class)
        if rate is not None:
            raise InputError("decaying steps have a bound nu/T and no linear rate: leave out --rate")
        require_given(method, class_name, {name: x for name, x in given.items() if name not in names})
        target = self._target("gap", given)
        _require_used_sizes(given, target)
        schedule, lemma = decays.scheduled(method.name, given, self.lemma, target)
        return Pending(class_name, schedule.parameters, partial(_by_schedule, schedule, lemma, target))

    def citation(
        self, rule: type[FiniteSum], class_name: str | None, given: Weights, rate: Fraction | None = None
    ) -> Pending:
        self._require_plain(f"the theorem on {rule.name} is", class_name or rule.class_name, rule.class_name)
        self.require_no_estimator()
        if self.lemma or self.schedule == "decaying":
            raise InputError(
                f"{rule.name} has a theorem of its own, for constant steps: leave out --lemma and --schedule"
            )
        target = self._target("gap", given)
        _require_used_sizes(given, target)
        theorem = citations.completed(rule, given, target)
        return Pending(rule.class_name, theorem.parameters, partial(_by_theorem, theorem, require_rate(rate), target))


def _require_used_sizes(given: Weights, target: Target | None) -> None:
    if "dist0" in given or ("gap0" in given and not target):
        raise InputError(
            "here the size of the start is gap0, and it has an effect only with --iterations or --accuracy"
        )
