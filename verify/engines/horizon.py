"""Answers a question about a finite horizon."""

from fractions import Fraction
from functools import partial

from ratecert.certificates.axioms.quantities import Measure
from ratecert.certificates.claims.counterexample import witnessed
from ratecert.certificates.claims.horizon import measure_summary
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.text.horizon import limit_text
from ratecert.certificates.text.settings import setting_text
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.engines.base import Answer, Pending
from ratecert.verify.engines.one_step import OneStepEngine
from ratecert.verify.questions import Question


def _setting(question: Question, progress: Progress) -> Setting:
    if question.solver != "clarabel":
        from ratecert.verify.sdp.backends import Solver

        Solver(question.solver)  # This refuses a solver that is not installed.
    if not question.left_out:
        return question.trial
    from ratecert.verify.tuning.horizons import choose_over_horizon

    return choose_over_horizon(question, progress)


def _answer(question: Question, measure: Measure, progress: Progress) -> Answer:
    from ratecert.verify.engines.horizon_search import HorizonSearch

    setting = _setting(question, progress)
    search = HorizonSearch(setting, measure, progress)
    try:
        found = search.best()
    except OverflowError:
        found = "the problem's scales lie beyond the range of floating point"
    except (Rejected, InputError) as error:
        found = f"the checker turned down what the search proposed: {error}"
    if not isinstance(found, str):
        unused = f"{question.solver} was not used, since horizons have a solver of their own"
        return Answer.of(
            found, engine="sdp", reason=search.caveat or (None if question.solver == "clarabel" else unused)
        )
    lower = search.worst_cases.on_quadratics
    summary = witnessed(setting, measure.metric, lower.short, lower.witness) | measure_summary(measure, setting.changes)
    wording = f"{setting_text(setting)}\nWitness: {limit_text(setting, measure, lower.short, lower.witness)}"
    return Answer("horizon", setting, summary, wording, lower.witness, engine="sdp", reason=found)


class HorizonEngine(OneStepEngine):
    def pose(self, given: Weights, rate: Fraction | None = None) -> Pending:
        question = self.question(given, rate)
        assert question.measure is not None
        return Pending(self.class_name, question.given, partial(_answer, question, question.measure), question.trial)
