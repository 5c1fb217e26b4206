"""Compares two runs on one member. Their difference obeys the method's recurrence, as an offset from x* does.

Each call of the one run is set against the same call of the other, which takes the place of the solution. Only the
inequalities between those two points are used, since the runs may be anywhere at their other calls.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from ratecert.certificates.axioms.classes.parts import Part
from ratecert.certificates.axioms.classes.sums import Sum
from ratecert.certificates.axioms.classes.unknown_sum import ORIGIN, UnknownSum
from ratecert.certificates.axioms.inequalities import Sample
from ratecert.certificates.axioms.kinds.base import Axiom, Kind
from ratecert.certificates.core.forms import ZERO, Form, Vector
from ratecert.certificates.core.statements import Fact
from ratecert.certificates.format.rationals import Weights, sum_text
from ratecert.certificates.methods.recurrence import Recurrence, at_rest

_ELSEWHERE = Sample("", Vector.basis("x", "?x"), Vector.basis("x", "?g"), Form.value("?f"))


def _sees_only_differences(kind: Kind, axiom: Axiom) -> bool:
    """Say whether the axiom has no use for a minimiser, and stays as it is when a linear function is added."""
    point, slope = Vector.basis("x", "d"), Vector.basis("x", "?slope")
    one = Sample("1", point, slope + Vector.basis("x", "g"), Form.value("D") + slope.dot(point))
    other = Sample("*", ORIGIN, slope, ZERO)
    forms = [axiom.form(kind, _ELSEWHERE, *pair) for pair in ((one, other), (other, one))]
    return not any("?" in name for form in forms for key in (form.values, *form.products) for name in key)


class UnknownPair(UnknownSum):
    """The slope of a rigid term cancels between the runs. It stays in the points only to keep unlike calls apart."""

    def __init__(self, parts: Sequence[Part]) -> None:
        super().__init__(parts)
        self._slopes = [ORIGIN if part.rigid is None else Vector.basis("x", f"{part.name}*") for part in parts]
        self.samples = [[Sample("*", ORIGIN, ORIGIN, ZERO)] for _ in parts]

    def _own_minimum(self, term: int) -> Sample:
        return self.samples[term][0]

    def solution(self) -> dict[str, Vector]:
        return super().solution() | {"x*": ORIGIN}

    def named(self, vector: Vector) -> Vector:
        return super().named(Vector("x", {name: x for name, x in vector.coefficients.items() if name[-1] != "*"}))

    def _facts_of(self, term: int) -> Iterator[tuple[str, Fact]]:
        part, (other, *samples) = self.parts[term], self.samples[term]
        if any(kind.affine for kind in part.kinds):  # The difference is then itself a run on that quadratic.
            yield from (fact for fact in super()._facts_of(term) if len(part.kinds) == 1)
        for kind in part.kinds if part.rigid is None else ():
            for name, axiom in kind.axioms.items():
                if axiom.points == 2 and not axiom.landed and _sees_only_differences(kind, axiom):
                    pairs = [(x, other) for x in samples] if not axiom.symmetric else []
                    for i, j in [(other, x) for x in samples] + pairs:
                        fact = Fact.of(axiom.form(kind, other, i, j), equality=axiom.equality)
                        yield f"{name}[{part.name}]({i.label},{j.label})", fact

    def bound_from_below(self) -> None:
        """Neither run is at a minimiser."""

    @property
    def interpolable(self) -> bool:
        return False


class PairedSum(Sum):
    is_paired = True

    def __init__(self, name: str, terms: list[list[str]], constants: Weights) -> None:
        super().__init__(name, terms, constants)
        self.metric_name, self.gap_words, self.first_iterate, self.noise_gaps = "distance", None, 0, ()
        self.gradient_words = "the squared difference between the two runs' gradients at the iterate"

    @property
    def narrowed_name(self) -> str:
        return self.name

    def unknown(self) -> UnknownPair:
        return UnknownPair(self.parts)

    def term_words(self, step: Recurrence, lookahead: int) -> str:
        first, *others = start = at_rest([step])
        meanings = "".join(
            f", {name} for that in {sum_text({name: Fraction(1), first: -start[name]})}" for name in others
        )
        return (
            f"{first} stands for the difference between the two runs in {first}{meanings}; u[n] is that in the "
            "gradient which call n of the next steps finds; D[n] is the term's height there in one run above its "
            f"tangent in the other; a term's name for n means at {first}"
        )

    def in_words(self, *, by_name: bool = False) -> str:
        terms = "; ".join(part.in_words(by_name=by_name) for part in self.parts)
        return (
            f"{' + '.join(self.term_names)}, in any dimension, where {terms}. Two runs on it are compared, from any "
            "two starts: x* stands for the matching point of the other run, and a gradient at x* for its gradient"
        )
