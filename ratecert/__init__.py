"""Certifies convergence rates exactly, and holds solver runs to the certificates.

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
    "api.audit.command": ("audit",),
    "api.certify": ("certify",),
    "api.check": ("check",),
    "api.check_problem": ("check_problem",),
    "api.compare": ("compare",),
    "api.explain": ("explain",),
    "api.from_optax": ("from_optax",),
    "api.from_pepit": ("from_pepit",),
    "api.from_torch": ("from_torch",),
    "api.lemma": ("lemma",),
    "api.list": ("list_",),
    "api.prove": ("prove",),
    "api.question": ("Question",),
    "api.run.command": ("run",),
    "api.sweep.command": ("sweep",),
    "api.theorem": ("theorem",),
    "api.tighten": ("tighten",),
    "certificates.core.errors": ("InputError",),
    "results.audit": ("Audit", "Step"),
    "results.certification": ("Certification",),
    "results.check": ("Check",),
    "results.comparison": ("Comparison",),
    "results.explanation": ("Explanation",),
    "results.lemma_proof": ("LemmaProof",),
    "results.problem_check": ("ProblemCheck",),
    "results.proof": ("Proof",),
    "results.run": ("Run",),
    "results.sweep": ("Sweep",),
    "results.theorem_proof": ("TheoremProof",),
    "results.tightening": ("Tightening",),
    "solvers.problems.stated": ("Bilevel", "Objective", "Problem"),
    "testing.obedience": ("Disobeyed", "Obedience"),
    "testing.obeying": ("assert_obeys",),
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
    "ProblemCheck",
    "Proof",
    "Question",
    "Run",
    "Step",
    "Sweep",
    "TheoremProof",
    "Tightening",
    "assert_obeys",
    "audit",
    "certify",
    "check",
    "check_problem",
    "compare",
    "explain",
    "from_optax",
    "from_pepit",
    "from_torch",
    "lemma",
    "list_",
    "prove",
    "run",
    "sweep",
    "theorem",
    "tighten",
]

if TYPE_CHECKING:
    from ratecert.api.audit.command import audit
    from ratecert.api.certify import certify
    from ratecert.api.check import check
    from ratecert.api.check_problem import check_problem
    from ratecert.api.compare import compare
    from ratecert.api.explain import explain
    from ratecert.api.from_optax import from_optax
    from ratecert.api.from_pepit import from_pepit
    from ratecert.api.from_torch import from_torch
    from ratecert.api.lemma import lemma
    from ratecert.api.list import list_
    from ratecert.api.prove import prove
    from ratecert.api.question import Question
    from ratecert.api.run.command import run
    from ratecert.api.sweep.command import sweep
    from ratecert.api.theorem import theorem
    from ratecert.api.tighten import tighten
    from ratecert.certificates.core.errors import InputError
    from ratecert.results.audit import Audit, Step
    from ratecert.results.certification import Certification
    from ratecert.results.check import Check
    from ratecert.results.comparison import Comparison
    from ratecert.results.explanation import Explanation
    from ratecert.results.lemma_proof import LemmaProof
    from ratecert.results.problem_check import ProblemCheck
    from ratecert.results.proof import Proof
    from ratecert.results.run import Run
    from ratecert.results.sweep import Sweep
    from ratecert.results.theorem_proof import TheoremProof
    from ratecert.results.tightening import Tightening
    from ratecert.solvers.problems.stated import Bilevel, Objective, Problem
    from ratecert.testing.obedience import Disobeyed, Obedience
    from ratecert.testing.obeying import assert_obeys
else:

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(_import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
