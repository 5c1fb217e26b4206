"""Smooth functions under the Polyak-Lojasiewicz condition (Karimi, Nutini and Schmidt, 2016)."""

from ratecert.certificates.axioms.classes.curvature import Sample
from ratecert.certificates.axioms.kinds.base import Limit, Rule
from ratecert.certificates.axioms.kinds.smooth import Smooth
from ratecert.certificates.core.forms import Form


class PL(Smooth):
    """Those of a smooth function, and |g_i|^2 >= 2 mu (f_i - f*). They are necessary, but not sufficient."""

    name = "pl"
    words = "PL with constant {mu}, with a gradient that is Lipschitz with constant {L}"
    required = ("mu", "L")
    interpolable = confines = False
    subclass = "smooth-strongly-convex"
    own_minimum = True

    def dominated(self, least: Sample, i: Sample) -> Form:
        return i.gradient.squared() - 2 * self.mu * (i.value - least.value)

    def rules(self) -> dict[str, Rule]:
        return super().rules() | {"pl": Rule(self.dominated, 1)}

    def curvatures(self) -> tuple[Limit, Limit]:
        return self.mu, self.L
