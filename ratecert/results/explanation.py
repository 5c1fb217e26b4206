"""Defines the answer of `explain`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from ratecert.certificates.checker import save
from ratecert.certificates.claims.base import Claim
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.files import Location
from ratecert.render.proofs.document import Name, say
from ratecert.render.proofs.formats import FORMATS

Changes = Mapping[str, tuple[Fraction, Fraction]]


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """`proved` means that the checker accepted the bound or the counterexample which `text` proves.

    `given_up` holds each number that a sliver changed, before and after. A proof that is not `complete` says what it
    leaves to the certificate.
    """

    verdict: Literal["proved", "rejected", "unknown"]
    format: str
    text: str = ""
    complete: bool = False
    given_up: Changes = field(default_factory=dict)
    reason: str | None = None
    warnings: Sequence[str] = ()
    _markdown: str = field(default="", repr=False)
    _stored: Claim | None = field(default=None, repr=False)

    def save(self, path: Location) -> None:
        """Write the certificate that the text explains, which may be simpler than the one that was given."""
        if self._stored is None:
            raise InputError(f"there is no certificate to save: {self.reason}")
        save(self._stored, path)

    def to_json(self) -> dict[str, Any]:
        """Return what `--json` prints. Exact numbers are strings."""
        changes = {name: {"from": str(old), "to": str(new)} for name, (old, new) in self.given_up.items()}
        public = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return public | {"given_up": changes, "warnings": list(self.warnings)}

    def __str__(self) -> str:
        return self.text.rstrip("\n") or f"{self.verdict}: {self.reason}"

    def _repr_markdown_(self) -> str:
        return self._markdown or FORMATS["markdown"].write([say(Name(str(self)))])
