"""A quadratic has a Hessian A with its eigenvalues in [mu, L] (Bousselmi, Hendrickx and Glineur, 2024).

With d_i = x_i - x*, it obeys <(A - mu) d_i, (L - A) d_j> = <r_i, r_j> and f_i - f* = <g_i + g*, d_i>/2. The vector
r_i = sqrt((A - mu)(L - A)) d_i is one more unknown, so a matrix inequality becomes equations.
"""

from fractions import Fraction
from typing import Any

from ratecert.certificates.axioms.inequalities import (
    Sample,
)
from ratecert.certificates.axioms.kinds.base import Axiom, Kind
from ratecert.certificates.axioms.kinds.smooth_strongly_convex import SMOOTH_STRONGLY_CONVEX
from ratecert.certificates.core.forms import Vector

ROOTS = "roots"


def _spectrum(c: Kind, base: Sample, i: Sample, j: Sample) -> Any:
    d_i, d_j = i.point - base.point, j.point - base.point
    above, below = i.gradient - base.gradient - c.mu * d_i, c.L * d_j - (j.gradient - base.gradient)
    r_i, r_j = (Vector(ROOTS, {}) if s is base else Vector.basis(ROOTS, f"r{s.label}") for s in (i, j))
    return above.dot(below) - r_i.dot(r_j)


def _value(_: Kind, base: Sample, i: Sample) -> Any:
    return i.value - base.value - (i.gradient + base.gradient).dot(i.point - base.point) / 2


QUADRATIC = Kind(
    name="quadratic",
    words="a quadratic with curvatures from {mu} to {L}",
    axioms={
        "spectrum": Axiom(_spectrum, "the Hessian's spectrum", equality=True),
        "spectrum-diagonal": Axiom(
            lambda c, base, i: _spectrum(c, base, i, i), "the Hessian's spectrum", points=1, equality=True
        ),
        "value": Axiom(_value, "the value of a quadratic", points=1, equality=True),
        # These follow from the others. With them, every proof for the class that contains this one holds here too.
        **SMOOTH_STRONGLY_CONVEX.axioms,
    },
    curvatures=lambda c: (c.mu, c.L),
    required=("L",),
    optional={"mu": Fraction(0)},
    single_valued=True,
    monotone=True,
    smooth=True,
    confines=True,
    bends=False,
    affine=True,
)
