"""`audit`: each link of a written proof, judged on its own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ratecert.certificates import storage
from ratecert.certificates.errors import InputError, suggestion
from ratecert.certificates.files import Location
from ratecert.certificates.formulas.points import Refutation
from ratecert.certificates.formulas.spelling import plain
from ratecert.certificates.formulas.storage import Verdict
from ratecert.certificates.formulas.tree import SCALAR, VECTOR, Node, named
from ratecert.certificates.formulas.words import cautions, counterexample_document, counterexample_text
from ratecert.limits import limited, require_writable
from ratecert.solvers.progress import Progress
from ratecert.verify.audits import BUNDLED

if TYPE_CHECKING:
    from ratecert.verify.audits.judging import Judged
    from ratecert.verify.audits.script import Premise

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
    """One link. Each of the `repairs` is proved, and has a `kind`, a `text`, its `evidence` and `keeps_next`."""

    name: str
    line: int
    text: str
    verdict: Literal["proved", "refuted", "unknown"]
    evidence: str | None = None
    reason: str | None = None
    counterexample: Mapping[str, Any] | None = None
    survives: bool | None = None
    survival_evidence: str | None = None
    repairs: Sequence[Mapping[str, Any]] = ()

    def __str__(self) -> str:
        headline = f"{self.verdict}{_ground(self.evidence)} ({self.name})"
        if self.verdict == "proved" and not self.reason:
            return headline
        details = [self.reason or ""]
        if self.counterexample:
            details = [
                f"Counterexample: {counterexample_text(self.counterexample, SHOWN_VALUES)}.",
                f"{SURVIVAL[self.survives]}{_ground(self.survival_evidence)}.",
            ]
        for repair in self.repairs:
            action = "add the hypothesis" if repair["kind"] == "hypothesis" else f"change a {repair['kind']}:"
            caveat = "" if repair["keeps_next"] else " (the next link would then fail)"
            details.append(f"Repair, proved{_ground(repair['evidence'])}: {action} {repair['text']}{caveat}")
        shown = self.text if self.text.isprintable() else repr(self.text)
        return "\n    ".join([f"{headline}: {shown}", *details])


@dataclass(frozen=True, kw_only=True)
class Audit:
    """`cited` and `assumed` are all that is taken on trust, and `unused` the hypotheses that no proof needed.

    Each of their entries has a `name`, a `line` and a `text`.
    """

    verdict: Literal["proved", "refuted", "unknown"]
    file: str
    steps: Sequence[Step] = ()
    cited: Sequence[Mapping[str, Any]] = ()
    assumed: Sequence[Mapping[str, Any]] = ()
    unused: Sequence[Mapping[str, Any]] = ()
    warnings: Sequence[str] = ()
    reason: str | None = None
    _stored: list[Verdict] = field(default_factory=list, repr=False)

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        fields = {name: value for name, value in vars(self).items() if name != "_stored"}
        return fields | {"steps": list(map(asdict, self.steps))}

    def __str__(self) -> str:
        lines = [f"{self.file}:{step.line}: {step}" for step in self.steps]
        parts = {"Cited, on trust": self.cited, "Assumed": self.assumed, "Needed by no proved link": self.unused}
        for title, entries in parts.items():
            lines += [f"\n{title}:"] * bool(entries)
            lines += [f"  line {e['line']}{f' ({name})' if (name := e['name']) else ''}: {e['text']}" for e in entries]
        counts = Counter(step.verdict for step in self.steps)
        tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in ("proved", "refuted", "unknown"))
        if vouched := sum(step.evidence == "z3" for step in self.steps):
            tally += f"; {vouched} proved{_ground('z3')}"
        return "\n".join([*lines, f"\n{self.verdict}: {self.reason or f'of {len(self.steps)} links, {tally}'}"]).strip()


def _as_written(node: Node, definitions: Mapping[str, Node]) -> str:
    """With each definition folded back into its name."""
    folds = {value: name for name, value in definitions.items() if value.args}

    def folded(part: Node) -> Node:
        if part in folds:
            return (
                named(folds[part], "random" if part.random else VECTOR) if part.vector else named(folds[part], SCALAR)
            )
        return part.rebuilt(map(folded, part.args)) if part.args else part

    try:
        return plain(folded(node))
    except InputError:  # A random scalar has no name of its own in the tree.
        return plain(node)


def _entries(premises: Sequence[Premise]) -> list[dict[str, Any]]:
    def text(premise: Premise) -> str:
        relation, *conditions = (_as_written(r, premise.definitions) for r in (premise.relation, *premise.conditions))
        return f"{relation}, if {' and '.join(conditions)}" if conditions else relation

    return [{"name": premise.name, "line": premise.line, "text": text(premise)} for premise in premises]


def _step(judged: Judged) -> Step:
    ruling, refutation = judged.ruling, judged.ruling.stored
    return Step(
        name=judged.chain.name,
        line=judged.link.line,
        text=judged.link.text,
        verdict=ruling.verdict,
        evidence=judged.evidence,
        reason=ruling.reason,
        counterexample=counterexample_document(refutation) if isinstance(refutation, Refutation) else None,
        survives=judged.survives,
        survival_evidence=judged.survival_evidence,
        repairs=[
            {
                "kind": r.kind,
                "text": _as_written(r.relation, judged.chain.definitions),
                "evidence": r.evidence,
                "keeps_next": r.keeps_next,
            }
            for r in judged.repairs
        ],
    )


def _audit(path: Location, name: str, progress: Progress) -> Audit:
    from ratecert.verify.audits.judging import Auditor
    from ratecert.verify.audits.passages import Source
    from ratecert.verify.audits.script import Chain, Reader

    reader = Reader(Source(path, name))
    script = reader.script()
    auditor = Auditor(script, progress)
    judged = auditor.judge()
    premises = list(dict.fromkeys(p for item in script for p in (item.givens if isinstance(item, Chain) else [item])))
    verdicts, undeclared = {link.ruling.verdict for link in judged}, reader.undeclared()
    relations = filter(None, [*(premise.relation for premise in premises), *(each.link.relation for each in judged)])
    return Audit(
        verdict="refuted" if "refuted" in verdicts else "unknown" if "unknown" in verdicts else "proved",
        file=name,
        steps=list(map(_step, judged)),
        cited=_entries([premise for premise in premises if premise.kind == "cite"]),
        assumed=_entries([premise for premise in premises if premise.kind != "cite"]),
        unused=_entries([premise for premise in premises if premise not in auditor.needed]),
        warnings=[f"not declared, and read as scalars: {', '.join(undeclared)}"] * bool(undeclared)
        + cautions(relations),
        _stored=[link.ruling.stored for link in judged if link.ruling.stored],
    )


def audit(
    file: Location, /, *, out: Location | None = None, timeout: float | None = None, progress: Progress | None = None
) -> Audit:
    """Judge each link of a proof file, or of the bundled one of that name.

    `out` saves the links' certificates and counterexamples together, in one file for `check`.
    """
    name, path = str(file), Path(file)
    if not path.is_file() and name == path.stem:
        if name not in BUNDLED:
            raise InputError(f"there is no file or bundled audit named {name!r}{suggestion(name, BUNDLED)}")
        path = BUNDLED[name]
    if path.suffix.lower() in (".tex", ".md"):
        raise InputError(f"{name} is LaTeX or Markdown, and audit reads proof files in the plain notation")
    require_writable({"out": out}, {"file": path})
    result = limited(
        partial(_audit, path, name),
        lambda reason: Audit(verdict="unknown", file=name, reason=reason),
        timeout,
        progress,
    )
    if out is not None and result._stored:
        storage.save(result._stored, out)
    return result
