"""Defines `from_torch`, which takes an optimiser of PyTorch as it is."""

from collections.abc import Callable
from typing import Any

from ratecert.solvers.execution.adapters.in_torch import InTorch


def from_torch(build: Callable[[list[Any]], Any], /) -> Callable[..., Any]:
    """Wrap `build(params)`, which returns an optimiser, a scheduler that holds one, or an optimiser and schedulers.

    `assert_obeys` tests the code itself. `certify`, `theorem` and `run` take it in place of a method, and then speak of
    the linear recurrence that probing finds in it. A scheduler steps after each step of the optimiser.
    """
    return InTorch(build=build)
