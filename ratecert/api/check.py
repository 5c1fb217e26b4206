"""`check`: replays a stored certificate on the standard library alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from ratecert.api.prove import Proof, from_stored
from ratecert.certificates.checker import verify
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.format.files import Location
from ratecert.certificates.storage import AboutMethod, load
from ratecert.results.certification import Certification, from_certificate
from ratecert.runtime.limits import limited
from ratecert.solvers.arrays.progress import Progress


@dataclass(frozen=True, kw_only=True)
class Check:
    """`proved` means that the file's evidence establishes its `claims`, each a bound or a counterexample to one.

    Only a file from `audit` has more than one.
    """

    verdict: Literal["proved", "rejected", "unknown"]
    file: str
    claims: Sequence[Certification | Proof] = ()
    reason: str | None = None

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints for this file."""
        return vars(self) | {"claims": [claim.to_json() for claim in self.claims]}

    def __str__(self) -> str:
        parts = (f"{'a valid counterexample: ' * (claim.verdict == 'refuted')}{claim}" for claim in self.claims)
        return "\n\n".join(f"{self.file}: {part}" for part in list(parts) or [f"{self.verdict}: {self.reason}"])


def _replay(file: Location, progress: Progress) -> Check:
    stored = load(file)
    try:
        verify(stored)
    except (Rejected, InputError) as fault:
        return Check(verdict="rejected", file=str(file), reason=str(fault))
    parts = stored if isinstance(stored, list) else [stored]
    claims = [from_certificate(part) if isinstance(part, AboutMethod) else from_stored(part) for part in parts]
    return Check(verdict="proved", file=str(file), claims=claims)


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
