"""Defines ALSET (Chen, Sun and Yin, 2021). Each call of one of `f`'s oracles takes a fresh sample.

The outer step is traced for the proof, with its two parts as inexact oracles. A run executes all of this on arrays.
"""

from collections.abc import Callable
from typing import Any


def outer_step(
    inner_loop: Callable[[Any, Any], Any], hypergradient: Callable[[Any, Any], Any], x: Any, y: Any, *, alpha: Any
) -> tuple[Any, Any]:
    y = inner_loop(x, y)
    return x - alpha * hypergradient(x, y), y


def inner_loop(f: Any, x: Any, y: Any, *, beta: Any, T: int) -> Any:
    for _ in range(T):
        y = y - beta * f.grad_g(x, y)
    return y


def neumann(f: Any, x: Any, y: Any, *, N: int, l_g1: Any) -> Any:
    """Estimate the hypergradient by a series. `f.cutoff(N)` draws N' < N, and gives a function: 1 up to N', then 0."""
    (f_x, v), kept = f.grad_f(x, y), f.cutoff(N)
    for n in range(1, N):
        v = v - kept(n) * f.g_yy(x, y, v) / l_g1
    return f_x - N / l_g1 * f.g_xy(x, y, v)


def exact(f: Any, x: Any, y: Any) -> Any:
    """`f.pull_back` applies the transposed Jacobian of y*. In a composition, that is a sample of the inner map's."""
    f_x, f_y = f.grad_f(x, y)
    return f_x + f.pull_back(x, y, f_y)


def partial_gradient(f: Any, x: Any, y: Any) -> Any:
    """Estimate the hypergradient by f_x alone, since in a min-max problem f_y vanishes at y*."""
    return f.grad_f(x, y)[0]
