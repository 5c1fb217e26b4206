"""The one place that accepts a proof. It takes weights from a certificate and rebuilds all else from the claim."""

from collections.abc import Mapping

from ratecert.certificates.algebra import is_semidefinite
from ratecert.certificates.claims import Certificate, Contraction, Setting, Weights
from ratecert.certificates.errors import Rejected, quoted
from ratecert.certificates.formulas.derivations import Derivation, verify_derivation
from ratecert.certificates.formulas.points import Refutation, verify_refutation
from ratecert.certificates.obligations import Obligation, obligations
from ratecert.certificates.replay import modes
from ratecert.certificates.sequences import has_root_outside
from ratecert.certificates.storage import Stored, dumps, loads


def verify(stored: Stored) -> None:
    """Return only if the evidence establishes the claim; otherwise raise `Rejected` with the reason."""
    if isinstance(stored, Certificate):
        _verify_rate(stored)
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
    if setting.recurrence != Setting.traced(setting.method, setting.class_name, setting.parameters).recurrence:
        raise Rejected(f"the recurrence is not that of {setting.method} at these steps")
    # Any metric can show that the iterates do not converge, but only the class's own speaks of rates.
    if claim.metric != setting.function_class.metric_name and (claim.contraction or claim.limit < 1):
        raise Rejected(f"a rate on {setting.class_name} is stated for the {setting.function_class.metric_name}")
    if claim.contraction is not None:
        verify_contraction(claim.contraction, obligations(setting), certificate.multipliers)
    elif certificate.multipliers or claim.limit <= 0:
        raise Rejected("a counterexample has a positive limit and no multipliers")
    polynomial = modes(setting, certificate.witness, claim.metric)
    if claim.limit < 0 or (claim.limit > 0 and not has_root_outside(polynomial, claim.limit)):
        raise Rejected("on the witness the method is faster than the claimed limit")


def verify_contraction(
    contraction: Contraction, owed: Mapping[str, Obligation], multipliers: Mapping[str, Weights]
) -> None:
    """Each goal must be a nonnegative combination of facts plus a sum of squares.

    Then V' <= rate V and V >= metric at every state, and V_k <= rate^k V_0 follows because rate >= 0.
    """
    if not 0 <= contraction.rate < 1:
        raise Rejected("the rate must be at least 0 and below 1")
    if contraction.floor < 0:
        raise Rejected("the floor is negative")
    if set(multipliers) != set(owed):
        raise Rejected(f"the evidence must have multipliers for exactly: {', '.join(owed)}")
    for name, obligation in owed.items():
        for fact, weight in multipliers[name].items():
            if weight < 0:
                raise Rejected(f"in {name}, the multiplier of {quoted(fact)} is negative")
        remainder = obligation.remainder(contraction, multipliers[name])
        if remainder.values:
            raise Rejected(f"in {name}, the function value {min(remainder.values)} does not cancel")
        for space in sorted({space for space, _, _ in remainder.products}):
            if not is_semidefinite(remainder.matrix(space)):
                raise Rejected(f"in {name}, what remains in the space of {space} is not a sum of squares")
