"""Defines smooth min-max problems that are convex in x and concave in y, with a saddle point (x*, y*).

The function g = max_y f may be infinite, so the gap is f(x, y*) - f(x*, y).
"""

from collections.abc import Iterator
from fractions import Fraction

from ratecert.certificates.axioms.classes.base import Unknown, memory, products
from ratecert.certificates.axioms.classes.blocks import BLOCKS, Blocks
from ratecert.certificates.axioms.classes.two_sided_pl import Between, TwoSidedPL, UnknownSaddle
from ratecert.certificates.core.forms import Form, Vector
from ratecert.certificates.core.statements import Fact
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.methods.recurrence import Recurrence, State


class UnknownConvexConcave(UnknownSaddle):
    def value(self, x: Vector, y: Vector) -> Form:
        return self.height("f", x, y)

    def _gaps(self, state: State) -> dict[str, Form]:
        (x, y), (x_star, y_star) = self.iterates(state).values(), self.solution().values()
        return {"a": self.value(x, y_star), "b": -self.value(x_star, y)}

    def gap(self, state: State) -> Form:
        a, b = self._gaps(state).values()
        return a + b

    initial_gap = gap

    def terms(self, step: Recurrence, state: State, lookahead: int) -> dict[str, Form]:
        terms = self._gaps(state)
        for (space, point), gradient in zip(self.iterates(state).items(), self.gradients(state), strict=True):
            vectors = {f"{space} - {space}*": point - self.solution()[f"{space}*"], f"grad_{space} f": gradient}
            terms |= products(vectors | memory(step, state, space), self.dot)
        return terms


class ConvexConcave(TwoSidedPL):
    name, metric_name, noise_gaps = "convex-concave", "distance", ()
    gap_words = initial_gap_words = "f(x, y*) - f(x*, y)"
    unique = True
    convexity = "f(., y) is convex, f(x, .) is concave, (x*, y*) is any saddle point"

    def __init__(self, constants: Weights) -> None:
        self.blocks = Blocks.read_flat(constants)
        self._names = ["", "", *(block if block in constants else "L" for block in BLOCKS["L"])]

    def unknown(self) -> Unknown:
        return UnknownConvexConcave(self)

    def least_curvatures(self) -> tuple[Fraction, Fraction]:
        return Fraction(0), Fraction(0)

    def inequalities(self, f: UnknownSaddle, between: Between) -> Iterator[tuple[str, Fact]]:
        return self._of_sections(f, between)

    def term_words(self, step: Recurrence, lookahead: int) -> str:
        others = "; any other variable stands for its offset from the method at rest" if len(step.successor) > 2 else ""
        return f"a = f(x, y*) - f(x*, y*) and b = f(x*, y*) - f(x*, y){others}"
