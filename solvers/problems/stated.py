"""Defines how a user states their own problem. NumPy is not needed until the problem is run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from ratecert.certificates.format.rationals import Value
from ratecert.solvers.problems.origin import Origin


@dataclass(frozen=True)
class Problem:
    """A problem is min over x of max over y of f, given by `grad_x(x, y)`, `grad_y(x, y)` and stated `constants`.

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


def estimated_text(names: Sequence[str]) -> str:
    *others, last = (f"the {name}" if name == "solution" else name for name in names)
    listed = f"{', '.join(others)} and {last} were" if others else f"{last} was"
    return f"{listed} estimated from the loss, so this result is not certified for your problem"


@dataclass(frozen=True)
class Objective:
    """An objective is `f(x)`, to be minimised, with `grad(x)`, the stated `constants` mu and L, and a `solution`.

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
    _origin: Origin | None = field(default=None, repr=False, compare=False)

    @classmethod
    def from_loss(
        cls, loss: Callable[[Any], Any], *, x0: Any, constants: Mapping[str, Value] | None = None, solution: Any = None
    ) -> "Objective":
        """Make an objective of a scalar loss in PyTorch or JAX, in float32 or float64, by automatic differentiation.

        `x0` is a tensor, or a dictionary or a list of them, and runs see it as one vector. What is left out of mu, L
        and the `solution` is estimated, and every result then says so. Give mu = 0 for a loss that is only convex.
        """
        from ratecert.solvers.problems.estimates import fields_of

        return cls(**fields_of(loss, x0, constants or {}, solution))

    @property
    def _estimated(self) -> list[str]:
        """Name the estimates that have not been replaced since."""
        held, estimates = {**self.constants, "solution": self.solution}, self._origin.estimates if self._origin else {}
        return [name for name in ("mu", "L", "solution") if name in estimates and held.get(name) is estimates[name]]


@dataclass(frozen=True, kw_only=True)
class Bilevel:
    """A nested problem is min F(x) = f(x, y*(x)) >= `F_low`, with `constants`. The first run starts at (x0, y0).

    `grad_f(x, y)` gives the pair (f_x, f_y). The other functions that are given decide the class:
    - bilevel: `grad_g(x, y)` is g_y, and `g_yy(x, y, v)` and `g_xy(x, y, v)` are products with v.
    - compositional: `inner(x)` is y*(x), and `f` and `grad_f` take y alone.
    - min-max: none. Then y* maximises f.
    `pull_back(x, v)` is the transposed Jacobian of y* times v, for a composition or for the exact estimator.

    The functions take vectors or, if `batched`, arrays of shape (dimension, runs). One that has a parameter `random` is
    stochastic: it gets a NumPy generator, or None when its exact value is wanted.
    """

    f: Callable[..., Any]
    grad_f: Callable[..., Any]
    F_low: float
    x0: Any
    y0: Any
    constants: Mapping[str, Value]
    grad_g: Callable[..., Any] | None = None
    g_yy: Callable[..., Any] | None = None
    g_xy: Callable[..., Any] | None = None
    inner: Callable[..., Any] | None = None
    pull_back: Callable[..., Any] | None = None
    batched: bool = False

    @property
    def _class_name(self) -> str:
        return "compositional" if self.inner else "bilevel" if self.grad_g or self.g_yy or self.g_xy else "min-max"
