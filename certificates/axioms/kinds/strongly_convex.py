"""Closed functions that stay convex without (mu/2)|x|^2. Interpolation: Taylor, Hendrickx and Glineur (2017)."""

from math import inf

from ratecert.certificates.axioms.classes.curvature import above_tangent
from ratecert.certificates.axioms.kinds.base import PROX, SUBGRADIENT, Kind, Limit, Rule


class StronglyConvex(Kind):
    """f_j >= f_i + <g_i, x_j - x_i> + (mu/2)|x_j - x_i|^2."""

    name = "strongly-convex"
    words = "closed and strongly convex with constant {mu}"
    required = ("mu",)
    oracles = PROX | SUBGRADIENT

    def rules(self) -> dict[str, Rule]:
        return {"strongly-convex": Rule(lambda _, i, j: above_tangent(j, i, self.mu))}

    def curvatures(self) -> tuple[Limit, Limit]:
        return self.mu, inf
