"""Judges the links of a document. What an author may have meant otherwise is never called a slip."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ratecert.certificates.claims.links import Verdict
from ratecert.certificates.core.terms import SCALAR, Term, WrittenStatement, build, named, number
from ratecert.certificates.text.formula import counterexample_document, counterexample_text
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.audit.context import Context, Lemma, Support, groups
from ratecert.verify.audit.induction import LINEAR, RANGE, Unrolling
from ratecert.verify.audit.judging import Auditor, Finding
from ratecert.verify.audit.premises import Grounds, is_stochastic, sources
from ratecert.verify.audit.readers.latex.facts import Reach
from ratecert.verify.audit.readers.latex.indices import Indices
from ratecert.verify.audit.readers.latex.script import Claim, Row, Script
from ratecert.verify.audit.readers.proof_file.script import Chain, Link, Premise
from ratecert.verify.formulas.deciding import CONTRADICTORY, SEARCHING, Decider, Ruling


def _unknown(reason: str) -> Finding:
    return Finding(Ruling("unknown", reason=reason))


def _noted(found: Finding, note: str | None) -> Finding:
    reason = "; ".join(filter(None, [found.ruling.reason, note])) or None
    return replace(found, ruling=replace(found.ruling, reason=reason))


def _is_nested_mean(node: Term) -> bool:
    return node.op == "E" and any(part.op == "E" for part in node.args[0].walk())


def _look_alikes(claim: Claim) -> Iterator[str]:
    """Yield a doubt for each two spellings that may mean one thing and that no hypothesis relates."""
    hypotheses = [held.premise.relation.symbols for held in claim.held]
    names, seen = claim.relation.symbols.union(*hypotheses), dict[str, str]()
    for name in sorted(names):
        other = seen.setdefault(re.sub(r"^var|_up|_of\d", "", name).replace("_ast", "_star"), name)
        pair = {name, other}
        if other != name and pair & claim.relation.symbols and not any(pair <= each for each in hypotheses):
            yield f"{other} and {name} are read as different, and may be meant as one"


class PaperAuditor(Auditor):
    def __init__(self, script: Script, progress: Progress) -> None:
        super().__init__(script.chains, progress)
        self._names, self._indices, self._without_chance = script.names, Indices(script.names), Decider()
        rows = (row for chain in script.chains for row in chain.links if isinstance(row, Row))
        self._conditionals = {held.premise: held.conditionals for r in rows for c in r.claims for held in c.held}

    def _setting(self, claim: Term, premises: Sequence[Premise]) -> tuple[Context, list[Context]]:
        context, *others = map(self._context, groups(premises, claim.symbols))
        return context, others

    def _at_whole_numbers(self, ruling: Ruling, context: Context) -> Ruling | None:
        """Seek a counterexample in which the counters of steps are whole, if they are not in the one at hand."""
        if (refutation := ruling.refutation) is None:
            return None
        statement, values = refutation.statement, counterexample_document(refutation)["values"]
        letters = sorted(self._names.usage.counters & values.keys())
        for count in () if all(str(values[letter]).isdecimal() for letter in letters) else (1, 0, 2, 10):
            whole = tuple(build("=", named(letter, SCALAR), number(count)) for letter in letters)
            found = context.decider.decide(WrittenStatement(statement.hypotheses + whole, statement.claims), SEARCHING)
            if found.verdict == "refuted":
                return found
        return None

    def _in_one_step(
        self, claim: Claim, row: Row, lemmas: Sequence[Lemma], *, loosely: bool = False, briefly: bool = False
    ) -> Finding:
        """Judge the claim within one step. A proof is sought among few premises; a counterexample must meet all."""
        grounds, relation = Grounds(self._indices, row.facts, self._context), claim.relation
        stated = [held.premise for held in claim.held]
        premises = stated + grounds.instances(sources(claim, lemmas, self._indices, loosely=loosely), [relation])
        reaches = [Reach.NOTHING]
        if row.facts:
            reaches += [Reach.TWO_POINTS] if briefly else [Reach.TWO_POINTS, Reach.INTERPOLATING]
        for reach in reaches:
            context, others = self._setting(relation, grounds.completed([relation], premises, reach=reach))
            if reach == reaches[-1] and not briefly:
                ruling, support = context.judge(relation, lemmas, others)
                break
            helping = context.applicable(lemmas, relation) if context.inhabited else {}
            if context.inhabited and (short := context.at_once(relation, list(helping))):
                ruling, support = short, context.support(short, helping)
                break
        else:
            return _unknown("no short proof was found")
        ruling = self._at_whole_numbers(ruling, context) or ruling
        used = sorted({premise.name for premise in support.premises if premise.kind == "derived" and premise.name})
        return _noted(Finding(ruling, grounds.traced(support), context), f"with {', '.join(used)}" if used else None)

    def _doubts(self, claim: Claim, row: Row, lemmas: Sequence[Lemma], values: Mapping[str, Any]) -> Iterator[str]:
        yield from filter(None, [row.doubt])
        for letter in sorted(self._names.usage.counters & values.keys()):
            if not str(values[letter]).isdecimal():
                yield f"{letter} counts steps, and no failure was found at a whole number"
        if is_stochastic(claim.relation) and not self._names.usage.declares_random:
            yield "nothing is declared random, so all that stands under E was taken to be: write % ratecert: random G"
        yield from _look_alikes(claim)
        cited = {fact.function for fact in row.facts}
        for symbol in self._indices.symbols(claim.relation):
            plain = replace(symbol, stem=symbol.stem.removeprefix("grad_"))
            if plain not in cited and any(plain.family == function.family for function in cited):
                yield f"a standard fact holds only of the function that it names, and not of {plain.name}"
        minimised = {fact.function.name for fact in row.facts if fact.name == "minimiser"}
        for function in {fact.function.name for fact in row.facts} - minimised:
            calls = (node for node in claim.relation.walk() if node.name in (function, f"grad_{function}"))
            if any(calls) and any(re.search("_star|_ast", n.name) for n in claim.relation.walk() if n.vector):
                yield f"if the starred point is a minimiser, write % ratecert: cite minimiser({function}, x^*)"
        if sources(claim, lemmas, self._indices) != sources(claim, lemmas, self._indices, loosely=True):
            found = self._in_one_step(claim, row, lemmas, loosely=True)
            if found.ruling.verdict == "proved":
                yield rf"it holds {found.ruling.reason}: if that assumption is for every step, end it with \forall k"

    def _misreading(self, claim: Claim, support: Support) -> str | None:
        """Say why the proof may mislead, if so: it took every expectation as the same one, given the iterate."""
        if len(claim.conditionals.union(*(self._conditionals.get(p, ()) for p in support.premises))) > 1:
            return "its proof mixes expectations with different conditions"
        stated = (p for p in support.premises if self._conditionals.get(p) == frozenset() and p.name != "unbiased")
        if claim.conditionals and any(node.op == "E" for premise in stated for node in premise.relation.walk()):
            return "a hypothesis on a total expectation says nothing of a conditional one: write its condition too"
        if self._indices.mixes_steps(claim.relation):
            return "an expectation holds iterates of different steps, and it is not known which comes first"
        total = [premise.relation for premise in support.premises if not self._conditionals.get(premise)]
        if not claim.conditionals or any(map(_is_nested_mean, claim.relation.walk())):
            total.append(claim.relation)
        if any(map(self._indices.has_total_mean, total)) and not self._indices.is_linear(claim.relation, bare=False):
            return f"an expectation over the whole run is used, so {LINEAR}"
        return None

    def _claim(self, claim: Claim, row: Row, lemmas: Sequence[Lemma]) -> Finding:
        unrolling = Unrolling(self._names, claim, lemmas, row.facts, self._without_chance)
        if unrolling.applies and (unrolled := unrolling.finding()).ruling.verdict == "proved":
            context, others = self._setting(claim.relation, [held.premise for held in claim.held])
            void = any(self._decider.contradictory(each.hypotheses) for each in (context, *others))
            return _unknown(CONTRADICTORY) if void else unrolled
        if unrolling.applies and self._indices.sums(claim.relation):
            return unrolled
        found = self._in_one_step(claim, row, lemmas, briefly=unrolling.applies)
        if found.ruling.verdict == "proved":
            if cause := self._misreading(claim, found.support):
                return _unknown(cause)
            # A later link that uses this one must know its condition.
            mark = Premise("conditional", "", row.line, claim.relation, {})
            self._conditionals[mark] = claim.conditionals
            return replace(found, support=found.support | Support(frozenset([mark]))) if claim.conditionals else found
        if unrolling.applies:
            return unrolled
        if found.ruling.refutation is None:
            return found
        point = counterexample_document(found.ruling.refutation)
        if doubt := next(self._doubts(claim, row, lemmas, point["values"]), None):
            return _unknown(f"{doubt}; as it stands, {counterexample_text(point, 0).partition('; --json')[0]}")
        return found

    def _follows(self, chain: Chain, claim: Term, lemmas: Sequence[Lemma]) -> Finding:
        row = chain.links[-1]
        assert isinstance(row, Row)
        return self._claim(replace(row.claims[-1], relation=claim), row, lemmas)

    def _link(self, chain: Chain, link: Link) -> Finding:
        """Judge a row. Each of its conditions is checked first, and may then help."""
        assert isinstance(link, Row)
        if not link.claims:
            return super()._link(chain, link)
        lemmas, support, failed, also = list(self._lemmas), Support(), list[Finding](), tuple[Verdict, ...]()
        for claim in link.claims:
            found = self._claim(claim, link, lemmas)
            if found.ruling.verdict != "proved":
                failed.append(_noted(found, claim.role and f"this is of {claim.role}"))
            elif claim.role:
                lemmas.append(Lemma((), claim.relation, found.support))
                support, also = support | found.support, (*also, *filter(None, [found.ruling.stored]))
        if failed:
            return max(reversed(failed), key=lambda each: each.ruling.verdict == "refuted")
        return _noted(replace(found, support=support | found.support, also=(*also, *found.also)), link.note)

    def _conditions(self, chain: Chain, support: Support) -> tuple[Term, ...]:
        """Return what a later use of the conclusion must prove again. Only a citation stays in force for good."""
        rows = (row for row in chain.links if isinstance(row, Row))
        held = dict.fromkeys(held.premise for row in rows for claim in row.claims for held in claim.held)
        used = [premise for premise in held if premise in support.premises and premise.kind != "cite"]
        used += sorted((p for p in support.premises if p.kind == RANGE), key=lambda p: p.relation.spelling)
        return tuple(premise.relation for premise in used)
