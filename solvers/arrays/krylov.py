"""Finds the directions in which a field changes most and least, from its values alone.

This is power iteration that keeps all its iterates, which finds an extreme that stands only a few percent apart.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ratecert.solvers.arrays.floats import Floats

# A field takes a column for each point, and gives one.
Field = Callable[[Floats], Floats]
DEPTH, MAX_NUMBERS, ROUNDINGS = 48, 10**8, 16


def lengths(vectors: Floats) -> Floats:
    return np.asarray(np.linalg.norm(vectors, axis=0))


def scales(points: Floats) -> Floats:
    """Return the size of each point, where one that is near 0 has the size of the others."""
    return np.asarray(np.maximum(lengths(points), np.median(lengths(points)) or 1))


def _upright(axes: Floats) -> Floats:
    """The sign of an eigenvector differs between processors, and the points that are reported should not."""
    return np.asarray(axes * np.where(np.cos(np.arange(axes.shape[1])) @ axes < 0, -1, 1)[:, None])


@dataclass(frozen=True)
class Secants:
    """A secant leads from each point to one of the `others`. Rounding may move its two measures by `error`."""

    others: Floats
    slopes: Floats
    curvatures: Floats
    error: Floats


@dataclass(frozen=True)
class Surroundings:
    """These are the surroundings of some points of a field, whose values have the relative error `epsilon`.

    `back` takes a change in the field to the space of the points, if the two differ.
    """

    field: Field
    points: Floats
    epsilon: float
    back: Field | None = None
    depth: int = DEPTH

    @cached_property
    def _here(self) -> Floats:
        return self.field(self.points)

    @cached_property
    def _reach(self) -> Floats:
        return np.asarray(max(1e-4, 2 * self.epsilon ** (1 / 3)) * scales(self.points))

    def _change(self, directions: Floats) -> Floats:
        return (self.field(self.points + self._reach * directions) - self._here) / self._reach

    @cached_property
    def _basis(self) -> tuple[Floats, Floats]:
        """Return orthonormal directions and the field's changes along them, each as (points, dimension, depth)."""
        (size, count), random = self.points.shape, np.random.default_rng(0)
        depth = min(size, self.depth, max(2, MAX_NUMBERS // (2 * size * count)))
        basis, changes, turned = np.zeros((count, size, depth)), [], np.zeros((size, count))
        for turn in range(depth):
            # The random part takes over where the iteration has come to an end.
            fresh = (turned / np.maximum(lengths(turned), 1e-300) + 1e-10 * random.standard_normal(turned.shape)).T
            for _ in range(2):
                fresh = fresh - (basis[..., :turn] @ (fresh[:, None] @ basis[..., :turn]).swapaxes(1, 2))[..., 0]
            basis[..., turn] = fresh / lengths(fresh.T)[:, None]
            changes.append(change := np.nan_to_num(self._change(basis[..., turn].T), posinf=0, neginf=0))
            turned = np.nan_to_num(self.back(change * self._reach), posinf=0, neginf=0) if self.back else change
        images = np.stack(changes, axis=-1).swapaxes(0, 1)
        return basis, images / np.maximum(np.abs(images).max(axis=(1, 2), keepdims=True), 1e-300)

    @cached_property
    def steepest(self) -> Secants:
        basis, images = self._basis
        return self._along(_upright(basis @ np.linalg.eigh(images.swapaxes(1, 2) @ images)[1][..., -1:])[..., 0].T)

    @cached_property
    def axes(self) -> Floats:
        """Return the principal directions at each point, flattest first, as (points, dimension, depth)."""
        basis, images = self._basis
        square = basis.swapaxes(1, 2) @ images
        return _upright(basis @ np.linalg.eigh(square + square.swapaxes(1, 2))[1])

    @property
    def flattest(self) -> Secants:
        return self._along(self.axes[..., 0].T, self.steepest.slopes)

    def _along(self, directions: Floats, steepness: Floats | None = None) -> Secants:
        change = self._change(directions)
        slopes = lengths(change)
        size = lengths(self._here) + (slopes if steepness is None else steepness) * scales(self.points)
        # A second difference over a much shorter step is all noise, such as that of a numerical gradient.
        noise = lengths(self._change(directions / 1000) + self._change(-directions / 1000))
        curvatures = (change * directions).sum(axis=0) if change.shape == directions.shape else slopes
        error = ROUNDINGS * self.epsilon * size / self._reach + 4 * noise
        return Secants(self.points + self._reach * directions, slopes, curvatures, error)
