"""Finds, in floating point, the shifts that change no column, since they make every remainder singular."""

from collections import Counter
from dataclasses import replace

import numpy as np
from scipy.linalg import qr

from ratecert.certificates.core.forms import Form
from ratecert.solvers.arrays.floats import Floats
from ratecert.verify.sdp.horizons.program import Program
from ratecert.verify.sdp.horizons.reduction import at_zero
from ratecert.verify.sdp.horizons.sizes import ROUNDING, Scaled

MIXTURES = 3


def _dependent(kernel: Floats, names: list[str], preference: list[float]) -> list[str]:
    """Name one unknown for each column of the kernel, so that those fix it."""
    if not kernel.size:
        return []
    return [names[i] for i in qr(kernel.T * preference, mode="r", pivoting=True)[1][: kernel.shape[1]]]


def _split(matrix: Floats, unit: float) -> tuple[Floats, Floats]:
    """Return bases of the combinations of rows that vanish, and of the space that the rows span."""
    left, singular, right = np.linalg.svd(matrix, full_matrices=matrix.shape[0] > matrix.shape[1])
    rank = np.count_nonzero(singular > ROUNDING * unit)
    return left[:, rank:], right[:rank]


def without_symmetries(program: Program, *, common: bool = False) -> tuple[Program, list[str]]:
    """Put at 0 one unknown for each shift that changes no column, and name the vectors among them.

    All points can usually be shifted alike, a constant added to a function, or a linear part moved between two.
    A vector that few others hold, such as x*, is preferred, or else a `common` one.
    """
    scaled = Scaled(program)
    shifts, spanned = _split(scaled.equations, 1)
    y = np.random.default_rng(0).normal(size=(MIXTURES, len(scaled.scale)))
    y -= y @ spanned.T @ spanned
    remainders = np.hstack([scaled.squares.combined(weights * scaled.scale) for weights in y])
    uses = Counter(symbol for vector in program.vectors.values() for symbol in vector.coefficients)
    names = scaled.columns.symbols or [""]
    preference = [(1 + uses[name]) ** (1.0 if common else -1.0) for name in names]
    symbols = _dependent(_split(remainders, np.sqrt(len(scaled.scale)))[0], names, preference)
    values = set(_dependent(shifts, scaled.values, [1.0] * len(scaled.values)))
    columns = [
        replace(c, form=Form({name: x for name, x in c.form.values.items() if name not in values}, c.form.products))
        for c in program.columns
    ]
    return at_zero(replace(program, columns=columns), symbols), list(filter(None, symbols))
