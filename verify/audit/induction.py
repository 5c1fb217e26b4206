"""Goes from one step to K steps by comparing sums term by term, by summing a one-step inequality, or by induction.

A claim on expectations must be linear in them. By the tower rule, each term then stands for its total mean.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.terms import Term, WrittenStatement, build
from ratecert.certificates.text.notation import plain
from ratecert.verify.audit.context import Context, Lemma, Support, groups
from ratecert.verify.audit.judging import Finding
from ratecert.verify.audit.premises import Grounds, Source, is_stochastic, sources
from ratecert.verify.audit.readers.latex import usage
from ratecert.verify.audit.readers.latex.facts import Fact, Reach
from ratecert.verify.audit.readers.latex.indices import Indices
from ratecert.verify.audit.readers.latex.meaning import Names
from ratecert.verify.audit.readers.latex.opaque import DUMMY, ONE, ZERO, minus, node_of
from ratecert.verify.audit.readers.latex.script import Claim
from ratecert.verify.audit.readers.latex.symbols import Linear
from ratecert.verify.audit.readers.proof_file.script import Premise
from ratecert.verify.formulas.deciding import SHORT_WORK, Decider, Effort, Ruling

STEP = Linear.of(usage.STEP)
LINEAR = "a link must be linear in its expectations, with every iterate under one"
# A premise of this kind says where a counter starts.
RANGE = "range"
MAX_SOURCES = 8
BRIEF = Effort(SHORT_WORK, 1, False)


def _has_mean(node: Term) -> bool:
    return any(part.op == "E" for part in node.walk())


def _is_linear_in(node: Term, terms: set[Term]) -> bool:
    holding = [arg for arg in node.args if not terms.isdisjoint(arg.walk())]
    linear = node.op in ("+", "-") or (node.op == "*" and len(holding) == 1)
    return node in terms or not holding or (linear and all(_is_linear_in(arg, terms) for arg in holding))


def _substituted(node: Term, values: dict[Term, Term]) -> Term:
    return values.get(node) or (node.rebuilt(_substituted(arg, values) for arg in node.args) if node.args else node)


class Unrolling:
    """An unrolling seeks to prove a claim over many steps. Its `decider` is only for formulas without chance."""

    def __init__(
        self, names: Names, claim: Claim, lemmas: Sequence[Lemma], facts: Sequence[Fact], decider: Decider
    ) -> None:
        written, self._indices, self._decider = Indices(names), Indices(names, averaged=True), decider
        self._written, self._stated = written, claim
        self._grounds = Grounds(self._indices, facts, partial(Context, decider))
        self._claim, self._mean = claim.relation, _has_mean(claim.relation)
        self._all = sources(claim, lemmas, written)
        self._sources, self._fixed, self._lemmas = list[Source](), list[Premise](), lemmas
        stems = {symbol.stem for symbol in written.symbols(claim.relation) if symbol.indices}
        self._moves = any(
            written.is_recurrence(source.relation) and any(s.stem in stems for s in written.symbols(source.relation))
            for source in self._all
        )

    def _counters(self) -> list[str]:
        """List the letters that count steps from a start: in a sum or a power, or beside a numbered iterate."""
        claim, indices = self._stated.relation, self._written
        ends = [each.high for each in indices.sums(claim)]
        exponents = {name for node in claim.walk() if node.name == "pow" for name in node.args[1].symbols}
        own = indices.of(claim)
        # With a hypothesis on step k alone, the author is making the induction's step.
        local = (held.premise for held in self._stated.held if held.in_a_row or held.premise.kind == "given")
        supposed = {n for p in local if not indices.is_recurrence(p.relation) for n in indices.letters(p.relation)}
        from_start = exponents or any(not index.letters for index in own)
        found = [end.letter for end in ends] + [
            index.letter
            for index in sorted(own)
            if from_start or (index.letter in claim.symbols - supposed and not indices.is_recurrence(claim))
        ]
        return list(dict.fromkeys(filter(None, found)))

    @property
    def applies(self) -> bool:
        return bool(self._written.sums(self._stated.relation)) or (self._moves and bool(self._counters()))

    def _averaged(self, relation: Term) -> Term | None:
        if self._written.is_linear(relation) if self._mean else not _has_mean(relation):
            with suppress(InputError):
                return self._indices.at(relation, {})
        return None

    def _carried(self, relation: Term, conditions: Sequence[Term]) -> list[Term] | None:
        """Average the relation and its conditions. A condition must be sure, since its mean says nothing of it."""
        sure = not any(is_stochastic(c) or (self._mean and self._written.may_be_random(c)) for c in conditions)
        found = [self._averaged(each) for each in (relation, *conditions)]
        return list(filter(None, found)) if sure and all(found) else None

    def _prepare(self) -> None:
        self._claim = self._indices.at(self._claim, {})
        for source in self._all:
            if carried := self._carried(source.relation, source.conditions):
                self._sources.append(replace(source, relation=carried[0], conditions=tuple(carried[1:])))
        premises = [held.premise for held in self._stated.held]
        known = {premise.relation for premise in premises if not premise.conditions}
        earlier = [Lemma(p.conditions, p.relation, Support(frozenset([p]))) for p in premises]
        earlier += [
            replace(m, conditions=(*(c for c in m.conditions if c not in known),)) for m in self._lemmas[-MAX_SOURCES:]
        ]
        for each in earlier:
            if carried := self._carried(each.conclusion, each.conditions):
                self._fixed.append(self._grounds.made(carried[0], carried[1:], each.support))

    def _premises(self, claim: Term, more: Sequence[Premise], reach: Reach) -> list[Premise]:
        mentioned = [claim, *(premise.relation for premise in more)]
        mentioned += [law for _, law in self._indices.laws(mentioned)]
        wanted = self._indices.among(mentioned)
        found = [*(premise for premise in self._fixed if self._indices.of(premise.relation) <= wanted), *more]
        found += self._grounds.instances(self._sources, mentioned)
        return self._grounds.completed(mentioned, self._grounds.in_force(found, found), reach=reach)

    def _proved(self, claim: Term, more: Sequence[Premise] = (), reach: Reach = Reach.ONE_POINT) -> Finding | None:
        """Seek a proof, first with nothing said of the vectors themselves, which a scalar recurrence does not need."""
        premises = groups(self._premises(claim, more, reach), claim.symbols)[0]
        scalar = [premise for premise in premises if not premise.relation.args[0].vector]
        for each in dict.fromkeys(map(tuple, (scalar, premises))):
            known = {premise.relation: premise for premise in each}
            if ruling := self._decider.proof(WrittenStatement(tuple(known), (claim,)), BRIEF):
                support = Support(frozenset(known[relation] for relation in ruling.used), ruling.evidence == "z3")
                return Finding(ruling, self._grounds.traced(support))
        return None

    def _both(self, one: Finding | None, other: Finding | None, how: str) -> Finding | None:
        if not (one and other):
            return None
        also = tuple(filter(None, [one.ruling.stored]))
        return Finding(replace(other.ruling, reason=other.ruling.reason or how), one.support | other.support, also=also)

    def _within(self, low: Linear, high: Linear | None = None) -> list[Premise]:
        bounds = [build(">=", node_of(STEP), node_of(low))]
        if high:
            bounds.append(build("<=", node_of(STEP), node_of(high)))
        return list(map(self._grounds.made, bounds))

    def _start(self, letter: str) -> int:
        """Return the least number of steps at which the claim is defined and names no iterate before the first."""
        own = self._indices.of(self._claim)
        numbers, offsets = [i.constant for i in own if not i.letters], [i.constant for i in own if i.letter == letter]
        start = max(min(numbers, default=0) - min(offsets, default=0), 0) if offsets else 0
        sums = (each for each in self._indices.sums(self._claim) if each.high.letter == letter)
        start = max([start, *(each.low.constant - each.high.constant - 1 for each in sums)])
        later = build(">", node_of(Linear.of(letter)), node_of(Linear((), start)))
        undefined = not self._indices.is_defined_at(self._claim, letter, start)
        excluded = undefined or self._grounds.in_force([self._grounds.made(later, [later])], self._fixed)
        return start + 1 if excluded else start

    def _counted(self) -> list[Premise]:
        starts = ((letter, self._start(letter)) for letter in self._counters())
        return [
            self._grounds.made(build(">=", node_of(Linear.of(n)), node_of(Linear((), start)))) for n, start in starts
        ]

    def _termwise(self) -> Finding | None:
        sums, op = self._indices.sums(self._claim), self._claim.op
        gap = minus(*self._claim.args)
        if len({each[2:] for each in sums}) != 1 or op in "<>" or gap.vector:
            return None
        if not _is_linear_in(gap, {each.node for each in sums}) or any(each.node.vector for each in sums):
            return None
        low, high = sums[0][2:]
        rest = _substituted(gap, {each.node: ZERO for each in sums})
        term = minus(_substituted(gap, {s.node: self._indices.at(s.core, {DUMMY: STEP}) for s in sums}), rest)
        count, counted = build("+", minus(node_of(high), node_of(low)), ONE), self._counted()
        inside = [*counted, *self._within(low, high)]
        if outside := self._proved(build(op, rest, ZERO), counted):
            return self._both(outside, self._proved(build(op, term, ZERO), inside, Reach.TWO_POINTS), "term by term")
        # What stands outside the sums is shared out among the terms, if there is any term.
        shared = build(op, build("+", build("*", count, term), rest), ZERO)
        empty = self._proved(build(op, rest, ZERO), [*counted, self._grounds.made(build("=", count, ZERO))])
        return self._both(
            empty or self._proved(build(">", count, ZERO), counted),
            self._proved(shared, inside, Reach.TWO_POINTS),
            "term by term",
        )

    def _series(self, term: Term, letter: str, limits: tuple[Linear, Linear]) -> Term:
        return self._indices.names.opaque.series(lambda index: self._indices.at(term, {letter: index}), limits)

    def _summed(self, source: Source, low: Linear, high: Linear) -> Iterator[Premise]:
        relation = source.relation
        for letter in self._indices.letters(relation) if not relation.args[0].vector else ():
            step = self._grounds.instance(source, letter, STEP)
            bounds = [*self._counted(), *self._within(low, high)]
            known = self._premises(step.relation, bounds, Reach.NOTHING) if step.conditions else []
            for found in self._grounds.in_force([step], known):
                left, right = (self._series(side, letter, (low, high)) for side in relation.args)
                summed = build({"<": "<=", ">": ">="}.get(relation.op, relation.op), left, right)
                yield self._grounds.made(summed, (), self._grounds.traced(Support(frozenset([found]))))

    def _telescoping(self) -> Finding | None:
        ranges = dict.fromkeys((each.low, each.high) for each in self._indices.sums(self._claim))
        # The step before the first is taken only if the claim speaks of its iterate.
        ranges |= {
            (low.plus(-1), high.plus(-1)): None for low, high in ranges if low.plus(-1) in self._indices.of(self._claim)
        }
        summed = list[Premise]()
        for source in self._sources[-MAX_SOURCES:]:
            for low, high in list(ranges)[:3]:
                with suppress(InputError):
                    summed += self._summed(source, low, high)
        found = self._proved(self._claim, [*self._counted(), *summed]) if ranges else None
        return found and replace(
            found, ruling=replace(found.ruling, reason=found.ruling.reason or "by summing over the steps")
        )

    def _induction(self) -> Finding | None:
        for letter in self._counters()[:2]:
            start = Linear((), self._start(letter))
            first, before, after = (self._indices.at(self._claim, {letter: n}) for n in (start, STEP, STEP.plus(1)))
            if base := self._proved(first):
                step = self._proved(after, [*self._within(start), self._grounds.made(before)])
                if found := self._both(base, step, f"by induction on {letter}"):
                    return found
        return None

    def _limits(self) -> list[Term]:
        """List what is taken for granted of the counters, beyond that they are not negative."""
        ends = (each for each in self._indices.sums(self._claim) if each.low.letters or each.high.letter is None)
        found = [build(">=", node_of(each.high.plus(1)), node_of(each.low)) for each in ends]
        return list(dict.fromkeys([*(p.relation for p in self._counted() if p.relation.args[1] != ZERO), *found]))

    def _found(self) -> Finding | None:
        self._prepare()
        limits = self._limits()
        names = frozenset[str]().union(*(limit.symbols for limit in limits))
        stated = [p.relation for p in self._fixed if not p.conditions and p.relation.symbols <= names]
        wording = " and ".join(map(plain, limits))
        if limits and self._decider.contradictory((*limits, *stated)):
            return Finding(Ruling("unknown", reason=f"it needs {wording}, against the hypotheses"))
        for way in self._telescoping, self._termwise, self._induction:
            with suppress(InputError):
                if found := way():
                    how = f"{found.ruling.reason}, for {wording}" if limits else found.ruling.reason
                    needs = Support(frozenset(Premise(RANGE, "", 0, limit, {}) for limit in limits))
                    return replace(found, ruling=replace(found.ruling, reason=how), support=found.support | needs)
        return None

    def finding(self) -> Finding:
        cause = "it did not follow term by term, by summing or by induction, and no failure over many steps is replayed"
        if self._mean and not self._written.is_linear(self._claim, bare=False):
            cause = f"over many steps, {LINEAR}"
        elif self._stated.conditionals:
            cause = "over many steps, only total expectations are read"
        else:
            with suppress(InputError):
                if found := self._found():
                    return found
        return Finding(Ruling("unknown", reason=cause))
