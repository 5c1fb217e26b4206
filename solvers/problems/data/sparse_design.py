"""Makes a design from sparse columns, in time and memory that grow with the entries that are stored."""

from collections.abc import Sequence
from decimal import MAX_PREC, localcontext
from typing import Any

import numpy as np
from flint import fmpq, fmpz_mat
from numpy.typing import NDArray
from scipy.sparse import csc_array

from ratecert.solvers.arrays.exact import diagonal
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.problems.data.design import Design, as_integers
from ratecert.solvers.problems.data.in_memory import decimals


def read_sparse(columns: Sequence[tuple[NDArray[Any], NDArray[Any]]], progress: Progress) -> Design:
    """Each column has its rows and their numbers, and the last is the whole target."""
    count, width = len(columns[-1][0]), len(columns)
    rows, ends = np.concatenate([at for at, _ in columns]), np.cumsum([0, *(len(at) for at, _ in columns)])
    # Whole numbers are cut into digits so short that a sum of their products cannot overflow.
    bits = (63 - count.bit_length()) // 2
    places, doubles, digits = [], [], list[NDArray[np.int64]]()
    for number, (_, entries) in enumerate(columns):
        progress("reading the data", number, width)
        distinct, which = np.unique(entries, return_inverse=True)
        with localcontext(prec=MAX_PREC):
            place, integers = as_integers(exact := decimals(distinct))
        places.append(place)
        doubles.append(np.array(exact, float)[which])
        sizes = np.abs(np.array(integers, object))
        for level in range(-(-max(sizes, default=0).bit_length() // bits)):
            digits += [np.zeros(len(rows), np.int64)] if level == len(digits) else []
            digit = (sizes >> (level * bits) & (2**bits - 1)).astype(np.int64)
            digits[level][ends[number] : ends[number + 1]] = np.where(distinct < 0, -digit, digit)[which]
    levels, gram = (
        [csc_array((digit, rows, ends), (count, width), copy=True) for digit in digits],
        fmpz_mat(width, width),
    )
    for level in levels:
        level.eliminate_zeros()
    for high, left in enumerate(levels):
        progress("multiplying the columns", high, len(levels))
        for low, right in enumerate(levels[: high + 1]):
            product = fmpz_mat((left.T @ right).toarray().tolist()) * 2 ** ((high + low) * bits)
            gram += product if high == low else product + product.transpose()
    units = diagonal([fmpq(1, 10**place) for place in places])
    features = csc_array((np.concatenate(doubles), rows, ends), (count, width))[:, :-1].tocsr()
    return Design(features, doubles[-1], units * gram * units, [fmpq(1)] * (width - 1))
