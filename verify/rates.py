"""Answers a question about a rate: refute it on a witness, or prove it by SDP or by a lemma, or say why neither."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from ratecert.certificates.checker import verify_as_stored
from ratecert.certificates.claims import Certificate, Claim, Contraction, Proof, Setting
from ratecert.certificates.errors import InputError, Rejected
from ratecert.certificates.rationals import rate_text
from ratecert.solvers.progress import Progress
from ratecert.verify.lemmas import agda
from ratecert.verify.lemmas.concrete import failed_hypotheses, lemma_parameters, propose
from ratecert.verify.questions import Question
from ratecert.verify.witnesses import Slowest, slower_than, slowest


@dataclass(frozen=True)
class Finding:
    """`slowest` is the witness of every verdict. A certificate has passed the checker, as it will be stored."""

    verdict: Literal["proved", "refuted", "unknown"]
    setting: Setting
    slowest: Slowest
    engine: str
    lemma: str | None = None
    certificate: Certificate | None = None
    reason: str = ""

    @property
    def gap(self) -> Fraction:
        contraction = self.certificate and self.certificate.claim.contraction
        return 1 - contraction.rate if contraction else Fraction(0)

    def claim(self, contraction: Contraction | None = None) -> Claim:
        return Claim(self.setting, self.slowest.metric, self.slowest.limit, contraction)


def _unknown(setting: Setting, engine: str, lemma: str | None = None) -> Finding:
    return Finding("unknown", setting, slowest(setting, setting.function_class.metric_name), engine, lemma)


def _checked(finding: Finding, proof: Proof | None) -> Finding:
    """The only way to `proved`, with a proof, and to `refuted`, without."""
    contraction, multipliers = proof or (None, {})
    certificate = Certificate(finding.claim(contraction), finding.slowest.witness, multipliers)
    try:
        verify_as_stored(certificate)
    except (Rejected, InputError) as error:
        return replace(finding, reason=f"the checker turned down what the search proposed: {error}")
    return replace(finding, verdict="proved" if proof else "refuted", certificate=certificate)


def _refutation(finding: Finding, question: Question) -> Finding | None:
    setting, witness = finding.setting, finding.slowest
    if witness.limit < 1 and question.rate is not None and not question.left_out:
        slower = slower_than(setting, witness.metric, question.rate)
        return _checked(replace(finding, slowest=slower), None) if slower else None
    # The class's metric can vanish while the iterates run away: without coupling, g(x) never sees y.
    if witness.limit < 1 and witness.metric != "distance" and question.rate is None:
        witness = slowest(setting, "distance")
    if witness.limit < 1:
        return None
    reasons = [finding.reason] if finding.reason else []
    if question.left_out:
        reasons.append(f"no {' or '.join(question.left_out)} that was tried converges; this is for the steps shown")
    return _checked(replace(finding, slowest=witness, reason="; ".join(reasons)), None)


def _by_lemma(name: str, question: Question) -> Finding:
    lemma = agda.LEMMAS[name]
    p = lemma_parameters(lemma, question.given)
    setting = Setting.traced(question.method, question.class_name, {**question.given, "tau1": p.tau1, "tau2": p.tau2})
    finding, rate = _unknown(setting, "lemma", name), 1 - lemma.gap(p)
    if failures := failed_hypotheses(lemma, p):
        finding = replace(finding, reason=f"outside {name}: {'; '.join(failures)}")
    elif question.rate is not None and question.rate < rate:
        finding = replace(finding, reason=f"{name} gives only the rate {rate_text(rate)}")
    else:
        return _checked(finding, propose(lemma, setting, rate if question.rate is None else question.rate))
    return _refutation(finding, question) or finding


def _by_sdp(question: Question, progress: Progress) -> Finding:
    from ratecert.verify.sdp.backends import Solver, SolverFailure
    from ratecert.verify.sdp.search import RateSearch
    from ratecert.verify.steps import choose_steps

    solver, names = Solver(question.solver), (question.method, question.class_name, question.given)
    finding = _unknown(choose_steps(*names, solver, progress) if question.left_out else Setting.traced(*names), "sdp")
    if refuted := _refutation(finding, question):
        return refuted
    progress("solving the SDP", 0, None)
    try:
        search = RateSearch(finding.setting, 1 - finding.slowest.limit, solver)
        if question.rate is None:
            proof = search.best()
        else:
            proof = search.at(1 - question.rate) if question.rate >= finding.slowest.limit else None
        if proof:
            return _checked(finding, proof)
        best = None if question.rate is None else search.best()
    except SolverFailure as failure:
        return replace(finding, reason=f"the SDP solver failed ({failure})")
    if best is None:
        reason = "the SDP finds no V that contracts, yet no quadratic that was tried is a counterexample"
        return replace(finding, reason=f"{reason}; smaller steps may be certified")
    reason = f"the best rate that the SDP certifies at these steps is {rate_text(best[0].rate)}"
    return replace(finding, reason=reason + ("; give every step to have a rate refuted" if question.left_out else ""))


def answer(question: Question, progress: Progress) -> Finding:
    """The best proved answer of the engines that the question allows; failing that, the first engine's answer."""
    found = [_by_sdp(question, progress)] if question.by_sdp else []
    for name in question.lemmas:
        lemma = agda.LEMMAS[name]
        p = lemma_parameters(lemma, question.given)
        if not question.by_sdp or (lemma.gap(p) > found[0].gap and not failed_hypotheses(lemma, p)):
            found.append(_by_lemma(name, question))
    return max(found if question.by_sdp else reversed(found), key=lambda finding: finding.gap)
