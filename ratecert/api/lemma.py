"""Defines `lemma`, which proves a built-in lemma for all parameter values."""

from functools import partial

from ratecert.certificates.core.errors import require_known
from ratecert.inputs.defaults import LEMMA_TIMEOUT
from ratecert.results.lemma_proof import LemmaProof
from ratecert.runtime.limits import limited
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.engines.lemmas.library import LEMMAS


def _prove(name: str, progress: Progress) -> LemmaProof:
    from ratecert.verify.engines.lemmas.symbolic import judge_signs

    reasons = judge_signs(LEMMAS[name], progress)
    signs = {sign: "unknown" if reason else "proved" for sign, reason in reasons.items()}
    failed = "; ".join(f"{sign}: {reason}" for sign, reason in reasons.items() if reason)
    return LemmaProof(verdict="unknown" if failed else "proved", name=name, signs=signs, reason=failed or None)


def lemma(name: str, /, *, timeout: float = LEMMA_TIMEOUT, progress: Progress | None = None) -> LemmaProof:
    """Prove the lemma of that name with z3. For a certificate at concrete steps, use `certify(..., lemma=name)`."""
    require_known("lemma", name, LEMMAS)
    return limited(
        partial(_prove, name), lambda reason: LemmaProof(verdict="unknown", name=name, reason=reason), timeout, progress
    )
