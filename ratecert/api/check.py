"""Defines `check`, which replays a stored certificate on the standard library alone."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from ratecert.certificates.checker import load, verify
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.format.files import Location
from ratecert.results.certification import Certification, certification_of
from ratecert.results.check import Check
from ratecert.runtime.limits import limited
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.engines.base import Answer

if TYPE_CHECKING:
    from ratecert.results.proof import Proof
    from ratecert.results.theorem_proof import TheoremProof


def _reported(claim: Any) -> Certification | TheoremProof | Proof:
    if claim.for_all:
        from ratecert.results.theorem_proof import theorem_proof

        return theorem_proof(claim.conjecture, claim)
    if claim.about_method:
        return certification_of(Answer.of(claim))
    from ratecert.results.proof import from_stored

    return from_stored(claim)


def _replay(file: Location, progress: Progress) -> Check:
    stored = load(file)
    try:
        verify(stored)
    except (Rejected, InputError) as fault:
        return Check(verdict="rejected", file=str(file), reason=str(fault))
    return Check(verdict="proved", file=str(file), claims=list(map(_reported, stored.parts())))


def check(file: Location, /, *, timeout: float | None = None) -> Check:
    """Rebuild every inequality from the file's claim, and test its evidence exactly."""
    return limited(
        partial(_replay, file), lambda reason: Check(verdict="unknown", file=str(file), reason=reason), timeout, None
    )


def stored_bound(file: Location, *, or_counterexample: bool = False) -> Certification:
    checked = check(file)
    claim = checked.claims[0] if checked.claims else None
    if not isinstance(claim, Certification) or not (claim.verdict == "proved" or or_counterexample):
        raise InputError(f"{file} gives no bound to hold a run to: {checked.reason or 'it certifies no rate'}")
    return claim
