"""`lemma`: proves a built-in lemma for all parameter values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from ratecert.certificates.core.errors import require_known
from ratecert.inputs.defaults import LEMMA_TIMEOUT
from ratecert.runtime.limits import limited
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.engines.lemmas.library import LEMMAS


@dataclass(frozen=True, kw_only=True)
class LemmaProof:
    """The lemma follows from the class's inequalities and the nonnegativity of the `signs`, each with its verdict."""

    verdict: Literal["proved", "unknown"]
    name: str
    signs: Mapping[str, str] = field(default_factory=dict)
    reason: str | None = None

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        evidence = "z3" if self.verdict == "proved" else None
        return vars(self) | {"statement": LEMMAS[self.name].in_words(), "evidence": evidence}

    def __str__(self) -> str:
        ground = f"z3 proved {len(self.signs)} signs for all parameter values; this rests on z3, not on a certificate"
        return f"{self.verdict}: {self.reason or ground}\n{self.name}: {LEMMAS[self.name].in_words()}"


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
