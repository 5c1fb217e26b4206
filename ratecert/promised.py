"""From a certificate to what a run is held to, and from a broken bound back to its likely cause."""

from collections.abc import Mapping
from dataclasses import replace

from ratecert.certificates.claims import Certificate, Contraction
from ratecert.certificates.decays import Decay
from ratecert.certificates.recurrence import State, iterate
from ratecert.certificates.settings import Setting
from ratecert.certificates.theorems import Citation
from ratecert.certificates.theorems.base import FiniteSum
from ratecert.certification import Certification
from ratecert.outcome import Run
from ratecert.solvers.diagnosis import Suspect, diagnose
from ratecert.solvers.floats import Floats
from ratecert.solvers.promises import Geometric, Harmonic, Promise
from ratecert.solvers.sampling import Sampling


def setting_of(certified: Certification) -> Setting:
    assert certified._setting is not None
    return certified._setting


def contraction_of(certified: Certification) -> Contraction | None:
    stored = certified._stored
    if isinstance(stored, Decay):
        return stored.contraction(stored.schedule.gamma)
    return stored.claim.contraction if isinstance(stored, Certificate) else None


def promise_of(certified: Certification) -> Promise | None:
    stored, contraction = certified._stored, contraction_of(certified)
    if isinstance(stored, Decay):
        return Harmonic(stored)
    if isinstance(stored, Citation):
        return Geometric(stored.rate, period=stored.theorem.period)
    return Geometric(contraction.rate, contraction.floor) if contraction else None


def suspect_of(
    certified: Certification, sampling: Sampling, start: Mapping[str, Floats], final: State
) -> Suspect | None:
    """`start` is by space."""
    claim = certified._rule if isinstance(certified._rule, FiniteSum) else setting_of(certified)
    last = {space: sampling.problem.backend.to_host(iterate(final, space).array) for space in start}
    return diagnose(sampling, claim, start, last)


def with_suspect(result: Run, sampling: Sampling, start: Mapping[str, Floats], final: State) -> Run:
    if result.verdict != "violated" or result.certification is None:
        return result
    suspect = suspect_of(result.certification, sampling, start, final)
    return replace(result, suspect=suspect.text if suspect else None)
