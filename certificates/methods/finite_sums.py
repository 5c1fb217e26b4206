"""Defines one epoch of each variance-reduced method, which yields the state after every inner step.

`f.sample()` draws an index, `f.grad(x, i)` is that component's gradient, and `f.full_grad(x)` is the mean's.
"""

from collections.abc import Iterator
from typing import Any


def svrg(f: Any, x: Any, *, n: int, eta: Any) -> Iterator[tuple[Any, ...]]:
    snapshot, full = x, f.full_grad(x)
    for _ in range(n):
        i = f.sample()
        x = x - eta * (f.grad(x, i) - f.grad(snapshot, i) + full)
        yield (x,)


def vr_agda(f: Any, x: Any, y: Any, *, n: int, tau1: Any, tau2: Any) -> Iterator[tuple[Any, ...]]:
    snapshot, full_x, full_y = (x, y), f.full_grad_x(x, y), f.full_grad_y(x, y)
    for _ in range(n):
        i, j = f.sample(), f.sample()
        x = x - tau1 * (f.grad_x(x, y, i) - f.grad_x(*snapshot, i) + full_x)
        y = y + tau2 * (f.grad_y(x, y, j) - f.grad_y(*snapshot, j) + full_y)
        yield x, y


def katyusha(f: Any, w: Any, y: Any, z: Any, *, m: int, tau: Any, mu: Any, L: Any) -> Iterator[tuple[Any, ...]]:
    """Run one epoch, in which `f.prox` is the prox of the strongly convex term."""
    alpha, full, mean, weights = 1 / (3 * tau * L), f.full_grad(w), w, 0
    for j in range(m):
        x, i = tau * z + w / 2 + (1 - 2 * tau) / 2 * y, f.sample()
        G = f.grad(x, i) - f.grad(w, i) + full
        z, y = f.prox(z - alpha * G, alpha), f.prox(x - G / (3 * L), 1 / (3 * L))
        # The sum is in units of the latest weight, since theta^j may overflow.
        weights = weights / (1 + alpha * mu) + 1
        mean = mean + (y - mean) / weights
        yield mean if j == m - 1 else w, y, z
