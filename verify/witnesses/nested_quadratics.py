"""Looks among the extreme nested quadratics of a class for one on which ALSET does not converge."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product

from ratecert.certificates.axioms.nested.constants import Constants, constants_of, coupling
from ratecert.certificates.axioms.nested.setting import Nesting
from ratecert.certificates.checker import verify
from ratecert.certificates.claims.divergence import Divergence
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.format.rationals import DOWN, rounded
from ratecert.certificates.methods.tunings import root
from ratecert.certificates.witnesses.nested_quadratic import NestedQuadratic, is_flattened, mean_step

ZERO = Fraction(0)
SHARES = tuple(map(Fraction, ("1", "0.9", "0.7", "0.5", "0.3", "0.1", "0.01")))
# Each axis is a direction in the plane.
AXES = ((1, 0), (0, 1), (1, 1), (1, -1), (2, 1), (2, -1), (1, 2), (1, -2))


def _lower_levels(p: Nesting, c: Constants) -> Iterator[tuple[Fraction, Fraction]]:
    """Yield the lower levels to try, each as its curvature g_yy and the slope J of its solution."""
    yield c.mu, ZERO
    for g_yy in dict.fromkeys([c.mu, c.l_g, *(max(c.mu, share * c.l_g) for share in SHARES)]):
        most = p.parameters.get("l_m0", c.L_y) if p.class_name == "compositional" else coupling(p) / g_yy
        if p.class_name == "min-max" and "l_f1" in p.parameters:
            most = min(most, rounded(root(max(p["l_f1"] ** 2 - g_yy**2, ZERO)) / g_yy, 3, DOWN))
        elif p.class_name == "bilevel" and "l_gxy" not in p.parameters:
            most = rounded(root(c.l_g**2 - g_yy**2) / g_yy, 3, DOWN)
        most = min(most, c.L_y, c.L_f / g_yy if p.class_name == "min-max" else most)
        yield from ((g_yy, share * most) for share in SHARES if most)


def _saddles(p: Nesting, c: Constants, g_yy: Fraction, J: Fraction) -> Iterator[NestedQuadratic]:
    cross, top = g_yy * J, p.parameters.get("l_f1")
    flat = -cross * J
    highest = min(c.L_F + flat, top - cross**2 / (top + g_yy) if top else c.L_F)
    lowest = max(flat + (highest - flat) / 1000, cross**2 / (top - g_yy) - top if top and top > g_yy else flat)
    for f_xx in (2 / p["alpha"],) if is_flattened(p) else (highest, lowest, (highest + lowest) / 2):
        yield NestedQuadratic(f_xx, cross, -g_yy, g_yy, J)


def _scaled(member: NestedQuadratic, factor: Fraction) -> NestedQuadratic:
    return member._replace(f_xx=factor * member.f_xx, f_xy=factor * member.f_xy, f_yy=factor * member.f_yy)


def _sized(p: Nesting, c: Constants, shape: NestedQuadratic) -> NestedQuadratic:
    """Make f as steep as the class allows or, if it must be flattened, just so steep that x changes sign for ever."""
    if not is_flattened(p):
        lag = abs(shape.f_xy) + abs(shape.J * shape.f_yy)
        return _scaled(
            shape, min(p.parameters.get("l_f1", c.L_F), c.L_F / shape.curvature, c.L_f / (lag or c.L_f / c.L_F))
        )

    def at_minus_one(factor: int) -> Fraction:
        (xx, xy), (yx, yy) = mean_step(p, _scaled(shape, Fraction(factor)))
        return (1 + xx) * (1 + yy) - xy * yx

    return _scaled(shape, at_minus_one(0) / (at_minus_one(0) - at_minus_one(1) or 1))


def _shapes(p: Nesting, g_yy: Fraction, J: Fraction) -> Iterator[NestedQuadratic]:
    """Yield members whose Hessian of f has the eigenvalue 1 along an axis, and 0 or either sign across it."""
    axes = AXES[1:2] if p.class_name == "compositional" else AXES if J else AXES[:1]
    for (u, v), across in product(axes, (0,) if is_flattened(p) or len(axes) == 1 else (0, 1, -1)):
        entries = u * u + across * v * v, (1 - across) * u * v, v * v + across * u * u
        shape = NestedQuadratic._make([*(Fraction(entry, u * u + v * v) for entry in entries), g_yy, J])
        if shape.curvature > 0:
            yield shape


def divergent(p: Nesting) -> Divergence | None:
    c = constants_of(p)
    for g_yy, J in _lower_levels(p, c):
        for member in _saddles(p, c, g_yy, J) if p.class_name == "min-max" else _shapes(p, g_yy, J):
            with suppress(Rejected):
                verify(found := Divergence(p, member if p.class_name == "min-max" else _sized(p, c, member)))
                return found
    return None
