"""A user's own problem, as they state it. NumPy is not needed until it is run."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

from ratecert.certificates.rationals import Value


@dataclass(frozen=True)
class Problem:
    """min over x of max over y of f, by its gradients `grad_x(x, y)` and `grad_y(x, y)`, with stated `constants`.

    The functions take vectors or, if `batched`, arrays of shape (dimension, runs). The first run starts at (x0, y0).
    Given `f(x, y)`, `g(x)` = max_y f and `g_min`, the run measures V. Otherwise it encloses V from the gradients,
    and can catch only gross violations. The class strongly-convex-concave needs the saddle point, `solution`.
    """

    grad_x: Callable[[Any, Any], Any]
    grad_y: Callable[[Any, Any], Any]
    _: KW_ONLY
    x0: Any
    y0: Any
    constants: Mapping[str, Value]
    f: Callable[[Any, Any], Any] | None = None
    g: Callable[[Any], Any] | None = None
    g_min: float | None = None
    solution: tuple[Any, Any] | None = None
    batched: bool = False


@dataclass(frozen=True)
class Objective:
    """min over x of `f(x)`, with the gradient `grad(x)`, the stated `constants` mu and L, and a `solution`.

    The functions take vectors. The first run starts at x0. The solution may be numerical: its gradient is allowed for.
    `sample(x, random)` may give a stochastic gradient from a NumPy generator; then `constants` states its sigma2.
    """

    f: Callable[[Any], Any]
    grad: Callable[[Any], Any]
    _: KW_ONLY
    x0: Any
    solution: Any
    constants: Mapping[str, Value]
    sample: Callable[[Any, Any], Any] | None = None
