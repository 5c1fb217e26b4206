"""Defines the answer of `prove`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from ratecert.certificates import checker
from ratecert.certificates.core.errors import InputError, counted
from ratecert.certificates.core.terms import WrittenStatement
from ratecert.certificates.format.files import Location
from ratecert.certificates.format.notation import plain
from ratecert.certificates.text.formula import cautions, counterexample_document, counterexample_text, statement_text

if TYPE_CHECKING:
    from ratecert.certificates.claims.argument import Argument
    from ratecert.certificates.claims.links import Verdict
    from ratecert.verify.formulas.deciding import Ruling


GROUNDS = {"certificate": "by a certificate, replayed in exact arithmetic", "z3": "on z3's word, with no certificate"}


@dataclass(frozen=True, kw_only=True)
class Proof:
    """A proof's `evidence` is "certificate" or "z3". A `counterexample` has `values`, and `left` and `right` sides."""

    verdict: Literal["proved", "refuted", "unknown"]
    evidence: str | None = None
    counterexample: Mapping[str, Any] | None = None
    reason: str | None = None
    _statement: WrittenStatement = field(repr=False)
    _stored: Verdict | Argument | None = field(default=None, repr=False)

    def save(self, path: Location) -> None:
        """Write the certificate, or the counterexample."""
        if self._stored is None:
            raise InputError("this answer has no certificate to save")
        checker.save(self._stored, path)

    def to_sympy(self) -> tuple[list[Any], list[Any]]:
        """Return the hypotheses and the claims, as SymPy relations."""
        from ratecert.verify.formulas.to_sympy import to_sympy

        return list(map(to_sympy, self._statement.hypotheses)), list(map(to_sympy, self._statement.claims))

    def to_json(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        return {
            "verdict": self.verdict,
            "claims": list(map(plain, self._statement.claims)),
            "given": list(map(plain, self._statement.hypotheses)),
            "evidence": self.evidence,
            "counterexample": self.counterexample,
            "reason": self.reason,
        }

    def _repr_markdown_(self) -> str:
        from ratecert.render.markdown import statement_markdown

        return statement_markdown(str(self).partition("\n")[0], self._statement)

    def __str__(self) -> str:
        detail = counterexample_text(self.counterexample) if self.counterexample else self.reason
        if self.counterexample and "horizon" in self.counterexample:
            detail = f'{detail}; "for all" is tested up to step {self.counterexample["horizon"]}, and at these points'
        headline = f"{self.verdict} {GROUNDS.get(self.evidence or '', '')}".strip()
        return f"{headline}{f': {detail}' if detail else ''}\n{statement_text(self._statement)}"


def _with_caution(reason: str | None, statement: WrittenStatement) -> str | None:
    return "; ".join([*filter(None, [reason]), *cautions(statement.relations)]) or None


def from_stored(stored: Verdict | Argument, reason: str | None = None) -> Proof:
    """Report a stored claim, which must have passed the checker."""
    rest: dict[str, Any] = {
        "reason": _with_caution(reason, stored.statement),
        "_statement": stored.statement,
        "_stored": stored,
    }
    if refutation := stored.refutation:
        return Proof(verdict="refuted", counterexample=counterexample_document(refutation), **rest)
    if stored.vouched:
        rest["reason"] = (
            f"the last {counted(stored.vouched, 'given')} came from z3, and no certificate shows them to hold"
        )
    return Proof(verdict="proved", evidence="certificate", **rest)


def from_ruling(statement: WrittenStatement, ruling: Ruling) -> Proof:
    if ruling.stored:
        return from_stored(ruling.stored, ruling.reason)
    return Proof(
        verdict=ruling.verdict,
        evidence=ruling.evidence,
        reason=_with_caution(ruling.reason, statement),
        _statement=statement,
    )
