"""Judges a relation from a fixed list of lines, which is all that a link without indices or matrices needs."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice, product

from ratecert.certificates.core.terms import Term, WrittenStatement
from ratecert.verify.arguments.leaves import View
from ratecert.verify.arguments.lines import Line
from ratecert.verify.arguments.shapes import unfolded
from ratecert.verify.arguments.writing import denial
from ratecert.verify.formulas.counterexamples import truth
from ratecert.verify.formulas.deciding import LINK, SEARCHING, SHORT_WORK, Ruling
from ratecert.verify.formulas.pool import Pool

MAX_LEMMAS, MAX_RESTRICTIONS = 8, 8


@lru_cache(maxsize=50_000)
def _objects(node: Term) -> frozenset[Term]:
    if node.op == "call" or (node.op == "name" and node.vector):
        return frozenset([node])
    return frozenset[Term]().union(*map(_objects, node.args))


class Context:
    """A context holds lines under a view, and speaks of their relations as the view grounds them.

    A line with conditions that are not proved only restricts counterexamples.
    """

    def __init__(self, view: View, lines: Sequence[Line]) -> None:
        self.view, self.decider, self._given = view, view.decider, lines
        self._lines = {view.ground(line.formula): line for line in reversed(lines) if line.is_relation}
        self.hypotheses = tuple(reversed(self._lines))
        self.restrictions: tuple[Term, ...] = ()
        self._conditions: dict[Term, Line | None] = {}
        ways = []
        for line in (line for line in lines if not line.is_relation):
            _, conditions, relation = unfolded(line.formula)
            if met := self._met(line, insist=True):
                self._lines.setdefault(relation, met)
                self.hypotheses = tuple(dict.fromkeys([*self.hypotheses, relation]))
            else:
                ways.append([*map(denial, conditions), relation])
        options = [tuple(dict.fromkeys(option)) for option in islice(product(*ways), MAX_RESTRICTIONS)]
        self.restrictions = next((o for o in options if self.decider.inhabited(self.hypotheses + o)), options[0])

    def assumed(self, relations: Iterable[Term]) -> dict[Term, Line]:
        return {relation: self.view.derive("assume", self.view.lifted(relation)) for relation in relations}

    def assuming(self, relations: Sequence[Term]) -> "Context":
        """Return the context with these relations given too, which may bring a citation into force."""
        return Context(self.view, [*self._given, *self.assumed(relations).values()])

    @property
    def unmet(self) -> list[Term]:
        """List the conditions that keep a citation out of force."""
        wanted = dict.fromkeys(condition for line in self._given for condition in unfolded(line.formula)[1])
        return [condition for condition in wanted if not self._follows(condition, insist=False)]

    @property
    def symbols(self) -> frozenset[str]:
        return frozenset[str]().union(*(hypothesis.symbols for hypothesis in self.hypotheses))

    @property
    def inhabited(self) -> bool:
        return self.decider.inhabited(self.hypotheses + self.restrictions)

    def line(self, goal: Term, ruling: Ruling, lemmas: Mapping[Term, Line]) -> Line:
        return self.view.line(goal, ruling, {**lemmas, **self._lines})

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

    def _follows(self, condition: Term, *, insist: bool) -> Line | None:
        if condition not in self._lines and condition not in self._conditions:
            ruling = self.at_once(condition)
            if insist and not ruling:
                ruling = self.decider.decide(WrittenStatement(self.hypotheses, (condition,)), SEARCHING)
            self._conditions[condition] = (
                self.line(condition, ruling, {}) if ruling and ruling.verdict == "proved" else None
            )
        return self._lines.get(condition) or self._conditions[condition]

    def _met(self, line: Line, *, insist: bool) -> Line | None:
        """Return a line's relation, or None unless all its conditions are proved here."""
        for condition in unfolded(line.formula)[1]:
            if (found := self._follows(condition, insist=insist)) is None:
                return None
            line = self.view.derive("apply", line, found)
        return line

    def applicable(self, lemmas: Sequence[Line], claim: Term) -> dict[Term, Line]:
        """Return the lemmas nearest to the claim whose conditions are proved here, the nearest last."""
        known, found = self.symbols | claim.symbols, dict[Term, Line]()
        ends = ((unfolded(lemma.formula)[2], lemma) for lemma in reversed(lemmas))
        near = [(end, lemma) for end, lemma in ends if end.symbols <= known and end.symbols & claim.symbols]
        for end, lemma in sorted(near, key=lambda pair: len(pair[0].symbols ^ claim.symbols))[: 2 * MAX_LEMMAS]:
            if len(found) < MAX_LEMMAS and (met := self._met(lemma, insist=False)):
                found.setdefault(end, met)
        return dict(reversed(found.items()))

    def judge(self, goal: Term, lemmas: Sequence[Line]) -> tuple[Ruling, Line | None]:
        decider, claim, helping = self.decider, self.view.ground(goal), dict[Term, Line]()
        statement, near = WrittenStatement(self.hypotheses, (claim,)), WrittenStatement(self.near(claim), (claim,))
        ruling = (decider.at_once(near) if self.inhabited else None) or decider.by_points(statement, self.restrictions)
        if not ruling:
            helping = self.applicable(lemmas, claim)
        if not ruling and self.inhabited:
            ruling = self.at_once(claim, list(helping)) or (decider.at_once(statement) if helping else None)
        if not ruling and self.inhabited and near != statement and not decider.by_points(near, ()):
            ruling = nearer if (nearer := decider.decide(near, LINK)).verdict == "proved" else None
        ruling = ruling or decider.decide(statement, LINK, list(helping), self.restrictions)
        return ruling, self.line(goal, ruling, helping) if ruling.verdict == "proved" else None
