"""Holds the inequalities between distant samples unbuilt, and tests them all at once in floating point."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from fractions import Fraction
from typing import Self

import numpy as np

from ratecert.certificates.axioms.inequalities import Applied
from ratecert.certificates.axioms.rules import GRADIENT, POINT, by_rule, generic, slot
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.core.statements import Fact
from ratecert.solvers.arrays.floats import Floats, Indices
from ratecert.verify.sdp.horizons.program import Column, Program, columns_of

# A change in a slack below this share of its terms is taken for rounding.
ROUNDING = 1e-11
# A gauge takes the named vectors and the values. It returns a row of slacks, and a row with the size of their terms.
Gauge = Callable[[Floats, Floats], Floats]


def _matrix(rows: Sequence[Mapping[str, Fraction]], place: Mapping[str, int]) -> Floats:
    """Return the rows in doubles, without the names that have no place."""
    matrix = np.zeros((len(rows), len(place)))
    for line, row in zip(matrix, rows, strict=True):
        kept = [name for name in row if name in place]
        line[[place[name] for name in kept]] = [row[name].numerator / row[name].denominator for name in kept]
    return matrix


def _places(names: Iterable[str]) -> dict[str, int]:
    return {name: index for index, name in enumerate(dict.fromkeys(names))}


class _Family:
    """A family has the instances of one rule."""

    def __init__(self, instances: Mapping[str, Applied]) -> None:
        listed = list(instances.values())
        self._samples = list({id(sample): sample for each in listed for sample in each.samples}.values())
        place = {id(sample): index for index, sample in enumerate(self._samples)}
        self._slots = np.array([[place[id(sample)] for sample in each.samples] for each in listed]).T
        self._form, self.count = generic(listed[0]), len(listed)

    @property
    def mentions(self) -> Iterator[tuple[Iterable[str], Iterable[str]]]:
        """Yield for each sample the names of its vectors, and those of its values."""
        for sample in self._samples:
            inner = (name for _, *pair in sample.value.products for name in pair)
            yield [*sample.point.coefficients, *sample.gradient.coefficients, *inner], sample.value.values

    def ranks(self, nearness: Floats) -> Indices:
        """Count for each instance the nearer ones that share a sample with it, at the sample where those are fewest."""
        found = []
        for samples in self._slots[-2:]:
            order, ranks = np.lexsort((nearness, samples)), np.empty(len(samples), np.intp)
            ranks[order] = np.arange(len(order)) - np.searchsorted(samples[order], samples[order])
            found.append(ranks)
        least: Indices = np.min(found, axis=0)
        return least

    def gauge(self, names: Mapping[str, int], values: Mapping[str, int]) -> Gauge:
        count = len(self._samples)
        vectors = [getattr(sample, part).coefficients for part in (POINT, GRADIENT) for sample in self._samples]
        placing, lifting = _matrix(vectors, names), _matrix([sample.value.values for sample in self._samples], values)
        tilts = [
            (index, names[a], names[b], float(x))
            for index, sample in enumerate(self._samples)
            for (_, a, b), x in sample.value.products.items()
            if a in names and b in names
        ]

        def at(name: str) -> Indices:
            part, index = slot(name)
            found: Indices = self._slots[index] + (part == GRADIENT) * count
            return found

        constant = _matrix([{"1": self._form.values.get("1", Fraction(0))}], values)[0]
        linear = [(float(x), at(name)) for name, x in self._form.values.items() if name != "1"]
        products = [(float(x), at(a), at(b)) for (_, a, b), x in self._form.products.items()]

        def slacks(named: Floats, known: Floats) -> Floats:
            rows, heights = placing @ named[: len(names)], lifting @ known
            for index, a, b, x in tilts:
                heights[index] += x * (named[a] @ named[b])
            gram, lengths = rows @ rows.T, np.linalg.norm(rows, axis=1)
            terms = [np.full(self._slots.shape[1], constant @ known), *(x * heights[places] for x, places in linear)]
            slack = sum(terms) + sum(x * gram[a, b] for x, a, b in products)
            return np.array(
                [slack, sum(map(np.abs, terms)) + sum(abs(x) * lengths[a] * lengths[b] for x, a, b in products)]
            )

        return slacks


class Reserve:
    """A reserve numbers its inequalities in order. One that has been taken out is never found broken."""

    def __init__(self, facts: Mapping[str, Fact]) -> None:
        """Keep those of the facts that are instances of a rule."""
        families = by_rule(facts)[0]
        self._families = list(map(_Family, families))
        self._listed = [(name, facts[name]) for family in families for name in family]
        self._is_left = np.ones(len(self._listed), bool)

    @property
    def is_empty(self) -> bool:
        return not self._is_left.any()

    @property
    def names(self) -> set[str]:
        return {name for name, _ in self._listed}

    def copy(self) -> Self:
        other = copy(self)
        other._is_left = self._is_left.copy()
        return other

    def take(self, chosen: Indices | None = None) -> list[Column]:
        """Build the chosen inequalities, or all that are left."""
        chosen = np.flatnonzero(self._is_left) if chosen is None else chosen
        self._is_left[chosen] = False
        return columns_of(dict(map(self._listed.__getitem__, chosen)))

    def ranks(self, nearness: Floats) -> Indices:
        ends = np.cumsum([family.count for family in self._families], dtype=np.intp)
        parts = zip(self._families, np.split(nearness, ends), strict=False)
        return np.concatenate([ends[:0], *(family.ranks(part) for family, part in parts)])

    def gauge(self, names: Iterable[str], values: Iterable[str]) -> Gauge:
        """Return the gauge for vectors and values with these names. Any other stands for 0."""
        places = _places(names), _places(values)
        gauges = [family.gauge(*places) for family in ([] if self.is_empty else self._families)]

        def slacks(named: Floats, known: Floats) -> Floats:
            found = np.hstack([gauge(named, known) for gauge in gauges] or [np.zeros((2, len(self._listed)))])
            found[0, ~self._is_left] = np.inf
            return found

        return slacks

    def beyond(self, program: Program, definitions: Mapping[str, Vector]) -> Indices:
        """Find the inequalities that are left and depend on a symbol or a value which the program does not have."""
        mentions = [each for family in self._families for each in family.mentions]
        names = _places([*program.vectors, *(name for used, _ in mentions for name in used)])
        kept = _places(name for column in program.columns for name in column.form.values)
        values = _places([*kept, "1", *(name for _, used in mentions for name in used)])
        written = [definitions[name].coefficients if name in definitions else {name: Fraction(1)} for name in names]
        symbols, random = _places(name for row in written for name in row), np.random.default_rng(0)
        place, heights = random.normal(size=(len(symbols), 2)), random.normal(size=len(values))
        slack, size = self.gauge(names, values)(_matrix(written, symbols) @ place, heights)
        reduced = _matrix([vector.coefficients for vector in program.vectors.values()], symbols) @ place
        within = self.gauge(program.vectors, kept)(reduced, heights[: len(kept)])[0]
        return np.flatnonzero(~np.isclose(within, slack, 0, ROUNDING * size))
