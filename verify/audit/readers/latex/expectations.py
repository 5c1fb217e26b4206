"""Says when it would mislead to read every E as one expectation, given the names that are not random."""

from collections.abc import Iterator

from ratecert.verify.audit.readers.latex.conditions import Relation
from ratecert.verify.audit.readers.latex.symbols import words_of
from ratecert.verify.audit.readers.latex.syntax import Syntax


def _label(mean: Syntax) -> str:
    return "".join(word for items in mean.items for word in words_of(items))


def _outermost(syntax: Syntax, *, linear: bool) -> Iterator[tuple[Syntax, bool]]:
    """Yield each outermost mean or variance, with whether the formula is linear in it."""
    if syntax.op in ("mean", "variance"):
        yield syntax, linear and syntax.op == "mean"
        return
    holding = [part for part in syntax.parts if any(node.op == "mean" for node in part.walk())]
    plain = syntax.op in ("sum", "negative", "group", "series")
    plain |= syntax.op == "product" and len(holding) == 1 and syntax.text[syntax.parts.index(holding[0])] != "/"
    for part in syntax.parts:
        yield from _outermost(part, linear=linear and (plain or (syntax.op == "frac" and part is syntax.parts[0])))


def labels(relation: Relation) -> frozenset[str]:
    """Return what the relation's expectations are written as conditional on."""
    means = (node for side in relation.sides for node in side.walk() if node.op in ("mean", "variance"))
    return frozenset(map(_label, means)) - {""}


def unsafe(relation: Relation) -> str | None:
    """Say why the relation's expectations cannot be read as one, or return None.

    By the tower rule, what holds of a conditional expectation holds of the total one, if it is linear in it.
    """
    outer, own = [found for side in relation.sides for found in _outermost(side, linear=True)], labels(relation)
    if len(own) > 1 or len({_label(mean) for mean, _ in outer}) > 1:
        return "expectations with different conditions are compared: write each side under the same one"
    for mean, linear in outer:
        inner = {_label(node) for node in mean.parts[0].walk() if node.op in ("mean", "variance")}
        if (inner - {_label(mean)} and _label(mean)) or (own and not _label(mean) and not linear):
            return "the tower rule is used only for a total expectation that stands as a term of its own"
    return None
