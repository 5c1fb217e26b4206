"""Writes an audit as HTML. Only our own trees are typeset, as MathML, so the page needs no script, font or network."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import groupby
from typing import NamedTuple

from latex2mathml.converter import convert

from ratecert.certificates.core.sorts import ALL, IMPLIES
from ratecert.certificates.core.terms import Term
from ratecert.verify.audit.readers.latex.printing import latex, sign_latex

STYLE = """
.ratecert { --proved: #1a7f37; --refuted: #cf222e; --unknown: #9a6700; font: 16px/1.5 system-ui, sans-serif;
  color: #1f2328; background: #fff; max-width: 80rem; margin: auto; padding: 1rem; overflow-wrap: anywhere }
.ratecert .proved { --colour: var(--proved); --tint: #f2fbf4 }
.ratecert .refuted { --colour: var(--refuted); --tint: #fff3f2 }
.ratecert .unknown { --colour: var(--unknown); --tint: #fffaea }
.ratecert .link { display: flex; flex-wrap: wrap; gap: .3rem 1.5rem; margin: .4rem 0; padding: .5rem .8rem;
  border-left: 5px solid var(--colour); background: var(--tint); break-inside: avoid }
.ratecert .link > div { flex: 3 1 24rem; min-width: 0 }
.ratecert .link > .findings { flex: 2 1 18rem; font-size: .9rem }
.ratecert .verdict { color: var(--colour); font-weight: 600 }
.ratecert .formula { overflow-x: auto; overflow-y: hidden; padding: .2rem 0; line-height: 2.4 }
.ratecert math { font-size: 1.1em; math-style: normal; margin-right: .25em }
.ratecert p { margin: .2rem 0 }
.ratecert summary, .ratecert .place { color: #59636e; font-size: .85rem }
.ratecert code { font-size: .8rem; white-space: pre-wrap }
"""
GUIDE = (
    "Each link is shown as it was read, and is judged on its own from what is listed as cited and assumed. "
    "A refuted link does not follow from those: it is false, or needs a fact that is not stated."
)


class Link(NamedTuple):
    """A link's `relations` are the link as it was read, and then one for each of the `repairs`."""

    name: str
    place: str
    text: str
    verdict: str
    ground: str
    findings: Sequence[str]
    all_values: str | None
    repairs: Sequence[str]
    relations: Sequence[Term]


class Report(NamedTuple):
    """A report is an audit to show. Each entry of its `lists` is a place, with the formula that is stated there."""

    file: str
    verdict: str
    summary: str
    warnings: Sequence[str]
    links: Sequence[Link]
    lists: Mapping[str, Sequence[tuple[str, Term]]]


def _pieces(relation: Term) -> Iterator[str]:
    """Yield each term as a formula of its own, since a browser breaks no line within a formula."""
    if relation.op in (ALL, IMPLIES):
        first = latex(relation.args[0])
        yield rf"\forall {first}:" if relation.op == ALL else rf"\left({first}\right) \Rightarrow {{}}"
        yield from _pieces(relation.args[1])
        return
    for side, lead in zip(relation.args, ["", sign_latex(relation)], strict=True):
        for index, term in enumerate(side.args if side.op == "+" else [side]):
            text = latex(term)
            text = rf"\left({text}\right)" if term.op == "+" else text
            if not index:
                yield f"{{}}{lead} {text}"
            else:
                yield f"{{}}{text}" if text.startswith("-") else f"{{}}+{text}"


def _formula(relation: Term) -> str:
    return "<wbr>".join(
        convert(piece).replace(' xmlns="http://www.w3.org/1998/Math/MathML"', "") for piece in _pieces(relation)
    )


def _link(link: Link, number: int) -> str:
    typed = f"<code>{escape(link.text)}</code>"
    shown = f"<p>{typed}</p>"
    if link.relations:
        source = f"<details><summary>As typed</summary>{typed}</details>"
        shown = f'<div class="formula">{_formula(link.relations[0])}</div>{source}'
    findings = [f"<p>{escape(re.sub(r'; --json lists [0-9]+ other values', '', each))}</p>" for each in link.findings]
    if link.all_values:
        findings.append(f"<details><summary>All values</summary>{escape(link.all_values)}</details>")
    for repair, relation in zip(link.repairs, link.relations[1:], strict=True):
        findings.append(f'<p>{escape(repair)}</p><div class="formula">{_formula(relation)}</div>')
    beside = f'<div class="findings">{"".join(findings)}</div>' if findings else ""
    place = escape(f"link {number}, {link.place}")
    head = f'<span class="verdict">{link.verdict}{link.ground}</span> <span class="place">{place}</span>'
    return f'<section class="link {link.verdict}" id="link-{number}"><div>{head}{shown}</div>{beside}</section>'


def _parts(audit: Report) -> Iterator[str]:
    yield f"<h1>Audit of {escape(audit.file)}</h1>"
    yield f'<p class="verdict {audit.verdict}">{escape(audit.summary)}</p><p>{GUIDE}</p>'
    steps = list(enumerate(audit.links, 1))
    slips = [f'<a href="#link-{n}">{n} ({escape(s.name)})</a>' for n, s in steps if s.verdict == "refuted"]
    if slips:
        yield f"<p>Refuted links: {', '.join(slips)}.</p>"
    yield from (f'<p class="verdict unknown">Warning: {escape(warning)}</p>' for warning in audit.warnings)
    for name, links in groupby(steps, lambda pair: pair[1].name):
        yield f"<h2>{escape(name)}</h2>"
        yield from (_link(step, number) for number, step in links)
    for title, entries in audit.lists.items():
        if entries:
            yield f"<h2>{title}</h2>"
        for place, formula in entries:
            yield f'<div class="formula"><span class="place">{escape(place)}</span> {_formula(formula)}</div>'


def fragment(audit: Report) -> str:
    return "\n".join([f'<style>{STYLE}</style><div class="ratecert">', *_parts(audit), "</div>"])


def page(audit: Report) -> str:
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Audit of {escape(audit.file)}</title></head><body>
{fragment(audit)}
</body></html>
"""
