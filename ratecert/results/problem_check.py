"""Defines the answer of `check_problem`, as a result and in words."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True, kw_only=True)
class ProblemCheck:
    """If violated, `reason` says what is wrong, and `points` show it. `tested` names all that was looked at.

    The test is at some points only, so `held` is no proof. `class_` is the class whose conditions were tested.
    """

    verdict: Literal["held", "violated"]
    class_: str
    reason: str | None = None
    tested: Sequence[str] = ()
    warnings: Sequence[str] = ()
    points: Sequence[Any] = field(default=(), repr=False)

    def __str__(self) -> str:
        held = f"no point was found that contradicts {', '.join(self.tested)}, in the class {self.class_}"
        return "\n".join([f"{self.verdict}: {self.reason or held}", *(f"Warning: {x}." for x in self.warnings)])
