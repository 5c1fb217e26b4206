"""The restricted secant inequality and the error bound say <g_i, d> >= mu |d|^2 and |g_i| <= L |d|.

Here d = x_i - x* for the one minimiser x*. Along the segment from x* they give (mu/2)|d|^2 <= f_i - f* <= (L/2)|d|^2.
So the usual inequalities hold between each point and x*. See Guille-Escuret, Goujaud, Ibrahim and Mitliagkas (2022).
"""

from ratecert.certificates.axioms.inequalities import above_parabola, below_parabola, lipschitz, monotone
from ratecert.certificates.axioms.kinds.base import Axiom, Kind

RESTRICTED_SECANT = Kind(
    name="rsi-eb",
    words="such that <grad, d> >= {mu} |d|^2 and |grad| <= {L} |d| at each offset d from its minimiser",
    axioms={
        "secant": Axiom(
            lambda c, least, i: monotone(i, least, c.mu).slack(), "the restricted secant inequality", points=1
        ),
        "error-bound": Axiom(lambda c, least, i: lipschitz(i, least, c.L).slack(), "the error bound", points=1),
        "growth": Axiom(lambda c, least, i: above_parabola(i, least, c.mu).slack(), "quadratic growth", points=1),
        "ceiling": Axiom(
            lambda c, least, i: below_parabola(i, least, c.L).slack(), "growth is at most quadratic", points=1
        ),
    },
    curvatures=lambda c: (c.mu, c.L),
    required=("mu", "L"),
    single_valued=True,
    subclass="smooth-strongly-convex",
    own_minimum=True,
)
