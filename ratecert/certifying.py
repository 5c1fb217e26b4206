"""`certify`: the rate of a method, or its bound over a horizon, at given or chosen steps."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from ratecert.certificates.claims import Bound
from ratecert.certificates.errors import InputError
from ratecert.certificates.files import Location
from ratecert.certificates.methods.base import Method
from ratecert.certificates.rationals import Value
from ratecert.certificates.settings import Weights, completed, parameter_names, require_given
from ratecert.certification import Certification, from_certificate, from_finding, from_unbounded
from ratecert.limits import limited, require_writable
from ratecert.measures import Asked
from ratecert.own_methods import MethodSpec, is_own, require_repeatable, resolve, source_file
from ratecert.parameters import Parameters, exact, merged
from ratecert.solvers.progress import Progress
from ratecert.verify.questions import Question


@dataclass(frozen=True)
class Options:
    """All that a question holds besides the method, the class and the parameters."""

    engine: str | None
    lemma: str | None
    solver: str
    asked: Asked

    def question(self, method: Method, class_name: str, given: Weights, rate: Fraction | None = None) -> Question:
        given = {**method.defaults, **given}
        measure = self.asked.measure(require_given(method, class_name, given))
        question = Question(method, class_name, given, self.engine, self.lemma, rate, self.solver, measure)
        if is_own(method.name):
            require_repeatable(method, question.trial, question.horizon)
        return question


def answer_question(question: Question, progress: Progress) -> Certification:
    if question.measure is None:
        from ratecert.verify import rates

        return from_finding(rates.answer(question, progress))
    from ratecert.verify import bounds

    found = bounds.answer(question, question.measure, progress)
    if not isinstance(found, Bound):
        return from_unbounded(found)
    unused = f"{question.solver} was not used, since horizons have a solver of their own"
    return replace(from_certificate(found, engine="sdp"), reason=None if question.solver == "clarabel" else unused)


def _question(
    spec: MethodSpec, class_: str | None, values: Mapping[str, Value], rate: Value | None, options: Options
) -> Question:
    method = resolve(spec, values)
    class_name = completed(method, class_)
    names = parameter_names(method, class_name)
    for other in () if class_ else method.classes:
        if set(names) < set(values) | set(names) <= set(parameter_names(method, completed(method, other))):
            extra = " and ".join(sorted(set(values) - set(names)))
            raise InputError(f"{class_name}, the default class of {method.name}, has no {extra}: give --class {other}")
    given = Parameters(values, names, method.defaults)
    asked = None if rate is None else exact("the rate", rate, given.look_up)
    return options.question(method, class_name, given.values(names), asked)


def certify(
    method: MethodSpec,
    parameters: Mapping[str, Value] | None = None,
    /,
    *,
    class_: str | None = None,
    engine: str | None = None,
    lemma: str | None = None,
    rate: Value | None = None,
    horizon: int | None = None,
    metric: str | None = None,
    initial: str | None = None,
    over: str | None = None,
    solver: str = "clarabel",
    out: Location | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
    **named: Value,
) -> Certification:
    """Certify a rate for `method` on a class, as in `certify("gd", mu=0.1, L=1, tau="1/L")`.

    The method is a built-in name, "FILE.py:NAME", or a step function. Constants and steps come as keywords or in a
    mapping. Steps left out are chosen to make the answer best. With `rate`, the question is whether that rate holds.
    With `horizon`, the answer bounds the `metric` after that many steps, or its best or mean `over` the iterates, by a
    multiple of the `initial` quantity. `progress(stage, done, total)` is called during long work.
    """
    values = merged((parameters or {}).items(), named.items())
    ask = partial(
        _question, method, class_, values, rate, Options(engine, lemma, solver, Asked(horizon, metric, initial, over))
    )
    # A user's code runs within the time limit.
    question = None if is_own(method) else ask()
    require_writable({"out": out}, {"method": source_file(method)})

    def unfinished(reason: str) -> Certification:
        name = method if isinstance(method, str) else f"python:{method.__name__}"
        class_name, given = (question.class_name, question.given) if question else (class_ or "", {})
        return Certification(verdict="unknown", method=name, class_=class_name, parameters=given, reason=reason)

    result = limited(partial(_answer, question or ask), unfinished, timeout, progress)
    if out is not None and result.evidence:
        result.save(out)
    return result


def _answer(question: Question | partial[Question], progress: Progress) -> Certification:
    return answer_question(question if isinstance(question, Question) else question(), progress)
