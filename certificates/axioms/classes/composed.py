"""Defines sums whose last term is taken at K x, for a linear map K with a bounded norm.

The domain and the range of K lie side by side in one space. At a solution the last term has a gradient g* at K x*, and
the gradients of the others add up to -K' g*.
"""

from collections.abc import Iterator, Sequence

from ratecert.certificates.axioms.classes.parts import Part
from ratecert.certificates.axioms.classes.sums import Sum
from ratecert.certificates.axioms.classes.unknown_sum import ORIGIN, UnknownSum
from ratecert.certificates.axioms.inequalities import Sample
from ratecert.certificates.axioms.linear_maps import general_map
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.core.statements import Fact
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.methods.recurrence import IMAGE, MAPS, Recurrence, State

ROOT_SPACES = "norm[K]", "norm[K.T]"


class UnknownComposed(UnknownSum):
    """A vector is first reduced by those whose images are known, so that the samples of K are independent."""

    def __init__(self, parts: Sequence[Part]) -> None:
        super().__init__(parts)
        self._slopes = [Vector.basis("x", f"{part.name}*") for part in parts]
        for samples, slope in zip(self.samples, self._slopes, strict=True):
            samples[0] = samples[0]._replace(gradient=slope)
        self._least = [
            samples[0] if least.label == "*" else least
            for samples, least in zip(self.samples, self._least, strict=True)
        ]
        solution, (*others, last) = self.solution(), self._slopes
        self._images = {False: [(solution["x*"], solution[IMAGE])], True: [(last, -sum(others, ORIGIN))]}
        self._visited: list[State] = []
        self.oracle_symbols[IMAGE] = r"$K x_\star$"

    def solution(self) -> dict[str, Vector]:
        return super().solution() | {IMAGE: Vector.basis("x", IMAGE)}

    def is_point(self, symbol: str) -> bool:
        return super().is_point(symbol) or symbol.startswith((IMAGE, f"{ROOT_SPACES[0]}#"))

    def mapped(self, point: Vector, *, transposed: bool = False) -> Vector:
        image = ORIGIN
        for known, its_image in self._images[transposed]:
            pivot, weight = [*known.coefficients.items()][-1]
            if share := point.coefficients.get(pivot, 0) / weight:
                point, image = point - share * known, image + share * its_image
        if not point.coefficients:
            return image
        (name,) = self.named(point).coefficients
        fresh = self.fresh(f"$K'$ times <{name}>" if transposed else f"$K$ times <{name}>", is_point=not transposed)
        self._images[transposed].append((point, fresh))
        return image + fresh

    def end(self, step: Recurrence, before: State, after: State) -> None:
        self._visited.append(after)

    def bound_from_below(self) -> None:
        if not (any(part.operator for part in self.parts) or all(part.monotone for part in self.parts)):
            for state in self._visited:
                self.gap(state)

    def _of_map(self) -> Iterator[tuple[str, Fact]]:
        forward, backward = (
            [Sample(str(index), self.named(x), image, None) for index, (x, image) in enumerate(self._images[side])]
            for side in (False, True)
        )
        for space, samples, product in zip(ROOT_SPACES, (forward[1:], backward), ("K' K", "K K'"), strict=True):
            for sample in samples:
                (name,) = sample.point.coefficients
                self.oracle_symbols[f"{space}#{sample.label}"] = f"$(L_K^2 - {product})^{{1/2}}$ times <{name}>"
        return general_map("K", forward[1:], backward, self.parts[-1].norm)

    def axioms(self) -> dict[str, Fact]:
        return super().axioms() | dict(self._of_map())

    @property
    def interpolable(self) -> bool:
        return False


class ComposedSum(Sum):
    has_map, max_horizon, max_calls = True, 25, 150

    def __init__(self, name: str, terms: list[list[str]], constants: Weights) -> None:
        *others, last, map_ = terms if len(terms) > 1 else [[], []]
        if map_ != ["linear-map"] or any("linear-map" in term for term in (*others, last)):
            raise InputError("linear-map ends a sum, and the term before it is taken at K x: convex+convex+linear-map")
        super().__init__(name, [*others, [*last, *map_]], constants)
        if any(part.is_map for part in self.parts):
            raise InputError("a nonexpansive map cannot be a term beside a linear map")
        *names, inner = self.term_names
        self._total = " + ".join([*names, f"{inner}(K .)" if self.of_functions else f"K' {inner} K"])
        self.initial_gap_words = f"P(x) - P(x*), for P = {self._total}"
        self.gap_words = self.initial_gap_words if self.of_functions else None
        self.gradient_words = f"the squared norm of the gradient of {self._total} at x"

    @property
    def narrowed_name(self) -> str:
        return super().narrowed_name.replace("&linear-map", "+linear-map")

    def unknown(self) -> UnknownComposed:
        return UnknownComposed(self.parts)

    def require_fit(self, step: Recurrence) -> None:
        if not any(call.oracle in MAPS for call in step.calls):
            raise InputError(f"on {self.name} a method takes the map after its terms, and calls K(x) and K.T(y)")

    def term_words(self, step: Recurrence, lookahead: int) -> str:
        return (
            "each variable stands for its offset from the fixed point, and K or K' before it for the image of that; "
            "u[n] is the gradient that call n of the next steps finds, less that at the solution; D[n] is the term's "
            "height above its tangent at the solution there; a term's name for n means at the iterate"
        )
