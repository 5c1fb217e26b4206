"""Writes requirements as one homogeneous matrix inequality, (A0 + gap A1) z > 0, in exact arithmetic.

The unknowns are the multipliers, V's weights and a scale on the metric. Function values must cancel, which fixes
some unknowns in terms of the others; z holds those that stay free, the scale last.
"""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import Self

from flint import fmpq, fmpq_mat

from ratecert.certificates.claims.contraction import Contraction, Proof, Requirement
from ratecert.certificates.core.forms import ZERO, Form
from ratecert.certificates.format.rationals import Weights
from ratecert.solvers.arrays.exact import binary_size, kernel, rational_matrix, reduced, to_fmpq, to_fraction
from ratecert.verify.sdp.recognition import Span

# A column holds one unknown's part in each requirement's remainder.
Column = Mapping[str, Form]
# The factor on the initial quantity is found as if it were the multiplier of a fact of this name.
START = "start"
# A fact is stiff if a coefficient has more bits than this, in the natural units.
STIFF = 4


@dataclass(frozen=True)
class Block:
    """A diagonal block holds its upper triangle by columns, and the binary size expected of each basis vector."""

    constant: fmpq_mat
    slope: fmpq_mat
    sizes: list[int]

    def at(self, gap: Fraction) -> list[list[fmpq]]:
        return list((self.constant + self.slope * to_fmpq(gap)).tolist())


def triangle(size: int) -> list[tuple[int, int]]:
    return sorted(combinations_with_replacement(range(size), 2), key=lambda pair: pair[::-1])


def _useful_facts(requirement: Requirement) -> dict[str, Form]:
    """Return the facts worth a multiplier. A goal of function values alone needs only signs, less the metric's own."""
    goals = [*requirement.fixed.values(), *requirement.with_rate.values(), requirement.least, requirement.per_start]
    # Leaving out the metric's own sign gives the metric the weight 1 in V.
    signs_suffice = requirement.per_floor == ZERO and not any(goal.products for goal in goals)
    return {
        name: fact
        for name, fact in {**requirement.facts, START: -requirement.per_start}.items()
        if fact != ZERO and not (signs_suffice and (fact.products or fact == requirement.least))
    }


class Pencil:
    def __init__(self, owed: Mapping[str, Requirement], curvatures: Weights, reaches: Weights) -> None:
        """`curvatures` gives each space's unit: gradients are near its root, and points near the inverse of that.

        `reaches` gives the factor by which each error moves a point, which makes its unit.
        """
        self.owed, self._curvatures, self._reaches = owed, curvatures, reaches
        facts = [(name, *fact) for name, requirement in owed.items() for fact in _useful_facts(requirement).items()]
        # Pivots come first. With coefficients of 1 there, short decimals in z give short decimals throughout.
        facts.sort(key=lambda fact: (any(abs(value) != 1 for value in fact[2].values.values()), not fact[2].products))
        # A pivot takes up every change of the gap, so one with a factor like 1/(L - mu) would allow only tiny strides.
        facts.sort(key=lambda fact: self._size({fact[0]: fact[2]}) > STIFF)
        self._facts = [(name, fact) for name, fact, _ in facts]
        self._terms = list(next(iter(owed.values())).fixed)
        fixed: list[Column] = [{name: -form} for name, _, form in facts]
        fixed += [{name: o.fixed[term] + o.with_rate[term] for name, o in owed.items()} for term in self._terms]
        fixed += [{name: -o.least for name, o in owed.items()}]
        moving: list[Column] = [{} for _ in facts]
        moving += [{name: -o.with_rate[term] for name, o in owed.items()} for term in self._terms]
        moving += [{}]
        self._unknowns, free = self._cancel_values(fixed, moving)
        self._free = free
        self.sizes = [self._size(fixed[column], moving[column]) for column in free]
        units = [binary_size(curvature) for curvature in curvatures.values()]
        self.spread = max(units) - min(units)
        signed = [row for row, (name, fact) in enumerate(self._facts) if fact not in owed[name].equalities]
        signed.append(len(fixed) - 1)
        constant, slope = (fmpq_mat([rows[row] for row in signed]) for rows in (m.tolist() for m in self._unknowns))
        self.signs = Block(constant, slope, [self._size(fixed[row]) for row in signed])
        self.blocks = [
            block for name in owed for space in curvatures if (block := self._block(name, space, fixed, moving))
        ]

    @property
    def all_blocks(self) -> list[Block]:
        return [self.signs, *self.blocks]

    def is_like(self, other: Self) -> bool:
        """Say whether z and the rows mean the same in the other pencil."""
        first, second = ((p._facts, p._terms, p._free, [len(b.sizes) for b in p.blocks]) for p in (self, other))
        return first == second

    def _vector_size(self, requirement: str, space: str, vector: str) -> int:
        half = binary_size(self._curvatures[space]) // 2
        if vector in self._reaches:
            return -half - binary_size(self._reaches[vector])
        member = self.owed[requirement].member
        return -half if member is None or member.is_point(vector) else half

    def _size(self, *columns: Column) -> int:
        """Return the binary size of the largest coefficient, in units where function values are near 1."""
        sizes: list[int] = []
        for name, form in (part for column in columns for part in column.items()):
            sizes += map(binary_size, form.values.values())
            for (space, *pair), value in form.products.items():
                sizes.append(binary_size(value) + sum(self._vector_size(name, space, vector) for vector in pair))
        return max(sizes)

    def _cancel_values(self, fixed: list[Column], moving: list[Column]) -> tuple[list[fmpq_mat], list[int]]:
        """Return P0 and P1 such that the unknowns (P0 + gap P1) z leave no function value, and which ones z holds."""
        count, weights = len(self._facts), len(fixed) - len(self._facts)
        columns = [*fixed, *moving[count:]]
        values = sorted({(name, value) for column in columns for name, form in column.items() for value in form.values})
        echelon, pivots = reduced(
            rational_matrix([[c.get(name, ZERO).values.get(value, 0) for c in columns] for name, value in values])
        )
        pivots = [pivot for pivot in pivots if pivot < count]
        # A row that no multiplier can balance binds the weights, and is made to hold at every gap.
        binding = [row[start : start + weights] for row in echelon[len(pivots) :] for start in (count, count + weights)]
        balanced = [row[: len(fixed)] for row in echelon[: len(pivots)]]
        constant, free = kernel(fmpq_mat(balanced + [[0] * count + row for row in binding] or [[0] * len(fixed)]))
        drift = fmpq_mat(len(fixed), len(fixed))
        for row, pivot in zip(echelon, pivots, strict=False):
            for weight in range(weights):
                drift[pivot, count + weight] = -row[len(fixed) + weight]
        return [constant, drift * constant], free

    def _block(self, name: str, space: str, fixed: list[Column], moving: list[Column]) -> Block | None:
        basis = _independent((column.get(name, ZERO) for column in [*fixed, *moving]), space)
        if not basis:
            return None

        def entries(columns: list[Column]) -> fmpq_mat:
            rows = {(space, basis[i], basis[j]): row for row, (i, j) in enumerate(triangle(len(basis)))}
            matrix = fmpq_mat(len(rows), len(columns))
            for index, column in enumerate(columns):
                for key, value in column.get(name, ZERO).products.items():
                    if key in rows:
                        places = 1 if key[1] == key[2] else 2
                        matrix[rows[key], index] = fmpq(value.numerator, value.denominator * places)
            return matrix

        still, (constant, slope) = entries(fixed), self._unknowns
        sizes = [self._vector_size(name, space, vector) for vector in basis]
        return Block(still * constant, still * slope + entries(moving) * constant, sizes)

    def _unknowns_at(self, gap: Fraction) -> fmpq_mat:
        constant, slope = self._unknowns
        return constant + slope * to_fmpq(gap)

    def face(self, gap: Fraction, vanishing: Sequence[int], ranges: Sequence[Span]) -> Self | None:
        """Return the pencil at this one gap, with these signs at 0 and each block within its range.

        A block with known null vectors is semidefinite if its part at the pivots is, so only that part is kept.
        """
        signs, equations = self.signs.at(gap), list[list[fmpq]]()
        kept = [row for row in range(len(signs)) if row not in vanishing]
        if not kept:
            return None
        parts = [([signs[row] for row in kept], [self.signs.sizes[row] for row in kept])]
        for block, span in zip(self.blocks, ranges, strict=True):
            entry = dict(zip(triangle(len(block.sizes)), block.at(gap), strict=True))
            entry |= {(j, i): row for (i, j), row in entry.items()}
            null, indices, pivots = span.complement.transpose(), range(len(block.sizes)), span.pivots
            equations += [row for i in indices for row in (null * fmpq_mat([entry[i, j] for j in indices])).tolist()]
            if pivots:
                rows = [entry[pivots[i], pivots[j]] for i, j in triangle(len(pivots))]
                parts.append((rows, [block.sizes[pivot] for pivot in pivots]))
        trimmed = copy(self)
        trimmed.signs, *trimmed.blocks = (Block(fmpq_mat(rows), fmpq_mat(rows) * 0, sizes) for rows, sizes in parts)
        return trimmed.where(gap, [*equations, *(signs[row] for row in vanishing)])

    def where(self, gap: Fraction, equations: Sequence[Sequence[fmpq]]) -> Self | None:
        """Return the pencil at this one gap on the z at which these rows give 0, unless that bounds no metric."""
        basis, free = kernel(fmpq_mat([*equations, [0] * len(self.sizes)]))
        if len(self.sizes) - 1 not in free:
            return None
        part, unknowns = copy(self), self._unknowns_at(gap) * basis
        part._unknowns, part.sizes = [unknowns, unknowns * 0], [self.sizes[column] for column in free]
        constants = ((fmpq_mat(block.at(gap)) * basis, block.sizes) for block in (self.signs, *self.blocks))
        part.signs, *part.blocks = (Block(constant, constant * 0, sizes) for constant, sizes in constants)
        return part

    def cost(self, prices: Mapping[tuple[str, str], Fraction], gap: Fraction) -> fmpq_mat:
        """Return the row that gives, from z, the sum of price * multiplier over these requirements and facts."""
        row = [prices.get(fact, 0) for fact in self._facts] + [0] * (len(self._terms) + 1)
        return rational_matrix([row]) * self._unknowns_at(gap)

    def proof(self, z: Sequence[Fraction], gap: Fraction) -> Proof:
        """Return the V and the multipliers that z stands for, with the scale on the metric divided out."""
        unknowns = self._unknowns_at(gap) * rational_matrix([[x] for x in z])
        *values, scale = map(to_fraction, unknowns.entries())
        found = dict(zip(self._facts, values, strict=False))
        multipliers: dict[str, Weights] = {
            name: {fact: found[name, fact] / scale for fact in requirement.facts if found.get((name, fact))}
            for name, requirement in self.owed.items()
        }
        weights = zip(self._terms, values[len(self._facts) :], strict=True)
        lyapunov = {term: weight / scale for term, weight in weights if weight}
        start = found[START, START] / scale if START in self.owed else None
        return Contraction(lyapunov, 1 - gap, start=start), multipliers


def _independent(forms: Iterable[Form], space: str) -> list[str]:
    """Return the basis vectors, less one for each direction that no form sees, which would leave no interior."""
    rows: list[dict[str, Fraction]] = []
    for form in forms:
        by_vector: dict[str, dict[str, Fraction]] = {}
        for (where, left, right), value in form.products.items():
            if where == space:
                by_vector.setdefault(left, {})[right] = value
                by_vector.setdefault(right, {})[left] = value * (2 if left == right else 1)
        rows += by_vector.values()
    names = sorted({name for row in rows for name in row})
    if not names:
        return []
    stacked = rational_matrix([[row.get(name, 0) for name in names] for row in rows])
    return [names[pivot] for pivot in reduced(stacked.transpose() * stacked)[1]]
