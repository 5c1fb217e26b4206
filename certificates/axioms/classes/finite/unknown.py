"""Models an unknown finite sum, of which a step sees the mean and a few components that are drawn at random.

A symbol is a random vector, and a form is an expected value given the state. The mean is an unknown member of its own
class, whose inequalities hold at random points too. At a point that does not depend on the index i, the component i
differs from the mean by a *spread*, whose expected value over i is 0 whatever the other indices are.

Reveal the indices in alphabetical order. A symbol is its expected value plus, for each index, the change that this
index makes to its conditional expectation. Such parts are orthogonal, so those of each index have a space of their own.
A symbol has no part for an index on which it does not depend, and a spread has none before its own index.
"""

from abc import abstractmethod
from collections.abc import Hashable, Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

from ratecert.certificates.axioms.classes.base import Facts, Unknown
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.forms import Form, Vector, weighted
from ratecert.certificates.core.statements import Fact
from ratecert.certificates.methods.draws import Outcome, is_pick, outcomes, parted, picked
from ratecert.certificates.methods.recurrence import Call, Recurrence, State

# No step draws this index, so V can always average over it.
SPARE = "m"


class Drawn(NamedTuple):
    """A symbol depends on these `indices`, and is about this `component`. A spread has the mean 0 over that."""

    meaning: str
    points: tuple[Vector, ...]
    indices: frozenset[str]
    component: str = ""
    is_spread: bool = False
    is_point: bool = False


def part_space(space: str, index: str) -> str:
    """Name the space of the parts that belong to an index. Expected values, with no index, stay in their own."""
    return f"{space}@{index}" if index else space


class UnknownMean(Unknown):
    """This is mixed into the unknown member of the mean's class. Stored certificates cite symbols in order of use."""

    def begin_draws(self, n: Fraction) -> None:
        self.n = n
        self.drawn: dict[str, Drawn] = {}
        self._spreads: dict[Hashable, dict[str, Vector]] = {}
        self._indices: dict[str, frozenset[str]] = {}

    @abstractmethod
    def component(self, call: Call, index: str, *points: Any) -> Any:
        """Answer a call that is no pick, and that uses an index or a table."""

    @abstractmethod
    def component_facts(self) -> Facts:
        """State the inequalities of the components, each averaged over the index."""

    def symbol(self, letter: str, space: str, drawn: Drawn) -> Vector:
        self.drawn[name := f"{letter}{len(self.drawn) + 1}"] = drawn
        return Vector.basis(space, name)

    def spread(self, meaning: str, space: str, index: str, *points: Vector, is_point: bool = False) -> Vector:
        """Return how far from its mean the component `index` has some function of points that are free of the index."""
        if index in (others := self.indices_of(*points)):
            raise Rejected("a spread is taken at a point that depends on its index")
        if self.n == 1:
            return Vector(space, {})
        copies = self._spreads.setdefault((meaning, points), {})
        if index not in copies:
            copies[index] = self.symbol("s", space, Drawn(meaning, points, others | {index}, index, True, is_point))
        return copies[index]

    def _indices_of(self, symbol: str) -> frozenset[str]:
        if symbol in self.drawn:
            return self.drawn[symbol].indices
        if symbol not in self._indices:
            points = next((points for name, _, points in self.evaluations() if name == symbol), None)
            is_settled = self.is_point(symbol) and symbol not in getattr(self, "oracle_symbols", ())
            if points is None and not (is_settled or symbol.endswith("*")):
                raise Rejected(f"it is not known on which indices {symbol} depends")
            self._indices[symbol] = self.indices_of(*points or ())
        return self._indices[symbol]

    def indices_of(self, *vectors: Vector) -> frozenset[str]:
        """Return the indices on which the vectors may depend. The state and the solution depend on none."""
        return frozenset[str]().union(*(self._indices_of(name) for vector in vectors for name in vector.coefficients))

    def parts_of(self, symbol: str) -> dict[str, str]:
        """Name the symbol's part for each index, and under "" its expected value. An only part keeps the name."""
        centred = drawn.component if (drawn := self.drawn.get(symbol)) and drawn.is_spread else ""
        indices = [index for index in ("", *sorted(self._indices_of(symbol))) if index >= centred]
        return {index: f"{symbol}@{index}" if indices[1:] else symbol for index in indices}

    def expected(self, form: Form) -> Form:
        """Write each expected inner product as the sum of those between parts for the same index."""
        whole, products = form.substitute(self.definitions), {}
        for (space, *pair), value in whole.products.items():
            left, right = map(self.parts_of, pair)
            for index in (index for index in left if index in right):
                first, second = sorted((left[index], right[index]))
                products[part_space(space, index), first, second] = value
        return Form(whole.values, products)

    def is_point(self, symbol: str) -> bool:
        name = symbol.partition("@")[0]
        return self.drawn[name].is_point if name in self.drawn else super().is_point(name)  # type: ignore[safe-super]

    @property
    def interpolable(self) -> bool:
        return False

    def advance(self, step: Recurrence, state: State, oracle: object = None) -> State:
        raise InputError("a step on a finite sum has no one next state, so a run cannot be unrolled")

    def _answer(self, outcome: Outcome, call: Call, *points: Any) -> Any:
        if is_pick(call):
            return points[picked(call, outcome)]
        index = parted(call.oracle)[1]
        return self.component(call, index, *points) if index or call.oracle == "mean" else self.call(call, *points)

    def successors(self, step: Recurrence, state: State) -> list[tuple[Fraction, State]]:
        """Return the next state for each way in which the coins can fall, with its probability."""
        return [(chance, step.advance(partial(self._answer, outcome), state)) for chance, outcome in outcomes(step)]

    def terms_after(self, step: Recurrence, state: State, lookahead: int) -> dict[str, Form]:
        cases = [(chance, self.terms(step, new, lookahead)) for chance, new in self.successors(step, state)]
        return {name: weighted((chance, terms[name]) for chance, terms in cases) for name in cases[0][1]}

    def alike(self, left_out: str) -> Iterator[tuple[str, Fact]]:
        """State that spreads have the same expected products under any index on which their points do not depend."""
        listed = [copies for key, copies in self._spreads.items() if key != (left_out, ())]
        for a, b in combinations_with_replacement(listed, 2):
            first, *others = [index for index in a if index in b] or [""]
            for index in others:
                name = f"alike({','.join(name for copies in (a, b) for name in copies[index].coefficients)})"
                yield name, Fact.of(self.expected(a[first].dot(b[first]) - a[index].dot(b[index])), equality=True)

    def axioms(self) -> dict[str, Fact]:
        own = {name: Fact.of(form) for name, form in list(self.component_facts())}
        facts = super().axioms() | own  # type: ignore[safe-super]
        return {name: Fact.of(self.expected(fact.build()), equality=fact.equality) for name, fact in facts.items()}

    def descents(self) -> dict[str, Form]:
        return {name: self.expected(form) for name, form in super().descents().items()}  # type: ignore[safe-super]
