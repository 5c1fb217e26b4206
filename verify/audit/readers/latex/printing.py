"""Prints a term as LaTeX. Its names hold only letters, digits and a few signs, so nothing of a user's can run."""

import re

from ratecert.certificates.core import sorts
from ratecert.certificates.core.sorts import RELATIONS
from ratecert.certificates.core.terms import Term
from ratecert.certificates.format.rationals import exact_text
from ratecert.verify.audit.readers.latex.symbols import GREEK

SUM, PRODUCT, ATOM = range(3)
SIGNS = {"<=": r"\le", ">=": r"\ge"}
_MARKS = {"star": "*", "plus": "+", "minus": "-", "dagger": r"\dagger", "circ": r"\circ"}
_ACCENTS = ("tilde", "hat", "bar", "check", "dot", "underline")
_FORMS = {"norm": r"\left\|#\right\|", "abs": r"\left|#\right|", "dot": r"\left\langle #\right\rangle"}
_FORMS |= {"sqrt": r"\sqrt{#}", "E": r"\mathbb{E}\left[#\right]", sorts.PAST: r"\mathcal{F}_{#}", sorts.IDENTITY: "I"}
_FORMS |= {op: rf"\{op}\left\{{#\right\}}" for op in ("min", "max")}
_FORMS |= {sorts.EXP: r"\exp\left(#\right)", sorts.LOG: r"\log\left(#\right)"}
_ORDERS = {"<": r"\prec", "<=": r"\preceq", ">=": r"\succeq", ">": r"\succ"}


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
    if node.name:
        head = name_latex(node.name)
        for subscript in node.subscripts:
            head = head.replace("#", latex(subscript), 1)
        rest = args[len(node.subscripts) :]
        return f"{head}({', '.join(map(latex, rest))})" if rest else head, ATOM
    if op in (sorts.ALL, sorts.IMPLIES):
        first = f"({latex(args[0])})" if args[0].op in (sorts.ALL, sorts.IMPLIES) else latex(args[0])
        opening = rf"\forall {first}:\ " if op == sorts.ALL else rf"{first} \Rightarrow "
        return opening + latex(args[1]), SUM
    if op == sorts.GIVEN:
        return rf"\mathbb{{E}}\left[{latex(args[0])} \mid {', '.join(map(latex, args[1:]))}\right]", ATOM
    if op in sorts.BINDERS:
        index, low, high = map(latex, args[:3])
        extreme = rf"\{'min' if op == sorts.LEAST else 'max'}_{{{low} \le {index} \le {high}}}"
        head = rf"\sum_{{{index} = {low}}}^{{{high}}}" if op == sorts.SUM else extreme
        return f"{head} {_at(PRODUCT, args[3])}", SUM
    if op == "+":
        terms = (f"- {_at(PRODUCT, arg.args[0])}" if arg.op == "-" else f"+ {_at(PRODUCT, arg)}" for arg in args)
        return " ".join(terms).removeprefix("+ "), SUM
    if op in ("*", "/"):
        return _product(args if op == "*" else (node,)), PRODUCT
    if op == "-":
        return f"-{_at(PRODUCT, args[0])}", SUM
    if op in ("^", sorts.POW, sorts.TRANSPOSE, sorts.INVERSE):
        base, above = _at(ATOM, args[0]), {sorts.TRANSPOSE: r"\top", sorts.INVERSE: "-1"}.get(op) or latex(args[1])
        base = rf"\left({base}\right)" if "^" in base and args[0].name else base
        return f"{base}^{{{above}}}", PRODUCT
    if op in RELATIONS:
        return f"{latex(args[0])} {sign_latex(node)} {latex(args[1])}", SUM
    return _FORMS[op].replace("#", ", ".join(map(latex, args))), ATOM


def sign_latex(relation: Term) -> str:
    return (_ORDERS if relation.matrix else SIGNS).get(relation.op, relation.op)


def latex(node: Term) -> str:
    return _written(node)[0]
