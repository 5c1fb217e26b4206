"""Puts a statement and its counterexample into words, from the same trees that were checked."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from ratecert.certificates.claims.formula_counterexample import Refutation
from ratecert.certificates.core.sorts import ALL, MATRIX, RANDOM, VECTOR, declared
from ratecert.certificates.core.terms import Term, WrittenStatement, free_uses
from ratecert.certificates.format.notation import WHOLE, plain, subscripted
from ratecert.certificates.format.rationals import ratio_text
from ratecert.certificates.witnesses.models import Model, failures_at, model_of
from ratecert.certificates.witnesses.points import Value
from ratecert.certificates.witnesses.surds import Real, Surd, as_node


def _title(kind: str) -> str:
    sort = declared(kind)[0]
    noun = "whole numbers" if sort.whole else {VECTOR: "vectors", MATRIX: "matrices"}.get(sort.shape, "scalars")
    return f"Random {noun}" if sort.random else noun.capitalize()


def _use_text(node: Term) -> str:
    head, timing = subscripted(node.name, ["k"] * len(node.subscripts)), declared(node.kind)[1]
    text = f"{head}(...)" if node.args[len(node.subscripts) :] else head
    return f"{text} (known at time k{timing.lag:+})".replace("+0)", ")") if timing else text


def sort_lines(relations: Iterable[Term]) -> list[str]:
    """List the names that are not plain scalars, by their sort."""
    uses = {node.name: node for relation in relations for node in free_uses(relation)}
    titles = dict.fromkeys(map(_title, (VECTOR, RANDOM, *(node.kind for node in uses.values()))))
    names = {title: [_use_text(node) for node in uses.values() if _title(node.kind) == title] for title in titles}
    lines = [f"{title}: {', '.join(each)}" for title, each in names.items() if each and title != "Scalars"]
    functions = [_use_text(node).partition("(")[0] for node in uses.values() if node.args[len(node.subscripts) :]]
    return [*lines, f"Arbitrary functions: {', '.join(functions)}"] if functions else lines


def statement_text(statement: WrittenStatement) -> str:
    lines = [f"Claim: {plain(claim)}" for claim in statement.claims]
    lines += [f"Given: {plain(hypothesis)}" for hypothesis in statement.hypotheses]
    return "\n".join([*lines, *sort_lines(statement.relations)])


def cautions(relations: Iterable[Term]) -> list[str]:
    """Warn of an expectation of something fixed, which the writer may have meant to be random."""
    means = (node for relation in relations for node in relation.walk() if node.op == "E" and node.symbols)
    means = (mean for mean in means if mean.basic or any(part.matrix for part in mean.walk()))
    fixed = next((mean for mean in means if not any(part.random for part in mean.walk())), None)
    return [f"nothing in {plain(fixed)} is declared random, so it is read as {plain(fixed.args[0])}"] if fixed else []


def _real_text(value: Real) -> str:
    return plain(as_node(value)) if isinstance(value, Surd) else ratio_text(value)


def _shown(value: Value, node: Term) -> Any:
    """Show a scalar as text, a vector as a list, and a matrix as one text of its rows."""
    entries, order = list(map(_real_text, value)), math.isqrt(len(value))
    if node.matrix:
        rows = (f"[{', '.join(entries[start : start + order])}]" for start in range(0, len(entries), order))
        return f"[{', '.join(rows)}]"
    return entries if node.vector else entries[0]


def _bracketed(shown: Any) -> str:
    return f"({', '.join(shown)})" if isinstance(shown, list) else str(shown)


def _named_values(at: Model, relations: Iterable[Term]) -> dict[str, Any]:
    """Show the value of each name that the model was asked for. A random one has a value for each outcome."""
    values: dict[str, Any] = {}
    written = [(n, each) for r in relations if r.basic for n in r.walk() if n.name for each in at.outcomes(n)]
    for node, outcome in dict.fromkeys([*(pair for pair in written if pair in at.visited), *at.visited]):
        if node.sort.whole and node.name.startswith(WHOLE):
            continue
        arguments, count = tuple(at.value(arg, outcome) for arg in node.args), len(node.subscripts)
        texts = [_bracketed(_shown(*pair)) for pair in zip(arguments, node.args, strict=True)]
        head, shown = subscripted(node.name, texts[:count]), _shown(at.value(node, outcome), node)
        label = f"{head}({', '.join(texts[count:])})" if texts[count:] else head
        if at.is_drawn(node, arguments):
            values.setdefault(label, [None] * len(at.point.probabilities))[outcome] = shown if node.vector else [shown]
        else:
            values[label] = shown
    return values


def counterexample_document(refutation: Refutation) -> dict[str, Any]:
    """List only the values that the replay used. The first `in_claim` are those that the failing claim mentions."""
    (claim, outcome), relations = failures_at(refutation.statement, refutation.point)[0], refutation.statement.relations
    at = Model(refutation.point)
    at.failing_outcomes(claim)
    own = _named_values(at, [claim])
    left, right = (_shown(at.value(side, outcome), side) for side in claim.args)
    whole = model_of(refutation.statement.hypotheses, refutation.point)
    for each in refutation.statement.claims:
        whole.failing_outcomes(each)
    document = {"values": own | _named_values(whole, relations), "in_claim": len(own)}
    document |= {"claim": plain(claim), "left": left, "relation": claim.op, "right": right}
    if any(node.op == ALL for relation in relations for node in relation.walk()):
        document["horizon"] = refutation.point.horizon
    if any(node.random for relation in relations for node in relation.walk()):
        document["probabilities"] = list(map(ratio_text, refutation.point.probabilities))
    return document | ({"outcome": outcome + 1} if claim.random else {})


def counterexample_text(document: Mapping[str, Any], most_others: float = math.inf) -> str:
    def value_text(shown: Any) -> str:
        by_outcome = isinstance(shown, list) and not isinstance(shown[0], str)
        return " or ".join(_bracketed(part or "any") for part in shown) if by_outcome else _bracketed(shown)

    values = [f"{name} = {value_text(shown)}" for name, shown in document["values"].items()]
    own, others = values[: document["in_claim"]], values[document["in_claim"] :]
    left, right = _bracketed(document["left"]), _bracketed(document["right"])
    text = f"the left side is {left} and the right side {right}"
    if own:
        text = f"at {', '.join(own)}, {text}"
    if "outcome" in document:
        text += f" in outcome {document['outcome']}"
    if len(others) > most_others:
        text += f"; --json lists {len(others)} other values"
    elif others:
        text += f"; the other values are {', '.join(others)}"
    odds = document.get("probabilities") if " or " in text or "outcome" in document else None
    return text + (f"; the outcomes have the probabilities {', '.join(odds)}" if odds else "")
