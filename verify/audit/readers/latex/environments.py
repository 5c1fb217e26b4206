"""Names the environments of LaTeX and its common packages, by what they hold."""

import re

DISPLAYS = (
    r"(?:x{0,2}alignat|align|aligned|alignedat|flalign|equation|eqnarray|gather|gathered|multline|displaymath|dmath"
    r"|IEEEeqnarray|empheq)\*?"
)
# These are displays too, but their rows are not one chain.
CASES = r"(?:numcases|subnumcases|dseries|darray)\*?"
DRAWINGS = r"(?:tikzpicture|tikzcd|picture|pspicture|axis|circuitikz|forest|CCSXML)\*?"
PROSE = (
    r"(?:document|abstract|proof|theorem|lemma|corollary|proposition|definition|assumption|remark|example|exercise"
    r"|claim|fact|conjecture|problem|solution|note|thm|lem|cor|prop|defn|restatable|subequations|dgroup|itemize"
    r"|enumerate|description|list|trivlist|inparaenum|compactitem|compactenum|center|flushleft|flushright|quote"
    r"|quotation|verse|minipage|figure|subfigure|wrapfigure|table|subtable|wraptable|tabular|tabularx|longtable"
    r"|tabbing|algorithm|algorithm2e|algorithmic|procedure|thebibliography|titlepage|appendix|appendices|frame|block"
    r"|columns|column|multicols|mdframed|framed|tcolorbox|adjustbox|small|footnotesize|singlespace|spacing|sloppypar"
    r"|keywords|acknowledgments|acronym|landscape|IEEEproof)\*?"
)


def name_of(text: str) -> str:
    """Return the name of the environment that the token begins or ends, or an empty text."""
    return text.partition("{")[2][:-1] if text.startswith((r"\begin{", r"\end{")) else ""


def is_display(name: str) -> bool:
    return re.fullmatch(f"{DISPLAYS}|{CASES}", name) is not None
