"""Defines `check`, which replays a stored certificate on the standard library alone."""

from __future__ import annotations

from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ratecert.certificates.checker import load, verify
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.format.files import Location
from ratecert.results.certification import Certification, certification_of
from ratecert.results.check import Check
from ratecert.runtime.limits import limited
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.engines.base import Answer
from ratecert.verify.library import STORED

if TYPE_CHECKING:
    from ratecert.results.proof import Proof
    from ratecert.results.theorem_proof import TheoremProof
    from ratecert.verify.library.applying import Applicable


def _reported(claim: Any) -> Certification | TheoremProof | Proof:
    if claim.for_all:
        from ratecert.results.theorem_proof import theorem_proof

        return theorem_proof(claim.conjecture, claim)
    if claim.about_method:
        return certification_of(Answer.of(claim))
    from ratecert.results.proof import from_stored

    return from_stored(claim)


def named_file(file: Location) -> Location:
    """Return the file or, where there is none of that name, that of the library's theorem."""
    return STORED[file] if isinstance(file, str) and file in STORED and not Path(file).exists() else file


def as_file(source: object) -> Location | None:
    return source if isinstance(source, str | PathLike) else None


def _replay(file: Location, progress: Progress) -> Check:
    stored = load(named_file(file))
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


def stored_bound(
    source: Location | Certification | TheoremProof, *, or_counterexample: bool = False
) -> Certification | Applicable:
    """Check a file, or take a result. Return its bound, or else its theorem, which has one at any fitting values."""
    checked = check(source) if isinstance(source, str | PathLike) else None
    found = source if checked is None else next(iter(checked.claims), None)
    claim = getattr(found, "_stored", None)
    if claim is not None and claim.for_all and claim.verdict == "proved":
        from ratecert.verify.library.applying import Applicable

        return Applicable(claim.conjecture, partial(_same, claim))
    if not isinstance(found, Certification) or not (found.verdict == "proved" or or_counterexample):
        name, reason = (source, checked.reason) if checked else ("the certificate", None)
        raise InputError(f"{name} gives no bound to hold a run to: {reason or 'it certifies no rate'}")
    return found


def _same(claim: Any) -> Any:
    return claim
