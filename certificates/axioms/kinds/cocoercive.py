"""Cocoercive operators obey <g_i - g_j, x_i - x_j> >= |g_i - g_j|^2/L, which interpolates them.

See Ryu, Taylor, Bergeling and Giselsson (2020).
"""

from fractions import Fraction
from typing import Any

from ratecert.certificates.axioms.inequalities import (
    Sample,
)
from ratecert.certificates.axioms.kinds.base import Axiom, Kind


def _cocoercive(c: Kind, _: Sample, i: Sample, j: Sample) -> Any:
    change = i.gradient - j.gradient
    return change.dot(i.point - j.point - change / c.L)


COCOERCIVE = Kind(
    name="cocoercive",
    words="cocoercive with the reciprocal of {L} as its constant",
    axioms={"cocoercive": Axiom(_cocoercive, "cocoercivity", symmetric=True)},
    curvatures=lambda c: (Fraction(0), c.L),
    spin=lambda c, a: a * (c.L - a),
    required=("L",),
    operator=True,
    single_valued=True,
    monotone=True,
    interpolable=True,
    confines=True,
)
