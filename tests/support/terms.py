"""Functions and operators on the plane with exact values, gradients and proxes. They share no code with a class."""

from dataclasses import dataclass
from fractions import Fraction as F

from members import bumpy

from ratecert.certificates.core.forms import Vector


def vector(x, y):
    return Vector.of("x", [F(x), F(y)])


def pair(point):
    return point.coordinate(0), point.coordinate(1)


def dot(left, right):
    return sum(a * b for a, b in zip(pair(left), pair(right), strict=True))


@dataclass
class Bent:
    """On the line: the curvature `left` below 0 and `right` above, plus `kink` |z|."""

    left: F
    right: F
    kink: F = 0

    def at(self, z):
        curvature = self.left if z < 0 else self.right
        return curvature * z * z / 2 + self.kink * abs(z), curvature * z + self.kink * ((z > 0) - (z < 0))

    def prox(self, v, step):
        z = v - max(-step * self.kink, min(step * self.kink, v))
        return z / (1 + step * (self.left if z < 0 else self.right))


@dataclass
class Interval:
    """The indicator of [low, high]."""

    low: F
    high: F

    def at(self, z):
        assert self.low <= z <= self.high
        return F(0), F(0)

    def prox(self, v, step):
        return F(max(self.low, min(self.high, v)))


class Separable:
    """A function of each coordinate, plus <tilt, z>."""

    def __init__(self, *parts, tilt=(0, 0)):
        self.parts, self.tilt = parts, vector(*tilt)

    def value(self, point):
        return sum(part.at(z)[0] for part, z in zip(self.parts, pair(point), strict=True)) + dot(self.tilt, point)

    def gradient(self, point):
        return vector(*(part.at(z)[1] for part, z in zip(self.parts, pair(point), strict=True))) + self.tilt

    def prox(self, point, step):
        return vector(*(part.prox(z, step) for part, z in zip(self.parts, pair(point - step * self.tilt), strict=True)))


class Turn:
    """The operator that multiplies by a + b i."""

    def __init__(self, a, b):
        self.a, self.b = F(a), F(b)

    def value(self, point):
        return F(0)

    def gradient(self, point):
        x, y = pair(point)
        return vector(self.a * x - self.b * y, self.a * y + self.b * x)

    def prox(self, point, step):
        a, b = 1 + step * self.a, step * self.b
        return Turn(a, -b).gradient(point) / (a * a + b * b)


def bowl(first, second, **options):
    return Separable(Bent(first, first), Bent(second, second), **options)


BENT, BUMPY = Separable(Bent(1, 5), Bent(5, 2)), Separable(bumpy(7), Bent(1, 7))
CORNERED = Separable(Bent(0, 0, 3), Bent(0, 0, 4))
# By class: its constants, and members with the solution 0.
MEMBERS = {
    "convex": ({}, [CORNERED, BENT]),
    "strongly-convex": ({"mu": 1}, [Separable(Bent(1, 1, 2), Bent(1, 9))]),
    "smooth": ({"L": 7}, [BUMPY, bowl(0, 7)]),
    "smooth-convex": ({"L": 5}, [Separable(Bent(0, 5), Bent(2, 0))]),
    "smooth-strongly-convex": ({"mu": 1, "L": 5}, [BENT]),
    "pl": ({"mu": 1, "L": 7}, [BUMPY, bowl(0, 7)]),
    "lipschitz-convex": ({"M": 5}, [CORNERED]),
    "indicator": ({}, [Separable(Interval(0, 1), Interval(-1, 2))]),
    "bounded-indicator": ({"D": 3}, [Separable(Interval(0, 3), Interval(0, 0))]),
    "quadratically-bounded": ({"L": 5}, [Separable(Bent(0, 5), Bent(2, 0))]),
    "weakly-convex": ({"rho": 7}, [Separable(bumpy(7), Bent(0, 0, 4)), bowl(0, 9)]),
    "smooth-weakly-convex": ({"rho": 7, "L": 9}, [Separable(bumpy(7), Bent(9, 9))]),
    "quadratic-growth": ({"mu": 1}, [Separable(Bent(1, 1, 2), Bent(1, 9))]),
    "rsi-eb": ({"mu": F(7, 3), "L": 7}, [Separable(bumpy(7), Bent(F(7, 3), 7))]),
    "quadratic": ({"mu": 1, "L": 6}, [bowl(1, 6), bowl(2, 5)]),
    "monotone": ({}, [Turn(0, 2), CORNERED]),
    "strongly-monotone": ({"mu": 1}, [Turn(1, 3), BENT]),
    "cocoercive": ({"L": 5}, [Turn(1, 2), BENT]),
    "lipschitz": ({"L": 5}, [Turn(-3, 4), BENT]),
    "nonexpansive": ({}, [Turn(F(2, 5), F(4, 5)), Separable(Bent(0, 2), Bent(1, 2))]),
}
