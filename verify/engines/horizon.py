"""Answers a question about a finite horizon."""

from dataclasses import dataclass

from ratecert.certificates.checker import verify_as_stored
from ratecert.certificates.claims.rate import Bound, Measure
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.settings.setting import Setting
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.engines.horizon_search import HorizonSearch, Lower
from ratecert.verify.questions import Question


@dataclass(frozen=True)
class Unbounded:
    """Why no bound was proved, and how large one would have to be."""

    setting: Setting
    measure: Measure
    lower: Lower
    reason: str


def _setting(question: Question, progress: Progress) -> Setting:
    if not question.left_out and question.solver == "clarabel":
        return question.setting({})
    from ratecert.verify.sdp.backends import Solver
    from ratecert.verify.tuning.steps import choose_steps

    solver = Solver(question.solver)
    return choose_steps(question, solver, progress) if question.left_out else question.setting({})


def answer(question: Question, measure: Measure, progress: Progress) -> Bound | Unbounded:
    """A bound has passed the checker, as it will be stored."""
    setting = _setting(question, progress)
    search = HorizonSearch(setting, measure)
    try:
        found = search.best(progress)
        if isinstance(found, Bound):
            verify_as_stored(found)
            return found
    except OverflowError:
        found = "the problem's scales lie beyond the range of floating point"
    except (Rejected, InputError) as error:
        found = f"the checker turned down what the search proposed: {error}"
    return Unbounded(setting, measure, search.on_quadratics, found)
