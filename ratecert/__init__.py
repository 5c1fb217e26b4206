"""Exact convergence-rate certificates, and solver runs held to them."""

from pathlib import Path as _Path

# In a checkout this folder hides any installed copy, and the other three layers stand beside it.
_checkout = _Path(__file__).parent.parent
if (_checkout / "pyproject.toml").is_file() and (_checkout / "verify").is_dir():
    __path__.append(str(_checkout))

from ratecert.certificates.errors import InputError
from ratecert.certifying import Certification, certify
from ratecert.checking import Check, check
from ratecert.lemmas import LemmaProof, lemma
from ratecert.listing import list_
from ratecert.outcome import Run
from ratecert.running import run
from ratecert.solvers.problems.stated import Problem

__all__ = [
    "Certification",
    "Check",
    "InputError",
    "LemmaProof",
    "Problem",
    "Run",
    "certify",
    "check",
    "lemma",
    "list_",
    "run",
]
