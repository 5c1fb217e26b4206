"""Exact convergence-rate certificates, and solver runs held to them.

Each name is imported when it is first used, since pytest loads this package for every suite. PYTEST_DONT_REWRITE
"""

from importlib import import_module as _import_module
from pathlib import Path as _Path
from typing import TYPE_CHECKING

# In a checkout this folder hides any installed copy, and the other three layers stand beside it.
_checkout = _Path(__file__).parent.parent
if (_checkout / "pyproject.toml").is_file() and (_checkout / "verify").is_dir():
    __path__.append(str(_checkout))

_MODULES = {
    "auditing": ("Audit", "Step", "audit"),
    "certificates.errors": ("InputError",),
    "certification": ("Certification",),
    "certifying": ("certify",),
    "checking": ("Check", "check"),
    "comparing": ("Comparison", "compare"),
    "explaining.explanation": ("Explanation", "explain"),
    "lemmas": ("LemmaProof", "lemma"),
    "listing": ("list_",),
    "testing.obedience": ("Disobeyed", "Obedience"),
    "testing.obeying": ("assert_obeys",),
    "outcome": ("Run",),
    "proving": ("Proof", "prove"),
    "running": ("run",),
    "solvers.problems.stated": ("Bilevel", "Objective", "Problem"),
    "sweeping.sweeps": ("sweep",),
    "sweeping.tables": ("Sweep",),
    "tightening": ("Tightening", "tighten"),
}
__all__ = [
    "Audit",
    "Bilevel",
    "Certification",
    "Check",
    "Comparison",
    "Disobeyed",
    "Explanation",
    "InputError",
    "LemmaProof",
    "Obedience",
    "Objective",
    "Problem",
    "Proof",
    "Run",
    "Step",
    "Sweep",
    "Tightening",
    "assert_obeys",
    "audit",
    "certify",
    "check",
    "compare",
    "explain",
    "lemma",
    "list_",
    "prove",
    "run",
    "sweep",
    "tighten",
]

if TYPE_CHECKING:
    from ratecert.auditing import Audit, Step, audit
    from ratecert.certificates.errors import InputError
    from ratecert.certification import Certification
    from ratecert.certifying import certify
    from ratecert.checking import Check, check
    from ratecert.comparing import Comparison, compare
    from ratecert.explaining.explanation import Explanation, explain
    from ratecert.lemmas import LemmaProof, lemma
    from ratecert.listing import list_
    from ratecert.outcome import Run
    from ratecert.proving import Proof, prove
    from ratecert.running import run
    from ratecert.solvers.problems.stated import Bilevel, Objective, Problem
    from ratecert.sweeping.sweeps import sweep
    from ratecert.sweeping.tables import Sweep
    from ratecert.testing.obedience import Disobeyed, Obedience
    from ratecert.testing.obeying import assert_obeys
    from ratecert.tightening import Tightening, tighten
else:

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(_import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
