"""Defines the witnesses of the min-max classes: f = p x^2/2 + c x y - q y^2/2, with x and y on the line."""

from fractions import Fraction

from ratecert.certificates.axioms.classes.base import ExactMember
from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.certificates.axioms.classes.two_sided_pl import TwoSidedPL
from ratecert.certificates.axioms.oracles import ORACLES
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.format.rationals import Weights, exact_text
from ratecert.certificates.methods.recurrence import Call, Recurrence, State, iterate


class SaddleQuadratic(ExactMember):
    spaces = "xy"

    def __init__(self, members: TwoSidedPL, coefficients: Weights) -> None:
        ranges = self.ranges(members.blocks)
        if set(coefficients) != set(ranges):
            raise Rejected("the witness must have the coefficients p, c and q")
        for name, (lo, hi) in ranges.items():
            if not lo <= coefficients[name] <= hi:
                raise Rejected(
                    f"the witness is not in the class: {name} is outside [{exact_text(lo)}, {exact_text(hi)}]"
                )
        self.p, self.c, self.q = coefficients["p"], coefficients["c"], coefficients["q"]
        self._is_flat = not members.blocks.mu
        if not self.p * self.q + self.c**2:
            raise Rejected("the witness must have one saddle point")
        self.dimensions = {"x": 1, "y": 1}

    @staticmethod
    def ranges(blocks: Blocks) -> dict[str, tuple[Fraction, Fraction]]:
        return {"p": (blocks.mu_x, blocks.L_xx), "c": (-blocks.L_xy, blocks.L_xy), "q": (blocks.mu_y, blocks.L_yy)}

    def solution(self) -> dict[str, Vector]:
        return {f"{space}*": Vector(space, {}) for space in "xy"}

    def _gradients(self, *points: Vector) -> list[Vector]:
        x, y = (point.coordinate(0) for point in points)
        return [Vector.of("x", [self.p * x + self.c * y]), Vector.of("y", [self.c * x - self.q * y])]

    def call(self, call: Call, *points: Vector) -> Vector:
        return self._gradients(*points)[self.spaces.index(ORACLES[call.oracle].signature.result)]

    def gap(self, state: State) -> Fraction:
        x: Fraction = iterate(state, "x").coordinate(0)
        if self._is_flat:
            return Fraction(self.p * x**2 + self.q * iterate(state, "y").coordinate(0) ** 2) / 2
        return (self.p + self.c**2 / self.q) * x**2 / 2

    def initial_gap(self, state: State) -> Fraction:
        if self._is_flat:
            return self.gap(state)
        return self.gap(state) + self.gradients(state)[1].coordinate(0) ** 2 / (2 * self.q)

    def terms(self, step: Recurrence, state: State, lookahead: int) -> dict[str, Fraction]:
        return {} if self._is_flat else {"a": self.gap(state), "b": self.initial_gap(state) - self.gap(state)}

    def gradients(self, state: State) -> list[Vector]:
        return self._gradients(*self.iterates(state).values())

    def in_words(self) -> str:
        p, c, q = map(exact_text, (self.p, self.c, self.q))
        return f"f = p x^2/2 + c x y - q y^2/2 with p = {p}, c = {c}, q = {q}"
