"""Gives the inequalities of the standard facts that can be cited by name, at the points that a link mentions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import permutations

from ratecert.certificates.core.terms import SCALAR, VECTOR, Term, build, named, number
from ratecert.verify.audit.readers.latex.meaning import Names
from ratecert.verify.audit.readers.latex.standard import consequences, interpolations, signatures
from ratecert.verify.audit.readers.latex.symbols import Symbol
from ratecert.verify.audit.readers.proof_file.script import Premise

MAX_POINTS = 5
ALIASES = {
    "minimizer": "minimiser",
    "smoothness": "smooth",
    "convexity": "convex",
    "strong-convexity": "strongly-convex",
}


class Reach(IntEnum):
    """A reach says how much of the facts is put to use."""

    NOTHING, ONE_POINT, TWO_POINTS, INTERPOLATING = range(4)


@dataclass(frozen=True)
class Fact:
    name: str
    function: Symbol
    argument: Term | None
    premise: Premise


def _gradient(function: Symbol) -> Symbol:
    return replace(function, stem=f"grad_{function.stem}")


def summary(name: str, function: Symbol, argument: Term | None) -> Term:
    """Return the inequality that stands for the fact in a report."""
    x, y = named("x", VECTOR), named("y", VECTOR)
    values = {"a": named(function.name, SCALAR, x), "g": named(_gradient(function).name, VECTOR, x)}
    values |= {"b": named(function.name, SCALAR, y), "h": named(_gradient(function).name, VECTOR, y)}
    least = named(function.name, SCALAR, argument) if name == "minimiser" and argument else None
    values |= {"least": least or named(f"{function.name}_star", SCALAR), signatures()[name]: argument or x}
    return consequences()["least" if least else name][-1].replaced(values)


def _of_one(
    names: Names, facts: Sequence[Fact], nodes: Sequence[Term], reach: Reach
) -> Iterator[tuple[Term, list[Fact]]]:
    function, known = facts[0].function, {fact.name: fact for fact in facts}

    def at(point: Term) -> tuple[Term, Term, Term]:
        return point, names.node(function, [point], vector=False), names.node(_gradient(function), [point], vector=True)

    calls = (node for node in nodes if node.name in (function.name, _gradient(function).name) and len(node.args) == 1)
    points = list(dict.fromkeys(call.args[0] for call in calls if call.args[0].vector))[:MAX_POINTS]
    starred = [
        node for node in nodes if node.name in (f"{function.name}_star", f"{function.name}_ast") and not node.args
    ]
    if points and "minimiser" in known and (star := known["minimiser"].argument):
        points, (_, least, slope) = list(dict.fromkeys([*points, star])), at(star)
        yield build("=", slope, number(0)), [known["minimiser"]]
        starred, known["least"] = [least, *starred], known["minimiser"]
    elif starred or "pl" in known:
        starred, known["least"] = starred or [named(f"{function.name}_star", SCALAR)], known.get("pl", facts[0])
    yield from ((build("=", other, starred[0]), [known["least"]]) for other in dict.fromkeys(starred[1:]))
    known |= {"convex": known["strongly-convex"]} if "strongly-convex" in known else {}
    for needs, relations in [
        *consequences().items(),
        *(interpolations().items() if reach == Reach.INTERPOLATING else ()),
    ]:
        if not set(needs.split()) <= known.keys():
            continue
        used = [known[name] for name in needs.split()]
        constants = {signatures()[fact.name]: fact.argument for fact in reversed(used) if fact.argument}
        for relation in relations:
            count = 2 if "y" in relation.symbols else int(not relation.symbols.isdisjoint("ag"))
            for chosen in permutations(points, count) if count <= reach else ():
                values = {
                    n: v
                    for row, p in zip(("xag", "ybh"), chosen, strict=False)
                    for n, v in zip(row, at(p), strict=True)
                }
                yield relation.replaced(constants | values | {"least": starred[0] if starred else relation}), used


def instances(names: Names, facts: Sequence[Fact], relations: Sequence[Term], reach: Reach) -> dict[Term, list[Fact]]:
    """Map each instance to the facts that it comes from. The points of the first relations come first."""
    nodes, found = [node for relation in relations for node in relation.walk()], dict[Term, list[Fact]]()
    for function in dict.fromkeys(fact.function for fact in facts if reach):
        own = [fact for fact in facts if fact.function == function]
        for relation, used in _of_one(names, own, nodes, reach):
            found.setdefault(relation, used)
    return found
