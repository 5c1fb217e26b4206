"""The interpolation inequality of a function whose curvature lies in [lo, hi]."""

from fractions import Fraction
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from ratecert.certificates.axioms.classes.base import Facts
from ratecert.certificates.core.forms import Form, Vector


class Sample(NamedTuple):
    label: str
    point: Vector
    gradient: Vector
    value: Form


def above_tangent(i: Sample, j: Sample, lo: Fraction) -> Form:
    """f_i - f_j - <g_j, d> - (lo/2)|d|^2, with d = z_i - z_j."""
    d = i.point - j.point
    return i.value - j.value - d.dot(j.gradient + lo / 2 * d if lo else j.gradient)


def _bend(i: Sample, j: Sample, lo: Fraction) -> Form:
    change = i.gradient - j.gradient
    return (change - lo * (i.point - j.point) if lo else change).squared()


@lru_cache(maxsize=8192)  # A search and its check ask for the same ones, several times.
def interpolation(i: Sample, j: Sample, lo: Fraction, hi: Fraction) -> Form:
    """f_i - f_j >= <g_j, d> + (lo/2)|d|^2 + |g_i - g_j - lo d|^2/(2 (hi - lo)), with d = z_i - z_j.

    It is co-coercivity of the convex, (hi - lo)-smooth function f - (lo/2)|z|^2. If lo = hi the last vector is zero.
    """
    return above_tangent(i, j, lo) - _bend(i, j, lo) / (2 * (hi - lo)) if lo < hi else above_tangent(i, j, lo)


def descents(name: str, samples: list[Sample], lo: Fraction, hi: Fraction) -> Facts:
    """What `name(j,i)` implies: f_j is `under` a parabola that touches at i, and f_i is `over` one at j."""
    for j, i in permutations(samples, 2):
        yield f"under-{name}({j.label},{i.label})", -above_tangent(j, i, hi)
        yield f"over-{name}({j.label},{i.label})", above_tangent(i, j, lo)


def curvature(name: str, samples: list[Sample], lo: Fraction, hi: Fraction) -> Facts:
    """The fact `name(j,i)` implies the descent lemma from i to j."""
    for j, i in permutations(samples, 2):
        yield f"{name}({j.label},{i.label})", interpolation(i, j, lo, hi)
        if lo == hi:
            yield f"{name}-constant({j.label},{i.label})", -_bend(i, j, lo)
