"""Refutes a rate on a witness, or proves it by SDP or by a lemma, or says why it did neither."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

from ratecert.certificates.claims.base import Claim
from ratecert.certificates.claims.contraction import Contraction, Proof
from ratecert.certificates.claims.counterexample import Counterexample
from ratecert.certificates.claims.rate import Rate, contraction_outlook
from ratecert.certificates.format.rationals import UP, Weights, decimal_text, rate_text
from ratecert.certificates.settings.setting import Setting
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.engines.base import objection
from ratecert.verify.hints import has_linear_rates, lookaheads
from ratecert.verify.library import LEMMAS, lemmas_about
from ratecert.verify.library.proposing import lemma_contraction, proposed
from ratecert.verify.questions import Question
from ratecert.verify.targets import UNBOUNDED_START, Target, best_share
from ratecert.verify.witnesses.cones import slower_on_two_curvatures
from ratecert.verify.witnesses.slowest import (
    Slowest,
    attaining,
    disturbances,
    exact_rate,
    needs_interpolation,
    slower_than,
    slowest,
)

if TYPE_CHECKING:
    from ratecert.verify.sdp.backends import Solver
    from ratecert.verify.sdp.shapes import Shape

# A gap within this share of the witness's is not worth a larger V, or a better witness.
NEAR = Fraction(1, 500)


@dataclass(frozen=True)
class Finding:
    """A finding's `slowest` is the witness of any verdict. Its `claim` has passed the checker, as it will be stored."""

    setting: Setting
    slowest: Slowest
    engine: str
    lemma: str | None = None
    claim: Claim | None = None
    contraction: Contraction | None = None
    reason: str = ""


def _merit(contraction: Contraction | None, target: Target | None) -> tuple[Fraction | float, ...]:
    if contraction is None:
        return (-math.inf,)
    return (target.merit_of(contraction),) if target else (1 - contraction.rate, -contraction.floor)


def _unknown(setting: Setting, engine: str, lemma: str | None = None) -> Finding:
    return Finding(setting, slowest(setting, setting.metric_name), engine, lemma)


def _checked(finding: Finding, proof: Proof | None, target: Target | None = None) -> Finding:
    """Offer the checker a rate if there is a proof, and otherwise a counterexample. No other way leads to a claim."""
    contraction, multipliers = proof or (None, {})
    forecast = None
    if contraction:
        finding = replace(finding, slowest=attaining(finding.setting, finding.slowest, contraction.rate))
    if contraction and target:
        forecast = target.forecast(contraction_outlook(finding.setting, contraction))
        if forecast is None:
            reason = f"the least floor found, {decimal_text(contraction.floor, UP)}, leaves no room for the accuracy"
            return replace(finding, reason=f"{reason}: smaller steps lower it")
    limited = finding.setting, finding.slowest.metric, finding.slowest.limit, finding.slowest.witness
    claim = Rate(*limited, contraction, multipliers, forecast) if contraction else Counterexample(*limited)
    if fault := objection(claim, "what the search proposed"):
        return replace(finding, reason=fault)
    return replace(finding, claim=claim, contraction=contraction)


def _refutation(finding: Finding, question: Question) -> Finding | None:
    setting, witness = finding.setting, finding.slowest
    if witness.limit < 1 and question.rate is not None and not question.left_out:
        slower = witness if witness.limit > question.rate else slower_than(setting, witness.metric, question.rate)
        return _checked(replace(finding, slowest=slower), None) if slower else None
    # The class's metric can vanish while the iterates run away: without coupling, g(x) never sees y.
    if witness.limit < 1 and witness.metric == "gap" and question.rate is None:
        witness = slowest(setting, "distance")
    if witness.limit < 1:
        return None
    reasons = [finding.reason] if finding.reason else []
    if needs_interpolation(setting):
        reasons.append(
            "the components' gradients do not vanish at x*; for a floor, certify sgd with sigma2 and sigma2_gap"
        )
    if question.left_out:
        reasons.append(f"no {' or '.join(question.left_out)} that was tried converges; this is for the steps shown")
    return _checked(replace(finding, slowest=witness, reason="; ".join(reasons)), None)


def _lemma_steps(name: str, question: Question) -> Weights:
    lemma, target = LEMMAS[name], question.target
    if not (target and question.left_out and question.trial.has_floor):
        return lemma.completed(question.given)

    def merit(share: Fraction) -> float:
        parameters = lemma.completed(question.given, share)
        return -math.inf if lemma.failures(parameters) else target.merit_of(lemma_contraction(lemma, parameters))

    return lemma.completed(question.given, best_share(merit))


def _by_lemma(name: str, parameters: Weights, question: Question) -> Finding:
    lemma = LEMMAS[name]
    setting = question.setting(parameters)
    finding = _unknown(setting, "lemma", name)
    if failures := lemma.failures(setting.parameters):
        finding = replace(finding, reason=f"outside {name}: {'; '.join(failures)}")
    elif question.rate is not None and question.rate < (rate := 1 - lemma.gap(setting.parameters)):
        finding = replace(finding, reason=f"{name} gives only the rate {rate_text(rate)}")
    else:
        return _checked(
            finding,
            proposed(lemma, setting, setting.parameters, question.rate, start=bool(question.target)),
            question.target,
        )
    return _refutation(finding, question) or finding


def _rivals(setting: Setting, rate: Fraction | None) -> dict[str, Contraction]:
    """Return what the lemmas give at the same steps."""
    parameters = setting.parameters
    return {
        name: lemma_contraction(lemma, parameters, rate)
        for name in lemmas_about(setting.method, setting.class_name)
        if not (lemma := LEMMAS[name]).failures(parameters)
        if rate is None or 1 - rate <= lemma.gap(parameters)
    }


def _no_worse(contraction: Contraction, rival: Contraction, target: Target | None) -> bool:
    if target:
        return target.merit_of(contraction) >= target.merit_of(rival)
    return contraction.rate <= rival.rate and contraction.floor <= rival.floor


def _proof(
    finding: Finding, rate: Fraction | None, target: Target | None, solver: "Solver", shape: "Shape | None"
) -> Proof | None:
    """Seek a proof of that rate, or of the best. V looks further ahead only while there is something to gain."""
    from ratecert.verify.sdp import tradeoffs
    from ratecert.verify.sdp.backends import BREAKDOWNS
    from ratecert.verify.sdp.search import TOLERANCE, RateSearch

    setting, ceiling = finding.setting, 1 - finding.slowest.limit
    rivals = [] if target or shape else list(_rivals(setting, rate).values())
    only_rate = not (target or setting.has_floor)

    def solve(program: RateSearch, rate: Fraction | None) -> Proof | None:
        if only_rate:
            return program.best() if rate is None else program.at(1 - rate)
        return tradeoffs.best(program, target, rate, rivals)

    def tightened(program: RateSearch, loose: Proof) -> Proof:
        """Take the greatest gap exactly if it is a fraction, unless the floor or the start had to hold the gap back."""
        if 1 - loose[0].rate < program.estimate(TOLERANCE) * (1 - NEAR):
            return loose
        known = exact_rate(setting, finding.slowest)
        with suppress(*BREAKDOWNS):
            for gap in program.tight_gaps(None if known is None else 1 - known):
                tight = solve(program, 1 - gap)
                if tight and tradeoffs.merit(target, tight[0]) >= tradeoffs.merit(target, loose[0]) - TOLERANCE:
                    return tight
        return loose

    best, score = None, -math.inf
    depths = [shape.lookahead] if shape else lookaheads(setting)
    for lookahead in depths if rate is None or 1 - rate <= ceiling else ():
        program = RateSearch(setting, ceiling, solver, lookahead, start=bool(target), shape=shape)
        proof = solve(program, rate)
        if proof and (merit := tradeoffs.merit(target, proof[0])) > score + NEAR:
            best, score = tightened(program, proof) if rate is None else proof, merit
        if best and only_rate and (rate is not None or 1 - best[0].rate >= ceiling * (1 - NEAR)):
            break
    return best


def _at_least_the_lemmas(finding: Finding, proof: Proof | None, question: Question) -> tuple[Finding, Proof | None]:
    """Take a lemma's proof if it is better. Its weights can be the SDP's optimum, which a search only comes near."""
    setting, target = finding.setting, question.target
    rivals = _rivals(setting, question.rate) if setting.noise and question.lyapunov is None else {}
    name = max(rivals, key=lambda name: _merit(rivals[name], target), default=None)
    if name is None or (proof and _no_worse(proof[0], rivals[name], target)):
        return finding, proof
    return replace(finding, lemma=name), proposed(
        LEMMAS[name], setting, setting.parameters, question.rate, start=bool(target)
    )


def _with_better_witness(finding: Finding) -> Finding:
    return replace(finding, slowest=slower_on_two_curvatures(finding.setting, finding.slowest))


def _beyond_quadratics(finding: Finding, question: Question, solver: "Solver", progress: Progress) -> Finding:
    """Seek a counterexample for steps that converge on every quadratic, yet have no certificate."""
    from ratecert.verify.witnesses.cycles import find_cycle

    finding = _with_better_witness(finding)
    if finding.slowest.limit < 1 and (cycle := find_cycle(finding.setting, solver, progress)):
        finding = replace(finding, slowest=cycle)
    return _refutation(replace(finding, reason=""), question) or finding


def _by_sdp(question: Question, progress: Progress) -> Finding:
    from ratecert.verify.sdp.backends import Solver, SolverFailure
    from ratecert.verify.sdp.shapes import stated_shape
    from ratecert.verify.tuning.steps import choose_steps

    solver = Solver(question.solver)
    finding = _unknown(choose_steps(question, solver, progress) if question.left_out else question.setting({}), "sdp")
    if refuted := _refutation(finding, question):
        return refuted
    if disturbances(finding.setting):
        return replace(finding, reason="the solution is not a fixed point of this method on every member")
    if not has_linear_rates(finding.setting.function_class):
        advice = (
            "mu_mean, if the mean is strongly convex" if finding.setting.function_class.is_finite_sum else "--horizon"
        )
        reason = f"the class has members as flat as one likes, so no linear rate is sought: give {advice}"
        return _beyond_quadratics(replace(finding, reason=reason), question, solver, progress)
    progress("solving the SDP", 0, None)
    seek = partial(_proof, finding, solver=solver, shape=stated_shape(question.lyapunov, finding.setting))
    try:
        finding, proof = _at_least_the_lemmas(finding, seek(question.rate, question.target), question)
        if proof:
            near = 1 - proof[0].rate >= (1 - finding.slowest.limit) * (1 - NEAR)
            return _checked(finding if near else _with_better_witness(finding), proof, question.target)
        if question.target and seek(question.rate, None):
            return replace(finding, reason=UNBOUNDED_START)
        best = None if question.rate is None else seek(None, None)
    except SolverFailure as failure:
        return replace(finding, reason=f"the SDP solver failed ({failure})")
    if best is None:
        reason = "the SDP finds no V that contracts, yet no member that was tried is a counterexample"
        if question.lyapunov is not None:
            reason = "the inequalities of the class do not show that this V contracts and bounds the metric"
            return replace(finding, reason=f"{reason}; leave out --lyapunov to have a V found")
        return _beyond_quadratics(
            replace(finding, reason=f"{reason}; smaller steps may be certified"), question, solver, progress
        )
    finding = _with_better_witness(finding)
    with_what = "at these steps" if question.lyapunov is None else "with this V"
    reason = f"the best rate that the SDP certifies {with_what} is {rate_text(best[0].rate)}"
    if question.left_out:
        reason += "; give every step to have a rate refuted"
    return _refutation(finding, question) or replace(finding, reason=reason)


def search(question: Question, progress: Progress) -> Finding:
    """Return the best proved answer of the engines that the question allows or, failing that, the first engine's."""
    found, target = [_by_sdp(question, progress)] if question.by_sdp else [], question.target
    for name in question.lemmas:
        lemma, parameters = LEMMAS[name], _lemma_steps(name, question)
        if not question.by_sdp or (
            not lemma.failures(parameters)
            and _merit(lemma_contraction(lemma, parameters), target) > _merit(found[0].contraction, target)
        ):
            found.append(_by_lemma(name, parameters, question))
    return max(found if question.by_sdp else reversed(found), key=lambda finding: _merit(finding.contraction, target))
