"""Lipschitz operators. Interpolation: Kirszbraun's extension theorem."""

from fractions import Fraction

from ratecert.certificates.axioms.classes.curvature import Sample
from ratecert.certificates.axioms.kinds.base import APPLY, Kind, Limit, Rule
from ratecert.certificates.core.forms import Form


class Lipschitz(Kind):
    """|u_i - u_j| <= L |x_i - x_j|."""

    name = "lipschitz"
    words = "Lipschitz with constant {L}"
    required = ("L",)
    operator = True
    oracles = APPLY

    def pair(self, _: Sample, i: Sample, j: Sample) -> Form:
        return self.L**2 * (i.point - j.point).squared() - (i.gradient - j.gradient).squared()

    def rules(self) -> dict[str, Rule]:
        return {"lipschitz": Rule(self.pair, symmetric=True)}

    def curvatures(self) -> tuple[Limit, Limit]:
        return -self.L, self.L

    def spin(self, a: Fraction) -> Limit:
        return self.L**2 - a**2
