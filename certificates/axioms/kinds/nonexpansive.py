"""A nonexpansive map T is Lipschitz with L <= 1. The operator is I - T, so that its zeros are the fixed points."""

from fractions import Fraction

from ratecert.certificates.axioms.inequalities import (
    Sample,
    lipschitz,
)
from ratecert.certificates.axioms.kinds.base import Axiom, Kind


def _of_map(i: Sample) -> Sample:
    return i._replace(gradient=i.point - i.gradient)


NONEXPANSIVE = Kind(
    name="nonexpansive",
    words="I - T, where the map T is Lipschitz with constant {L}",
    axioms={
        "nonexpansive": Axiom(
            lambda c, _, i, j: lipschitz(_of_map(i), _of_map(j), c.L).slack(), "the map is nonexpansive", symmetric=True
        )
    },
    curvatures=lambda c: (1 - c.L, 1 + c.L),
    spin=lambda c, a: c.L**2 - (1 - a) ** 2,
    optional={"L": Fraction(1)},
    operator=True,
    single_valued=True,
    interpolable=True,
    confines=True,
)
