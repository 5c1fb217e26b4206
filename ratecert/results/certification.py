"""The answer of `certify`, as a result and in words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal

from ratecert.certificates import storage
from ratecert.certificates.axioms.cited import Citation
from ratecert.certificates.axioms.cited.base import FiniteSum
from ratecert.certificates.axioms.nested.setting import ALSET, Nesting
from ratecert.certificates.claims.decay import Decay, Schedule
from ratecert.certificates.claims.rate import Bound, Interpolated, Measure, Witness
from ratecert.certificates.claims.stationarity import Stationarity
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.rationals import DOWN, UP, rounded
from ratecert.certificates.format.files import Location
from ratecert.certificates.settings.setting import SIZES, Setting
from ratecert.certificates.storage import AboutMethod
from ratecert.certificates.text import nested as alset_words
from ratecert.certificates.text.settings import (
    bound_text,
    citation_text,
    claim_text,
    decay_text,
    limit_text,
    setting_text,
    theorem_text,
    trusted,
    witness_text,
)
from ratecert.certificates.witnesses.nested_quadratic import Divergence
from ratecert.certificates.witnesses.storage import spelt, witness_document

if TYPE_CHECKING:
    from ratecert.verify.engines.horizon import Unbounded
    from ratecert.verify.engines.rate import Finding


@dataclass(frozen=True, kw_only=True)
class Certification:
    """If proved, E V_k <= rate^k V_0 + floor, where V is the sum of the `lyapunov` terms with their weights.

    k counts what `per` names. For decaying steps, instead, E V_k <= max(gamma V_0, nu)/(k + gamma).
    At rest V_0 <= start x the initial quantity, and the expected `metric` is at most `accuracy` after `iterations`,
    which take `cost` component gradients. With a `horizon`, it is at most bound x the `initial` quantity + floor.
    On the `witness` no rate or bound below `limit` holds. `reason` says why the answer is unknown.
    For alset, `bound` is on the mean squared gradient over K steps, which draw at most so many `samples`. It is the sum
    of its `terms`, and `limited_by` names the theorem's condition on each step.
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
    witness: Mapping[str, Any] | None = None
    estimator: str | None = None
    samples: int | None = None
    terms: Mapping[str, Fraction] | None = None
    limited_by: Mapping[str, Mapping[str, Any]] | None = None
    reason: str | None = None
    warnings: Sequence[str] = ()
    _stored: AboutMethod | None = field(default=None, repr=False)
    _setting: Setting | None = field(default=None, repr=False)
    _witness: Witness | None = field(default=None, repr=False)
    _rule: Schedule | FiniteSum | None = field(default=None, repr=False)
    _nesting: Nesting | None = field(default=None, repr=False)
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
        numbers = {
            name: getattr(self, name)
            for name in ("rate", "floor", "gap", "bound", "limit", "room", "nu", "start", "accuracy")
        }
        return {
            "verdict": self.verdict,
            "method": self.method,
            "class": self.class_,
            "parameters": spelt(self.parameters),
            **{
                name: getattr(self, name)
                for name in (
                    "engine",
                    "lemma",
                    "evidence",
                    "horizon",
                    "metric",
                    "initial",
                    "over",
                    "per",
                    "iterations",
                    "cost",
                    "estimator",
                    "samples",
                )
            },
            **{name: None if value is None else str(value) for name, value in numbers.items()},
            "lyapunov": None if self.lyapunov is None else spelt(self.lyapunov),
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

        return certification_markdown(self)

    def __str__(self) -> str:
        source = f" by {self.lemma or 'SDP'}" if self.verdict == "proved" and self.engine else ""
        checked = ", and replayed in exact arithmetic" if source else " in exact arithmetic"
        if self.evidence == "theorem":
            source, checked = " by a theorem that is taken on trust", "; its hypotheses were checked exactly"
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


def _about_rule(rule: Schedule | FiniteSum, **rest: Any) -> Certification:
    method, setting = (rule.method, rule.first) if isinstance(rule, Schedule) else (rule.name, None)
    about: dict[str, Any] = {
        "method": method,
        "class_": rule.class_name,
        "parameters": rule.parameters,
        "metric": "gap",
    }
    return Certification(_rule=rule, _setting=setting, **about, **rest)


def unproved(rule: Schedule | FiniteSum, reason: str, **origin: Any) -> Certification:
    words = theorem_text(rule) if isinstance(rule, FiniteSum) else ""
    return _about_rule(rule, verdict="unknown", reason=reason, _words=words, **origin)


def _from_rule(stored: Decay | Citation, **origin: Any) -> Certification:
    origin |= {"verdict": "proved", "_stored": stored, **(vars(stored.forecast) if stored.forecast else {})}
    if isinstance(stored, Decay):
        origin |= {"lyapunov": stored.lyapunov, "nu": stored.nu, "start": stored.start, "per": "step"}
        return _about_rule(stored.schedule, evidence="certificate", _words=decay_text(stored), **origin)
    theorem = stored.theorem
    origin |= {"rate": stored.rate, "floor": Fraction(0), "per": theorem.round, "start": theorem.start}
    origin |= {"cost": theorem.cost(stored.forecast.iterations)} if stored.forecast else {}
    return _about_rule(theorem, evidence="theorem", trusted=[trusted(theorem)], _words=citation_text(stored), **origin)


def about_nesting(p: Nesting, **rest: Any) -> Certification:
    about: dict[str, Any] = {"method": ALSET, "class_": p.class_name, "parameters": p.parameters, "_nesting": p}
    return Certification(estimator=p.estimator, metric="gradient", over="mean", **about, **rest)


def _from_alset(stored: Stationarity | Divergence, **origin: Any) -> Certification:
    p, origin = stored.nesting, origin | {"_stored": stored, "evidence": "certificate"}
    if isinstance(stored, Divergence):
        witness = {"family": "quadratic", "coefficients": spelt(stored.member._asdict())}
        return about_nesting(
            p, verdict="refuted", witness=witness, _words=alset_words.divergence_text(stored), **origin
        )
    descent, K = stored.descent(), int(p["K"])
    origin |= {"evidence": "theorem"} if stored.lyapunov is None else {}
    origin |= {
        "terms": _shortened(stored.terms(), DOWN),
        "bound": stored.bound,
        "floor": rounded(descent.floor, 12, UP),
    }
    origin |= {"lyapunov": stored.lyapunov or _shortened({"gap": descent.gap, "distance": descent.distance}, UP)}
    origin |= {"iterations": K, "samples": K * p.samples, "trusted": alset_words.trusted(stored)}
    return about_nesting(p, verdict="proved", _words=alset_words.stationarity_text(stored), **origin)


def _shortened(values: Mapping[str, Fraction], side: str) -> dict[str, Fraction]:
    return {name: x if x.denominator < 10**12 else rounded(x, 12, side) for name, x in values.items()}


def from_certificate(stored: AboutMethod, **origin: Any) -> Certification:
    """The certificate must have passed the checker."""
    if isinstance(stored, Decay | Citation):
        return _from_rule(stored, **origin)
    if isinstance(stored, Stationarity | Divergence):
        return _from_alset(stored, **origin)
    origin |= {"evidence": "certificate", "_stored": stored, "witness": stored.witness}
    if isinstance(stored, Bound):
        origin |= vars(stored.measure) | {"bound": stored.bound, "floor": stored.floor, "limit": stored.limit}
        return _about(stored.setting, verdict="proved", _words=bound_text(stored), **origin)
    claim, contraction = stored.claim, stored.claim.contraction
    if contraction:
        origin |= {"rate": contraction.rate, "floor": contraction.floor, "lyapunov": contraction.lyapunov}
        origin |= {"per": "step", "start": contraction.start, **(vars(claim.forecast) if claim.forecast else {})}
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
