"""Maps T that are nonexpansive or, with L < 1, contractions. Interpolation: Kirszbraun's extension theorem."""

from fractions import Fraction
from typing import ClassVar

from ratecert.certificates.axioms.classes.curvature import Sample
from ratecert.certificates.axioms.kinds.base import APPLY, Kind, Limit, Rule
from ratecert.certificates.core.forms import Form


class Nonexpansive(Kind):
    """|T x_i - T x_j| <= L |x_i - x_j|. The operator is I - T, so that its zeros are the fixed points."""

    name = "nonexpansive"
    words = "I - T, where the map T is Lipschitz with constant {L}"
    optional: ClassVar = {"L": Fraction(1)}
    operator = True
    oracles = APPLY

    def pair(self, _: Sample, i: Sample, j: Sample) -> Form:
        d = i.point - j.point
        return self.L**2 * d.squared() - (d - (i.gradient - j.gradient)).squared()

    def rules(self) -> dict[str, Rule]:
        return {"nonexpansive": Rule(self.pair, symmetric=True)}

    def curvatures(self) -> tuple[Limit, Limit]:
        return 1 - self.L, 1 + self.L

    def spin(self, a: Fraction) -> Limit:
        return self.L**2 - (1 - a) ** 2
