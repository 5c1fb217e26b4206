"""An engine validates one kind of question at once, and answers it later, perhaps in another process."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from ratecert.certificates.axioms.quantities import Measure
from ratecert.certificates.checker import verify_as_stored
from ratecert.certificates.claims.base import Claim, Summary
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.text import WORDINGS

if TYPE_CHECKING:
    from ratecert.certificates.claims.guarantees import Guarantee
    from ratecert.certificates.witnesses.families import Witness
    from ratecert.solvers.arrays.progress import Progress
    from ratecert.verify.engines.options import Options


@dataclass(frozen=True)
class Answer:
    """An answer holds a `claim` that has passed the checker, or else what was asked and the `reason` for none.

    The `subject` is the method at its steps with its class, in the type that claims of this `kind` have for them.
    """

    kind: str
    subject: Any
    summary: Summary
    wording: str
    witness: Witness | None = None
    claim: Claim | None = None
    engine: str | None = None
    lemma: str | None = None
    reason: str | None = None
    warnings: Sequence[str] = ()
    limited_by: Mapping[str, Mapping[str, Any]] | None = None

    @classmethod
    def of(cls, claim: Claim, **origin: Any) -> Answer:
        wording = WORDINGS[claim.kind](claim)
        return cls(claim.kind, claim.subject(), claim.summary(), wording, claim.worst_member(), claim, **origin)

    @property
    def guarantee(self) -> Guarantee | None:
        return next(iter(self.claim.guarantees()), None) if self.claim else None

    @property
    def measure(self) -> Measure | None:
        """Say what is measured, if the answer is about a horizon."""
        known = self.summary
        return (
            Measure(known["horizon"], known["metric"], known["initial"], known["over"]) if "horizon" in known else None
        )


@dataclass(frozen=True)
class Pending:
    class_name: str
    given: Weights
    answer: Callable[[Progress], Answer]
    # If the method was traced, this is the setting that it gave at trial steps.
    trial: Setting | None = None


class Engine(ABC):
    """An engine's `method` is a `Method`, or the name of one that it alone knows. `class_` is None if left out."""

    def __init__(self, method: Any, class_: str | None, options: Options) -> None:
        self.method, self.class_, self.options = method, class_, options
        self.defaults: Weights = {}

    @abstractmethod
    def names(self, given: Collection[str]) -> tuple[str, ...]:
        """List the parameters that may be given, having seen the names of those that are."""

    @abstractmethod
    def pose(self, given: Weights, rate: Fraction | None = None) -> Pending: ...

    @staticmethod
    def listing() -> dict[str, dict[str, str]]:
        """Describe the `methods` and the `classes` that this engine alone knows."""
        return {}

    @staticmethod
    def lemmas_that_apply(answer: Answer) -> list[str]:
        """Name the lemmas whose hypotheses hold at the answer's parameters."""
        return []


def objection(claim: Claim, proposal: str = "what was proposed") -> str | None:
    """Return None only if the claim passes the checker, as it will be stored."""
    try:
        verify_as_stored(claim)
    except (Rejected, InputError) as error:
        return f"the checker turned down {proposal}: {error}"
    return None
