"""Puts each kind of certificate in the terms in which an optimiser is tried."""

from ratecert.certificates.axioms.classes import FINITE
from ratecert.certificates.core.errors import InputError
from ratecert.results.certification import Certification
from ratecert.testing.subjects.drawn import Drawn
from ratecert.testing.subjects.epochs import Epochs
from ratecert.testing.subjects.steps import Steps

# An optimiser can be held to these kinds of claim, and to one about a nested problem.
SUBJECTS: dict[str, type[Steps | Epochs]] = {
    **dict.fromkeys(("rate", "horizon", "instance", "decay"), Steps),
    "theorem": Epochs,
}
# No test problems are fitted to classes that have these in their names.
UNTESTED = ("{", "relatively-smooth", "blockwise", "inexact", "bounded-indicator")


def subject_of(certified: Certification) -> Steps | Epochs:
    kind = certified._answer.kind if certified._answer else ""
    if kind not in SUBJECTS:
        raise InputError(f"{certified.method}'s bound is of a kind that no optimiser can be held to")
    if any(name in certified.class_ for name in UNTESTED):
        raise InputError(f"no optimiser can be held to a bound on the class {certified.class_}: use run")
    if certified.class_.startswith(FINITE):
        return Drawn(certified)
    subject = SUBJECTS[kind](certified)
    if isinstance(subject, Steps) and not subject.setting.is_linear:
        raise InputError(f"{certified.method} calls an oracle that an optimiser under test cannot be given: use run")
    return subject
