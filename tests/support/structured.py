"""Exact members on the plane that answer every oracle: over a box, through a map, by a kernel, and in blocks."""

from fractions import Fraction as F

from terms import Bent, Separable, Turn, dot, pair, vector

from ratecert.certificates.axioms.classes.sampled import SumMember
from ratecert.certificates.methods.recurrence import IMAGE

ORIGIN = vector(0, 0)
SWAY = Turn(F(3, 5), F(4, 5))


def scaled(point, factors):
    return vector(*(z * factor for z, factor in zip(pair(point), factors, strict=True)))


class Exact(SumMember):
    """The terms have these slopes at the solution 0. K stretches the axes by 3/5 and 1 of its norm, and turns."""

    def __init__(self, members, terms, slopes=None, kernel=None):
        super().__init__(members.parts)
        self.drawn, self.slopes = terms, slopes or [ORIGIN] * len(terms)
        self.kernel = kernel or Separable(Bent(1, 1), Bent(1, 1))

    def solution(self):
        slopes = {f"{part.name}*": x for part, x in zip(self.parts, self.slopes, strict=False)}
        return {"x*": ORIGIN, IMAGE: ORIGIN} | slopes

    def gradient(self, term, point):
        return self.drawn[term].gradient(point)

    def prox(self, term, point, step):
        return self.drawn[term].prox(point, step)

    def excess(self, term, point):
        return self.drawn[term].value(point) - self.drawn[term].value(ORIGIN) - dot(self.slopes[term], point)

    def dot(self, left, right):
        return dot(left, right)

    def mapped(self, point, *, transposed=False):
        stretch = [self.parts[-1].norm * share for share in (F(3, 5), 1)]
        if transposed:
            return scaled(Turn(SWAY.a, -SWAY.b).gradient(point), stretch)
        return SWAY.gradient(scaled(point, stretch))

    def slack_of_map(self, point, *, transposed):
        """This has the inner products of sqrt(norm^2 - K' K) times the point, or of the same for the adjoint."""
        turned = Turn(SWAY.a, -SWAY.b).gradient(point) if transposed else point
        return scaled(turned, [self.parts[-1].norm * F(4, 5), 0])

    def lmo(self, term, direction):
        sides = zip(self.drawn[term].parts, pair(direction), strict=True)
        return vector(*(side.high if z < 0 else side.low for side, z in sides))

    def line_search(self, term, point, direction):
        """The slope along the line is linear between the places where a coordinate changes its sign."""
        if not direction.coefficients:
            return point
        kinks = sorted({-z / d for z, d in zip(pair(point), pair(direction), strict=True) if d})
        knots = [kinks[0] - 1, *kinks, kinks[-1] + 1]
        slopes = [dot(self.gradient(term, point + t * direction), direction) for t in knots]
        index = min(max(sum(slope < 0 for slope in slopes), 1), len(knots) - 1)
        (a, b), (low, high) = knots[index - 1 : index + 1], slopes[index - 1 : index + 1]
        return point + (a - low * (b - a) / (high - low)) * direction

    def mirror(self, term, point, shift):
        mirrored = zip(self.kernel.parts, pair(self.kernel.gradient(point) - shift), strict=True)
        return vector(*(z / (side.left if z < 0 else side.right) for side, z in mirrored))

    def divergence(self, point):
        return dot(self.kernel.gradient(point), point) - self.kernel.value(point)


def block_of(gradient, index, blocks):
    """Two of the blocks have one coordinate each, and any others are empty."""
    return gradient if blocks == 1 else scaled(gradient, [index == 0, index == 1])
