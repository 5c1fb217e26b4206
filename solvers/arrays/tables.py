"""Defines the tables that a step on a finite sum runs on. Reading, writing and averaging each cost one row."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ratecert.certificates.methods.recurrence import TABLE
from ratecert.certificates.methods.sampling import Index
from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.batches import Batch


class DrawnIndex(Index):
    """An index has a value in each run, and `places` says where a table stores those rows."""

    def __init__(self, name: str, places: Array) -> None:
        super().__init__(name)
        self.places = places


@dataclass
class Table:
    """The row i of run r is `stored[i * runs + r]`. A step's writing is held apart until the step has ended.

    So a copy shares the stored rows, and costs nothing. The `average` was last summed afresh `age` writings ago.
    """

    backend: Backend
    stored: Array
    average: Array
    written: tuple[DrawnIndex, Array] | None = None
    age: int = 0
    space = TABLE

    @staticmethod
    def of(backend: Backend, stored: Array, runs: int) -> Table:
        xp = backend.xp
        return Table(backend, stored, xp.mean(xp.reshape(stored, (-1, runs, stored.shape[1])), axis=0).T)

    @property
    def _runs(self) -> int:
        return int(self.average.shape[1])

    @property
    def _n(self) -> int:
        return int(self.stored.shape[0]) // self._runs

    @property
    def array(self) -> Array:
        """Return the stored rows in the shape (n, dimension, runs)."""
        xp = self.backend.xp
        return xp.moveaxis(xp.reshape(self.stored, (self._n, self._runs, -1)), 1, 2)

    def __getitem__(self, index: DrawnIndex) -> Batch:
        """A traced step reads a written table only at the index of the writing."""
        return Batch(self.written[1] if self.written else self.backend.xp.take(self.stored, index.places, axis=0).T)

    def __setitem__(self, index: DrawnIndex, row: Batch) -> None:
        self.average = self.average + (row.array - self[index].array) / float(self._n)
        self.written = index, row.array

    def mean(self) -> Batch:
        return Batch(self.average)

    def copy(self) -> Table:
        return Table(self.backend, self.stored, self.average, self.written, self.age)

    def settled(self, *, in_place: bool) -> Table:
        """Store the writing. The mean is summed afresh after every n of them, so that its rounding cannot pile up."""
        stored = self.stored if in_place else self.backend.xp.asarray(self.stored, copy=True)
        if self.written is None:
            return replace(self, stored=stored)
        self.backend.put(stored, self.written[0].places, self.written[1].T)
        if self.age + 1 >= self._n:
            return Table.of(self.backend, stored, self._runs)
        return Table(self.backend, stored, self.average, None, self.age + 1)

    def where(self, mask: Array, other: Table) -> Table:
        """Return this table in the runs of the mask, and the other in the rest."""
        xp = self.backend.xp
        average, age = xp.where(mask, self.average, other.average), max(self.age, other.age)
        if self.stored is other.stored:
            writing = self.written or other.written
            written = writing and (writing[0], xp.where(mask, self[writing[0]].array, other[writing[0]].array))
            return Table(self.backend, self.stored, average, written, age)
        shape = (self._n, self._runs, -1)
        sides = [xp.reshape(table.settled(in_place=False).stored, shape) for table in (self, other)]
        return Table.of(self.backend, xp.reshape(xp.where(mask[:, None], *sides), self.stored.shape), self._runs)


def settled(tables: Mapping[str, Table]) -> dict[str, Table]:
    """End a step. Of the tables that share their rows, the last keeps them and the others take copies."""
    keepers = {id(table.stored): name for name, table in tables.items()}
    return {name: table.settled(in_place=keepers[id(table.stored)] == name) for name, table in tables.items()}
