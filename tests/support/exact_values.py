"""Vectors, matrices and functions on the plane, in exact fractions."""

import math
from dataclasses import dataclass
from fractions import Fraction as F


class Undefined(Exception):
    """A value does not exist or is irrational, so the model decides nothing."""


class Singular(Undefined):
    """A matrix has no inverse."""


def root(x):
    exact = F(math.isqrt(abs(x.numerator)), math.isqrt(x.denominator))
    if exact * exact != x:
        raise Undefined
    return exact


class Grid(tuple):
    """Two entries are a vector, and four are a matrix, row by row."""

    def __add__(self, other):
        return Grid([a + b for a, b in zip(self, other, strict=True)])

    def __sub__(self, other):
        return Grid([a - b for a, b in zip(self, other, strict=True)])

    def __rmul__(self, factor):
        return Grid([factor * entry for entry in self])

    def __mul__(self, other):
        if not isinstance(other, Grid):
            return other * self
        columns = [other] if len(other) == 2 else [other[::2], other[1::2]]
        return Grid([dot(row, column) for row in (self[:2], self[2:]) for column in columns])

    def transposed(self):
        return Grid((self[0], self[2], self[1], self[3]))

    def determinant(self):
        return self[0] * self[3] - self[1] * self[2]

    def inverse(self):
        if self.determinant() == 0:
            raise Singular
        return F(1) / self.determinant() * Grid((self[3], -self[1], -self[2], self[0]))

    def is_semidefinite(self):
        """Say whether x^T A x >= 0 for all x."""
        return self[0] >= 0 and self[3] >= 0 and 4 * self[0] * self[3] >= (self[1] + self[2]) ** 2

    def squared_norm(self):
        squares = sum(entry * entry for entry in self)
        return squares if len(self) == 2 else (squares + root(squares**2 - 4 * self.determinant() ** 2)) / F(2)


def dot(u, v):
    return u[0] * v[0] + u[1] * v[1]


def diagonal(a, b):
    return Grid((a, F(0), F(0), b))


@dataclass(frozen=True)
class Profile:
    """An even function of one variable. Its slope at 0 is `kink`, and its curvature changes at 1 and 2 widths."""

    kink: F
    width: F
    curvatures: tuple

    def value_and_slope(self, u):
        value, slope, left = 0, self.kink, abs(u)
        for piece, curvature in enumerate(self.curvatures):
            length = left if piece == 2 else min(left, self.width)
            rise = curvature * length
            value, slope, left = value + (slope + rise / 2) * length, slope + rise, left - length
            if not left:
                break
        return value, slope if u >= 0 else -slope

    def is_least_at_zero(self):
        first, second, third = self.curvatures
        return min(self.kink, first, first + second, third) >= 0


@dataclass(frozen=True)
class Function:
    """It is `height` plus one profile of each coordinate's distance from `centre`."""

    centre: Grid
    height: F
    profiles: tuple

    def pieces(self, x):
        return [profile.value_and_slope(u) for profile, u in zip(self.profiles, x - self.centre, strict=True)]

    def value(self, x):
        return self.height + sum(value for value, _ in self.pieces(x))

    def gradient(self, x):
        if any(profile.kink for profile in self.profiles):
            raise Undefined
        return Grid([slope for _, slope in self.pieces(x)])

    def least(self):
        if not all(profile.is_least_at_zero() for profile in self.profiles):
            raise Undefined
        return self.height

    def is_member(self, fact, parameter=0):
        """A true answer is a proof. Strong convexity stands in for the Polyak-Lojasiewicz inequality."""
        curvatures = [curvature for profile in self.profiles for curvature in profile.curvatures]
        kinks = [profile.kink for profile in self.profiles]
        if fact == "minimiser":
            return self.value(parameter) == self.least()
        if fact == "smooth":
            return not any(kinks) and max(map(abs, curvatures)) <= parameter
        return min(kinks) >= 0 and min(curvatures) >= parameter and not (fact == "pl" and any(kinks))
