"""Follows a horizon's program to its optimum, and draws exact weights and samples from there."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

import numpy as np
from flint import arb_mat

from ratecert.certificates.axioms.classes.unknown_sum import UnknownSum
from ratecert.certificates.format.rationals import bits
from ratecert.certificates.witnesses.families import Interpolated
from ratecert.solvers.arrays.floats import Floats
from ratecert.verify.sdp.horizons.columns import Columns
from ratecert.verify.sdp.horizons.newton import Iterate
from ratecert.verify.sdp.horizons.optimum import BREAKDOWNS, Optimum, Polish, polished
from ratecert.verify.sdp.horizons.path import Findings
from ratecert.verify.sdp.horizons.rounding import exact_samples

# No optimum is read off as fractions if the method's own coefficients are longer than this.
LONGEST_BITS = 800
# With more active columns, going on to the end of the path takes too long.
MOST_POLISHED = 2000
# A warm start is from where the duality gap was this share of the cost.
MIDWAY = 1
# At a polished optimum, a breach below this share of an inequality's terms is rounding.
ROUNDING = 1e-8


class Solved:
    def __init__(self, columns: Columns, found: Findings, sizes: Mapping[str, Fraction]) -> None:
        self.columns, self.found, self._sizes = columns, found, sizes

    @cached_property
    def active(self) -> list[str]:
        """Name the columns of the last iterate."""
        return [self.columns.program.columns[index].name for index in self.found.history[-1].active]

    def resumption(self, columns: Columns) -> Iterate | None:
        """Return an iterate from midway along the path, for the columns of a program at slightly different steps."""
        place = {column.name: index for index, column in enumerate(columns.program.columns)}
        is_alike = (columns.symbols, columns.values) == (self.columns.symbols, self.columns.values)
        if not is_alike or not place.keys() >= set(self.active) or len(self.active) < len(columns.nearby):
            return None
        history = self.found.history
        at = next((at for at in reversed(history) if at.gap > MIDWAY * self.found.cost), history[0])
        return replace(at, frame=columns.adopted(at.frame), active=np.array([place[name] for name in self.active]))

    @cached_property
    def _polish(self) -> Polish | None:
        return polished(self.columns, self.found) if len(self.found.history[-1].active) <= MOST_POLISHED else None

    def optima(self) -> Iterator[Optimum]:
        vectors = self.columns.program.vectors.values()
        if all(bits(x) <= LONGEST_BITS for vector in vectors for x in vector.coefficients.values()) and self._polish:
            with suppress(*BREAKDOWNS):
                yield from self._polish.optima(np.array([float(self._sizes[name]) for name in self.columns.symbols]))

    @cached_property
    def _settled(self) -> Polish | None:
        with suppress(*BREAKDOWNS):
            return self._polish if self._polish and self._polish.settle() else None
        return None

    def is_optimal(self, tolerance: float) -> bool:
        """Say whether the inequalities that were left out are seen to be of no use to the proof."""
        if self.found.worst and self.found.cost <= self.found.worst[0] * (1 + tolerance):
            return True
        if polish := self._settled:
            slack, size = self.columns.all_slacks(self.columns.named(polish.worst), np.array(polish.values, float))
            slack[self.found.history[-1].active] = 0
            return bool((slack >= -ROUNDING * size).all())
        return False

    def _on_the_edge(self) -> Iterator[tuple[arb_mat, Floats]]:
        if (polish := self._settled) and polish.rank:
            yield polish.worst, np.array(polish.values, float)
        if not self.found.worst:
            yield (last := self.found.history[-1]).symbols, last.values

    def samples(self, member: UnknownSum, unit: Fraction) -> Iterator[Interpolated]:
        """Yield samples inside the class, as near to the optimum as they can be found."""
        from ratecert.verify.sdp.horizons.mixing import mixed

        for symbols, values in self._on_the_edge():
            with np.errstate(all="ignore"):
                inside = mixed(self.columns, symbols, values, member, unit)
            if inside:
                yield exact_samples(self.columns, *inside, member)
        if self.found.worst:
            at = self.found.worst[1]
            yield exact_samples(self.columns, at.symbols, at.values, member)
