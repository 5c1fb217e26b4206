"""Defines `from_pepit`, which certifies a problem that was posed in PEPit."""

from typing import Any

from ratecert.api.answering import answered
from ratecert.certificates.format.files import Location
from ratecert.inputs.posing.pepit import read_pepit
from ratecert.results.certification import Certification
from ratecert.solvers.arrays.progress import Progress


def from_pepit(
    problem: Any, out: Location | None = None, timeout: float | None = None, *, progress: Progress | None = None
) -> Certification:
    """Take a posed `PEPit.PEP` in place of its `solve()`, and prove an exact `bound` on its performance metric.

    The claim lists PEPit's inequalities as hypotheses. The problem is left as it was, so it can still be solved.
    """
    return answered(*read_pepit(problem), out, timeout, progress)
