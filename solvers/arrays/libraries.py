"""Imports the libraries that a user's own losses and optimisers are written in, and moves their numbers about."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ratecert.certificates.core.errors import InputError


def library(name: str) -> Any:
    try:
        return import_module(name)
    except ModuleNotFoundError:
        raise InputError(f"this needs {name}, which is not installed") from None


def as_array(value: Any) -> NDArray[Any]:
    """Copy a tensor, or anything like an array, to NumPy."""
    return np.array(value.detach().cpu().numpy() if hasattr(value, "detach") else value)


class Compiled:
    """This is a function of JAX, compiled unless it looks at values in Python."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._jax = library("jax")
        self._plain, self._function = function, self._jax.jit(function)

    def __call__(self, *arguments: Any) -> Any:
        try:
            return self._function(*arguments)
        except (self._jax.errors.JAXTypeError, self._jax.errors.JAXIndexError):
            self._function = self._plain
            return self._plain(*arguments)


def cause(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
