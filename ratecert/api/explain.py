"""`explain`: checks a certificate, simplifies it, checks that again, and writes it out."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ratecert.certificates.axioms.cited import Citation
from ratecert.certificates.checker import verify
from ratecert.certificates.claims.decay import Decay
from ratecert.certificates.claims.rate import Bound, Certificate
from ratecert.certificates.claims.stationarity import Stationarity
from ratecert.certificates.core.errors import InputError, Rejected, quoted, require_known
from ratecert.certificates.core.rationals import UP, Value, decimal_text, exact_text
from ratecert.certificates.core.terms import Node
from ratecert.certificates.format.files import Location, write_atomically
from ratecert.certificates.storage import Stored, dumps, load, loads, save
from ratecert.certificates.text.notation import plain
from ratecert.certificates.witnesses.nested_quadratic import Divergence
from ratecert.render.proofs import tex
from ratecert.render.proofs.decays import decay_blocks
from ratecert.render.proofs.document import Block, Heading, Name, Omission, item, say
from ratecert.render.proofs.formats import FORMATS, SUFFIXES
from ratecert.render.proofs.formulas import formula_blocks
from ratecert.render.proofs.horizons import horizon_blocks
from ratecert.render.proofs.rates import rate_blocks
from ratecert.render.proofs.theorems import citation_blocks, divergence_blocks, stationarity_blocks
from ratecert.render.proofs.witnesses import counterexample_blocks
from ratecert.runtime.limits import limited, positive, require_writable
from ratecert.solvers.arrays.progress import Progress

if TYPE_CHECKING:
    from ratecert.api.audit import Audit
    from ratecert.api.check import Check
    from ratecert.api.prove import Proof
    from ratecert.api.tighten import Tightening
    from ratecert.results.certification import Certification

Changes = Mapping[str, tuple[Fraction, Fraction]]


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """`proved` means that the checker accepted the bound or the counterexample which `text` proves.

    `given_up` holds each number that a sliver changed, before and after. A proof that is not `complete` says what it
    leaves to the certificate.
    """

    verdict: Literal["proved", "rejected", "unknown"]
    format: str
    text: str = ""
    complete: bool = False
    given_up: Changes = field(default_factory=dict)
    reason: str | None = None
    warnings: Sequence[str] = ()
    _markdown: str = field(default="", repr=False)
    _stored: Stored | None = field(default=None, repr=False)

    def save(self, path: Location) -> None:
        """Write the certificate that the text explains, which may be simpler than the one that was given."""
        if self._stored is None:
            raise InputError(f"there is no certificate to save: {self.reason}")
        save(self._stored, path)

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints. Exact numbers are strings."""
        changes = {name: {"from": str(old), "to": str(new)} for name, (old, new) in self.given_up.items()}
        public = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return public | {"given_up": changes, "warnings": list(self.warnings)}

    def __str__(self) -> str:
        return self.text.rstrip("\n") or f"{self.verdict}: {self.reason}"

    def _repr_markdown_(self) -> str:
        return self._markdown or FORMATS["markdown"].write([say(Name(str(self)))])


def _typeset(node: Node) -> str:
    from ratecert.verify.audit.readers.latex.printing import latex

    return latex(node)


def _blocks(stored: Stored, typeset: bool) -> list[Block]:
    if isinstance(stored, Certificate):
        contraction = stored.claim.contraction
        return rate_blocks(stored, contraction) if contraction else counterexample_blocks(stored)
    if isinstance(stored, Bound):
        return horizon_blocks(stored)
    if isinstance(stored, Decay):
        return decay_blocks(stored)
    if isinstance(stored, Citation):
        return citation_blocks(stored)
    if isinstance(stored, Stationarity):
        return stationarity_blocks(stored)
    if isinstance(stored, Divergence):
        return divergence_blocks(stored)
    return formula_blocks(stored if isinstance(stored, list) else [stored], _typeset if typeset else plain)


def _numbers(stored: Stored) -> dict[str, Fraction]:
    """Those that a sliver may change."""
    if isinstance(stored, Bound):
        return {"bound": stored.bound, "floor": stored.floor}
    if not isinstance(stored, Certificate) or not (contraction := stored.claim.contraction):
        return {}
    numbers = {"gap": 1 - contraction.rate, "floor": contraction.floor, "start": contraction.start or Fraction(0)}
    return numbers | ({"accuracy": stored.claim.forecast.accuracy} if stored.claim.forecast else {})


def _origin(source: str | None, given: Stored, stored: Stored, changes: Changes) -> list[Block]:
    subject = ("The certificate ", Name(source)) if source else ("The certificate",)
    blocks: list[Block] = [Heading("Source"), say(*subject, " was checked by ratecert in exact arithmetic.")]
    if stored is not given:
        other = isinstance(given, Certificate) and isinstance(stored, Certificate) and given.claim != stored.claim
        what = "a $V$ and weights" if other else "weights"
        blocks.append(say(f"This proof has {what} of its own, which are simpler and passed the same check."))
    if changes:
        blocks.append(say("For a shorter proof, this much was given up:"))
    for name, (old, new) in changes.items():
        share = f", a change of at most {decimal_text(100 * abs(new / old - 1), UP, 2)}%" if old else ""
        label = r"gap $1 - \rho$" if name == "gap" else name
        blocks.append(item(f"The {label} is ${tex.number(new)}$ in place of ${tex.number(old)}${share}."))
    return blocks


def _explain(source: str | Stored, form: str, sliver: Fraction | None, progress: Progress) -> Explanation:
    given = load(source) if isinstance(source, str) else loads(dumps(source))
    progress("checking the certificate", 0, None)
    try:
        verify(given)
    except (Rejected, InputError) as fault:
        return Explanation(verdict="rejected", format=form, reason=str(fault))
    stored, old = given, _numbers(given)
    if old and isinstance(given, Certificate | Bound):
        from ratecert.verify.engines.simplifying import simplified

        stored = simplified(given, sliver, progress)
    changes = {name: (old[name], new) for name, new in _numbers(stored).items() if new != old[name]}
    warnings = []
    if sliver and not changes:
        why = f"no simpler proof was found within {exact_text(sliver)}" if old else "only a rate or a horizon has one"
        warnings.append(f"no sliver was given up: {why}")
    progress("writing the proof", 0, None)
    origin = _origin(Path(source).name if isinstance(source, str) else None, given, stored, changes)
    blocks = _blocks(stored, True) + origin
    # Only a formula is spelt differently in plain text.
    of_formulas = isinstance(stored, list) or hasattr(stored, "statement")
    shown = _blocks(stored, False) + origin if form == "text" and of_formulas else blocks
    return Explanation(
        verdict="proved",
        format=form,
        text=FORMATS[form].write(shown),
        complete=not any(isinstance(block, Omission) for block in shown),
        given_up=changes,
        warnings=warnings,
        _markdown=FORMATS["markdown"].write(blocks),
        _stored=stored,
    )


def _source(subject: object) -> str | Stored:
    if isinstance(subject, str | os.PathLike):
        return os.fsdecode(subject)
    if isinstance(file := getattr(subject, "file", None), str) and hasattr(subject, "claims"):
        return file
    if not hasattr(subject, "_stored"):
        raise InputError(
            f"explain takes a certificate file, or a result that holds a certificate, not {quoted(subject)}"
        )
    stored: Stored | None = subject._stored
    if not stored:
        raise InputError("this result has no certificate to explain")
    return stored


def explain(
    file: Location | Certification | Proof | Tightening | Audit | Check,
    /,
    *,
    format: str | None = None,
    sliver: Value | None = None,
    out: Location | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Explanation:
    """Write a certificate out as a proof, in `text`, `markdown` or `latex`; by default as the suffix of `out` says.

    `sliver` is the share of the gap, or of the bound, that may be given up for fewer inequalities and shorter numbers.
    """
    form = SUFFIXES.get(Path(out or "").suffix.lower(), "text") if format is None else format
    require_known("format", form, FORMATS)
    share, source = positive("sliver", sliver, or_zero=True), _source(file)
    if share is not None and share >= 1:
        raise InputError(f"sliver is a share below 1, such as 0.01, not {exact_text(share)}")
    if out is not None and isinstance(source, str) and Path(out).resolve() == Path(source).resolve():
        raise InputError(f"--out would replace the certificate {source}")
    require_writable({"out": out}, {})
    result = limited(
        partial(_explain, source, form, share),
        lambda reason: Explanation(verdict="unknown", format=form, reason=reason),
        timeout,
        progress,
    )
    if out is not None and result.text:
        write_atomically(out, result.text.encode())
    return result
