"""Functions with a Lipschitz gradient, convex or not.

Interpolation: Taylor, Hendrickx and Glineur (2017), and with a least value, Drori and Shamir (2020).
"""

from typing import ClassVar

from ratecert.certificates.axioms.classes.curvature import Sample, interpolation
from ratecert.certificates.axioms.kinds.base import GRADIENT, Kind, Limit, Rule
from ratecert.certificates.core.forms import Form


class Smooth(Kind):
    """The interpolation inequality for curvature in [-L, L], and f_i - |g_i|^2/(2 L) >= f*."""

    name = "smooth"
    words = "differentiable, with a gradient that is Lipschitz with constant {L}"
    required: ClassVar[tuple[str, ...]] = ("L",)
    oracles = GRADIENT
    smooth = True

    def descent(self, least: Sample, i: Sample) -> Form:
        return i.value - least.value - i.gradient.squared() / (2 * self.L)

    def rules(self) -> dict[str, Rule]:
        return {
            "smooth": Rule(lambda _, i, j: interpolation(j, i, -self.L, self.L)),
            "descent": Rule(self.descent, 1, alone=not self.own_minimum),
        }

    def curvatures(self) -> tuple[Limit, Limit]:
        return -self.L, self.L
