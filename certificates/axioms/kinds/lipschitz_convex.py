"""Convex functions that are Lipschitz also obey |g_i|^2 <= M^2, which interpolates them.

See Taylor, Hendrickx and Glineur (2017).
"""

from fractions import Fraction
from typing import Any

from ratecert.certificates.axioms.inequalities import (
    Inequality,
    Sample,
    bounded,
)
from ratecert.certificates.axioms.kinds.base import Axiom, Citable, Kind
from ratecert.certificates.axioms.kinds.convex import CONVEX


def _without_convexity(c: Any, i: Sample, j: Sample) -> list[Inequality]:
    values = Inequality((i.value - j.value) ** 2, c.G**2 * (i.point - j.point).squared(), at_most=True)
    return [values, bounded(i.gradient, c.G)]


LIPSCHITZ_CONVEX = Kind(
    name="lipschitz-convex",
    words="convex, and Lipschitz with constant {M}",
    axioms={
        **CONVEX.axioms,
        "bounded": Axiom(lambda c, _, i: bounded(i.gradient, c.M).slack(), "the bound on subgradients", points=1),
    },
    curvatures=lambda _: (Fraction(0), Fraction(0)),
    required=("M",),
    citable=Citable("lipschitz", "G", {"lipschitz": _without_convexity}, may_vanish=True),
    monotone=True,
    interpolable=True,
    tilts=False,
    homogeneous=False,
)
