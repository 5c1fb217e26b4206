"""Judges each link of a script on its own, and keeps account of what the proofs rest on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ratecert.certificates.claims.formula_counterexample import Refutation
from ratecert.certificates.claims.links import Verdict
from ratecert.certificates.core.terms import Term
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.audit.context import Context, Lemma, Support, groups
from ratecert.verify.audit.readers.proof_file.script import Chain, Link, Premise
from ratecert.verify.audit.repairs import Repair, Repairer
from ratecert.verify.formulas.deciding import Decider, Ruling
from ratecert.verify.worker import Background


@dataclass(frozen=True)
class Judged:
    """A judged link has its ruling. If it is refuted, `survives` says whether its chain's conclusion still holds.

    Where that is unknown, `survives` is None.
    """

    chain: Chain
    link: Link
    ruling: Ruling
    evidence: str | None
    survives: bool | None = None
    survival_evidence: str | None = None
    repairs: Sequence[Repair] = ()
    also: tuple[Verdict, ...] = ()


def _repairs(
    context: Context,
    refutation: Refutation,
    following: Term | None,
    first: bool,
    lemmas: Mapping[Term, Support],
    _: Progress,
) -> Sequence[Repair]:
    return Repairer(context, refutation, following, first, lemmas).repairs()


@dataclass(frozen=True)
class Finding:
    """A finding is a ruling with its support. `also` holds the certificates that it needs beside the ruling's own."""

    ruling: Ruling
    support: Support = Support()  # noqa: RUF009 - it is frozen
    context: Context | None = None
    also: tuple[Verdict, ...] = ()


class Auditor:
    def __init__(self, script: Sequence[Premise | Chain], progress: Progress) -> None:
        self._script, self._progress, self._decider = script, progress, Decider()
        self._contexts: dict[tuple[Premise, ...], Context] = {}
        self._premises: list[Premise] = []
        self._lemmas: list[Lemma] = []
        self._done, self._total = 0, sum(len(item.links) for item in script if isinstance(item, Chain))
        # No later link waits for a repair, so they are sought on the other cores.
        self._repairs = Background[Sequence[Repair]]()
        self.needed: set[Premise] = set()

    def _context(self, premises: Sequence[Premise]) -> Context:
        if tuple(premises) not in self._contexts:
            self._contexts[tuple(premises)] = Context(self._decider, premises)
        return self._contexts[tuple(premises)]

    def _follows(self, chain: Chain, claim: Term, lemmas: Sequence[Lemma]) -> Finding:
        relations = filter(None, [*(link.relation for link in chain.links), chain.conclusion])
        symbols = frozenset[str]().union(*(relation.symbols for relation in relations))
        context, *others = map(self._context, groups([*self._premises, *chain.givens], symbols))
        return Finding(*context.judge(claim, lemmas, others), context)

    def _link(self, chain: Chain, link: Link) -> Finding:
        if link.relation is None:
            return Finding(Ruling("unknown", reason=link.fault))
        return self._follows(chain, link.relation, self._lemmas)

    def _conditions(self, chain: Chain, support: Support) -> tuple[Term, ...]:
        """Return what a later use of the chain's conclusion must prove again."""
        return tuple(given.relation for given in chain.givens if given in support.premises)

    def _survives(self, chain: Chain, findings: Sequence[Finding]) -> tuple[bool | None, str | None]:
        if len(findings) == 1 or not chain.conclusion:
            return False if len(findings) == 1 else None, None
        pairs = zip(chain.links, findings, strict=True)
        sound = [Lemma((), k.relation, f.support) for k, f in pairs if k.relation and f.ruling.verdict == "proved"]
        found = self._follows(chain, chain.conclusion, [*self._lemmas, *sound])
        self.needed |= found.support.premises
        survives = {"proved": True, "refuted": False}.get(found.ruling.verdict)
        return survives, found.support.evidence if survives else None

    def _chain(self, chain: Chain) -> Iterator[Judged]:
        findings, whole = list[Finding](), Support()
        for link in chain.links:
            self._progress("auditing", self._done, self._total)
            findings.append(self._link(chain, link))
            self._done, whole = self._done + 1, whole | findings[-1].support
        verdicts = {finding.ruling.verdict for finding in findings}
        self.needed |= whole.premises
        if verdicts == {"proved"} and chain.conclusion:
            self._lemmas.append(Lemma(self._conditions(chain, whole), chain.conclusion, whole))
        survival = self._survives(chain, findings) if "refuted" in verdicts else (None, None)
        following: list[Term | None] = [*(link.relation for link in chain.links[1:]), None]
        for index, (link, found) in enumerate(zip(chain.links, findings, strict=True)):
            ruling, context = found.ruling, found.context
            if (refutation := ruling.refutation) and context:
                lemmas = context.applicable(self._lemmas, claim := refutation.statement.claims[0])
                after = following[index] if claim == link.relation else None
                self._repairs.start(partial(_repairs, context, refutation, after, index == 0, lemmas))
                yield Judged(chain, link, ruling, None, *survival)
            else:
                evidence = found.support.evidence if ruling.verdict == "proved" else None
                yield Judged(chain, link, ruling, evidence, also=found.also)

    def judge(self) -> list[Judged]:
        found: list[Judged] = []
        with self._repairs:
            for item in self._script:
                if isinstance(item, Chain):
                    found += self._chain(item)
                else:
                    self._premises.append(item)
            repairs = iter(self._repairs.answers())
        return [replace(link, repairs=next(repairs)) if link.ruling.verdict == "refuted" else link for link in found]
