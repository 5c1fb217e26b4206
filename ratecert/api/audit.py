"""Defines `audit`, which judges each link of a written proof on its own."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ratecert.certificates import checker
from ratecert.certificates.claims.links import Links
from ratecert.certificates.core.errors import InputError, suggestion
from ratecert.certificates.core.terms import SCALAR, VECTOR, Term, named
from ratecert.certificates.format.files import Location, write_atomically
from ratecert.certificates.text.formula import cautions, counterexample_document
from ratecert.certificates.text.notation import plain
from ratecert.inputs.statements import Files, listed_files, read_macros
from ratecert.results.audit import Audit, Step
from ratecert.runtime.limits import limited, require_writable
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.audit import BUNDLED

if TYPE_CHECKING:
    from ratecert.verify.audit.judging import Judged
    from ratecert.verify.audit.readers.proof_file.script import Premise

# Such a function writes out the opaque terms of a formula.
Shown = Callable[[Term], Term]
PAPERS = (".tex", ".ltx", ".md", ".markdown")


def _folded(node: Term, definitions: Mapping[str, Term]) -> Term:
    """Fold each definition in a term back into its name."""
    folds = {value: name for name, value in definitions.items() if value.args}

    def folded(part: Term) -> Term:
        if part in folds:
            return named(folds[part], SCALAR if not part.vector else "random" if part.random else VECTOR)
        return part.rebuilt(map(folded, part.args)) if part.args else part

    try:
        return folded(node)
    except InputError:  # A random scalar has no name of its own in the tree.
        return node


def _trees(premise: Premise, shown: Shown) -> list[Term]:
    return [shown(_folded(relation, premise.definitions)) for relation in (premise.relation, *premise.conditions)]


def _text(premise: Premise, shown: Shown) -> str:
    relation, *conditions = map(plain, _trees(premise, shown))
    return f"{relation}, if {' and '.join(conditions)}" if conditions else relation


def _entries(premises: Sequence[Premise], file: str, shown: Shown) -> list[dict[str, Any]]:
    return [{"name": p.name, "file": p.file or file, "line": p.line, "text": _text(p, shown)} for p in premises]


def _step(judged: Judged, file: str, shown: Shown) -> Step:
    ruling, refutation = judged.ruling, judged.ruling.refutation
    relations = filter(None, [judged.link.relation, *(repair.relation for repair in judged.repairs)])
    trees = [shown(_folded(relation, judged.chain.definitions)) for relation in relations]
    return Step(
        name=judged.chain.name,
        file=judged.link.file or file,
        line=judged.link.line,
        text=judged.link.text,
        reading=plain(trees[0]) if trees else None,
        verdict=ruling.verdict,
        evidence=judged.evidence,
        reason=ruling.reason,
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


def _result(
    name: str,
    judged: Sequence[Judged],
    premises: Sequence[Premise],
    needed: set[Premise],
    warnings: Sequence[str],
    shown: Shown = lambda node: node,
) -> Audit:
    verdicts, premises = {link.ruling.verdict for link in judged}, list(dict.fromkeys(premises))
    # What is proved over many steps, as its reason says, is of total expectations.
    links = (each.link for each in judged if not (each.ruling.verdict == "proved" and each.ruling.reason))
    relations = filter(None, [*(premise.relation for premise in premises), *(link.relation for link in links)])
    stored = [claim for link in judged for claim in (*link.also, link.ruling.stored) if claim]
    return Audit(
        verdict="refuted" if "refuted" in verdicts else "unknown" if "unknown" in verdicts else "proved",
        file=name,
        steps=[_step(link, name, shown) for link in judged],
        cited=_entries([premise for premise in premises if premise.kind == "cite"], name, shown),
        assumed=_entries([premise for premise in premises if premise.kind != "cite"], name, shown),
        unused=_entries([premise for premise in premises if premise not in needed], name, shown),
        warnings=[*warnings, *cautions(relations)],
        _stored=Links(stored) if stored else None,
        _trees={_text(premise, shown): _trees(premise, shown) for premise in premises},
    )


def _audit(path: Location, name: str, progress: Progress) -> Audit:
    from ratecert.verify.audit.judging import Auditor
    from ratecert.verify.audit.readers.proof_file.passages import Source
    from ratecert.verify.audit.readers.proof_file.script import Chain, Reader

    reader = Reader(Source(path, name))
    script = reader.script()
    auditor, undeclared = Auditor(script, progress), reader.undeclared()
    premises = [premise for item in script for premise in (item.givens if isinstance(item, Chain) else [item])]
    warnings = [f"not declared, and read as scalars: {', '.join(undeclared)}"] if undeclared else []
    return _result(name, auditor.judge(), premises, auditor.needed, warnings)


def _audit_paper(path: Path, name: str, macros: Files, progress: Progress) -> Audit:
    from ratecert.verify.audit.papers import PaperAuditor
    from ratecert.verify.audit.readers.latex.documents import Document
    from ratecert.verify.audit.readers.latex.indices import Indices
    from ratecert.verify.audit.readers.latex.script import Script
    from ratecert.verify.audit.readers.latex.statements import Statements
    from ratecert.verify.audit.readers.latex.suggesting import suggested
    from ratecert.verify.audit.readers.latex.tokens import Text

    statements = Statements(Document(text := Text.read(path, name), read_macros(macros)))
    script = Script(statements)
    if not script.chains:
        raise InputError("\n".join([f"{name} has no display with a relation in it", *script.warnings]))
    judged = (auditor := PaperAuditor(script, progress)).judge()
    result = _result(name, judged, script.premises, auditor.needed, script.warnings, Indices(script.names).shown)
    proved = {id(each.link): each.ruling.verdict == "proved" for each in judged}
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

    `html` gets a report, and `out` the links' certificates and counterexamples, in one file for `check`.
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
