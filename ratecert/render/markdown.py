"""Results as Markdown with mathematics, which Jupyter shows."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import TYPE_CHECKING

from ratecert.certificates.core.rationals import DOWN, UP, rounded
from ratecert.certificates.core.terms import Statement, number
from ratecert.verify.audit.readers.latex.printing import latex

if TYPE_CHECKING:
    from ratecert.results.certification import Certification


def as_text(text: str) -> str:
    """Nothing in it is taken for markup or mathematics."""
    return re.sub(r"[^\w ,.:;=/]|_", lambda match: f"&#{ord(match[0])};" if match[0] != "$" else r"\$", text)


def _inequality(result: Certification) -> str | None:
    """Rounded to the safe side."""

    def above(value: Fraction) -> str:
        return latex(number(rounded(value, 4, UP)))

    mean, floor = (r"\mathbb{E}\,", f" + {above(result.floor)}") if result.floor else ("", "")
    if result.nu is not None:
        return rf"\mathbb{{E}}\,V_k \le \frac{{\max(\gamma V_0, {above(result.nu)})}}{{k + \gamma}}"
    if result.gap is not None:
        return rf"{mean}V_k \le \left(1 - {latex(number(rounded(result.gap, 4, DOWN)))}\right)^k V_0{floor}"
    if result.bound is not None and result.horizon:
        return (
            rf"{mean}\text{{{result.metric}}} \le {above(result.bound)} \cdot \text{{initial {result.initial}}}{floor}"
        )
    return (
        result.bound and rf"\frac{{1}}{{K}} \sum_k \mathbb{{E}} \|\nabla F(x_k)\|^2 \le {above(result.bound)}"
    ) or None


def certification_markdown(result: Certification) -> str:
    headline, *lines = str(result).splitlines()
    inequality = _inequality(result) if result.verdict == "proved" else None
    words = "  \n".join(as_text(line.strip()) for line in lines)
    return "\n\n".join(filter(None, [f"**{as_text(headline)}**", inequality and f"$${inequality}$$", words]))


def statement_markdown(headline: str, statement: Statement | None) -> str:
    lines = [f"**{as_text(headline)}**"]
    if statement:
        lines += [f"$${latex(claim)}$$" for claim in statement.claims]
        lines += ["Given " + ", ".join(f"${latex(h)}$" for h in statement.hypotheses)] * bool(statement.hypotheses)
    return "\n\n".join(lines)
