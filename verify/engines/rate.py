"""Answers a question about a linear rate."""

from fractions import Fraction
from functools import partial
from typing import Any

from ratecert.certificates.claims.counterexample import witnessed
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.text.rate import witness_text
from ratecert.certificates.text.settings import setting_text
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.engines.base import Answer, Pending
from ratecert.verify.engines.one_step import OneStepEngine
from ratecert.verify.library import LEMMAS, lemmas_about
from ratecert.verify.questions import Question


def _answer(question: Question, progress: Progress) -> Answer:
    from ratecert.verify.engines.rate_search import search

    found = search(question, progress)
    origin: dict[str, Any] = {"engine": found.engine, "lemma": found.lemma, "reason": found.reason or None}
    if found.claim:
        return Answer.of(found.claim, **origin)
    slowest = found.slowest
    limited = found.setting, slowest.metric, slowest.limit, slowest.witness
    wording = f"{setting_text(found.setting)}\nWitness: {witness_text(*limited)}"
    return Answer("rate", found.setting, witnessed(*limited), wording, slowest.witness, **origin)


class RateEngine(OneStepEngine):
    def pose(self, given: Weights, rate: Fraction | None = None) -> Pending:
        question = self.question(given, rate)
        if question.lyapunov is not None:
            from ratecert.verify.sdp.shapes import stated_shape

            stated_shape(question.lyapunov, question.trial)
        return Pending(self.class_name, question.given, partial(_answer, question), question.trial)

    @staticmethod
    def lemmas_that_apply(answer: Answer) -> list[str]:
        setting: Setting = answer.subject
        about = lemmas_about(setting.method, setting.class_name)
        return [name for name in about if not LEMMAS[name].failures(setting.parameters)]
