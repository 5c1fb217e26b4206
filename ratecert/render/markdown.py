"""Writes results as Markdown with mathematics, which Jupyter shows."""

from __future__ import annotations

import re
from fractions import Fraction

from ratecert.certificates.claims.base import Summary
from ratecert.certificates.core.terms import WrittenStatement, number
from ratecert.certificates.format.rationals import DOWN, UP, rounded
from ratecert.verify.audit.readers.latex.printing import latex


def as_text(text: str) -> str:
    """Escape the text, so that nothing in it is taken for markup or mathematics."""
    return re.sub(r"[^\w ,.:;=/]|_", lambda match: f"&#{ord(match[0])};" if match[0] != "$" else r"\$", text)


def _inequality(proved: Summary) -> str | None:
    """Typeset the bound, with each number rounded to the safe side."""

    def above(value: Fraction) -> str:
        return latex(number(rounded(value, 4, UP)))

    mean, floor = (r"\mathbb{E}\,", f" + {above(proved['floor'])}") if proved.get("floor") else ("", "")
    if "nu" in proved:
        return rf"\mathbb{{E}}\,V_k \le \frac{{\max(\gamma V_0, {above(proved['nu'])})}}{{k + \gamma}}"
    if "rate" in proved:
        return rf"{mean}V_k \le \left(1 - {latex(number(rounded(1 - proved['rate'], 4, DOWN)))}\right)^k V_0{floor}"
    if "horizon" in proved:
        bound = rf"{above(proved['bound'])} \cdot \text{{initial {proved['initial']}}}{floor}"
        return rf"{mean}\text{{{proved['metric']}}} \le {bound}"
    if proved.get("bound") and (proved.get("metric"), proved.get("over")) == ("gradient", "mean"):
        return rf"\frac{{1}}{{K}} \sum_k \mathbb{{E}} \|\nabla F(x_k)\|^2 \le {above(proved['bound'])}"
    return None


def certification_markdown(text: str, proved: Summary | None) -> str:
    headline, *lines = text.splitlines()
    inequality = _inequality(proved) if proved else None
    words = "  \n".join(as_text(line.strip()) for line in lines)
    return "\n\n".join(filter(None, [f"**{as_text(headline)}**", inequality and f"$${inequality}$$", words]))


def statement_markdown(headline: str, statement: WrittenStatement | None) -> str:
    lines = [f"**{as_text(headline)}**"]
    if statement:
        lines += [f"$${latex(claim)}$$" for claim in statement.claims]
        if statement.hypotheses:
            lines.append("Given " + ", ".join(f"${latex(h)}$" for h in statement.hypotheses))
    return "\n\n".join(lines)
