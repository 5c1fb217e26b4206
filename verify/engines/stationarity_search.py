"""Bounds ALSET by its theorem or by SDP, or finds a quadratic on which it diverges."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

from ratecert.certificates.axioms.nested.constants import constants_of, curvatures, moment_factor
from ratecert.certificates.axioms.nested.setting import WHOLE, Nesting
from ratecert.certificates.checker import verify_as_stored
from ratecert.certificates.claims.divergence import Divergence
from ratecert.certificates.claims.stationarity import Stationarity
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import UP, decimal_text, rounded
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.engines.base import objection
from ratecert.verify.tuning.nested_limits import failures_text
from ratecert.verify.witnesses.nested_quadratics import divergent

BOUND_DIGITS = 6
TRIED = {"sdp": ("sdp",), "lemma": ("lemma",), None: ("sdp", "lemma")}


@dataclass(frozen=True)
class Found:
    nesting: Nesting
    bound: Stationarity | None = None
    engine: str | None = None
    reason: str | None = None
    divergence: Divergence | None = None


@dataclass(frozen=True)
class NestedQuestion:
    """A question with an `accuracy` seeks K. A T that is left out is chosen up to `most_T`."""

    nesting: Nesting
    engine: str | None
    solver: str
    accuracy: Fraction | None
    most_T: int = WHOLE["T"]

    def __post_init__(self) -> None:
        p = self.nesting
        constants_of(p.with_(N=1) if p.is_neumann and "N" not in p.parameters else p)
        for name in ("gap0", "dist0") if self.accuracy else ("gap0", "dist0", "K"):
            p[name]  # Looking up a missing parameter raises an error that names it.

    @property
    def warnings(self) -> list[str]:
        if not self.nesting.is_neumann or (r := moment_factor(self.nesting)) <= 1:
            return []
        mu, _ = curvatures(self.nesting)
        better = decimal_text((mu**2 + self.nesting["sigma2_g2"]) / mu, UP, 3)
        advice = f"; a larger l_g1, such as {better}, brings r below 1" if "r" not in self.nesting.parameters else ""
        return [f"r = {decimal_text(r, UP)} is above 1, so the noise of the Neumann series grows as r^N{advice}"]

    @property
    def has_steps(self) -> bool:
        return not self.nesting.missing_steps


def _with_steps(question: NestedQuestion, engine: str, progress: Progress) -> Nesting | str:
    """Choose the steps that are left out, and a first K too, since the best weights depend on it."""
    p, accuracy = question.nesting, question.accuracy
    whole = question.has_steps and ("eta" in p.parameters or not constants_of(p).L_yx)
    if whole and (accuracy is None or engine == "lemma"):
        return p.with_(K=1) if accuracy else p
    from ratecert.verify.tuning.nested_steps import Chooser

    chosen = Chooser(accuracy, question.most_T, progress, sharp=engine == "sdp").completed(p)
    if chosen is None and question.has_steps:
        return p.with_(**{n: 1 for n in (("K",) if whole else ("K", "eta")) if n not in p.parameters})
    if chosen is None:
        return "no values of the steps that are left out were found to give a bound"
    p, estimate = chosen
    left = max(accuracy - Fraction(estimate.floor), accuracy / 1000) if accuracy else None
    return p.with_(K=min(max(1, math.ceil(Fraction(estimate.start) / left)), WHOLE["K"])) if left else p


def _descent(question: NestedQuestion, p: Nesting, engine: str) -> Stationarity | str:
    if engine == "lemma":
        return f"outside the theorem: {failed}" if (failed := failures_text(p)) else Stationarity(p, Fraction(0))
    from ratecert.verify.engines.stationarity_sdp import best_weights
    from ratecert.verify.sdp.backends import Solver, SolverFailure

    try:
        return best_weights(p, Solver(question.solver)) or "the SDP found no weights for a descent"
    except SolverFailure as failure:
        return f"the SDP solver failed ({failure})"


def _bounded(claim: Stationarity, accuracy: Fraction | None) -> Stationarity | str:
    if accuracy:
        descent, p = claim.descent(), claim.nesting
        if descent.floor >= accuracy:
            return f"at these steps the bound never falls below {decimal_text(descent.floor, UP)}"
        K = math.ceil(descent.terms(p["gap0"], p["dist0"], Fraction(1))["start"] / (accuracy - descent.floor))
        if WHOLE["K"] < K:
            return "the accuracy would take more than 1e100 iterations"
        claim = replace(claim, nesting=p.with_(K=max(K, 1)))
    bound = rounded(sum(claim.terms().values(), Fraction(0)), BOUND_DIGITS, UP)
    claim = replace(claim, bound=min(bound, accuracy or bound))
    return objection(claim) or claim


def _by(question: NestedQuestion, engine: str, progress: Progress) -> Found:
    p = _with_steps(question, engine, progress)
    if isinstance(p, str):
        return Found(question.nesting, engine=engine, reason=p)
    claim = _descent(question, p, engine)
    claim = claim if isinstance(claim, str) else _bounded(claim, question.accuracy)
    if not isinstance(claim, str):
        return Found(claim.nesting, claim, engine)
    shown = {name: x for name, x in p.parameters.items() if name != "K" or not question.accuracy}
    return Found(replace(p, parameters=shown), engine=engine, reason=claim)


def _cost(claim: Stationarity, accuracy: Fraction | None) -> Fraction:
    return claim.nesting["K"] * claim.nesting.samples if accuracy else claim.bound


def search(question: NestedQuestion, progress: Progress) -> Found:
    """Try each engine allowed: the theorem is a point of the SDP, but at extreme scales the solver may fall short."""
    answers = []
    for engine in TRIED[question.engine]:
        try:
            answers.append(_by(question, engine, progress))
        except OverflowError:
            answers.append(Found(question.nesting, reason="the constants lie outside the range of doubles"))
    if proved := [(each, each.bound) for each in answers if each.bound]:
        return min(proved, key=lambda pair: _cost(pair[1], question.accuracy))[0]
    reasons = [each.reason or "" for each in answers]
    if question.has_steps and question.nesting["gap0"] and (witness := divergent(question.nesting)):
        try:
            verify_as_stored(witness)
            return Found(question.nesting, divergence=witness)
        except InputError as error:
            reasons.append(f"a quadratic diverges, but cannot be stored: {error}")
    elif question.has_steps:
        reasons.append("no quadratic of the class was found to diverge")
    return replace(answers[-1], engine=question.engine, reason="; ".join(dict.fromkeys(reasons)))
