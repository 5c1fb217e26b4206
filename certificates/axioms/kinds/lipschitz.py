"""Lipschitz operators obey |g_i - g_j| <= L |x_i - x_j|, which interpolates them by Kirszbraun's theorem."""

from ratecert.certificates.axioms.inequalities import lipschitz
from ratecert.certificates.axioms.kinds.base import Axiom, Kind

LIPSCHITZ = Kind(
    name="lipschitz",
    words="Lipschitz with constant {L}",
    axioms={"lipschitz": Axiom(lambda c, _, i, j: lipschitz(i, j, c.L).slack(), "the Lipschitz bound", symmetric=True)},
    curvatures=lambda c: (-c.L, c.L),
    spin=lambda c, a: c.L**2 - a**2,
    required=("L",),
    operator=True,
    single_valued=True,
    interpolable=True,
    confines=True,
)
