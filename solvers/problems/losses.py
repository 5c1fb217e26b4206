"""Presents a loss in PyTorch or JAX as a value and a gradient on plain vectors of doubles."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from ratecert.certificates.core.errors import InputError
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.libraries import Compiled, as_array, cause, library

COARSEST = 2.0**-23


def _leaves(tree: Any) -> list[Any]:
    """List the arrays in dictionaries and sequences of them. A sequence of numbers is itself an array."""
    if isinstance(tree, Mapping):
        return [leaf for key in sorted(tree) for leaf in _leaves(tree[key])]
    return [leaf for part in tree for leaf in _leaves(part)] if _holds_arrays(tree) else [tree]


def _holds_arrays(tree: Any) -> bool:
    def is_numbers(part: Any) -> bool:
        return all(map(is_numbers, part)) if isinstance(part, tuple | list) else np.isscalar(part)

    return isinstance(tree, tuple | list) and not is_numbers(tree)


def _rebuilt(tree: Any, leaves: Iterator[Any]) -> Any:
    if isinstance(tree, Mapping):
        return {key: _rebuilt(tree[key], leaves) for key in sorted(tree)}
    if _holds_arrays(tree):
        parts = [_rebuilt(part, leaves) for part in tree]
        return tree._make(parts) if hasattr(tree, "_make") else type(tree)(parts)
    return next(leaves)


def flat(name: str, tree: Any) -> Floats:
    try:
        return np.concatenate([as_array(leaf).astype(float).ravel() for leaf in _leaves(tree)])
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array, or a dictionary or a list of them ({cause(error)})") from None


class Loss(ABC):
    """A loss takes parameters like `x0`, which it is given as one vector. `epsilon` is the precision of its answers."""

    library: str

    def __init__(self, loss: Callable[[Any], Any], x0: Any) -> None:
        self._loss, self._x0, self.epsilon = loss, x0, 0.0
        self._shapes = [as_array(leaf).shape for leaf in _leaves(x0)]

    def _at(self, vector: Any) -> Any:
        ends = np.cumsum([0, *map(np.prod, self._shapes)]).astype(int).tolist()
        parts = (vector[a:b].reshape(shape) for a, b, shape in zip(ends, ends[1:], self._shapes, strict=False))
        value = self._loss(_rebuilt(self._x0, parts))
        if np.prod(shape := getattr(value, "shape", (0,))) != 1:
            found = f"the shape {tuple(shape)}" if hasattr(value, "shape") else type(value).__name__
            raise InputError(f"the loss must return one number as a {self.library} array, not {found}")
        return value.reshape(())

    @abstractmethod
    def _both(self, x: Floats) -> tuple[Any, Any]: ...

    def _doubles(self, x: Floats) -> list[Floats]:
        parts = list(map(as_array, self._both(x)))
        self.epsilon = max(self.epsilon, *(float(np.finfo(part.dtype).eps) for part in parts))
        return [part.astype(float) for part in parts]

    def value(self, x: Floats) -> float:
        return float(self._doubles(x)[0])

    def gradient(self, x: Floats) -> Floats:
        return self._doubles(x)[1]


class _InTorch(Loss):
    library = "torch"

    def __init__(self, loss: Callable[[Any], Any], x0: Any, dtype: Any, device: Any = None) -> None:
        super().__init__(loss, x0)
        self._dtype, self._device = dtype, device

    def _both(self, x: Floats) -> tuple[Any, Any]:
        torch = library("torch")
        with torch.enable_grad():
            point = torch.tensor(x, dtype=self._dtype, device=self._device, requires_grad=True)
            value = self._at(point)
            return value, torch.autograd.grad(value, point)[0]


class _InJax(Loss):
    library = "jax"

    def __init__(self, loss: Callable[[Any], Any], x0: Any, dtype: Any) -> None:
        super().__init__(loss, x0)
        self._dtype, self._compiled = dtype, Compiled(library("jax").value_and_grad(self._at))

    def _both(self, x: Floats) -> tuple[Any, Any]:
        value, gradient = self._compiled(library("jax.numpy").asarray(x.astype(self._dtype)))
        return value, gradient


def _readings(loss: Callable[[Any], Any], x0: Any) -> list[Callable[[], Loss]]:
    """List the ways to read the loss. Where x0 is of neither library, it may be of any that has been imported."""
    (first, *_), torch, jax = _leaves(x0), sys.modules.get("torch"), sys.modules.get("jax")
    if torch and isinstance(first, torch.Tensor):
        dtype = first.dtype if first.is_floating_point() else torch.get_default_dtype()
        return [partial(_InTorch, loss, x0, dtype, first.device)]
    if jax and isinstance(first, jax.Array):
        return [partial(_InJax, loss, x0, first.dtype if first.dtype.kind == "f" else float)]
    in_torch = [partial(_InTorch, loss, x0, dtype) for dtype in (torch.float64, torch.float32)] if torch else []
    return [*in_torch, *([partial(_InJax, loss, x0, float)] if jax else [])]


def read_loss(loss: Callable[[Any], Any], x0: Any, start: Floats) -> Loss:
    faults = dict[str, str]()
    for reading in _readings(loss, x0):
        found = reading()
        try:
            values = [found.value(start) for _ in range(3)]
        except Exception as error:
            faults[found.library] = str(error) if isinstance(error, InputError) else cause(error)
            continue
        if found.epsilon > COARSEST:
            raise InputError("the loss must work in float32 or float64, since a coarser type hides every bound")
        if not np.isfinite([*values, *found.gradient(start)]).all():
            raise InputError("the loss or its gradient is not finite at x0")
        if np.ptp(values) > 100 * found.epsilon * abs(values[0]):
            raise InputError("the loss changes from call to call: switch off dropout, and use the whole of the data")
        return found
    causes = "; ".join(f"in {name}, {fault}" for name, fault in faults.items()) or "neither has been imported"
    raise InputError(f"the loss cannot be differentiated at x0 by PyTorch or JAX: {causes}")
