"""Defines methods for min over x of max over y of f(x, y)."""

from typing import Any


def agda(f: Any, x: Any, y: Any, *, tau1: Any, tau2: Any) -> tuple[Any, Any]:
    """Alternating gradient descent ascent: the y-step sees the new x."""
    x = x - tau1 * f.grad_x(x, y)
    y = y + tau2 * f.grad_y(x, y)
    return x, y


def gda(f: Any, x: Any, y: Any, *, tau1: Any, tau2: Any) -> tuple[Any, Any]:
    """Simultaneous gradient descent ascent."""
    return x - tau1 * f.grad_x(x, y), y + tau2 * f.grad_y(x, y)
