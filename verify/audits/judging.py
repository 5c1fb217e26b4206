"""Judges each link of a script on its own, and keeps account of what the proofs rest on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ratecert.certificates.formulas.points import Refutation
from ratecert.certificates.formulas.tree import Node
from ratecert.solvers.progress import Progress
from ratecert.verify.audits.context import Context, Lemma, Support, groups
from ratecert.verify.audits.repairs import Repair, Repairer
from ratecert.verify.audits.script import Chain, Link, Premise
from ratecert.verify.formulas.deciding import Decider, Ruling
from ratecert.verify.worker import Background


@dataclass(frozen=True)
class Judged:
    """If refuted, `survives` says whether the chain's conclusion holds all the same; None if that is unknown."""

    chain: Chain
    link: Link
    ruling: Ruling
    evidence: str | None
    survives: bool | None = None
    survival_evidence: str | None = None
    repairs: Sequence[Repair] = ()


def _repairs(
    context: Context,
    refutation: Refutation,
    following: Node | None,
    first: bool,
    lemmas: Mapping[Node, Support],
    _: Progress,
) -> Sequence[Repair]:
    return Repairer(context, refutation, following, first, lemmas).repairs()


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

    def _chain(self, chain: Chain) -> Iterator[Judged]:
        relations = [link.relation for link in chain.links]
        symbols = frozenset[str]().union(*(relation.symbols for relation in relations if relation))
        symbols |= chain.conclusion.symbols if chain.conclusion else frozenset()
        context, *others = map(self._context, groups([*self._premises, *chain.givens], symbols))
        rulings: list[tuple[Ruling, Support]] = []
        for link in chain.links:
            self._progress("auditing", self._done, self._total)
            unread = Ruling("unknown", reason=link.fault), Support()
            rulings.append(context.judge(link.relation, self._lemmas, others) if link.relation else unread)
            self._done += 1
        verdicts, whole = {ruling.verdict for ruling, _ in rulings}, Support()
        for _, support in rulings:
            whole |= support
        self.needed |= whole.premises
        conditions = tuple(given.relation for given in chain.givens if given in whole.premises)
        if verdicts == {"proved"} and chain.conclusion:
            self._lemmas.append(Lemma(conditions, chain.conclusion, whole))
        survives: bool | None = False if len(relations) == 1 else None
        survival_evidence = None
        if "refuted" in verdicts and chain.conclusion and len(relations) > 1:
            sound = [
                Lemma((), r, s)
                for r, (ruling, s) in zip(relations, rulings, strict=True)
                if r and ruling.verdict == "proved"
            ]
            ruling, support = context.judge(chain.conclusion, [*self._lemmas, *sound], others)
            survives = {"proved": True, "refuted": False}.get(ruling.verdict)
            survival_evidence = support.evidence if survives else None
            self.needed |= support.premises
        following: list[Node | None] = [*relations[1:], None]
        for index, (link, (ruling, support)) in enumerate(zip(chain.links, rulings, strict=True)):
            if isinstance(ruling.stored, Refutation):
                lemmas = context.applicable(self._lemmas, ruling.stored.statement.claims[0])
                self._repairs.start(partial(_repairs, context, ruling.stored, following[index], index == 0, lemmas))
                yield Judged(chain, link, ruling, None, survives, survival_evidence)
            else:
                yield Judged(chain, link, ruling, support.evidence if ruling.verdict == "proved" else None)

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
