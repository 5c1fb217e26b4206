"""`audit`: each link of a written proof, judged on its own."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ratecert.api.prove import Files, listed_files, read_macros
from ratecert.certificates import storage
from ratecert.certificates.claims.formula import Verdict
from ratecert.certificates.core.errors import InputError, suggestion
from ratecert.certificates.core.terms import SCALAR, VECTOR, Node, named
from ratecert.certificates.format.files import Location, write_atomically
from ratecert.certificates.text.formula import cautions, counterexample_document, counterexample_text
from ratecert.certificates.text.notation import plain
from ratecert.certificates.witnesses.points import Refutation
from ratecert.runtime.limits import limited, require_writable
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.audit import BUNDLED

if TYPE_CHECKING:
    from ratecert.verify.audit.judging import Judged
    from ratecert.verify.audit.readers.proof_file.script import Premise

# Writes out the opaque terms of a formula.
Shown = Callable[[Node], Node]
PAPERS = (".tex", ".ltx", ".md", ".markdown")
# Of the values that only the hypotheses mention. A long proof has dozens.
SHOWN_VALUES = 6
SURVIVAL = {
    True: "The chain's conclusion survives",
    False: "The chain's conclusion fails too",
    None: "Whether the chain's conclusion survives is unknown",
}


def _ground(evidence: str | None) -> str:
    return " on the word of z3" * (evidence == "z3")


@dataclass(frozen=True, kw_only=True)
class Step:
    """One link. `reading` is how its `text` was understood, in the plain notation.

    Each of the `repairs` is proved, and has a `kind`, a `text`, its `evidence` and `keeps_next`.
    """

    name: str
    file: str
    line: int
    text: str
    reading: str | None = None
    verdict: Literal["proved", "refuted", "unknown"]
    evidence: str | None = None
    reason: str | None = None
    counterexample: Mapping[str, Any] | None = None
    survives: bool | None = None
    survival_evidence: str | None = None
    repairs: Sequence[Mapping[str, Any]] = ()
    # As trees, for typesetting: the link, and then each repair.
    _trees: Sequence[Node] = field(default=(), repr=False)
    _is_latex: bool = field(default=False, repr=False)

    @property
    def _headline(self) -> str:
        return f"{self.verdict}{_ground(self.evidence)} ({self.name})"

    def _findings(self) -> list[str]:
        found = [self.reason] if self.reason else []
        if self.counterexample:
            found += [
                f"Counterexample: {counterexample_text(self.counterexample, SHOWN_VALUES)}.",
                f"{SURVIVAL[self.survives]}{_ground(self.survival_evidence)}.",
            ]
        return found

    def _repairs(self) -> Iterator[tuple[str, str, str]]:
        """The words before each one's formula, the formula, and the words after."""
        for repair in self.repairs:
            action = "add the hypothesis" if repair["kind"] == "hypothesis" else f"change a {repair['kind']}:"
            caveat = "" if repair["keeps_next"] else " (the next link would then fail)"
            yield f"Repair, proved{_ground(repair['evidence'])}: {action} ", repair["text"], caveat

    def __str__(self) -> str:
        if self.verdict == "proved":
            return ": ".join([self._headline, *self._findings()])
        shown = self.text if self.text.isprintable() else repr(self.text)
        reading = [f"Read as: {self.reading}"] * (self._is_latex and self.reading is not None)
        return "\n    ".join(
            [f"{self._headline}: {shown}", *reading, *self._findings(), *map("".join, self._repairs())]
        )


def _public(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if not name.startswith("_")}


@dataclass(frozen=True, kw_only=True)
class Audit:
    """`cited` and `assumed` are all that is taken on trust, and `unused` the hypotheses that no proof needed.

    Each of their entries has a `name`, a `file`, a `line` and a `text`. `suggested` is a copy with comments to fill in.
    """

    verdict: Literal["proved", "refuted", "unknown"]
    file: str
    steps: Sequence[Step] = ()
    cited: Sequence[Mapping[str, Any]] = ()
    assumed: Sequence[Mapping[str, Any]] = ()
    unused: Sequence[Mapping[str, Any]] = ()
    warnings: Sequence[str] = ()
    reason: str | None = None
    suggested: str | None = None
    _stored: list[Verdict] = field(default_factory=list, repr=False)
    _suggested: str = field(default="", repr=False)
    _trees: Mapping[str, Sequence[Node]] = field(default_factory=dict, repr=False)

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        return _public(vars(self)) | {"steps": [_public(vars(step)) for step in self.steps]}

    def _lists(self) -> dict[str, Sequence[Mapping[str, Any]]]:
        return {"Cited, on trust": self.cited, "Assumed": self.assumed, "Needed by no proved link": self.unused}

    def _place(self, entry: Mapping[str, Any]) -> str:
        file = f" of {entry['file']}" * (entry["file"] != self.file)
        return f"line {entry['line']}{file}" + f" ({entry['name']})" * bool(entry["name"])

    def _summary(self) -> str:
        counts = Counter(step.verdict for step in self.steps)
        tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in ("proved", "refuted", "unknown"))
        if vouched := sum(step.evidence == "z3" for step in self.steps):
            tally += f"; {vouched} proved{_ground('z3')}"
        return f"{self.verdict}: {self.reason or f'of {len(self.steps)} links, {tally}'}"

    def _repr_html_(self) -> str:
        from ratecert.render.html import fragment

        return fragment(self)

    def __str__(self) -> str:
        lines = [f"{step.file}:{step.line}: {step}" for step in self.steps]
        for title, entries in self._lists().items():
            lines += [f"\n{title}:"] * bool(entries)
            lines += [f"  {self._place(entry)}: {entry['text']}" for entry in entries]
        lines += [f"\nA copy with comments to fill in: {self.suggested}"] * bool(self.suggested)
        return "\n".join([*lines, f"\n{self._summary()}"]).strip()


def _folded(node: Node, definitions: Mapping[str, Node]) -> Node:
    """With each definition folded back into its name."""
    folds = {value: name for name, value in definitions.items() if value.args}

    def folded(part: Node) -> Node:
        if part in folds:
            return named(folds[part], SCALAR if not part.vector else "random" if part.random else VECTOR)
        return part.rebuilt(map(folded, part.args)) if part.args else part

    try:
        return folded(node)
    except InputError:  # A random scalar has no name of its own in the tree.
        return node


def _trees(premise: Premise, shown: Shown) -> list[Node]:
    return [shown(_folded(relation, premise.definitions)) for relation in (premise.relation, *premise.conditions)]


def _text(premise: Premise, shown: Shown) -> str:
    relation, *conditions = map(plain, _trees(premise, shown))
    return f"{relation}, if {' and '.join(conditions)}" if conditions else relation


def _entries(premises: Sequence[Premise], file: str, shown: Shown) -> list[dict[str, Any]]:
    return [{"name": p.name, "file": p.file or file, "line": p.line, "text": _text(p, shown)} for p in premises]


def _step(judged: Judged, file: str, shown: Shown) -> Step:
    ruling, refutation = judged.ruling, judged.ruling.stored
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
        counterexample=counterexample_document(refutation) if isinstance(refutation, Refutation) else None,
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
    return Audit(
        verdict="refuted" if "refuted" in verdicts else "unknown" if "unknown" in verdicts else "proved",
        file=name,
        steps=[_step(link, name, shown) for link in judged],
        cited=_entries([premise for premise in premises if premise.kind == "cite"], name, shown),
        assumed=_entries([premise for premise in premises if premise.kind != "cite"], name, shown),
        unused=_entries([premise for premise in premises if premise not in needed], name, shown),
        warnings=[*warnings, *cautions(relations)],
        _stored=[stored for link in judged for stored in (*link.also, link.ruling.stored) if stored],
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
    warnings = [f"not declared, and read as scalars: {', '.join(undeclared)}"] * bool(undeclared)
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
    """A note in a .txt file is known by its mathematics: the plain notation has no backslash or dollar sign."""
    if path.suffix.lower() != ".txt" or not path.is_file():
        return path.suffix.lower() in PAPERS
    with path.open("rb") as stream:
        return bool(re.search(rb"(?m)^[^#\n]*(\$\$|\\\[|\\begin\{)", stream.read(1_000_000)))


def _with_copy(result: Audit, path: Path, chosen: Location | None) -> Audit:
    """A copy that is there may have been filled in, so it is replaced only if it is named."""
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
        storage.save(result._stored, out)
    if html is not None:
        from ratecert.render.html import page

        write_atomically(html, page(result).encode())
    return result
