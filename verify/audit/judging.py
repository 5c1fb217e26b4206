"""Judges each link of some chains, carries what is proved to later ones, and has the whole argument checked."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import NamedTuple

from ratecert.certificates import checker
from ratecert.certificates.claims import argument
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.terms import Term
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.arguments.lines import Line, inferences
from ratecert.verify.arguments.shapes import letters
from ratecert.verify.audit.findings import Finding, Judge
from ratecert.verify.audit.readers.chains import Chain, Link, Premise
from ratecert.verify.audit.repairs import Repair, repairs_of
from ratecert.verify.worker import Background


@dataclass(frozen=True)
class Judged:
    """A judged link has its finding. If it is refuted, `survives` says whether its chain's conclusion still holds.

    Where that is unknown, `survives` is None.
    """

    chain: Chain
    link: Link
    finding: Finding
    evidence: str | None
    survives: bool | None = None
    survival_evidence: str | None = None
    repairs: Sequence[Repair] = ()


class Advice(NamedTuple):
    """The advice on a refuted link is its smallest counterexample and its repairs."""

    part: argument.Part
    repairs: Sequence[Repair]

    def given_to(self, link: Judged) -> Judged:
        small = replace(link.finding, parts=(self.part, *link.finding.parts[1:]), rough=None)
        return replace(link, finding=small, repairs=self.repairs)


def certified(judge: Judge, findings: Sequence[Finding]) -> argument.Argument | None:
    """Return the proved and the refuted claims as one argument, once the checker has replayed all of it."""
    lines, numbers = inferences(finding.line for finding in findings if finding.line)
    links = []
    for finding in findings:
        if finding.claim and finding.line:
            held = tuple(dict.fromkeys(premise.formula for premise in finding.claim.held))
            links.append(argument.Link(held, finding.claim.formula, judge.vouched(finding.line), numbers[finding.line]))
        elif finding.claim and finding.parts:
            met = tuple(hypothesis for part in finding.parts for hypothesis in part.hypotheses)
            links.append(argument.Link(met, finding.claim.formula, parts=finding.parts))
    if links:
        checker.verify(whole := argument.Argument(links, lines))
    return whole if links else None


class Auditor:
    """After `judge`, `needed` holds the premises that some proof rests on, and `argument` all that was decided."""

    def __init__(self, chains: Sequence[Chain], progress: Progress) -> None:
        self._chains, self._progress, self._judge = chains, progress, Judge()
        self._lemmas, self._findings = list[Line](), list[Finding]()
        self._done, self._total = 0, sum(len(chain.links) for chain in chains)
        # No later link waits for a small counterexample or a repair, so they are sought on the other cores.
        self._advice = Background[Advice]()
        self.needed: set[Premise] = set()
        self.argument: argument.Argument | None = None

    def _kept(self, finding: Finding) -> Finding:
        if finding.line and finding.claim:
            used = (premise for premise in finding.claim.held if premise.formula in finding.line.assumptions)
            self.needed.update(source for premise in used for source in premise.sources or [premise])
        return finding

    def _link(self, link: Link) -> tuple[Finding, str | None]:
        """Judge a link, and say on what evidence. Each of its conditions is checked first, and may then help."""
        if not link.claims:
            return Finding(reason=link.fault), None
        found = list[Finding]()
        for claim in link.claims:
            finding = self._kept(self._judge.finding(claim, [*self._lemmas, *filter(None, (f.line for f in found))]))
            found.append(finding if finding.line else finding.noted(claim.role and f"this is of {claim.role}"))
        if failed := [finding for finding in found if not finding.line]:
            self._findings.append(worst := max(reversed(failed), key=lambda finding: finding.verdict == "refuted"))
            return worst, None
        self._findings += found
        return found[-1], max(self._judge.evidence(finding.line) for finding in found if finding.line)

    def _lemma(self, chain: Chain, lines: Sequence[Line]) -> Line:
        """Join the links, make conditions of the hypotheses that end with the chain, and generalise its indices."""
        derive, line = self._judge.derive, reduce(partial(self._judge.derive, "transitive"), lines)
        held = {premise.formula: premise for link in chain.links for claim in link.claims for premise in claim.held}
        used = [premise for formula, premise in held.items() if formula in line.assumptions]
        conditions = [premise.formula for premise in used if premise.is_local or letters([premise.formula])]
        line = derive.discharged(
            line, sorted(conditions, key=lambda formula: not formula.symbols <= {k.name for k in letters([formula])})
        )
        return derive.generalised(line, [letter for letter in letters([line.formula]) if not letter.random])

    def _survives(self, chain: Chain, findings: Sequence[Finding]) -> tuple[bool | None, str | None]:
        if len(findings) == 1 or not chain.conclusion:
            return False if len(findings) == 1 else None, None
        sound = [finding.line for finding in findings if finding.line]
        found = self._kept(self._judge.finding(chain.conclusion, [*self._lemmas, *sound]))
        return {"proved": True, "refuted": False}.get(found.verdict), self._judge.evidence(
            found.line
        ) if found.line else None

    def _advise(self, finding: Finding, following: Term | None, is_first: bool, _: Progress) -> Advice:
        small = self._judge.simplified(finding)
        return Advice(small.parts[0], repairs_of(self._judge, small, following, is_first, self._lemmas))

    def _chain(self, chain: Chain) -> Iterator[Judged]:
        judged = list[tuple[Finding, str | None]]()
        for link in chain.links:
            self._progress("auditing", self._done, self._total)
            judged.append(self._link(link))
            self._done += 1
        findings = [finding for finding, _ in judged]
        lines = [finding.line for finding in findings if finding.line]
        survival = self._survives(chain, findings) if any(finding.parts for finding in findings) else (None, None)
        following: list[Term | None] = [*(link.relation for link in chain.links[1:]), None]
        for index, (link, (finding, evidence)) in enumerate(zip(chain.links, judged, strict=True)):
            if finding.parts:
                after = following[index] if finding.claim is link.claims[-1] else None
                self._advice.start(partial(self._advise, finding, after, index == 0))
            yield Judged(chain, link, finding, evidence, *(survival if finding.parts else (None, None)))
        if len(lines) == len(findings) and (chain.conclusion or len(lines) == 1):
            with suppress(InputError, Rejected):
                self._lemmas.append(self._lemma(chain, lines))

    def judge(self) -> list[Judged]:
        with self._advice:
            rough = [link for chain in self._chains for link in self._chain(chain)]
            advice = iter(self._advice.answers())
        found = [next(advice).given_to(link) if link.finding.parts else link for link in rough]
        small = (link.finding for link in found if link.finding.parts)
        self.argument = certified(self._judge, [next(small) if each.parts else each for each in self._findings])
        return found
