"""A weakly convex function becomes convex when (rho/2)|x|^2 is added, so its curvature is at least -rho.

With a least value, that interpolates it. For smooth ones see Rotaru, Glineur and Patrinos (2022).
"""

from math import inf

from ratecert.certificates.axioms.inequalities import above_parabola, curved
from ratecert.certificates.axioms.kinds.base import Axiom, Kind
from ratecert.certificates.axioms.kinds.smooth import SMOOTH
from ratecert.certificates.core.errors import InputError

WEAKLY_CONVEX = Kind(
    name="weakly-convex",
    words="closed, and convex once {rho} |x|^2/2 is added",
    axioms={
        "weakly-convex": Axiom(lambda c, _, i, j: above_parabola(j, i, -c.values["rho"]).slack(), "weak convexity"),
        "above-least": Axiom(lambda _, least, i: i.value - least.value, "no value is below the least", 1, alone=True),
    },
    curvatures=lambda c: (-c.values["rho"], inf),
    required=("rho",),
    has_prox=True,
    interpolable=True,
    confines=True,
)


class _SmoothWeaklyConvex(Kind):
    def require_fit(self) -> None:
        if self.values["rho"] > self.L:
            raise InputError("rho exceeds L, so it says nothing: use the class smooth")


SMOOTH_WEAKLY_CONVEX = _SmoothWeaklyConvex(
    name="smooth-weakly-convex",
    words="differentiable, with a curvature from -{rho} to {L}",
    axioms={
        "hypoconvex": Axiom(lambda c, _, i, j: curved(j, i, -c.values["rho"], c.L), "the bounds on the curvature"),
        "descent": SMOOTH.axioms["descent"],
    },
    curvatures=lambda c: (-c.values["rho"], c.L),
    required=("rho", "L"),
    single_valued=True,
    has_prox=True,
    smooth=True,
    interpolable=True,
    confines=True,
)
