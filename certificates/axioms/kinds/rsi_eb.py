"""The restricted secant inequality with an error bound (Guille-Escuret, Goujaud, Ibrahim and Mitliagkas, 2022)."""

from ratecert.certificates.axioms.classes.curvature import Sample
from ratecert.certificates.axioms.kinds.base import GRADIENT, Kind, Limit, Rule
from ratecert.certificates.core.forms import Form


class RestrictedSecant(Kind):
    """<g_i, d> >= mu |d|^2 and |g_i| <= L |d|, where d = x_i - x* for the one minimiser x*.

    Along the segment from x* they give (mu/2)|d|^2 <= f_i - f* <= (L/2)|d|^2.
    """

    name = "rsi-eb"
    words = "such that <grad, d> >= {mu} |d|^2 and |grad| <= {L} |d| at each offset d from its minimiser"
    required = ("mu", "L")
    oracles = GRADIENT
    interpolable = confines = False
    subclass = "smooth-strongly-convex"
    own_minimum = True

    def secant(self, least: Sample, i: Sample) -> Form:
        offset = i.point - least.point
        return offset.dot(i.gradient - self.mu * offset)

    def rules(self) -> dict[str, Rule]:
        def distance(least: Sample, i: Sample) -> Form:
            return (i.point - least.point).squared()

        return {
            "secant": Rule(self.secant, 1),
            "error-bound": Rule(lambda least, i: self.L**2 * distance(least, i) - i.gradient.squared(), 1),
            "growth": Rule(lambda least, i: i.value - least.value - self.mu / 2 * distance(least, i), 1),
            "ceiling": Rule(lambda least, i: self.L / 2 * distance(least, i) - i.value + least.value, 1),
        }

    def curvatures(self) -> tuple[Limit, Limit]:
        return self.mu, self.L
