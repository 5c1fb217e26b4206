"""f = p x^2/2 + c x y - q y^2/2 in one dimension each: the witnesses of the min-max classes."""

from collections.abc import Mapping
from fractions import Fraction

from ratecert.certificates.algebra import Vector
from ratecert.certificates.classes.blocks import Blocks
from ratecert.certificates.errors import Rejected
from ratecert.certificates.rationals import exact_text
from ratecert.certificates.recurrence import State, iterate


class SaddleQuadratic:
    def __init__(self, coefficients: Mapping[str, Fraction], blocks: Blocks) -> None:
        ranges = self.ranges(blocks)
        if set(coefficients) != set(ranges):
            raise Rejected("the witness must have the coefficients p, c and q")
        for name, (lo, hi) in ranges.items():
            if not lo <= coefficients[name] <= hi:
                raise Rejected(
                    f"the witness is not in the class: {name} is outside [{exact_text(lo)}, {exact_text(hi)}]"
                )
        self.p, self.c, self.q = coefficients["p"], coefficients["c"], coefficients["q"]
        self.dimensions: Mapping[str, int] = {"x": 1, "y": 1}

    @staticmethod
    def ranges(blocks: Blocks) -> dict[str, tuple[Fraction, Fraction]]:
        return {"p": (blocks.mu_x, blocks.L_xx), "c": (-blocks.L_xy, blocks.L_xy), "q": (blocks.mu_y, blocks.L_yy)}

    def call(self, oracle: str, *points: Vector) -> Vector:
        x, y = (point.coordinate(0) for point in points)
        if oracle == "grad_x":
            return Vector.of("x", [self.p * x + self.c * y])
        return Vector.of("y", [self.c * x - self.q * y])

    def metrics(self, state: State) -> Mapping[str, Fraction]:
        x, y = iterate(state, "x").coordinate(0), iterate(state, "y").coordinate(0)
        return {"gap": (self.p + self.c**2 / self.q) * x**2 / 2, "distance": x**2 + y**2}

    def in_words(self) -> str:
        p, c, q = map(exact_text, (self.p, self.c, self.q))
        return f"f = p x^2/2 + c x y - q y^2/2 with p = {p}, c = {c}, q = {q}"
