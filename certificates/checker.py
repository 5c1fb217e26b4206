"""The one place that accepts a proof. It takes weights from a certificate and rebuilds all else from the claim."""

from collections.abc import Mapping

from ratecert.certificates.axioms.cited import Citation, verify_citation
from ratecert.certificates.claims.decay import Decay, verify_decay
from ratecert.certificates.claims.forecasts import contraction_outlook, verify_forecast
from ratecert.certificates.claims.obligations import Obligation, obligations
from ratecert.certificates.claims.rate import MAX_LOOKAHEAD, Bound, Certificate, Contraction
from ratecert.certificates.claims.stationarity import Stationarity, verify_stationarity
from ratecert.certificates.core.derivations import Derivation, verify_derivation
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.methods.recurrence import MAX_CALLS
from ratecert.certificates.settings.setting import Setting, Weights
from ratecert.certificates.settings.unroll import require_measure, unknown_run, verify_upper_bound
from ratecert.certificates.storage import Stored, dumps, loads
from ratecert.certificates.witnesses.nested_quadratic import Divergence, verify_divergence
from ratecert.certificates.witnesses.points import Refutation, verify_refutation
from ratecert.certificates.witnesses.replay import attained, is_as_slow


def verify(stored: Stored) -> None:
    """Return only if the evidence establishes the claim; otherwise raise `Rejected` with the reason."""
    if isinstance(stored, Certificate):
        _verify_rate(stored)
    elif isinstance(stored, Bound):
        _verify_bound(stored)
    elif isinstance(stored, Decay):
        verify_decay(stored)
    elif isinstance(stored, Citation):
        verify_citation(stored)
    elif isinstance(stored, Stationarity):
        verify_stationarity(stored)
    elif isinstance(stored, Divergence):
        verify_divergence(stored)
    elif isinstance(stored, Derivation):
        verify_derivation(stored)
    elif isinstance(stored, Refutation):
        verify_refutation(stored)
    else:
        for link in stored:
            verify(link)


def verify_as_stored(stored: Stored) -> None:
    """What a user's `check` would do with the file, so that no answer rests on what a file cannot hold."""
    verify(loads(dumps(stored)))


def _verify_rate(certificate: Certificate) -> None:
    claim, setting = certificate.claim, certificate.claim.setting
    setting.verify(None)
    # The distance can show that the iterates do not converge, but only the class's own metric speaks of rates.
    if claim.metric != setting.function_class.metric_name and (
        claim.contraction or claim.limit < 1 or claim.metric != "distance"
    ):
        raise Rejected(f"a rate on {setting.class_name} is stated for the {setting.function_class.metric_name}")
    if contraction := claim.contraction:
        require_lookahead(setting, contraction.lookahead)
        owed = obligations(setting, contraction.lookahead, start=contraction.start is not None)
        verify_contraction(contraction, owed, certificate.multipliers)
        if claim.limit > contraction.rate and not contraction.floor:
            raise Rejected("the rate is below the limit that the same claim sets to it")
        if claim.forecast:
            verify_forecast(claim.forecast, contraction_outlook(setting, contraction))
    elif certificate.multipliers or claim.forecast or claim.limit <= 0:
        raise Rejected("a counterexample has a positive limit and no multipliers")
    witness = certificate.witness
    if claim.limit < 0 or not (
        is_as_slow(setting, witness, claim.metric, claim.limit) if witness else claim.limit == 0
    ):
        raise Rejected("on the witness the method is faster than the claimed limit")


def require_lookahead(setting: Setting, lookahead: int) -> None:
    if not (1 <= lookahead <= MAX_LOOKAHEAD and lookahead * len(setting.recurrence.calls) <= MAX_CALLS):
        raise Rejected(f"V may look 1 to {MAX_LOOKAHEAD} steps ahead, and at {MAX_CALLS} oracle calls")


def verify_contraction(
    contraction: Contraction, owed: Mapping[str, Obligation], multipliers: Mapping[str, Weights]
) -> None:
    """With E V' <= rate V + (1 - rate) floor at every state, E V_k <= rate^k V_0 + floor follows, as rate >= 0."""
    if not 0 <= contraction.rate < 1:
        raise Rejected("the rate must be at least 0 and below 1")
    if contraction.floor < 0 or (contraction.start or 0) < 0:
        raise Rejected("the floor or the start is negative")
    if set(multipliers) != set(owed):
        raise Rejected(f"the evidence must have multipliers for exactly: {', '.join(owed)}")
    for name, obligation in owed.items():
        obligation.verify(name, contraction, multipliers[name])


def _verify_bound(bound: Bound) -> None:
    setting, measure = bound.setting, bound.measure
    setting.verify(measure.horizon)
    require_measure(setting.function_class, measure)
    verify_upper_bound(bound, *unknown_run(setting, measure))
    if bound.limit > bound.at_size:
        raise Rejected("the bound is below the limit that the same claim sets to it")
    if not 0 <= bound.limit <= (attained(setting, measure, bound.witness) if bound.witness else 0):
        raise Rejected("on the witness the method does better than the claimed limit")
