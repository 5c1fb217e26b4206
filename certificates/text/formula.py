"""Puts a statement and its counterexample into words, from the same trees that were checked."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from ratecert.certificates.claims.formula_counterexample import Refutation
from ratecert.certificates.core.rationals import ratio_text
from ratecert.certificates.core.terms import RANDOM, VECTOR, Term, WrittenStatement
from ratecert.certificates.text.notation import plain
from ratecert.certificates.witnesses.points import Evaluation, Value, failures_at
from ratecert.certificates.witnesses.surds import Real, Surd, as_node


def statement_text(statement: WrittenStatement) -> str:
    uses = {node.name: node for relation in statement.relations for node in relation.walk() if node.name}
    lines = [f"Claim: {plain(claim)}" for claim in statement.claims]
    lines += [f"Given: {plain(hypothesis)}" for hypothesis in statement.hypotheses]
    for kind, title in (VECTOR, "Vectors"), (RANDOM, "Random vectors"):
        if names := [f"{name}(...)" if node.args else name for name, node in uses.items() if node.kind == kind]:
            lines.append(f"{title}: {', '.join(names)}")
    if functions := [name for name, node in uses.items() if node.args]:
        lines.append(f"Arbitrary functions: {', '.join(functions)}")
    return "\n".join(lines)


def cautions(relations: Iterable[Term]) -> list[str]:
    """Warn of an expectation of something fixed, which the writer may have meant to be random."""
    means = (node for relation in relations for node in relation.walk() if node.op == "E" and node.symbols)
    fixed = next((mean for mean in means if not any(part.random for part in mean.walk())), None)
    return [f"nothing in {plain(fixed)} is declared random, so it is read as {plain(fixed.args[0])}"] if fixed else []


def _real_text(value: Real) -> str:
    return plain(as_node(value)) if isinstance(value, Surd) else ratio_text(value)


def _shown(value: Value, vector: bool) -> Any:
    return list(map(_real_text, value)) if vector else _real_text(value[0])


def _bracketed(shown: Any) -> str:
    return f"({', '.join(shown)})" if isinstance(shown, list) else str(shown)


def _named_values(at: Evaluation, relations: Iterable[Term]) -> dict[str, Any]:
    """Show the value of each name. One that is declared random has a value for each outcome."""
    values: dict[str, Any] = {}
    for node in dict.fromkeys(node for relation in relations for node in relation.walk() if node.name):
        for outcome in at.outcomes(node):
            arguments = ", ".join(_bracketed(_shown(at.value(arg, outcome), arg.vector)) for arg in node.args)
            label = f"{node.name}({arguments})" if node.args else node.name
            shown = _shown(at.value(node, outcome), node.vector)
            if node.kind == RANDOM:
                values.setdefault(label, [None] * len(at.point.probabilities))[outcome] = shown
            else:
                values[label] = shown
    return values


def counterexample_document(refutation: Refutation) -> dict[str, Any]:
    """List only the values that the replay used. The first `in_claim` are those that the failing claim mentions."""
    (claim, outcome), at = failures_at(refutation.statement, refutation.point)[0], Evaluation(refutation.point)
    own, relations = _named_values(at, [claim]), refutation.statement.relations
    left, right = (_shown(at.value(side, outcome), side.vector) for side in claim.args)
    document = {"values": own | _named_values(at, relations), "in_claim": len(own)}
    document |= {"claim": plain(claim), "left": left, "relation": claim.op, "right": right}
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
