"""Defines the witnesses of a finite sum: quadratics on the line, in two groups of equal components."""

from fractions import Fraction
from typing import Any, NamedTuple, NoReturn

from ratecert.certificates.axioms.classes.base import ExactMember
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.format.rationals import Weights, exact_text
from ratecert.certificates.methods.draws import parted
from ratecert.certificates.methods.recurrence import TABLE, Call
from ratecert.certificates.witnesses.linear import LinearSum
from ratecert.certificates.witnesses.saddle_quadratic import SaddleQuadratic

# A number of a run is a combination of named ones, among them the constant 1.
UNIT = Vector.basis("x", "1")
APART = "apart "


class Group(NamedTuple):
    """Each of `size` components has the mean's coefficients, plus `share` times those that are `apart`."""

    size: Fraction
    share: Fraction


class TwoGroups(ExactMember):
    """The coefficients are those of the mean, a `count`, and how far `apart` from the mean so many components are.

    The other components make up for those. Without a count, all are equal.
    """

    def __init__(self, members: Any, coefficients: Weights) -> None:
        self.spaces, self.n, count = members.spaces, members.n, coefficients.get("count", Fraction(0))
        self._apart = {key.removeprefix(APART): x for key, x in coefficients.items() if key.startswith(APART)}
        own = {key: x for key, x in coefficients.items() if key != "count" and not key.startswith(APART)}
        self._mean: Any = (LinearSum if self.spaces == "x" else SaddleQuadratic)(members, own)
        self.dimensions = dict.fromkeys([*self.spaces, TABLE], 1)
        if self.n.denominator != 1 or count.denominator != 1 or not 0 <= count < self.n:
            raise Rejected("a witness has a whole number of components, and a whole count below that")
        keys = {"slope", *("f" if self.spaces == "x" else "pcq")} if count else set()
        if not (self._mean.affine and self._mean.dimensions["x"] == 1 and self._apart.keys() <= keys):
            raise Rejected("the witness of a finite sum has quadratic components on the line")
        groups = Group(count, Fraction(1)), Group(self.n - count, -count / (self.n - count))
        self.groups = [group for group in groups if group.size]
        for key, (lo, hi, rms) in self._ranges(members).items():
            values = [(self._coefficient(key, group.share), group.size) for group in self.groups]
            if not all(lo <= x <= hi for x, _ in values) or sum(size * x**2 for x, size in values) > self.n * rms**2:
                raise Rejected(f"the witness is not in the class: the {key} of its components is out of range")

    def _ranges(self, members: Any) -> dict[str, tuple[Fraction, Fraction, Fraction]]:
        if self.spaces == "x":
            return {"f": members.components[1:]}
        bounds = ((getattr(members.each, name), getattr(members.rms, name)) for name in ("L_xx", "L_xy", "L_yy"))
        return {key: (-L, L, rms) for key, (L, rms) in zip("pcq", bounds, strict=True)}

    def _coefficient(self, key: str, share: Fraction) -> Fraction:
        mean: Fraction = self._mean.pieces[0].a if key == "f" else getattr(self._mean, key)
        return mean + share * self._apart.get(key, 0)

    def centre(self, space: str) -> Vector:
        centre: Vector = self._mean.solution()[f"{space}*"].coordinate(0) * UNIT
        return centre

    def answer(self, call: Call, share: Fraction, *points: Vector) -> Vector:
        """Answer for a component with this share, which is 0 for the mean and for any other term."""
        slope: Vector = share * self._apart.get("slope", Fraction(0)) * UNIT
        if self.spaces != "x":
            (x, y), (p, c, q) = points, (self._coefficient(key, share) for key in "pcq")
            return slope + (p * x + c * y if parted(call.oracle)[0] == "grad_x" else c * x - q * y)
        piece, centre = self._mean.pieces[call.term], self.centre("x")
        a: Fraction = piece.a if call.term else self._coefficient("f", share)
        offset: Vector = points[0] - centre
        tilt: Vector = slope + piece.slope * UNIT
        if call.step is None:
            return tilt + a * offset
        return centre if piece.pinned else centre + (offset - call.step * tilt) / (1 + call.step * a)

    def call(self, *_: Any, **__: Any) -> NoReturn:
        raise Rejected("the run on a finite sum is random, and only its second moments are replayed")

    solution = advance = gap = gradients = call

    def in_words(self) -> str:
        mean: str = self._mean.in_words()
        if len(self.groups) == 1:
            return f"{mean}, where every component is f"
        names = {"f": "the curvature", "slope": "the gradient at the solution"}

        def shown(group: Group) -> str:
            verb = "adds" if group.size == 1 else "add"
            moved = (f"{exact_text(group.share * x)} to {names.get(key, key)}" for key, x in self._apart.items())
            return f"{exact_text(group.size)} of the components {verb} {' and '.join(moved) or 'nothing'}"

        return f"{mean}, where {', and '.join(map(shown, self.groups))}"
