"""`check`: replays a stored certificate on the standard library alone."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from ratecert.certificates.checker import verify
from ratecert.certificates.errors import InputError, Rejected
from ratecert.certificates.files import Location
from ratecert.certificates.storage import load
from ratecert.certifying import Certification, from_certificate
from ratecert.limits import limited
from ratecert.solvers.progress import Progress


@dataclass(frozen=True, kw_only=True)
class Check:
    """`proved` means that the file's evidence establishes its `claim`, which is a rate or a counterexample to one."""

    verdict: Literal["proved", "rejected", "unknown"]
    file: str
    claim: Certification | None = None
    reason: str | None = None

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints for this file."""
        claim = self.claim.to_json() if self.claim else None
        return {"verdict": self.verdict, "file": self.file, "claim": claim, "reason": self.reason}

    def __str__(self) -> str:
        if self.claim is None:
            return f"{self.file}: {self.verdict}: {self.reason}"
        return f"{self.file}: {'a valid counterexample: ' if self.claim.verdict == 'refuted' else ''}{self.claim}"


def _replay(file: Location, progress: Progress) -> Check:
    certificate = load(file)
    try:
        verify(certificate)
    except (Rejected, InputError) as fault:
        return Check(verdict="rejected", file=str(file), reason=str(fault))
    return Check(verdict="proved", file=str(file), claim=from_certificate(certificate))


def check(file: Location, /, *, timeout: float | None = None) -> Check:
    """Rebuild every inequality from the file's claim, and test its evidence exactly."""
    return limited(
        partial(_replay, file), lambda reason: Check(verdict="unknown", file=str(file), reason=reason), timeout, None
    )
