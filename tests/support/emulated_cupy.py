"""Stands in for CuPy. A kernel's CUDA branch is built for the host, and its threads take turns. It is no GPU run."""

import ctypes
import subprocess
import tempfile
from pathlib import Path

import numpy as np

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
GUARD, sources = 1024, []
asnumpy = np.array


def __getattr__(name):
    return getattr(np, name)


class RawKernel:
    def __init__(self, source, name):
        assert f"KERNEL {name}(" in source
        sources.append(source)
        with tempfile.TemporaryDirectory() as folder:
            command = [
                "cc",
                "-x",
                "c++",
                "-O1",
                "-fno-exceptions",
                "-shared",
                "-fPIC",
                "-",
                "-o",
                f"{folder}/k.so",
                "-lm",
            ]
            subprocess.run(command, input=SHIM + source + GRID, text=True, check=True)
            self._grid = ctypes.CDLL(str(Path(folder, "k.so"))).grid

    def __call__(self, blocks, threads, arguments):
        """A thread that writes outside its array is caught."""
        array, constants, *numbers = arguments
        assert array.flags.c_contiguous
        guarded = np.pad(array.ravel(), GUARD, constant_values=7)
        pointers = (ctypes.c_void_p(part.ctypes.data) for part in (guarded[GUARD:], constants))
        self._grid(*blocks, *threads, *pointers, *(np.ctypeslib.as_ctypes_type(n.dtype)(int(n)) for n in numbers))
        assert set(guarded[:GUARD]) | set(guarded[-GUARD:]) == {7}
        array[:] = guarded[GUARD:-GUARD].reshape(array.shape)
