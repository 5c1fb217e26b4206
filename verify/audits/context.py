"""What a link may draw on: the premises in force, and the conclusions of earlier chains."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, product

from ratecert.certificates.formulas.tree import Node, Statement, build, number
from ratecert.verify.audits.script import Premise
from ratecert.verify.formulas.deciding import CONTRADICTORY, GLANCE, LINK, SEARCHING, Decider, Effort, Ruling

MAX_LEMMAS, MAX_RESTRICTIONS = 8, 8
_OPPOSITES = {"<": ">=", "<=": ">", ">=": "<", ">": "<="}


@dataclass(frozen=True)
class Support:
    """The premises that something rests on, and whether z3's word is among its grounds."""

    premises: frozenset[Premise] = frozenset()
    by_z3: bool = False

    def __or__(self, other: "Support") -> "Support":
        return Support(self.premises | other.premises, self.by_z3 or other.by_z3)


@dataclass(frozen=True)
class Lemma:
    """The conditions imply the conclusion."""

    conditions: tuple[Node, ...]
    conclusion: Node
    support: Support


def _symbols(premise: Premise) -> frozenset[str]:
    return premise.relation.symbols.union(*(condition.symbols for condition in premise.conditions))


def groups(premises: Sequence[Premise], symbols: frozenset[str]) -> list[list[Premise]]:
    """Premises that share no name with one another. The first group is all that is linked to these symbols."""
    leaders = dict.fromkeys(symbols, "")

    def leader(name: str) -> str:
        while (above := leaders.get(name, name)) != name:
            leaders[name], name = leaders.get(above, above), above
        return name

    for premise in premises:
        joined = sorted({leader(name) for name in _symbols(premise)})
        leaders |= dict.fromkeys(joined[1:], min(joined, default=""))
    found: dict[str, list[Premise]] = {"": []}
    for premise in premises:
        found.setdefault(leader(min(_symbols(premise), default="")), []).append(premise)
    return list(found.values())


def _denials(condition: Node) -> list[Node]:
    if condition.op != "=":
        return [build(_OPPOSITES[condition.op], *condition.args)]
    difference = (
        build("+", condition.args[0], build("-", condition.args[1])) if number(0) not in condition.args else None
    )
    size = build(
        "norm" if condition.vector else "abs", difference or max(condition.args, key=lambda side: side != number(0))
    )
    return [build(">", size, number(0))]


class Context:
    """Of one group of premises. A citation whose conditions are not proved here only restricts counterexamples."""

    def __init__(self, decider: Decider, premises: Sequence[Premise]) -> None:
        self.decider = decider
        self._supports = {p.relation: Support(frozenset([p])) for p in reversed(premises) if not p.conditions}
        self.hypotheses = tuple(reversed(self._supports))
        self.restrictions: tuple[Node, ...] = ()
        self._conditions: dict[Node, Support | None] = {}
        ways = []
        for premise in (premise for premise in premises if premise.conditions):
            if support := self._follow(premise.conditions, SEARCHING):
                self._supports.setdefault(premise.relation, support | Support(frozenset([premise])))
                self.hypotheses = tuple(dict.fromkeys([*self.hypotheses, premise.relation]))
            else:
                ways.append([*(denial for c in premise.conditions for denial in _denials(c)), premise.relation])
        options = [tuple(dict.fromkeys(option)) for option in islice(product(*ways), MAX_RESTRICTIONS)]
        self.restrictions = next((o for o in options if decider.pool(self.hypotheses + o).points), options[0])

    @property
    def symbols(self) -> frozenset[str]:
        return frozenset[str]().union(*(hypothesis.symbols for hypothesis in self.hypotheses))

    @property
    def inhabited(self) -> bool:
        return bool(self.decider.pool(self.hypotheses + self.restrictions).points)

    def _support(self, ruling: Ruling, lemmas: dict[Node, Support]) -> Support:
        support = Support(by_z3=ruling.evidence == "z3")
        for relation in ruling.used:
            support |= self._supports.get(relation) or lemmas[relation]
        return support

    def _follow(self, conditions: Iterable[Node], effort: Effort) -> Support | None:
        support = Support()
        for condition in conditions:
            if condition not in self._supports and condition not in self._conditions:
                ruling = self.decider.decide(Statement(self.hypotheses, (condition,)), effort)
                self._conditions[condition] = self._support(ruling, {}) if ruling.verdict == "proved" else None
            if (found := self._supports.get(condition) or self._conditions[condition]) is None:
                return None
            support |= found
        return support

    def applicable(self, lemmas: Sequence[Lemma], claim: Node) -> dict[Node, Support]:
        """Those nearest to the claim whose conditions are proved here, the nearest last."""
        known = self.symbols | claim.symbols
        near = [m for m in reversed(lemmas) if m.conclusion.symbols <= known and m.conclusion.symbols & claim.symbols]
        near.sort(key=lambda lemma: len(lemma.conclusion.symbols ^ claim.symbols))
        found: dict[Node, Support] = {}
        for lemma in near[: 2 * MAX_LEMMAS]:
            if len(found) < MAX_LEMMAS and (support := self._follow(lemma.conditions, GLANCE)):
                found.setdefault(lemma.conclusion, support | lemma.support)
        return dict(reversed(found.items()))

    def judge(self, claim: Node, lemmas: Sequence[Lemma], others: Sequence["Context"]) -> tuple[Ruling, Support]:
        """`others` share no name with the claim, but must be able to hold too."""
        if any(self.decider.contradictory(other.hypotheses) for other in others):
            return Ruling("unknown", reason=CONTRADICTORY), Support()
        statement, helping = Statement(self.hypotheses, (claim,)), dict[Node, Support]()
        ruling = self.decider.decide(statement, FIRST_LOOK, restrictions=self.restrictions)
        if ruling.verdict == "unknown":
            helping = self.applicable(lemmas, claim)
            ruling = self.decider.decide(statement, LINK, list(helping), self.restrictions)
        if ruling.verdict == "refuted" and not all(other.inhabited for other in others):
            ruling = Ruling("unknown", reason="it fails at a point, but no point was found for the other hypotheses")
        return ruling, self._support(ruling, helping)


FIRST_LOOK = Effort(GLANCE.work, 0, True)
