"""Functions with a Lipschitz gradient have their curvature in [-L, L], and obey f_i - |g_i|^2/(2 L) >= f*.

That interpolates them: see Taylor, Hendrickx and Glineur (2017) and, for the least value, Drori and Shamir (2020).
"""

from ratecert.certificates.axioms.inequalities import (
    above_parabola,
    below_parabola,
    curved,
    descends,
    interpolation,
    lipschitz,
)
from ratecert.certificates.axioms.kinds.base import Axiom, Citable, Kind

SMOOTH = Kind(
    name="smooth",
    words="differentiable, with a gradient that is Lipschitz with constant {L}",
    axioms={
        "smooth": Axiom(lambda c, _, i, j: curved(j, i, -c.L, c.L), "smoothness"),
        "descent": Axiom(
            lambda c, least, i: descends(i.gradient, i.value - least.value, c.L).slack() / (2 * c.L),
            "a gradient step cannot go below the minimum",
            points=1,
            alone=True,
        ),
    },
    curvatures=lambda c: (-c.L, c.L),
    required=("L",),
    citable=Citable(
        "smooth",
        "L",
        {
            "smooth": lambda c, i, j: [below_parabola(i, j, c.L), above_parabola(i, j, -c.L), lipschitz(i, j, c.L)],
            "smooth least": lambda c, i, _: [descends(i.gradient, i.value - c.least, c.L)],
        },
        {"smooth": lambda c, i, j: [interpolation(i, j, -c.L, c.L)]},
    ),
    single_valued=True,
    smooth=True,
    interpolable=True,
    confines=True,
)
