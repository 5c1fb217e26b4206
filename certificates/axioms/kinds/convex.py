"""Closed proper convex functions obey f_j >= f_i + <g_i, x_j - x_i>, which interpolates them.

See Taylor, Hendrickx and Glineur (2017).
"""

from fractions import Fraction
from math import inf

from ratecert.certificates.axioms.inequalities import (
    above_parabola,
    interpolation,
)
from ratecert.certificates.axioms.kinds.base import Axiom, Citable, Kind

CONVEX = Kind(
    name="convex",
    words="closed and convex",
    axioms={"convex": Axiom(lambda _c, _, i, j: above_parabola(j, i, 0).slack(), "convexity")},
    curvatures=lambda _: (Fraction(0), inf),
    citable=Citable(
        "convex",
        "",
        {
            "convex": lambda _, i, j: [above_parabola(i, j, 0)],
            "smooth convex": lambda c, i, j: [interpolation(i, j, 0, c.L)],
        },
    ),
    monotone=True,
    interpolable=True,
    confines=True,
)
