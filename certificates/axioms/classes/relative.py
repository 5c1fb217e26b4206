"""Defines functions that are smooth relative to a kernel h (Bauschke, Bolte and Teboulle, 2017).

A distance is the divergence B(x*, x) = h(x*) - h(x) - <grad h(x), x* - x>. The solution may lie on the boundary of the
kernel's domain, so no fact uses a gradient there. No norm is known either: a gradient is only ever paired with a point,
and each such pairing of two symbols is one more unknown value.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import product

from ratecert.certificates.axioms.classes.parts import Part
from ratecert.certificates.axioms.classes.sums import Sum
from ratecert.certificates.axioms.classes.unknown_sum import UnknownSum
from ratecert.certificates.axioms.inequalities import Sample
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.forms import ZERO, Form, Vector, weighted
from ratecert.certificates.core.statements import Fact
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.methods.recurrence import Recurrence

_LANDING = r"a point at which a mirror step lands, less $x_\star$"


class UnknownRelative(UnknownSum):
    """Sample n also has the kernel's value `Hn`, less that at the solution, and its gradient."""

    def __init__(self, parts: Sequence[Part]) -> None:
        super().__init__(parts)
        self._mirrored: dict[str, Vector] = {}
        self._steps: dict[tuple[Vector, Vector], Vector] = {}
        self.pairings: dict[str, tuple[str, str]] = {}

    def named(self, vector: Vector) -> Vector:
        return vector

    def dot(self, left: Vector, right: Vector) -> Form:
        def pairing(*symbols: str) -> Form:
            self.pairings[name := f"<{min(symbols)}, {max(symbols)}>"] = min(symbols), max(symbols)
            return Form.value(name)

        pairs = product(left.coefficients.items(), right.coefficients.items())
        return weighted((x * y, pairing(a, b)) for (a, x), (b, y) in pairs)

    def _seen_at(self, point: Vector, mirrored: Vector | None = None) -> Sample:
        sample = self._sample(0, point - self.solution()["x*"], None)
        if sample.label not in self._mirrored:
            meaning = f"the gradient of the kernel $h$ where <g{sample.label}> is taken"
            self._mirrored[sample.label] = self.fresh(meaning) if mirrored is None else mirrored
        return sample

    def gradient(self, term: int, point: Vector) -> Vector:
        gradient: Vector = self._seen_at(point).gradient
        return gradient

    def excess(self, term: int, point: Vector) -> Form:
        value: Form = self._seen_at(point).value
        return value

    def mirror(self, term: int, point: Vector, shift: Vector) -> Vector:
        if (point, shift) not in self._steps:
            mirrored = self._mirrored[self._seen_at(point).label] - shift
            self._steps[point, shift] = self.solution()["x*"] + self.fresh(_LANDING, is_point=True)
            self._seen_at(self._steps[point, shift], mirrored)
        return self._steps[point, shift]

    def _of_kernel(self, i: Sample, j: Sample) -> Form:
        height, base = (ZERO if each.label == "*" else Form.value(f"H{each.label}") for each in (i, j))
        return height - base - self.dot(self._mirrored[j.label], i.point - j.point)

    def _of_function(self, i: Sample, j: Sample) -> Form:
        height: Form = i.value - j.value - self.dot(j.gradient, i.point - j.point)
        return height

    def divergence(self, point: Vector) -> Form:
        return self._of_kernel(self.samples[0][0], self._seen_at(point))

    def _between(self, weights: tuple[Fraction, int], i: Sample, j: Sample) -> Form:
        of_kernel, of_function = weights
        return weighted([(of_kernel, self._of_kernel(i, j)), (Fraction(of_function), self._of_function(i, j))])

    def axioms(self) -> dict[str, Fact]:
        return dict(self._facts_of(0))

    def _facts_of(self, term: int) -> Iterator[tuple[str, Fact]]:
        (kind,), (least, *samples) = self.parts[0].kinds, self.samples[0]
        convex = {"relative-smoothness": (kind.L, -1), "relative-convexity": (-kind.mu, 1)}
        # The two others imply this one, unless their constants are equal.
        convex |= {"kernel": (Fraction(1), 0)} if kind.mu == kind.L else {}
        for j in samples:
            yield f"minimal({j.label})", Fact.of(j.value)
            for i, (name, weights) in product((i for i in (least, *samples) if i is not j), convex.items()):
                reach = 0 if i is least else abs(int(i.label) - int(j.label))
                yield f"{name}({i.label},{j.label})", Fact(partial(self._between, weights, i, j), False, reach)

    @property
    def interpolable(self) -> bool:
        return False


class RelativeSum(Sum):
    max_horizon, max_calls = 30, 60
    distance_words = "h(x*) - h({0}) - <grad h({0}), x* - {0}>"

    def __init__(self, name: str, terms: list[list[str]], constants: Weights) -> None:
        if len(terms) > 1 or len(terms[0]) > 1:
            raise InputError("relatively-smooth stands alone: a constraint belongs to the domain of its kernel")
        super().__init__(name, terms, constants)
        self.parts[0].rigid = None

    def unknown(self) -> UnknownRelative:
        return UnknownRelative(self.parts)

    def in_words(self, *, by_name: bool = False) -> str:
        return (
            f"{super().in_words(by_name=by_name)}. Each point of the run lies where h is differentiable, and a mirror "
            "step from x by v lands where grad h is grad h(x) - v"
        )

    def term_words(self, step: Recurrence, lookahead: int) -> str:
        return (
            f"B is {self.distance_words.format('z')} and D is f(z) - f(x*), where z is the iterate for [f], and the "
            "point of call n of the next steps for [n]"
        )
