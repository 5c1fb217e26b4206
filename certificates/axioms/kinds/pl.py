"""Smooth functions under the Polyak-Lojasiewicz condition also obey |g_i|^2 >= 2 mu (f_i - f*).

These axioms are necessary, but not sufficient. See Karimi, Nutini and Schmidt (2016).
"""

from ratecert.certificates.axioms.inequalities import (
    Inequality,
    dominated,
)
from ratecert.certificates.axioms.kinds.base import Axiom, Citable, Kind
from ratecert.certificates.axioms.kinds.smooth import SMOOTH

PL = Kind(
    name="pl",
    words="PL with constant {mu}, with a gradient that is Lipschitz with constant {L}",
    axioms={
        **{name: axiom._replace(alone=False) for name, axiom in SMOOTH.axioms.items()},
        "pl": Axiom(
            lambda c, least, i: dominated(i.gradient, i.value - least.value, c.mu).slack(), "the PL condition", points=1
        ),
    },
    curvatures=lambda c: (c.mu, c.L),
    required=("mu", "L"),
    citable=Citable(
        "pl",
        "mu",
        {
            "pl": lambda c, i, _: [dominated(i.gradient, i.value - c.least, c.mu)],
            "smooth pl": lambda c, *_: [Inequality(c.mu, c.L, at_most=True)],
        },
    ),
    single_valued=True,
    smooth=True,
    subclass="smooth-strongly-convex",
    own_minimum=True,
    rate_by_gap=True,
)
