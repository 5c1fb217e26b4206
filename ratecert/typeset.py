"""Results as Markdown with mathematics, which Jupyter shows."""

import re

from ratecert.certificates.formulas.tree import Statement
from ratecert.verify.latex.printing import latex


def as_text(text: str) -> str:
    """Nothing in it is taken for markup or mathematics."""
    return re.sub(r"[^\w ,.:;=/]|_", lambda match: f"&#{ord(match[0])};" if match[0] != "$" else r"\$", text)


def statement_markdown(headline: str, statement: Statement | None) -> str:
    lines = [f"**{as_text(headline)}**"]
    if statement:
        lines += [f"$${latex(claim)}$$" for claim in statement.claims]
        lines += ["Given " + ", ".join(f"${latex(h)}$" for h in statement.hypotheses)] * bool(statement.hypotheses)
    return "\n\n".join(lines)
