"""Smooth strongly convex functions are interpolated by the inequality for curvature in [mu, L]."""

from ratecert.certificates.axioms.inequalities import curved
from ratecert.certificates.axioms.kinds.base import Axiom, Kind

SMOOTH_STRONGLY_CONVEX = Kind(
    name="smooth-strongly-convex",
    words="strongly convex with constant {mu}, with a gradient that is Lipschitz with constant {L}",
    axioms={"curvature": Axiom(lambda c, _, i, j: curved(j, i, c.mu, c.L), "the bounds on the curvature")},
    curvatures=lambda c: (c.mu, c.L),
    required=("mu", "L"),
    single_valued=True,
    monotone=True,
    smooth=True,
    interpolable=True,
    confines=True,
)
