"""Defines the answer of `certify`, as a result and in words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from ratecert.certificates import checker
from ratecert.certificates.axioms.quantities import size_of
from ratecert.certificates.claims.base import Claim
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.fields import spelt
from ratecert.certificates.format.files import Location
from ratecert.verify.engines.base import Answer

SOURCES = {"theorem": "the theorem", "lemma": "the theorem"}


@dataclass(frozen=True, kw_only=True)
class Certification:
    """If proved, E V_k <= rate^k V_0 + floor, where V is the sum of the `lyapunov` terms with their weights.

    k counts what `per` names. For decaying steps, instead, E V_k <= max(gamma V_0, nu)/(k + gamma).
    At rest V_0 <= start x the initial quantity, and the expected `metric` is at most `accuracy` after `iterations`,
    which take `cost` component gradients. With a `horizon`, it is at most bound x the `initial` quantity + floor.
    Steps that differ from one to the next are not among the `parameters`: `schedule` has their values in each step.
    On the `witness` no rate or bound below `limit` holds, and the answer is `optimal` if it equals that limit.
    `reason` says why the answer is unknown. No answer takes a theorem on trust, so `trusted` is empty.
    On a nested problem, `bound` is on the mean squared gradient over K steps, which draw at most so many `samples`.
    It is the sum of its `terms`, and `limited_by` names the theorem's condition on each step.
    `str()` gives it in words.
    """

    verdict: Literal["proved", "refuted", "unknown"]
    method: str
    class_: str
    parameters: Mapping[str, Fraction]
    engine: str | None = None
    lemma: str | None = None
    evidence: str | None = None
    rate: Fraction | None = None
    floor: Fraction | None = None
    lyapunov: Mapping[str, Fraction] | None = None
    per: str | None = None
    nu: Fraction | None = None
    start: Fraction | None = None
    iterations: int | None = None
    accuracy: Fraction | None = None
    cost: int | None = None
    trusted: Sequence[str] = ()
    bound: Fraction | None = None
    horizon: int | None = None
    metric: str | None = None
    initial: str | None = None
    over: str | None = None
    limit: Fraction | None = None
    optimal: bool = False
    witness: Mapping[str, Any] | None = None
    estimator: str | None = None
    samples: int | None = None
    terms: Mapping[str, Fraction] | None = None
    limited_by: Mapping[str, Mapping[str, Any]] | None = None
    schedule: Sequence[Mapping[str, Fraction]] | None = None
    reason: str | None = None
    warnings: Sequence[str] = ()
    _answer: Answer | None = field(default=None, repr=False)
    _lead: str = field(default="", repr=False)

    @property
    def _stored(self) -> Claim | None:
        return self._answer.claim if self._answer else None

    @property
    def gap(self) -> Fraction | None:
        """Return 1 - rate."""
        return None if self.rate is None else 1 - self.rate

    @property
    def room(self) -> Fraction | None:
        """Return the greatest factor by which the gap could still grow, or the bound shrink, at these steps."""
        if self.bound is not None and self.floor is not None and self.limit:
            return (self.bound + self.floor / size_of(self.initial or "", self.parameters)) / self.limit
        return None if self.rate is None or self.limit is None else (1 - self.limit) / (1 - self.rate)

    def save(self, path: Location) -> None:
        """Write the certificate, or the counterexample."""
        if self._stored is None:
            raise InputError("the answer is unknown, so there is no certificate to save")
        checker.save(self._stored, path)

    def to_json(self) -> dict[str, Any]:
        """Return what `--json` prints. Exact numbers are strings."""
        numbers = {
            name: getattr(self, name)
            for name in ("rate", "floor", "gap", "bound", "limit", "room", "nu", "start", "accuracy")
        }
        plain = ("engine", "lemma", "evidence", "horizon", "metric", "initial", "over", "per", "iterations", "cost")
        return {
            "verdict": self.verdict,
            "method": self.method,
            "class": self.class_,
            "parameters": spelt(self.parameters),
            **{name: getattr(self, name) for name in (*plain, "estimator", "samples", "optimal")},
            **{name: None if value is None else str(value) for name, value in numbers.items()},
            "lyapunov": None if self.lyapunov is None else spelt(self.lyapunov),
            "schedule": None if self.schedule is None else list(map(spelt, self.schedule)),
            "witness": self.witness,
            "trusted": list(self.trusted),
            "terms": None if self.terms is None else spelt(self.terms),
            "limited_by": self.limited_by
            and {step: {**limit, "largest": str(limit["largest"])} for step, limit in self.limited_by.items()},
            "reason": self.reason,
            "warnings": list(self.warnings),
        }

    def _repr_markdown_(self) -> str:
        from ratecert.render.markdown import certification_markdown

        return certification_markdown(
            str(self), self._answer.summary if self._answer and self.verdict == "proved" else None
        )

    def __str__(self) -> str:
        source = (
            f" by {self.lemma or SOURCES.get(self.engine, 'SDP')}" if self.verdict == "proved" and self.engine else ""
        )
        checked = ", and replayed in exact arithmetic" if source else " in exact arithmetic"
        words = self._answer.wording if self._answer else ""
        headline = f"{self.verdict}{source}{checked if self._stored else ''}"
        return f"{self._lead}\n{headline}{f': {self.reason}' if self.reason else ''}\n{words}".strip()


def certification_of(answer: Answer) -> Certification:
    return Certification(
        verdict=answer.claim.verdict if answer.claim else "unknown",
        engine=answer.engine,
        lemma=answer.lemma,
        limited_by=answer.limited_by,
        reason=answer.reason,
        warnings=answer.warnings,
        _answer=answer,
        **answer.summary,
    )
