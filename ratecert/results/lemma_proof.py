"""Defines the answer of `lemma`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from ratecert.certificates.core.errors import counted
from ratecert.certificates.text.theorems import in_one_line
from ratecert.verify.library import stored


@dataclass(frozen=True, kw_only=True)
class LemmaProof:
    """The lemma holds once it does in each cell of its parameters. `signs` has the verdict on each of those."""

    verdict: Literal["proved", "unknown"]
    name: str
    signs: Mapping[str, str] = field(default_factory=dict)
    reason: str | None = None

    def to_json(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        evidence = "certificate" if self.verdict == "proved" else None
        return vars(self) | {"statement": in_one_line(stored(self.name).conjecture), "evidence": evidence}

    def __str__(self) -> str:
        ground = f"for all parameter values, by exact identities in {counted(len(self.signs), 'cell')}"
        return f"{self.verdict}: {self.reason or ground}\n{self.name}: {in_one_line(stored(self.name).conjecture)}"
