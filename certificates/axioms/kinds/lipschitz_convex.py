"""Convex functions that are Lipschitz. Interpolation: Taylor, Hendrickx and Glineur (2017)."""

from fractions import Fraction

from ratecert.certificates.axioms.kinds.base import Limit, Rule
from ratecert.certificates.axioms.kinds.convex import Convex
from ratecert.certificates.core.forms import ONE


class LipschitzConvex(Convex):
    """Those of a convex function, and |g_i|^2 <= M^2."""

    name = "lipschitz-convex"
    words = "convex, and Lipschitz with constant {M}"
    required = ("M",)
    tilts = confines = False

    def rules(self) -> dict[str, Rule]:
        return super().rules() | {"bounded": Rule(lambda _, i: self.M**2 * ONE - i.gradient.squared(), 1)}

    def curvatures(self) -> tuple[Limit, Limit]:
        return Fraction(0), Fraction(0)
