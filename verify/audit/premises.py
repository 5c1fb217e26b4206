"""Gathers what a claim may draw on: its hypotheses and earlier chains at other indices, standard facts, and laws."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.terms import Term, build
from ratecert.verify.audit.context import Context, Lemma, Support, groups
from ratecert.verify.audit.readers.latex.facts import Fact, Reach, instances
from ratecert.verify.audit.readers.latex.indices import Indices
from ratecert.verify.audit.readers.latex.opaque import ONE, ZERO, node_of
from ratecert.verify.audit.readers.latex.script import Claim
from ratecert.verify.audit.readers.latex.symbols import Linear
from ratecert.verify.audit.readers.proof_file.script import Premise

MAX_INSTANCES = 24


@dataclass(frozen=True)
class Source:
    """A source holds for every value of its index at which its conditions do. `title` names it in a report."""

    relation: Term
    conditions: tuple[Term, ...]
    support: Support
    title: str


def is_stochastic(node: Term) -> bool:
    return any(part.random or part.op == "E" for part in node.walk())


def sources(claim: Claim, lemmas: Sequence[Lemma], indices: Indices, *, loosely: bool = False) -> list[Source]:
    """List the hypotheses and earlier conclusions that may be taken at other indices.

    Unless `loosely`, a claim about k + 1 takes no assumption about k for other steps: it may be an induction's.
    """
    stepped = set() if loosely else {index.letter for index in indices.of(claim.relation) if index.constant > 0}
    general, ranges = dict[Term, Premise](), list[Term]()
    for held in claim.held:
        relation, letters = held.premise.relation, indices.letters(held.premise.relation)
        is_loose = held.premise.kind == "assume" and stepped.isdisjoint(letters) and indices.is_of_any_step(relation)
        if letters and (held.general or is_loose):
            general[relation] = held.premise
        elif not letters:
            ranges.append(relation)

    def source(relation: Term, conditions: Sequence[Term], support: Support, title: str) -> Source:
        """Make a source. A hypothesis on the index itself limits the values that the index may take."""
        limits = (each for each in ranges if not each.symbols.isdisjoint(indices.letters(relation)))
        return Source(relation, (*conditions, *limits), support, title)

    found = [source(r, p.conditions, Support(frozenset([p])), f"line {p.line}") for r, p in general.items()]
    for lemma in (lemma for lemma in lemmas if indices.letters(lemma.conclusion)):
        support = lemma.support | Support(frozenset(general[c] for c in lemma.conditions if c in general))
        found.append(source(lemma.conclusion, [c for c in lemma.conditions if c not in general], support, "a chain"))
    return found


class Grounds:
    """The grounds of a claim make its derived premises, and know what each of them rests on."""

    def __init__(
        self, indices: Indices, facts: Sequence[Fact], context: Callable[[Sequence[Premise]], Context]
    ) -> None:
        self.indices, self._facts, self._context = indices, list(facts), context
        self._origins: dict[Premise, Support] = {}

    def made(
        self, relation: Term, conditions: Sequence[Term] = (), support: Support | None = None, name: str = ""
    ) -> Premise:
        premise = Premise("derived", name, 0, relation, {}, tuple(conditions))
        self._origins.setdefault(premise, support or Support())
        return premise

    def traced(self, support: Support) -> Support:
        found = replace(support, premises=frozenset(support.premises - self._origins.keys()))
        for premise in support.premises & self._origins.keys():
            found |= self._origins[premise]
        return found

    def instance(self, source: Source, letter: str, index: Linear) -> Premise:
        relation, *conditions = (self.indices.at(r, {letter: index}) for r in (source.relation, *source.conditions))
        return self.made(relation, conditions, source.support, f"{source.title} at {letter} = {index}")

    def _instances(self, source: Source, wanted: set[Linear]) -> Iterator[Premise]:
        own = self.indices.of(source.relation)
        for letter in self.indices.letters(source.relation):
            offsets = sorted(index.constant for index in own if index.letter == letter)
            for index in sorted(start.plus(-offsets[0]) for start in wanted) if offsets else ():
                # An expectation belongs to its own step, so only its letter may change.
                allowed = (
                    self.indices.averaged or not is_stochastic(source.relation) or (index.letter and not index.constant)
                )
                is_new = self.indices.averaged or index != Linear.of(letter)
                if allowed and is_new and all(index.plus(offset) in wanted for offset in offsets):
                    with suppress(InputError):
                        yield self.instance(source, letter, index)

    def instances(self, found: Sequence[Source], relations: Sequence[Term]) -> list[Premise]:
        """Return the instances of the sources that bring in no index beyond those of the relations."""
        wanted = self.indices.among(relations)
        return [premise for source in reversed(found) for premise in self._instances(source, wanted)][:MAX_INSTANCES]

    def completed(self, about: Sequence[Term], premises: Sequence[Premise], *, reach: Reach) -> list[Premise]:
        """Add to the premises the standard facts at the points that are mentioned, and the laws of opaque terms."""
        linked = [premise.relation for premise in groups(premises, about[0].symbols)[0]]
        wanted, found = self.indices.among(about), list(premises)
        relevant = [*about, *(relation for relation in linked if self.indices.of(relation) <= wanted)]
        for relation, used in instances(self.indices.names, self._facts, relevant, reach).items():
            stated = self.indices.at(relation, {}) if self.indices.averaged else relation
            found.append(self.made(stated, (), Support(frozenset(fact.premise for fact in used))))
        laws = [self.made(law, needs) for needs, law in self.indices.laws([about[0], *linked])]
        counters = self.indices.names.usage.counters & frozenset[str]().union(*(r.symbols for r in [about[0], *linked]))
        for letter in sorted(counters):
            least = ZERO if self.indices.is_defined_at(about[0], letter, 0) else ONE
            found.append(self.made(build(">=", node_of(Linear.of(letter)), least)))
        return found + self.in_force(laws, found)

    def in_force(self, conditional: Sequence[Premise], premises: Sequence[Premise]) -> list[Premise]:
        """Return the `conditional` premises whose conditions follow from what is said of scalars, without them."""
        nodes = (node for premise in premises for node in premise.relation.walk())
        vectors = {node.name for node in nodes if node.name and node.vector}
        scalar = [p for p in premises if not p.conditions and p.relation.symbols.isdisjoint(vectors)]
        found = [premise for premise in conditional if not premise.conditions]
        for premise in (premise for premise in conditional if premise.conditions):
            names = frozenset[str]().union(*(condition.symbols for condition in premise.conditions))
            plain = [p for p in scalar if all(n.name in names for n in p.relation.walk() if n.op == "call")]
            plain += [p for p in found if p.relation.symbols <= names]
            if support := self._context(groups(plain, names)[0]).follow(premise.conditions, insist=True):
                whole = self.traced(support | Support(frozenset([premise])))
                found.append(self.made(premise.relation, (), whole, premise.name))
        return found
