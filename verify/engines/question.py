"""Answers a posed question."""

from collections.abc import Callable

from ratecert.certificates.claims.question import Answered, posed_summary
from ratecert.certificates.settings.posed import Posed
from ratecert.certificates.text.question import posed_text
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.engines.base import Answer, objection
from ratecert.verify.engines.question_search import QuestionSearch


def _unknown(posed: Posed, reason: str) -> Answer:
    return Answer("question", posed, posed_summary(posed), posed_text(posed), engine="sdp", reason=reason)


def _checked(posed: Posed, claim: Answered) -> Answer:
    if reason := objection(claim, "what the search proposed"):
        return _unknown(posed, reason)
    pinned = [name for name in claim.posed.definitions if name not in posed.definitions]
    warning = (
        f"the claim puts {', '.join(pinned)} at 0. That loses nothing if the floats are meant to add up exactly, "
        "and without it their rounding leaves no proof"
    )
    return Answer.of(claim, engine="sdp", warnings=[warning] if pinned else [])


def answer_posed(posed: Posed, progress: Progress, keep: Callable[[Answer], None], *, is_rounded: bool) -> Answer:
    """Return the best answer that is found. `keep` is given the bound as soon as it is proved, before its witness."""
    try:
        proved = (search := QuestionSearch(posed, progress, is_rounded=is_rounded)).upper()
        if isinstance(proved, str) and is_rounded:  # Rounding may do less harm from another origin.
            proved = (search := QuestionSearch(posed, progress, is_rounded=True, common=True)).upper()
        if isinstance(proved, str):
            return _unknown(posed, proved)
    except OverflowError:
        return _unknown(posed, "the problem's scales lie beyond the range of floating point")
    if (answer := _checked(posed, proved)).claim is None:
        return answer
    keep(answer)
    # A witness may be too long for a file that the proof alone fits.
    witnessed = search.witnessed(proved)
    return fuller if witnessed and (fuller := _checked(posed, witnessed)).claim else answer
