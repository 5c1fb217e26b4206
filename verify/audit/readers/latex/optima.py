"""Finds whether a document leaves f^* to mean the least value of f on the whole space."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ratecert.certificates.core.sorts import MATRIX
from ratecert.verify.audit.readers.latex.conditions import Relation
from ratecert.verify.audit.readers.latex.counters import COUNTERS, span_at
from ratecert.verify.audit.readers.latex.items import Items, written
from ratecert.verify.audit.readers.latex.marks import enclosed
from ratecert.verify.audit.readers.latex.operators import PROJECTIONS
from ratecert.verify.audit.readers.latex.runs import Run
from ratecert.verify.audit.readers.latex.syntax import Syntax, parse
from ratecert.verify.audit.readers.latex.tokens import Fault
from ratecert.verify.audit.readers.latex.usage import Usage

# Any of these in a document's text suggests that f^* is another value than the least.
_CONSTRAINED = "|".join(
    [
        r"\bconstrain|subject to|feasible|lagrang(?:ian|e mult)|\bkkt\b|simplex|(?<!heavy[ -])\bball\b|convex set",
        r"we maximi|gradient ascent|is concave|the (?:maximum|limit) of \$f|solve \W{0,3}max",
        r"local minim|(?:\*|star)\W{0,4} (?:is|be) a stationary|\\min(?![a-z]).{0,200}\bs\.\s?t\.",
        r"\\min ?\\(?:left\\)?\{[^}]{0,200}(?::|\\mid)",
        r"\\underset\{[^}]{0,40}\\in(?![a-z])(?!\W{0,4}(?:mathbb\W{0,2})?r\W{0,4}\w\W{0,2}\})",
    ]
)
_FREE = r"(\\?\w+?)(?:\\in\\mathbb\{R\}(?:\^[^,\\_]+)?)?"
_PLAIN_MINIMUM = rf"\\(?:min|inf)(?:_\{{?(?![ijknt]\b){_FREE}\}}?)?\\?\w+(?:\(\\?\w+\))?"
_EXTREMES = {r"\min", r"\max", r"\inf", r"\sup"}


def _free_variable(below: Items) -> str | None:
    """Return the variable of an extreme that is over the whole space."""
    found = re.fullmatch(_FREE, written(below).replace(" ", ""))
    return found[1].lstrip("\\") if found else None


def _minimised(syntax: Syntax) -> str | None:
    """Return f if this is the minimum of f(x), or its minimiser, over the whole space."""
    if syntax.op not in ("optimum", "argmin") or not syntax.text.endswith(("min", "inf")):
        return None
    objective, variable = syntax.parts[0], _free_variable(syntax.items[0])
    name, *rest = objective.parts if objective.op in ("call", "product") else [objective]
    points = [each.parts[0] if each.op == "group" else each for each in rest]
    is_plain = [point.symbol.name for point in points] in ([variable], []) and variable not in {None, *COUNTERS}
    return name.symbol.stem if is_plain and name.op == "symbol" else None


def _is_restricted(node: Syntax) -> bool:
    """Say whether this is a projection, a prox, a maximiser, or an extreme over a part of the space."""
    if node.op == "call":
        return node.symbol.stem in (*PROJECTIONS, "prox") and bool(node.symbol.lower)
    if node.op not in ("argmin", "optimum"):
        return False
    is_over_steps = span_at(node) or any(item.text in COUNTERS for item in node.items[0])
    return node.text == "argmax" or not (is_over_steps or _free_variable(node.items[0]))


def is_constrained(usage: Usage, relations: Sequence[Relation], prose: str) -> bool:
    def is_image(side: Syntax) -> bool:
        return side.op == "product" and usage.kind(side.parts[0]) == MATRIX and side.parts[-1].symbol.is_starred

    for relation in relations:
        nodes = (node for side in relation.sides for node in side.walk())
        if relation.within or any(map(_is_restricted, nodes)) or any(map(is_image, relation.sides)):
            return True
    return bool(re.search(_CONSTRAINED, prose))


def _starred(side: Syntax) -> list[str]:
    """List the starred names that are the side, or terms of it."""
    if side.op in ("sum", "negative"):
        return [stem for part in side.parts for stem in _starred(part)]
    return [side.symbol.stem] if side.op == "symbol" and side.symbol.is_starred else []


def _given_value(one: Syntax, other: Syntax, minimisers: set[tuple[str | None, str]]) -> list[str]:
    """List the starred names that an equation gives a value other than a number or their plain minimum."""
    if one.op != "symbol":
        return _starred(one) if other.op == "number" or len(_starred(one)) == len(one.parts) else []
    is_attained = other.op == "call" and (other.symbol.stem, other.parts[-1].symbol.name) in minimisers
    least = other.symbol.stem if is_attained else _minimised(other)
    return [] if other.op in ("number", "symbol") else [stem for stem in _starred(one) if stem != least]


def given_values(stated: Sequence[Relation]) -> Iterator[str]:
    """Yield each function whose starred value is given by an equation, or is an upper bound."""
    minimisers = {(_minimised(r.right), r.left.symbol.name) for r in stated if r.right and r.right.op == "argmin"}
    for relation, right in ((each, each.right) for each in stated if each.right):
        for one, other, signs in (relation.left, right, (r"\ge", ">")), (right, relation.left, (r"\le", "<")):
            if relation.is_equation:
                yield from _given_value(one, other, minimisers)
            elif relation.sign.text in signs and (one.op, other.op) == ("symbol", "call"):
                yield from (stem for stem in _starred(one) if stem == other.symbol.stem)


def poses_a_constraint(items: Items) -> bool:
    """Say whether mathematics that is not judged opens with a minimum over a part of the space, or of a sum."""
    if len(items) < 3 or items[0].text not in _EXTREMES or items[1].text != "_":
        return False
    below, inside = items[1].arguments[0], enclosed(items)
    is_sum = any(item.text == "+" and place not in inside for place, item in enumerate(items))
    is_free = _free_variable(below) and not is_sum
    return not is_free and all(item.text not in COUNTERS for item in below)


def given_in_the_text(runs: Sequence[Run]) -> Iterator[str]:
    """Yield each function whose starred value is set to an extreme that is not its plain minimum."""
    for run in (run for run in runs if run.signs and not _EXTREMES.isdisjoint(item.text for item in run.sides[1])):
        if run.row_remarks or not re.fullmatch(_PLAIN_MINIMUM, written(run.sides[1]).replace(" ", "")):
            with suppress(Fault):
                yield from _starred(parse(run.sides[0], run.signs[0].token)[0])
