"""Operators that stay maximally monotone without mu I. Interpolation: Ryu, Taylor, Bergeling and Giselsson (2020)."""

from math import inf

from ratecert.certificates.axioms.classes.curvature import Sample
from ratecert.certificates.axioms.kinds.base import PROX, Kind, Limit, Rule
from ratecert.certificates.core.forms import Form


class StronglyMonotone(Kind):
    """<u_i - u_j, x_i - x_j> >= mu |x_i - x_j|^2."""

    name = "strongly-monotone"
    words = "maximally monotone, and strongly so with constant {mu}"
    required = ("mu",)
    operator = True
    oracles = PROX

    def pair(self, _: Sample, i: Sample, j: Sample) -> Form:
        d = i.point - j.point
        return d.dot(i.gradient - j.gradient - self.mu * d)

    def rules(self) -> dict[str, Rule]:
        return {"strongly-monotone": Rule(self.pair, symmetric=True)}

    def curvatures(self) -> tuple[Limit, Limit]:
        return self.mu, inf
