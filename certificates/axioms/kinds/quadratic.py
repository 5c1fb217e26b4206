"""Quadratics whose Hessian A has its eigenvalues in [mu, L] (Bousselmi, Hendrickx and Glineur, 2024)."""

from fractions import Fraction
from typing import ClassVar

from ratecert.certificates.axioms.classes.curvature import Sample
from ratecert.certificates.axioms.kinds.base import GRADIENT, PROX, Kind, Limit, Rule
from ratecert.certificates.core.forms import Form, Vector

ROOTS = "roots"


class Quadratic(Kind):
    """With d_i = x_i - x*: <(A - mu) d_i, (L - A) d_j> = <r_i, r_j>, and f_i - f* = <g_i + g*, d_i>/2.

    The vector r_i = sqrt((A - mu)(L - A)) d_i is one more unknown, so a matrix inequality becomes equations.
    """

    name = "quadratic"
    words = "a quadratic with curvatures from {mu} to {L}"
    required = ("L",)
    optional: ClassVar = {"mu": Fraction(0)}
    oracles = GRADIENT | PROX
    smooth = True
    interpolable = bends = False

    def spectrum(self, base: Sample, i: Sample, j: Sample) -> Form:
        d_i, d_j = i.point - base.point, j.point - base.point
        above, below = i.gradient - base.gradient - self.mu * d_i, self.L * d_j - (j.gradient - base.gradient)
        r_i, r_j = (Vector(ROOTS, {}) if s is base else Vector.basis(ROOTS, f"r{s.label}") for s in (i, j))
        return above.dot(below) - r_i.dot(r_j)

    def value(self, base: Sample, i: Sample) -> Form:
        return i.value - base.value - (i.gradient + base.gradient).dot(i.point - base.point) / 2

    def rules(self) -> dict[str, Rule]:
        return {
            "spectrum": Rule(self.spectrum, equality=True),
            "spectrum-diagonal": Rule(lambda base, i: self.spectrum(base, i, i), 1, equality=True),
            "value": Rule(self.value, 1, equality=True),
        }

    def curvatures(self) -> tuple[Limit, Limit]:
        return self.mu, self.L
