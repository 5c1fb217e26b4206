"""Writes a polynomial p as a sum of squares times products of facts, found by SDP and made exact.

A tight inequality leaves the SDP no interior. The directions that are forced to zero are then read off the
floating-point answer, rounded to short rationals and removed, until what is left has room to be rounded.
"""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, combinations_with_replacement
from math import comb

import numpy as np

from ratecert.certificates.core.polynomials import ONE, Monomial, Polynomial, total
from ratecert.certificates.core.rules import Line
from ratecert.certificates.core.statements import POSITIVE
from ratecert.solvers.arrays.exact import rational_matrix, reduced, to_fraction
from ratecert.solvers.arrays.floats import Floats
from ratecert.verify.formulas.algebra import height
from ratecert.verify.formulas.completion import paired
from ratecert.verify.formulas.deduction import Deduction
from ratecert.verify.formulas.products import nearest

MAX_BASIS, MAX_ENTRIES, MAX_FACTS, REDUCTIONS = 60, 2000, 8, 5
MARGIN, NEGLIGIBLE = 1e-7, 1e-5
Entry = tuple[int, int, int]


@dataclass(frozen=True)
class Block:
    """A block is the factor times a sum of squares of combinations of the basis, each in the `mean` or not."""

    factor: Line
    basis: Sequence[Polynomial]
    mean: bool = False

    def entry(self, rules: Deduction, i: int, j: int) -> Polynomial:
        atoms, u, v = rules.theory.atoms, self.basis[i], self.basis[j]
        inner = atoms.dot(u, v) if atoms.is_vector(u) else u * v
        return self.factor.polynomial * (atoms.mean(inner) if self.mean else inner) * (1 if i == j else 2)

    def lines(self, rules: Deduction, gram: list[list[Fraction]]) -> list[Line] | None:
        """Return one square for each pivot of the Gram matrix, or None unless it is positive definite."""
        found = []
        for index in range(len(gram)):
            pivot, row = gram[index][index], gram[index]
            if pivot <= 0:
                return None
            combination = total(element * (entry / pivot) for element, entry in zip(self.basis, row, strict=True))
            square = rules.square(combination) if combination.variables else rules.constant(combination**2)
            found.append(
                rules.multiply(rules.constant(ONE * pivot), self.factor, rules.expect(square) if self.mean else square)
            )
            gram = [[a - other[index] / pivot * b for a, b in zip(other, row, strict=True)] for other in gram]
        return found


def _blocks(rules: Deduction, facts: Sequence[Line], p: Polynomial, extra: int) -> Iterator[Block]:
    """Yield the blocks up to p's even degree plus `extra`. An inner product or a second moment has degree 2."""
    atoms = rules.theory.atoms
    labels = sorted(p.variables.union(*(fact.polynomial.variables for fact in facts)))
    scalars = [label for label in labels if not paired(atoms, label)]
    fixed = {part for label in labels if atoms[label].kind == "dot" for part in paired(atoms, label)}
    random = {part for label in labels if atoms[label].kind == "mean" for part in paired(atoms, label)}
    families = [([ONE], 0, False), ([Polynomial.monomial(v) for v in sorted(fixed)], 1, False)]
    for vector in True, False:
        members = [Polynomial.monomial(v) for v in sorted(random) if atoms[v].vector == vector]
        families.append(([member - atoms.mean(member) for member in members], 1, True))

    def degree(q: Polynomial) -> int:
        return max((sum(2 if paired(atoms, label) else 1 for label in monomial) for monomial in q.terms), default=0)

    most = degree(p) + degree(p) % 2 + extra
    for factor in [rules.constant(ONE), *facts, *(rules.multiply(*pair) for pair in combinations(facts, 2))]:
        for members, used, mean in families:
            half = (most - degree(factor.polynomial)) // 2 - used
            if members and half >= 0 and len(members) * comb(len(scalars) + half, half) <= MAX_BASIS:
                monomials = [m for n in range(half + 1) for m in combinations_with_replacement(scalars, n)]
                yield Block(factor, [member * Polynomial.monomial(*m) for member in members for m in monomials], mean)


def _columns(rules: Deduction, blocks: Sequence[Block]) -> dict[Entry, Polynomial]:
    return {
        (b, i, j): block.entry(rules, i, j)
        for b, block in enumerate(blocks)
        for i, j in combinations_with_replacement(range(len(block.basis)), 2)
    }


def _pruned(rules: Deduction, blocks: list[Block], p: Polynomial) -> list[Block]:
    """Drop what is forced to zero: diagonal entries of one sign that alone give a monomial which p lacks."""
    columns, dropped = _columns(rules, blocks), set[tuple[int, int]]()
    while True:
        rows: dict[Monomial, list[tuple[Entry, bool]]] = {}
        for (b, i, j), column in columns.items():
            for monomial, c in column.terms.items() if dropped.isdisjoint([(b, i), (b, j)]) else ():
                rows.setdefault(monomial, []).append(((b, i, j), c > 0))
        forced = [
            entry[:2]
            for monomial, row in rows.items()
            if monomial not in p.terms and all(i == j and positive == row[0][1] for (_, i, j), positive in row)
            for entry, _ in row
        ]
        if not forced:
            bases = ([e for i, e in enumerate(block.basis) if (b, i) not in dropped] for b, block in enumerate(blocks))
            return [replace(block, basis=basis) for block, basis in zip(blocks, bases, strict=True) if basis]
        dropped.update(forced)


def _centre(blocks: Sequence[Block], columns: dict[Entry, Polynomial], p: Polynomial) -> list[Floats] | None:
    """Find the Gram matrices for p whose least eigenvalue is greatest."""
    import cvxpy
    from scipy import sparse

    rows = {m: row for row, m in enumerate(dict.fromkeys(m for q in (p, *columns.values()) for m in q.terms))}
    sizes = [len(block.basis) for block in blocks]
    maps = [sparse.lil_matrix((len(rows), size * size)) for size in sizes]
    for (b, i, j), column in columns.items():
        for monomial, c in column.terms.items():
            maps[b][rows[monomial], i * sizes[b] + j] = float(c)
    margin, grams = cvxpy.Variable(), [cvxpy.Variable((size, size), symmetric=True) for size in sizes]
    image = sum(matrix.tocsc() @ cvxpy.vec(gram, "C") for matrix, gram in zip(maps, grams, strict=True))
    constraints = [image == [float(p.terms.get(monomial, 0)) for monomial in rows], margin <= 1]
    constraints += [gram >> margin * np.eye(size) for gram, size in zip(grams, sizes, strict=True)]
    try:
        with warnings.catch_warnings(action="ignore"):
            cvxpy.Problem(cvxpy.Maximize(margin), constraints).solve(solver="CLARABEL", time_limit=5.0)
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # A panic in Rust is no Exception.
        return None
    return None if margin.value is None or margin.value < -NEGLIGIBLE else [np.array(gram.value) for gram in grams]


def _narrowed(block: Block, gram: Floats, scale: float) -> Block:
    """Narrow the block's basis to the matrix's range, in echelon form so that its entries are likely to be short."""
    values, vectors = np.linalg.eigh(gram)
    rows = vectors[:, values > NEGLIGIBLE * scale].T
    for index in range(len(rows)):
        column = np.abs(rows[index]).argmax()
        pivot = rows[index] / rows[index, column]
        rows = rows - np.outer(rows[:, column], pivot)
        rows[index] = pivot

    def short(entry: float) -> Fraction:
        options = (Fraction(entry).limit_denominator(most) for most in (1, 4, 12, 100, 1000))
        return next((x for x in options if abs(x - entry) < 5e-3 / x.denominator), Fraction(entry))

    return replace(block, basis=[total(e * short(x) for e, x in zip(block.basis, row, strict=True)) for row in rows])


def _exact(
    columns: dict[Entry, Polynomial], grams: list[Floats], p: Polynomial, grid: int
) -> list[list[list[Fraction]]] | None:
    """Return the rounded Gram matrices, with the least change that makes the identity hold."""
    entries = {(b, i, j): Fraction(round(grams[b][i, j] * grid), grid) for b, i, j in columns}
    error = p - total(column * entries[entry] for entry, column in columns.items())
    monomials = list(dict.fromkeys(m for q in (p, *columns.values()) for m in q.terms))
    matrix = rational_matrix([[column.terms.get(m, 0) for column in columns.values()] for m in monomials])
    normal = [
        [*map(to_fraction, row), error.terms.get(m, 0)]
        for row, m in zip((matrix * matrix.transpose()).tolist(), monomials, strict=True)
    ]
    echelon, pivots = reduced(rational_matrix(normal))
    if len(monomials) in pivots:
        return None
    dual = {monomials[pivot]: to_fraction(row[-1]) for row, pivot in zip(echelon, pivots, strict=True)}
    for entry, column in columns.items():
        entries[entry] += sum(c * dual.get(monomial, 0) for monomial, c in column.terms.items())
    return [
        [[entries[b, min(i, j), max(i, j)] for j in range(len(g))] for i in range(len(g))] for b, g in enumerate(grams)
    ]


def _decomposed(rules: Deduction, blocks: list[Block], p: Polynomial) -> Line | None:
    for _ in range(REDUCTIONS):
        blocks = _pruned(rules, blocks, p)
        columns = _columns(rules, blocks)
        if not blocks or (grams := _centre(blocks, columns, p)) is None:
            return None
        spectrum = np.concatenate([np.linalg.eigvalsh(gram) for gram in grams])
        for grid in (10**2, 10**5, 10**9) if spectrum.min() > MARGIN else ():
            exact = _exact(columns, grams, p, grid) or []
            parts = [block.lines(rules, gram) for block, gram in zip(blocks, exact, strict=False)]
            if parts and None not in parts:
                return rules.add(*(line for part in parts for line in part or ()))
        blocks = [_narrowed(block, gram, min(spectrum.max(), 1)) for block, gram in zip(blocks, grams, strict=True)]
    return None


def by_squares(rules: Deduction, facts: Sequence[Line], p: Polynomial, strict: bool) -> Line | None:
    """Prove p's sign by a sum of squares or, failing that, that of (1 + the sum of the variables' squares) p."""
    facts, scale = nearest(facts, p, MAX_FACTS), 1 / height(p)
    if any(height(fact.polynomial) > 1e100 for fact in facts):
        return None
    plain = rules.constant(ONE * scale)
    variables = [Polynomial.monomial(v) for v in sorted(p.variables) if not paired(rules.theory.atoms, v)]
    widened = rules.multiply(plain, rules.add(rules.constant(ONE), *map(rules.square, variables)))
    attempts = [(plain, 0), (plain, 2)] if facts else [(plain, 0)]
    if variables:
        attempts.append((widened, 0))
    for multiplier, extra in attempts:
        target = multiplier.polynomial * p
        blocks = list(_blocks(rules, facts, target, extra))
        if strict:
            blocks += [Block(line, [ONE]) for line in (rules.constant(ONE), *facts) if line.sign == POSITIVE]
        if sum(comb(len(block.basis) + 1, 2) for block in blocks) > MAX_ENTRIES:
            continue
        if (line := _decomposed(rules, blocks, target)) and (line.sign == POSITIVE or not strict):
            return rules.divide(line, multiplier, p)
    return None
