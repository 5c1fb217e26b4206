"""Defines `lemma`, which checks the stored proof of a theorem from the library."""

from functools import partial

from ratecert.certificates.core.errors import InputError, Rejected, require_known
from ratecert.inputs.defaults import LEMMA_TIMEOUT
from ratecert.results.lemma_proof import LemmaProof
from ratecert.runtime.limits import limited
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.library import STORED, stored


def _replay(name: str, progress: Progress) -> LemmaProof:
    signs = {}
    try:
        cells = list(stored(name).theorem().obligations())
        for done, cell in enumerate(cells):
            progress("checking the cells", done, len(cells))
            signs[label := f"cell {done + 1}"] = "unknown"
            cell.discharge()
            signs[label] = "proved"
    except (Rejected, InputError) as fault:
        return LemmaProof(verdict="unknown", name=name, signs=signs, reason=str(fault))
    return LemmaProof(verdict="proved", name=name, signs=signs)


def lemma(name: str, /, *, timeout: float = LEMMA_TIMEOUT, progress: Progress | None = None) -> LemmaProof:
    """Check the theorem of that name for all parameters. For concrete steps, use `certify(..., certificate=name)`."""
    require_known("lemma", name, STORED)
    return limited(
        partial(_replay, name),
        lambda reason: LemmaProof(verdict="unknown", name=name, reason=reason),
        timeout,
        progress,
    )
