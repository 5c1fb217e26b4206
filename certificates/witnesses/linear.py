"""Defines the witnesses of a sum: quadratics on the line, and operators that turn and stretch the plane."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from math import inf
from typing import Any

from ratecert.certificates.axioms.classes.base import ExactMember
from ratecert.certificates.axioms.classes.parts import Part
from ratecert.certificates.axioms.classes.sampled import SumMember
from ratecert.certificates.axioms.classes.sums import Sum
from ratecert.certificates.axioms.oracles import ORACLES, Answered
from ratecert.certificates.core.errors import Rejected, quoted
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.format.rationals import Weights, exact_text
from ratecert.certificates.methods.recurrence import IMAGE, Call, Recurrence, State

ZERO = Fraction(0)


class Piece:
    """A piece has the gradient slope + (a + i spin) d at the offset d from x*, with `left` for a where d < 0.

    If `pinned`, it is the indicator of the solution. Here i^2 = -`turn`, so that a spin can be an irrational number.
    """

    def __init__(self, part: Part, coefficients: Mapping[str, Fraction]) -> None:
        self.part, self.a = part, coefficients.get(part.name, ZERO)
        self.left = coefficients.get(f"{part.name} left", self.a)
        self.spin, self.slope, pinned = (
            coefficients.get(f"{part.name} {key}", ZERO) for key in ("spin", "slope", "pinned")
        )
        self.pinned, self.turn = bool(pinned), coefficients.get("turn", Fraction(1))
        if self.pinned:
            fits = part.admits(inf) and not (self.a or self.left or self.spin)
        else:
            fits = self.turn > 0 and part.admits(self.a, self.spin, self.turn) and part.admits(self.left)
            fits &= all(kind.tilts or abs(self.slope) <= kind.M for kind in part.kinds)
            fits &= self.left == self.a or all(kind.bends for kind in part.kinds)
        if not fits:
            raise Rejected(
                f"the witness is not in the class: its {part.name} is not {part.written} with these constants"
            )

    def curvature(self, offset: Vector) -> Fraction:
        return self.left if offset.coordinate(0) < 0 else self.a

    def in_words(self) -> str:
        name, a = self.part.name, exact_text(self.a)
        if self.pinned:
            return f"{name} = the {'normal cone' if self.part.operator else 'indicator'} of x*"
        slope = f" + {exact_text(self.slope)}{'' if self.part.operator else ' d'}" if self.slope else ""
        if self.spin:
            root = "" if self.turn == 1 else f" sqrt({exact_text(self.turn)})"
            return f"{name} = ({a} + {exact_text(self.spin)}{root} i) d{slope}"
        shape = "d" if self.part.operator else "d^2/2"
        left = f" for d >= 0 and {exact_text(self.left)} {shape} for d < 0" if self.left != self.a else ""
        return f"{name} = {a} {shape}{slope}{left}"


class Erring(SumMember):
    """In a method's own calls, each term errs by a fixed share of its gradient, or of the move that its prox makes."""

    errors: Sequence[Fraction] = ()

    def _erring(self, call: Call, *points: Any) -> Any:
        error = self.errors[call.term] if ORACLES[call.oracle].may_err else 0
        if not (error and call.step):
            return self.call(call, *points) * (1 + error)
        landing = self.prox(call.term, points[0], call.step / (1 - error))
        return self.call(call, points[0] + (landing - points[0]) * error)

    def advance(self, step: Recurrence, state: State, oracle: Callable[..., Any] | None = None) -> State:
        return super().advance(step, state, self._erring if any(self.errors) else oracle)


class LinearSum(Erring, ExactMember):
    def __init__(self, members: Sum, coefficients: Weights) -> None:
        super().__init__(parts := members.parts)
        known = {f"{part.name} {key}".strip() for part in parts for key in ("", "left", "spin", "slope", "pinned")}
        known |= {f"{part.name} error" for part in parts if part.eps} | ({"K"} if parts[-1].norm else set())
        if strangers := set(coefficients) - known - {"centre", "turn"}:
            raise Rejected(f"the witness cannot have a coefficient {quoted(min(strangers))}")
        self.pieces = pieces = [Piece(part, coefficients) for part in parts]
        self._centre, self._turn = coefficients.get("centre", ZERO), pieces[0].turn
        turns, self.affine = any(p.spin for p in pieces), all(p.left == p.a for p in pieces)
        self.dimensions = {"x": 2 if turns else 1}
        if not self.affine and (turns or self._centre or any(p.slope for p in pieces)):
            raise Rejected("a witness with two curvatures lies on the line, with no linear part")
        self.errors = [coefficients.get(f"{part.name} error", ZERO) for part in parts]
        if any(abs(error) > part.eps for error, part in zip(self.errors, parts, strict=True)):
            raise Rejected("the witness has a larger error than the class allows")
        self._map = coefficients.get("K", ZERO)
        if parts[-1].norm and not (0 < self._map <= parts[-1].norm and self.affine and not turns):
            raise Rejected("the witness's map must be a positive number within the norm, beside linear gradients")
        if parts[-1].norm and (self._centre or any(p.slope for p in pieces)):
            raise Rejected("a witness with a linear map has no linear part")
        weights = [self._map**2 if part.norm else 1 for part in parts]
        least = min(sum(w * getattr(p, side) for w, p in zip(weights, pieces, strict=True)) for side in ("a", "left"))
        unique = least > 0 or any(p.pinned for p in pieces) or sum(p.spin for p in pieces) != 0
        unique |= self.affine and least != 0 and any(part.operator for part in parts)
        if members.is_paired and (self._centre or any(p.slope for p in pieces)):
            raise Rejected("of two runs on a witness one stays at 0, so it has no linear part")
        if sum(p.slope for p in pieces) or not unique:
            raise Rejected("the witness must have x* as its one solution")
        self.sides = []

    def solution(self) -> dict[str, Vector]:
        slopes = {f"{piece.part.name}*": Vector.of("x", [piece.slope]) for piece in self.pieces}
        return {"x*": Vector.of("x", [self._centre]), **slopes} | ({IMAGE: Vector("x", {})} if self._map else {})

    def answer(self, call: Call, *points: Vector) -> Answered:
        if not ORACLES[call.oracle].is_linear:
            raise Rejected(f"a quadratic witness cannot answer the oracle {call.oracle}")
        return super().answer(call, *points)

    def mapped(self, point: Vector, *, transposed: bool = False) -> Vector:
        return self._map * point

    def dot(self, left: Vector, right: Vector) -> Fraction:
        """The second coordinate is in units of the root of the turn."""
        return left.coordinate(0) * right.coordinate(0) + self._turn * left.coordinate(1) * right.coordinate(1)

    def _times(self, a: Fraction, b: Fraction, z: Vector) -> Vector:
        x, y = z.coordinate(0), z.coordinate(1)
        return Vector.of("x", [a * x - self._turn * b * y, a * y + b * x])

    def _offset(self, term: int, point: Vector) -> Vector:
        offset = point - self.solution()["x*"]
        if self.pieces[term].pinned and offset.coefficients:
            raise Rejected("the witness is evaluated outside its domain")
        return offset

    def gradient(self, term: int, point: Vector) -> Vector:
        piece, offset = self.pieces[term], self._offset(term, point)
        self.sides.append(offset.coordinate(0))
        return Vector.of("x", [piece.slope]) + self._times(piece.curvature(offset), piece.spin, offset)

    def prox(self, term: int, point: Vector, step: Fraction) -> Vector:
        piece, solution = self.pieces[term], self.solution()["x*"]
        if piece.pinned:
            return solution
        offset = point - solution - Vector.of("x", [step * piece.slope])
        self.sides.append(offset.coordinate(0))
        a, b = 1 + step * piece.curvature(offset), step * piece.spin
        if min(a, 1 + step * piece.a, 1 + step * piece.left) <= 0:
            raise Rejected("the witness has no prox with so long a step")
        return solution + self._times(a, -b, offset) / (a**2 + self._turn * b**2)

    def excess(self, term: int, point: Vector) -> Fraction:
        offset = self._offset(term, point)
        return self.pieces[term].curvature(offset) / 2 * self.dot(offset, offset)

    def in_words(self) -> str:
        where = "the complex plane" if self.dimensions["x"] > 1 else "the line"
        where += "" if self._turn == 1 else f", whose second coordinate is in units of sqrt({exact_text(self._turn)})"
        terms = ", ".join(piece.in_words() for piece in self.pieces)
        terms += f", K = {exact_text(self._map)}" if self._map else ""
        terms += ", h = d^2/2" if self.parts[0].is_relative else ""
        for name, error in zip(self.term_names, self.errors, strict=True):
            terms += f", errors e = {exact_text(error)} g or {exact_text(error)} (p - v) in {name}" if error else ""
        return f"{terms} on {where}, with d = x - x* and x* = {exact_text(self._centre)}"
