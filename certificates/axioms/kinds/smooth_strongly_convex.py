"""Strongly convex functions with a Lipschitz gradient. Interpolation: Taylor, Hendrickx and Glineur (2017)."""

from ratecert.certificates.axioms.classes.curvature import interpolation
from ratecert.certificates.axioms.kinds.base import GRADIENT, PROX, Kind, Limit, Rule


class SmoothStronglyConvex(Kind):
    """f_j >= f_i + <g_i, d> + (mu/2)|d|^2 + |g_j - g_i - mu d|^2/(2 (L - mu)), with d = x_j - x_i."""

    name = "smooth-strongly-convex"
    words = "strongly convex with constant {mu}, with a gradient that is Lipschitz with constant {L}"
    required = ("mu", "L")
    oracles = GRADIENT | PROX
    smooth = True

    def rules(self) -> dict[str, Rule]:
        return {"curvature": Rule(lambda _, i, j: interpolation(j, i, self.mu, self.L))}

    def curvatures(self) -> tuple[Limit, Limit]:
        return self.mu, self.L
