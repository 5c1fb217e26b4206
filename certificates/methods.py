"""The built-in methods. Each step is plain arithmetic: it is traced for the proof and executed on arrays."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Method:
    """`step(oracles, *state, **steps)` returns the next state.

    `state` and `steps` give the space that each variable lives in and each step size acts in.
    The first variable of a space is the iterate at which a metric is taken. The first class is the default.
    """

    step: Callable[..., tuple[Any, ...]]
    state: Mapping[str, str]
    steps: Mapping[str, str]
    classes: tuple[str, ...]


def agda(f: Any, x: Any, y: Any, *, tau1: Any, tau2: Any) -> tuple[Any, Any]:
    """Alternating gradient descent ascent: the y-step sees the new x."""
    x = x - tau1 * f.grad_x(x, y)
    y = y + tau2 * f.grad_y(x, y)
    return x, y


def gda(f: Any, x: Any, y: Any, *, tau1: Any, tau2: Any) -> tuple[Any, Any]:
    """Simultaneous gradient descent ascent."""
    return x - tau1 * f.grad_x(x, y), y + tau2 * f.grad_y(x, y)


def _min_max(step: Callable[..., tuple[Any, ...]]) -> Method:
    return Method(step, {"x": "x", "y": "y"}, {"tau1": "x", "tau2": "y"}, ("two-sided-pl", "strongly-convex-concave"))


METHODS = {"agda": _min_max(agda), "gda": _min_max(gda)}
