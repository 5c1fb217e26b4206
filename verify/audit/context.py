"""Holds what a link may draw on: the premises in force, and the conclusions of earlier chains."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, product

from ratecert.certificates.core.terms import Term, WrittenStatement, build, number
from ratecert.verify.audit.readers.proof_file.script import Premise
from ratecert.verify.formulas.counterexamples import truth
from ratecert.verify.formulas.deciding import CONTRADICTORY, LINK, SEARCHING, SHORT_WORK, Decider, Ruling
from ratecert.verify.formulas.pool import Pool

MAX_LEMMAS, MAX_RESTRICTIONS = 8, 8
_OPPOSITES = {"<": ">=", "<=": ">", ">=": "<", ">": "<="}


@dataclass(frozen=True)
class Support:
    """A support holds the premises that a proof rests on, and says whether z3's word is among its grounds."""

    premises: frozenset[Premise] = frozenset()
    by_z3: bool = False

    def __or__(self, other: "Support") -> "Support":
        return Support(self.premises | other.premises, self.by_z3 or other.by_z3)

    @property
    def evidence(self) -> str:
        return "z3" if self.by_z3 else "certificate"


@dataclass(frozen=True)
class Lemma:
    """A lemma says that its conditions imply its conclusion."""

    conditions: tuple[Term, ...]
    conclusion: Term
    support: Support


def _symbols(premise: Premise) -> frozenset[str]:
    return premise.relation.symbols.union(*(condition.symbols for condition in premise.conditions))


@lru_cache(maxsize=50_000)
def _objects(node: Term) -> frozenset[Term]:
    if node.op == "call" or (node.op == "name" and node.vector):
        return frozenset([node])
    return frozenset[Term]().union(*map(_objects, node.args))


def groups(premises: Sequence[Premise], symbols: frozenset[str]) -> list[list[Premise]]:
    """Split the premises into groups that share no name. The first group is all that is linked to the symbols."""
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


def _denials(condition: Term) -> list[Term]:
    if condition.op != "=":
        return [build(_OPPOSITES[condition.op], *condition.args)]
    left, right = condition.args
    difference = left if right == number(0) else right if left == number(0) else build("+", left, build("-", right))
    size = build("norm" if condition.vector else "abs", difference)
    return [build(">", size, number(0))]


class Context:
    """A context holds one group of premises. A citation with unproved conditions only restricts counterexamples."""

    def __init__(self, decider: Decider, premises: Sequence[Premise]) -> None:
        self.decider, self._premises = decider, premises
        self._supports = {p.relation: Support(frozenset([p])) for p in reversed(premises) if not p.conditions}
        self.hypotheses = tuple(reversed(self._supports))
        self.restrictions: tuple[Term, ...] = ()
        self._conditions: dict[Term, Support | None] = {}
        ways = []
        for premise in (premise for premise in premises if premise.conditions):
            if support := self.follow(premise.conditions, insist=True):
                self._supports.setdefault(premise.relation, support | Support(frozenset([premise])))
                self.hypotheses = tuple(dict.fromkeys([*self.hypotheses, premise.relation]))
            else:
                ways.append([*(denial for c in premise.conditions for denial in _denials(c)), premise.relation])
        options = [tuple(dict.fromkeys(option)) for option in islice(product(*ways), MAX_RESTRICTIONS)]
        self.restrictions = next((o for o in options if decider.inhabited(self.hypotheses + o)), options[0])

    def assuming(self, relations: Sequence[Term]) -> "Context":
        """Return the context with these relations given too, which may bring a citation into force."""
        return Context(self.decider, [*self._premises, *(Premise("given", "", 0, r, {}) for r in relations)])

    @property
    def unmet(self) -> list[Term]:
        """List the conditions that keep a citation out of force."""
        wanted = dict.fromkeys(condition for premise in self._premises for condition in premise.conditions)
        return [condition for condition in wanted if not self.follow([condition], insist=False)]

    @property
    def symbols(self) -> frozenset[str]:
        return frozenset[str]().union(*(hypothesis.symbols for hypothesis in self.hypotheses))

    @property
    def inhabited(self) -> bool:
        return self.decider.inhabited(self.hypotheses + self.restrictions)

    def support(self, ruling: Ruling, lemmas: Mapping[Term, Support]) -> Support:
        support = Support(by_z3=ruling.evidence == "z3")
        for relation in ruling.used:
            support |= self._supports.get(relation) or lemmas[relation]
        return support

    def near(self, *relations: Term) -> tuple[Term, ...]:
        """Return the hypotheses that bring in no vector or function value of their own. Most links need no others."""
        mentioned = frozenset[Term]().union(*map(_objects, relations))
        return tuple(hypothesis for hypothesis in self.hypotheses if _objects(hypothesis) <= mentioned)

    def at_once(
        self, claim: Term, lemmas: Sequence[Term] = (), further: tuple[Term, ...] = (), work: int = SHORT_WORK
    ) -> Ruling | None:
        """Seek a short proof, from the near hypotheses first. With `further` ones, the same points are reused."""
        for hypotheses in dict.fromkeys([self.near(claim), self.hypotheses]):
            pool = self.decider.pool(hypotheses)
            pool = Pool([at for at in pool.points if truth(at, further)]) if further else pool
            if ruling := self.decider.at_once(WrittenStatement(hypotheses + further, (claim,)), lemmas, pool, work):
                return ruling
        return None

    def follow(self, conditions: Iterable[Term], *, insist: bool) -> Support | None:
        """Return what the conditions rest on, or None unless all of them are proved here."""
        support = Support()
        for condition in conditions:
            if condition not in self._supports and condition not in self._conditions:
                ruling = self.at_once(condition)
                if insist and not ruling:
                    ruling = self.decider.decide(WrittenStatement(self.hypotheses, (condition,)), SEARCHING)
                self._conditions[condition] = (
                    self.support(ruling, {}) if ruling and ruling.verdict == "proved" else None
                )
            if (found := self._supports.get(condition) or self._conditions[condition]) is None:
                return None
            support |= found
        return support

    def applicable(self, lemmas: Sequence[Lemma], claim: Term) -> dict[Term, Support]:
        """Return the lemmas nearest to the claim whose conditions are proved here, the nearest last."""
        known = self.symbols | claim.symbols
        near = [m for m in reversed(lemmas) if m.conclusion.symbols <= known and m.conclusion.symbols & claim.symbols]
        near.sort(key=lambda lemma: len(lemma.conclusion.symbols ^ claim.symbols))
        found: dict[Term, Support] = {}
        for lemma in near[: 2 * MAX_LEMMAS]:
            if len(found) < MAX_LEMMAS and (support := self.follow(lemma.conditions, insist=False)):
                found.setdefault(lemma.conclusion, support | lemma.support)
        return dict(reversed(found.items()))

    def judge(self, claim: Term, lemmas: Sequence[Lemma], others: Sequence["Context"]) -> tuple[Ruling, Support]:
        """Rule on the claim. The `others` share no name with it, but must be able to hold too."""
        decider, statement, helping = self.decider, WrittenStatement(self.hypotheses, (claim,)), dict[Term, Support]()
        if any(decider.contradictory(context.hypotheses) for context in (self, *others)):
            return Ruling("unknown", reason=CONTRADICTORY), Support()
        near = WrittenStatement(self.near(claim), (claim,))
        ruling = (decider.at_once(near) if self.inhabited else None) or decider.by_points(statement, self.restrictions)
        if not ruling:
            helping = self.applicable(lemmas, claim)
        if not ruling and self.inhabited:
            ruling = self.at_once(claim, list(helping)) or (decider.at_once(statement) if helping else None)
        if not ruling and self.inhabited and near != statement and not decider.by_points(near, ()):
            ruling = nearer if (nearer := decider.decide(near, LINK)).verdict == "proved" else None
        ruling = ruling or decider.decide(statement, LINK, list(helping), self.restrictions)
        if ruling.verdict == "refuted" and not all(other.inhabited for other in others):
            ruling = Ruling("unknown", reason="it fails at a point, but no point was found for the other hypotheses")
        return ruling, self.support(ruling, helping)
