"""Copies a document that has no comments, and adds some for its author to fill in."""

from collections.abc import Iterator, Mapping, Sequence

from ratecert.verify.audit.readers.chains import Chain
from ratecert.verify.audit.readers.latex.documents import is_markdown
from ratecert.verify.audit.readers.latex.printing import name_latex
from ratecert.verify.audit.readers.latex.script import Script
from ratecert.verify.audit.readers.latex.tokens import Text

ADVICE = [
    "Fill in or delete each 'given ...': while one stands, a link that fails is unknown.",
    r"State what holds throughout with 'assume 0 < \mu \le L', and what is random with 'random G_k'.",
    r"Cite smooth(f, L), convex(f), strongly-convex(f, \mu), pl(f, \mu), minimiser(f, x^*) or unbiased(G, h, s).",
    "Change 'show' to 'cite' for a display that is taken from elsewhere, and to 'let' for an update.",
]


def _comments(chains: Sequence[Chain], name: str, proved: Mapping[int, bool]) -> Iterator[str]:
    relations = [link.relation for chain in chains for link in chain.links]
    holds = all(proved[id(link)] for chain in chains for link in chain.links)
    singles = all(len(chain.links) == 1 for chain in chains)
    if (
        not holds
        and singles
        and all(r and r.op == "=" and r.args[0].name and r.args[0].args == r.args[0].subscripts for r in relations)
    ):
        yield "ratecert: let"
    else:
        yield f"ratecert: show {name}"
        if not holds:
            yield "ratecert: given ..."


def suggested(text: Text, script: Script, proved: Mapping[int, bool]) -> str:
    """Return the text with comments added. `proved` is keyed by a link's id. Displays in other files get none."""
    vectors = dict.fromkeys(name_latex(symbol.name) for symbol in script.names.usage.vectors())
    vectors = {name: None for name in vectors if not name.startswith(r"\nabla")}
    lines = [*ADVICE, f"ratecert: vectors {', '.join(vectors)}"] if vectors else list(ADVICE)
    pieces, done, content = list[str](), 0, text.content
    for number, (statement, chains) in enumerate((d for d in script.displays if d[0].token.source is text), 1):
        if not (chains or any(run.signs for run in statement.runs)) or statement.token.offset < done:
            continue
        lines += _comments(chains, f"display-{number}", proved) if chains else ["ratecert: let"]
        offset = statement.token.offset
        start = content.rfind("\n", 0, offset) + 1
        start = start if not content[start:offset].strip(" \t>") else offset
        form = "<!-- {} -->\n" if is_markdown(text) else "% {}\n"
        pieces += [content[done:start], "\n" if start == offset and content[start - 1 : start] not in "\n" else ""]
        pieces += map(form.format, lines)
        done, lines = start, []
    return "".join([*pieces, content[done:]])
