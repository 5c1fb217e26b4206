"""Holds a table's numbers as the nearest doubles, and gives any row or column of its features exactly on demand."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import MAX_PREC, Decimal, localcontext
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ratecert.solvers.arrays.floats import Floats, Indices
from ratecert.solvers.arrays.sparse import dense, is_sparse

MAX_COLUMNS, MAX_CELLS = 5000, 50_000_000
# No two decimals of so few digits round to one normal double, and these powers of ten are themselves doubles.
SHORT, EXACT_POWERS = 15, 22
# Sums of whole numbers below this size cannot overflow in 64 bits.
ROOM = 2**62
ROWS, COLUMNS = 0, 1


class Exact(NamedTuple):
    """An exact vector is `unit` times some whole numbers. They stand `at` some places, and the others hold 0."""

    wholes: NDArray[Any]
    unit: Fraction
    at: Indices | slice = slice(None)

    @property
    def widest(self) -> int:
        return int(np.abs(self.wholes).max(initial=0))


class Patch(NamedTuple):
    """A patch spells the cells of some rising rows and columns, column by column, as an Arrow array of strings."""

    rows: Indices
    columns: Indices
    text: Any

    def along(self, axis: int, index: int) -> Iterator[tuple[Indices, Any]]:
        """Yield the places and the text of the patch's cells in that row or column, if it has any."""
        places, height = self[axis], len(self.rows)
        at = int(np.searchsorted(places, index))
        if at < len(places) and places[at] == index:
            yield (self.rows, self.text.slice(at * height, height)) if axis else (self.columns, self.text[at::height])


def _exact(doubles: Floats, patched: Sequence[tuple[Indices, Any]]) -> Exact:
    """Recover the short decimals from their doubles all at once, and read each distinct other one from its text."""
    widest = float(np.abs(doubles).max(initial=0)) or 1.0
    places = min(max(SHORT - 1 - math.floor(math.log10(widest)), 0), EXACT_POWERS)
    scaled = np.rint(doubles * float(10**places))
    is_long = (scaled / float(10**places) != doubles) | (np.abs(scaled) >= 10**SHORT)
    wholes: NDArray[Any] = np.where(is_long, 0, scaled).astype(np.int64)
    pieces = []
    for at, text in patched:
        coded, is_long[at] = text.dictionary_encode(), False
        pieces.append(
            (at, list(map(Decimal, coded.dictionary.to_pylist())), np.asarray(np.from_dlpack(coded.indices), np.int64))
        )
    if is_long.any():
        distinct, which = np.unique(doubles[is_long], return_inverse=True)
        pieces.append((np.flatnonzero(is_long), list(map(Decimal, map(repr, distinct.tolist()))), which))
    if pieces:
        with localcontext(prec=MAX_PREC):
            # An exact sum has the exponent of its finest term.
            total = sum((sum(decimals, Decimal(0)) for _, decimals, _ in pieces), Decimal(0))
            finest = max(places, -int(total.as_tuple().exponent))
            wholes, places = wholes.astype(object) * 10 ** (finest - places), finest
            for at, decimals, which in pieces:
                wholes[at] = np.array(list(map(int, map(Decimal(10**places).__mul__, decimals))), object)[which]
    common = (math.gcd(*wholes) if pieces else int(np.gcd.reduce(wholes))) or 1
    found = Exact(wholes // common, Fraction(common, 10**places))
    return found._replace(wholes=found.wholes.astype(np.int64)) if found.widest < ROOM else found


@dataclass(frozen=True, eq=False)
class Numbers:
    """Each double stands for its shortest decimal, unless one of the `patches` spells that cell.

    The features may be a sparse array. `names` has the features' and then the target's, if there is a target.
    """

    names: list[str]
    features: Any
    target: Floats
    patches: Sequence[Patch] = ()

    @cached_property
    def _by_columns(self) -> Any:
        return self.features.tocsc() if is_sparse(self.features) else self.features

    def exact(self, axis: int, index: int) -> Exact:
        """Return a row or a column of the features."""
        line = self._by_columns[:, index : index + 1] if axis else self.features[index : index + 1]
        patched = [piece for patch in self.patches for piece in patch.along(axis, index)]
        if is_sparse(line) and not patched:
            return _exact(line.data, ())._replace(at=line.indices)
        return _exact(dense(line).ravel(), patched)
