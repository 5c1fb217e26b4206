"""Defines the answer of `check`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from ratecert.results.certification import Certification

if TYPE_CHECKING:
    from ratecert.results.proof import Proof
    from ratecert.results.theorem_proof import TheoremProof


@dataclass(frozen=True, kw_only=True)
class Check:
    """`proved` means that the file's evidence establishes its `claims`, each a bound or a counterexample to one.

    Only a file from `audit` has more than one.
    """

    verdict: Literal["proved", "rejected", "unknown"]
    file: str
    claims: Sequence[Certification | TheoremProof | Proof] = ()
    reason: str | None = None

    def to_json(self) -> dict[str, Any]:
        """Return what `--json` prints for this file."""
        return vars(self) | {"claims": [claim.to_json() for claim in self.claims]}

    def __str__(self) -> str:
        parts = (f"a valid counterexample: {claim}" if claim.verdict == "refuted" else claim for claim in self.claims)
        return "\n\n".join(f"{self.file}: {part}" for part in list(parts) or [f"{self.verdict}: {self.reason}"])
