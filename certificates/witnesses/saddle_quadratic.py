"""f = p x^2/2 + c x y - q y^2/2 in one dimension each: the witnesses of the min-max classes."""

from collections.abc import Mapping
from fractions import Fraction

from ratecert.certificates.axioms.classes.base import ExactMember
from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.core.rationals import exact_text
from ratecert.certificates.methods.recurrence import Call, State, iterate


class SaddleQuadratic(ExactMember):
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
        self.dimensions = {"x": 1, "y": 1}

    @staticmethod
    def ranges(blocks: Blocks) -> dict[str, tuple[Fraction, Fraction]]:
        return {"p": (blocks.mu_x, blocks.L_xx), "c": (-blocks.L_xy, blocks.L_xy), "q": (blocks.mu_y, blocks.L_yy)}

    def solution(self) -> dict[str, Vector]:
        return {f"{space}*": Vector(space, {}) for space in "xy"}

    def call(self, call: Call, *points: Vector) -> Vector:
        x, y = (point.coordinate(0) for point in points)
        if call.oracle == "grad_x":
            return Vector.of("x", [self.p * x + self.c * y])
        return Vector.of("y", [self.c * x - self.q * y])

    def _quantities(self, state: State) -> dict[str, Fraction]:
        x, y = iterate(state, "x").coordinate(0), iterate(state, "y").coordinate(0)
        down, up = self.p * x + self.c * y, self.c * x - self.q * y
        gap = (self.p + self.c**2 / self.q) * x**2 / 2
        return {"gap": gap, "distance": x**2 + y**2, "gradient": down**2 + up**2, "both": gap + up**2 / (2 * self.q)}

    def metric(self, name: str, state: State) -> Fraction:
        return self._quantities(state)[name]

    def initial_gap(self, state: State) -> Fraction:
        return self._quantities(state)["both"]

    def in_words(self) -> str:
        p, c, q = map(exact_text, (self.p, self.c, self.q))
        return f"f = p x^2/2 + c x y - q y^2/2 with p = {p}, c = {c}, q = {q}"
