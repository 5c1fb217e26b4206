"""Convex functions with a Lipschitz gradient. Interpolation: Taylor, Hendrickx and Glineur (2017)."""

from fractions import Fraction

from ratecert.certificates.axioms.classes.curvature import interpolation
from ratecert.certificates.axioms.kinds.base import GRADIENT, PROX, Kind, Limit, Rule


class SmoothConvex(Kind):
    """f_j >= f_i + <g_i, x_j - x_i> + |g_j - g_i|^2/(2 L)."""

    name = "smooth-convex"
    words = "convex, with a gradient that is Lipschitz with constant {L}"
    required = ("L",)
    oracles = GRADIENT | PROX
    smooth = True

    def rules(self) -> dict[str, Rule]:
        return {"smooth-convex": Rule(lambda _, i, j: interpolation(j, i, Fraction(0), self.L))}

    def curvatures(self) -> tuple[Limit, Limit]:
        return Fraction(0), self.L
