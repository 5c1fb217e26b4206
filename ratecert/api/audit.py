"""Defines `audit`, which judges each link of a written proof on its own."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ratecert.certificates import checker
from ratecert.certificates.core.errors import InputError, suggestion
from ratecert.certificates.core.terms import Term, named
from ratecert.certificates.format.files import Location, write_atomically
from ratecert.certificates.format.notation import plain
from ratecert.certificates.text.formula import cautions, counterexample_document, sort_lines
from ratecert.inputs.statements import Files, listed_files, read_macros
from ratecert.results.audit import Audit, Step
from ratecert.runtime.limits import limited, require_writable
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.audit import BUNDLED

if TYPE_CHECKING:
    from ratecert.verify.audit.judging import Auditor, Judged
    from ratecert.verify.audit.readers.chains import Premise

PAPERS = (".tex", ".ltx", ".md", ".markdown")


def _folded(node: Term, definitions: Mapping[str, Term]) -> Term:
    """Fold each definition in a term back into its name."""
    folds = {value: name for name, value in definitions.items() if value.args}

    def folded(part: Term) -> Term:
        if part in folds:
            return named(folds[part], f"{part.sort.shape}@never" if part.random else part.sort.shape)
        return part.rebuilt(map(folded, part.args)) if part.args else part

    try:
        return folded(node)
    except InputError:  # A name cannot stand where a whole number must.
        return node


def _step(judged: Judged, file: str) -> Step:
    finding, refutation = judged.finding, judged.finding.refutation
    relations = filter(None, [judged.link.relation, *(repair.relation for repair in judged.repairs)])
    trees = [_folded(relation, judged.chain.definitions) for relation in relations]
    return Step(
        name=judged.chain.name,
        file=judged.link.file or file,
        line=judged.link.line,
        text=judged.link.text,
        reading=plain(trees[0]) if trees else None,
        verdict=finding.verdict,
        evidence=judged.evidence,
        reason=finding.reason,
        counterexample=counterexample_document(refutation) if refutation else None,
        survives=judged.survives,
        survival_evidence=judged.survival_evidence,
        repairs=[
            {"kind": r.kind, "text": plain(tree), "evidence": r.evidence, "keeps_next": r.keeps_next}
            for r, tree in zip(judged.repairs, trees[1:], strict=True)
        ],
        _trees=trees,
        _is_latex=bool(judged.link.file),
    )


def _result(name: str, auditor: Auditor, listed: Mapping[Premise, Term], warnings: Sequence[str]) -> Audit:
    """Judge the links. `listed` gives the formula that the report shows for each premise."""
    judged = auditor.judge()
    verdicts, shown = (
        {link.finding.verdict for link in judged},
        {p: _folded(f, p.definitions) for p, f in listed.items()},
    )
    formulas = [*listed.values(), *filter(None, (each.link.relation for each in judged))]
    entries = {p: {"name": p.name, "file": p.file or name, "line": p.line, "text": plain(f)} for p, f in shown.items()}
    return Audit(
        verdict="refuted" if "refuted" in verdicts else "unknown" if "unknown" in verdicts else "proved",
        file=name,
        steps=[_step(link, name) for link in judged],
        cited=[entry for premise, entry in entries.items() if premise.kind == "cite"],
        assumed=[entry for premise, entry in entries.items() if premise.kind != "cite"],
        unused=[entry for premise, entry in entries.items() if premise not in auditor.needed],
        sorts=[line for line in sort_lines(formulas) if not line.startswith("Arbitrary")],
        warnings=[*warnings, *cautions(formulas)],
        _stored=auditor.argument,
        _trees={plain(formula): formula for formula in shown.values()},
    )


def _audit(path: Location, name: str, progress: Progress) -> Audit:
    from ratecert.verify.audit.judging import Auditor
    from ratecert.verify.audit.readers.proof_file.passages import Source
    from ratecert.verify.audit.readers.proof_file.script import Reader

    reader = Reader(Source(path, name))
    auditor, undeclared = Auditor(reader.chains(), progress), reader.undeclared()
    warnings = [f"not declared, and read as scalars: {', '.join(undeclared)}"] if undeclared else []
    return _result(name, auditor, {premise: premise.formula for premise in reader.premises}, warnings)


def _audit_paper(path: Path, name: str, macros: Files, progress: Progress) -> Audit:
    from ratecert.verify.audit.judging import Auditor
    from ratecert.verify.audit.readers.latex.documents import Document
    from ratecert.verify.audit.readers.latex.script import Script
    from ratecert.verify.audit.readers.latex.statements import Statements
    from ratecert.verify.audit.readers.latex.suggesting import suggested
    from ratecert.verify.audit.readers.latex.tokens import Text

    statements = Statements(Document(text := Text.read(path, name), read_macros(macros)))
    script = Script(statements)
    if not script.chains:
        raise InputError("\n".join([f"{name} has no display with a relation in it", *script.warnings]))
    result = _result(name, Auditor(script.chains, progress), script.premises, script.warnings)
    links = (link for chain in script.chains for link in chain.links)
    proved = {id(link): step.verdict == "proved" for link, step in zip(links, result.steps, strict=True)}
    return result if statements.has_comments else replace(result, _suggested=suggested(text, script, proved))


def _is_paper(path: Path) -> bool:
    """Say whether a file is a paper. A .txt file is one if it has a display, which the plain notation never has."""
    if path.suffix.lower() != ".txt" or not path.is_file():
        return path.suffix.lower() in PAPERS
    with path.open("rb") as stream:
        return bool(re.search(rb"(?m)^[^#\n]*(\$\$|\\\[|\\begin\{)", stream.read(1_000_000)))


def _with_copy(result: Audit, path: Path, chosen: Location | None) -> Audit:
    """Write the copy with suggested comments. One that exists may have been filled in, so replace it only if named."""
    target = Path(chosen) if chosen is not None else path.with_suffix(f".suggested{path.suffix}")
    try:
        if chosen is None and os.path.lexists(target):
            raise InputError(f"{target} exists, so no new copy with suggested comments was written")
        write_atomically(target, result._suggested.encode())
    except InputError as error:
        return replace(result, warnings=[*result.warnings, str(error)])
    return replace(result, suggested=str(target))


def audit(
    file: Location,
    /,
    *,
    macros: Files = (),
    html: Location | None = None,
    suggest: Location | None = None,
    out: Location | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Audit:
    """Judge each link of a proof file, of a paper in LaTeX or Markdown, or of the bundled proof of that name.

    `html` gets a report, and `out` the whole derivation with the counterexamples, as one certificate for `check`.
    A paper with no `ratecert:` comments gets a copy with suggested ones, beside it or at `suggest`.
    """
    name, path = str(file), Path(file)
    if not path.is_file() and name == path.stem:
        if name not in BUNDLED:
            raise InputError(f"there is no file or bundled audit named {name!r}{suggestion(name, BUNDLED)}")
        path = BUNDLED[name]
    if not (is_paper := _is_paper(path)) and (macros or suggest is not None):
        raise InputError("--macros and --suggest are for LaTeX and Markdown files")
    for read in (path, *listed_files(macros)):
        require_writable({"out": out, "html": html, "suggest": suggest}, {"file": read})
    result = limited(
        partial(_audit_paper, path, name, macros) if is_paper else partial(_audit, path, name),
        lambda reason: Audit(verdict="unknown", file=name, reason=reason),
        timeout,
        progress,
    )
    if result._suggested:
        result = _with_copy(result, path, suggest)
    elif suggest is not None and result.steps:
        result = replace(result, warnings=[*result.warnings, f"{name} has comments, so none are suggested"])
    if out is not None and result._stored:
        checker.save(result._stored, out)
    if html is not None:
        from ratecert.render.html import page

        write_atomically(html, page(result._report()).encode())
    return result
