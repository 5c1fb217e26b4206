"""Replays nested quadratics in one x and one y, on which ALSET does not converge.

Here f = f_xx x^2/2 + f_xy x y + f_yy y^2/2, and g = g_yy (y - J x)^2/2 but for a function of x. No oracle has noise.
"""

from fractions import Fraction
from typing import NamedTuple

from ratecert.certificates.axioms.nested.constants import constants_of, coupling
from ratecert.certificates.axioms.nested.setting import Nesting
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.format.rationals import bits
from ratecert.certificates.witnesses.sequences import has_root_outside, minimal_polynomial

MAX_BITS = 20_000
# No quadratic has these bounds.
BOUNDS = ("l_f0", "l_fx")


class NestedQuadratic(NamedTuple):
    f_xx: Fraction
    f_xy: Fraction
    f_yy: Fraction
    g_yy: Fraction
    J: Fraction

    @property
    def pull(self) -> Fraction:
        """Return f_y at (1, y*(1))."""
        return self.f_xy + self.J * self.f_yy

    @property
    def curvature(self) -> Fraction:
        """Return the curvature of F(x) = f(x, y*(x))."""
        return self.f_xx + self.J * (self.f_xy + self.pull)


def is_flattened(nesting: Nesting) -> bool:
    return any(name in nesting.parameters for name in BOUNDS)


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if abs(base) not in (0, 1) and bits(base) * exponent > MAX_BITS:
        raise Rejected(f"the replay needs numbers of over {MAX_BITS:,} bits")
    return base ** int(exponent)


def _share(p: Nesting, m: NestedQuadratic) -> Fraction:
    """Return the part of J f_y that the estimate holds on average."""
    if p.class_name == "min-max" or not m.J:
        return Fraction(0)
    return 1 - _power(1 - m.g_yy / p["l_g1"], p["N"]) if p.is_neumann else Fraction(1)


def mean_step(p: Nesting, m: NestedQuadratic) -> list[list[Fraction]]:
    """Return the matrix that takes the mean of (x, y) to the next. With J = 0, y starts at 0 and stays there."""
    kept, through = _power(1 - p["beta"] * m.g_yy, p["T"]) if m.J else Fraction(0), m.J * _share(p, m)
    on_x, on_y, y_row = m.f_xx + through * m.f_xy, m.f_xy + through * m.f_yy, [m.J * (1 - kept), kept]
    return [[1 - p["alpha"] * (on_x + on_y * y_row[0]), -p["alpha"] * on_y * kept], y_row]


def _is_member(p: Nesting, m: NestedQuadratic) -> bool:
    c, given = constants_of(p), p.parameters
    forms = {"bilevel": True, "min-max": m.f_yy == -m.g_yy and not m.pull, "compositional": not (m.f_xx or m.f_xy)}
    top, slope = given.get("l_f1"), given.get("l_m0", c.L_y)
    smooth = top is None or all(
        min(top + s * m.f_xx, top + s * m.f_yy) >= 0 and (top + s * m.f_xx) * (top + s * m.f_yy) >= m.f_xy**2
        for s in (1, -1)
    )
    cross = p.class_name == "compositional" or abs(m.g_yy * m.J) <= coupling(p)
    # Without a block for g_xy, a reader may take l_g1 for the bound on the whole Hessian of g.
    joint = p.class_name != "bilevel" or "l_gxy" in given or (m.g_yy * m.J) ** 2 <= c.l_g**2 - m.g_yy**2
    lag = abs(m.f_xy + m.J * _share(p, m) * m.f_yy)
    restated = {"Ch", *(("b", "m1", "S0", "S1", "S2", "r") if p.is_neumann and m.J else ())} & set(given)
    return (
        forms[p.class_name]
        and smooth
        and cross
        and joint
        and c.mu <= m.g_yy <= c.l_g
        and abs(m.J) <= min(slope, c.L_y)
        and lag <= c.L_f
        and 0 < m.curvature <= c.L_F
        and ("B1" not in given or abs(m.pull) <= given["B1"] * m.curvature)
        and not restated
    )


def _can_be_flattened(p: Nesting, m: NestedQuadratic) -> bool:
    """A function of one linear form goes on as Huber's does. In a min-max problem its Hessian must fall gradually."""
    if p.class_name == "min-max":
        return not m.J and m.f_xx**2 < 2 * p.parameters.get("l_f2", 0) * p["l_fx"]
    random = p.is_neumann and p["N"] > 1 and m.J and (m.f_xy or m.f_yy)
    return m.f_xx * m.f_yy == m.f_xy**2 and min(m.f_xx, m.f_yy) >= 0 and not random


def diverges(p: Nesting, m: NestedQuadratic) -> bool:
    """Say whether the mean of x fails to tend to 0. Reject a quadratic that the class does not have."""
    if not _is_member(p, m):
        raise Rejected("the quadratic is not in the class")
    ((a, b), (c, d)), x, y, iterates = mean_step(p, m), Fraction(1), m.J, []
    for _ in range(4):
        iterates.append(x)
        x, y = a * x + b * y, c * x + d * y
    if not has_root_outside(minimal_polynomial(iterates), Fraction(1)):
        return False
    # The eigenvalues are then -1 and one of a smaller modulus.
    stays_near = (1 + a) * (1 + d) == b * c and abs(a * d - b * c) < 1
    if is_flattened(p) and not (stays_near and _can_be_flattened(p, m)):
        raise Rejected("the class bounds a gradient, so the iterates must stay where f can be a quadratic")
    return True
