"""Finds the squares that can be completed in a polynomial: of a scalar, a vector, or a fluctuation about a mean."""

from collections.abc import Iterator
from typing import NamedTuple

from ratecert.certificates.core.atoms import Atoms
from ratecert.certificates.core.polynomials import ONE, Monomial, Polynomial
from ratecert.certificates.core.rules import Line
from ratecert.verify.formulas.algebra import by_power, degree_in
from ratecert.verify.formulas.deduction import Deduction


class Pivot(NamedTuple):
    """A pivot writes p as weight <e, e> + the sum of coefficient <e, other> + a rest free of e. `label` is <e, e>."""

    label: str
    element: Polynomial
    weight: Polynomial
    crossing: list[tuple[Polynomial, Polynomial]]
    moment: bool

    def square(self, rules: Deduction, combination: Polynomial) -> Line:
        return rules.expect(rules.square(combination)) if self.moment else rules.square(combination)


def paired(atoms: Atoms, label: str) -> tuple[str, ...]:
    """Return the two factors of an inner product or of a second moment, and nothing for another atom."""
    atom = atoms[label]
    if atom.kind == "mean" and len(atom.parts) == 1:
        return atoms[atom.parts[0]].parts if atoms[atom.parts[0]].kind == "dot" else ()
    return atom.parts if len(atom.parts) == 2 and not atom.vector else ()


def unaveraged(atoms: Atoms, monomial: Monomial) -> Polynomial:
    """Return a monomial whose expectation is the given one."""
    for index, label in enumerate(monomial):
        atom, others = atoms[label], Polynomial.monomial(*monomial[:index], *monomial[index + 1 :])
        if atom.kind == "mean":
            return others * Polynomial.monomial(*atom.parts)
        if atom.kind == "dot" and any(atoms[part].kind == "mean" for part in atom.parts):
            mean, other = sorted(atom.parts, key=lambda part: atoms[part].kind != "mean")
            return others * atoms.dot(Polynomial.monomial(*atoms[mean].parts), Polynomial.monomial(other))
    return Polynomial.monomial(*monomial)


def _product_pivots(atoms: Atoms, p: Polynomial, kind: str) -> Iterator[Pivot]:
    def element(label: str) -> Polynomial:
        plain = Polynomial.monomial(label)
        return plain - atoms.mean(plain) if kind == "mean" else plain

    pairs = {v: pair for v in sorted(p.variables) if atoms[v].kind == kind and (pair := paired(atoms, v))}
    for label, (first, second) in pairs.items():
        others = {v: b if a == first else a for v, (a, b) in pairs.items() if first in (a, b) and v != label}
        if first == second and all(degree_in(p, v) == 1 for v in (label, *others)):
            weight, crossing = by_power(p, label)[1], [(by_power(p, v)[1], element(w)) for v, w in others.items()]
            if kind == "dot" or not any(atoms.is_random(c) for c in (weight, *(c for c, _ in crossing))):
                yield Pivot(label, element(first), weight, crossing, kind == "mean")


def pivots(atoms: Atoms, p: Polynomial) -> list[Pivot]:
    """Return the pivots of p: fluctuations first, as their squares leave means; in each kind, simple weights first."""
    scalars = [
        Pivot(v, Polynomial.monomial(v), parts[2], [(parts[1], ONE)], False)
        for v in sorted(p.variables)
        if len(parts := by_power(p, v)) == 3
    ]
    kinds = list(_product_pivots(atoms, p, "mean")), list(_product_pivots(atoms, p, "dot")), scalars
    return [pivot for kind in kinds for pivot in sorted(kind, key=lambda pivot: len(pivot.weight.terms))]
