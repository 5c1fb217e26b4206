"""Defines `from_optax`, which takes a gradient transformation of optax as it is."""

from collections.abc import Callable
from typing import Any

from ratecert.solvers.execution.adapters.in_optax import InOptax


def from_optax(transformation: Any, /) -> Callable[..., Any]:
    """Wrap a transformation such as `optax.sgd(0.1, momentum=0.9)`, whose updates are added to the parameters.

    `assert_obeys` tests the code itself. `certify`, `theorem` and `run` take it in place of a method, and then speak of
    the linear recurrence that probing finds in it.
    """
    return InOptax.of(transformation)
