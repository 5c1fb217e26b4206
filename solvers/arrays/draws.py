"""Draws random numbers by Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), with the seed as its key.

The counter holds the position, the stream and the run. So a run draws the same numbers in an ensemble of any size.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ratecert.solvers.arrays.floats import Floats, Indices

MULTIPLIERS, KEY_STEPS, ROUNDS = (0xD2511F53, 0xCD9E8D57), (0x9E3779B9, 0xBB67AE85), 10
WORD = 2**32 - 1
# A block has few enough counters to stay in the processor's cache.
BLOCK = 8192
NORMALS, UNIFORMS = 0, 1
# In each stream, one counter gives this many numbers.
WIDTHS = (4, 2)


def philox(counter: list[Any], key: int) -> list[Any]:
    """Turn the four words of a counter into four random words, each held in 64 bits."""
    (a, b, c, d), low, high = counter, key & WORD, key >> 32 & WORD
    for _ in range(ROUNDS):
        first, second = a * np.uint64(MULTIPLIERS[0]), c * np.uint64(MULTIPLIERS[1])
        a, b, c, d = (second >> 32) ^ b ^ low, second & WORD, (first >> 32) ^ d ^ high, first & WORD
        low, high = (low + KEY_STEPS[0]) & WORD, (high + KEY_STEPS[1]) & WORD
    return [a, b, c, d]


def _normals(words: list[Any]) -> list[Floats]:
    """Return Box and Muller's pairs. The grid's midpoints keep the mean at 0, and the variance just below 1."""
    uniforms = [(word.astype(float) + 0.5) / 2**32 for word in words]
    polar = [(np.sqrt(-2 * np.log(u)), 2 * np.pi * v) for u, v in (uniforms[:2], uniforms[2:])]
    return [radius * wave(angle) for radius, angle in polar for wave in (np.cos, np.sin)]


def _uniforms(words: list[Any]) -> list[Floats]:
    return [(high << 21 | low >> 11).astype(float) / 2**53 for high, low in (words[:2], words[2:])]


def _block(stream: int, seed: int, runs: range, position: int, count: int) -> Floats:
    columns, rows, parts = np.array(runs, dtype=np.uint64), -(-BLOCK // len(runs)), []
    for first in range(position, position + count, rows):
        positions = np.arange(first, min(first + rows, position + count), dtype=np.uint64)[:, None]
        words = philox([positions & WORD, positions >> 32, np.uint64(stream), columns], seed)
        parts.append(np.stack((_normals, _uniforms)[stream](words), axis=1).reshape(-1, len(runs)))
    return np.concatenate(parts)


class _Stream:
    def __init__(self, block: Callable[[int, int], Any], width: int, runs: int) -> None:
        self._block, self._width, self._most = block, width, -(-BLOCK // runs)
        self._position, self._rows, self._ready = 0, 1, np.empty((0, runs))

    def take(self, count: int) -> Any:
        """Return the next `count` rows. Blocks grow, so that a short run draws little more than it uses."""
        if (missing := count - len(self._ready)) > 0:
            self._rows = max(min(2 * self._rows, self._most), -(-missing // self._width))
            block, self._position = self._block(self._position, self._rows), self._position + self._rows
            self._ready = np.concatenate([self._ready, block]) if len(self._ready) else block
        taken, self._ready = self._ready[:count], self._ready[count:]
        return taken


class Draws:
    """Draws are an ensemble's random numbers. Each method gives every run's next ones, in the shape (count, runs).

    `block(stream, seed, runs, position, count)` gives the numbers of that many counters, and may be compiled.
    """

    def __init__(self, seed: int, runs: range, block: Callable[[int, int, range, int, int], Any] = _block) -> None:
        self.normals: Callable[[int], Any]
        self.uniforms: Callable[[int], Any]
        self.normals, self.uniforms = (
            _Stream(partial(block, stream, seed, runs), width, len(runs)).take for stream, width in enumerate(WIDTHS)
        )

    def indices(self, count: int, n: int) -> Indices:
        """Draw indices uniformly below n, with replacement."""
        indices: Indices = (self.uniforms(count) * n).astype(np.int64)
        return indices
