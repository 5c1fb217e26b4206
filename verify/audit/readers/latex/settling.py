"""Settles what the names of an input are, before any of its formulas is given a meaning."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction

from ratecert.verify.audit.readers.latex.conditions import MEMBER, Relation
from ratecert.verify.audit.readers.latex.names import Names
from ratecert.verify.audit.readers.latex.noise import Noise
from ratecert.verify.audit.readers.latex.operators import PROJECTIONS, set_name
from ratecert.verify.audit.readers.latex.shaping import Shaping
from ratecert.verify.audit.readers.latex.syntax import Syntax
from ratecert.verify.audit.readers.latex.usage import names_in

_ADAPTIVE = r"armijo|line[- ]?search|backtrack"


def _constrains(relation: Relation) -> bool:
    """Say whether the relation speaks of a feasible set, of a projection or a prox, or of a maximiser."""
    nodes = [node for side in relation.sides for node in side.walk()]
    below = (node.items[0] for node in nodes if node.op in ("argmin", "optimum"))
    ranges = [items[2:] for items in below if items[1:] and items[1].text == MEMBER]
    is_projected = any(n.op == "call" and n.symbol.stem in (*PROJECTIONS, "prox") and n.symbol.lower for n in nodes)
    return bool(relation.within) or is_projected or any(n.text == "argmax" for n in nodes) or any(map(set_name, ranges))


def _given_values(stated: Sequence[Relation]) -> set[str]:
    """Return each function whose starred value an equation gives, unless that is as its plain minimum."""
    sides = [pair for r in stated if r.is_equation and r.right for pair in ((r.left, r.right), (r.right, r.left))]
    nodes = (node for relation in stated for side in relation.sides for node in side.walk())
    objectives = [node.parts[0] for node in nodes if node.text in ("argmin", "min") and node.op != "extreme"]
    minimised = {objective.symbol.stem for objective in objectives if objective.op == "call"}
    starred = (one.symbol for one, other in sides if one.op == "symbol" and other.op in ("call", "sum"))
    return {symbol.stem for symbol in starred if symbol.is_starred} - minimised


def settled(
    names: Names,
    stated: Sequence[Relation],
    shown: Sequence[Relation],
    others: Sequence[Syntax] = (),
    variables: Iterable[str] = (),
) -> None:
    """Find the sorts of all the names, from the hypotheses that are `stated` and the links that are `shown`.

    The `others` only show how names stand, and which letters are indices.
    """
    usage = names.usage
    usage.note([*(side for relation in (*stated, *shown) for side in relation.sides), *others], variables)
    usage.note_values([r.left for r in stated if r.is_equation], [r.left for r in stated if r.right])
    names.whole = {r.left.symbol.name for r in (*stated, *shown) if r.is_whole and r.left.op == "symbol"}
    stated, shown = ([relation.with_calls(usage) for relation in part] for part in (stated, shown))
    formulas = [side for relation in (*stated, *shown) for side in relation.sides]
    Shaping(usage).infer(formulas, [pair for relation in (*stated, *shown) for pair in relation.pairs()])
    links, hypotheses = ([(each.left, each.right) for each in part if each.right] for part in (shown, stated))
    equations = [(r.left, r.right) for r in stated if r.right and (r.is_equation or r.sign.text == MEMBER)]
    usage.counters.find_reals(usage.quantities, names.whole)
    usage.note_updates(equations)
    names.is_constrained = any(map(_constrains, (*stated, *shown)))
    names.optimal_values = _given_values(stated)
    Noise(names.chance).infer(links, hypotheses, equations, is_adaptive=bool(re.search(_ADAPTIVE, names.prose)))
    slots = (
        script
        for name in names_in(s for r in stated for s in r.sides)
        for script in usage.counters.slots(usage.indexed(name))
    )
    names.counts_from_one = ("", Fraction(1)) in [script.step for script in slots] and min(
        usage.counters.numbers, default=0
    ) > 0
