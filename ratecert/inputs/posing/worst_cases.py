"""Reads a question's scalars and points off the witness of its answer."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.forms import Form, Vector
from ratecert.certificates.witnesses.grams import Evaluation, Grams, symmetric
from ratecert.solvers.arrays.floats import Floats

# Directions whose squared length is below this share of the longest are left out of the coordinates.
FAINT = 1e-9


def _witness(claim: Any, names: Iterable[str]) -> Grams:
    if getattr(claim, "kind", None) != "question" or claim.witness is None:
        raise InputError("this answer has no witness of a question")
    known = {"1", *claim.posed.unknowns, *claim.posed.definitions, *(x for f in claim.posed.forms for x in f.values)}
    if strangers := set(names) - known:
        raise InputError(f"the answer knows nothing of {min(strangers)}: it is later, or the question never uses it")
    witness: Grams = claim.witness
    return witness


def evaluated(claim: Any, form: Form) -> Fraction:
    return Evaluation(_witness(claim, [*form.values, *(x for _, *pair in form.products for x in pair)]), {})(form)


def coordinates(claim: Any, vector: Vector) -> Floats:
    """Return coordinates along the witness's principal axes, the longest first."""
    blocks = _witness(claim, vector.coefficients).blocks
    block = next((block for block in blocks if not block.keys().isdisjoint(claim.posed.unknowns)), {"": [Fraction(0)]})
    squares, axes = np.linalg.eigh(np.array(symmetric(block), float))
    kept = np.flatnonzero(squares > FAINT * squares[-1])[::-1]
    shares = np.array([vector.coefficients.get(name, 0) for name in block], float)
    found: Floats = shares @ axes[:, kept] * np.sqrt(squares[kept])
    return found
