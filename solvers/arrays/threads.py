"""Keeps BLAS to one thread on small matrices, where waiting for a busy core can take a hundred times the product."""

from contextlib import AbstractContextManager, nullcontext

SHARED_FROM = 600


def threads_for(side: int) -> AbstractContextManager[object]:
    from threadpoolctl import threadpool_limits

    return nullcontext() if side >= SHARED_FROM else threadpool_limits(1, "blas")
