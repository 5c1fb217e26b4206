"""Closed proper convex functions. Interpolation: Taylor, Hendrickx and Glineur (2017)."""

from fractions import Fraction
from math import inf

from ratecert.certificates.axioms.classes.curvature import above_tangent
from ratecert.certificates.axioms.kinds.base import PROX, SUBGRADIENT, Kind, Limit, Rule


class Convex(Kind):
    """f_j >= f_i + <g_i, x_j - x_i>."""

    name = "convex"
    words = "closed and convex"
    oracles = PROX | SUBGRADIENT

    def rules(self) -> dict[str, Rule]:
        return {"convex": Rule(lambda _, i, j: above_tangent(j, i, Fraction(0)))}

    def curvatures(self) -> tuple[Limit, Limit]:
        return Fraction(0), inf
