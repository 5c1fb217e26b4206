"""Exact convergence-rate certificates, and solver runs held to them."""

from pathlib import Path as _Path

# In a checkout this folder hides any installed copy, and the other three layers stand beside it.
_checkout = _Path(__file__).parent.parent
if (_checkout / "pyproject.toml").is_file() and (_checkout / "verify").is_dir():
    __path__.append(str(_checkout))

from ratecert.auditing import Audit, Step, audit
from ratecert.certificates.errors import InputError
from ratecert.certification import Certification
from ratecert.certifying import certify
from ratecert.checking import Check, check
from ratecert.lemmas import LemmaProof, lemma
from ratecert.listing import list_
from ratecert.outcome import Run
from ratecert.proving import Proof, prove
from ratecert.running import run
from ratecert.solvers.problems.stated import Problem
from ratecert.tightening import Tightening, tighten

__all__ = [
    "Audit",
    "Certification",
    "Check",
    "InputError",
    "LemmaProof",
    "Problem",
    "Proof",
    "Run",
    "Step",
    "Tightening",
    "audit",
    "certify",
    "check",
    "lemma",
    "list_",
    "prove",
    "run",
    "tighten",
]
