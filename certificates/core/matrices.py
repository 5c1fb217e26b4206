"""Answers questions about rational matrices exactly."""

from fractions import Fraction
from math import isqrt
from operator import mul

from ratecert.certificates.core.forms import Matrix

# Past this size the numbers in an elimination grow too long, so only a factor can show a matrix semidefinite.
MAX_ELIMINATED = 16
FACTOR_BITS = (128, 512, 2048)


def is_semidefinite(symmetric: Matrix) -> bool:
    """Return True only if z' M z >= 0 for all z."""
    used = [index for index, row in enumerate(symmetric) if any(row)]
    matrix = [[symmetric[i][j] for j in used] for i in used]
    if any(matrix[i][i] <= 0 for i in range(len(used))):
        return False
    if any(_has_factor(matrix, bits) for bits in FACTOR_BITS):
        return True
    return len(used) <= MAX_ELIMINATED and _eliminates(matrix)


def _eliminates(rest: Matrix) -> bool:
    """Say whether in Gaussian elimination each pivot is positive, or has a whole row of zeros."""
    while rest:
        pivot, *row = rest[0]
        if pivot < 0 or (pivot == 0 and any(row)):
            return False
        factors = [entry / pivot if entry else entry for entry in row]
        rest = [
            [entry - factor * above for entry, above in zip(line[1:], row, strict=True)]
            for line, factor in zip(rest[1:], factors, strict=True)
        ]
    return True


def _has_factor(matrix: Matrix, bits: int) -> bool:
    """Cholesky's method in integers, on A = D M D with a diagonal below 4^bits, finds R with A - R R' dominant.

    Off the diagonal, A - R R' holds what two floors left over: less than 1, and less than R_jj < 2^bits.
    On the diagonal it holds at least `reserve`, which covers a whole row of those.
    A row that is exactly a combination of earlier ones is left out: M is then T' K T, for the part K that is kept.
    """
    sizes = (row[i].numerator.bit_length() - row[i].denominator.bit_length() for i, row in enumerate(matrix))
    shifts = [bits - (size + 2) // 2 for size in sizes]
    reserve = len(matrix) * (2**bits + 1)
    factor: list[list[int]] = []
    kept: list[int] = []
    for i, row in enumerate(matrix):
        *before, diagonal = (_floor(row[j], shifts[i] + shifts[j]) for j in [*kept, i])
        line: list[int] = []
        for entry, above in zip(before, factor, strict=True):
            line.append((entry - sum(map(mul, line, above))) // above[-1])
        pivot = diagonal - reserve - sum(map(mul, line, line))
        if pivot > 0:
            factor.append([*line, isqrt(pivot)])
            kept.append(i)
            continue
        # Back substitution only guesses the shares of the earlier rows, and the guess is tested exactly.
        shares: dict[int, Fraction] = {}
        for j, above in zip(kept[::-1], factor[::-1], strict=True):
            share = (line.pop() << bits) // above[-1]
            line = [entry - (share * other >> bits) for entry, other in zip(line, above, strict=False)]
            shares[j] = (share * Fraction(2) ** (shifts[j] - shifts[i] - bits)).limit_denominator(2 ** (bits // 3))
        if any(entry != sum(x * matrix[j][k] for j, x in shares.items() if x) for k, entry in enumerate(row)):
            return False
    return True


def _floor(value: Fraction, shift: int) -> int:
    """Return the floor of value * 2^shift."""
    return (value.numerator << max(shift, 0)) // (value.denominator << max(-shift, 0))
