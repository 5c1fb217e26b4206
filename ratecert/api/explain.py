"""Defines `explain`, which checks a certificate, simplifies it, checks that again, and writes it out."""

from __future__ import annotations

import os
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ratecert.api.check import named_file
from ratecert.certificates.checker import dumps, load, loads, verify
from ratecert.certificates.claims.base import Claim
from ratecert.certificates.core.errors import InputError, Rejected, quoted, require_known
from ratecert.certificates.format.files import Location, write_atomically
from ratecert.certificates.format.rationals import UP, Value, decimal_text, exact_text
from ratecert.render.proofs import EXPLANATIONS, PLAIN_EXPLANATIONS, tex
from ratecert.render.proofs.document import Block, Heading, Name, Omission, item, say
from ratecert.render.proofs.formats import FORMATS, SUFFIXES
from ratecert.results.explanation import Changes, Explanation
from ratecert.runtime.limits import limited, positive, require_writable
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.engines import SIMPLIFIERS

if TYPE_CHECKING:
    from ratecert.results.audit import Audit
    from ratecert.results.certification import Certification
    from ratecert.results.check import Check
    from ratecert.results.proof import Proof
    from ratecert.results.tightening import Tightening


def _adjustable_numbers(claim: Claim) -> dict[str, Fraction]:
    """List the numbers that a sliver may change."""
    if claim.kind not in SIMPLIFIERS:
        return {}
    known: dict[str, Any] = dict(claim.summary())
    known |= {"gap": 1 - known["rate"]} if "rate" in known else {}
    return {
        name: known[name] or Fraction(0) for name in ("gap", "bound", "floor", "start", "accuracy") if name in known
    }


def _origin(source: str | None, given: Claim, stored: Claim, changes: Changes) -> list[Block]:
    subject = ("The certificate ", Name(source)) if source else ("The certificate",)
    blocks: list[Block] = [Heading("Source"), say(*subject, " was checked by ratecert in exact arithmetic.")]
    if stored is not given:
        other = "lyapunov" in given.summary() and given.summary() != stored.summary()
        what = "a $V$ and weights" if other else "weights"
        blocks.append(say(f"This proof has {what} of its own, which are simpler and passed the same check."))
    if changes:
        blocks.append(say("For a shorter proof, this much was given up:"))
    for name, (old, new) in changes.items():
        share = f", a change of at most {decimal_text(100 * abs(new / old - 1), UP, 2)}%" if old else ""
        label = r"gap $1 - \rho$" if name == "gap" else name
        blocks.append(item(f"The {label} is ${tex.number(new)}$ in place of ${tex.number(old)}${share}."))
    return blocks


def _explain(source: str | Claim, form: str, sliver: Fraction | None, progress: Progress) -> Explanation:
    given = load(named_file(source)) if isinstance(source, str) else loads(dumps(source))
    progress("checking the certificate", 0, None)
    try:
        verify(given)
    except (Rejected, InputError) as fault:
        return Explanation(verdict="rejected", format=form, reason=str(fault))
    stored, old = given, _adjustable_numbers(given)
    if given.kind in SIMPLIFIERS:
        stored = SIMPLIFIERS[given.kind](given, sliver, progress)
    changes = {name: (old[name], new) for name, new in _adjustable_numbers(stored).items() if new != old[name]}
    warnings = []
    if sliver and not changes:
        why = f"no simpler proof was found within {exact_text(sliver)}" if old else "only a rate or a horizon has one"
        warnings.append(f"no sliver was given up: {why}")
    progress("writing the proof", 0, None)
    origin = _origin(Path(source).name if isinstance(source, str) else None, given, stored, changes)
    shown = blocks = EXPLANATIONS[stored.kind](stored) + origin
    if form == "text" and stored.kind in PLAIN_EXPLANATIONS:
        shown = PLAIN_EXPLANATIONS[stored.kind](stored) + origin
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


def _source(subject: object) -> str | Claim:
    if isinstance(subject, str | os.PathLike):
        return os.fsdecode(subject)
    if isinstance(file := getattr(subject, "file", None), str) and hasattr(subject, "claims"):
        return file
    if not hasattr(subject, "_stored"):
        raise InputError(
            f"explain takes a certificate file, or a result that holds a certificate, not {quoted(subject)}"
        )
    stored: Claim | None = subject._stored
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
