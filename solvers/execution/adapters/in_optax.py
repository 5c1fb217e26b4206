"""Steps a gradient transformation of optax."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ratecert.certificates.core.errors import InputError
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.libraries import Compiled, cause, library
from ratecert.solvers.execution.adapters.wrapped import Function, Wrapped, value_or_nan


class _Stepping:
    def __init__(self, wrapped: "InOptax", x: Floats) -> None:
        self._jax, self._wrapped = library("jax"), wrapped
        self.move_to(x)
        with self._types():
            self._state = wrapped.transformation.init(self._point)
        self.is_scheduled = any(np.asarray(leaf).dtype.kind == "i" for leaf in self._jax.tree.leaves(self._state))

    def _types(self) -> Any:
        return self._jax.enable_x64(True) if self._wrapped.precision == "float64" else nullcontext()

    def move_to(self, x: Floats) -> None:
        with self._types():
            self._point = self._jax.numpy.asarray(x, self._wrapped.precision)

    def step(self, f: Function) -> Floats:
        x = np.asarray(self._point)
        gradient, value = (np.asarray(answer, x.dtype) for answer in (f.grad(x), value_or_nan(f, x)))
        with self._types():
            self._point, self._state = self._wrapped.update(self._point, self._state, gradient, value)
        return np.array(self._point)


@dataclass(frozen=True, kw_only=True)
class InOptax(Wrapped):
    transformation: Any
    # All copies share this, so that it is compiled once.
    update: Compiled

    @classmethod
    def of(cls, transformation: Any) -> Self:
        optax = library("optax")
        if not all(callable(getattr(transformation, part, None)) for part in ("init", "update")):
            raise InputError(f"give a transformation such as optax.sgd(0.1), not {type(transformation).__name__}")
        takes_value = isinstance(transformation, optax.GradientTransformationExtraArgs)

        def update(point: Any, state: Any, gradient: Any, value: Any) -> tuple[Any, Any]:
            change, state = transformation.update(gradient, state, point, **({"value": value} if takes_value else {}))
            return optax.apply_updates(point, change), state

        return cls(transformation=transformation, update=Compiled(update))

    @property
    def name(self) -> str:
        return "optax:transformation"

    def begin(self, x: Floats) -> _Stepping:
        try:
            return _Stepping(self, x)
        except Exception as error:
            raise InputError(f"the transformation cannot be started on one array: {cause(error)}") from error
