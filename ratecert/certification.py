"""The answer of `certify`, as a result and in words."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal

from ratecert.certificates import storage
from ratecert.certificates.claims import Bound, Certificate, Interpolated, Measure, Witness
from ratecert.certificates.errors import InputError
from ratecert.certificates.files import Location
from ratecert.certificates.settings import SIZES, Setting
from ratecert.certificates.witness_storage import spelt, witness_document
from ratecert.certificates.words import bound_text, claim_text, limit_text, setting_text, witness_text

if TYPE_CHECKING:
    from ratecert.verify.bounds import Unbounded
    from ratecert.verify.rates import Finding


@dataclass(frozen=True, kw_only=True)
class Certification:
    """If proved, V_k <= rate^k V_0 + floor, where V is the sum of the `lyapunov` terms with their weights.

    With a `horizon`, instead, the `metric` is at most bound x the `initial` quantity + floor.
    On the `witness` no rate or bound below `limit` holds. `reason` says why the answer is unknown.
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
    bound: Fraction | None = None
    horizon: int | None = None
    metric: str | None = None
    initial: str | None = None
    over: str | None = None
    limit: Fraction | None = None
    witness: Mapping[str, Any] | None = None
    reason: str | None = None
    _stored: Certificate | Bound | None = field(default=None, repr=False)
    _setting: Setting | None = field(default=None, repr=False)
    _witness: Witness | None = field(default=None, repr=False)
    _words: str = field(default="", repr=False)

    @property
    def gap(self) -> Fraction | None:
        """1 - rate."""
        return None if self.rate is None else 1 - self.rate

    @property
    def room(self) -> Fraction | None:
        """The greatest factor by which the gap could still grow, or the bound shrink, at these steps."""
        if self.bound is not None and self.floor is not None and self.limit:
            return (self.bound + self.floor / self.parameters.get(SIZES[self.initial or ""], 1)) / self.limit
        return None if self.rate is None or self.limit is None else (1 - self.limit) / (1 - self.rate)

    @property
    def _measure(self) -> Measure | None:
        return Measure(self.horizon, self.metric or "", self.initial or "", self.over or "") if self.horizon else None

    def save(self, path: Location) -> None:
        """Write the certificate, or the counterexample."""
        if self._stored is None:
            raise InputError("the answer is unknown, so there is no certificate to save")
        storage.save(self._stored, path)

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints. Exact numbers are strings."""
        numbers = {name: getattr(self, name) for name in ("rate", "floor", "gap", "bound", "limit", "room")}
        return {
            "verdict": self.verdict,
            "method": self.method,
            "class": self.class_,
            "parameters": spelt(self.parameters),
            **{
                name: getattr(self, name)
                for name in ("engine", "lemma", "evidence", "horizon", "metric", "initial", "over")
            },
            **{name: None if value is None else str(value) for name, value in numbers.items()},
            "lyapunov": None if self.lyapunov is None else spelt(self.lyapunov),
            "witness": self.witness,
            "reason": self.reason,
        }

    def __str__(self) -> str:
        source = f" by {self.lemma or 'SDP'}" if self.verdict == "proved" and self.engine else ""
        checked = ", and replayed in exact arithmetic" if source else " in exact arithmetic"
        headline = f"{self.verdict}{source}{checked if self._stored else ''}"
        return f"{headline}{f': {self.reason}' if self.reason else ''}\n{self._words}".strip()


def _about(setting: Setting, metric: str, limit: Fraction, witness: Witness | None, **rest: Any) -> Certification:
    shown = witness_document(witness) | {"metric": metric} if witness else None
    if shown and isinstance(witness, Interpolated):  # Its samples can fill a megabyte, and are in the file.
        del shown["vectors"], shown["values"]
        shown["dimension"] = witness.dimension
    return Certification(
        method=setting.method,
        class_=setting.class_name,
        parameters=setting.parameters,
        metric=metric,
        limit=limit,
        witness=shown,
        _setting=setting,
        _witness=witness,
        **rest,
    )


def from_certificate(stored: Certificate | Bound, **origin: Any) -> Certification:
    """The certificate must have passed the checker."""
    origin |= {"evidence": "certificate", "_stored": stored, "witness": stored.witness}
    if isinstance(stored, Bound):
        origin |= vars(stored.measure) | {"bound": stored.bound, "floor": stored.floor, "limit": stored.limit}
        return _about(stored.setting, verdict="proved", _words=bound_text(stored), **origin)
    claim, contraction = stored.claim, stored.claim.contraction
    if contraction:
        origin |= {"rate": contraction.rate, "floor": contraction.floor, "lyapunov": contraction.lyapunov}
    verdict = "proved" if contraction else "refuted"
    return _about(claim.setting, claim.metric, claim.limit, verdict=verdict, _words=claim_text(stored), **origin)


def from_finding(finding: Finding) -> Certification:
    origin: dict[str, Any] = {"engine": finding.engine, "lemma": finding.lemma, "reason": finding.reason or None}
    if finding.certificate:
        return from_certificate(finding.certificate, **origin)
    slowest = finding.slowest
    words = f"{setting_text(finding.setting)}\nWitness: {witness_text(finding.claim(), slowest.witness)}"
    return _about(finding.setting, verdict="unknown", _words=words, **vars(slowest), **origin)


def from_unbounded(found: Unbounded) -> Certification:
    lower = found.lower
    witness = limit_text(found.setting, found.measure, lower.limit, lower.witness)
    words = f"{setting_text(found.setting)}\nWitness: {witness}"
    known = vars(found.measure) | vars(lower)
    return _about(found.setting, verdict="unknown", engine="sdp", reason=found.reason, _words=words, **known)
