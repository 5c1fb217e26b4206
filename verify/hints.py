"""What the searches need to know about each class beyond its inequalities. A poor hint costs time, never truth."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

from ratecert.certificates.claims import Weights
from ratecert.certificates.classes.blocks import Blocks
from ratecert.certificates.rationals import DOWN, rounded


@dataclass(frozen=True)
class Hints:
    """By space, a typical curvature and a step that is likely to be certified; and the quadratics worth trying."""

    curvatures: Weights
    cautious_steps: Weights
    quadratics: list[Weights]
    near_tight_on_quadratics: bool = False


def _saddle_quadratics(c: Blocks) -> Iterator[Weights]:
    """The corners of the box, where a one-step method is slowest.

    A faint coupling stands in for none at all where y is the slow variable, since g(x) sees y only through it.
    """
    couplings = [Fraction(0), c.L_xy, rounded(min(c.L_xy, c.mu**2 / c.L) / 10**6, 1, DOWN)]
    for coupling, p, q in dict.fromkeys(product(couplings, (c.mu_x, c.L_xx), (c.mu_y, c.L_yy))):
        yield {"p": p, "c": coupling, "q": q}


def _min_max(constants: Weights, *, convex: bool = False) -> Hints:
    c = Blocks.read(constants)
    tau2 = 1 / c.L_yy
    tau1 = c.mu_y * tau2 / (2 * c.L_xx * c.mu_y * tau2 + 4 * c.L_xy**2 / c.mu_y)
    curvatures = {"x": c.L_xx + c.L_xy**2 / c.L_yy, "y": c.L_yy}
    return Hints(curvatures, {"x": tau1, "y": tau2}, list(_saddle_quadratics(c)), convex)


HINTS: dict[str, Callable[[Weights], Hints]] = {
    "two-sided-pl": _min_max,
    "strongly-convex-concave": lambda constants: _min_max(constants, convex=True),
}
