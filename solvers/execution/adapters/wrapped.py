"""Defines an optimiser of a library, taken as it is. It steps plain vectors, as a user's generator does."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import numpy as np

from ratecert.certificates.core.errors import InputError
from ratecert.solvers.arrays.floats import Floats

EXAMPLE = "lambda params: torch.optim.SGD(params, lr=0.1)"


class Function(Protocol):
    def grad(self, x: Floats) -> Floats: ...

    def value(self, x: Floats) -> float: ...


class Stepping(Protocol):
    """This is one copy of an optimiser, with its parameter."""

    # The optimiser counts its steps, so it may follow a schedule.
    is_scheduled: bool

    def step(self, f: Function) -> Floats: ...

    def move_to(self, x: Floats) -> None: ...


class _Flat:
    def grad(self, x: Floats) -> Floats:
        return np.zeros(np.shape(x))

    def value(self, x: Floats) -> float:
        return 0.0


def refuse_unwrapped(optimiser: object) -> None:
    if hasattr(optimiser, "add_param_group"):
        raise InputError(f"wrap an optimiser of PyTorch, as in ratecert.from_torch({EXAMPLE})")
    if isinstance(optimiser, tuple) and hasattr(optimiser, "init") and hasattr(optimiser, "update"):
        raise InputError("wrap a transformation of optax, as in ratecert.from_optax(optax.sgd(0.1))")


def value_or_nan(f: Function, x: Floats) -> float:
    """Few optimisers look at the loss, and an operator has none to offer."""
    try:
        return f.value(x)
    except InputError:
        return np.nan


@dataclass(frozen=True)
class Wrapped(ABC):
    """It works in its library's usual type, unless given a `precision`. If `is_primed`, its first step is left out."""

    precision: str | None = None
    is_primed: bool = False

    @property
    @abstractmethod
    def name(self) -> str:
        """Name it as LIBRARY:NAME."""

    @abstractmethod
    def begin(self, x: Floats) -> Stepping: ...

    def in_precision(self, precision: str | None) -> Self:
        return replace(self, precision=precision)

    def __call__(self, f: Function, x: Floats) -> Iterator[Any]:
        stepping = self.begin(0 * x if self.is_primed else x)
        if self.is_primed:
            stepping.step(_Flat())
            stepping.move_to(x)
        while True:
            yield stepping.step(f)
