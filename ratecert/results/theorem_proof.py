"""Defines the answer of `theorem`, as a result and in words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

from ratecert.certificates import checker
from ratecert.certificates.claims.base import Claim
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.format.fields import spelt
from ratecert.certificates.format.files import Location
from ratecert.certificates.format.notation import plain
from ratecert.certificates.format.rationals import exact_text
from ratecert.certificates.settings.families import formula_texts
from ratecert.certificates.text.theorems import exception_text, proof_text, statement_text
from ratecert.certificates.witnesses.storage import witness_summary


@dataclass(frozen=True, kw_only=True)
class TheoremProof:
    """If proved, the `statement` holds for all values that meet the hypotheses in `given`.

    The `rate` or the `bound`, the `floor`, and the weights of V or of the potential in `lyapunov` are formulas in the
    plain notation. `value` is the best constant that was proved. If refuted, the statement fails at the `parameters`,
    on the `witness`. `reason` says why the answer is unknown, or why a search stopped early.
    """

    verdict: Literal["proved", "refuted", "unknown"]
    method: str
    class_: str
    statement: str | None = None
    given: Sequence[str] = ()
    rate: str | None = None
    bound: str | None = None
    floor: str | None = None
    lyapunov: Mapping[str, str] | None = None
    metric: str | None = None
    initial: str | None = None
    over: str | None = None
    value: Fraction | None = None
    parameters: Mapping[str, Fraction] | None = None
    witness: Mapping[str, Any] | None = None
    reason: str | None = None
    warnings: Sequence[str] = ()
    _grounds: str = field(default="", repr=False)
    # The certificate is kept as text, which passes between processes as it is.
    _text: str | None = field(default=None, repr=False)

    @cached_property
    def _stored(self) -> Claim | None:
        return None if self._text is None else checker.loads(self._text)

    def save(self, path: Location) -> None:
        """Write the certificate, or the counterexample."""
        if self._stored is None:
            raise InputError("the answer is unknown, so there is no certificate to save")
        checker.save(self._stored, path)

    def to_json(self) -> dict[str, Any]:
        """Return what `--json` prints. Exact numbers and formulas are strings."""
        shown = {name.rstrip("_"): value for name, value in vars(self).items() if name[0] != "_"}
        if not self.warnings:
            del shown["warnings"]
        value = None if self.value is None else str(self.value)
        exact = {"value": value, "parameters": self.parameters and spelt(self.parameters)}
        evidence = {"evidence": self._text and "certificate", "given": list(self.given)}
        return shown | exact | evidence

    def _repr_markdown_(self) -> str:
        from ratecert.render.markdown import certification_markdown

        return certification_markdown(str(self), None)

    def __str__(self) -> str:
        headline = {
            "proved": "proved for all values, and checked in exact arithmetic",
            "refuted": "refuted in exact arithmetic",
        }
        value = "" if self.value is None else f"The best constant that was proved is {exact_text(self.value)}."
        lines = [f"{headline.get(self.verdict, self.verdict)}{f': {self.reason}' if self.reason else ''}", value]
        return "\n".join(filter(None, [*lines, self.statement, self._grounds]))


def theorem_proof(conjecture: Any, claim: Any = None, example: Any = None, **others: Any) -> TheoremProof:
    """Report a claim that has been checked, or else the conjecture, whose words need its setting at some values."""
    family, known = conjecture.family, dict[str, Any](formula_texts(conjecture.formulas))
    known |= {} if conjecture.is_rate else {name: getattr(conjecture, name) for name in ("metric", "initial", "over")}
    if claim is not None and claim.verdict == "proved":
        example, weights = family.at(claim.example), formula_texts(claim.potentials[0].weights)
        others |= {"lyapunov": weights, "_grounds": proof_text(claim)}
    elif claim is not None:
        example, metric = claim.setting, known.get("metric") or claim.setting.metric_name
        others |= {"parameters": {**claim.values, **example.parameters}, "_grounds": exception_text(claim)}
        others["witness"] = witness_summary(claim.witness, metric)
    with suppress(Rejected, InputError):
        others["statement"] = example and statement_text(conjecture, example)
    if example and conjecture.is_rate:
        known["metric"] = example.metric_name
    return TheoremProof(
        verdict=claim.verdict if claim else "unknown",
        method=family.method,
        class_=family.class_name,
        given=list(map(plain, family.given)),
        _text=claim and checker.dumps(claim),
        **known,
        **others,
    )
