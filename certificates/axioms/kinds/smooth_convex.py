"""Smooth convex functions obey f_j >= f_i + <g_i, x_j - x_i> + |g_j - g_i|^2/(2 L), which interpolates them.

See Taylor, Hendrickx and Glineur (2017).
"""

from fractions import Fraction

from ratecert.certificates.axioms.inequalities import (
    curved,
)
from ratecert.certificates.axioms.kinds.base import Axiom, Kind

SMOOTH_CONVEX = Kind(
    name="smooth-convex",
    words="convex, with a gradient that is Lipschitz with constant {L}",
    axioms={"smooth-convex": Axiom(lambda c, _, i, j: curved(j, i, Fraction(0), c.L), "smoothness and convexity")},
    curvatures=lambda c: (Fraction(0), c.L),
    required=("L",),
    single_valued=True,
    monotone=True,
    smooth=True,
    interpolable=True,
    confines=True,
)
