"""Stands in for CuPy 14.0. A kernel's CUDA branch is built for the host, and its threads take turns. It is no GPU run.

Each name, argument and attribute here is one that CuPy's source has, and there is no other: add one only after finding
it there. As in CuPy, an array neither mixes with NumPy's nor turns into one unasked.
"""

import builtins
import ctypes
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

SHIM = """
#include <math.h>
#define __CUDACC__
#define __device__
#define __global__
#define __forceinline__ inline
static struct { unsigned x; } blockIdx, blockDim, threadIdx;
static void sincospi(double t, double *s, double *c) { *s = sin(M_PI * t), *c = cos(M_PI * t); }
"""
GRID = """
extern "C" void grid(int blocks, int threads, ARGUMENTS) {
    blockDim.x = threads;
    for (blockIdx.x = blocks; blockIdx.x--;) for (threadIdx.x = threads; threadIdx.x--;)
        launch(array, p, pitch, begin, end, seed, first_run, from, to);
}
"""
UFUNCS = """
    absolute add bitwise_and cos divide equal exp expm1 floor greater greater_equal less less_equal log1p logaddexp
    matmul maximum minimum multiply negative not_equal power sign sin sqrt subtract tanh
"""
# The tests read the `sources` that were built, and the blocks of each of the `launches`.
GUARD, sources, launches = 1024, [], []
float64 = np.float64
cuda = SimpleNamespace(Device=lambda device=None: SimpleNamespace(attributes={"MultiProcessorCount": 2}))


def _inner(array):
    if not isinstance(array, ndarray):
        raise TypeError(f"Unsupported type {type(array)}")
    return array._held


def _operand(value):
    return value if isinstance(value, int | float | np.generic) else _inner(value)


def _index(key):
    return tuple(map(_index, key)) if isinstance(key, tuple) else key._held if isinstance(key, ndarray) else key


class ndarray(NDArrayOperatorsMixin):
    __slots__ = ("_held",)
    shape, ndim, size, dtype = (
        property(lambda self, name=name: getattr(self._held, name)) for name in ("shape", "ndim", "size", "dtype")
    )

    def __init__(self, held):
        self._held = np.asarray(held)

    @property
    def T(self):
        return ndarray(self._held.T)

    def astype(self, dtype, order="K"):
        return ndarray(self._held.astype(dtype, order))

    def sum(self, axis=None, dtype=None, out=None, keepdims=False):
        return sum(self, axis, dtype, out, keepdims)

    def item(self):
        return self._held.item()

    def __array__(self, dtype=None, copy=None):
        raise TypeError("Implicit conversion to a NumPy array is not allowed.")

    def __array_ufunc__(self, ufunc, method, *inputs, out=None):
        if method != "__call__" or ufunc.__name__ not in UFUNCS.split():
            return NotImplemented
        if not builtins.all(isinstance(x, int | float | np.generic | np.ndarray | ndarray) for x in inputs):
            return NotImplemented
        # A device reports no overflow.
        with np.errstate(all="ignore"):
            return ndarray(ufunc(*map(_operand, inputs), out=out and _inner(out[0])))

    def __array_function__(self, function, types, arguments, options):
        ours = globals().get(function.__name__) if function.__module__ == "numpy" else None
        return ours(*arguments, **options) if ours else NotImplemented

    def __getitem__(self, key):
        return ndarray(self._held[_index(key)])

    def __setitem__(self, key, value):
        self._held[_index(key)] = _operand(value)

    def __len__(self):
        return len(self._held)

    def __bool__(self):
        return bool(self._held)

    def __int__(self):
        return int(self._held)

    def __float__(self):
        return float(self._held)


def __getattr__(name):
    if (known := {"abs": "absolute"}.get(name, name)) not in UFUNCS.split():
        raise AttributeError(f"module 'cupy' has no attribute {name!r}")
    return lambda *inputs: ndarray(0).__array_ufunc__(getattr(np, known), "__call__", *inputs)


def asarray(a, dtype=None, order=None, *, copy=None):
    if isinstance(a, ndarray):
        return ndarray(np.asarray(a._held, dtype, order, copy=copy))
    if isinstance(a, list | tuple) and builtins.any(isinstance(part, ndarray) for part in a):
        a = list(map(_inner, a))
    if (held := np.array(a, dtype, order=order or "K")).dtype.kind not in "biufc":
        raise ValueError(f"Unsupported dtype {held.dtype}")
    return ndarray(held)


def asnumpy(a, stream=None, order="C"):
    return np.array(a._held, order=order) if isinstance(a, ndarray) else np.asarray(a, order=order)


def empty(shape, dtype=float, order="C"):
    return ndarray(np.full(shape, np.nan, dtype, order))


def zeros(shape, dtype=float, order="C"):
    return ndarray(np.zeros(shape, dtype, order))


def zeros_like(a, dtype=None):
    return ndarray(np.zeros_like(_inner(a), dtype))


def ones_like(a, dtype=None):
    return ndarray(np.ones_like(_inner(a), dtype))


def sum(a, axis=None, dtype=None, out=None, keepdims=False):
    return ndarray(np.sum(_inner(a), axis, dtype, out, keepdims))


def mean(a, axis=None, dtype=None, out=None, keepdims=False):
    return ndarray(np.mean(_inner(a), axis, dtype, out, keepdims))


def max(a, axis=None, out=None, keepdims=False):
    return ndarray(np.max(_inner(a), axis, out, keepdims))


def any(a, axis=None, out=None, keepdims=False):
    return ndarray(np.any(_inner(a), axis, out, keepdims))


def clip(a, a_min, a_max):
    return ndarray(np.clip(_inner(a), *(limit if limit is None else _operand(limit) for limit in (a_min, a_max))))


def where(condition, x, y):
    return ndarray(np.where(_inner(condition), _operand(x), _operand(y)))


def take(a, indices, axis=None):
    return ndarray(np.take(_inner(a), _index(indices), axis))


def reshape(a, newshape, order="C"):
    return ndarray(np.reshape(_inner(a), newshape, order=order))


def broadcast_to(array, shape):
    return ndarray(np.broadcast_to(_inner(array), shape))


def moveaxis(a, source, destination):
    return ndarray(np.moveaxis(_inner(a), source, destination))


def concatenate(tup, axis=0):
    return ndarray(np.concatenate(list(map(_inner, tup)), axis))


def stack(tup, axis=0):
    return ndarray(np.stack(list(map(_inner, tup)), axis))


concat = concatenate


@cache
def _built(source):
    with tempfile.TemporaryDirectory() as folder:
        command = ["cc", "-x", "c++", "-O1", "-fno-exceptions", "-shared", "-fPIC", "-", "-lm", "-o"]
        subprocess.run([*command, target := Path(folder, "k.so")], input=SHIM + source + GRID, text=True, check=True)
        return ctypes.CDLL(str(target)).grid


class RawKernel:
    def __init__(self, code, name):
        assert f"KERNEL {name}(" in code
        sources.append(code)
        self._grid = _built(code)

    def __call__(self, grid, block, args):
        """A thread that writes outside its array is caught."""
        (array, constants), numbers = map(_inner, args[:2]), args[2:]
        assert array.flags.c_contiguous
        launches.append(grid[0])
        guarded = np.pad(array.ravel(), GUARD, constant_values=7)
        pointers = (ctypes.c_void_p(part.ctypes.data) for part in (guarded[GUARD:], constants))
        self._grid(*grid, *block, *pointers, *(np.ctypeslib.as_ctypes_type(n.dtype)(int(n)) for n in numbers))
        assert set(guarded[:GUARD]) | set(guarded[-GUARD:]) == {7}
        array[:] = guarded[GUARD:-GUARD].reshape(array.shape)
