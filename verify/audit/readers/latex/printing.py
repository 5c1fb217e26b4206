"""Prints a term as LaTeX. Its names hold only letters, digits and a few signs, so nothing of a user's can run."""

import re

from ratecert.certificates.core.rationals import exact_text
from ratecert.certificates.core.terms import RELATIONS, Term
from ratecert.verify.audit.readers.latex.symbols import GREEK

SUM, PRODUCT, ATOM = range(3)
SIGNS = {"<=": r"\le", ">=": r"\ge"}
_MARKS = {"star": "*", "plus": "+", "minus": "-", "dagger": r"\dagger", "circ": r"\circ"}
_ACCENTS = ("tilde", "hat", "bar", "check", "dot", "underline")
# `Indices.shown` gives these functions this many arguments: the term, its variable, and any limits.
_BOUND = {"sum": 4, "minimum": 2, "maximum": 2}
# A random scalar is a function of this name.
OUTCOME = "outcome"


def _word(word: str) -> str:
    if font := re.fullmatch("(cal|bb)([A-Z])", word):
        return rf"\math{font[1]}{{{font[2]}}}"
    return rf"\{word} " if word in GREEK else word if len(word) == 1 or word.isdecimal() else rf"\mathrm{{{word}}}"


def _script(text: str) -> str:
    return re.sub(r"[A-Za-z]+", lambda match: _word(match[0]), "*" if text == "ast" else text.strip("{}"))


def name_latex(name: str) -> str:
    primes, (first, *rest) = "'" * name.count("'"), re.findall(r"\{[^}]*\}|[^_']+", name)
    if first == "grad" and rest:
        along = rest.pop(0) if len(rest) > 1 and rest[0] in "xyz" and rest[1] not in _ACCENTS else ""
        return r"\nabla" + (f"_{along} " if along else " ") + name_latex("_".join(rest) + primes)
    first, digits = re.findall(r"([A-Za-z0-9]*?)(\d*)$", first)[0]
    base, lower, upper, parts = _word(first), [digits] if digits else [], [], iter(rest)
    for part in parts:
        if part in _ACCENTS:
            base = rf"\{part}{{{base}}}"
        elif part in _MARKS or part == "up":
            upper.append(_MARKS.get(part) or f"({_script(next(parts, 'up'))})")
        elif not re.fullmatch(r"of\d", part):
            lower.append(_script(part))
    upper += [r"\prime"] * len(primes)
    return base + (f"_{{{','.join(lower)}}}" if lower else "") + (f"^{{{' '.join(upper)}}}" if upper else "")


def _at(level: int, node: Term) -> str:
    text, binds = _written(node)
    return text if binds >= level else rf"\left({text}\right)"


def _product(factors: tuple[Term, ...]) -> str:
    def row(nodes: list[Term], level: int) -> str:
        texts = [_at(PRODUCT if len(nodes) > 1 else level, node) for node in nodes]
        return " ".join(rf"\cdot {text}" if index and text[0].isdecimal() else text for index, text in enumerate(texts))

    below = [factor.args[0] for factor in factors if factor.op == "/"]
    above = [factor for factor in factors if factor.op != "/"]
    return rf"\frac{{{row(above, SUM) or 1}}}{{{row(below, SUM)}}}" if below else row(above, PRODUCT)


def _written(node: Term) -> tuple[str, int]:
    op, args = node.op, node.args
    if op == "number":
        top, _, bottom = exact_text(abs(node.value)).partition("/")
        text = rf"\frac{{{top}}}{{{bottom}}}" if bottom else re.sub(r"e(.*)", r" \\cdot 10^{\1}", top)
        return (f"-{text}", SUM) if node.value < 0 else (text, PRODUCT if bottom or "e" in top else ATOM)
    if op == "name" or (op == "call" and args[0].name == OUTCOME):
        return name_latex(node.name), ATOM
    if node.name in _BOUND and len(args) == _BOUND[node.name]:
        limits = f"_{{{latex(args[1])} = {latex(args[2])}}}^{{{latex(args[3])}}}" if len(args) == 4 else ""
        limits = f"_{{{latex(args[1])}}}" if len(args) == 2 else limits
        return rf"\{node.name[:3]}{limits} {_at(PRODUCT, args[0])}", PRODUCT
    if op == "+":
        terms = (f"- {_at(PRODUCT, arg.args[0])}" if arg.op == "-" else f"+ {_at(PRODUCT, arg)}" for arg in args)
        return " ".join(terms).removeprefix("+ "), SUM
    if op in ("*", "/"):
        return _product(args if op == "*" else (node,)), PRODUCT
    if op == "-":
        return f"-{_at(PRODUCT, args[0])}", SUM
    if op == "^" or (node.name == "pow" and len(args) == 2):
        base = _at(ATOM, args[0])
        base = rf"\left({base}\right)" if "^" in base and args[0].op == "name" else base
        return f"{base}^{{{latex(args[1])}}}", PRODUCT
    if op in RELATIONS:
        return f"{latex(args[0])} {SIGNS.get(op, op)} {latex(args[1])}", SUM
    forms = {"norm": r"\left\|#\right\|", "abs": r"\left|#\right|", "dot": r"\left\langle #\right\rangle"}
    forms |= {"sqrt": r"\sqrt{#}", "E": r"\mathbb{E}\left[#\right]", "min": r"\min\left\{#\right\}"}
    forms["max"] = r"\max\left\{#\right\}"
    return (forms.get(op) or name_latex(node.name) + "(#)").replace("#", ", ".join(map(latex, args))), ATOM


def latex(node: Term) -> str:
    return _written(node)[0]
