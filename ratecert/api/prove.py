"""`prove`: an inequality for all values of its names."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ratecert.certificates import storage
from ratecert.certificates.claims.formula import Verdict
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.terms import RANDOM, VECTOR, Statement
from ratecert.certificates.format.files import Location
from ratecert.certificates.text.formula import cautions, counterexample_document, counterexample_text, statement_text
from ratecert.certificates.text.notation import plain
from ratecert.certificates.witnesses.points import Refutation
from ratecert.runtime.limits import limited, require_writable
from ratecert.solvers.arrays.progress import Progress

if TYPE_CHECKING:
    from ratecert.verify.audit.readers.latex.tokens import Text
    from ratecert.verify.formulas.deciding import Ruling

Texts = str | Iterable[str]
Files = Location | Iterable[Location]
GROUNDS = {"certificate": "by a certificate, replayed in exact arithmetic", "z3": "on z3's word, with no certificate"}


@dataclass(frozen=True, kw_only=True)
class Proof:
    """`evidence` is "certificate" or "z3". A `counterexample` has the `values`, and the `left` and `right` sides."""

    verdict: Literal["proved", "refuted", "unknown"]
    evidence: str | None = None
    counterexample: Mapping[str, Any] | None = None
    reason: str | None = None
    _statement: Statement = field(repr=False)
    _stored: Verdict | None = field(default=None, repr=False)

    def save(self, path: Location) -> None:
        """Write the certificate, or the counterexample."""
        if self._stored is None:
            raise InputError("this answer has no certificate to save")
        storage.save(self._stored, path)

    def to_sympy(self) -> tuple[list[Any], list[Any]]:
        """The hypotheses and the claims, as SymPy relations."""
        from ratecert.verify.formulas.to_sympy import to_sympy

        return list(map(to_sympy, self._statement.hypotheses)), list(map(to_sympy, self._statement.claims))

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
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
        headline = f"{self.verdict} {GROUNDS.get(self.evidence or '', '')}".strip()
        return f"{headline}{f': {detail}' if detail else ''}\n{statement_text(self._statement)}"


def _with_caution(reason: str | None, statement: Statement) -> str | None:
    return "; ".join([*filter(None, [reason]), *cautions(statement.relations)]) or None


def from_stored(stored: Verdict, reason: str | None = None) -> Proof:
    """It must have passed the checker."""
    rest: dict[str, Any] = {
        "reason": _with_caution(reason, stored.statement),
        "_statement": stored.statement,
        "_stored": stored,
    }
    if isinstance(stored, Refutation):
        return Proof(verdict="refuted", counterexample=counterexample_document(stored), **rest)
    return Proof(verdict="proved", evidence="certificate", **rest)


def from_ruling(statement: Statement, ruling: Ruling) -> Proof:
    if ruling.stored:
        return from_stored(ruling.stored, ruling.reason)
    return Proof(
        verdict=ruling.verdict,
        evidence=ruling.evidence,
        reason=_with_caution(ruling.reason, statement),
        _statement=statement,
    )


def listed(texts: Texts) -> list[str]:
    found = [texts] if isinstance(texts, str) else list(texts)
    if not all(isinstance(text, str) for text in found):
        raise InputError("formulas and names are given as text")
    return found


def names(texts: Texts) -> list[str]:
    """One text may hold several, with commas or spaces between them."""
    from ratecert.verify.formulas.notation import LISTED_NAME

    return [name for text in listed(texts) for name in LISTED_NAME.findall(text)]


def listed_files(files: Files) -> list[Location]:
    return [files] if isinstance(files, str | PathLike) else list(files)


def read_macros(files: Files) -> list[Text]:
    from ratecert.verify.audit.readers.latex.tokens import Text

    return [Text.read(Path(file), str(file)) for file in listed_files(files)]


@dataclass(frozen=True)
class Reading:
    """`completed` adds the standard inequalities of opaque terms, and `name` reads a name as the formulas' were."""

    statement: Statement
    completed: Callable[[], Statement]
    name: Callable[[str], list[str]]


def _plain_statement(texts: list[str], vector: Texts, random: Texts) -> Statement:
    from ratecert.verify.formulas.notation import NotationError, Scope, read_relations, require_distinct_letters

    scope, relations = Scope(), []
    for kind, declared in (VECTOR, vector), (RANDOM, random):
        for name in names(declared):
            scope.declare(name, kind)
    require_distinct_letters("".join(texts))
    for place, text in enumerate(texts):
        try:
            relations.append(read_relations(text, scope))
        except NotationError as error:
            raise InputError(f"in {f'hypothesis {place}' if place else 'the claim'}, {error}") from None
    return Statement(tuple(relation for part in relations[1:] for relation in part), tuple(relations[0]))


def _plain_names(text: str) -> list[str]:
    from ratecert.verify.formulas.notation import spelt_name

    return list(map(spelt_name, names(text)))


def read_statement(
    claim: str,
    given: Texts,
    vector: Texts,
    random: Texts,
    latex: bool = False,
    function: Texts = (),
    macros: Files = (),
) -> Reading:
    texts = [*listed([claim]), *listed(given)]
    if latex:
        from ratecert.verify.audit.readers.latex.formulas import Formulas

        declared = {VECTOR: listed(vector), RANDOM: listed(random), "function": listed(function)}
        formulas = Formulas(texts, declared, read_macros(macros))
        return Reading(formulas.statement, formulas.with_laws, formulas.names)
    if function or macros:
        raise InputError("--function and --macros are for --latex")
    statement = _plain_statement(texts, vector, random)
    return Reading(statement, partial(replace, statement), _plain_names)


def _decide(reading: Reading, progress: Progress) -> Proof:
    from ratecert.verify.formulas.deciding import FULL, Decider

    return from_ruling(statement := reading.completed(), Decider(progress).decide(statement, FULL))


def prove(
    claim: str,
    /,
    *,
    given: Texts = (),
    vector: Texts = (),
    random: Texts = (),
    latex: bool = False,
    function: Texts = (),
    macros: Files = (),
    out: Location | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Proof:
    """Prove or refute the claim for all values that meet the hypotheses, as in `prove("x + 1/x >= 2", given="x > 0")`.

    `vector` and `random` name the vectors and the random vectors. Other names are real scalars.
    With `latex`, all is LaTeX. Then `function` names what is called though it also stands bare, and `macros` are files.
    """
    reading = read_statement(claim, given, vector, random, latex, function, macros)
    require_writable({"out": out}, {})

    def unfinished(reason: str) -> Proof:
        return Proof(verdict="unknown", reason=reason, _statement=reading.statement)

    result = limited(partial(_decide, reading), unfinished, timeout, progress)
    if out is not None and result._stored:
        result.save(out)
    return result
