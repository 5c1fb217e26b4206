"""Random numbers by Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), with the seed as its key.

The counter holds the position, the stream and the run. So a run draws the same numbers in an ensemble of any size.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ratecert.solvers.exact import Floats

Indices = NDArray[np.int64]
MULTIPLIERS, KEY_STEPS, ROUNDS = (0xD2511F53, 0xCD9E8D57), (0x9E3779B9, 0xBB67AE85), 10
WORD = 2**32 - 1
# Counters at a time: few enough to stay in the processor's cache.
BLOCK = 8192


def philox(counter: list[Any], key: int) -> list[Any]:
    """Four words from four, each held in 64 bits."""
    (a, b, c, d), low, high = counter, key & WORD, key >> 32 & WORD
    for _ in range(ROUNDS):
        first, second = a * np.uint64(MULTIPLIERS[0]), c * np.uint64(MULTIPLIERS[1])
        a, b, c, d = (second >> 32) ^ b ^ low, second & WORD, (first >> 32) ^ d ^ high, first & WORD
        low, high = (low + KEY_STEPS[0]) & WORD, (high + KEY_STEPS[1]) & WORD
    return [a, b, c, d]


def _normals(words: list[Any]) -> list[Floats]:
    """Box and Muller's pairs. The midpoints of the grid keep the mean at 0, and the variance just below 1."""
    uniforms = [(word.astype(float) + 0.5) / 2**32 for word in words]
    polar = [(np.sqrt(-2 * np.log(u)), 2 * np.pi * v) for u, v in (uniforms[:2], uniforms[2:])]
    return [radius * wave(angle) for radius, angle in polar for wave in (np.cos, np.sin)]


def _uniforms(words: list[Any]) -> list[Floats]:
    return [(high << 21 | low >> 11).astype(float) / 2**53 for high, low in (words[:2], words[2:])]


class _Stream:
    def __init__(self, seed: int, runs: range, stream: int, convert: Callable[[list[Any]], list[Floats]]) -> None:
        self._seed, self._stream, self._convert, self._position = seed, np.uint64(stream), convert, 0
        self._runs, self._ready = np.array(runs, dtype=np.uint64), np.empty((0, len(runs)))
        self._rows = 1

    def _block(self) -> Floats:
        """Blocks grow, so that a short run draws little more than it uses."""
        self._rows = min(2 * self._rows, -(-BLOCK // len(self._runs)))
        positions = np.arange(self._position, self._position + self._rows, dtype=np.uint64)[:, None]
        self._position += self._rows
        words = philox([positions & WORD, positions >> 32, self._stream, self._runs], self._seed)
        return np.stack(self._convert(words), axis=1).reshape(-1, len(self._runs))

    def take(self, count: int) -> Floats:
        if count > len(self._ready):
            blocks, held = [self._ready], len(self._ready)
            while held < count:
                blocks.append(self._block())
                held += len(blocks[-1])
            self._ready = np.concatenate(blocks)
        taken, self._ready = self._ready[:count], self._ready[count:]
        return taken


class Draws:
    """Each method gives the next numbers of every run, in the shape (count, runs)."""

    def __init__(self, seed: int, runs: range) -> None:
        self.normals = _Stream(seed, runs, 0, _normals).take
        self.uniforms = _Stream(seed, runs, 1, _uniforms).take

    def indices(self, count: int, n: int) -> Indices:
        """Uniform below n, with replacement."""
        return (self.uniforms(count) * n).astype(np.int64)
