"""Holds a proof as blocks, before it has a format. Mathematics is TeX, and a user's text is only ever a `Name`."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Name:
    """A name is shown letter for letter, whatever it holds."""

    text: str


@dataclass(frozen=True)
class Math:
    tex: str


@dataclass(frozen=True)
class Words:
    """Words are the checker's own wording, whose ASCII mathematics may be typeset."""

    text: str


# A string is prose, with mathematics between dollars. So nothing that a user wrote may go into one.
Span = str | Name | Math | Words


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    spans: Sequence[Span]
    item: bool = False


@dataclass(frozen=True)
class Display:
    """Each row of a display is a pair: what stands before its relation, and the rest."""

    rows: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Directive:
    """A directive is a statement for `audit`, which stands in a comment."""

    text: str


@dataclass(frozen=True)
class Omission:
    """An omission says what is too long to write out."""

    text: str


Block = Heading | Paragraph | Display | Directive | Omission


def say(*spans: Span) -> Paragraph:
    return Paragraph(spans)


def item(*spans: Span) -> Paragraph:
    return Paragraph(spans, item=True)


def quoted_words(text: str) -> list[Block]:
    """Make a paragraph of each line, and an item of each that is indented."""
    return [Paragraph([Words(line.strip())], item=line.startswith(" ")) for line in text.splitlines()]


def defined(definitions: Sequence[tuple[str, str]]) -> list[Block]:
    """Write definitions for the reader and for the audit, which get the same formulas."""
    lets: list[Block] = [Directive(f"let {name} = {value}") for name, value in definitions]
    return [*lets, Display([(name, f"= {value}") for name, value in definitions])] if definitions else []
