"""Validates a question about a method that is one linear step, before any solver is loaded."""

from collections.abc import Collection, Sequence
from fractions import Fraction

from ratecert.certificates.core.errors import InputError, require_known
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.methods.base import Method
from ratecert.certificates.settings.setting import completed, parameter_names, require_given
from ratecert.verify.engines.base import Engine
from ratecert.verify.engines.options import Options
from ratecert.verify.library import LEMMAS, SUBJECTS
from ratecert.verify.questions import Question, require_rate


class OneStepEngine(Engine):
    method: Method

    def __init__(self, method: Method, class_: str | None, options: Options) -> None:
        super().__init__(method, class_, options)
        self.class_name, self.defaults = completed(method, class_), method.defaults

    def _names(self, given: Collection[str]) -> tuple[str, ...]:
        return parameter_names(self.method, self.class_name)

    def names(self, given: Collection[str]) -> tuple[str, ...]:
        method, names = self.method, self._names(given)
        for other in () if self.class_ else method.classes:
            if set(names) < {*given, *names} <= set(parameter_names(method, completed(method, other))):
                extra = " and ".join(sorted(set(given) - set(names)))
                raise InputError(
                    f"{self.class_name}, the default class of {method.name}, has no {extra}: give --class {other}"
                )
        return names

    def _lemmas(self, asked: Sequence[str]) -> tuple[str, ...]:
        subject = self.method.name, self.class_name
        return tuple(name for name in asked if SUBJECTS[name] == subject)

    def question(self, given: Weights, rate: Fraction | None) -> Question:
        method, options, lemma = self.method, self.options, self.options.lemma
        options.require_no_estimator()
        given = {name: x for name, x in {**method.defaults, **given}.items() if name not in options.lists}
        members = require_given(method, self.class_name, given)
        if options.asked.horizon is not None:
            members.require_plain("a horizon")
        measure, target = options.asked.measure(members), options.target(members.metric_name, given)
        if lemma is not None:
            require_known("lemma", lemma, LEMMAS)
            if options.engine == "sdp":
                raise InputError(f"the lemma {lemma} cannot be used with the engine sdp")
        by_sdp, asked = options.engine != "lemma" and lemma is None, [lemma] if lemma else list(LEMMAS)
        if measure and (rate is not None or not by_sdp):
            raise InputError("--horizon cannot be used with --rate or a lemma, which are about linear rates")
        if measure and target:
            raise InputError("--horizon cannot be used with --iterations or --accuracy, which are about linear rates")
        if options.lyapunov is not None and not by_sdp:
            raise InputError("--lyapunov cannot be used with a lemma, which has a V of its own")
        lemmas = () if options.engine == "sdp" or options.lyapunov is not None else self._lemmas(asked)
        if not (by_sdp or lemmas):
            covered = " and ".join(dict.fromkeys(" on ".join(SUBJECTS[name]) for name in asked))
            subject = f"{lemma} is" if lemma else "the lemmas are"
            raise InputError(f"{subject} about {covered}, not {method.name} on {self.class_name}")
        aims = options.asked, target, options.lyapunov, options.lists, options.schedule == "free"
        question = Question(method, self.class_name, given, by_sdp, lemmas, require_rate(rate), options.solver, *aims)
        if question.is_free and not question.left_out:
            raise InputError(f"--schedule free chooses the steps that are left out, and {method.name} has none left")
        return question
