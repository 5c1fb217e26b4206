"""The interpolation inequality of a function whose curvature lies in [lo, hi]."""

from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

from ratecert.certificates.algebra import Form, Vector
from ratecert.certificates.classes.base import Facts


class Sample(NamedTuple):
    label: str
    point: Vector
    gradient: Vector
    value: Form


def curvature(name: str, samples: list[Sample], lo: Fraction, hi: Fraction) -> Facts:
    """f_i - f_j >= <g_j, d> + (lo/2)|d|^2 + |g_i - g_j - lo d|^2/(2 (hi - lo)), with d = z_i - z_j.

    It is co-coercivity of the convex, (hi - lo)-smooth function f - (lo/2)|z|^2. If lo = hi the last vector is zero.
    The fact `name(j,i)` implies the descent lemma from i to j.
    """
    for j, i in permutations(samples, 2):
        d = i.point - j.point
        above_tangent = i.value - j.value - j.gradient.dot(d) - lo / 2 * d.squared()
        bend = (i.gradient - j.gradient - lo * d).squared()
        if lo < hi:
            yield f"{name}({j.label},{i.label})", above_tangent - bend / (2 * (hi - lo))
        else:
            yield f"{name}({j.label},{i.label})", above_tangent
            yield f"{name}-constant({j.label},{i.label})", -bend
