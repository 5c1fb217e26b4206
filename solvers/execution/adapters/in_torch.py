"""Steps an optimiser of PyTorch, with its schedulers."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ratecert.certificates.core.errors import InputError
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.libraries import as_array, cause, library
from ratecert.solvers.execution.adapters.wrapped import EXAMPLE, Function, Wrapped, value_or_nan


class _Stepping:
    def __init__(self, build: Callable[[list[Any]], Any], x: Floats, precision: str | None) -> None:
        self._torch, self._shape = library("torch"), np.shape(x)
        dtype = getattr(self._torch, precision) if precision else self._torch.get_default_dtype()
        try:
            self._build(build, self._torch.tensor(x, dtype=dtype))
        except ValueError:  # Some optimisers take only matrices.
            self._build(build, self._torch.tensor(np.atleast_2d(x), dtype=dtype))

    def _build(self, build: Callable[[list[Any]], Any], start: Any) -> None:
        self._parameter = self._torch.nn.Parameter(start)
        built = build([self._parameter])
        first, *others = parts = built if isinstance(built, tuple | list) and built else [built]
        # A scheduler brings its optimiser.
        optimiser: Any = first if hasattr(first, "param_groups") else getattr(first, "optimizer", first)
        self.optimiser = optimiser
        self._schedulers = others if first is self.optimiser else parts
        if not all(callable(getattr(part, "step", None)) for part in (self.optimiser, *self._schedulers)):
            raise InputError(f"the function must return an optimiser, a scheduler or both, not {type(first).__name__}")
        if not any(p is self._parameter for group in self.optimiser.param_groups for p in group["params"]):
            raise InputError(f"the optimiser must be built on the parameters that it is given, as in {EXAMPLE}")
        self._takes_closure = bool(inspect.signature(self.optimiser.step).parameters)
        self._watchers = [each for each in self._schedulers if "metrics" in inspect.signature(each.step).parameters]
        self.is_scheduled = bool(self._schedulers)

    def _point(self) -> Floats:
        return as_array(self._parameter).reshape(self._shape)

    def move_to(self, x: Floats) -> None:
        self._parameter.data.copy_(self._torch.tensor(x).reshape(self._parameter.shape))

    def step(self, f: Function) -> Floats:
        torch, parameter, known = self._torch, self._parameter, list[Any]()

        def closure() -> Any:
            """An optimiser may call this or not, so asking again at the same point draws no new sample."""
            if not (known and np.array_equal(known[0], self._point())):
                known[:] = (x := self._point()), f.grad(x), value_or_nan(f, x)
            parameter.grad = torch.tensor(known[1], dtype=parameter.dtype).reshape(parameter.shape)
            return torch.tensor(known[2], dtype=parameter.dtype)

        loss = closure()
        self.optimiser.step(*([closure] if self._takes_closure else []))
        for scheduler in self._schedulers:
            scheduler.step(*([float(loss)] if scheduler in self._watchers else []))
        return self._point()


@dataclass(frozen=True, kw_only=True)
class InTorch(Wrapped):
    build: Callable[[list[Any]], Any]

    def __post_init__(self) -> None:
        if not callable(self.build):
            raise InputError(f"each run needs a fresh optimiser, so give a function that builds one, as in {EXAMPLE}")

    @cached_property
    def name(self) -> str:
        return f"torch:{type(self.begin(np.zeros(2)).optimiser).__name__}"

    def begin(self, x: Floats) -> _Stepping:
        try:
            return _Stepping(self.build, x, self.precision)
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"the optimiser cannot be built on a list of one parameter: {cause(error)}") from error
