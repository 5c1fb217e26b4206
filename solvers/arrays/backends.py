"""Defines where arrays live. All solver code goes through a `Backend`, and uses only the Python array API."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import setitem
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ratecert.certificates.core.errors import InputError, require_known
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.nodes import Node
from ratecert.solvers.arrays.sparse import is_sparse

EPSILON = 2.0**-52
# An array has the shape (dimension, runs), and lives on the back end's device.
Array = Any


def _put_one_by_one(array: Array, places: Array, rows: Array) -> None:
    for at in range(places.shape[0]):
        array[int(places[at]), :] = rows[at, :]


@dataclass(frozen=True)
class Backend:
    xp: Any
    to_device: Callable[[NDArray[Any]], Array]
    to_host: Callable[[Array], Floats]
    # This is the relative error of one operation in a step.
    epsilon: float = EPSILON
    # This writes rows at distinct places of an array. The array API has no one call for that, but a library may.
    put: Callable[[Array, Array, Array], None] = _put_one_by_one

    def dots(self, left: Array, right: Array) -> Floats:
        """Return the inner product of each run's two vectors, on the host."""
        if isinstance(left, np.ndarray) and isinstance(right, np.ndarray):
            # NumPy's `sum` is slow down the long axis of a narrow array.
            return self.to_host(np.einsum("i...,i...->...", left, right))
        return self.to_host(self.xp.sum(left * right, axis=0))

    def squares(self, vectors: Array) -> Floats:
        return self.dots(vectors, vectors)


def _cuda() -> Backend:
    advice = "or leave out --backend cuda to run on NumPy"
    try:
        import cupy

        cupy.zeros(1).sum().item()
    except ModuleNotFoundError:
        raise InputError(f"the cuda back end needs CuPy: install ratecert with its extra [cuda], {advice}") from None
    except Exception as error:  # A missing driver, device or library each raise a type of their own.
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"the cuda back end found no usable GPU ({cause}): mend that, {advice}") from None
    return Backend(cupy, cupy.asarray, cupy.asnumpy, put=setitem)


def _on_host(array: Any) -> Any:
    return array if isinstance(array, Node) or is_sparse(array) else np.asarray(array)


HOST = Backend(np, _on_host, _on_host, put=setitem)
BACKENDS: dict[str, Callable[[], Backend]] = {"numpy": lambda: HOST, "cpu": lambda: HOST, "cuda": _cuda}


def load_backend(name: str) -> Backend:
    require_known("back end", name, BACKENDS)
    return BACKENDS[name]()
