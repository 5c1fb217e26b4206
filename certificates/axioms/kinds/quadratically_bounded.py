"""Convex functions with f(x) - f* <= (L/2)|x - x*|^2 also obey f* >= f_i + <g_i, x* - x_i> + |g_i|^2/(2 L).

That interpolates them. See Goujaud, Taylor and Dieuleveut (2022), who call the class QG+.
"""

from fractions import Fraction

from ratecert.certificates.axioms.inequalities import curved
from ratecert.certificates.axioms.kinds.base import Axiom, Kind
from ratecert.certificates.axioms.kinds.convex import CONVEX

QUADRATICALLY_BOUNDED = Kind(
    name="quadratically-bounded",
    words="convex, and at most {L} |d|^2/2 above its least value at each offset d from its minimiser",
    axioms={
        **CONVEX.axioms,
        "under-parabola": Axiom(
            lambda c, least, i: curved(least, i, Fraction(0), c.L), "each tangent lies under the parabola", points=1
        ),
    },
    curvatures=lambda c: (Fraction(0), c.L),
    required=("L",),
    monotone=True,
    interpolable=True,
    own_minimum=True,
    tilts=False,
)
