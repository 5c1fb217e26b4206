"""Answers a posed question within a time limit, for `Question.bound` and `from_pepit`."""

from functools import partial

from threadpoolctl import threadpool_limits

from ratecert.certificates.claims.question import posed_summary
from ratecert.certificates.format.files import Location
from ratecert.certificates.settings.posed import Posed
from ratecert.results.certification import Certification, certification_of
from ratecert.runtime.limits import Interim, best_so_far, require_writable
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.engines.base import Answer


def _work(posed: Posed, is_rounded: bool, progress: Progress) -> Certification:
    from ratecert.verify.engines.question import answer_posed

    def keep(answer: Answer) -> None:
        progress(Interim("seeking a witness", certification_of(answer)), 0, None)

    # Threads of BLAS that wait for a busy core make the search ten times as slow.
    with threadpool_limits(1):
        return certification_of(answer_posed(posed, progress, keep, is_rounded=is_rounded))


def answered(
    posed: Posed, is_rounded: bool, out: Location | None, timeout: float | None, progress: Progress | None
) -> Certification:
    """Answer the question. It `is_rounded` if any of its floats was no short fraction."""

    def unfinished(reason: str) -> Certification:
        return Certification(verdict="unknown", reason=reason, **posed_summary(posed))

    require_writable({"out": out}, {})
    posed.require_shape()
    result = best_so_far(partial(_work, posed, is_rounded), unfinished, timeout, progress)
    if out is not None and result.evidence:
        result.save(out)
    return result
