"""Defines the answer of `lemma`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from ratecert.verify.engines.lemmas.library import LEMMAS


@dataclass(frozen=True, kw_only=True)
class LemmaProof:
    """The lemma follows from the class's inequalities and the nonnegativity of the `signs`, each with its verdict."""

    verdict: Literal["proved", "unknown"]
    name: str
    signs: Mapping[str, str] = field(default_factory=dict)
    reason: str | None = None

    def to_json(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        evidence = "z3" if self.verdict == "proved" else None
        return vars(self) | {"statement": LEMMAS[self.name].in_words(), "evidence": evidence}

    def __str__(self) -> str:
        ground = f"z3 proved {len(self.signs)} signs for all parameter values; this rests on z3, not on a certificate"
        return f"{self.verdict}: {self.reason or ground}\n{self.name}: {LEMMAS[self.name].in_words()}"
