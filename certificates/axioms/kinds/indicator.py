"""Indicators of closed convex sets, whose prox is a projection. Interpolation: Taylor, Hendrickx and Glineur (2017)."""

from math import inf

from ratecert.certificates.axioms.kinds.base import PROX, Limit, Rule
from ratecert.certificates.axioms.kinds.convex import Convex


class Indicator(Convex):
    """Those of a convex function, with the value 0 at each projection: <g_i, x_j - x_i> <= 0."""

    name = "indicator"
    words = "the indicator of a closed convex set"
    oracles = PROX | {"project"}
    tilts = bends = False

    def rules(self) -> dict[str, Rule]:
        return super().rules() | {"inside": Rule(lambda base, i: i.value - base.value, 1, equality=True, landed=True)}

    def admits(self, a: Limit) -> bool:
        return a in (0, inf)
