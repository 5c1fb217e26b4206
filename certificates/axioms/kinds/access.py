"""These kinds have no inequalities between two samples. They say how a method reaches a term."""

from fractions import Fraction
from math import inf

from ratecert.certificates.axioms.kinds.base import Kind
from ratecert.certificates.core.errors import InputError


class _Inexact(Kind):
    def require_fit(self) -> None:
        if self.values["eps"] >= 1:
            raise InputError("eps is a relative error, so it must be below 1")


class _Blockwise(Kind):
    def require_fit(self) -> None:
        if self.values["blocks"] < 1:
            raise InputError("blocks counts the blocks of coordinates, so it must be at least 1")


INEXACT = _Inexact(
    name="inexact",
    words=(
        "reached with errors e: a gradient g comes as g + e with |e|^2 <= ({eps} |g|)^2 + ({delta})^2, and a prox at v "
        "gives the exact prox p at v + e, with |e|^2 <= ({eps} |p - v|)^2 + ({delta})^2"
    ),
    axioms={},
    curvatures=lambda _: (-inf, inf),
    optional={"eps": Fraction(0), "delta": Fraction(0)},
    is_access=True,
)
BLOCKWISE = _Blockwise(
    name="blockwise",
    words="in {blocks} blocks of coordinates, along each of which its curvature is at most {L_block}",
    axioms={},
    curvatures=lambda c: (-inf, c.values["L_block"]),
    required=("blocks", "L_block"),
    is_access=True,
)
LINEAR_MAP = Kind(
    name="linear-map",
    words="taken at K x, for a linear map K with a norm of at most {L_K}",
    axioms={},
    curvatures=lambda _: (-inf, inf),
    required=("L_K",),
    is_access=True,
)
