"""From a certificate to what a run is held to, and from a broken bound back to its likely cause."""

from collections.abc import Mapping
from dataclasses import replace

from ratecert.certificates.axioms.cited import Citation
from ratecert.certificates.axioms.cited.base import FiniteSum
from ratecert.certificates.claims.decay import Decay
from ratecert.certificates.claims.rate import Certificate, Contraction
from ratecert.certificates.methods.recurrence import State, iterate
from ratecert.certificates.settings.setting import Setting
from ratecert.results.certification import Certification
from ratecert.results.run import Run
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.monitors.diagnosis import Suspect, diagnose
from ratecert.solvers.monitors.guarantees import Geometric, Harmonic, Promise
from ratecert.solvers.problems.sampling import Sampling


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
