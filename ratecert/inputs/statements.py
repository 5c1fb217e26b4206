"""Reads a claim and its hypotheses, in the plain notation or in LaTeX."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.sorts import MATRIX, RANDOM, VECTOR
from ratecert.certificates.core.terms import WrittenStatement
from ratecert.certificates.format.files import Location

if TYPE_CHECKING:
    from ratecert.verify.audit.readers.latex.tokens import Text


Texts = str | Iterable[str]


Files = Location | Iterable[Location]


def listed(texts: Texts) -> list[str]:
    found = [texts] if isinstance(texts, str) else list(texts)
    if not all(isinstance(text, str) for text in found):
        raise InputError("formulas and names are given as text")
    return found


def names(texts: Texts) -> list[str]:
    """Return the names in the texts. One text may hold several, with commas or spaces between them."""
    from ratecert.verify.formulas.notation import LISTED_NAME

    return [name for text in listed(texts) for name in LISTED_NAME.findall(text)]


def listed_files(files: Files) -> list[Location]:
    return [files] if isinstance(files, str | PathLike) else list(files)


def read_macros(files: Files) -> list[Text]:
    from ratecert.verify.audit.readers.latex.tokens import Text

    return [Text.read(Path(file), str(file)) for file in listed_files(files)]


@dataclass(frozen=True)
class Reading:
    """A reading's `name` reads names as formulas do. With a `doubt`, a counterexample would refute only the reading.

    `basic` is the statement in scalars and vectors alone, if it can be, with any index as a real number.
    """

    statement: WrittenStatement
    basic: WrittenStatement | None
    name: Callable[[str], list[str]]
    doubt: str | None = None


def _plain_statement(texts: list[str], vector: Texts, random: Texts, matrix: Texts) -> WrittenStatement:
    from ratecert.verify.formulas.notation import NotationError, Scope, read_relations, require_clear_names

    scope, relations = Scope(), []
    for kind, declared in (VECTOR, vector), (RANDOM, random), (MATRIX, matrix):
        for name in names(declared):
            scope.declare(name, kind)
    require_clear_names(" ".join(texts))
    for place, text in enumerate(texts):
        try:
            relations.append(read_relations(text, scope))
        except NotationError as error:
            raise InputError(f"in {f'hypothesis {place}' if place else 'the claim'}, {error}") from None
    return WrittenStatement(tuple(relation for part in relations[1:] for relation in part), tuple(relations[0]))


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
    matrix: Texts = (),
) -> Reading:
    texts = [*listed([claim]), *listed(given)]
    if latex:
        from ratecert.verify.audit.readers.latex.formulas import Formulas

        declared = {
            VECTOR: listed(vector),
            RANDOM: listed(random),
            MATRIX: listed(matrix),
            "function": listed(function),
        }
        formulas = Formulas(texts, declared, read_macros(macros))
        return Reading(formulas.statement, formulas.in_one_step, formulas.names, formulas.doubt)
    if function or macros:
        raise InputError("--function and --macros are for --latex")
    statement = _plain_statement(texts, vector, random, matrix)
    return Reading(statement, statement if statement.basic else None, _plain_names)
