"""`certify`: the rate of a method at given or chosen steps."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from ratecert.certificates import storage
from ratecert.certificates.claims import Certificate, default_class, parameter_names
from ratecert.certificates.errors import InputError
from ratecert.certificates.files import Location
from ratecert.certificates.rate_storage import spelt, witness_document
from ratecert.certificates.rationals import Value
from ratecert.certificates.words import claim_text, setting_text, witness_text
from ratecert.limits import limited, require_writable
from ratecert.parameters import Parameters, exact, merged
from ratecert.solvers.progress import Progress
from ratecert.verify.questions import Question

if TYPE_CHECKING:
    from ratecert.verify.rates import Finding


@dataclass(frozen=True, kw_only=True)
class Certification:
    """If proved, V_k <= rate^k V_0 + floor, where V is the sum of the `lyapunov` terms with their weights.

    On the `witness` no rate below `limit` holds. `reason` says why the answer is unknown. `str()` gives it in words.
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
    limit: Fraction | None = None
    witness: Mapping[str, Any] | None = None
    reason: str | None = None
    _stored: Certificate | None = field(default=None, repr=False)
    _words: str = field(default="", repr=False)

    @property
    def gap(self) -> Fraction | None:
        """1 - rate."""
        return None if self.rate is None else 1 - self.rate

    @property
    def room(self) -> Fraction | None:
        """The greatest factor by which the gap could still grow at these steps."""
        return None if self.rate is None or self.limit is None else (1 - self.limit) / (1 - self.rate)

    def save(self, path: Location) -> None:
        """Write the certificate, or the counterexample."""
        if self._stored is None:
            raise InputError("the answer is unknown, so there is no certificate to save")
        storage.save(self._stored, path)

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints. Exact numbers are strings."""
        numbers = {"rate": self.rate, "floor": self.floor, "gap": self.gap, "limit": self.limit, "room": self.room}
        return {
            "verdict": self.verdict,
            "method": self.method,
            "class": self.class_,
            "parameters": spelt(self.parameters),
            "engine": self.engine,
            "lemma": self.lemma,
            "evidence": self.evidence,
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


def from_certificate(certificate: Certificate, **origin: Any) -> Certification:
    """The certificate must have passed the checker."""
    claim, setting, contraction = certificate.claim, certificate.claim.setting, certificate.claim.contraction
    return Certification(
        verdict="proved" if contraction else "refuted",
        method=setting.method,
        class_=setting.class_name,
        parameters=setting.parameters,
        evidence="certificate",
        limit=claim.limit,
        witness=witness_document(certificate.witness) | {"metric": claim.metric},
        _stored=certificate,
        _words=claim_text(certificate),
        **(vars(contraction) if contraction else {}),
        **origin,
    )


def from_finding(finding: Finding) -> Certification:
    origin: dict[str, Any] = {"engine": finding.engine, "lemma": finding.lemma, "reason": finding.reason or None}
    if finding.certificate:
        return from_certificate(finding.certificate, **origin)
    slowest = finding.slowest
    return Certification(
        verdict="unknown",
        method=finding.setting.method,
        class_=finding.setting.class_name,
        parameters=finding.setting.parameters,
        limit=slowest.limit,
        witness=witness_document(slowest.witness) | {"metric": slowest.metric},
        _words=f"{setting_text(finding.setting)}\nWitness: {witness_text(finding.claim(), slowest.witness)}",
        **origin,
    )


def answer_question(question: Question, progress: Progress) -> Certification:
    from ratecert.verify.rates import answer

    return from_finding(answer(question, progress))


def certify(
    method: str,
    parameters: Mapping[str, Value] | None = None,
    /,
    *,
    class_: str | None = None,
    engine: str | None = None,
    lemma: str | None = None,
    rate: Value | None = None,
    solver: str = "clarabel",
    out: Location | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
    **named: Value,
) -> Certification:
    """Certify a rate for `method` on a class, as in `certify("agda", mu=0.1, L=1, tau2="1/L")`.

    Constants and steps come as keywords or in a mapping. Steps left out are chosen to make the certified rate best.
    With `rate`, the question is whether that rate holds. `progress(stage, done, total)` is called during long work.
    """
    class_name = class_ or default_class(method)
    names = parameter_names(method, class_name)
    given = Parameters(merged((parameters or {}).items(), named.items()), names, {})
    values, asked = given.values(names), None if rate is None else exact("the rate", rate, given.look_up)
    question = Question(method, class_name, values, engine, lemma, asked, solver)
    require_writable({"out": out}, {})

    def unfinished(reason: str) -> Certification:
        return Certification(verdict="unknown", method=method, class_=class_name, parameters=values, reason=reason)

    result = limited(partial(answer_question, question), unfinished, timeout, progress)
    if out is not None and result.evidence:
        result.save(out)
    return result
