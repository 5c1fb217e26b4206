"""A function is smooth and strongly convex relative to a convex kernel h if L h - f and f - mu h are convex.

The inequalities need the kernel's samples too, so `classes/relative.py` states them.
"""

from fractions import Fraction

from ratecert.certificates.axioms.kinds.base import Kind

RELATIVELY_SMOOTH = Kind(
    name="relatively-smooth",
    words="such that {L} h - f and f - {mu} h are convex, for a convex kernel h",
    axioms={},
    # With h = |x|^2/2, these are the members' curvatures.
    curvatures=lambda c: (c.mu, c.L),
    required=("L",),
    optional={"mu": Fraction(0)},
    single_valued=True,
    is_relative=True,
)
